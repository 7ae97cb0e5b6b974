tosca_definitions_version: tosca_2_0
metadata:
  template_name: loki
imports: [ types.yaml ]
service_template:
  substitution_mappings:
    node_type: Monitoring
    substitution_filter:
      $less_or_equal: [ { $get_property: [ SELF, retention_days ] }, 30 ]
    properties:
      region: region
    capabilities:
      logs: [ promtail, logs ]
  inputs:
    region: { type: string }
  node_templates:
    promtail:
      type: Collector
      requirements:
        - host: { allocation: { cores: 1, memory: 500 MB } }
        - store: loki
    loki:
      type: Store
      requirements:
        - host: { allocation: { cores: 1, memory: 2 GB } }
  policies:
    - stay_in_region:
        type: symmatch.policies.Placement
        properties:
          requirements: other.region == Input.region
