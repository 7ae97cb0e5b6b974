tosca_definitions_version: tosca_2_0
imports: [ types.yaml ]
service_template:
  node_templates:
    eu-1:
      type: Machine
      properties: { region: eu }
      capabilities:
        host: { properties: { cores: 8, memory: 16 GB } }
    eu-2:
      type: Machine
      properties: { region: eu }
      capabilities:
        host: { properties: { cores: 8, memory: 16 GB } }
    eu-large:
      type: Machine
      properties: { region: eu }
      capabilities:
        host: { properties: { cores: 16, memory: 64 GB } }
    us-1:
      type: Machine
      properties: { region: us }
      capabilities:
        host: { properties: { cores: 16, memory: 32 GB } }
