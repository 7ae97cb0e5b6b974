package gang

import (
	"maps"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Held is what a member was bound to.
type Held struct {
	// Own names one of the gang's resources. Otherwise Row is in the pool, unless it is Lost.
	Own    string
	Row    index.Row
	Lost   bool
	Choice classad.Value
	// Share and Cost are those of a claim that is still in the pool's books.
	Share *capacity.Share
	Cost  share.Cost
}

type hold struct {
	Held
	site *site
}

func (h *hold) distance(w way) int {
	if h.Choice.IsUndefined() || w.choice.Equal(h.Choice) {
		return 0
	}
	return 1
}

// lend gives the search the room that the gang's held claims take, and returns how to give it back.
func (s *search) lend(ownRows map[string]index.Row) (restore func()) {
	var lent []*hold
	for _, m := range s.tree.Members {
		held, ok := s.options.Held[m.Name]
		if !ok {
			continue
		}
		for g := m.guard; g.choice != nil; g = g.choice.guard {
			s.before[g.choice.id] = g.index
		}
		if row, ok := ownRows[held.Own]; ok {
			s.holds[m.id] = &hold{held, s.site(s.own, row)}
		} else if held.Own == "" && !held.Lost {
			s.holds[m.id] = &hold{held, s.site(s.pool.Index, held.Row)}
		}
	}
	// Even a member that has left the gang gives its room back.
	for _, held := range slices.AppendSeq(slices.Clip(s.options.Lent), maps.Values(s.options.Held)) {
		if held.Share != nil {
			h := &hold{held, s.site(s.pool.Index, held.Row)}
			h.site.base = h.site.base.Return(*h.Share)
			s.pool.Accounts.Book(h.Cost, -1)
			lent = append(lent, h)
		}
	}
	slices.SortFunc(lent, func(a, b *hold) int { return int(a.Row - b.Row) })
	for _, h := range lent {
		h.site.set(h.site.base)
	}
	// What cannot stay wherever the others are is lost, and moving it costs nothing.
	for _, m := range s.tree.Members {
		if h := s.holds[m.id]; h != nil && !m.opaque && !s.couldStay(m, h) {
			s.holds[m.id] = nil
		}
	}
	return func() {
		for _, h := range lent {
			h.site.set(h.site.original)
			s.pool.Accounts.Book(h.Cost, 1)
		}
	}
}

func (s *search) unsound() map[string]bool {
	names := map[string]bool{}
	for name, held := range s.options.Held {
		if m := s.tree.byName[name]; held.Own == "" && (m == nil || s.holds[m.id] == nil) {
			names[name] = true
		}
	}
	return names
}

func (s *search) couldStay(m *Member, h *hold) bool {
	return !s.options.Avoid[m.Name][h.site.name] && slices.ContainsFunc(s.ways(s.relaxed(m), h.site.base), func(w way) bool {
		_, fits := s.fits(w.ad, h.site.base)
		return fits && (h.site.available || h.Share != nil) || s.keeps(w.ad, h)
	})
}

// moveFewest looks for a solution that swaps no branch, and then for one that moves fewer members.
func (s *search) moveFewest(best *solution) *solution {
	m := mode{moves: math.MaxInt, frozen: true}
	if same, _ := s.attempt(m); same != nil {
		best = same
	} else {
		m.frozen = false
	}
	for m.moves = 0; m.moves < best.moves && !s.halted(); m.moves++ {
		if fewer, _ := s.attempt(m); fewer != nil {
			return fewer
		}
	}
	return best
}

// heldOutside counts the held members that taking a branch gives up.
func (s *search) heldOutside(b branch) int {
	had, count := s.before[b.choice.id], 0
	if had == undecided || had == b.index {
		return 0
	}
	for _, m := range s.tree.Members {
		if s.holds[m.id] != nil && m.within(branch{b.choice, had}) {
			count++
		}
	}
	return count
}
