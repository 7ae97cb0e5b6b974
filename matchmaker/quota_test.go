package matchmaker_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

const (
	eightGPUNode                = `PartitionableSlot = true; MachineResources = "Cpus GPUs"; Cpus = 64; GPUs = 8`
	reclaimMinAge, reclaimGrace = 10 * time.Minute, 2 * time.Minute
)

// lendingConfig gives groups quotas of GPUs, which they may pass and take back.
func lendingConfig(quotas map[string]float64) mm.Config {
	config := mm.Config{Quotas: map[string]map[string]float64{}, Preemption: mm.Preemption{Reclaim: true, MinAge: reclaimMinAge, Grace: reclaimGrace}}
	for name, quota := range quotas {
		config.Groups = append(config.Groups, mm.Group{Name: name, AcceptSurplus: true})
		config.Quotas[name] = map[string]float64{"GPUs": quota}
	}
	return config
}

func withHardQuota(config mm.Config, group string) mm.Config {
	config.Groups[slices.IndexFunc(config.Groups, func(g mm.Group) bool { return g.Name == group })].AcceptSurplus = false
	return config
}

func wantingGPUs(group string, count int) string {
	return fmt.Sprintf(`AccountingGroup = "%s.ada"; RequestGPUs = %d`, group, count)
}

func (p *testPool) gpusByGroup() map[string]float64 {
	used := map[string]float64{}
	for _, u := range p.Shares(p.now).Resources {
		if u.Resource == "GPUs" {
			used[u.Group] = u.Usage
		}
	}
	return used
}

func (p *testPool) settleAfter(d time.Duration) {
	p.now = p.now.Add(d)
	p.settle()
}

func (p *testPool) gangWanting(name string, size int, attrs string) {
	var members []string
	for i := range size {
		members = append(members, fmt.Sprintf("%q", fmt.Sprintf("%s-%03d", name, i)))
	}
	p.put(mm.Request, classad.MustParse(fmt.Sprintf("[Name = %q; AllOf = {%s}]", name, strings.Join(members, ", "))))
	p.many(mm.Request, name+"-", size, attrs)
}

func (p *testPool) wantVerdict(request string, parts ...string) {
	p.t.Helper()
	e, err := p.Explain(p.now, mm.Question{Request: request})
	p.must(nil, err)
	for _, part := range parts {
		if !strings.Contains(e.Verdict, part) {
			p.t.Errorf("no %q in: %s", part, e.Verdict)
		}
	}
}

func TestQuotaLimitsOnlyItsResource(t *testing.T) {
	config := withHardQuota(lendingConfig(map[string]float64{"lab": 10}), "lab")
	p := newPool(t, config)
	p.resource("node", eightGPUNode)
	p.many(mm.Resource, "whole", 2, "Cpus = 1; GPUs = 2; Requirements = other.RequestGPUs > 0")
	p.many(mm.Request, "cpu", 40, wantingGPUs("lab", 0))
	p.many(mm.Request, "gpu", 6, wantingGPUs("lab", 2))
	equal(t, len(p.settle()), 45)
	equal(t, p.why("gpu005").String(), "quota: lab uses 10 of 10 GPUs, and it needs 2")
	p.release("gpu000")
	equal(t, len(p.settle()), 1)
	p.checkRecovery(config)
}

func TestWholeResourceCountsWhatItsAdNowSays(t *testing.T) {
	config := withHardQuota(lendingConfig(map[string]float64{"lab": 4}), "lab")
	p := newPool(t, config)
	p.resource("a", "GPUs = 4")
	p.resource("b", "GPUs = 2")
	p.many(mm.Request, "job", 2, wantingGPUs("lab", 1)+"; Rank = other.GPUs")
	p.wantGranted("job000:a")
	p.resource("a", "GPUs = 2")
	p.wantGranted("job001:b")
	p.checkRecovery(config)
}

