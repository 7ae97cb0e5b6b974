package placement

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Several single requests may take back parts of one resource at the same time. If each had to hold
// it alone, eight small requests would wait for eight graces, one after another.

// mayShare reports whether the search in hand may add a hold to those that a resource has.
func (p *Planner) mayShare(r *state.Resource) bool {
	return p.reclaiming && r.Hold.Weight > 0 && r.Foreign == nil &&
		!slices.ContainsFunc(r.Holders, func(h state.Holder) bool { return !p.isSingle(p.State.Request(h.Request)) })
}

func (p *Planner) isSingle(r *state.Request) bool { return r.Job == nil && p.State.GangOf(r) == nil }

// serveHolders ends the claims that have had notice, and sets aside the room of each holder other
// than a request. It reports whether they all fit.
func (v *vacancy) serveHolders(q *Query) bool {
	for _, c := range v.planner.endingOn(v.resource) {
		v.set(c, true)
	}
	v.ledger = v.afterHolders(q)
	return v.ledger != nil
}

// afterHolders returns what the holders other than a request would leave, or nil if they do not all fit.
func (v *vacancy) afterHolders(q *Query) *capacity.Ledger {
	p, l := v.planner, v.ledger
	for _, h := range v.resource.Holders {
		if h.Request == q.Name {
			continue
		}
		other := NewQuery(p.State.Request(h.Request))
		claim := p.claimOn(p.Unclaimed(), &other.unclaimed, other.Request, v.resource, l)
		if claim == nil {
			return nil
		}
		l = l.Take(claim.Share)
	}
	return l
}

// Spared returns the claims that have had notice for a request, but that neither it nor the other holders
// of its resource need to end. It may have been left them by a holder that has gone.
func (p *Planner) Spared(q *Query) (spared []*state.Claim) {
	held, victims := p.State.HeldBy(q.Request), p.State.VictimsOf(q.Request)
	if !p.State.Policy.Preemption.Reclaim || len(victims) < 2 || !p.isSingle(q.Request) || held.Foreign != nil {
		return nil
	}
	defer p.ignorePromise(q.Request)()
	v := p.vacate(held)
	defer v.undo()
	for _, c := range p.endingFor(q.Request) {
		v.set(c, true)
	}
	for _, c := range victims {
		if r := p.State.Request(c.Request); !p.isSingle(r) && (r.Job == nil || !r.Job.IsArray()) {
			continue // the rest of its unit has had notice too
		}
		v.set(c, false)
		if l := v.afterHolders(q); l != nil && (&vacancy{p, held, l, v.gone}).claimFor(q) != nil {
			spared = append(spared, c)
		} else {
			v.set(c, true)
		}
	}
	return spared
}
