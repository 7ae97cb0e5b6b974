package explain

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// matchable returns the resources that are not set aside, and that pass a test.
func matchable(p *placement.Planner, test func(*state.Resource) bool) []*state.Resource {
	resources := make([]*state.Resource, 0, p.State.ResourceCount())
	// By name, since rows differ between a pool and one rebuilt from it.
	for r := range p.State.Resources("") {
		if r.SetAside == "" && !r.IsDaemon && test(r) {
			resources = append(resources, r)
		}
	}
	return resources
}

func requestCase(p *placement.Planner, ad *classad.Ad, resources []*state.Resource) Case {
	others := make([]Other, len(resources))
	for i, r := range resources {
		others[i] = Other{r.Name, r.Ledger.Ad()}
	}
	return Case{
		Subject: ad, Side: pairing.Left, Now: p.Now.Unix(), Others: others, Cancelled: p.Cancelled,
		Ledger:  func(i int) (*capacity.Ledger, bool) { return resources[i].Ledger, resources[i].Available() },
		Drained: func(i int) *classad.Ad { return resources[i].Ledger.Drained() },
	}
}

// Request says why a request matches nothing, or else why it has no claim.
func Request(p *placement.Planner, r *state.Request) Answer {
	if a, placed := placed(p, r); placed {
		return a
	}
	m := placement.Matches{Costly: r.SetAside}
	if m.Costly == "" {
		m = p.Match(r.Ad, 0)
	}
	if m.Costly != "" {
		a := Answer{Total: p.State.ResourceCount(), Waits: placement.Reason{Kind: placement.SetAside, Detail: m.Costly}}
		a.say("%s is set aside, and matches nothing: %s.", Label(r.Name), m.Costly)
		return a
	}
	if m.Count == 0 && r.Job == nil && r.Claim != 0 {
		// Its own claim may have taken the last of what it needs, and then there is nothing to mend.
		a := Answer{Total: p.State.ResourceCount()}
		a.say("%s is running.", Label(r.Name))
		a.sayClaim(p, r)
		return a
	}
	x := p.RemainingNow()
	resources := matchable(p, func(r *state.Resource) bool { return x.Live(r.Row) })
	c := requestCase(p, p.WithStanding(r.Ad), resources)
	c.Sift = sifter(x, resources)
	c.TooLarge = m.Count > 0 && r.Claim == 0 && p.Why(r).Kind == placement.TooLarge
	if m.Count == 0 || c.TooLarge {
		c.Try = func(changed *classad.Ad) Trial { return trial(p, p.Match, r, changed) }
	}
	p.RemainingNow() // which sets the searcher's clock back for the survey
	a := answerFor(c)
	a.Matches = m.Count
	if a.Matches > 0 {
		a.Causes, a.OnceDrained, a.Stale = nil, nil, ""
	}
	a.sayPassedOver(r)
	a.sayCount(r.Name, "resource")
	switch {
	case !r.WantsClaim():
		a.sayClaim(p, r)
	case r.PassedOver:
		a.sayCause()
	case r.Job != nil && (a.Matches > 0 || len(a.OnceDrained) > 0 || r.Holds != "" || r.HasClaim()):
		a.sayJob(p, r)
		a.sayQuota(p, r)
		return a
	case a.Matches > 0 || r.Holds != "":
		a.sayWait(p, r)
		if a.Waits.Kind == placement.Busy && len(a.Matching) > 0 {
			a.blameDevices(p, c.Subject, resources[a.Matching[0]])
		}
	case r.InIntent || r.IsGangAd || p.State.GangOf(r) != nil:
		// Alone, it fails any clause that reads the other members.
		a.sayWait(p, r)
		a.sayCause()
	case len(a.OnceDrained) > 0:
		a.sayCause()
		a.sayWait(p, r)
	default:
		a.sayCause()
	}
	if len(a.OnceDrained) > 0 {
		a.say("It would fit %s once drained, such as %s.", Counted(len(a.OnceDrained), "resource"), Label(resources[a.OnceDrained[0]].Name))
	}
	a.sayQuota(p, r)
	return a
}

