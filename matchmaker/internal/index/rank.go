package index

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// The keys that order matches, most significant first.
const (
	PreRank = iota
	RequestRank
	ResourceRank
	PostRank
	keys
)

// A Candidate is a resource that matches.
type Candidate struct {
	Row  Row
	Name string
	Keys [keys]float64
	// fit, in a ranking, remembers [Searcher.Fits].
	fitKnown, fits bool
}

// Compare puts the better of two candidates first: higher keys, then the lesser name.
func (c Candidate) Compare(other Candidate) int {
	for k, key := range c.Keys {
		if key != other.Keys[k] {
			return cmp.Compare(other.Keys[k], key)
		}
	}
	return strings.Compare(c.Name, other.Name)
}

// A ranking is the best of a class's matches, in order. Sorting them all would be
// wasted, as most classes take only the first few.
type ranking struct {
	// best ends with the very best, which is the one that comes and goes.
	best []Candidate
	// Unless best is complete, it has just the matches as good as bound. If there
	// is no bound either, it has none.
	complete, bounded bool
	bound             Candidate
	// size is how many the last refill sought, and ordered says that it had an [order] to go by.
	size    int
	ordered bool
	// holds has at least the rows of best. It is nil until best has been longer than mostScanned.
	holds bitmap
}

// mostScanned is the longest ranking that is read from end to end after each change.
const mostScanned = 256

func (r *ranking) reset() { r.best, r.complete, r.bounded = r.best[:0], false, false }

func worstFirst(a, b Candidate) int { return b.Compare(a) }

// place returns how many of best are worse than a candidate, and whether it is there itself.
func (r *ranking) place(c Candidate) (int, bool) {
	if n := len(r.best); n == 0 || worstFirst(r.best[n-1], c) < 0 {
		return n, false
	}
	return slices.BinarySearchFunc(r.best, c, worstFirst)
}

func (r *ranking) drop(row Row) {
	if r.holds != nil {
		if !r.holds.has(row) {
			return
		}
		r.holds.remove(row)
	}
	for i := len(r.best) - 1; i >= 0; i-- {
		if r.best[i].Row == row {
			r.best = slices.Delete(r.best, i, i+1)
			return
		}
	}
}

// dropChanged drops the rows that have just left the matches. They are mostly among the
// very best, so it reads a long ranking only as far as the last of them.
func (r *ranking) dropChanged(changed []Row, matches bitmap) {
	left := func(c Candidate) bool { return !matches.has(c.Row) }
	start := 0
	if r.holds != nil {
		held := 0
		for _, row := range changed {
			held += int(r.holds.bit(row))
			r.holds.remove(row)
		}
		for start = len(r.best); held > 0 && start > 0; start-- {
			if left(r.best[start-1]) {
				held--
			}
		}
	}
	r.best = r.best[:start+len(slices.DeleteFunc(r.best[start:], left))]
}

// noteHeld adds rows that have entered the ranking to holds.
func (r *ranking) noteHeld(candidates ...Candidate) {
	for i := 0; r.holds != nil && i < len(candidates); i++ {
		r.holds.add(candidates[i].Row)
	}
}

// mostAdmitted is how many changed rows are cheaper to test and put in their places than
// to start a ranking again, which takes a pass over the whole pool.
func (x *Searcher) mostAdmitted() int { return 64 + x.capacity()/64 }

// admit ranks rows that have come to match.
func (x *Searcher) admit(r *ranking, rows []Row) {
	if len(rows) > x.mostAdmitted() {
		r.reset()
	}
	if len(rows) == 0 || !r.complete && !r.bounded {
		return
	}
	s := &x.scratch.ranking
	s.candidates = x.appendCandidates(s.candidates[:0], rows)
	for _, c := range s.candidates {
		if r.complete || c.Compare(r.bound) <= 0 {
			i, _ := r.place(c)
			r.best = slices.Insert(r.best, i, c)
			r.noteHeld(c)
		}
	}
	if len(r.best) > 2*r.size+x.mostAdmitted() {
		r.best = slices.Delete(r.best, 0, len(r.best)-r.size)
		r.complete, r.bounded, r.bound = false, true, r.best[0]
	}
}

// refill ranks more of a class's matches than were ranked before.
func (x *Searcher) refill(c *class) {
	// Without an order each refill looks at all the matches, so there should be few.
	growth := 32
	if c.ordered {
		growth = 6
	}
	switch {
	case c.bounded:
		x.rankBest(c, max(min(growth*c.size, 128+x.capacity()/64), 4*len(c.best)))
	case c.ordered:
		x.rankBest(c, max(c.size/growth, 1))
	default:
		x.rankBest(c, max(c.size, 1))
	}
}

