package matchmaker_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// Whatever has happened, a pool that has settled has overlooked no request and no intent.
func TestNothingWaitsThatCouldBeGranted(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		tr := newTraffic(t, seed)
		tr.costliness = 0
		p := tr.pool
		p.run(tr.opening())
		for range 150 {
			p.run(tr.command())
			if tr.chance(0.5) {
				continue
			}
			p.settle()
			for e := range p.Entries(mm.Request, "") {
				if why := p.why(e.Name); why.Kind == mm.ReasonPending {
					t.Fatalf("%v was overlooked: %v", e.Ad, why)
				}
			}
			for in := range p.Intents("") {
				_, status, _ := p.Intent(in.Name)
				if r, _ := p.Review(p.now, in.Name); r.Outcome == mm.OutcomeSatisfied && status.State != mm.IntentSatisfied {
					t.Fatalf("the intent %s was overlooked: %v", in.Name, in.Gang.Ads())
				}
			}
		}
	})
}

// A backlog is a small pool under a deep queue of unlike requests.
type backlog struct {
	*world
	*testPool
	requests int
}

func (b *backlog) advertiseResource() {
	b.resource(fmt.Sprint("r", b.IntN(12)), fmt.Sprintf(`PartitionableSlot = %v; MachineResources = "Cpus Memory"; Cpus = %d; Memory = %d; Zone = %d; Requirements = %s`,
		b.chance(0.6), 1+b.IntN(8), 500+b.IntN(2000), b.IntN(3),
		b.pick("true", "true", "true", "other.Tag =!= 1", "other.Shade =?= 2", "LEFT.Tag < 2 || RIGHT.Zone == 0", "time() % 2 == 0")))
}

func (b *backlog) advertiseRequest() {
	b.requests++
	b.request(fmt.Sprint("q", b.requests), fmt.Sprintf(
		`AccountingGroup = %q; JobPrio = %d; RequestCpus = %d; RequestMemory = %d; Tag = %d; Shade = %d; ConcurrencyLimits = %q; Rank = %s; Requirements = %s`,
		b.pick("ada", "bo", "physics.cy", "physics.di"), b.IntN(2), 1+b.IntN(3), 100*b.IntN(8)+b.IntN(2)*b.IntN(99), b.IntN(3), b.IntN(3),
		b.pick("", "", "db"), b.pick("0", "-other.Cpus"), b.pick("true", "true", "other.Zone != 1", "other.Memory >= RequestMemory", "(other.Load ?: 0) < 2")))
}

func (b *backlog) change() {
	resources, requests, claims := slices.Collect(b.Entries(mm.Resource, "")), slices.Collect(b.Entries(mm.Request, "")), slices.Collect(b.Claims(0))
	switch n := b.IntN(12); {
	case n < 1:
		b.advertiseResource()
	case n < 3:
		b.advertiseRequest()
	case n < 4:
		b.must(b.Withdraw(b.now, requests[b.IntN(len(requests))].ID))
	case n < 6:
		b.must(b.Patch(b.now, resources[b.IntN(len(resources))].ID, classad.Attr(b.pick("Load", "Zone", "Unread"), classad.Int(b.Int64N(3)))))
	case n < 7:
		b.must(b.Cordon(resources[b.IntN(len(resources))].Name, b.chance(0.3)))
	case n < 8:
		b.now = b.now.Add(time.Second)
	case len(claims) > 0:
		b.must(b.Release(b.now, claims[b.IntN(len(claims))].ID))
	}
}

// A pool that is rebuilt tries every request in order. One that has been running tries
// only those that a change affects, and must grant the same.
func TestBacklogIsServedAsByAFullCycle(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := mm.Config{
			Order: mm.Order(seed % 2), Accounts: map[string]mm.Terms{"bo": {Ceiling: 4}, "ada": {Floor: 2}},
			Groups: []mm.Group{{Name: "physics", Fraction: 0.3}}, Limits: map[string]float64{"db": 3},
		}
		b := &backlog{world: newWorld(seed), testPool: newPool(t, config)}
		for range 10 {
			b.advertiseResource()
		}
		for range 300 {
			b.advertiseRequest()
		}
		for round := range 40 {
			for range 1 + b.IntN(2)*b.IntN(15) {
				b.change()
			}
			rebuilt := newPool(t, config)
			rebuilt.now = b.now
			rebuilt.apply(b.Snapshot()...)
			if diff := difference(rebuilt.settle(), b.settle()); diff != "" {
				t.Fatalf("round %d (-full cycle +incremental):\n%s", round, diff)
			}
		}
	})
}
