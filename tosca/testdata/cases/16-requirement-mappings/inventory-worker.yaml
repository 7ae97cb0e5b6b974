tosca_definitions_version: tosca_simple_yaml_1_3
metadata: { template_name: one-worker }
imports: [ types.yaml ]
topology_template:
  substitution_mappings:
    node_type: Blog
    properties: { replicas: [ least ] }
    requirements: { database: [ worker, store ] }
  inputs:
    least: { type: integer }
  node_templates:
    worker:
      type: Worker
      requirements:
        - store: { node_filter: { properties: [ replicas: { greater_or_equal: { get_input: least } } ] } }
