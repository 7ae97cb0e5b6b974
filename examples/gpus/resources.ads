[ Name = "elm"; PartitionableSlot = true; MachineResources = "Cpus GPUs"; DivisibleResources = "Cpus GPUs";
  Cpus = 32; GPUs = 2; AvailableGPUs = { [Id = "gpu0"], [Id = "gpu1"] }; Requirements = true ]