func TestReclaimTakesBackWhatWasBorrowed(t *testing.T) {
	whole, one := wantingGPUs("owner", 8), wantingGPUs("owner", 1)
	for name, ask := range map[string]func(p *testPool){
		"large requests": func(p *testPool) { p.many(mm.Request, "job", 6, whole) },
		"small requests": func(p *testPool) { p.many(mm.Request, "job", 40, one) },
		"array":          func(p *testPool) { p.request("job", one+"; ArraySize = 100") },
		"multi-host job": func(p *testPool) { p.request("job", whole+"; MinHosts = 3") },
		"gang":           func(p *testPool) { p.gangWanting("job", 3, whole) },
	} {
		for _, size := range []int{1, 8} {
			t.Run(fmt.Sprint(name, " from claims of ", size), func(t *testing.T) {
				config := lendingConfig(map[string]float64{"owner": 24, "much": 8, "little": 16, "none": 16})
				config.Preemption.ByPriority = classad.MustParseExpr("true")
				p := newPool(t, config)
				p.must(p.SetAccount(p.now, "owner.ada", mm.AccountEdit{RealPriority: new(5000.0)}))
				p.many(mm.Resource, "node", 8, eightGPUNode)
				for _, group := range []string{"much", "little", "none"} {
					p.many(mm.Request, group, map[string]int{"much": 24, "little": 24, "none": 16}[group]/size, wantingGPUs(group, size))
					p.settle()
				}
				ask(p)
				p.settle()
				p.checkRecovery(config)
				p.settleAfter(reclaimMinAge + reclaimGrace - time.Second)
				equal(t, p.gpusByGroup()["owner"], 0)
				want := map[string]float64{"owner": 24, "much": 8, "little": 16, "none": 16}
				p.settleAfter(time.Second)
				equal(t, p.gpusByGroup(), want)
				for range 3 {
					p.settleAfter(time.Hour)
					equal(t, p.gpusByGroup(), want)
				}
			})
		}
	}
}

func TestReclaimUnderAFullParent(t *testing.T) {
	p := newPool(t, withHardQuota(lendingConfig(map[string]float64{"lab": 32, "lab.a": 16, "lab.b": 16, "other": 16}), "lab"))
	p.many(mm.Resource, "node", 8, eightGPUNode)
	p.many(mm.Request, "b", 8, wantingGPUs("lab.b", 8))
	p.many(mm.Request, "other", 2, wantingGPUs("other", 8))
	p.settle()
	p.settleAfter(time.Hour)
	p.many(mm.Request, "a", 3, wantingGPUs("lab.a", 8))
	p.settle()
	p.settleAfter(reclaimGrace)
	equal(t, p.gpusByGroup(), map[string]float64{"lab": 32, "lab.a": 16, "lab.b": 16, "other": 16})
}

func TestWithdrawnRequestSparesItsVictimOnASharedResource(t *testing.T) {
	p := newPool(t, lendingConfig(map[string]float64{"owner": 8, "guest": 0}))
	p.resource("node", eightGPUNode)
	p.many(mm.Request, "guest", 8, wantingGPUs("guest", 1))
	p.settle()
	p.many(mm.Request, "job", 3, wantingGPUs("owner", 1))
	p.settle()
	p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Request, Name: "job000"}))
	p.settle()
	equal(t, len(slices.DeleteFunc(slices.Collect(p.Claims(0)), func(c mm.Claim) bool { return c.EndsAt.IsZero() })), 2)
	p.settleAfter(reclaimMinAge + reclaimGrace)
	equal(t, p.gpusByGroup(), map[string]float64{"owner": 2, "guest": 6})
}

func TestReclaimTakesOverADrain(t *testing.T) {
	config := lendingConfig(map[string]float64{"owner": 8, "guest": 0})
	config.Drain.After = time.Minute
	p := newPool(t, config)
	p.resource("node", eightGPUNode)
	p.many(mm.Request, "guest", 2, wantingGPUs("guest", 4))
	p.request("large", wantingGPUs("guest", 8))
	p.settle()
	p.settleAfter(time.Hour)
	equal(t, p.why("large").Kind, mm.ReasonDraining)
	p.request("job", wantingGPUs("owner", 4))
	p.settle()
	p.settleAfter(reclaimGrace)
	equal(t, p.gpusByGroup(), map[string]float64{"owner": 4, "guest": 4})
}

func TestReclaimGoesBeforeABorrowersReservation(t *testing.T) {
	config := lendingConfig(map[string]float64{"owner": 8, "guest": 0})
	config.Duration, config.Backfill.Reservations = classad.MustParseExpr("86400"), 1
	p := newPool(t, config)
	p.resource("node", eightGPUNode)
	p.many(mm.Request, "guest", 2, wantingGPUs("guest", 8))
	p.settle()
	p.settleAfter(time.Hour)
	equal(t, p.why("guest001").Kind, mm.ReasonReserved)
	p.request("job", wantingGPUs("owner", 8))
	p.settle()
	p.settleAfter(reclaimGrace)
	equal(t, p.gpusByGroup(), map[string]float64{"owner": 8, "guest": 0})
}

