package matchmaker_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

var epoch = time.Unix(1783286400, 0)

// A testPool is a pool with a clock, and a log of all its changes.
type testPool struct {
	*mm.Pool
	t   testing.TB
	now time.Time
	log []mm.Change
}

func newPool(t testing.TB, config mm.Config) *testPool {
	t.Helper()
	p, err := mm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return &testPool{Pool: p, t: t, now: epoch}
}

func (p *testPool) must(changes []mm.Change, err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
	p.log = append(p.log, changes...)
}

func (p *testPool) put(kind mm.Kind, ad *classad.Ad) {
	p.t.Helper()
	p.must(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: kind}, Ad: ad}))
}

// simple returns an ad that accepts anything unless its attributes say otherwise.
func simple(name, attrs string) *classad.Ad {
	return classad.MustParse(fmt.Sprintf("[Name = %q; Requirements = true; %s]", name, attrs))
}

func (p *testPool) resource(name, attrs string) { p.put(mm.Resource, simple(name, attrs)) }
func (p *testPool) request(name, attrs string)  { p.put(mm.Request, simple(name, attrs)) }

// many adds ads named by a prefix and a number.
func (p *testPool) many(kind mm.Kind, prefix string, count int, attrs string) {
	ad := simple("", attrs)
	for i := range count {
		p.put(kind, ad.With(classad.Attr("Name", classad.String(fmt.Sprintf("%s%03d", prefix, i)))))
	}
}

// granted logs changes, and returns the resource that each request was granted.
func (p *testPool) granted(changes []mm.Change) map[string]string {
	p.log = append(p.log, changes...)
	claims := map[string]string{}
	for _, change := range changes {
		if g, ok := change.(mm.Granted); ok {
			claims[g.Claim.Request] = g.Claim.Resource
		}
	}
	return claims
}

func (p *testPool) negotiate() map[string]string { return p.granted(p.Negotiate(p.now)) }

// settle steps until there is nothing more to do, as a server does.
func (p *testPool) settle() map[string]string {
	var all []mm.Change
	for more := true; more; {
		var changes []mm.Change
		changes, more = p.Step(p.now)
		all = append(all, changes...)
	}
	return p.granted(all)
}

// wantGranted settles, and checks the new claims, written as "request:resource ...".
func (p *testPool) wantGranted(want string) {
	p.t.Helper()
	var got []string
	for request, resource := range p.settle() {
		got = append(got, request+":"+resource)
	}
	slices.Sort(got)
	equal(p.t, strings.Join(got, " "), want)
}

func (p *testPool) claimOf(request string) mm.Claim {
	p.t.Helper()
	claims := p.ClaimsOf(mm.ID{Kind: mm.Request, Name: request})
	if len(claims) != 1 {
		p.t.Fatalf("%s has %d claims: %v", request, len(claims), p.why(request))
	}
	return claims[0]
}

func (p *testPool) release(request string) { p.must(p.Release(p.now, p.claimOf(request).ID)) }

