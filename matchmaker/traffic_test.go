package matchmaker_test

import (
	"context"
	"fmt"
	"go/token"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// A traffic makes random commands and questions for a pool that uses every feature of the policy.
// Its ads are tamer than a world's, so that most match and the requests compete.
type traffic struct {
	*world
	config mm.Config
	// pool is the one in which it finds the ads and claims to name.
	pool *testPool
	// costliness is the chance that an ad is too costly to evaluate.
	costliness float64
}

const trafficResources, trafficRequests = 14, 30

// newTraffic returns it with an empty pool.
func newTraffic(t *testing.T, seed uint64) *traffic {
	w := newWorld(seed)
	config := mm.Config{HalfLife: time.Hour, Accounts: map[string]mm.Terms{"bo": {Ceiling: 6}}, Limits: map[string]float64{"db": 3}}
	if w.chance(0.25) {
		config.Order = mm.OrderInput
	}
	if w.chance(0.5) {
		config.Groups = []mm.Group{{Name: "physics", Quota: 8, AcceptSurplus: w.chance(0.5)}, {Name: "art", Fraction: 0.3}}
	}
	if w.chance(0.5) {
		config.Preemption = mm.Preemption{ByRank: true, MinAge: time.Minute, Grace: time.Duration(w.IntN(2)) * time.Minute}
		if w.chance(0.7) {
			config.Preemption.ByPriority = classad.MustParseExpr("RemoteUserPrio > 1.2 * other.SubmitterUserPrio")
		}
	}
	if w.chance(0.5) {
		config.Drain = mm.Drain{After: time.Minute, MaxResources: 2}
	}
	if w.chance(0.4) {
		config.Duration, config.EndOverruns = classad.MustParseExpr("200 * (Size - 1)"), w.chance(0.5)
		config.Backfill = mm.Backfill{Reservations: w.IntN(3), After: time.Duration(w.IntN(2)) * time.Minute}
	}
	if config.Groups != nil && w.chance(0.6) {
		config.Groups = append(config.Groups, mm.Group{Name: "physics.hep", AcceptSurplus: true})
		config.Quotas = map[string]map[string]float64{"physics": {"Cpus": 7}, "physics.hep": {"Cpus": 4}, "art": {"Size": 6}}
	}
	if config.Groups != nil && w.chance(0.7) {
		config.Preemption.Reclaim, config.Preemption.MinAge = true, time.Minute
	}
	config.IntentsWait = w.chance(0.4)
	return &traffic{world: w, config: config, pool: newPool(t, config), costliness: 0.01 * float64(seed%2)}
}

func (tr *traffic) resourceAd(name string) *classad.Ad {
	if tr.chance(0.1) {
		return tr.ad(name, resourceAttrs)
	}
	attrs := fmt.Sprintf(`MachineResources = "Cpus"; Cpus = %d; Size = %d; Rack = %d; PartitionableSlot = %v; Rank = %s; `,
		1+tr.IntN(6), 1+tr.IntN(5), tr.IntN(3), tr.chance(0.6), tr.pick("0", "other.Size", "-other.SubmitterUserPrio"))
	if tr.chance(tr.costliness) {
		return simple(name, attrs+costly["fan-out"]+"; Requirements = Costly")
	}
	return simple(name, attrs+"Requirements = "+tr.pick("true", "true", "true", "other.Size <= Size", "other.Costly ?: true",
		"other.SubmitterUserPrio < 1500", "other.SubmitterUserResourcesInUse < 5", "time() % 3 > 0"))
}

func (tr *traffic) requestAd(name string) *classad.Ad {
	if tr.chance(0.1) {
		return tr.ad(name, requestAttrs)
	}
	attrs := fmt.Sprintf(`AccountingGroup = %q; RequestCpus = %s; Size = %d; ConcurrencyLimits = %q; Rank = %s; `,
		tr.pick("ada", "bo", "physics.cy", "physics.hep.di", "art.ed"), tr.pick("1", "1", "1", "2", "4"), 1+tr.IntN(4),
		tr.pick("", "", "", "db"), tr.pick("0", "other.Size", "-other.Cpus"))
	if tr.chance(tr.costliness) {
		return simple(name, attrs+costly["fan-out"]+"; Requirements = Costly")
	}
	return simple(name, attrs+"Requirements = "+tr.pick("true", "true", "other.Size >= Size", "other.Rack != 1 && other.Size > 1",
		"other.Size > 9", "SubmitterUserPrio < 500 * other.Size"))
}

// gangAds returns the members of a gang, and then its ad.
func (tr *traffic) gangAds(name string) []*classad.Ad {
	a, b, c := name+"a", name+"b", name+"c"
	near := classad.Def("Requirements", classad.MustParseExpr("other.Rack == Gang."+a+".Rack"))
	arrangement := tr.pick(`AllOf = {%q, %q, %q}`, `AllOf = {%q, %q}; Optional = %q`, `AllOf = {%q}; OneOf = {%q, %q}`,
		`AllOf = {%q, [AllOf = {%q, %q}; Distinct = "Rack"]}`)
	return []*classad.Ad{
		tr.requestAd(a), tr.requestAd(b).With(near), tr.requestAd(c),
		classad.MustParse(fmt.Sprintf("[Name = %q; "+arrangement+"]", name, a, b, c)),
	}
}

func (tr *traffic) gang(name string) *mm.Gang { return gangOf(tr.pool.t, "", tr.gangAds(name)...) }

func (tr *traffic) resourceName() string { return fmt.Sprint("r", tr.IntN(trafficResources)) }
func (tr *traffic) intentName() string   { return fmt.Sprint("i", tr.IntN(2)) }

// requestName is most often that of a request in the pool, which may be a member or a gang's ad.
func (tr *traffic) requestName() string {
	if entries := slices.Collect(tr.pool.Entries(mm.Request, "")); len(entries) > 0 && tr.chance(0.9) {
		return entries[tr.IntN(len(entries))].Name
	}
	return "absent"
}

// A command can be given to any number of pools. It may be one that they refuse.
type command func(p *testPool) ([]mm.Change, error)

// run returns what a command did, or why it was refused.
func (p *testPool) run(c command) any {
	changes, err := c(p)
	if err != nil {
		return err.Error()
	}
	p.log = append(p.log, changes...)
	return changes
}

func advertising(kind mm.Kind, ads ...*classad.Ad) command {
	return func(p *testPool) (all []mm.Change, _ error) {
		for _, ad := range ads {
			changes, err := p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: kind}, Ad: ad})
			if err != nil {
				p.t.Fatal(err)
			}
			all = append(all, changes...)
		}
		return all, nil
	}
}

