package matchmaker_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

const day = 24 * time.Hour

// submit adds requests of one submitter, named after it.
func (p *testPool) submit(submitter string, count int, attrs string) {
	p.many(mm.Request, submitter+"-", count, fmt.Sprintf("AccountingGroup = %q; %s", submitter, attrs))
}

func (p *testPool) account(name string) mm.Account {
	for _, a := range p.Shares(p.now).Accounts {
		if a.Name == name {
			return a
		}
	}
	return mm.Account{}
}

func (p *testPool) usage() map[string]float64 {
	usage := map[string]float64{}
	for _, a := range p.Shares(p.now).Accounts {
		if a.Usage > 0 {
			usage[a.Name] = a.Usage
		}
	}
	return usage
}

func TestDivision(t *testing.T) {
	type counts = map[string]float64
	factors := map[string]mm.Terms{"B": {Factor: 2000}, "C": {Factor: 4000}}
	fractions := func(surplus bool) []mm.Group {
		return []mm.Group{
			{Name: "a", Fraction: 0.5, AcceptSurplus: surplus},
			{Name: "b", Fraction: 0.3, AcceptSurplus: surplus},
			{Name: "c", Fraction: 0.2, AcceptSurplus: surplus},
		}
	}
	hierarchy := func(surplus bool) []mm.Group {
		return []mm.Group{
			{Name: "phys.hep", Fraction: 0.5, AcceptSurplus: true},
			{Name: "phys.astro", Fraction: 0.5, AcceptSurplus: true},
			{Name: "Phys", Quota: 60, AcceptSurplus: surplus},
			{Name: "chem", Quota: 40},
		}
	}
	for name, c := range map[string]struct {
		config       mm.Config
		slots        int
		demand, want counts
		waits        mm.ReasonKind
	}{
		"shares": {mm.Config{Accounts: factors}, 70,
			counts{"A": 100, "B": 100, "C": 100}, counts{"A": 40, "B": 20, "C": 10}, mm.ReasonBusy},
		"what one leaves goes pro rata": {mm.Config{Accounts: factors}, 70,
			counts{"A": 10, "B": 100, "C": 100}, counts{"A": 10, "B": 40, "C": 20}, mm.ReasonBusy},
		"no slot idles over a fraction": {mm.Config{}, 10,
			counts{"A": 10, "B": 10, "C": 10}, counts{"A": 4, "B": 3, "C": 3}, mm.ReasonBusy},
		"ceiling": {mm.Config{Accounts: map[string]mm.Terms{"A": {Ceiling: 5}}}, 20,
			counts{"A": 20, "B": 20}, counts{"A": 5, "B": 15}, mm.ReasonBusy},
		"ceiling with room to spare": {mm.Config{Accounts: map[string]mm.Terms{"A": {Ceiling: 5.5}}}, 20,
			counts{"A": 20}, counts{"A": 5}, mm.ReasonAtCeiling},
		"floor": {mm.Config{Accounts: map[string]mm.Terms{"B": {Factor: 1e6, Floor: 3}}}, 10,
			counts{"A": 20, "B": 20}, counts{"A": 7, "B": 3}, mm.ReasonBusy},
		"nice user": {mm.Config{}, 10,
			counts{"nice-user.A": 20, "z": 8}, counts{"nice-user.A": 2, "z": 8}, mm.ReasonBusy},
		"quotas": {mm.Config{Groups: fractions(false)}, 100,
			counts{"a.u": 10, "b.u": 100, "c.u": 100}, counts{"a.u": 10, "b.u": 30, "c.u": 20}, mm.ReasonAtQuota},
		"surplus": {mm.Config{Groups: fractions(true)}, 100,
			counts{"a.u": 10, "b.u": 100, "c.u": 100}, counts{"a.u": 10, "b.u": 54, "c.u": 36}, mm.ReasonBusy},
		"the ungrouped take what is left": {mm.Config{Groups: fractions(false)}, 100,
			counts{"a.u": 10, "b.u": 100, "a": 100}, counts{"a.u": 10, "b.u": 30, "a": 60}, mm.ReasonBusy},
		"hierarchy": {mm.Config{Groups: hierarchy(false)}, 100,
			counts{"phys.hep.u": 100, "phys.astro.u": 10}, counts{"phys.hep.u": 50, "phys.astro.u": 10}, mm.ReasonAtQuota},
		"hierarchy with surplus": {mm.Config{Groups: hierarchy(true)}, 100,
			counts{"phys.hep.u": 100, "phys.astro.u": 10}, counts{"phys.hep.u": 90, "phys.astro.u": 10}, mm.ReasonBusy},
		"quotas hold in input order": {mm.Config{Order: mm.OrderInput, Groups: fractions(false)}, 100,
			counts{"b.u": 100}, counts{"b.u": 30}, mm.ReasonAtQuota},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, c.config)
			p.many(mm.Resource, "r", c.slots, "Cpus = 1")
			for submitter, count := range c.demand {
				p.submit(submitter, int(count), "")
			}
			p.negotiate()
			equal(t, p.usage(), c.want)
			for e := range p.Entries(mm.Request, "") {
				if kind := p.why(e.Name).Kind; kind != 0 {
					equal(t, kind, c.waits)
				}
			}
		})
	}
}

func TestDecay(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", "Cpus = 100")
	p.submit("A", 1, "")
	p.negotiate()
	p.now = p.now.Add(day / 3)
	restarted := newPool(t, mm.Config{})
	restarted.apply(p.Snapshot()...)
	for _, p := range []*testPool{p, restarted} {
		p.now = epoch.Add(day)
		equal(t, p.account("A").Priority, 50250)
		p.release("A-000")
		p.now = p.now.Add(day)
		equal(t, p.account("A").RealPriority, 25.125)
		p.now = p.now.Add(10 * day)
		p.submit("A", 1, "")
		equal(t, p.account("A").RealPriority, 0.5)
	}
}

