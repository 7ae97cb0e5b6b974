# An invented pool, in the form that "condor_status -long" prints.

Name = "alder"
OpSys = "LINUX"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000
Speed = 2.4
Requirements = true

# The optics group paid for this one, and it takes no one else's jobs.
Name = "birch"
OpSys = "LINUX"
PartitionableSlot = true
MachineResources = "Cpus Memory Disk GPUs"
Cpus = 32
Memory = 262144
Disk = 900000000
Speed = 3.1
GPUs = 2
AvailableGPUs = { GPU_0,GPU_1 }
GPU_0 = [ Id = "GPU-0"; Capability = 7.5; GlobalMemoryMb = 11000 ]
GPU_1 = [ Id = "GPU-1"; Capability = 8.6; GlobalMemoryMb = 24000 ]
Requirements = split(other.AccountingGroup, ".")[0] == "optics"

# A desktop: one job at a time, and a short one.
Name = "cedar"
OpSys = "MACOS"
Cpus = 8
Memory = 16384
Speed = 3.5
Requirements = other.Hours <= 2
