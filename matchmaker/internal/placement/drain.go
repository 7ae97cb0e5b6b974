package placement

import (
	"cmp"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Starving reports whether a request has waited long enough to have a resource drained. A
// reservation does that better, as it lets short requests through, so one that has it is not starving.
func (p *Planner) Starving(r *state.Request) bool {
	if !p.waitedToDrain(r) {
		return false
	}
	g := p.State.GangOf(r)
	return p.State.ReservationOf(r.Name) == nil && (g == nil || p.State.ReservationOf(g.Name) == nil)
}

// MostDraining returns how many resources may drain at once.
func (p *Planner) MostDraining() int {
	return cmp.Or(p.State.Policy.Drain.MaxResources, (p.State.ResourceCount()+9)/10)
}

func (p *Planner) waitedToDrain(r *state.Request) bool {
	after := p.State.Policy.Drain.After
	return after > 0 && !p.Now.Before(r.Since.Add(after))
}

// planDrain picks, among the best resources that a request is large for, the one with the fewest claims.
func (p *Planner) planDrain(q *Query) Room {
	if !p.mayDrain(1) {
		return Room{}
	}
	if q.Job != nil && (q.Job.MinHosts > 1 || q.Job.HasTopology()) {
		return p.planJobRoom(q, true)
	}
	var best *state.Resource
	suitable := 0
	for c, needed := range p.Unclaimed().Offers(&q.unclaimed) {
		resource := p.State.ResourceAt(c.Row)
		if !resource.Free() || resource.Ledger.Kind() != capacity.Partitionable {
			continue
		}
		claims := slices.Collect(p.State.ClaimsOn(resource))
		if !isLarge(needed, claims) && !isLargeBesideForeignJobs(needed, resource) || !p.grantableWithout(q, resource, claims, true) {
			continue
		}
		if best == nil || jobsOn(resource) < jobsOn(best) {
			best = resource
		}
		suitable++
		if suitable == shortlist {
			break
		}
	}
	if best == nil {
		return Room{}
	}
	return Room{Holds: []state.Hold{{Resource: best.Name, Request: q.Name}}}
}

// mayDrain reports whether so many more resources may drain. Unless the policy sets a
// limit, one job may drain all that it needs while no other request drains any.
func (p *Planner) mayDrain(resources int) bool {
	drained := p.State.Draining + max(len(p.State.Reservations)-p.State.Policy.Backfill.Reservations, 0)
	return drained+resources <= p.MostDraining() || drained == 0 && p.State.Policy.Drain.MaxResources == 0
}

// isLarge reports whether some claim holds less of something than a share needs.
// If none does, the room that any one leaves is enough, and nothing can slip in ahead.
func isLarge(s capacity.Share, claims []*state.Claim) bool {
	return slices.ContainsFunc(claims, func(c *state.Claim) bool {
		return slices.ContainsFunc(s.Amounts, func(need capacity.Amount) bool {
			return !slices.ContainsFunc(c.Amounts, func(has capacity.Amount) bool { return has.Name == need.Name && has.Quantity >= need.Quantity })
		})
	})
}

// isLargeBesideForeignJobs is [isLarge] for the jobs of an HTCondor pool, of which only the sum is known.
// Each is taken to hold one core, so a share is large if it needs more, or waits though a core is left.
func isLargeBesideForeignJobs(s capacity.Share, r *state.Resource) bool {
	coresLeft, _ := state.Own(r.Ledger.Ad(), attrCpus).AsNumber()
	return r.ForeignJobs() > 0 && (coresLeft >= 1 || slices.ContainsFunc(s.Amounts, func(a capacity.Amount) bool {
		return a.Quantity > 1 && attrCpus.Is(classad.NewName(a.Name))
	}))
}

var attrCpus = classad.NewName("Cpus")

// jobsOn counts what must end before a resource is drained.
func jobsOn(r *state.Resource) int { return len(r.Claims) + r.ForeignJobs() }
