tosca_definitions_version: tosca_2_0
metadata:
  template_name: elk
imports: [ types.yaml ]
service_template:
  substitution_mappings:
    node_type: Monitoring
    substitution_filter:
      $less_or_equal: [ { $get_property: [ SELF, retention_days ] }, 365 ]
    properties:
      region: region
    capabilities:
      logs: [ logstash, logs ]
  inputs:
    region: { type: string }
  node_templates:
    logstash:
      type: Collector
      requirements:
        - host: { allocation: { cores: 1, memory: 2 GB } }
        - store: elasticsearch
    elasticsearch:
      type: Store
      requirements:
        - host: { allocation: { cores: 8, memory: 48 GB } }
  policies:
    - stay_in_region:
        type: symmatch.policies.Placement
        properties:
          requirements: other.region == Input.region
