[ Name = "notebook"; RequestCpus = 0.5; RequestGPUs = 0.25; Requirements = true ]
[ Name = "serve"; RequestCpus = 2; RequestGPUs = 0.5; Requirements = true ]
[ Name = "train"; RequestCpus = 8; RequestGPUs = 1; Requirements = true ]
[ Name = "render"; RequestCpus = 1; RequestGPUs = 0.5; Requirements = true ]
