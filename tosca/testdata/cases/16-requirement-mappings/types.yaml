tosca_definitions_version: tosca_simple_yaml_1_3
capability_types:
  Sql: {}
node_types:
  Engine:
    properties:
      replicas: { type: integer }
    capabilities:
      sql: { type: Sql, occurrences: [ 0, 1 ] }
  Blog:
    properties:
      replicas: { type: integer }
    requirements:
      - database: Sql
  Worker:
    requirements:
      - store: Sql
