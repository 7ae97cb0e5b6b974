tosca_definitions_version: tosca_simple_yaml_1_3
description: A mapped requirement passes the outer filter and the inner one, and is counted once.
imports: [ types.yaml ]
topology_template:
  node_templates:
    blog:
      type: Blog
      directives: [ substitute ]
      properties: { replicas: 2 }
      requirements:
        - database: { node_filter: { properties: [ replicas: { less_than: 5 } ] } }
