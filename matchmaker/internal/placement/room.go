package placement

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Room is a resource to keep for a request that finds nothing free, and the claims
// that must give way there. Its Hold has no Request if there is no such resource.
type Room struct {
	Hold    state.Hold
	Victims []*state.Claim
}

// shortlist is how many suitable resources are compared before one is held.
const shortlist = 32

// MayMakeRoom reports whether [Planner.PlanRoom] has anything to try for a request.
func (p *Planner) MayMakeRoom(r *state.Request) bool {
	return p.State.Policy.Preemption.Enabled() || p.Starving(r)
}

// PlanRoom finds room for a request by preemption, or else by draining. A request
// that is draining a resource may still preempt elsewhere.
func (p *Planner) PlanRoom(q *Query) (room Room) {
	held, starving := p.State.HeldBy(q.Request), p.Starving(q.Request)
	like := func() Likeness {
		return Likeness{Submitter: q.Submitter, Unclaimed: p.Unclaimed().ClassOf(&q.unclaimed), Starving: starving}
	}
	plan := func() Reason {
		if p.MayPreempt(q.Submitter) && (held == nil || held.Hold.Weight == 0) {
			room = p.planPreemption(q)
		}
		if room.Hold.Request == "" && held == nil && starving {
			room.Hold = p.planDrain(q)
		}
		if room.Hold.Request == "" {
			return Reason{Kind: Busy}
		}
		return Reason{}
	}
	p.seeingStanding(q, func() {
		room = Room{}
		p.unlessFailed(q, like, plan)
	})
	return room
}

// WorthHolding reports whether a request will get the resource that it holds,
// once the claims that it waits for have ended.
func (p *Planner) WorthHolding(q *Query) (worth bool) {
	held := p.State.HeldBy(q.Request)
	ending := slices.Collect(p.State.ClaimsOn(held))
	draining := held.Hold.Weight == 0
	if !draining {
		ending = slices.DeleteFunc(ending, func(c *state.Claim) bool { return c.EndsAt.IsZero() })
		if held.Preemptible() {
			ending = append(ending, held.Foreign)
		}
	}
	defer p.ignorePromise(q.Request)()
	p.seeingStanding(q, func() { worth = p.grantableWithout(q, held, ending, draining) })
	waits := len(ending) > 0 || draining && held.ForeignJobs() > 0
	return worth && waits && held.SetAside == "" && !held.Cordoned && (!held.PassedOver || slices.Contains(ending, held.Foreign))
}

// grantableWithout reports whether a request could have a resource if some of its claims ended.
// With draining, so have the jobs that it runs in an HTCondor pool.
func (p *Planner) grantableWithout(q *Query, resource *state.Resource, ending []*state.Claim, draining bool) bool {
	v := p.vacate(resource)
	defer v.undo()
	for _, c := range ending {
		v.set(c, true)
	}
	if draining {
		v.ledger = v.ledger.Unclaimed()
	}
	return v.claimFor(q) != nil
}

// A vacancy is a resource, and the accounts and limits, as if some claims had ended.
// It must be undone.
type vacancy struct {
	planner  *Planner
	resource *state.Resource
	ledger   *capacity.Ledger
	gone     map[*state.Claim]bool
}

func (p *Planner) vacate(resource *state.Resource) *vacancy {
	return &vacancy{p, resource, resource.Ledger, map[*state.Claim]bool{}}
}

// set takes a claim away, or puts it back.
func (v *vacancy) set(c *state.Claim, gone bool) {
	v.gone[c] = gone
	book, sign := v.ledger.Take, 1.0
	if gone {
		book, sign = v.ledger.Return, -1
	}
	if c != v.resource.Foreign {
		v.ledger = book(c.Share)
	}
	v.planner.books.Book(c.Cost, sign)
}

func (v *vacancy) undo() {
	for c, gone := range v.gone {
		if gone {
			v.planner.books.Book(c.Cost, 1)
		}
	}
}

// claimFor returns the claim that a request could have in the vacancy, or nil.
func (v *vacancy) claimFor(q *Query) *state.Claim {
	if foreign := v.resource.Foreign; foreign != nil && !v.gone[foreign] {
		return nil
	}
	p := v.planner
	if claim := p.claimOn(p.Unclaimed(), &q.unclaimed, q.Request, v.resource, v.ledger); claim != nil && p.forbids(q.Request, claim).Kind == 0 {
		return claim
	}
	return nil
}
