package explain

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Pair says why a request does not match one resource, or else why it has no claim there.
func Pair(p *placement.Planner, r *state.Request, with *state.Resource) Answer {
	ad := p.WithStanding(r.Ad)
	c := requestCase(p, ad, []*state.Resource{with})
	c.Try = func(changed *classad.Ad) Trial { return trialOn(p, r, changed, with) }
	a := answerFor(c)
	a.Matches = c.Try(ad).Matches
	a.sayPassedOver(r)
	if a.Matches == 0 {
		a.say("%s does not match %s.", Label(r.Name), Label(with.Name))
		a.sayCause()
		if len(a.OnceDrained) > 0 {
			a.say("It would fit once drained.")
		}
		return a
	}
	a.say("%s matches %s.", Label(r.Name), Label(with.Name))
	pair := pairOf(p, ad, with.Ledger.Ad())
	switch taken, short := with.Ledger.Fit(pair); {
	case !r.WantsClaim():
		a.sayClaim(p, r)
	case r.PassedOver:
		return a
	case unavailable(with) != "" && with.HoldFor(r.Name).Request == "":
		a.Waits = placement.Reason{Kind: placement.Busy, Subject: with.Name, Detail: "the resource " + unavailable(with)}
	case short != nil:
		a.Waits = placement.Reason{Kind: placement.TooLarge, Subject: with.Name, Detail: short.String()}
	default:
		a.Waits = p.Forbids(pair, r, with, taken)
		if a.Waits.Kind == 0 {
			a.say("The resource is free, and the request fits.")
		}
	}
	if a.Waits.Kind != 0 {
		a.say("It waits (%v): %s.", a.Waits.Kind, Sentence(a.Waits.Detail))
	}
	if a.Waits.Kind == placement.TooLarge {
		a.sayShortfall(p, r, with)
	}
	return a
}

// trialOn is [trial] on a single resource.
func trialOn(p *placement.Planner, r *state.Request, changed *classad.Ad, with *state.Resource) Trial {
	pair := pairOf(p, changed, with.Ledger.Ad())
	if !pair.Matches() {
		return Trial{}
	}
	t := Trial{Matches: 1}
	if taken, short := with.Ledger.Fit(pair); short == nil && with.Free() {
		t.Free, t.RunsNow = 1, !r.PassedOver && p.Forbids(pair, r, with, taken).Kind == 0
	}
	return t
}
