package matchmaker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func easy(reservations int) mm.Config {
	return mm.Config{Order: mm.OrderInput, Duration: classad.Reference("Runtime"), Backfill: mm.Backfill{Reservations: reservations}}
}

const tenCores = `PartitionableSlot = true; MachineResources = "Cpus"; Cpus = 10`

func (p *testPool) timedRequest(name string, cpus, seconds int) {
	p.request(name, fmt.Sprintf("RequestCpus = %d; Runtime = %d", cpus, seconds))
}

// wantReservations takes them written as "request@seconds ...", from the epoch.
func (p *testPool) wantReservations(want string) {
	p.t.Helper()
	var got []string
	for _, v := range p.Reservations() {
		got = append(got, fmt.Sprintf("%s@%v", v.Request, v.Start.Sub(epoch).Seconds()))
	}
	equal(p.t, strings.Join(got, " "), want)
}

func TestBackfillEndsInTimeOrLeavesEnough(t *testing.T) {
	p := newPool(t, easy(1))
	p.resource("n", tenCores)
	p.timedRequest("running", 5, 100)
	p.timedRequest("wide", 8, 50)
	p.timedRequest("long", 3, 101)
	p.request("endless", "RequestCpus = 3")
	p.timedRequest("leftover", 2, 999)
	p.timedRequest("short", 3, 100)
	p.wantGranted("leftover:n running:n short:n")
	p.wantReservations("wide@100")
	p.checkRecovery(easy(1))
	equal(t, p.why("wide").Kind, mm.ReasonReserved)
	e, _ := p.Explain(p.now, mm.Question{Request: "long"})
	equal(t, e.ExpectedStart, epoch.Add(150*time.Second))

	p.must(p.Release(p.now, p.claimOf("short").ID))
	p.wantGranted("")
	equal(t, p.why("long").Kind, mm.ReasonWouldDelay)
	p.now = p.now.Add(10 * time.Second)
	p.must(p.Release(p.now, p.claimOf("running").ID))
	p.wantGranted("wide:n")
	p.wantReservations("long@60")
}

func TestReservationKeepsItsPartOfALimit(t *testing.T) {
	config := easy(1)
	config.Limits = map[string]float64{"db": 1}
	p := newPool(t, config)
	p.resource("big", "Big = true")
	p.resource("small", "Big = false")
	p.request("running", "Runtime = 100; Requirements = other.Big")
	p.request("first", `Runtime = 10; ConcurrencyLimits = "db"; Requirements = other.Big`)
	p.request("long", `Runtime = 200; ConcurrencyLimits = "db"`)
	p.request("short", `Runtime = 50; ConcurrencyLimits = "db"`)
	p.wantGranted("running:big short:small")
}

func TestGangReserves(t *testing.T) {
	p := newPool(t, easy(1))
	p.many(mm.Resource, "n", 2, "")
	p.request("running", "Runtime = 100")
	p.put(mm.Request, classad.MustParse(`[Name = "pair"; AllOf = {"a", "b"}]`))
	p.request("a", "Runtime = 10")
	p.request("b", "Runtime = 10")
	p.request("long", "Runtime = 200")
	p.wantGranted("running:n000")
	p.wantReservations("pair@100")
	p.checkRecovery(easy(1))
	p.must(p.Release(p.now, p.claimOf("running").ID))
	p.wantGranted("a:n000 b:n001")
}

func TestDrainLetsShortRequestsThrough(t *testing.T) {
	p := newPool(t, mm.Config{Duration: classad.Reference("Runtime"), Drain: mm.Drain{After: time.Minute}})
	p.resource("n", tenCores)
	p.timedRequest("running", 5, 1000)
	p.timedRequest("wide", 10, 10)
	p.wantGranted("running:n")
	p.now = p.now.Add(time.Minute)
	p.wantGranted("")
	p.timedRequest("long", 1, 2000)
	p.timedRequest("short", 1, 100)
	p.wantGranted("short:n")
}

