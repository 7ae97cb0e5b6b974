[ Name = "train"; RequestGPUs = 8; MinHosts = 2; PlaceWithin = {"Leaf", "Zone"}; Requirements = true ]
[ Name = "serve"; RequestGPUs = 1; MinHosts = 2; PlaceAcross = "Zone"; Requirements = true ]
[ Name = "huge"; RequestGPUs = 8; MinHosts = 4; PlaceWithin = {"Leaf"}; Requirements = true ]
[ Name = "sweep"; RequestGPUs = 8; ArraySize = 1000; Requirements = true ]
