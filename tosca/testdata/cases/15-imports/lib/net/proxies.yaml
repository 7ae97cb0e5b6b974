tosca_definitions_version: tosca_2_0
imports:
  - ../apps.yaml # a cycle of imports is harmless
  - profile: org.oasis-open.simple:2.0
capability_types:
  Route: { derived_from: Endpoint }
node_types:
  Proxy:
    capabilities:
      route: Route
  SecureProxy: { derived_from: Proxy }
