package matchmaker_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	mm "github.com/symmatch/symmatch/matchmaker"
)

// A churn is a pool of 128 GPUs, all given out in quotas, in which teams come and go. All its claims
// are of one size, so that what is borrowed can always be used by whoever lent it.
type churn struct {
	*world
	*testPool
	size int
	// gangs says that there are also gangs and multi-host jobs, and arrays that there are arrays.
	gangs, arrays bool
	submitted     int
	// owedSince holds, by request, since when all that its team has and waits for has been within quota.
	owedSince map[string]time.Time
	holds     []mm.Held

	longestWait      time.Duration
	waits, evictions int
}

var churnQuotas = map[string]float64{"lab": 64, "lab.vision": 40, "lab.speech": 24, "infra": 48, "guest": 16}

var churnTeams = []string{"lab.vision", "lab.speech", "infra", "guest"}

// teamOf reads the start of a request's name.
func teamOf(request string) string {
	team, _, _ := strings.Cut(request, ":")
	return team
}

func (c *churn) submit(team string) {
	c.submitted++
	name, attrs := fmt.Sprintf("%s:%d", team, c.submitted), wantingGPUs(team, c.size)
	switch kind, count := c.IntN(8), 2+c.IntN(2); {
	case kind == 0 && c.gangs:
		c.gangWanting(name, count, attrs)
	case kind == 1 && c.gangs:
		c.request(name, fmt.Sprintf("%s; MinHosts = %d", attrs, count))
	case kind == 2 && c.arrays:
		c.request(name, fmt.Sprintf("%s; ArraySize = %d", attrs, count))
	default:
		c.request(name, attrs)
	}
}

// finish releases a claim, with the others of its gang or multi-host job.
func (c *churn) finish(claim mm.Claim) {
	name, _, _ := strings.Cut(claim.Request, "-")
	if _, in := c.Entry(mm.ID{Kind: mm.Request, Name: name}); in {
		c.must(c.Withdraw(c.now, mm.ID{Kind: mm.Request, Name: name}))
	}
}

// lacking returns the GPUs that each request waits for.
func (c *churn) lacking() map[string]float64 {
	lacks := map[string]float64{}
	for e := range c.Entries(mm.Request, "") {
		tasks, _ := e.Ad.Value("ArraySize").AsInt()
		hosts, _ := e.Ad.Value("MinHosts").AsInt()
		if n := int(max(tasks, hosts, 1)) - len(c.ClaimsOf(e.ID)); n > 0 && e.Ad.Get("AllOf") == nil {
			lacks[e.Name] = float64(n * c.size)
		}
	}
	return lacks
}

// checkWaits returns how many GPUs each team waits for.
func (c *churn) checkWaits() map[string]float64 {
	lacks, used, queued := c.lacking(), c.gpusByGroup(), map[string]float64{}
	for name, gpus := range lacks {
		queued[teamOf(name)] += gpus
	}
	for name, since := range c.owedSince {
		if team := teamOf(name); lacks[name] == 0 || used[team]+queued[team] > churnQuotas[team] {
			c.longestWait, c.waits = max(c.longestWait, c.now.Sub(since)), c.waits+1
			delete(c.owedSince, name)
		} else if c.now.Sub(since) >= reclaimMinAge+reclaimGrace {
			c.t.Fatalf("%s has been owed room since %v, and at %v it is %v; in use: %v", name, since.Sub(epoch), c.now.Sub(epoch), c.why(name), used)
		}
	}
	for name := range lacks {
		if team := teamOf(name); used[team]+queued[team] <= churnQuotas[team] && c.owedSince[name].IsZero() {
			c.owedSince[name] = c.now
		}
	}
	return queued
}

// checkEvictions settles the pool, and returns how many claims ended for another's sake.
func (c *churn) checkEvictions() (evicted int) {
	before := map[mm.ClaimID]mm.Claim{}
	for claim := range c.Claims(0) {
		before[claim.ID] = claim
	}
	c.holds = nil
	for _, change := range c.Snapshot() {
		if held, ok := change.(mm.Held); ok {
			c.holds = append(c.holds, held)
		}
	}
	c.log = nil
	c.settle()
	for _, change := range c.log {
		switch change := change.(type) {
		case mm.Held:
			c.noteHold(change)
		case mm.Granted:
			before[change.Claim.ID] = change.Claim
		case mm.Ended:
			if claim := before[change.Claim]; change.Cause == mm.CausePreempted && c.now.Sub(claim.Granted) < reclaimMinAge+reclaimGrace {
				c.t.Fatalf("%+v was evicted young, at %v", claim, c.now)
			}
			evicted++
			delete(before, change.Claim)
		case mm.Preempted:
			claim := before[change.Claim]
			if claim.EndsAt.IsZero() && change.For != "" {
				c.checkBorrowed(claim, before)
			}
			claim.EndsAt = change.EndsAt
			before[change.Claim] = claim
		}
	}
	return evicted
}