// opening advertises most of the resources.
func (tr *traffic) opening() command {
	var ads []*classad.Ad
	for range trafficResources {
		ads = append(ads, tr.resourceAd(tr.resourceName()))
	}
	return advertising(mm.Resource, ads...)
}

func (tr *traffic) command() command {
	id := mm.ID{Kind: mm.Resource, Name: tr.resourceName()}
	if tr.chance(0.5) {
		id = mm.ID{Kind: mm.Request, Name: tr.requestName()}
	}
	var claim mm.ClaimID
	if claims := slices.Collect(tr.pool.Claims(0)); len(claims) > 0 {
		claim = claims[tr.IntN(len(claims))].ID
	}
	number, resource, intent := tr.IntN(5), tr.resourceName(), tr.intentName()
	switch n := tr.IntN(40); {
	case n < 3:
		return advertising(mm.Resource, tr.resourceAd(resource))
	case n < 13:
		var ads []*classad.Ad
		for range 1 + number {
			ads = append(ads, tr.requestAd(fmt.Sprint("q", tr.IntN(trafficRequests))))
		}
		return advertising(mm.Request, ads...)
	case n < 14:
		ads := tr.gangAds(fmt.Sprint("g", tr.IntN(2)))
		slices.Reverse(ads)
		return advertising(mm.Request, ads...)
	case n < 16:
		in := mm.Intent{Name: intent, Gang: tr.gang(intent)}
		return func(p *testPool) ([]mm.Change, error) { return p.ApplyIntent(p.now, in) }
	case n < 17:
		return func(p *testPool) ([]mm.Change, error) { return p.DeleteIntent(p.now, intent) }
	case n < 19:
		return func(p *testPool) ([]mm.Change, error) {
			return p.Patch(p.now, id, classad.Attr("Size", classad.Int(int64(1+number))))
		}
	case n < 20:
		return func(p *testPool) ([]mm.Change, error) { return p.Withdraw(p.now, id) }
	case n < 23:
		return func(p *testPool) ([]mm.Change, error) { return p.Release(p.now, claim) }
	case n < 24:
		return func(p *testPool) ([]mm.Change, error) { return p.Refuse(p.now, claim) }
	case n < 25:
		return func(p *testPool) ([]mm.Change, error) { return p.Cordon(resource, number < 2) }
	case n < 26:
		return func(p *testPool) ([]mm.Change, error) {
			return p.SetAccount(p.now, "ada", mm.AccountEdit{Factor: new(float64(1 + 500*number))})
		}
	case n < 30:
		return func(p *testPool) ([]mm.Change, error) {
			p.now = p.now.Add(time.Duration(1+100*number*number) * time.Second)
			return p.Advance(p.now), nil
		}
	case n < 36:
		return func(p *testPool) ([]mm.Change, error) {
			changes, _ := p.Step(p.now)
			return changes, nil
		}
	default:
		return func(p *testPool) ([]mm.Change, error) { return p.Negotiate(p.now), nil }
	}
}

