# negotiator resolve template.yaml --inventory inventory.yaml
# With --input memory="128 GB" no host is large enough, and it says so.
tosca_definitions_version: tosca_simple_yaml_1_3
metadata:
  template_name: mysql
node_types:
  example.MySQL:
    derived_from: tosca.nodes.DBMS
topology_template:
  inputs:
    memory: { type: scalar-unit.size, default: 8 GB }
  node_templates:
    orders:
      type: tosca.nodes.Database
      properties: { name: orders }
      requirements:
        - host: mysql
    mysql:
      type: example.MySQL
      properties: { port: 3306 }
      requirements:
        - host:
            node_filter:
              capabilities:
                - host:
                    properties:
                      - num_cpus: { in_range: [ 2, 16 ] }
                      - mem_size: { greater_or_equal: { get_input: memory } }
                - os:
                    properties:
                      - distribution: { valid_values: [ debian, ubuntu ] }
  policies:
    - smallest_that_will_do:
        type: symmatch.policies.Placement
        targets: [ mysql ]
        properties:
          rank: -other.host.mem_size
