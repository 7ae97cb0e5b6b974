[ Name = "alder"; PartitionableSlot = true; MachineResources = "Cpus"; Cpus = 10; Requirements = true ]
