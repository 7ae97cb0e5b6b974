Name = "train"
AccountingGroup = "optics.ada"
Hours = 12
RequestCpus = 8
RequestMemory = 65536
RequestGPUs = 1
RequireGPUs = GlobalMemoryMb >= 16000
Requirements = countMatches(my.RequireGPUs, other.AvailableGPUs) >= RequestGPUs

Name = "test"
AccountingGroup = "biology.bo"
Hours = 1
RequestCpus = 4
RequestMemory = 8192
Requirements = other.Memory >= RequestMemory
Rank = other.Speed

Name = "align"
AccountingGroup = "biology.bo"
Hours = 8
RequestCpus = 12
RequestMemory = 32768
Requirements = other.OpSys == "LINUX"

Name = "fold"
AccountingGroup = "biology.cy"
Hours = 8
RequestCpus = 12
RequestMemory = 16384
Requirements = other.OpSys == "LINUX"

Name = "assemble"
AccountingGroup = "biology.cy"
Hours = 30
RequestMemory = 131072
Requirements = other.Memory >= RequestMemory
