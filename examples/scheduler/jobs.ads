[Name = "greet"; Command = "echo hello from $SYMMATCH_RESOURCE"; Requirements = true]
[Name = "nap";   Command = "sleep 5"; RequestCpus = 2; Requirements = true; Rank = other.Cpus]
[Name = "where"; Command = "uname -s"; Requirements = member(other.OpSys, {"linux", "darwin"})]
