package matchmaker_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// answered returns a function that gives an answer, or fails the test.
func answered[T any](answer T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func (p *testPool) summary() mm.QueueSummary {
	return answered(p.View().ExplainQueue(p.t.Context(), p.now))(p.t)
}

func (p *testPool) idle(resource string) mm.IdleSummary {
	return answered(p.View().ExplainIdle(p.t.Context(), p.now, resource))(p.t)
}

func (p *testPool) demand(limit int, templates ...*classad.Ad) mm.Demand {
	return answered(p.View().EstimateDemand(p.t.Context(), p.now, templates, limit))(p.t)
}

// copyOf returns a pool in the same state, which has been asked nothing.
func (p *testPool) copyOf(config mm.Config) *testPool {
	other := newPool(p.t, config)
	other.now = p.now
	other.apply(p.Snapshot()...)
	return other
}

// calmTraffic has no costly ads, as what is too costly depends on what else one question has evaluated.
func calmTraffic(t *testing.T, seed uint64) *traffic { return busyTraffic(t, 2*seed) }

func TestSummaryAgreesWithEachReason(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := calmTraffic(t, seed)
		for range 3 {
			p, fresh := tr.pool, tr.pool.copyOf(tr.config)
			want, got := map[mm.ReasonKind]int{}, map[mm.ReasonKind]int{}
			for e := range fresh.View().Waiting() {
				if !strings.Contains(e.Name, "/") { // a member of an intent
					want[fresh.why(e.Name).Kind]++
				}
			}
			s, total := p.summary(), 0
			for _, c := range s.Causes {
				got[c.Kind], total = got[c.Kind]+c.Count, total+c.Count
				equal(t, c.Reason, fresh.why(c.Example))
				if c.Suggestion != nil {
					changed := p.copyOf(tr.config)
					changed.must(changed.Patch(p.now, mm.ID{Kind: mm.Request, Name: c.Example}, c.Suggestion.Set...))
					if kind := changed.why(c.Example).Kind; kind == mm.ReasonNoMatch || kind == mm.ReasonTooLarge {
						t.Errorf("after %s, %s is %v", c.Suggestion.Summary, c.Example, kind)
					}
				}
			}
			equal(t, got, want)
			equal(t, total, s.Waiting)
			equal(t, slices.IsSortedFunc(s.Causes, func(a, b mm.WaitCause) int { return b.Count - a.Count }), true)
			if diff := difference(fresh.summary(), s); diff != "" {
				t.Fatalf("(-fresh +used):\n%s", diff)
			}
			tr.pass(20)
		}
	})
}

func TestSummaryGroupsByWhatIsWrong(t *testing.T) {
	p := newPool(t, mm.Config{Accounts: map[string]mm.Terms{"capped": {Ceiling: 3}}})
	p.resource("cpu", `PartitionableSlot = true; Cpus = 4; Memory = 100; OpSys = "LINUX"`)
	p.request("first", `Owner = "capped"; RequestCpus = 3`)
	p.negotiate()
	for i := range 30 {
		p.request(fmt.Sprint("os", i), fmt.Sprintf(`RequestMemory = %d; Requirements = other.OpSys == "VMS" && other.Memory >= RequestMemory`, i))
	}
	p.many(mm.Request, "typo", 6, `Requirements = other.Memroy > 1`)
	p.many(mm.Request, "busy", 5, `RequestCpus = 2; ArraySize = 10; QDate = 1000`)
	p.many(mm.Request, "large", 4, `RequestMemory = 500`)
	p.many(mm.Request, "more", 3, `Owner = "capped"`)
	p.many(mm.Request, "wide", 2, `MinHosts = 3`)
	p.request("held", `JobStatus = 5`)
	p.request("running", `JobStatus = 2`)
	s := p.summary()
	var got []string
	for _, c := range s.Causes {
		got = append(got, fmt.Sprintf("%d %v %s", c.Count, c.Kind, c.Subject))
	}
	equal(t, got, []string{
		`30 no match other.OpSys == "VMS"`, "6 no match other.Memroy > 1", "5 busy Cpus", "4 too large Memory", "3 ceiling capped", "2 busy several hosts", "1 not idle ",
	})
	equal(t, []int64{int64(s.Causes[2].Claims), s.Causes[2].Oldest.Unix()}, []int64{50, 1000})
	equal(t, s.Causes[3].Advice, "In large000, set RequestMemory = 100 (from 500): 1 would match.")
}

func TestSummaryHasFewCausesHoweverManySubjects(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", "Size = 0")
	for i := range 100 {
		p.request(fmt.Sprint("q", i), fmt.Sprintf("Requirements = other.Size > %d", i))
	}
	s := p.summary()
	equal(t, []int{s.Waiting, len(s.Causes), s.Causes[0].Count}, []int{100, 9, 92})
}

