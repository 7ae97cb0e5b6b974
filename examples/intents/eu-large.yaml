# The one machine with the memory for elk, in a file of its own so that it can have a lease of its own.
tosca_definitions_version: tosca_2_0
imports: [ ../tosca/three-tier/types.yaml ]
service_template:
  node_templates:
    eu-large:
      type: Machine
      properties: { region: eu }
      capabilities:
        host: { properties: { cores: 16, memory: 64 GB } }