func TestSetAccount(t *testing.T) {
	config := mm.Config{Accounts: map[string]mm.Terms{"A": {Factor: 10, Ceiling: 1}}}
	p := newPool(t, config)
	p.many(mm.Resource, "r", 3, "")
	p.submit("A", 3, "")
	p.wantGranted("A-000:r000")
	p.must(p.SetAccount(p.now, "A", mm.AccountEdit{Ceiling: new(2.0), RealPriority: new(7.0)}))
	p.wantGranted("A-001:r001")
	equal(t, p.account("A").Priority, 70)
	p.checkRecovery(config)
	p.must(p.SetAccount(p.now, "A", mm.AccountEdit{Ceiling: new(0.0)}))
	equal(t, p.account("A").Terms, config.Accounts["A"])
	if _, err := p.SetAccount(p.now, "A", mm.AccountEdit{Factor: new(math.NaN())}); !errors.Is(err, mm.ErrInvalid) {
		t.Errorf("a factor of NaN gave %v", err)
	}
}

func TestJobOrder(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "r", 4, "")
	p.request("d", "ClusterId = 2; ProcId = 0")
	p.request("c", "ClusterId = 1; ProcId = 1")
	p.request("b", "ClusterId = 3; JobPrio = 5")
	p.request("a", "ClusterId = 4; JobPrio = -5; PreJobPrio1 = 1")
	p.wantGranted("a:r000 b:r001 c:r002 d:r003")
}

func TestPreRank(t *testing.T) {
	const htcondor = "10000000 * MY.Rank + 1000000 * (RemoteOwner =?= undefined) - 100000 * Cpus - Memory"
	for want, config := range map[string]mm.Config{"q:big": {}, "q:small": {PreRank: classad.MustParseExpr(htcondor)}} {
		p := newPool(t, config)
		p.resource("small", "Rank = 0; Cpus = 4; Memory = 8192")
		p.resource("big", "Rank = 0; Cpus = 16; Memory = 65536")
		p.request("q", "Rank = TARGET.Memory")
		p.wantGranted(want)
	}
}

const consumption = `PartitionableSlot = true; ConsumptionCpus = quantize(TARGET.RequestCpus, {1});
	ConsumptionMemory = quantize(TARGET.RequestMemory, {128}); ConsumptionDisk = quantize(TARGET.RequestDisk, {1024}); `

func TestConsumption(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", consumption+"Cpus = 8; Memory = 4096; Disk = 1000000")
	p.submit("A", 6, "RequestCpus = 1; RequestMemory = 1000; RequestDisk = 1500")
	equal(t, len(p.negotiate()), 4)
	equal(t, p.usage()["A"], 4)
	equal(t, p.Remaining("r").Eval(classad.MustParseExpr("{Cpus, Memory, Disk}")).String(), "{4, 0, 991808}")

	p = newPool(t, mm.Config{})
	p.resource("r", consumption+"Cpus = 1; Memory = 1000; Disk = 1024")
	p.request("q", "RequestMemory = 1000")
	p.wantGranted("")
	p.resource("r", "PartitionableSlot = true; Cpus = 1; Memory = 1000")
	p.wantGranted("q:r")
}

func TestLimits(t *testing.T) {
	p := newPool(t, mm.Config{Limits: map[string]float64{"Lic": 6, "site.*": 1}})
	p.resource("running", `State = "Claimed"; RemoteUser = "B"; ConcurrencyLimits = "lic"`)
	p.resource("r", `PartitionableSlot = true; Cpus = 100; Site = "x"`)
	p.submit("A", 3, `ConcurrencyLimits = "LIC:2"`)
	p.request("last", `Owner = "A"; ConcurrencyLimits = "lic"`)
	p.wantGranted("A-000:r A-001:r last:r")
	equal(t, p.why("A-002"), mm.Reason{Kind: mm.ReasonAtLimit, Subject: "lic", Detail: "lic has 6 of 6 in use, and it needs 2"})
	p.release("A-000")
	p.wantGranted("A-002:r")

	p.resource("s", `PartitionableSlot = true; Cpus = 100; Site = "y"`)
	p.submit("C", 3, `ConcurrencyLimits = strcat("site.", other.Site, ", unlimited:1000")`)
	p.wantGranted("C-000:r C-001:s")
	equal(t, p.why("C-002").Subject, "site.x")
}

func TestStandingIsInjected(t *testing.T) {
	p := newPool(t, mm.Config{Groups: []mm.Group{{Name: "g", Quota: 9}}})
	p.many(mm.Resource, "r", 5, `Requirements = other.SubmitterUserResourcesInUse < 2 && SubmitterGroupQuota == 9 && SubmitterUserPrio == 500`)
	p.submit("g.A", 5, "SubmitterUserResourcesInUse = 0")
	p.submit("B", 1, "SubmitterGroupQuota = 9")
	p.wantGranted("g.A-000:r000 g.A-001:r001")
	p.release("g.A-000")
	p.wantGranted("g.A-002:r000")
}

func TestEqualUsersTakeTurns(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", "")
	p.submit("A", 100, "")
	p.submit("B", 100, "")
	last := ""
	for turn := range 7 * 24 {
		p.settle()
		claim := p.ClaimsOf(mm.ID{Kind: mm.Resource, Name: "r"})[0]
		if claim.Submitter == last {
			t.Fatalf("%s has turn %d too", last, turn)
		}
		last, p.now = claim.Submitter, p.now.Add(time.Hour)
		p.release(claim.Request)
	}
}
