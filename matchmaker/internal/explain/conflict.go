package explain

import (
	"cmp"
	"math/bits"
	"slices"
)

// Conflicts are sought among as many groups as a set can hold: those that turn most away.
const (
	setSize      = 64
	maxBlockers  = 5
	maxConflicts = 2
	// greedySeeds is how many groups a search for a large conflict is started from.
	greedySeeds = 8
)

// A set has a bit for each suspect.
type set = uint64

// conflicts returns minimal sets of groups that no row passes, smallest first.
func (s *survey) conflicts() [][]*group {
	suspects := s.suspects()
	fails := make([]set, s.examined)
	for i, g := range suspects {
		for _, row := range g.rows {
			fails[row] |= 1 << i
		}
	}
	slices.Sort(fails)
	var found [][]*group
	for _, conflict := range hittingSets(slices.Compact(fails), len(suspects)) {
		var groups []*group
		for _, g := range s.groups {
			if i := slices.Index(suspects, g); i >= 0 && conflict&(1<<i) != 0 {
				groups = append(groups, g)
			}
		}
		found = append(found, groups)
	}
	return found
}

// suspects leaves out a group of the others that only echoes a clause of the
// subject, as TARGET.RequestMemory <= Memory does TARGET.Memory >= RequestMemory.
func (s *survey) suspects() []*group {
	own := map[string]*group{}
	var suspects []*group
	for _, g := range s.groups {
		if g.own && len(g.rows) > 0 {
			own[g.topic] = g
		}
		if echoed := own[g.topic]; len(g.rows) > 0 && (g.own || echoed == nil || !covers(echoed.rows, g.rows)) {
			suspects = append(suspects, g)
		}
	}
	slices.SortStableFunc(suspects, byRefusals)
	return suspects[:min(len(suspects), setSize)]
}

func covers(all, some []int32) bool {
	return !slices.ContainsFunc(some, func(row int32) bool { _, found := slices.BinarySearch(all, row); return !found })
}

// hittingSets returns minimal sets of the first n bits that share one with each of fails.
func hittingSets(fails []set, n int) []set {
	hits := func(candidate set) bool {
		return !slices.ContainsFunc(fails, func(f set) bool { return f&candidate == 0 })
	}
	var blockers, conflicts []set
	var rest set
	for i := range n {
		if hits(1 << i) {
			blockers = append(blockers, 1<<i)
		} else {
			rest |= 1 << i
		}
	}
	blockers = blockers[:min(len(blockers), maxBlockers)]
	if !hits(rest) {
		return blockers
	}
	wanted := max(maxConflicts-len(blockers), 1)
	for i := range n {
		for j := range i {
			if pair := set(1<<i | 1<<j); pair&^rest == 0 && len(conflicts) < wanted && hits(pair) {
				conflicts = append(conflicts, pair)
			}
		}
	}
	if len(conflicts) > 0 {
		return append(blockers, conflicts...)
	}
	for seed := range min(n, len(blockers)+greedySeeds) {
		conflict := grow(fails, rest&(1<<seed), rest)
		for i := n - 1; i >= 0; i-- {
			if without := conflict &^ (1 << i); without != conflict && hits(without) {
				conflict = without
			}
		}
		conflicts = append(conflicts, conflict)
	}
	return append(blockers, slices.MinFunc(conflicts, func(a, b set) int { return cmp.Compare(bits.OnesCount64(a), bits.OnesCount64(b)) }))
}

// grow adds the allowed bit that hits most of what is not yet hit, until all is.
func grow(fails []set, chosen, allowed set) set {
	for {
		var gains [setSize]int
		for _, f := range fails {
			if f&chosen == 0 {
				for f &= allowed; f != 0; f &= f - 1 {
					gains[bits.TrailingZeros64(f)]++
				}
			}
		}
		best := slices.Max(gains[:])
		if best == 0 {
			return chosen
		}
		chosen |= 1 << slices.Index(gains[:], best)
	}
}
