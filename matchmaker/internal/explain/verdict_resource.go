package explain

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// resourceCase puts a resource opposite the requests that have no claim.
func resourceCase(p *placement.Planner, ad *classad.Ad) Case {
	c := Case{Subject: ad, Side: pairing.Right, Now: p.Now.Unix(), Cancelled: p.Cancelled}
	// Giving every request its standing takes a copy of each, so it is done only for a resource that may read it.
	readsStanding := placement.MentionsStanding(ad)
	for r := range p.State.Requests("") {
		if !r.WantsClaim() || r.SetAside != "" {
			continue
		}
		other := Other{r.Name, r.Ad}
		if readsStanding || placement.MentionsStanding(r.Ad) {
			other.Ad = p.WithStanding(r.Ad)
		}
		c.Others = append(c.Others, other)
	}
	return c
}

// Resource says why no request takes a resource.
func Resource(p *placement.Planner, r *state.Resource) Answer {
	if r.SetAside != "" {
		var a Answer
		a.say("%s %s.", Label(r.Name), unavailable(r))
		return a
	}
	c := resourceCase(p, r.Ledger.Ad())
	a := answerFor(c)
	a.sayCount(r.Name, "request")
	a.sayCause()
	for _, w := range p.State.WindowsOn(r.Name) {
		if !w.IsOver(p.Now) {
			a.say("It %s.", Sentence(placement.WindowText(w)))
		}
	}
	switch why := unavailable(r); {
	case r.Cordoned && p.State.Override(r.Name).Cordons(): // which has just been said
	case why != "":
		a.say("It %s.", why)
	case a.Matches > 0:
		first := c.Others[a.Matching[0]]
		if _, short := r.Ledger.Fit(pairOf(p, first.Ad, r.Ledger.Ad())); short != nil {
			a.say("The first, %s, does not fit: %s.", Label(first.Name), Sentence(short.String()))
		} else {
			a.say("For the first, %s, the reason is %s.", Label(first.Name), Sentence(p.Why(p.State.Request(first.Name)).String()))
		}
	}
	return a
}

// unavailable says why a resource grants no claim, or is empty.
func unavailable(r *state.Resource) string {
	switch {
	case r.SetAside != "":
		return "is set aside: " + Sentence(r.SetAside)
	case r.Cordoned:
		return "is cordoned"
	case r.PassedOver:
		return r.WhyPassedOver()
	case r.Hold.Request != "":
		return "is kept for " + Label(r.Hold.Request)
	case !r.Ledger.Open():
		return "is fully claimed"
	default:
		return ""
	}
}
