package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
)

// resourceCase puts a resource opposite the requests that have no claim.
func (p *Pool) resourceCase(now time.Time, ad *classad.Ad) explain.Case {
	c := explain.Case{Subject: ad, Side: pairing.Right, Now: now.Unix()}
	for r := range p.requests.after("") {
		if r.claim == nil && r.SetAside == "" {
			c.Others = append(c.Others, explain.Other{Name: r.Name, Ad: r.Ad})
		}
	}
	return c
}

func (p *Pool) explainResource(now time.Time, r *resource) Explanation {
	if r.SetAside != "" {
		var e Explanation
		e.say("%s %s.", explain.Label(r.Name), r.unavailable())
		return e
	}
	c := p.resourceCase(now, r.ledger.Ad())
	a := explain.Explain(c)
	e := explanationOf(c, a)
	e.sayCount(r.Name, Request)
	e.sayCause()
	switch why := r.unavailable(); {
	case why != "":
		e.say("It %s.", why)
	case e.Matches > 0:
		first := p.requests.get(c.Others[a.Matching[0]].Name)
		if _, short := r.ledger.Fit(pairOf(now, first.Ad, r.ledger.Ad())); short != nil {
			e.say("The first, %s, does not fit: %s.", explain.Label(first.Name), explain.Sentence(short.String()))
		} else {
			e.say("For the first, %s, the reason is %s.", explain.Label(first.Name), explain.Sentence(p.reasonOf(now, first).String()))
		}
	}
	return e
}

// unavailable says why a resource grants no claim, or is empty.
func (r *resource) unavailable() string {
	switch {
	case r.SetAside != "":
		return "is set aside: " + explain.Sentence(r.SetAside)
	case r.Cordoned:
		return "is cordoned"
	case r.passedOver:
		return "is not free, as its State is " + explain.Label(ownString(r.Ad, attrState))
	case r.hold.Request != "":
		return "is kept for " + explain.Label(r.hold.Request)
	case !r.ledger.Open():
		return "is fully claimed"
	default:
		return ""
	}
}
