[Name = "sweep"; ArraySize = 3; Command = "echo task $SYMMATCH_INDEX"; Requirements = true]
[Name = "ring";  MinHosts = 2; Command = "echo host $SYMMATCH_INDEX"; Requirements = true]
