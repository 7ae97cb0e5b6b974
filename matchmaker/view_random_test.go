package matchmaker_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// busyTraffic returns a traffic whose pool has been in use for a while.
func busyTraffic(t *testing.T, seed uint64) *traffic {
	tr := newTraffic(t, seed)
	tr.pool.run(tr.opening())
	tr.pass(40)
	return tr
}

func (tr *traffic) pass(commands int) {
	for range commands {
		tr.pool.run(tr.command())
	}
}

func TestQuestionsChangeNothing(t *testing.T) {
	kinds := map[string]bool{}
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := newTraffic(t, seed)
		quiet, asked := tr.pool, newPool(t, tr.config)
		for i, c := 0, tr.opening(); i < 100; i, c = i+1, tr.command() {
			if diff := difference(quiet.run(c), asked.run(c)); diff != "" {
				t.Fatalf("command %d (-quiet +asked):\n%s", i, diff)
			}
			equal(t, asked.Due(), quiet.Due())
			for range tr.IntN(3) {
				// A question may be about any time.
				q, now := tr.question(), asked.now.Add(time.Duration(tr.IntN(3)*tr.IntN(5000))*time.Second)
				if tr.chance(0.5) {
					_, _ = q.ofPool(asked.Pool, now)
				} else {
					_, _ = q.ofView(t.Context(), asked.View(), now)
				}
			}
		}
		for range 12 {
			q := tr.question()
			want := answerOf(q.ofView(t.Context(), quiet.View(), quiet.now))
			if diff := difference(want, answerOf(q.ofPool(asked.Pool, asked.now))); diff != "" {
				t.Fatalf("%s (-quiet +asked):\n%s", q.text, diff)
			}
		}
		if diff := difference(quiet.Snapshot(), asked.Snapshot()); diff != "" {
			t.Fatalf("the snapshots (-quiet +asked):\n%s", diff)
		}
		for _, change := range quiet.log {
			kinds[fmt.Sprintf("%T", change)] = true
		}
	})
	if !testing.Short() && *seeds >= 36 && len(kinds) > 0 && !t.Failed() {
		for _, change := range []mm.Change{mm.Preempted{}, mm.Held{}, mm.SetAside{}, mm.BackedOff{}, mm.IntentRepaired{}} {
			if kind := fmt.Sprintf("%T", change); !kinds[kind] {
				t.Errorf("no history had a %s", kind)
			}
		}
	}
}

// An expectation is a question to a view, and the answer of a pool that was rebuilt from its snapshot.
type expectation struct {
	question
	view *mm.View
	now  time.Time
	want any
}

// expectations asks nothing of the view but its snapshot.
func (tr *traffic) expectations(count int) []expectation {
	view, now := tr.pool.View(), tr.pool.now
	rebuilt := newPool(tr.pool.t, tr.config)
	rebuilt.apply(view.Snapshot()...)
	all := []expectation{{listing, view, now, answerOf(listing.ofView(context.Background(), rebuilt.View(), now))}}
	for range count {
		q := tr.question()
		all = append(all, expectation{q, view, now, answerOf(q.ofPool(rebuilt.Pool, now))})
	}
	return all
}

func (e expectation) check(t *testing.T) {
	if diff := difference(e.want, answerOf(e.ofView(t.Context(), e.view, e.now))); diff != "" {
		t.Errorf("%s (-rebuilt +view):\n%s", e.text, diff)
	}
}

func TestViewsAnswerAlikeInAnyOrder(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := busyTraffic(t, seed)
		var all []expectation
		for range 6 {
			all = append(all, tr.expectations(5)...)
			all[tr.IntN(len(all))].check(t)
			tr.pass(1 + tr.IntN(15))
		}
		for _, i := range tr.Perm(len(all)) {
			if all[i].check(t); t.Failed() {
				return
			}
		}
	})
}

// This one is meant for the race detector.
func TestViewsAreReadBesideCommands(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := busyTraffic(t, seed)
		var readers sync.WaitGroup
		defer readers.Wait()
		for range 3 {
			all := tr.expectations(5)
			for range 2 {
				order := tr.Perm(len(all))
				readers.Go(func() {
					for _, i := range order {
						all[i].check(t)
					}
				})
			}
			tr.pass(15)
		}
	})
}

// A fuse is a context that ends once it has been consulted so many times, so that
// a seed decides how far a question gets.
type fuse struct {
	context.Context //nolint:containedctx // it is a context
	cancel          context.CancelFunc
	left            atomic.Int64
}

func newFuse(parent context.Context, length int) *fuse {
	f := &fuse{}
	f.Context, f.cancel = context.WithCancel(parent)
	f.left.Store(int64(length))
	return f
}

func (f *fuse) burn() {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
}

func (f *fuse) Err() error {
	f.burn()
	return f.Context.Err()
}

func (f *fuse) Done() <-chan struct{} {
	f.burn()
	return f.Context.Done()
}

