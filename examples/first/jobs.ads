[ Name = "train"; Hours = 12; Requirements = other.Memory >= 8192; Rank = other.Speed ]
[ Name = "test"; Hours = 1; Requirements = other.Memory >= 8192; Rank = other.Speed ]
