[ Name = "running"; RequestCpus = 6; Runtime = 3600; Requirements = true ]
[ Name = "wide"; RequestCpus = 10; Runtime = 600; Requirements = true ]
[ Name = "long"; RequestCpus = 2; Runtime = 7200; Requirements = true ]
[ Name = "short"; RequestCpus = 2; Runtime = 1800; Requirements = true ]
