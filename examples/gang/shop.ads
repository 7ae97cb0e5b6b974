// negotiator resolve shop.ads --resources pool.ads
[ Name = "shop"; AllOf = { "web", [OneOf = {"pg", "mysql"}], [Optional = "cache"] } ]

[ Name = "web"; RequestCpus = 4; Requirements = other.Cpus >= RequestCpus; Rank = other.Cpus ]

// Either database will do, in the region of web and on another rack.
[ Name = "pg"; RequestConnections = 50;
  Requirements = other.Service == "postgres" && other.Region == Gang.web.Region && other.Rack != Gang.web.Rack ]
[ Name = "mysql"; RequestConnections = 50;
  Requirements = other.Service == "mysql" && other.Region == Gang.web.Region && other.Rack != Gang.web.Rack ]

[ Name = "cache"; Requirements = other.Service == "redis" && other.Region == Gang.web.Region ]
