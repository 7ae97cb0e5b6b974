tosca_definitions_version: tosca_simple_yaml_1_3
imports: [ types.yaml ]
topology_template:
  node_templates:
    a: { type: Engine, properties: { replicas: 1 } } # fails the inner filter
    b: { type: Engine, properties: { replicas: 9 } } # fails the outer one
    c: { type: Engine, properties: { replicas: 3 } }
