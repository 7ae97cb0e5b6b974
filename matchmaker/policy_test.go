package matchmaker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

var submitters = []string{"a.x", "a.y", "a.b.z", "c.x", "solo", "other"}

func (w *world) policy() mm.Config {
	config := mm.Config{
		Order:    mm.Order(w.IntN(2)),
		Accounts: map[string]mm.Terms{"solo": {Ceiling: float64(1 + w.IntN(6))}, "a.y": {Factor: 5000, Floor: 2, Ceiling: 5}},
		Groups: []mm.Group{
			{Name: "a", Quota: float64(w.IntN(14)), AcceptSurplus: w.chance(0.3)},
			{Name: "a.b", Fraction: 0.5, AcceptSurplus: w.chance(0.5)},
			{Name: "c", Fraction: w.Float64() / 2, AcceptSurplus: w.chance(0.5)},
		},
		Limits: map[string]float64{"lic": float64(w.IntN(6)), "zone.*": 2},
	}
	if w.chance(0.5) {
		config.Preemption = mm.Preemption{ByRank: w.chance(0.5), ByPriority: muchBetter, Grace: time.Duration(w.IntN(2)) * time.Hour}
	}
	if w.chance(0.5) {
		config.Drain = mm.Drain{After: time.Hour, MaxResources: 2}
	}
	return config
}

// A referee drives a pool at random under a policy, and keeps books of its own.
type referee struct {
	*history
	// judge follows the pool one change at a time.
	judge  *testPool
	judged int
	holds  map[string]mm.Held
}

func newReferee(t *testing.T, seed uint64) *referee {
	w := newWorld(seed)
	config := w.policy()
	return &referee{history: &history{world: w, testPool: newPool(t, config), config: config}, judge: newPool(t, config), holds: map[string]mm.Held{}}
}

func (r *referee) act() {
	resource, request := fmt.Sprint("r", r.IntN(8)), fmt.Sprint("q", r.IntN(60))
	claims := slices.Collect(r.Claims(0))
	switch n := r.IntN(20); {
	case n < 3:
		r.resource(resource, fmt.Sprintf("PartitionableSlot = %v; Cpus = %d; Zone = %d; Rank = other.Bid", r.chance(0.6), 1+r.IntN(6), r.IntN(2)))
	case n < 12:
		r.testPool.request(request, fmt.Sprintf("AccountingGroup = %q; RequestCpus = %s; Bid = %d; Requirements = %s; ConcurrencyLimits = %s",
			r.pick(submitters...), r.pick("1", "1", "1", "3"), r.IntN(2), r.pick("true", "true", "other.Zone == 1", "other.Cpus == 2"),
			r.pick("undefined", "undefined", "undefined", `"lic:2"`, `"lic"`, `strcat("zone.", other.Zone)`)))
	case n < 15 && len(claims) > 0:
		r.must(r.Release(r.now, claims[r.IntN(len(claims))].ID))
	case n < 16 && len(claims) > 0:
		r.must(r.Refuse(r.now, claims[r.IntN(len(claims))].ID))
	case n < 17:
		changes, _ := r.Withdraw(r.now, []mm.ID{{Kind: mm.Resource, Name: resource}, {Kind: mm.Request, Name: request}}[r.IntN(2)])
		r.must(changes, nil)
	default:
		r.now = r.now.Add(time.Duration(r.IntN(60)) * time.Minute)
	}
}

// allows reports whether a claim, on top of those that the pool has, passes no ceiling, quota or limit.
func (r *referee) allows(pool *testPool, claim mm.Claim) bool {
	claims := append(slices.Collect(pool.Claims(0)), claim)
	used := func(counts func(mm.Claim) float64) (sum float64) {
		for _, c := range claims {
			sum += counts(c)
		}
		return sum
	}
	weightIf := func(test func(submitter string) bool) float64 {
		return used(func(c mm.Claim) float64 { return map[bool]float64{true: c.Weight}[test(c.Submitter)] })
	}
	if ceiling := r.config.Accounts[claim.Submitter].Ceiling; ceiling > 0 && weightIf(func(s string) bool { return s == claim.Submitter }) > ceiling {
		return false
	}
	for _, g := range pool.Shares(r.now).Groups {
		inGroup := func(s string) bool { return strings.HasPrefix(s, g.Name+".") }
		if inGroup(claim.Submitter) && !g.AcceptSurplus && weightIf(inGroup) > g.Quota {
			return false
		}
	}
	for _, charge := range claim.Charges {
		total := used(func(c mm.Claim) float64 {
			if len(c.Charges) == 0 || c.Charges[0].Limit != charge.Limit {
				return 0
			}
			return c.Charges[0].Amount
		})
		if total > r.config.Limits[strings.NewReplacer(".0", ".*", ".1", ".*").Replace(charge.Limit)] {
			return false
		}
	}
	return true
}

