package matchmaker

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// matchable returns the resources that are not set aside.
func (p *Pool) matchable() []*resource {
	p.gatherBlames()
	blamed := map[string]bool{}
	for _, b := range p.blames {
		blamed[b.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(p.byRow), func(r *resource) bool { return r == nil || len(blamed) > 0 && blamed[r.Name] })
}

func requestCase(now time.Time, ad *classad.Ad, resources []*resource) explain.Case {
	return explain.Case{
		Subject: ad, Side: pairing.Left, Now: now.Unix(),
		Others:  convert(resources, func(r *resource) explain.Other { return explain.Other{Name: r.Name, Ad: r.ledger.Ad()} }),
		Drained: func(i int) *classad.Ad { return resources[i].ledger.Drained() },
	}
}

func (p *Pool) explainRequest(now time.Time, r *request) Explanation {
	m := Matches{SetAside: r.SetAside}
	if m.SetAside == "" {
		m = p.Match(now, r.Ad, 0)
	}
	if m.SetAside != "" {
		e := Explanation{Total: p.resources.len(), Waits: Reason{Kind: ReasonSetAside, Detail: m.SetAside}}
		e.say("%s is set aside, and matches nothing: %s.", explain.Label(r.Name), m.SetAside)
		return e
	}
	resources := p.matchable()
	c := requestCase(now, r.Ad, resources)
	c.Sift = p.sifter(resources)
	if m.Count == 0 {
		c.Count = func(changed *classad.Ad) (int, int) {
			before := p.left.Work
			count := p.Match(now, changed, 0).Count
			return count, p.left.Work - before
		}
	}
	a := explain.Explain(c)
	e := explanationOf(c, a)
	if e.Matches = m.Count; e.Matches > 0 {
		e.Causes, e.OnceDrained = nil, 0
	}
	e.sayCount(r.Name, Resource)
	switch {
	case r.claim != nil:
		e.say("It has a claim on %s.", explain.Label(r.claim.Resource))
	case e.Matches > 0 || r.holds != nil || readsStanding(e.Causes):
		p.sayWait(now, &e, r)
	case r.intent != nil || r.heads != nil || p.gangOf(r) != nil:
		// Alone, it fails any clause that reads the other members.
		p.sayWait(now, &e, r)
		e.sayCause()
	default:
		e.sayCause()
	}
	if e.OnceDrained > 0 {
		e.say("It would fit %s once drained, such as %s.", explain.Counted(e.OnceDrained, "resource"), explain.Label(resources[a.OnceDrained[0]].Name))
	}
	return e
}

// sifter has the index judge the resources, which are numbered as they are given.
func (p *Pool) sifter(resources []*resource) explain.Sifter {
	numbers := make([]int, len(p.byRow))
	for i, r := range resources {
		numbers[r.row] = i
	}
	return func(request *classad.Ad, clauses []*classad.Expr, budget int, failed func(int, int, *classad.Expr, classad.Value)) []bool {
		judged := p.left.Sift(request, clauses, budget, func(row index.Row, clause int, conjunct *classad.Expr, v classad.Value) {
			failed(numbers[row], clause, conjunct, v)
		})
		if judged == nil {
			return nil
		}
		return convert(resources, func(r *resource) bool { return judged[r.row] })
	}
}

// readsStanding reports whether a cause is an attribute that a request gets only in negotiation.
func readsStanding(causes []Obstacle) bool {
	return slices.ContainsFunc(causes, func(c Obstacle) bool {
		return slices.ContainsFunc(c.Attributes, func(a string) bool { return slices.ContainsFunc(submitterAttrs, classad.NewName(a).Is) })
	})
}

func (p *Pool) sayWait(now time.Time, e *Explanation, r *request) {
	e.Waits = p.reasonOf(now, r)
	switch detail := explain.Sentence(e.Waits.Detail); e.Waits.Kind {
	case ReasonPending:
		e.say("Nothing holds it back: %s.", detail)
	case ReasonNoMatch:
		e.sayCause()
	default:
		e.say("It waits (%v): %s.", e.Waits.Kind, detail)
	}
	if e.Waits.Kind == ReasonTooLarge {
		p.sayShortfall(now, e, r, p.resources.get(e.Waits.Subject))
	}
}

// sayShortfall adds what is to be said of a match that a request does not fit in.
func (p *Pool) sayShortfall(now time.Time, e *Explanation, r *request, in *resource) {
	_, short := in.ledger.Fit(pairOf(now, r.Ad, in.ledger.Ad()))
	if short == nil {
		return
	}
	if drained := in.ledger.Drained(); drained != nil {
		if _, still := in.ledger.Fit(pairOf(now, r.Ad, drained)); still == nil {
			e.say("It would fit once %s is drained.", explain.Label(in.Name))
		}
	}
	if short.Unsuited {
		suited := classad.Call("countMatches", classad.Reference("MY", "Require"+short.Name), classad.Reference("TARGET", "Available"+short.Name))
		enough := classad.Binary(classad.OpGreaterEqual, suited, classad.Literal(short.Asked))
		e.Causes = obstaclesOf(explain.Explain(requestCase(now, r.Ad.With(classad.Attribute{Name: pairing.Requirements, Expr: enough}), []*resource{in})).Causes)
	}
}
