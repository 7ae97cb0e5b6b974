package placement

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Starving reports whether a request has waited long enough to have a resource drained.
func (p *Planner) Starving(r *state.Request) bool {
	after := p.State.Policy.Drain.After
	return after > 0 && !p.Now.Before(r.Since.Add(after))
}

// planDrain picks, among the best resources that a request is large for, the one with the fewest claims.
func (p *Planner) planDrain(q *Query) state.Hold {
	most := p.State.Policy.Drain.MaxResources
	if most == 0 {
		most = (p.State.ResourceCount() + 9) / 10
	}
	if p.State.Draining >= most {
		return state.Hold{}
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
		return state.Hold{}
	}
	return state.Hold{Resource: best.Name, Request: q.Name}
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
