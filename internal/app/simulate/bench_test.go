package simulate_test

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/matchmaker"
)

var traceFile = flag.String("swf", "../../../examples/simulate/cluster.swf", "an SWF log that is not compressed")

// BenchmarkSimulate compares reading and simulating a log with reading it and advertising its jobs.
func BenchmarkSimulate(b *testing.B) {
	text, err := os.ReadFile(*traceFile)
	if err != nil {
		b.Fatal(err)
	}
	for _, name := range []string{"default", "easy", "backfill"} {
		b.Run(name, func(b *testing.B) {
			var config matchmaker.Config
			if name != "default" {
				if config, _, err = policy.Load("../../../examples/policy/" + name + ".yaml"); err != nil {
					b.Fatal(err)
				}
			}
			config.Tick = time.Minute
			var advertising, simulating time.Duration
			for b.Loop() {
				start := time.Now()
				advertiseAll(b, string(text), config)
				advertising += time.Since(start)
				start = time.Now()
				run(b, simulation(b, string(text)), config)
				simulating += time.Since(start)
			}
			b.ReportMetric(simulating.Seconds()/float64(b.N), "s/simulation")
			b.ReportMetric(simulating.Seconds()/advertising.Seconds(), "simulate/advertise")
		})
	}
}

func advertiseAll(b *testing.B, log string, config matchmaker.Config) {
	pool := newPool(b, config)
	for _, j := range simulation(b, log).Trace.Jobs {
		if _, err := pool.Advertise(j.Submit, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Request, Name: j.Name}, Ad: j.Ad}); err != nil {
			b.Fatal(err)
		}
	}
}
