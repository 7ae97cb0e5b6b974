# The kinds of machine that could be added to the pool, for "negotiator demand".

Name = "standard"
OpSys = "LINUX"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000
Requirements = true

Name = "large"
OpSys = "LINUX"
PartitionableSlot = true
Cpus = 32
Memory = 98304
Disk = 900000000
Requirements = true