func TestCancelledQuestionSpoilsNoOther(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := busyTraffic(t, seed)
		ended, cancel := context.WithDeadline(t.Context(), time.Time{})
		defer cancel()
		for _, e := range tr.expectations(10)[1:] {
			if _, err := e.ofView(ended, e.view, e.now); !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, mm.ErrNotFound) {
				t.Fatalf("%s: past its deadline, the error is %v", e.text, err)
			}
			f := newFuse(t.Context(), 1+tr.IntN(1<<tr.IntN(6)))
			answer, err := e.ofView(f, e.view, e.now)
			if diff := difference(e.want, answerOf(answer, err)); !errors.Is(err, context.Canceled) && diff != "" {
				t.Fatalf("%s was cut short, and gave no error (-whole +cut):\n%s", e.text, diff)
			}
			f.cancel()
			e.check(t)
		}
	})
}

func TestMatchAllEqualsMatch(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		tr := busyTraffic(t, seed)
		view, limit := tr.pool.View(), tr.IntN(4)
		// Enough of them to be shared out among goroutines, and many alike.
		var ads []*classad.Ad
		for i := range 1 + tr.IntN(1<<tr.IntN(10)) {
			if i < 30 {
				ads = append(ads, tr.requestAd(fmt.Sprint("q", i)))
			} else {
				ads = append(ads, ads[tr.IntN(30)].With(classad.Attr("Name", classad.String(fmt.Sprint("q", i)))))
			}
		}
		all, _, err := view.MatchAll(t.Context(), tr.pool.now, ads, limit)
		if err != nil || len(all) != len(ads) {
			t.Fatalf("%d answers for %d requests: %v", len(all), len(ads), err)
		}
		for i, ad := range ads {
			if diff := difference(answerOf(view.Match(t.Context(), tr.pool.now, ad, limit)), all[i]); diff != "" {
				t.Fatalf("%v (-Match +MatchAll):\n%s", ad, diff)
			}
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, _, err := view.MatchAll(ended, tr.pool.now, ads, limit); !errors.Is(err, context.Canceled) {
			t.Errorf("once cancelled, the error is %v", err)
		}
	})
}

func TestGangOfOneEqualsMatch(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		tr := newTraffic(t, seed)
		// Match takes no notice of ceilings, quotas and limits, so the pool has none.
		p := newPool(t, mm.Config{PreRank: tr.fill(tr.pick("0", "0", "Cpus"))})
		draw := func(name string, attrs []string, tame func(string) *classad.Ad) *classad.Ad {
			ad := tr.ad(name, attrs)
			if tr.chance(0.3) {
				ad = tame(name)
			}
			if tr.chance(0.3) {
				odd := tr.pick("my.Start", "Start && my.B", "other.Requirements", "other.Requirements =?= 1", "1", "B && Requirements",
					"B || Requirements", `size(unparse(Requirements)) % 2 == 0`, "isUndefined(other.Gang)", `eval("Start")`)
				ad = ad.With(classad.Def("Requirements", classad.MustParseExpr(odd)))
			}
			if tr.chance(0.15) {
				ad = ad.With(tr.attribute(tr.pick("my", "other")))
			}
			return ad
		}
		for i := range 1 + tr.IntN(20) {
			p.put(mm.Resource, draw(fmt.Sprint("r", i), resourceAttrs, tr.resourceAd))
		}
		for i := range 25 {
			ad := draw(fmt.Sprint("q", i), requestAttrs, tr.requestAd)
			want, got := "", ""
			best := p.Match(p.now, ad, 1000).Best
			if at := slices.IndexFunc(best, func(c mm.Candidate) bool { return c.Free }); at >= 0 {
				want = best[at].Resource
			}
			r := p.Resolve(p.now, gangOf(t, "", ad), mm.Search{})
			if r.Outcome == mm.OutcomeSatisfied {
				got = r.Bindings[0].Resource
			}
			if got != want {
				t.Fatalf("Match gives %q and Resolve %q (%v) for %v\n%v\n%v", want, got, r.Failure, ad, p.Remaining(want), p.Remaining(got))
			}
			if tr.chance(0.2) {
				p.put(mm.Request, ad)
				p.negotiate()
			}
		}
	})
}

