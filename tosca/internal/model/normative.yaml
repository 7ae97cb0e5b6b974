# The normative types of the Simple Profile, reduced to what bears on matching.

data_types:
  tosca.datatypes.Root: {}
  tosca.datatypes.json:
    derived_from: string
  tosca.datatypes.xml:
    derived_from: string
  tosca.datatypes.Credential:
    derived_from: Root
    properties:
      protocol: { type: string, required: false }
      token_type: { type: string, default: password }
      token: { type: string, required: false }
      keys: { type: map, required: false }
      user: { type: string, required: false }
  tosca.datatypes.TimeInterval:
    derived_from: Root
    properties:
      start_time: { type: timestamp, required: false }
      end_time: { type: timestamp, required: false }
  tosca.datatypes.network.NetworkInfo:
    derived_from: Root
    properties:
      network_name: { type: string, required: false }
      network_id: { type: string, required: false }
      addresses: { type: list, required: false }
  tosca.datatypes.network.PortInfo:
    derived_from: Root
    properties:
      port_name: { type: string, required: false }
      port_id: { type: string, required: false }
      network_id: { type: string, required: false }
      mac_address: { type: string, required: false }
      addresses: { type: list, required: false }
  tosca.datatypes.network.PortDef:
    derived_from: integer
  tosca.datatypes.network.PortSpec:
    derived_from: Root
    properties:
      protocol: { type: string, default: tcp }
      source: { type: integer, required: false }
      source_range: { type: range, required: false }
      target: { type: integer, required: false }
      target_range: { type: range, required: false }

capability_types:
  tosca.capabilities.Root: {}
  tosca.capabilities.Node:
    derived_from: Root
  tosca.capabilities.Container:
    derived_from: Root
  tosca.capabilities.Attachment:
    derived_from: Root
  tosca.capabilities.Compute:
    derived_from: Container
    properties:
      name: { type: string, required: false }
      num_cpus: { type: integer, required: false }
      cpu_frequency: { type: scalar-unit.frequency, required: false }
      mem_size: { type: scalar-unit.size, required: false }
      disk_size: { type: scalar-unit.size, required: false }
  tosca.capabilities.Network:
    derived_from: Root
    properties:
      name: { type: string, required: false }
  tosca.capabilities.Storage:
    derived_from: Root
    properties:
      name: { type: string, required: false }
  tosca.capabilities.OperatingSystem:
    derived_from: Root
    properties:
      architecture: { type: lower-case, required: false }
      type: { type: lower-case, required: false }
      distribution: { type: lower-case, required: false }
      version: { type: version, required: false }
  tosca.capabilities.Scalable:
    derived_from: Root
    properties:
      min_instances: { type: integer, default: 1 }
      max_instances: { type: integer, default: 1 }
      default_instances: { type: integer, default: 1 }
  tosca.capabilities.Endpoint:
    derived_from: Root
    properties:
      protocol: { type: string, default: tcp }
      port: { type: integer, required: false }
      secure: { type: boolean, default: false }
      url_path: { type: string, required: false }
      port_name: { type: string, required: false }
      network_name: { type: string, default: PRIVATE }
      initiator: { type: string, default: source }
      ports: { type: map, required: false }
    attributes:
      ip_address: { type: string }
  tosca.capabilities.Endpoint.Public:
    derived_from: Endpoint
    properties:
      network_name: { type: string, default: PUBLIC }
      floating: { type: boolean, default: false }
      dns_name: { type: string, required: false }
  tosca.capabilities.Endpoint.Admin:
    derived_from: Endpoint
    properties:
      secure: { type: boolean, default: true }
  tosca.capabilities.Endpoint.Database:
    derived_from: Endpoint
  tosca.capabilities.network.Bindable:
    derived_from: Node
  tosca.capabilities.network.Linkable:
    derived_from: Node

relationship_types:
  tosca.relationships.Root: {}
  tosca.relationships.DependsOn:
    derived_from: Root
    valid_target_types: [ Node ]
  tosca.relationships.HostedOn:
    derived_from: Root
    valid_target_types: [ Container ]
  tosca.relationships.ConnectsTo:
    derived_from: Root
    properties:
      credential: { type: Credential, required: false }
    valid_target_types: [ Endpoint ]
  tosca.relationships.AttachesTo:
    derived_from: Root
    properties:
      location: { type: string, required: false }
      device: { type: string, required: false }
    valid_target_types: [ Attachment ]
  tosca.relationships.RoutesTo:
    derived_from: ConnectsTo
  tosca.relationships.network.LinksTo:
    derived_from: DependsOn
    valid_target_types: [ Linkable ]
  tosca.relationships.network.BindsTo:
    derived_from: DependsOn
    valid_target_types: [ Bindable ]

