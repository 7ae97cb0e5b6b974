tosca_definitions_version: tosca_2_0
imports: [ lib/net/proxies.yaml ]
service_template:
  node_templates:
    plain: { type: Proxy }
    secure: { type: SecureProxy }