func TestOverrun(t *testing.T) {
	for _, ends := range []bool{false, true} {
		config := easy(1)
		config.EndOverruns, config.Preemption.Grace = ends, 5*time.Second
		p := newPool(t, config)
		p.resource("n", "")
		p.request("slow", "Runtime = 10")
		p.request("next", "Runtime = 10")
		p.wantGranted("slow:n")
		p.now = p.Due()
		p.wantGranted("")
		equal(t, p.claimOf("slow").EndsAt.IsZero(), !ends)
		p.now = p.now.Add(5 * time.Second)
		p.wantGranted(map[bool]string{true: "next:n"}[ends])
		_, stays := p.Entry(mm.ID{Kind: mm.Request, Name: "slow"})
		equal(t, stays, !ends)
	}
}

func TestRequestRankYieldsToAge(t *testing.T) {
	config := easy(1)
	config.RequestRank, config.Backfill.After = classad.MustParseExpr("-Runtime"), time.Minute
	p := newPool(t, config)
	p.resource("n", "")
	p.request("long", "Runtime = 900")
	p.request("short", "Runtime = 100")
	p.wantGranted("short:n")
	p.wantReservations("")
	p.now = p.Due()
	p.request("shorter", "Runtime = 50")
	p.wantGranted("")
	p.wantReservations("long@100")
}

// Claims end on time or early, and the pool is now and then rebuilt from its snapshot.
func TestNoReservedRequestStartsLate(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		w, config := newWorld(seed), easy(1+int(seed%4))
		config.Order, config.Limits = mm.Order(w.IntN(2)), map[string]float64{"db": 3}
		config.Accounts = map[string]mm.Terms{"bo": {Ceiling: 12}}
		p := newPool(t, config)
		for i := range 4 {
			p.resource(fmt.Sprint("n", i), fmt.Sprintf("%s; Rack = %d", tenCores, i%2))
		}
		promised, ends, reserved := map[string]time.Time{}, map[mm.ClaimID]time.Time{}, 0
		for step := 0; step < 60 || p.EntryCount(mm.Request) > 0; step++ {
			if step > 5000 {
				t.Fatalf("%d requests never start", p.EntryCount(mm.Request))
			}
			for _, c := range slices.Collect(p.Claims(0)) {
				if !ends[c.ID].After(p.now) {
					p.must(p.Release(p.now, c.ID))
				}
			}
			if step < 60 {
				p.request(fmt.Sprint("q", step), fmt.Sprintf("Owner = %q; RequestCpus = %d; Runtime = %d; ConcurrencyLimits = %q; %s",
					w.pick("ada", "bo", "cy"), 1+w.IntN(6), 1+w.IntN(20), w.pick("", "", "db"),
					w.pick("", "", "Requirements = other.Rack == 0", "MinHosts = 2", `MinHosts = 2; PlaceAcross = "Rack"`)))
			}
			if w.chance(0.05) {
				rebuilt := newPool(t, config)
				rebuilt.now = p.now
				rebuilt.apply(p.Snapshot()...)
				p = rebuilt
			}
			p.settle()
			for c := range p.Claims(0) {
				if delete(promised, c.Request); ends[c.ID].IsZero() {
					ends[c.ID] = c.Granted.Add(c.Duration - time.Duration(w.IntN(2)*w.IntN(int(c.Duration.Seconds())))*time.Second)
				}
			}
			for _, v := range p.Reservations() {
				if before, ok := promised[v.Request]; ok && v.Start.After(before) {
					t.Fatalf("%s has moved from %v to %v", v.Request, before, v.Start)
				}
				promised[v.Request] = v.Start
				reserved++
			}
			for name, start := range promised {
				if !start.After(p.now) {
					t.Fatalf("%s is late: %v", name, p.why(name))
				}
			}
			p.checkPromisedOnce()
			p.now = p.now.Add(time.Second)
		}
		if reserved == 0 {
			t.Error("nothing was ever reserved")
		}
	})
}