// maxFree is how many free matches are counted for a suggestion.
const maxFree = 1000

// trial asks the planner what negotiation would do with a request if it had another ad.
func trial(p *placement.Planner, match func(*classad.Ad, int) placement.Matches, r *state.Request, changed *classad.Ad) Trial {
	before := p.Work()
	t := Trial{Matches: match(changed, 0).Count}
	if t.Matches > 0 {
		entry := r.Entry()
		entry.Ad = placement.WithoutStanding(changed)
		reason := p.Why(state.NewRequest(p.State.Policy, entry))
		t.Free, t.RunsNow, t.TooLarge = p.CountFree(entry.Ad, maxFree), reason.Kind == placement.Pending, reason.Kind == placement.TooLarge
	}
	t.Steps = p.Work() - before
	p.RemainingNow() // which sets the searcher's clock back for the survey
	return t
}

// sifter has the searcher judge the resources, which are numbered as they are given.
func sifter(x *index.Searcher, resources []*state.Resource) Sifter {
	numbers := slices.Repeat([]int{-1}, x.Rows())
	for i, r := range resources {
		numbers[r.Row] = i
	}
	return func(request *classad.Ad, clauses []*classad.Expr, budget int, failed func(int, int, *classad.Expr, classad.Value)) []bool {
		byRow := x.Sift(request, clauses, budget, func(row index.Row, clause int, conjunct *classad.Expr, v classad.Value) {
			if numbers[row] >= 0 {
				failed(numbers[row], clause, conjunct, v)
			}
		})
		if byRow == nil {
			return nil
		}
		judged := make([]bool, len(resources))
		for i, r := range resources {
			judged[i] = byRow[r.Row]
		}
		return judged
	}
}

func (a *Answer) sayWait(p *placement.Planner, r *state.Request) {
	a.Waits = p.Why(r)
	if a.Waits.Kind != placement.Pending {
		defer a.sayStart(p, r)
	}
	switch detail := Sentence(a.Waits.Detail); a.Waits.Kind {
	case placement.Pending:
		a.say("Nothing holds it back: %s.", detail)
	case placement.NoMatch:
		if len(a.OnceDrained) == 0 {
			a.sayCause()
		}
	case placement.TooLarge:
		a.say("It waits (%v): %s.", a.Waits.Kind, detail)
		if in := p.State.Resource(a.Waits.Subject); in != nil {
			a.sayShortfall(p, r, in)
		}
	case 0: // the question was cancelled
	default:
		a.say("It waits (%v): %s.", a.Waits.Kind, detail)
	}
}

// sayShortfall adds what is to be said of a match that a request does not fit in.
func (a *Answer) sayShortfall(p *placement.Planner, r *state.Request, in *state.Resource) {
	ad := p.WithStanding(r.Ad)
	_, short := in.Ledger.Fit(pairOf(p, ad, in.Ledger.Ad()))
	if short == nil {
		return
	}
	if drained := in.Ledger.Unclaimed(); in.Ledger.Drained() != nil {
		if _, still := drained.Fit(pairOf(p, ad, drained.Ad())); still == nil {
			a.say("It would fit once %s is drained.", Label(in.Name))
		}
	}
	a.blameDevices(p, ad, in)
}

// blameDevices gives the causes if too few of a match's devices suit a request.
func (a *Answer) blameDevices(p *placement.Planner, ad *classad.Ad, in *state.Resource) {
	if _, short := in.Ledger.Fit(pairOf(p, ad, in.Ledger.Ad())); short != nil && short.Unsuited {
		suited := classad.Call("countMatches", classad.Reference("MY", "Require"+short.Name), classad.Reference("TARGET", "Available"+short.Name))
		enough := classad.Binary(classad.OpGreaterEqual, suited, classad.Literal(short.Asked))
		a.Causes = Explain(requestCase(p, ad.With(classad.Attribute{Name: pairing.Requirements, Expr: enough}), []*state.Resource{in})).Causes
	}
}
