tosca_definitions_version: tosca_2_0
description: Prefixes stack through nested imports, and types are the same when their full names are.
imports:
  - { url: lib/apps.yaml, namespace: app }
service_template:
  node_templates:
    site:
      type: app:Site
      requirements:
        - front: { node: "app:net:SecureProxy" }
