tosca_definitions_version: tosca_2_0
imports:
  - { url: net/proxies.yaml, namespace: net }
node_types:
  Site:
    requirements:
      - front: net:Route
