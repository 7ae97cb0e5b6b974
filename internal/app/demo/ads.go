package demo

import (
	"fmt"
	"strings"
)

const machinesPerRack = 14

// racks says what the machines of each rack have.
var racks = []struct {
	name, zone, model, policy string
	cpus, gpus                int
}{
	{"a1", "east", "H100", "true", 96, 8},
	{"a2", "east", "H100", "true", 96, 8},
	{"a3", "east", "L40", "true", 32, 4},
	{"a4", "east", "", "true", 64, 0},
	{"b1", "west", "L40", "true", 32, 4},
	{"b2", "west", "", "true", 64, 0},
	{"b3", "west", "", "true", 64, 0},
	{"b4", "west", "", "other.Cleared =?= true", 64, 0},
}

func machineName(rack string, number int) string { return fmt.Sprintf("%s-n%02d", rack, number) }

func resources() []string {
	ads := []string{
		`[Name = "postgres-east"; Service = "postgres"; Rack = "services"; Zone = "east"; Shared = true; Requirements = other.Service =?= Service]`,
		`[Name = "postgres-standby"; Service = "postgres"; Rack = "services"; Zone = "east"; Shared = true; Requirements = other.Service =?= Service]`,
		`[Name = "redis-east"; Service = "redis"; Rack = "services"; Zone = "east"; Shared = true; Requirements = other.Service =?= Service]`,
	}
	for _, rack := range racks {
		gpus := `MachineResources = "Cpus Memory"`
		if rack.gpus > 0 {
			devices := make([]string, rack.gpus)
			for i := range devices {
				devices[i] = fmt.Sprintf(`[Id = "gpu%d"]`, i)
			}
			gpus = fmt.Sprintf(`MachineResources = "Cpus Memory GPUs"; DivisibleResources = "GPUs"; Model = %q; GPUs = %d; AvailableGPUs = {%s}`,
				rack.model, rack.gpus, strings.Join(devices, ", "))
		}
		for number := 1; number <= machinesPerRack; number++ {
			ads = append(ads, fmt.Sprintf(`[Name = %q; Rack = %q; Zone = %q; PartitionableSlot = true; Cpus = %d; Memory = %d; %s; Requirements = %s]`,
				machineName(rack.name, number), rack.name, rack.zone, rack.cpus, rack.cpus*8192, gpus, rack.policy))
		}
	}
	return ads
}

// A workload is a kind of job, and how many of them the demo keeps in the pool.
type workload struct {
	name, group string
	users       []string
	count       int
	// minutes is the most that one says it needs.
	minutes    int
	attributes string
}

var workloads = []workload{
	{"train", "vision", []string{"ada", "kim"}, 17, 180, `RequestGPUs = 8; RequestCpus = 64; RequestMemory = 524288; Requirements = other.Model == "H100"`},
	{"finetune", "speech", []string{"omar", "lena"}, 22, 90, `RequestGPUs = 4; RequestCpus = 32; RequestMemory = 196608; Requirements = other.Model == "H100"`},
	{"notebook", "speech", []string{"lena", "noor"}, 18, 120, `RequestGPUs = 0.5; RequestCpus = 4; RequestMemory = 16384; Requirements = other.Model == "L40"`},
	{"simulate", "robotics", []string{"ivo"}, 40, 60, `RequestGPUs = 1; RequestCpus = 16; RequestMemory = 65536; Requirements = other.Model == "L40"`},
	{"build", "platform", []string{"ci"}, 110, 20, `RequestCpus = 16; RequestMemory = 32768; Requirements = other.Model =?= undefined`},
}

// standingRequests wait for different reasons.
var standingRequests = []string{
	`[Name = "pretrain"; AccountingGroup = "vision.ada"; Runtime = 7200; MinHosts = 4; PlaceWithin = {"Rack"};
	  RequestGPUs = 8; RequestCpus = 64; RequestMemory = 524288; Requirements = other.Model == "H100"]`,
	`[Name = "evaluate"; AccountingGroup = "speech.noor"; Runtime = 1800; RequestGPUs = 1; RequestCpus = 4; RequestMemory = 32768;
	  Requirements = other.Model == "H100" && other.Zone == "west" && other.Memory >= RequestMemory; Rank = other.Cpus]`,
	`[Name = "assemble"; AccountingGroup = "platform.sam"; Runtime = 3600; RequestCpus = 32; RequestMemory = 1048576; Requirements = other.Zone == "west"]`,
}

// registry is the intent. Its database's first choice is withdrawn, so that it has had a repair.
var registry = []string{
	`[Name = "registry"; AllOf = {"api", "worker", "database", [Optional = "cache"]}]`,
	`[Name = "api"; AccountingGroup = "platform.sam"; RequestCpus = 8; Requirements = other.Zone == "east" && other.Model =?= undefined]`,
	`[Name = "worker"; AccountingGroup = "platform.sam"; RequestCpus = 8; Requirements = other.Rack != Gang.api.Rack && other.Model =?= undefined]`,
	`[Name = "database"; AccountingGroup = "platform.sam"; Service = "postgres"; Requirements = other.Service == Service && other.Zone == Gang.api.Zone]`,
	`[Name = "cache"; AccountingGroup = "platform.sam"; Service = "redis"; Requirements = other.Service == Service]`,
}
