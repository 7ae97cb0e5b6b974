package placement

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Reclaim is preemption with a test of its own: a request that is within its group's quota evicts claims
// that other groups hold on loan. Priorities play no part in it. Package share says which are which.

// mayReclaim is [Planner.MayPreempt] for reclaim. Room that has been given notice may be more than its holder needs.
func (p *Planner) mayReclaim(submitter string) bool {
	books := &p.State.Books
	return p.State.Policy.Preemption.Reclaim && books.Account(submitter).Group.Parent != nil &&
		(books.AnyLeaving() || len(p.books.Borrowers(submitter)) > 0)
}

// planEviction runs a search for room as a reclaim, and if that finds none, as preemption by rank and by priority.
func (p *Planner) planEviction(search func() Room, requests ...*state.Request) (room Room) {
	may := func(test func(submitter string) bool) bool {
		return slices.ContainsFunc(requests, func(r *state.Request) bool { return test(r.Submitter) })
	}
	if may(p.mayReclaim) {
		room = p.planReclaim(search)
	}
	if room.Holds == nil && may(p.mayOutrank) {
		room = search()
	}
	return room
}

// planReclaim does not wait for claims to reach their minimum age before it chooses them, but lets them reach it
// before they end. If it waited, borrowers could keep a resource for ever by replacing one claim after another.
func (p *Planner) planReclaim(search func() Room) Room {
	defer p.suppose(nil, p.draining())()
	p.reclaiming = true
	room := search()
	p.reclaiming = false
	for _, c := range room.Victims {
		room.Delay = max(room.Delay, p.safeFor(c))
	}
	return room
}

// takesBack reports whether a claim is for room that is being taken back. No reservation keeps a request from that.
func (p *Planner) takesBack(c *state.Claim) bool {
	if !p.State.Policy.Preemption.Reclaim {
		return false
	}
	// A hold does not say whether it is for a reclaim or for a preemption by rank or priority.
	r := p.State.Resource(c.Resource)
	return p.reclaiming || r != nil && r.Hold.Weight > 0 && p.books.EntitledAtAll(c.Cost)
}

// draining returns the resources that are held without preemption. A reclaim may take those over.
func (p *Planner) draining() (resources []*state.Resource) {
	if p.State.Draining == 0 {
		return nil
	}
	for r := range p.State.AllResources() {
		if r.Hold.Request != "" && r.Hold.Weight == 0 {
			resources = append(resources, r)
		}
	}
	return resources
}

// safeFor returns how long a claim has until its minimum age. It is negative for one that has had notice, which costs nothing more.
func (p *Planner) safeFor(c *state.Claim) time.Duration {
	if c.Stage == share.Leaving {
		return -1
	}
	return max(c.Granted.Add(p.State.Policy.Preemption.MinAge).Sub(p.Now), 0)
}

// reclaims reports whether a new claim may take the place of one that stands.
func (p *Planner) reclaims(needed share.Cost, c *state.Claim) bool {
	return p.books.Entitled(needed, c.Submitter) && (c.Stage == share.Leaving || p.books.Borrowed(c.Cost, needed))
}

// evictions counts the victims of one plan, so that no group loses a claim once it is back within its quota.
type evictions struct {
	planner *Planner
	// submitter is the one that they give way to.
	submitter string
	books     share.Tentative
	gone      map[*state.Claim]bool
	lost      map[*unit]int
}

// newEvictions returns nil, which allows any victim, if the policy has no reclaim.
func (p *Planner) newEvictions(submitter string) *evictions {
	if !p.State.Policy.Preemption.Reclaim {
		return nil
	}
	return &evictions{p, submitter, share.NewTentative(&p.State.Books), map[*state.Claim]bool{}, map[*unit]int{}}
}

// add counts a victim if it may be evicted after those before it, and reports whether it may.
func (e *evictions) add(v victim) bool {
	switch {
	case e == nil || e.gone[v.Claim] || v.Stage == share.Leaving:
		return true
	case e.planner.reclaiming && !e.books.Borrowed(v.Cost, v.needed), !e.planner.reclaiming && e.books.Protected(v.Cost, e.submitter):
		return false
	}
	ending := []*state.Claim{v.Claim}
	if v.unit != nil {
		e.lost[v.unit]++
		if e.lost[v.unit] > v.unit.spare {
			ending = v.unit.claims
		}
	}
	for _, c := range ending {
		if !e.gone[c] {
			e.gone[c] = true
			e.books.Book(c.Cost, -1)
		}
	}
	return true
}

// mayEvict reports whether the shares let some claims, all together, take the place of some victims.
// More is as for [Planner.evensShares].
func (p *Planner) mayEvict(claims []*state.Claim, more float64, victims []victim) bool {
	evicted := p.newEvictions(claims[0].Submitter)
	if slices.ContainsFunc(victims, func(v victim) bool { return !evicted.add(v) }) {
		return false
	}
	if !p.reclaiming {
		return p.evensShares(claims[0].Submitter, more, victims)
	}
	granted := share.NewTentative(&p.State.Books)
	for _, c := range claims {
		granted.Book(c.Cost, 1)
	}
	return !slices.ContainsFunc(victims, func(v victim) bool { return !granted.Protected(v.needed, v.Submitter) })
}
