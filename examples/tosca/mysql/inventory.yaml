tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    alder:
      type: tosca.nodes.Compute
      capabilities:
        host: { properties: { num_cpus: 16, mem_size: 64 GB } }
        os: { properties: { type: linux, distribution: debian } }
    birch:
      type: tosca.nodes.Compute
      capabilities:
        host: { properties: { num_cpus: 4, mem_size: 16 GiB } }
        os: { properties: { type: linux, distribution: Ubuntu } }
    cedar:
      type: tosca.nodes.Compute
      capabilities:
        host: { properties: { num_cpus: 4, mem_size: 8 GB } }
        os: { properties: { type: linux, distribution: alpine } }
    hazel:
      type: tosca.nodes.Compute
      capabilities:
        host: { properties: { num_cpus: 2, mem_size: 4 GB } }
        os: { properties: { type: linux, distribution: debian } }
