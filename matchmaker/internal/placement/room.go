package placement

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Room is the resources to keep for a request or a gang that finds nothing free, and the
// claims that must give way to it. Holds is nil if no room can be made.
type Room struct {
	Holds   []state.Hold
	Victims []*state.Claim
	// Delay is added to the victims' grace, so that the youngest of them has its minimum age.
	Delay time.Duration
}

// shortlist is how many suitable resources are compared before one is held.
const shortlist = 32

// MayMakeRoom reports whether [Planner.PlanRoom] has anything to try for a request.
// A multi-host job that is running grows only into room that is free.
func (p *Planner) MayMakeRoom(r *state.Request) bool {
	if r.Job != nil && !r.Job.IsArray() && r.HasClaim() {
		return false
	}
	return p.State.Policy.Preemption.Enabled() || p.Starving(r)
}

// PlanRoom finds room for a request by preemption, or else by draining. A request
// that is draining a resource may still preempt elsewhere.
func (p *Planner) PlanRoom(q *Query) (room Room) {
	held, starving := p.State.HeldBy(q.Request), p.Starving(q.Request)
	like := func() EquivalenceKey {
		return EquivalenceKey{Submitter: q.Submitter, Unclaimed: p.Unclaimed().ClassOf(&q.unclaimed), Starving: starving, Shape: q.shape()}
	}
	plan := func() Reason {
		if held == nil || held.Hold.Weight == 0 {
			room = p.planEviction(func() Room { return p.planPreemption(q) }, q.Request)
		}
		if room.Holds == nil && held == nil && starving {
			room = p.planDrain(q)
		}
		if room.Holds == nil {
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

// WorthHolding reports whether a request will get the resources that it holds,
// once the claims that it waits for have ended.
func (p *Planner) WorthHolding(q *Query) (worth bool) {
	if q.Job != nil {
		return p.jobWorthHolding(q)
	}
	held := p.State.HeldBy(q.Request)
	ending, draining := p.endingFor(q.Request), held.Hold.Weight == 0
	if !draining && held.Preemptible() {
		ending = append(ending, held.Foreign)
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
	if c != v.resource.Foreign && c.Resource == v.resource.Name {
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