// rankBest makes a ranking of so many of a class's matches.
func (x *Searcher) rankBest(c *class, size int) {
	rows, all := x.leading(c, size)
	c.size, c.complete = size, all && len(rows) <= size
	before := cap(c.best)
	c.best = x.appendCandidates(c.best[:0], x.shortlist(rows, size))
	x.memos.bytes[classLevel] += (cap(c.best) - before) * int(unsafe.Sizeof(Candidate{}))
	slices.SortFunc(c.best, worstFirst)
	if c.holds == nil && len(c.best) > mostScanned {
		c.holds = x.newBitmap()
		x.memos.bytes[classLevel] += x.capacity() / 8
	}
	clear(c.holds)
	c.noteHeld(c.best...)
	if c.bounded = len(c.best) > 0; c.bounded {
		c.bound = c.best[0]
	}
}

type rankScratch struct {
	candidates   []Candidate
	chosen       []Row
	costs, least []float64
	names, first []string
}

// keySource returns how to evaluate a key, or false if it is the same for every row.
func (x *Searcher) keySource(key int) (source, bool) {
	s := source{side: pairing.Right}
	switch rank := x.columns.named(pairing.Rank); key {
	case PreRank:
		s.expr = x.options.PreRank
	case RequestRank:
		x.noteRequest(rank)
		s.side, s.expr = pairing.Left, x.definition(rank)
	case ResourceRank:
		s.attribute = rank
		return s, true
	default:
		s.expr = x.options.PostRank
	}
	return s, s.expr != nil && !isConstant(s.expr)
}

// shortlist returns the best n rows, in no order. It evaluates each key only for
// the rows that the keys before it leave tied for the last place.
func (x *Searcher) shortlist(tied []Row, n int) []Row {
	s := &x.scratch.ranking
	s.chosen = s.chosen[:0]
	for key := 0; key < keys && len(s.chosen)+len(tied) > n; key++ {
		src, varies := x.keySource(key)
		if !varies {
			continue
		}
		costs := x.rankCosts(src, tied)
		if x.halted() {
			return nil
		}
		s.chosen, tied = cut(s.chosen, tied, costs, nthLeast(costs, n-len(s.chosen), &s.least))
	}
	if len(s.chosen)+len(tied) > n {
		s.chosen, tied = x.cutByName(s.chosen, tied, n-len(s.chosen))
	}
	s.chosen = append(s.chosen, tied...)
	return s.chosen
}

// rankCosts evaluates a key for the rows, negated so that less is better.
func (x *Searcher) rankCosts(key source, rows []Row) []float64 {
	s := &x.scratch.ranking
	s.costs = s.costs[:0]
	x.evaluate(key, rows, func(rows []Row, out *vector, r result) {
		out.ranks(everyPosition[:len(rows)], r)
		for _, rank := range out.reals[:len(rows)] {
			s.costs = append(s.costs, -rank)
		}
	})
	return s.costs
}

// cut chooses the rows whose cost is below the last place's, and keeps those that equal it.
func cut[T float64 | string](chosen, rows []Row, costs []T, last T) (_, tied []Row) {
	tied = rows[:0]
	for i, cost := range costs {
		if cost > last {
			continue
		}
		if cost < last {
			chosen = append(chosen, rows[i])
		} else {
			tied = append(tied, rows[i])
		}
	}
	return chosen, tied
}

// nthLeast returns the value that would be nth, from 1, if the values were sorted.
func nthLeast[T float64 | string](values []T, n int, buffer *[]T) T {
	if n == 1 {
		return slices.Min(values)
	}
	*buffer = append((*buffer)[:0], values[:n]...)
	kept := *buffer
	bar := slices.Max(kept)
	for _, v := range values[n:] {
		if v >= bar {
			continue
		}
		if kept = append(kept, v); len(kept) == 2*n {
			slices.Sort(kept)
			kept, bar = kept[:n], kept[n-1]
		}
	}
	slices.Sort(kept)
	*buffer = kept
	return kept[n-1]
}

// appendCandidates evaluates every key for the rows.
func (x *Searcher) appendCandidates(candidates []Candidate, rows []Row) []Candidate {
	first := len(candidates)
	candidates = slices.Grow(candidates, len(rows))
	for _, row := range rows {
		candidates = append(candidates, Candidate{Row: row, Name: x.resources[row].name})
	}
	for key := range keys {
		src, _ := x.keySource(key)
		if src.expr == nil && src.attribute == nil {
			continue
		}
		next := first
		x.evaluate(src, rows, func(rows []Row, out *vector, r result) {
			out.ranks(everyPosition[:len(rows)], r)
			for _, rank := range out.reals[:len(rows)] {
				candidates[next].Keys[key] = rank
				next++
			}
		})
	}
	return candidates
}
