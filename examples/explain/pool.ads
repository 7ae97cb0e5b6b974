Name = "ash"
Arch = "X86_64"
Memory = 16384
MaxHours = 48
Requirements = START
START = TARGET.Hours <= MaxHours

Name = "beech"
Arch = "X86_64"
Memory = 65536
MaxHours = 24
Requirements = START
START = TARGET.Hours <= MaxHours

Name = "cork"
Arch = "aarch64"
Memory = 8192
MaxHours = 72
Requirements = START
START = TARGET.Hours <= MaxHours
