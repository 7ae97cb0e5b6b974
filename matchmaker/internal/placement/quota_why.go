package placement

import (
	"cmp"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A QuotaCase is how quotas bear on a request that waits.
type QuotaCase struct {
	// Needed is what it must have together, and Quotas where its groups stand in that. Neither counts what is promised to it.
	Needed share.Cost
	Quotas []share.Position
	// Borrowers have passed their quotas in something that it needs, the furthest first.
	Borrowers []share.Position
	// Evicted names the groups whose claims are giving way to it, and Until is when the last of those ends.
	Evicted []string
	Until   time.Time
}

// QuotaCaseOf has no Quotas if the request's groups have none that it would use, or if it fits nowhere.
func (p *Planner) QuotaCaseOf(r *state.Request) (c QuotaCase) {
	if len(p.State.Books.Root().Children) == 0 {
		return c
	}
	requests := []*state.Request{r}
	if g := cmp.Or(p.State.GangAd(r.Name), p.State.GangOf(r)); g != nil {
		requests = p.mandatoryMembers(g)
	}
	for _, m := range requests {
		defer p.ignorePromise(m)()
		if cost, fits := p.costOfBest(m); fits && (c.Needed.Submitter == "" || c.Needed.Submitter == m.Submitter) {
			c.Needed = c.Needed.Plus(cost, 1)
			c.Needed.Submitter = m.Submitter
		}
	}
	c.Quotas = p.books.Positions(c.Needed)
	c.Borrowers = slices.DeleteFunc(p.books.Borrowers(c.Needed.Submitter), func(b share.Position) bool { return c.Needed.In(b.Dimension) == 0 })
	slices.SortStableFunc(c.Borrowers, func(a, b share.Position) int { return cmp.Compare(b.Used-b.Quota, a.Used-a.Quota) })
	for _, victim := range p.endingFor(requests...) {
		if victim.EndsAt.IsZero() {
			continue
		}
		if name := cmp.Or(p.State.Books.Account(victim.Submitter).Group.Name, victim.Submitter); !slices.Contains(c.Evicted, name) {
			c.Evicted = append(c.Evicted, name)
		}
		if victim.EndsAt.After(c.Until) {
			c.Until = victim.EndsAt
		}
	}
	return c
}

// mandatoryMembers returns those that a gang lacks and cannot do without, each with an ad that does not read the others.
func (p *Planner) mandatoryMembers(g *state.GangAd) (members []*state.Request) {
	tree, fault := p.State.Assemble(g)
	if fault != "" {
		return nil
	}
	for _, m := range tree.Members {
		if r := *p.State.Request(m.Name); !r.HasClaim() && !m.IsOptional() {
			r.Ad, _ = m.Relaxed()
			members = append(members, &r)
		}
	}
	return members
}

// costOfBest returns what the claims that a request must have together would cost on its best match, if that ran nothing.
func (p *Planner) costOfBest(r *state.Request) (cost share.Cost, fits bool) {
	q, claims := NewQuery(r), 1
	q.setAd(p.WithStanding(r.Ad))
	if r.Job != nil {
		claims, _ = r.Job.Wants()
	}
	x := p.Unclaimed()
	for c, taken := range x.Offers(&q.unclaimed) {
		one := p.cost(x.Pair(&q.unclaimed, x.Ledger(c.Row).Ad()), r.Submitter, p.State.ResourceAt(c.Row), taken)
		return cost.Plus(one, float64(claims)), true
	}
	return cost, false
}