// checkGrants checks each new claim against the pool as it was just then.
func (r *referee) checkGrants() {
	for ; r.judged < len(r.log); r.judged++ {
		switch change := r.log[r.judged].(type) {
		case mm.Held:
			r.holds[change.Resource] = change
		case mm.Granted:
			c := change.Claim
			left, _ := r.judge.Remaining(c.Resource).Value("Cpus").AsNumber()
			taken := r.judge.ClaimsOf(mm.ID{Kind: mm.Resource, Name: c.Resource})
			if !r.allows(r.judge, c) || c.Weight > left || len(taken) > 0 && (c.Whole || taken[0].Whole) || r.holds[c.Resource].Request != "" {
				r.t.Fatalf("%+v should not have been granted", c)
			}
		}
		r.judge.apply(r.log[r.judged])
	}
}

// checkWaiting checks that no request waits beside a resource that it may have.
func (r *referee) checkWaiting() {
	books := r.books()
	promised := false
	for _, hold := range r.holds {
		promised = promised || hold.Weight > 0
	}
	for request := range r.Entries(mm.Request, "") {
		reason := r.why(request.Name)
		if reason.Kind == mm.ReasonPending {
			r.t.Fatalf("%s still waits, though %s", request.Name, reason.Detail)
		}
		for _, match := range r.byPairs(request.Ad, books) {
			if reason.Kind == 0 || !match.Free || r.holds[match.Resource].Request != "" {
				continue
			}
			named := reason.Kind == mm.ReasonBackingOff || reason.Kind == mm.ReasonDraining || reason.Kind == mm.ReasonPreempting
			barred := reason.Kind == mm.ReasonAtCeiling || reason.Kind == mm.ReasonAtQuota || reason.Kind == mm.ReasonAtLimit
			if !named && (!barred || !promised && !r.backedOff(request.Name, match.Resource) && r.allows(r.testPool, r.wouldBe(request.Ad, match.Resource))) {
				r.t.Fatalf("%v waits (%v), though %s is free for it", request.Ad, reason, match.Resource)
			}
		}
	}
}

func (r *referee) backedOff(request, resource string) bool {
	return slices.ContainsFunc(r.Snapshot(), func(c mm.Change) bool {
		b, ok := c.(mm.BackedOff)
		return ok && b.Request == request && b.Resource == resource
	})
}

func (r *referee) wouldBe(request *classad.Ad, resource string) mm.Claim {
	pair := scope.Pair{Left: request, Right: r.Remaining(resource), Now: r.now}
	claim := mm.Claim{Submitter: mm.SubmitterOf(request)}
	claim.Weight, _ = pair.Eval(scope.Left, classad.MustParseExpr("other.PartitionableSlot ? RequestCpus : other.Cpus")).AsNumber()
	if limits, ok := pair.Eval(scope.Left, request.Get("ConcurrencyLimits")).AsString(); ok {
		name, double := strings.CutSuffix(limits, ":2")
		claim.Charges = []mm.Charge{{Limit: name, Amount: map[bool]float64{false: 1, true: 2}[double]}}
	}
	return claim
}

func TestPolicyHolds(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r, twin := newReferee(t, seed), newReferee(t, seed)
		for range 100 {
			for _, r := range []*referee{r, twin} {
				for range 1 + r.IntN(4) {
					r.act()
				}
				r.settle()
			}
			r.checkGrants()
			r.checkWaiting()
		}
		// Only one of the two was asked questions, which must make no difference.
		equal(t, twin.log, r.log)
		r.checkRecovery(r.config)
	})
}
