package matchmaker_test

import (
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

var muchBetter = classad.MustParseExpr("RemoteUserPrio > SubmitterUserPrio * 1.2")

// ending returns the requests whose claims have had notice.
func (p *testPool) ending() (requests []string) {
	for c := range p.Claims(0) {
		if !c.EndsAt.IsZero() {
			requests = append(requests, c.Request)
		}
	}
	return requests
}

func TestWhoMayPreempt(t *testing.T) {
	for name, c := range map[string]struct {
		rules   mm.Preemption
		request string
		evicts  bool
	}{
		"off by default":         {mm.Preemption{}, `Owner = "A"; Dept = "chem"`, false},
		"by rank":                {mm.Preemption{ByRank: true}, `Owner = "B"; Dept = "chem"`, true},
		"not by equal rank":      {mm.Preemption{ByRank: true}, `Owner = "A"`, false},
		"by priority":            {mm.Preemption{ByPriority: muchBetter}, `Owner = "A"`, true},
		"not against the policy": {mm.Preemption{ByPriority: muchBetter}, `Owner = "close"`, false},
		"not oneself":            {mm.Preemption{ByPriority: classad.MustParseExpr("true")}, `Owner = "B"`, false},
		"not by equal priority":  {mm.Preemption{ByPriority: classad.MustParseExpr("true")}, `Owner = "equal"`, false},
		"not a young claim":      {mm.Preemption{ByPriority: muchBetter, MinAge: 2 * time.Hour}, `Owner = "A"`, false},
		"the policy sees both": {mm.Preemption{ByPriority: classad.MustParseExpr(
			`RemoteUser == "B" && MY.Cpus == 1 && TARGET.Urgent && TotalJobRuntime == 3600 && RemoteUserResourcesInUse == 1`)}, `Owner = "A"; Urgent = true`, true},
	} {
		t.Run(name, func(t *testing.T) {
			c.rules.Grace = time.Minute
			config := mm.Config{Preemption: c.rules, Accounts: map[string]mm.Terms{"B": {Factor: 10000}, "equal": {Factor: 10000}, "close": {Factor: 9000}}}
			p := newPool(t, config)
			p.resource("r", `Cpus = 1; Rank = ifThenElse(TARGET.Dept =?= "chem", 10, 0)`)
			p.request("old", `Owner = "B"`)
			p.wantGranted("old:r")
			p.now = p.now.Add(time.Hour)
			p.must(p.SetAccount(p.now, "B", mm.AccountEdit{RealPriority: new(0.5)}))
			p.request("new", c.request)
			p.wantGranted("")
			if equal(t, len(p.ending()) == 1, c.evicts); !c.evicts {
				return
			}
			equal(t, p.why("new").String(), "preempting: r is kept for it, in place of old")
			p.checkRecovery(config)
			p.now = p.claimOf("old").EndsAt
			p.wantGranted("new:r")
			equal(t, p.why("old").Kind, mm.ReasonBusy)
		})
	}
}

func TestPreemptionEvictsNoMoreThanItMust(t *testing.T) {
	p := newPool(t, mm.Config{Preemption: mm.Preemption{ByRank: true, Grace: time.Minute}})
	p.resource("r", "PartitionableSlot = true; Cpus = 10; Rank = other.Bid")
	p.request("one", "RequestCpus = 1; Bid = 1")
	p.request("four", "RequestCpus = 4; Bid = 2")
	p.request("two", "RequestCpus = 2; Bid = 3")
	p.request("dear", "RequestCpus = 2; Bid = 9")
	p.settle()
	p.now = p.now.Add(time.Second)
	p.request("new", "RequestCpus = 5; Bid = 5")
	p.request("sly", "RequestCpus = 1; Bid = 0")
	p.wantGranted("")
	equal(t, p.ending(), []string{"four"})
	p.release("four")
	p.wantGranted("new:r")
}

func TestNoticeIsTakenBack(t *testing.T) {
	p := newPool(t, mm.Config{Preemption: mm.Preemption{ByRank: true, Grace: time.Minute}})
	p.resource("r", "Rank = other.Bid")
	p.request("old", "Bid = 1")
	p.settle()
	p.now = p.now.Add(time.Second)
	p.request("new", "Bid = 2")
	p.wantGranted("")
	equal(t, p.ending(), []string{"old"})
	p.resource("spare", "")
	p.wantGranted("new:spare")
	p.now = p.now.Add(time.Hour)
	p.wantGranted("")
	equal(t, p.claimOf("old").ID, 1)
}

func TestPreemptionStopsAtAFairShare(t *testing.T) {
	config := mm.Config{
		Preemption: mm.Preemption{ByPriority: classad.MustParseExpr("true"), Grace: time.Minute},
		Groups:     []mm.Group{{Name: "g", Quota: 10}},
	}
	p := newPool(t, config)
	p.many(mm.Resource, "r", 10, "")
	p.submit("g.A", 10, "")
	p.settle()
	p.now = p.now.Add(time.Hour)
	p.submit("g.B", 10, "")
	for range 48 * 6 {
		p.settle()
		p.now = p.now.Add(10 * time.Minute)
	}
	equal(t, p.usage(), map[string]float64{"g.A": 5, "g.B": 5})
	if evictions := p.claimOf("g.B-000").ID; evictions > 15 {
		t.Errorf("the two evict each other in turn: claims have reached %d", evictions)
	}
}

func TestPreemptionInADump(t *testing.T) {
	p := newPool(t, mm.Config{Preemption: mm.Preemption{ByRank: true}})
	p.resource("r", `State = "Claimed"; RemoteUser = "B@example.org"; CurrentRank = 0; Rank = other.Dept =?= "chem"`)
	p.request("other", "")
	p.request("chem", `Dept = "chem"`)
	p.wantGranted("")
	equal(t, p.why("chem").String(), "preempting: r is kept for it, in place of B")
	p.resource("r", `State = "Unclaimed"; Rank = other.Dept =?= "chem"`)
	p.wantGranted("chem:r")
}

func TestLargeRequestDrainsAResource(t *testing.T) {
	config := mm.Config{Drain: mm.Drain{After: time.Hour}}
	p := newPool(t, config)
	p.many(mm.Resource, "r", 2, "PartitionableSlot = true; Cpus = 2")
	p.submit("small", 8, "")
	p.settle()
	p.submit("large", 2, "RequestCpus = 2")
	p.release("small-000")
	p.wantGranted("small-004:r000")
	p.now = p.Due()
	equal(t, p.now, epoch.Add(time.Hour))
	p.wantGranted("")
	equal(t, p.why("large-000").String(), "draining: r000 is kept for it, and has 2 claims to go")
	equal(t, p.why("large-001").Kind, mm.ReasonBusy)
	p.release("small-001")
	p.release("small-002")
	p.wantGranted("small-005:r001")
	p.checkRecovery(config)
	p.release("small-004")
	p.wantGranted("large-000:r000")
	equal(t, p.why("large-001").Kind, mm.ReasonDraining)
	p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Request, Name: "large-001"}))
	p.release("small-003")
	p.wantGranted("small-006:r001")
}
