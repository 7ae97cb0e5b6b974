[ Name = "alder"; Memory = 65536; Speed = 2.4; Requirements = true ]
[ Name = "cedar"; Memory = 16384; Speed = 3.5; Requirements = other.Hours <= 2 ]