// checkPromisedOnce adds up the cores that claims and reservations take of each resource, at each start.
func (p *testPool) checkPromisedOnce() {
	p.t.Helper()
	all := slices.Collect(p.Claims(0))
	for _, v := range p.Reservations() {
		for _, c := range v.Claims {
			c.Granted, c.Duration = v.Start, v.Duration
			all = append(all, c)
		}
	}
	for _, at := range all {
		cores := 0.0
		for _, c := range all {
			if c.Resource == at.Resource && !c.Granted.After(at.Granted) && c.Granted.Add(c.Duration).After(at.Granted) {
				cores += c.Amounts[0].Quantity
			}
		}
		if cores > 10 {
			p.t.Fatalf("%v cores of %s are taken at %v", cores, at.Resource, at.Granted)
		}
	}
}

// BenchmarkReservations compares a cycle with ten reservations to one with none.
func BenchmarkReservations(b *testing.B) {
	resources, requests := loadAds(b, "resources.ads", 1), loadAds(b, "requests.ads", 1)
	for i, ad := range requests {
		requests[i] = ad.With(classad.Attr("Runtime", classad.Int(int64(600*(1+i/100%12)))))
	}
	var seconds [2]float64
	for b.Loop() {
		for i, config := range []mm.Config{{Order: mm.OrderInput}, easy(10)} {
			p := newPool(b, config)
			p.putAll(mm.Resource, resources)
			p.putAll(mm.Request, requests)
			seconds[i] += timed(func() { p.Negotiate(p.now) })
			b.ReportMetric(float64(len(p.Reservations())), "reservations")
		}
	}
	b.ReportMetric(seconds[1]/seconds[0], "with/without")
}

func TestNegotiationEndsThoughTwoReservationsMatchInOnlyOneOrder(t *testing.T) {
	p := newPool(t, easy(2))
	p.resource("n", tenCores)
	p.timedRequest("running", 10, 100)
	p.timedRequest("wide", 7, 50)
	p.request("choosy", "RequestCpus = 2; Runtime = 50; Requirements = other.Cpus >= 4")
	p.wantGranted("running:n")
	p.resource("other", "Requirements = false")
	p.wantGranted("")
	p.wantReservations("wide@100 choosy@100")
}

func TestPreemptionByRankKeepsAReservation(t *testing.T) {
	config := easy(1)
	config.Preemption = mm.Preemption{ByRank: true, Grace: 10 * time.Second}
	p := newPool(t, config)
	p.resource("n", tenCores+"; Rank = other.Urgent")
	p.timedRequest("running", 5, 100)
	p.timedRequest("victim", 5, 100)
	p.timedRequest("wide", 10, 50)
	p.settle()
	p.now = p.now.Add(time.Second)
	p.request("urgent", "RequestCpus = 5; Runtime = 20; Urgent = true")
	p.settle()
	equal(t, p.why("urgent").Kind, mm.ReasonPreempting)
	p.wantReservations("wide@100")
}

func TestOnlyAReclaimMayDelayAReservation(t *testing.T) {
	config := easy(1)
	config.Limits = map[string]float64{"db": 1}
	config.Preemption = mm.Preemption{ByRank: true, Reclaim: true, Grace: time.Minute}
	p := newPool(t, config)
	p.resource("big", "Big = true")
	p.resource("small", "Big = false; Rank = other.Urgent")
	p.request("running", "Runtime = 100; Requirements = other.Big")
	p.request("victim", "Requirements = !other.Big")
	p.request("first", `Runtime = 10; ConcurrencyLimits = "db"; Requirements = other.Big`)
	p.settle()
	p.now = p.now.Add(time.Second)
	p.request("urgent", `Runtime = 50; ConcurrencyLimits = "db"; Urgent = true`)
	p.settle()
	equal(t, p.why("urgent").Kind, mm.ReasonPreempting)
	p.now = p.now.Add(time.Minute) // from which it would no longer end in time
	p.settle()
	equal(t, len(p.ClaimsOf(mm.ID{Kind: mm.Request, Name: "urgent"})), 0)
	p.wantReservations("first@100")
}