func (p *testPool) why(request string) mm.Reason {
	p.t.Helper()
	reason, err := p.Why(p.now, request)
	if err != nil {
		p.t.Fatal(err)
	}
	return reason
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// checkRecovery checks that the log, and a snapshot, each lead to the same pool.
func (p *testPool) checkRecovery(config mm.Config) {
	p.t.Helper()
	p.must(p.Advance(p.now), nil)
	var copies []*testPool
	for _, changes := range [][]mm.Change{p.log, p.Snapshot()} {
		recovered := newPool(p.t, config)
		recovered.apply(changes...)
		recovered.now = p.now
		recovered.Advance(p.now)
		equal(p.t, recovered.Shares(p.now), p.Shares(p.now))
		equal(p.t, withoutAccounts(recovered.Snapshot()), withoutAccounts(p.Snapshot()))
		copies = append(copies, recovered)
	}
	want := p.negotiate()
	for _, recovered := range copies {
		equal(p.t, recovered.negotiate(), want)
	}
}

// withoutAccounts drops what two equal pools may differ in: whether they have yet
// forgotten accounts that are no different from a newcomer's.
func withoutAccounts(changes []mm.Change) []mm.Change {
	return slices.DeleteFunc(changes, func(c mm.Change) bool { _, ok := c.(mm.AccountSet); return ok })
}

func TestChoosing(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("d", "Speed = 2")
	p.resource("c", "Speed = 1; Rank = 1")
	p.resource("b", `Speed = 1; Rank = "high"`)
	p.resource("a", "Speed = true")
	p.resource("choosy", "Speed = 9; Requirements = other.Bid > 5")
	p.many(mm.Request, "q", 5, "Rank = other.Speed")
	p.wantGranted("q000:d q001:c q002:a q003:b")
	equal(t, p.why("q004").Kind, mm.ReasonBusy)
}

func TestPartitionable(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("box", `PartitionableSlot = true; MachineResources = "Cpus Memory Swap GPUs"; Cpus = 4; Memory = 100; GPUs = 2
		; AvailableGPUs = {Slow, Fast}; Slow = [Id = "g0"; Capability = 6]; Fast = [Id = "g1"; Capability = 8]`)
	p.request("fast", "RequestMemory = 10.5; RequestSwap = 99; RequestGPUs = 1; Least = 7; RequireGPUs = Capability >= Least")
	p.request("fast2", "RequestGPUs = 1; RequireGPUs = Capability >= 7")
	p.request("huge", "RequestMemory = 101")
	p.request("negative", "RequestCpus = -1")
	p.request("half", "RequestCpus = other.Cpus / 2.0")
	p.wantGranted("fast:box half:box")
	equal(t, p.claimOf("fast").Amounts, []mm.Amount{{"Cpus", 1, nil}, {"Memory", 11, nil}, {"GPUs", 1, []string{"g1"}}})
	equal(t, p.Remaining("box").Eval(classad.MustParseExpr("{Cpus, Memory, AvailableGPUs.Id}")).String(), `{1, 89, {"g0"}}`)
	equal(t, p.why("huge").String(), "too large: it fits in none of its matches; on box, it needs 101 Memory, and there is 100")
	equal(t, p.why("negative").Kind, mm.ReasonTooLarge)
	equal(t, p.why("fast2").Kind, mm.ReasonBusy)
	p.release("fast")
	p.wantGranted("fast2:box")
}

func TestCarvingCanMakeAMatch(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("box", "PartitionableSlot = true; Cpus = 3")
	p.request("first", "Requirements = other.Cpus =?= 2")
	p.request("second", "")
	p.wantGranted("first:box second:box")
}

func TestShared(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("db", `Shared = true; MachineResources = "Load"; Load = 0.3; Cpus = 1`)
	p.many(mm.Request, "q", 4, "RequestLoad = 0.1; RequestCpus = 8")
	p.request("reader", "Requirements = other.Load == 0.3 && other.RemainingLoad == 0")
	p.wantGranted("q000:db q001:db q002:db reader:db")
}

func TestShrunkOrCordonedResourceKeepsItsClaims(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("box", "PartitionableSlot = true; Cpus = 8; Memory = 10")
	p.request("big", "RequestMemory = 10")
	p.wantGranted("big:box")
	p.resource("box", "PartitionableSlot = true; Cpus = 8; Memory = 5")
	p.request("small", "")
	p.wantGranted("")
	p.must(p.Cordon("box", true))
	p.resource("box", "PartitionableSlot = true; Cpus = 8; Memory = 10")
	p.wantGranted("")
	p.must(p.Cordon("box", false))
	p.wantGranted("small:box")
	equal(t, p.claimOf("big").ID, 1)
}

func TestRefusal(t *testing.T) {
	p := newPool(t, mm.Config{BackOff: time.Hour})
	p.must(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Resource}, Ad: simple("r", ""), AcceptWithin: time.Minute}))
	p.many(mm.Request, "q", 2, "")
	p.wantGranted("q000:r")
	equal(t, p.Due(), epoch.Add(time.Minute))
	p.now = p.Due()
	p.wantGranted("q001:r")
	p.must(p.Accept(p.claimOf("q001").ID))
	p.now = p.now.Add(time.Minute)
	p.must(p.Refuse(p.now, p.claimOf("q001").ID))
	p.wantGranted("")
	equal(t, p.why("q000").Kind, mm.ReasonBackingOff)
	p.checkRecovery(mm.Config{BackOff: time.Hour})
	p.request("q001", "Changed = true")
	p.wantGranted("q001:r")
	p.release("q001")
	p.now = p.Due()
	equal(t, p.now, epoch.Add(time.Minute+time.Hour))
	p.wantGranted("q000:r")
	equal(t, p.claimOf("q000").ID, 4)
}

func TestRequestKeepsItsPlaceWhenItsResourceLeaves(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("old", "")
	p.many(mm.Request, "q", 2, "")
	p.wantGranted("q000:old")
	changes, err := p.Expire(p.now, mm.ID{Kind: mm.Resource, Name: "old"})
	p.must(changes, err)
	equal(t, changes[0], mm.Change(mm.Ended{Claim: 1, Cause: mm.CauseExpired, At: epoch}))
	p.resource("new", "")
	p.wantGranted("q000:new")
}