// noteHold follows the holds, so that they are known as they were at each notice.
func (c *churn) noteHold(h mm.Held) {
	c.holds = slices.DeleteFunc(c.holds, func(old mm.Held) bool {
		return old.Resource == h.Resource && (h.Weight == 0 || old.Weight == 0 || old.Request == h.Request)
	})
	if h.Request != "" && h.Weight >= 0 {
		c.holds = append(c.holds, h)
	}
}

// checkBorrowed checks that a claim which gets notice is one of a team that is above its quota.
// A gang or a multi-host job goes whole, so the notices to its other claims do not count.
func (c *churn) checkBorrowed(victim mm.Claim, claims map[mm.ClaimID]mm.Claim) {
	team, staying := teamOf(victim.Request), 0.0
	unit, _, _ := strings.Cut(victim.Request, "-")
	for claim := range maps.Values(claims) {
		if name, _, _ := strings.Cut(claim.Request, "-"); teamOf(name) == team && (claim.EndsAt.IsZero() || c.gangs && name == unit) {
			staying += float64(c.size)
		}
	}
	// Room that is promised to the team counts as its own.
	for _, held := range c.holds {
		if teamOf(held.Request) == team {
			staying += held.Weight * float64(c.size)
		}
	}
	if staying <= churnQuotas[team] {
		c.t.Fatalf("at %v, %s got notice though its team had only %v GPUs", c.now.Sub(epoch), victim.Request, staying)
	}
}

// Each day ends with two hours in which no job comes or goes. Claims that evicted each other would go on doing so then.
func TestWeekOfLending(t *testing.T) {
	for seed, size := range []int{8, 8, 8, 2} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c := &churn{
				world: newWorld(uint64(seed)), testPool: newPool(t, lendingConfig(churnQuotas)),
				size: size, gangs: size == 8, arrays: size == 8, owedSince: map[string]time.Time{},
			}
			c.many(mm.Resource, "node", 16, eightGPUNode)
			c.must(c.SetAccount(c.now, "lab.vision.ada", mm.AccountEdit{RealPriority: new(5000.0)}))
			appetite, queued := map[string]float64{}, map[string]float64{}
			length := 7 * day
			if testing.Short() {
				length = day
			}
			for elapsed := time.Duration(0); elapsed < length; elapsed += time.Minute {
				c.now = epoch.Add(elapsed)
				if elapsed%day < 22*time.Hour {
					c.comeAndGo(appetite, queued)
				}
				evicted := c.checkEvictions()
				if evicted > 0 && elapsed%day >= 23*time.Hour {
					t.Fatalf("claims are still being evicted at %v", elapsed)
				}
				c.evictions, queued = c.evictions+evicted, c.checkWaits()
			}
			t.Logf("%d jobs, %d evictions, and %d waits within quota, the longest %v", c.submitted, c.evictions, c.waits, c.longestWait)
			if c.evictions == 0 || c.waits == 0 {
				t.Error("nothing was taken back")
			}
		})
	}
}

// comeAndGo ends some jobs, and has each team ask for up to its appetite, which changes every few hours.
func (c *churn) comeAndGo(appetite, queued map[string]float64) {
	for _, claim := range slices.Collect(c.Claims(0)) {
		if c.IntN(90) == 0 {
			c.finish(claim)
		}
	}
	used := c.gpusByGroup()
	for _, team := range churnTeams {
		if c.IntN(120) == 0 {
			appetite[team] = []float64{0, churnQuotas[team] - 16, churnQuotas[team], 128}[c.IntN(4)]
		}
		for range 8 / c.size {
			if used[team]+queued[team] < appetite[team] && c.chance(0.5) {
				c.submit(team)
			}
		}
	}
}
