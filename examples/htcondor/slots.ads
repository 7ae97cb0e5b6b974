# An invented pool, as "condor_status -long" prints it.

MyType = "Machine"
Name = "slot1@alder"
Machine = "alder"
Arch = "X86_64"
OpSys = "LINUX"
State = "Unclaimed"
Activity = "Idle"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000
Mips = 24000
HasFileTransfer = true
Start = true
Requirements = Start

MyType = "Machine"
Name = "slot1@birch"
Machine = "birch"
Arch = "X86_64"
OpSys = "LINUX"
State = "Unclaimed"
Activity = "Idle"
PartitionableSlot = true
Cpus = 32
Memory = 262144
Disk = 500000000
Mips = 31000
HasFileTransfer = true
Start = TARGET.AcctGroup =?= "optics"
Requirements = Start

MyType = "Machine"
Name = "slot1@cedar"
Machine = "cedar"
Arch = "X86_64"
OpSys = "LINUX"
State = "Unclaimed"
Activity = "Idle"
PartitionableSlot = true
Cpus = 8
Memory = 16384
Disk = 500000000
Mips = 28000
HasFileTransfer = true
Start = true
Requirements = Start
