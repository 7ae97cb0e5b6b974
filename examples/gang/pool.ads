[ Name = "us-host"; Region = "us"; Rack = "u1"; PartitionableSlot = true; Cpus = 64; Requirements = true ]
[ Name = "eu-host"; Region = "eu"; Rack = "e1"; PartitionableSlot = true; Cpus = 16; Requirements = true ]
[ Name = "us-postgres"; Service = "postgres"; Region = "us"; Rack = "u2";
  Shared = true; MachineResources = "Connections"; Connections = 20; Requirements = true ]
[ Name = "eu-mysql"; Service = "mysql"; Region = "eu"; Rack = "e2";
  Shared = true; MachineResources = "Connections"; Connections = 200; Requirements = true ]
[ Name = "us-redis"; Service = "redis"; Region = "us"; Rack = "u1"; Shared = true; Requirements = true ]