// A question can be put to a view, or through the method of the same name to a pool.
type question struct {
	text   string
	ofView func(ctx context.Context, v *mm.View, now time.Time) (any, error)
	ofPool func(p *mm.Pool, now time.Time) (any, error)
}

// answerOf makes a refusal comparable.
func answerOf(answer any, err error) any {
	if err != nil {
		return err.Error()
	}
	return answer
}

func (tr *traffic) question() question {
	ad, name, intent := tr.requestAd("asked"), tr.requestName(), tr.intentName()
	if tr.chance(tr.costliness * 3) {
		ad = simple("asked", costly["fan-out"]) // It is the resources that read it.
	}
	switch tr.IntN(8) {
	case 0, 1:
		return question{fmt.Sprint("Match ", ad),
			func(ctx context.Context, v *mm.View, now time.Time) (any, error) { return v.Match(ctx, now, ad, 3) },
			func(p *mm.Pool, now time.Time) (any, error) { return p.Match(now, ad, 3), nil }}
	case 2, 3:
		return question{"Why " + name,
			func(ctx context.Context, v *mm.View, now time.Time) (any, error) { return v.Why(ctx, now, name) },
			func(p *mm.Pool, now time.Time) (any, error) { return p.Why(now, name) }}
	case 4:
		q := []mm.Question{{Request: name}, {Ad: ad}, {Resource: tr.resourceName()}, {Request: name, Resource: tr.resourceName()}}[tr.IntN(4)]
		return question{fmt.Sprint("Explain ", q),
			func(ctx context.Context, v *mm.View, now time.Time) (any, error) { return v.Explain(ctx, now, q) },
			func(p *mm.Pool, now time.Time) (any, error) { return p.Explain(now, q) }}
	case 5:
		return question{fmt.Sprint("Lint ", ad),
			func(ctx context.Context, v *mm.View, now time.Time) (any, error) {
				return v.Lint(ctx, now, mm.Request, ad)
			},
			func(p *mm.Pool, now time.Time) (any, error) { return p.Lint(now, mm.Request, ad), nil }}
	case 6:
		g := tr.gang("asked")
		return question{fmt.Sprint("Resolve ", g.Ads()),
			func(ctx context.Context, v *mm.View, now time.Time) (any, error) {
				return v.Resolve(ctx, now, g, mm.Search{})
			},
			func(p *mm.Pool, now time.Time) (any, error) { return p.Resolve(now, g, mm.Search{}), nil }}
	default:
		return question{"Review " + intent,
			func(ctx context.Context, v *mm.View, now time.Time) (any, error) { return v.Review(ctx, now, intent) },
			func(p *mm.Pool, now time.Time) (any, error) { return p.Review(now, intent) }}
	}
}

// listing asks for all that a view lists.
var listing = question{text: "the lists", ofView: func(_ context.Context, v *mm.View, now time.Time) (any, error) {
	resources, requests := v.PassedOver()
	lists := []any{
		resources, requests, v.ClaimCount(), v.IntentCount(mm.IntentSatisfied), slices.Collect(v.Claims(0)),
		v.Shares(now), withoutAccounts(v.Snapshot()),
	}
	for _, kind := range []mm.Kind{mm.Resource, mm.Request} {
		lists = append(lists, v.EntryCount(kind))
		for e := range v.Entries(kind, "") {
			lists = append(lists, e, v.ClaimsOf(e.ID), v.Remaining(e.Name))
		}
	}
	for in := range v.Intents("") {
		_, status, _ := v.Intent(in.Name)
		lists = append(lists, in, status)
	}
	return lists, nil
}}

// difference compares all that a caller can see of two answers.
func difference(want, got any) string {
	options := cmp.Options{
		cmpopts.EquateEmpty(), cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-9, 0),
		cmpopts.IgnoreFields(mm.Resolution{}, "Steps"), // The work is less where the index remembers more.
		cmp.Comparer(func(a, b *classad.Ad) bool { return a == b || a != nil && b != nil && a.String() == b.String() }),
		cmp.FilterPath(func(path cmp.Path) bool {
			field, ok := path.Last().(cmp.StructField)
			return ok && !token.IsExported(field.Name())
		}, cmp.Ignore()),
	}
	return cmp.Diff(want, got, options)
}