func TestIdleAgreesWithEachPair(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := calmTraffic(t, seed)
		p := tr.pool
		all := p.idle("")
		want, got, unused := map[mm.IdleKind]int{}, map[mm.IdleKind]int{}, map[string]float64{}
		for _, c := range all.Causes {
			got[c.Kind] += c.Count
			for _, a := range c.Amounts {
				unused[a.Name] += a.Quantity
			}
		}
		for _, c := range all.Capacity {
			if diff := difference(c.Total-c.InUse, unused[c.Name]); diff != "" {
				t.Errorf("unused %s: %s", c.Name, diff)
			}
		}
		kinds := map[string]mm.IdleKind{}
		for e := range p.Entries(mm.Resource, "") {
			for _, c := range p.idle(e.Name).Causes {
				want[c.Kind]++
				kinds[e.Name] = c.Kind
			}
		}
		equal(t, got, want)
		for r := range p.View().Waiting() {
			reason := p.why(r.Name)
			if kind, idle := kinds[reason.Subject]; reason.Kind == mm.ReasonPending && idle && kind != mm.IdlePending && kind != mm.IdleReserved {
				t.Errorf("%s can have %s, whose cause is %v", r.Name, reason.Subject, kind)
			}
			for name, kind := range kinds {
				ad := p.Remaining(name)
				timeless := !strings.Contains(strings.ToLower(ad.String()+r.Ad.String()), "time") && !strings.Contains(ad.String()+r.Ad.String(), "Submitter")
				refused := kind == mm.IdlePolicy || kind == mm.IdleUnwanted || kind == mm.IdleNoRequests
				if refused && timeless && !strings.Contains(r.Name, "/") && (scope.Pair{Left: r.Ad, Right: ad, Now: p.now}).Matches() {
					t.Errorf("%s matches %s, whose cause is %v", r.Name, name, kind)
				}
			}
		}
	})
}

func TestEachCauseOfIdleness(t *testing.T) {
	p := newPool(t, mm.Config{Limits: map[string]float64{"db": 1}})
	const slot = `PartitionableSlot = true; MachineResources = "Cpus Memory GPUs"; Cpus = 4; Memory = 100; GPUs = 8; `
	for _, name := range []string{"stranded", "small", "held", "unwanted", "cordoned", "pending"} {
		p.resource(name, slot)
	}
	p.resource("policy", slot+"Requirements = other.Vip")
	p.resource("offline", slot+"Offline = true")
	p.must(p.Cordon("cordoned", true))
	equal(t, p.idle("small").Causes[0].Kind, mm.IdleNoRequests)
	on := func(resource string) string { return fmt.Sprintf("Requirements = other.Name == %q; ", resource) }
	p.request("a", on("stranded")+"RequestCpus = 4; RequestGPUs = 1")
	p.many(mm.Request, "b", 2, on("small")+"RequestMemory = 60")
	p.many(mm.Request, "c", 2, on("held")+`ConcurrencyLimits = "db"`)
	p.request("d", on("policy"))
	p.negotiate()
	p.request("e", on("pending"))
	got := map[string]string{}
	for _, c := range p.idle("").Causes {
		got[c.Example] = fmt.Sprintf("%v %s", c.Kind, c.Subject)
	}
	equal(t, got, map[string]string{
		"stranded": "stranded Cpus", "small": "too small Memory", "held": "held back limit of db", "unwanted": "unwanted ",
		"cordoned": "cordoned ", "pending": "pending ", "policy": "policy ", "offline": "unavailable ",
	})
	equal(t, p.idle("stranded").Causes[0].Amounts, []mm.Amount{{Name: "Memory", Quantity: 100}, {Name: "GPUs", Quantity: 7}})
	if _, err := p.View().ExplainIdle(t.Context(), p.now, "none"); !errors.Is(err, mm.ErrNotFound) {
		t.Errorf("the error is %v", err)
	}
}

func TestDemandEqualsAddingTheMachines(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		w := newWorld(seed)
		p := newPool(t, mm.Config{
			Order: mm.Order(w.IntN(2)), Accounts: map[string]mm.Terms{"bo": {Ceiling: 6}}, Limits: map[string]float64{"db": 3},
			Groups: []mm.Group{{Name: "physics", Quota: 9}},
		})
		p.many(mm.Resource, "r", 1+w.IntN(4), "PartitionableSlot = true; Cpus = 12; Size = 1")
		for i := range w.IntN(60) {
			p.request(fmt.Sprint("q", i), fmt.Sprintf("AccountingGroup = %q; RequestCpus = %d; Requirements = other.Size >= %d; Rank = other.Cpus; %s",
				w.pick("ada", "ada", "bo", "physics.cy"), 1+w.IntN(5), 1+w.IntN(3), w.pick("", "", `ConcurrencyLimits = "db"`, "ArraySize = 3")))
		}
		template := simple("new", fmt.Sprintf("PartitionableSlot = true; Cpus = %d; Size = %d", 4+w.IntN(8), 1+w.IntN(3)))
		before := p.Snapshot()
		d := p.demand(0, template)
		if diff := difference(before, p.Snapshot()); diff != "" {
			t.Fatalf("the estimate changed the pool:\n%s", diff)
		}
		p.settle()
		equal(t, d.Waiting, p.summary().Waiting)
		claims := 0
		for i := 1; i <= d.Templates[0].Machines+1; i++ {
			name := fmt.Sprint("new-", i)
			p.put(mm.Resource, template.With(classad.Attr("Name", classad.String(name))))
			p.settle()
			n := len(p.ClaimsOf(mm.ID{Kind: mm.Resource, Name: name}))
			claims += n
			equal(t, n > 0, i <= d.Templates[0].Machines)
		}
		equal(t, []int{d.Templates[0].Claims, d.Unmet.Waiting}, []int{claims, p.summary().Waiting})
	})
}