node_types:
  tosca.nodes.Root:
    attributes:
      state: { type: string }
    capabilities:
      feature: Node
    requirements:
      - dependency: { capability: Node, node: Root, relationship: DependsOn, occurrences: [ 0, UNBOUNDED ] }
  tosca.nodes.Abstract.Compute:
    derived_from: Root
    capabilities:
      host: Compute
  tosca.nodes.Compute:
    derived_from: Abstract.Compute
    attributes:
      private_address: { type: string }
      public_address: { type: string }
    capabilities:
      host: { type: Compute, valid_source_types: [ SoftwareComponent ] }
      os: OperatingSystem
      endpoint: Endpoint.Admin
      scalable: Scalable
      binding: Bindable
    requirements:
      - local_storage: { capability: Attachment, node: Storage.BlockStorage, relationship: AttachesTo, occurrences: [ 0, UNBOUNDED ] }
  tosca.nodes.SoftwareComponent:
    derived_from: Root
    properties:
      component_version: { type: version, required: false }
      admin_credential: { type: Credential, required: false }
    requirements:
      - host: { capability: Compute, node: Compute, relationship: HostedOn }
  tosca.nodes.WebServer:
    derived_from: SoftwareComponent
    capabilities:
      host: { type: Compute, valid_source_types: [ WebApplication ] }
      data_endpoint: Endpoint
      admin_endpoint: Endpoint.Admin
  tosca.nodes.WebApplication:
    derived_from: Root
    properties:
      context_root: { type: string, required: false }
    capabilities:
      app_endpoint: Endpoint
    requirements:
      - host: { capability: Compute, node: WebServer, relationship: HostedOn }
  tosca.nodes.DBMS:
    derived_from: SoftwareComponent
    properties:
      port: { type: integer, required: false }
      root_password: { type: string, required: false }
    capabilities:
      host: { type: Compute, valid_source_types: [ Database ] }
  tosca.nodes.Database:
    derived_from: Root
    properties:
      name: { type: string }
      port: { type: integer, required: false }
      user: { type: string, required: false }
      password: { type: string, required: false }
    capabilities:
      database_endpoint: Endpoint.Database
    requirements:
      - host: { capability: Compute, node: DBMS, relationship: HostedOn }
  tosca.nodes.Abstract.Storage:
    derived_from: Root
    properties:
      name: { type: string }
      size: { type: scalar-unit.size, default: 0 MB }
  tosca.nodes.Storage.ObjectStorage:
    derived_from: Abstract.Storage
    properties:
      maxsize: { type: scalar-unit.size, required: false }
    capabilities:
      storage_endpoint: Endpoint
  tosca.nodes.Storage.BlockStorage:
    derived_from: Abstract.Storage
    properties:
      size: { type: scalar-unit.size, default: 1 MB }
      volume_id: { type: string, required: false }
      snapshot_id: { type: string, required: false }
    capabilities:
      attachment: Attachment
  tosca.nodes.Container.Runtime:
    derived_from: SoftwareComponent
    capabilities:
      host: { type: Compute, valid_source_types: [ Container.Application ] }
      scalable: Scalable
  tosca.nodes.Container.Application:
    derived_from: Root
    requirements:
      - host: { capability: Compute, node: Container.Runtime, relationship: HostedOn }
      - storage: { capability: Storage }
      - network: { capability: Endpoint }
  tosca.nodes.LoadBalancer:
    derived_from: Root
    properties:
      algorithm: { type: string, required: false }
    capabilities:
      client: Endpoint.Public
    requirements:
      - application: { capability: Endpoint, relationship: RoutesTo, occurrences: [ 0, UNBOUNDED ] }
  tosca.nodes.network.Network:
    derived_from: Root
    properties:
      ip_version: { type: integer, default: 4 }
      dhcp_enabled: { type: boolean, default: true }
      cidr: { type: string, required: false }
      start_ip: { type: string, required: false }
      end_ip: { type: string, required: false }
      gateway_ip: { type: string, required: false }
      network_name: { type: string, required: false }
      network_id: { type: string, required: false }
      segmentation_id: { type: string, required: false }
      network_type: { type: string, required: false }
      physical_network: { type: string, required: false }
    capabilities:
      link: Linkable
  tosca.nodes.network.Port:
    derived_from: Root
    properties:
      order: { type: integer, default: 0 }
      is_default: { type: boolean, default: false }
      ip_address: { type: string, required: false }
      ip_range_start: { type: string, required: false }
      ip_range_end: { type: string, required: false }
    requirements:
      - link: { capability: Linkable, relationship: LinksTo }
      - binding: { capability: Bindable, relationship: BindsTo }

policy_types:
  tosca.policies.Root: {}
  tosca.policies.Placement:
    derived_from: Root
  tosca.policies.Scaling:
    derived_from: Root
  tosca.policies.Update:
    derived_from: Root
  tosca.policies.Performance:
    derived_from: Root
  symmatch.policies.Placement:
    derived_from: tosca.policies.Placement
    properties:
      requirements: { type: string, required: false }
      rank: { type: string, required: false }
      spread_by: { type: string, required: false }
      together_by: { type: string, required: false }
      requirement: { type: string, required: false }
