package placement

import (
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Taker is a request that matches a resource and fits in it.
type Taker struct {
	*state.Request
	// Forbidden is the rule that keeps it from the claim, if that was asked and there is one.
	Forbidden Reason
}

// Rules says how a search for takers treats ceilings, quotas, limits, back-offs, windows and reservations.
type Rules uint8

// The ways to treat the rules.
const (
	IgnoreRules Rules = iota
	NoteRules         // a taker says which rule forbids it
	ObeyRules         // a request that is forbidden is no taker
)

// FirstTakers returns, for each resource as a function shows it, the first of some requests that could
// take it. Where there is none, the Request is nil.
//
// It searches once for each class of request, and only among the resources that have no taker yet. So it has a searcher of its own.
func (p *Planner) FirstTakers(resources []*state.Resource, show func(*state.Resource) *capacity.Ledger, requests []*state.Request, rules Rules) []Taker {
	takers := make([]Taker, len(resources))
	if len(resources) == 0 || len(requests) == 0 {
		return takers
	}
	x := index.NewSearcher(index.Options{Watched: submitterAttrs})
	x.BeginQuestion(p.ctx)
	x.SetClock(p.State.Policy.Clock(p.Now))
	// The last row first, so that the searcher grows once.
	for row := len(resources) - 1; row >= 0; row-- {
		x.Set(index.Row(row), index.Resource{Name: resources[row].Name, Ledger: show(resources[row]), Free: true})
	}
	left, tried := len(resources), map[EquivalenceKey]bool{}
	for _, r := range requests {
		if left == 0 || p.Cancelled() {
			break
		}
		q := NewQuery(r)
		key := func() EquivalenceKey {
			if rules == ObeyRules {
				return EquivalenceKey{Remaining: x.ClassOf(&q.remaining), Submitter: r.Submitter, Duration: r.Duration}
			}
			return EquivalenceKey{Remaining: x.ClassOf(&q.remaining)}
		}
		unique := rules == ObeyRules && p.HasNoEquivalent(r)
		var offers []index.Offer
		p.seeingStanding(q, func() {
			offers = nil
			if unique || !tried[key()] {
				offers = x.AllOffers(&q.remaining)
			}
		})
		for _, offer := range offers {
			taker := Taker{Request: r}
			if rules != IgnoreRules {
				taker.Forbidden = p.Forbids(pairIn(x, q, offer.Row), r, resources[offer.Row], offer.Share)
			}
			if taker.Forbidden.Kind == 0 || rules != ObeyRules {
				takers[offer.Row], left = taker, left-1
				x.SetFree(offer.Row, false)
			}
		}
		if !unique {
			tried[key()] = true
		}
	}
	return takers
}

func pairIn(x *index.Searcher, q *Query, row index.Row) *pairing.Context {
	return x.Pair(&q.remaining, x.Ledger(row).Ad())
}