func TestDemand(t *testing.T) {
	cpu := simple("cpu", `PartitionableSlot = true; Cpus = 4; Machine = "cpu"`)
	gpu := simple("gpu", `PartitionableSlot = true; MachineResources = "Cpus GPUs"; Cpus = 4; GPUs = 2`)
	const wantsGPU = "RequestGPUs = 1; Requirements = other.GPUs >= 1; "
	for name, c := range map[string]struct {
		requests []string
		limit    int
		want     string
	}{
		"GPUs go only to those that need them": {[]string{"ArraySize = 8", wantsGPU + "ArraySize = 3"}, 0, "2 2 0"},
		"a job that needs many at once":        {[]string{"MinHosts = 50; RequestCpus = 4"}, 0, "0 50 0"},
		"each on another machine":              {[]string{`MinHosts = 3; PlaceAcross = "Machine"`}, 0, "0 3 0"},
		"a gang of two kinds":                  {[]string{`Gang = {"q1", "q2"}`, wantsGPU, "Requirements = other.GPUs is undefined"}, 0, "1 1 0"},
		"a limit":                              {[]string{"ArraySize = 100"}, 5, "5+ 5+ 1"},
		"a limit that is just enough":          {[]string{"ArraySize = 8; Requirements = other.GPUs is undefined"}, 2, "0 2 0"},
		"a job that needs more than the limit": {[]string{"MinHosts = 6; RequestCpus = 4; PlaceWithin = {\"Cpus\"}"}, 2, "0+ 0+ 1"},
		"nothing helps":                        {[]string{"RequestCpus = 9"}, 0, "0 0 1"},
	} {
		p := newPool(t, mm.Config{})
		for i, attrs := range c.requests {
			p.request(fmt.Sprint("q", i), attrs)
		}
		d, got := p.demand(c.limit, gpu, cpu), ""
		for _, template := range d.Templates {
			got += fmt.Sprint(template.Machines, cmp.Or(map[bool]string{true: "+ "}[template.Limited], " "))
		}
		if got += fmt.Sprint(d.Unmet.Waiting); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	p := newPool(t, mm.Config{})
	for _, templates := range [][]*classad.Ad{nil, {nil}, {classad.MustParse("[Cpus = 1]")}, {simple("", `State = "Claimed"`)}} {
		if _, err := p.View().EstimateDemand(t.Context(), p.now, templates, 0); !errors.Is(err, mm.ErrInvalid) {
			t.Errorf("%v: the error is %v", templates, err)
		}
	}
}

// BenchmarkOverview compares each question about the whole pool with the negotiation before it,
// at the workload's size, with a queue ten times as deep, and with ten times as much of both.
func BenchmarkOverview(b *testing.B) {
	for _, copies := range [][2]int{{1, 1}, {1, 10}, {10, 10}} {
		b.Run(fmt.Sprintf("%dx%d", copies[0], copies[1]), func(b *testing.B) {
			resources, requests := loadAds(b, "resources.ads", copies[0]), loadAds(b, "requests.ads", copies[1])
			template := resources[0].With(classad.Attr("State", classad.String("Unclaimed")))
			seconds := map[string]float64{}
			for b.Loop() {
				p := newPool(b, mm.Config{})
				p.putAll(mm.Resource, resources)
				p.putAll(mm.Request, requests)
				seconds["negotiate"] += timed(func() { p.Negotiate(p.now) })
				seconds["summary"] += timed(func() { p.summary() })
				seconds["summary-again"] += timed(func() { p.summary() })
				seconds["idle"] += timed(func() { p.idle("") })
				seconds["groups"] += timed(func() {
					p.tabulate(mm.Query{Kind: mm.Resource, GroupBy: expressions("OpSys"), Sums: expressions("Free.Cpus")})
				})
				seconds["page"] += timed(func() { p.tabulate(mm.Query{Kind: mm.Resource, Sort: expressions("-Memory", "Cpus"), Limit: 100}) })
				seconds["demand"] += timed(func() { p.demand(0, template) })
			}
			for question, spent := range seconds {
				if question != "negotiate" {
					b.ReportMetric(spent/seconds["negotiate"], question+"/negotiate")
				}
			}
			b.ReportMetric(seconds["negotiate"]/float64(b.N), "s/negotiate")
		})
	}
}
