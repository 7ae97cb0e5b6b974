package placement

import (
	"fmt"
	"slices"

	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Choose returns the best claim that a request may have now. If there is none, it
// returns what forbade the best that it may not have, which is [Busy] if none was offered.
func (p *Planner) Choose(q *Query) (claim *state.Claim, refusal Reason) {
	x := p.Remaining()
	like := func() EquivalenceKey {
		return EquivalenceKey{Submitter: q.Submitter, Remaining: x.ClassOf(&q.remaining)}
	}
	p.seeingStanding(q, func() {
		claim = nil
		refusal = p.unlessFailed(q, like, func() Reason {
			claim, refusal = p.search(x, q)
			return refusal
		})
	})
	return claim, refusal
}

func (p *Planner) search(x *index.Searcher, q *Query) (*state.Claim, Reason) {
	if held := p.State.HeldBy(q.Request); held != nil {
		defer p.ignorePromise(q.Request)()
		if x.Live(held.Row) && !held.Cordoned && !held.PassedOver {
			if claim := p.claimOn(x, &q.remaining, q.Request, held, held.Ledger); claim != nil && p.forbids(q.Request, claim).Kind == 0 {
				return claim, Reason{}
			}
		}
	}
	refusal := Reason{Kind: Busy}
	for c, taken := range x.Offers(&q.remaining) {
		resource := p.State.ResourceAt(c.Row)
		claim := p.draft(x.Pair(&q.remaining, resource.Ledger.Ad()), q.Request, resource, taken)
		claim.Rank = c.Keys[index.ResourceRank]
		reason := p.forbids(q.Request, claim)
		if reason.Kind == 0 && q.Costly() == "" {
			return claim, reason
		}
		if refusal.Kind == Busy && reason.Kind != 0 {
			refusal = reason
		}
		if p.forbidsAny(q.Request, claim.Cost) {
			q.forbiddenEverywhere = true
			break
		}
	}
	return nil, refusal
}

// ignorePromise keeps what is promised to a request from counting against it, until the function returned is called.
func (p *Planner) ignorePromise(r *state.Request) (restore func()) {
	promised := p.State.Promised(r)
	p.books.Book(promised, -1)
	return func() { p.books.Book(promised, 1) }
}

// draft returns the claim that a request would have. The context holds the pair.
func (p *Planner) draft(c *pairing.Context, r *state.Request, resource *state.Resource, taken capacity.Share) *state.Claim {
	return &state.Claim{Request: r.Name, Resource: resource.Name, Terms: &state.Terms{Share: taken, Cost: p.cost(c, r.Submitter, resource, taken)}}
}

func (p *Planner) cost(c *pairing.Context, submitter string, resource *state.Resource, taken capacity.Share) share.Cost {
	return share.Cost{
		Submitter: submitter, Weight: p.State.Policy.Weigh(resource.Ledger, taken),
		Charges: state.ChargesIn(c.Attr(pairing.Left, state.AttrConcurrencyLimits)), Quantities: p.State.Quantities(resource.Ledger, taken),
	}
}

// claimOn evaluates a single pair. It returns the claim that the request would have
// if the resource's books were as in the ledger, or nil.
func (p *Planner) claimOn(x *index.Searcher, query *index.Request, r *state.Request, resource *state.Resource, l *capacity.Ledger) *state.Claim {
	c := x.Pair(query, l.Ad())
	if !l.Open() || !c.Matches() {
		return nil
	}
	taken, short := l.Fit(c)
	if short != nil {
		return nil
	}
	claim := p.draft(c, r, resource, taken)
	claim.Rank = pairing.RankOf(c.Attr(pairing.Right, pairing.Rank))
	if query.Costly != "" {
		return nil
	}
	return claim
}

// Forbids returns the rule that keeps a request from taking a share of a resource,
// if there is one. The context holds the pair.
func (p *Planner) Forbids(c *pairing.Context, r *state.Request, resource *state.Resource, taken capacity.Share) Reason {
	defer p.ignorePromise(r)()
	return p.forbids(r, p.draft(c, r, resource, taken))
}

func (p *Planner) forbids(r *state.Request, c *state.Claim) Reason {
	if reason := p.blockerOf(c.Cost); reason.Kind != 0 {
		return reason
	}
	if slices.Contains(r.Avoids(p.Now), c.Resource) {
		return Reason{BackingOff, c.Resource, "its last claim or hold on " + c.Resource + " came to nothing"}
	}
	if w := p.windowDuring(p.periodOf(r.Name, r.Duration), c.Resource); w != nil {
		return p.windowReason(c.Resource, w)
	}
	if len(p.State.Reservations) > 0 {
		if v := p.delayed(p.periodOf(r.Name, r.Duration), c); v != nil {
			return delayReason(v)
		}
	}
	return Reason{}
}

// blockerOf returns the ceiling, quota or limit that a cost would pass, if there is one.
func (p *Planner) blockerOf(c share.Cost) Reason {
	blocker := p.blocker(c)
	switch {
	case blocker == nil:
		return Reason{}
	case blocker.Limit != "":
		return Reason{AtLimit, blocker.Limit, fmt.Sprintf("%s has %v of %v in use, and it needs %v", blocker.Limit, blocker.Used, blocker.Most, blocker.Needed)}
	}
	kind, name := AtCeiling, c.Submitter
	if blocker.Group != nil {
		kind, name = AtQuota, blocker.Group.Name
	}
	return Reason{kind, name, fmt.Sprintf("%s uses %v of %v%s, and it needs %v", name, blocker.Used, blocker.Most, p.State.Books.Unit(blocker.Dimension), blocker.Needed)}
}

// forbidsAny reports whether the accounts forbid a request even the least claim, given the cost of one.
func (p *Planner) forbidsAny(r *state.Request, c share.Cost) bool {
	if _, sameEverywhere := r.Ad.Lookup(state.AttrConcurrencyLimits).Constant(); !sameEverywhere {
		c.Charges = nil
	}
	c.Weight, c.Quantities = 1, nil
	return p.blocker(c) != nil
}
