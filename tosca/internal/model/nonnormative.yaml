# The types that the Simple Profile defines for its examples, reduced to what bears on matching.
# They have only their full names.

capability_types:
  tosca.capabilities.Container.Docker:
    derived_from: Compute
    properties:
      version: { type: list, entry_schema: version, required: false }
      publish_all: { type: boolean, default: false }
      publish_ports: { type: list, entry_schema: PortSpec, required: false }
      expose_ports: { type: list, entry_schema: PortSpec, required: false }
      volumes: { type: list, entry_schema: string, required: false }
      host_id: { type: string, required: false }
      volume_id: { type: string, required: false }

node_types:
  tosca.nodes.DBMS.MySQL:
    derived_from: DBMS
    properties:
      port: { type: integer, default: 3306 }
    capabilities:
      host: { type: Compute, valid_source_types: [ tosca.nodes.Database.MySQL ] }
  tosca.nodes.Database.MySQL:
    derived_from: Database
    requirements:
      - host: { node: tosca.nodes.DBMS.MySQL }
  tosca.nodes.WebServer.Apache:
    derived_from: WebServer
  tosca.nodes.WebServer.Nodejs:
    derived_from: WebServer
    properties:
      github_url: { type: string, required: false }
  tosca.nodes.WebApplication.WordPress:
    derived_from: WebApplication
    properties:
      admin_user: { type: string, required: false }
      admin_password: { type: string, required: false }
      db_host: { type: string, required: false }
    requirements:
      - database_endpoint: { capability: Endpoint.Database, node: Database, relationship: ConnectsTo }
  tosca.nodes.Container.Application.Docker:
    derived_from: Container.Application
    requirements:
      - host: { capability: tosca.capabilities.Container.Docker }
