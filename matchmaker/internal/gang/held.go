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
		} else if h != nil && h.Share != nil {
			h.site.heldBy = append(h.site.heldBy, m)
		}
	}
	return func() {
		for _, h := range lent {
			h.site.set(h.site.original)
			s.pool.Accounts.Book(h.Cost, 1)
		}
	}
}

// hasClaim reports whether a member holds a claim that may stay.
func (s *search) hasClaim(m *Member) bool { return s.holds[m.id] != nil && s.holds[m.id].Share != nil }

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

// sparingHeld returns a new claim's share with other devices than those of the members that are yet
// to be placed, if there are others. Those members can then keep their claims.
func (s *search) sparingHeld(p *Placement) capacity.Share {
	l := p.site.ledger
	for _, m := range p.site.heldBy {
		if m != p.Member && s.placed[m.id] == nil {
			l = l.Take(*s.holds[m.id].Share)
		}
	}
	if l == p.site.ledger {
		return p.Share
	}
	defer s.pair(p.Request, p.site.ledger)
	if spared, short := l.Fit(s.pair(p.Request, l)); short == nil && spared.SameAmounts(p.Share) {
		return spared
	}
	return p.Share
}

// couldClaimAgain reports whether a member's held claim is one that it could also be given anew.
func (s *search) couldClaimAgain(m *Member, h *hold) bool {
	anew, fits := s.fits(s.relaxed(m), h.site.base)
	return fits && h.site.available && anew.SameAmounts(*h.Share) && (anew.Whole || h.site.original.Open())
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
