# negotiator resolve template.yaml --inventory inventory.yaml \
#   --inventory inventory-elk.yaml --inventory inventory-loki.yaml
#
# Monitoring is realised by elk while a machine has the memory for it, and
# otherwise by loki. Try --input region=us.
tosca_definitions_version: tosca_2_0
metadata:
  template_name: shop
imports: [ types.yaml ]
service_template:
  inputs:
    region: { type: string, default: eu }
  node_templates:
    web:
      type: Web
      requirements:
        - host: { allocation: { cores: 2, memory: 2 GB } }
        - api: app
    app:
      type: App
      requirements:
        - host: { allocation: { cores: 4, memory: 8 GB } }
        - database: db
        - logs: monitoring
    db:
      type: Database
      requirements:
        - host: { allocation: { cores: 4, memory: 12 GB } }
    monitoring:
      type: Monitoring
      directives: [ substitute ]
      properties:
        region: { $get_input: region }
        retention_days: 14
  policies:
    - stay_in_region:
        type: symmatch.policies.Placement
        targets: [ web, app, db ]
        properties:
          requirements: other.region == Input.region
