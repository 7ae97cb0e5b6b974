package schedule

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Changes takes the changes that are proposed. Each method applies one to the state
// before it returns, and records it for the caller of the command in progress.
type Changes interface {
	Grant(c *state.Claim)
	End(id state.ClaimID, cause state.Cause, at time.Time)
	Preempt(id state.ClaimID, request string, endsAt time.Time)
	Hold(h state.Hold)
	Reserve(v state.Reservation)
	Override(o state.Override)
	BackOff(request string, b state.BackOff)
	SetAsideResource(name, reason string)
	SetAsideRequest(name, reason string)
	PutRequest(e state.Entry, at time.Time)
	RemoveResource(name string, cause state.Cause, at time.Time)
	RemoveRequest(name string, cause state.Cause, at time.Time)
	// RepairIntent takes a nil repair if nothing was done that is worth telling.
	RepairIntent(name string, status state.IntentStatus, repair *Repair)
}

// A Proposer turns a decision into the changes that carry it out, in an order that
// leaves the state sound after each. Commands use it as the scheduler does.
type Proposer struct {
	State   *state.State
	Changes Changes
}

// grant lifts a request's holds, and grants it a claim.
func (p Proposer) grant(now time.Time, r *state.Request, claim *state.Claim) {
	p.lift(r)
	p.numberAndGrant(now, r, claim)
}

func (p Proposer) numberAndGrant(now time.Time, r *state.Request, claim *state.Claim) {
	claim.ID, claim.Request, claim.Granted = p.State.LastClaim+1, r.Name, now
	if within := p.State.Resource(claim.Resource).AcceptWithin; within > 0 {
		claim.AcceptBy = now.Add(within)
	}
	claim.Duration = r.Duration
	p.Changes.Grant(claim)
}

// lift ends a request's holds, and the preemptions for it. A victim whose room another
// request holds too keeps its notice, which passes to that one, as do those that must end with it.
func (p Proposer) lift(r *state.Request) {
	held, victims := p.State.AllHeldBy(r), p.State.VictimsOf(r)
	heirs := map[evictionKey]string{}
	for _, c := range victims {
		holders := p.State.Resource(c.Resource).Holders
		if i := slices.IndexFunc(holders, func(h state.Holder) bool { return h.Request != r.Name && h.Weight > 0 }); i >= 0 {
			heirs[p.evictionKeyOf(c)] = holders[i].Request
		}
	}
	for _, c := range victims {
		if heir := heirs[p.evictionKeyOf(c)]; heir != "" {
			p.Changes.Preempt(c.ID, heir, c.EndsAt)
		} else {
			p.Changes.Preempt(c.ID, "", time.Time{})
		}
	}
	for _, resource := range held {
		lifted := state.Hold{Resource: resource.Name}
		if len(resource.Holders) > 1 {
			lifted.Request, lifted.Weight = r.Name, -resource.HoldFor(r.Name).Weight
		}
		p.Changes.Hold(lifted)
	}
}

// An evictionKey is the same for the claims of one gang or one multi-host job. One field is set.
type evictionKey struct {
	unit  string
	claim state.ClaimID
}

func (p Proposer) evictionKeyOf(c *state.Claim) evictionKey {
	r := p.State.Request(c.Request)
	if g := p.State.GangOf(r); g != nil {
		return evictionKey{unit: g.Name}
	}
	if r.Job != nil && !r.Job.IsArray() {
		return evictionKey{unit: r.Name}
	}
	return evictionKey{claim: c.ID}
}

// liftHoldsOn is lift for each request that a resource is kept for.
func (p Proposer) liftHoldsOn(resource string) {
	for _, h := range p.State.Resource(resource).Holders {
		p.lift(p.State.Request(h.Request))
	}
}

func (p Proposer) backOff(now time.Time, request, resource string) {
	p.Changes.BackOff(request, state.BackOff{Resource: resource, Until: now.Add(p.State.Policy.BackOff)})
}

// Refuse ends a claim, and keeps its request off that resource for a while.
func (p Proposer) Refuse(now time.Time, c *state.Claim) {
	p.Changes.End(c.ID, state.CauseRefused, now)
	p.backOff(now, c.Request, c.Resource)
}

// RemoveResource ends a resource's claims and its hold, and takes it out.
func (p Proposer) RemoveResource(now time.Time, r *state.Resource, cause state.Cause) {
	for _, id := range r.Claims {
		p.Changes.End(id, cause, now)
	}
	p.liftHoldsOn(r.Name)
	p.Changes.RemoveResource(r.Name, cause, now)
}

// RemoveRequest does the same for a request, and for those of its gang that leave with it.
func (p Proposer) RemoveRequest(now time.Time, r *state.Request, cause state.Cause) {
	for _, leaving := range append(p.leaveWith(r, cause), r) {
		p.endClaimsOf(now, leaving, cause)
		p.lift(leaving)
		p.Changes.RemoveRequest(leaving.Name, cause, now)
	}
}

func (p Proposer) endClaimsOf(now time.Time, r *state.Request, cause state.Cause) {
	for _, c := range slices.Collect(p.State.ClaimsOf(r)) {
		p.Changes.End(c.ID, cause, now)
	}
}

// Release ends a claim as done, and removes its request unless that has more to run.
func (p Proposer) Release(now time.Time, c *state.Claim) {
	if p.State.Request(c.Request).Job != nil {
		p.Changes.End(c.ID, state.CauseDone, now)
	}
	if r := p.State.Request(c.Request); r.Job == nil || r.Job.Finished() {
		p.RemoveRequest(now, r, state.CauseDone)
	}
}

// leaveWith returns the requests that leave the pool with one: the members with a
// gang's ad, and with the last member to be done, the ad and the members left over.
func (p Proposer) leaveWith(r *state.Request, cause state.Cause) []*state.Request {
	if r.IsGangAd {
		return p.State.MembersOf(p.State.GangAd(r.Name))
	}
	g := p.State.GangOf(r)
	if g == nil || cause != state.CauseDone {
		return nil
	}
	others := slices.DeleteFunc(p.State.MembersOf(g), func(m *state.Request) bool { return m == r })
	if slices.ContainsFunc(others, func(m *state.Request) bool { return m.Claim != 0 }) {
		return nil
	}
	return append(others, p.State.Request(g.Name))
}

// Unseat ends the claim of an intent's member and removes its request, where it has them.
func (p Proposer) Unseat(now time.Time, in *state.Intent, s state.Seat, cause state.Cause) {
	if s.Claim != 0 {
		p.Changes.End(s.Claim, cause, now)
	}
	if name := in.RequestName(s.Member); p.State.Request(name) != nil {
		p.Changes.RemoveRequest(name, cause, now)
	}
}