// Each request is explained just before negotiation gives it its turn, when no other can be granted anything.
func TestExplainAgreesWithNegotiation(t *testing.T) {
	granted, waiting := 0, 0
	eachSeed(t, func(t *testing.T, seed uint64) {
		tr := busyTraffic(t, seed)
		p := tr.pool
		for i := range 15 {
			tr.pass(3)
			p.settle()
			name := fmt.Sprint("new", i)
			ad := tr.requestAd(name)
			p.put(mm.Request, ad)
			e, why := p.explain(mm.Question{Request: name}), p.why(name)
			if m := p.Match(p.now, ad, 0); m.Count != e.Matches && m.SetAside == "" {
				t.Fatalf("%v: Match counts %d, and Explain says %q", ad, m.Count, e.Verdict)
			}
			if e.Matches > 0 && e.Waits != why {
				t.Fatalf("%v: Why says %q, and Explain %q", ad, why, e.Waits)
			}
			var pair mm.Explanation
			if why.Kind == mm.ReasonPending {
				pair = p.explain(mm.Question{Request: name, Resource: why.Subject})
			}
			before := len(p.log)
			resource := p.settle()[name]
			switch {
			case why.Kind == mm.ReasonPending && (e.Matches == 0 || pair.Matches != 1):
				t.Fatalf("%v: Why says %q, and Explain %q and %q", ad, why, e.Verdict, pair.Verdict)
			case firstChangeIsGrant(p.log[before:], name):
				granted++
				if why.Kind != mm.ReasonPending || why.Subject != resource && len(p.log) == before+1 {
					t.Fatalf("%v was granted %s, but Why said %q", ad, resource, why)
				}
			case len(p.log) == before:
				waiting++
				if why.Kind == mm.ReasonPending {
					t.Fatalf("%v was granted nothing, but Why said %q", ad, why)
				}
			}
		}
	})
	t.Logf("%d were granted at once, and %d waited", granted, waiting)
}

func firstChangeIsGrant(changes []mm.Change, request string) bool {
	if len(changes) == 0 {
		return false
	}
	g, ok := changes[0].(mm.Granted)
	return ok && g.Claim.Request == request
}

func TestQuestionsSeeTheSubmittersStanding(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("slot", "Requirements = other.SubmitterUserPrio < 1e9")
	job := simple("job", `Owner = "ada"; SubmitterUserPrio = 1e10`)
	p.put(mm.Request, job)
	equal(t, p.Match(p.now, job, 0).Count, 1)
	for _, q := range []mm.Question{{Request: "job"}, {Ad: job}, {Resource: "slot"}, {Request: "job", Resource: "slot"}} {
		if e := p.explain(q); e.Matches != 1 {
			t.Errorf("%+v: %s", q, e.Verdict)
		}
	}
	p.wantGranted("job:slot")
}

// Commands come between the steps of a search, and spoil what it has found so far.
func TestLongSearchYields(t *testing.T) {
	const members, slots = 4000, 4100
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, p := rand.New(rand.NewPCG(seed, 2)), newPool(t, mm.Config{})
			p.many(mm.Resource, "r", slots, "Good = true")
			member, list := simple("", "Requirements = other.Good"), make([]*classad.Expr, members)
			ads := make([]*classad.Ad, 1, 1+members)
			for i := range list {
				name := classad.String(fmt.Sprint("m", i))
				list[i], ads = classad.Literal(name), append(ads, member.With(classad.Attr("Name", name)))
			}
			ads[0] = classad.New(classad.Attr("Name", classad.String("big")), classad.Def("AllOf", classad.ListExpr(list...)))
			if seed%2 == 0 {
				p.putAll(mm.Request, ads)
			} else {
				p.must(p.ApplyIntent(p.now, mm.Intent{Name: "big", Gang: gangOf(t, "", ads...)}))
			}
			steps := 0
			for ; p.ClaimCount() < members; steps++ {
				changes, more := p.Step(p.now)
				p.checkGrants(changes, members)
				if steps < 12 && more {
					p.spoil(random, fmt.Sprintf("r%03d", 10*steps+random.IntN(10)))
				}
				if !more {
					p.now = p.now.Add(time.Second) // A search that was spoilt is repeated after a pause.
				}
				if steps > 1000 {
					t.Fatal("the search does not end")
				}
			}
			if steps < 3 {
				t.Fatalf("%d claims were granted in %d steps", p.ClaimCount(), steps)
			}
		})
	}
}

// spoil makes a resource useless to a request that needs a good one.
func (p *testPool) spoil(random *rand.Rand, resource string) {
	switch random.IntN(4) {
	case 0:
		p.lose(resource)
	case 1:
		p.must(p.Cordon(resource, true))
	case 2:
		p.must(p.Patch(p.now, mm.ID{Kind: mm.Resource, Name: resource}, classad.Attr("Good", classad.Bool(false))))
	default:
		p.resource(resource, "Good = true; Requirements = false")
	}
}

// checkGrants checks that a step granted all of a gang or none, each on a resource that it may have.
func (p *testPool) checkGrants(changes []mm.Change, members int) {
	granted := p.granted(changes)
	if len(granted) != 0 && len(granted) != members {
		p.t.Fatalf("%d of %d members were granted", len(granted), members)
	}
	for request, resource := range granted {
		id := mm.ID{Kind: mm.Resource, Name: resource}
		e, ok := p.Entry(id)
		if !ok || e.Cordoned || !e.Ad.Value("Good").IsTrue() || !e.Ad.Value("Requirements").IsTrue() || len(p.ClaimsOf(id)) != 1 {
			p.t.Fatalf("%s was granted %+v, which has %d claims", request, e, len(p.ClaimsOf(id)))
		}
	}
}
