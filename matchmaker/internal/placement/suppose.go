package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// suppose has searches of what remains see the pool as if some claims had ended, and as if
// some resources were not held. That lasts until the function returned is called.
// One supposition may be made inside another, if that has no claims end.
func (p *Planner) suppose(ended []*state.Claim, unheld []*state.Resource) (restore func()) {
	ledgers := map[index.Row]*capacity.Ledger{}
	var rows []index.Row
	touch := func(r *state.Resource) {
		if ledgers[r.Row] == nil {
			ledgers[r.Row], rows = r.Ledger, append(rows, r.Row)
		}
	}
	outer := p.unheld
	p.unheld = map[index.Row]bool{}
	maps.Copy(p.unheld, outer)
	for _, r := range unheld {
		touch(r)
		p.unheld[r.Row] = true
	}
	for _, c := range ended {
		r := p.State.Resource(c.Resource)
		touch(r)
		ledgers[r.Row] = ledgers[r.Row].Return(c.Share)
		p.books.Book(c.Cost, -1)
	}
	show := func(r *state.Resource, l *capacity.Ledger) {
		if r.SetAside == "" {
			p.Remaining().Set(r.Row, index.Resource{Name: r.Name, Ledger: l, Free: p.available(r.Row) && l.Open()})
		}
	}
	for _, row := range rows {
		show(p.State.ResourceAt(row), ledgers[row])
	}
	return func() {
		p.unheld = outer
		for _, row := range rows {
			r := p.State.ResourceAt(row)
			show(r, r.Ledger)
		}
		for _, c := range ended {
			p.books.Book(c.Cost, 1)
		}
	}
}

// available reports whether a resource takes new claims if it has room, as things are supposed to be.
func (p *Planner) available(row index.Row) bool {
	r := p.State.ResourceAt(row)
	return r.Available() || p.unheld[row] && !r.Cordoned && !r.PassedOver
}

// openHolds supposes that some claims have ended, and that the room promised to some requests is theirs to take.
func (p *Planner) openHolds(ended []*state.Claim, holders ...*state.Request) (restore func()) {
	var held []*state.Resource
	var restores []func()
	for _, r := range holders {
		if r.Holds != "" {
			held, restores = append(held, p.State.AllHeldBy(r)...), append(restores, p.ignorePromise(r))
		}
	}
	if len(held)+len(ended) > 0 {
		restores = append(restores, p.suppose(ended, held))
	}
	return func() {
		for _, restore := range restores {
			restore()
		}
	}
}

// endingOn returns the claims whose end the request that holds a resource waits for.
func (p *Planner) endingOn(held *state.Resource) []*state.Claim {
	claims := slices.Collect(p.State.ClaimsOn(held))
	if held.Hold.Weight == 0 {
		return claims
	}
	return slices.DeleteFunc(claims, func(c *state.Claim) bool { return c.EndsAt.IsZero() })
}

// endingFor returns the claims whose end some requests wait for, on the resources that they hold and elsewhere.
func (p *Planner) endingFor(holders ...*state.Request) []*state.Claim {
	var ending []*state.Claim
	for _, r := range holders {
		for _, held := range p.State.AllHeldBy(r) {
			ending = append(ending, p.endingOn(held)...)
		}
		ending = append(ending, p.State.VictimsOf(r)...)
	}
	slices.SortFunc(ending, byID)
	return slices.Compact(ending)
}

func byID(a, b *state.Claim) int { return cmp.Compare(a.ID, b.ID) }