func TestExplanationNamesTheQuotaAndItsBorrower(t *testing.T) {
	for _, c := range []struct {
		reclaim     bool
		attrs, want string
	}{
		{false, "", "has no reclaim: true"},
		{true, "", "being taken back from guest, whose claims end by 2026-07-05T21:32:00Z, once they have had the min_age of 10m0s"},
		{true, "MinHosts = 2", "it would pass that quota"},
		{true, "Requirements = other.GPUs >= 8 && other.Name == \"kept\"", "would not make room for it"},
	} {
		config := lendingConfig(map[string]float64{"owner": 8, "guest": 0, "third": 8})
		config.Preemption.Reclaim = c.reclaim
		p := newPool(t, config)
		p.resource("kept", eightGPUNode)
		p.request("third", wantingGPUs("third", 8))
		p.settle()
		p.resource("lent", eightGPUNode)
		p.request("guest", wantingGPUs("guest", 8))
		p.settle()
		p.request("job", wantingGPUs("owner", 8)+"; "+c.attrs)
		p.settle()
		p.wantVerdict("job", "Group owner uses 0 of its quota of 8 GPUs", "guest", c.want)
	}
}

func TestIntentsWaitTheirTurn(t *testing.T) {
	for wait, want := range map[bool]string{false: "service/member:a", true: "job:a"} {
		p := newPool(t, mm.Config{IntentsWait: wait})
		p.must(p.SetAccount(p.now, "heavy", mm.AccountEdit{RealPriority: new(100.0)}))
		g := gangOf(t, "", simple("member", `Owner = "heavy"`), classad.MustParse(`[Name = "service"; AllOf = {"member"}]`))
		p.must(p.ApplyIntent(p.now, mm.Intent{Name: "service", Gang: g}))
		p.request("job", `Owner = "light"`)
		p.settle()
		p.resource("a", "")
		p.wantGranted(want)
		p.resource("b", "")
		equal(t, len(p.settle()), 1)
	}
}

func TestUnknownGroupsAreRefused(t *testing.T) {
	p := newPool(t, mm.Config{RefuseUnknownGroups: true, Groups: []mm.Group{{Name: "physics", Quota: 1}}})
	for attrs, known := range map[string]bool{
		`AccountingGroup = "Physics.ada@example.org"`: true, `Owner = "ada"`: true,
		`AccountingGroup = "physcs.ada"`: false, `AccountingGroup = "physics.hpe.ada"`: false, `AccountingGroup = "physics"`: false,
	} {
		_, err := p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Request}, Ad: simple("job", attrs)})
		equal(t, errors.Is(err, mm.ErrInvalid), !known)
		g := gangOf(t, "", simple("member", attrs), classad.MustParse(`[Name = "service"; AllOf = {"member"}]`))
		_, err = p.ApplyIntent(p.now, mm.Intent{Name: "service", Gang: g})
		equal(t, errors.Is(err, mm.ErrInvalid), !known)
	}
}

func TestGroupIsNoSubmitter(t *testing.T) {
	p := newPool(t, mm.Config{Groups: []mm.Group{{Name: "physics", Quota: 1}}})
	_, err := p.SetAccount(p.now, "Physics", mm.AccountEdit{Ceiling: new(3.0)})
	equal(t, errors.Is(err, mm.ErrInvalid), true)
	equal(t, len(p.Shares(p.now).Accounts), 0)
}

func TestQuotasThatMakeNoSense(t *testing.T) {
	part := lendingConfig(map[string]float64{"lab": 8})
	part.Groups = append(part.Groups, mm.Group{Name: "lab.a", Fraction: 0.5})
	for want, config := range map[string]mm.Config{
		"Groups.lab.Quotas.GPUs: 8 is less than the 9":      lendingConfig(map[string]float64{"lab": 8, "lab.a": 9}),
		"Groups.lab.Quotas.GPUs: -1 is not a number":        lendingConfig(map[string]float64{"lab": -1}),
		"Quotas.lab: is not the name of one of the groups":  {Quotas: part.Quotas},
		"Groups.lab.a.Fraction: lab has no quota by weight": part,
	} {
		if err := config.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