func TestClockMovesInTicks(t *testing.T) {
	p := newPool(t, mm.Config{Tick: 10 * time.Second})
	p.resource("r", fmt.Sprintf("Requirements = time() > %d", epoch.Unix()+5))
	p.request("q", "")
	p.now = epoch.Add(9 * time.Second)
	p.wantGranted("")
	p.now = p.Due()
	equal(t, p.now, epoch.Add(10*time.Second))
	p.wantGranted("q:r")
	equal(t, p.Due(), time.Time{})
}

func TestDumpsArePassedOver(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("busy", `State = "claimed"; RemoteUser = "ada@example.org"; Cpus = 4`)
	p.resource("idle", `State = "Unclaimed"`)
	p.request("held", "JobStatus = 5")
	p.many(mm.Request, "q", 2, `JobStatus = 1; Owner = "ada"`)
	p.wantGranted("q000:idle")
	resources, requests := p.PassedOver()
	equal(t, []int{resources, requests, p.Match(p.now, simple("q", ""), 0).Count}, []int{1, 1, 2})
	equal(t, p.Shares(p.now).Accounts[0].Tally, mm.Tally{Usage: 5, Claims: 1, Waiting: 1})
	equal(t, p.why("held").Kind, mm.ReasonNotIdle)
}

func TestAClaimThatItsResourceReportsCountsOnce(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", "Cpus = 4")
	p.request("q", `Owner = "ada"`)
	p.wantGranted("q:r")
	p.resource("r", `Cpus = 4; State = "Claimed"; RemoteUser = "ada"`)
	equal(t, p.usage()["ada"], 4)
	p.checkRecovery(mm.Config{})
	p.release("q")
	equal(t, p.usage()["ada"], 4)
}

func TestBadCommands(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.request("q", "")
	id, errorOf := mm.ID{Kind: mm.Request, Name: "q"}, func(_ []mm.Change, err error) error { return err }
	goods := `"`
	for i := range 257 {
		goods += fmt.Sprint(" G", i)
	}
	goods += `"`
	huge := classad.Attr("Text", classad.String(strings.Repeat("x", classad.MaxAdBytes)))
	for name, c := range map[string]struct{ got, want error }{
		"no name":    {errorOf(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Request}, Ad: classad.New()})), mm.ErrInvalid},
		"no kind":    {errorOf(p.Advertise(p.now, mm.Advert{Ad: simple("x", "")})), mm.ErrInvalid},
		"renamed":    {errorOf(p.Patch(p.now, id, classad.Attr("Name", classad.String("z")))), mm.ErrInvalid},
		"many goods": {errorOf(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Resource}, Ad: simple("x", "Shared = true; MachineResources = "+goods)})), mm.ErrInvalid},
		"too large":  {errorOf(p.Patch(p.now, id, huge)), classad.ErrAdBytes},
		"other kind": {errorOf(p.Withdraw(p.now, mm.ID{Kind: mm.Resource, Name: "q"})), mm.ErrNotFound},
		"no claim":   {errorOf(p.Release(p.now, 7)), mm.ErrNotFound},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
	p.request("q", "")
	equal(t, len(p.log), 1)
}

// The index must not give one ad's draw to another that differs only in what no expression reads.
func TestAdsWithoutANameDrawApart(t *testing.T) {
	for _, attrs := range []string{"ClusterId = 1; ProcId = %d", "Serial = %d"} {
		p := newPool(t, mm.Config{})
		ad := func(i int) *classad.Ad {
			return classad.MustParse(fmt.Sprintf("["+attrs+"; Requirements = true; Rank = random()]", i))
		}
		ranks := map[float64]bool{}
		for round := range 2 { // the second replaces each resource
			for i := range 20 {
				p.must(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Resource, Name: fmt.Sprint("#", i)}, Ad: ad(20*round + i)}))
			}
			for i := range 20 {
				for _, c := range p.Match(p.now, ad(i), 20).Best {
					pair := scope.Pair{Left: ad(i), Right: p.Remaining(c.Resource)}
					equal(t, []float64{c.RequestRank, c.ResourceRank}, []float64{pair.LeftRank(), pair.RightRank()})
					ranks[c.RequestRank] = true
				}
			}
		}
		equal(t, len(ranks), 2*20*20)
	}
}
