package explain

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

const (
	maxSuggestions = 3
	// maxCounts bounds how often the pool is matched for one survey.
	maxCounts = 6
	// maxNearMisses is how many near misses are repaired, and maxRounds how often each is looked at again.
	maxNearMisses = 24
	maxRounds     = 6
	maxEdits      = 8
	// fartherRows is how many rows are looked at besides those that fail fewest topics.
	fartherRows = 500
)

// A draft is the subject with some edits.
type draft struct {
	ad    *classad.Ad
	edits []*edit
	// clauses are those that the edits were made for.
	clauses []*classad.Expr
}

func (d draft) with(e *edit) draft {
	d.ad = e.apply(d.ad)
	if e.old == nil && slices.ContainsFunc(d.edits, func(earlier *edit) bool { return earlier.attribute.Is(e.attribute) }) {
		// The value that it replaces comes from an earlier edit, and the user never wrote it.
		copied := *e
		copied.from = ""
		e = &copied
	}
	d.edits = append(slices.DeleteFunc(slices.Clone(d.edits), func(earlier *edit) bool {
		return e.old == nil && earlier.attribute.Is(e.attribute) || earlier.old != nil && e.old != nil && earlier.to == e.old
	}), e)
	return d
}

func (d draft) cost() (sum float64) {
	for _, e := range d.edits {
		sum += e.cost
	}
	return sum
}

// outdoes reports whether d, which costs no more, makes another draft not worth showing:
// that changes all that d does, or throws away a clause that d mends.
func (d draft) outdoes(other draft) bool {
	for _, e := range other.edits {
		if e.to == nil && slices.Contains(d.clauses, e.old) {
			return true
		}
	}
	return !slices.ContainsFunc(d.edits, func(e *edit) bool {
		return !slices.ContainsFunc(other.edits, func(o *edit) bool { return o.attribute.Is(e.attribute) && o.old == e.old })
	})
}

// propose corrects the mistakes, and goes on to change values only if that is not enough.
func (s *survey) propose(mistakes []mistake) []proposal {
	base := draft{ad: s.Subject}
	defer func(subject *classad.Ad) { s.Subject = subject }(s.Subject)
	corrected, reordered := base, base
	for _, m := range mistakes {
		if m.fix != nil {
			corrected = corrected.with(m.fix)
		}
		if m.spoiled.spoils != nil && !m.spoiled.home.IsZero() {
			reordered = reordered.with(swap(m.spoiled))
		}
	}
	if len(corrected.edits) > 0 {
		if found := s.confirm([]draft{corrected, reordered}); len(found) > 0 {
			return found
		}
		s.Subject = corrected.ad
		if found := s.confirm(s.survey().repairs(corrected)); len(found) > 0 {
			return found
		}
		s.Subject = base.ad
	}
	return s.confirm(s.repairs(base))
}

// confirm has the best drafts matched, and keeps those that could get a claim.
func (p *probe) confirm(drafts []draft) []proposal {
	slices.SortStableFunc(drafts, func(a, b draft) int { return cmp.Compare(a.cost(), b.cost()) })
	var kept []proposal
	counts := 0
	for _, d := range drafts {
		if len(kept) == maxSuggestions || counts == maxCounts || counts > 0 && p.spent() || len(kept) > 0 && d.cost() > kept[0].cost()+costRemove {
			break
		}
		if len(d.edits) == 0 || slices.ContainsFunc(kept, func(k proposal) bool { return k.outdoes(d) }) || d.ad.Validate() != nil {
			continue
		}
		trial := p.Try(d.ad)
		p.budget -= trial.Steps
		counts++
		if trial.RunsNow || trial.Matches > 0 && !trial.TooLarge && !p.onlyFree {
			kept = append(kept, proposal{d, trial})
		}
	}
	return kept
}

func (p proposal) suggestion() Suggestion {
	d, s := p.draft, Suggestion{Matches: p.Matches, Free: p.Free, RunsNow: p.RunsNow}
	var summaries []string
	for _, e := range d.edits {
		summaries = append(summaries, e.summary+e.from)
		if !slices.ContainsFunc(s.Set, func(a classad.Attribute) bool { return a.Name.Is(e.attribute) }) {
			s.Set = append(s.Set, classad.Attribute{Name: e.attribute, Expr: d.ad.Lookup(e.attribute)})
		}
	}
	s.Summary = strings.Join(summaries, ", and ")
	return s
}

// A nearMiss is a row that nearly matches, and the way in which it could.
type nearMiss struct {
	row int
	way way
	gap float64
}

// repairs returns drafts that each make some row match. The survey is that of base.
func (s *survey) repairs(base draft) []draft {
	reserve := s.budget / 2
	s.budget -= reserve
	nearMisses := s.nearMisses()
	s.budget = max(s.budget, 0) + reserve
	var drafts []draft
	for _, l := range nearMisses[:min(len(nearMisses), maxNearMisses)] {
		if d, ok := s.repair(base, l); ok {
			drafts = append(drafts, d)
		}
	}
	s.Subject = base.ad
	return drafts
}

// nearMisses returns the nearest row for each combination of topics that could be flipped, nearest first.
func (s *survey) nearMisses() []nearMiss {
	needs := make([]int, s.examined)
	rows := make([]int, s.examined)
	for row := range rows {
		rows[row] = row
		for i := range s.failuresOf(row) {
			if !echoes(s.failuresOf(row), i) {
				needs[row]++
			}
		}
	}
	rows = slices.DeleteFunc(rows, func(row int) bool { return !s.mayBeNearMiss(row) })
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(needs[a], needs[b]) })
	var nearMisses []nearMiss
	byTopics := map[string]int{}
	var key []byte
	fewest, farther := 0, 0
	for _, row := range rows {
		if fewest > 0 && needs[row] > fewest || needs[row] == 0 {
			farther++
		}
		if farther > fartherRows || s.spent() {
			break
		}
		short := s.shortfall(row)
		for _, w := range s.waysOf(row) {
			fewest = cmp.Or(fewest, needs[row])
			l := nearMiss{row: row, way: w}
			key = key[:0]
			// A row on which the subject would not fit needs another change, and is a near miss of another kind.
			if short != nil {
				l.gap, key = shortGap(short), append(key, short.Name...)
			}
			for _, leaf := range w {
				l.gap += 1 + s.gap(leaf)
				if key = append(append(key, s.mention(leaf.expr).topic...), 0); leaf.clause.side == s.Side {
					key = binary.LittleEndian.AppendUint64(key, leaf.clause.expr.Hash())
				}
			}
			if i, seen := byTopics[string(key)]; !seen {
				byTopics[string(key)], nearMisses = len(nearMisses), append(nearMisses, l)
			} else if l.gap < nearMisses[i].gap {
				nearMisses[i] = l
			}
		}
	}
	slices.SortStableFunc(nearMisses, func(a, b nearMiss) int { return cmp.Compare(a.gap, b.gap) })
	return nearMisses
}

// echoes reports whether a failure of the other ad's has the topic of one of the subject's.
func echoes(failures []*form, i int) bool {
	g := failures[i].group
	return !g.own && slices.ContainsFunc(failures[:min(i, maxEdits)], func(f *form) bool { return f.group.own && f.group.topic == g.topic })
}

// waysOf returns the ways in which a row could come to match. There are none if
// it fails a clause of its own that does not look at the subject.
func (s *survey) waysOf(row int) []way {
	s.bind(row)
	failures := s.failuresOf(row)
	if len(failures) > 2*maxEdits {
		return nil
	}
	for i, f := range failures {
		if !f.group.own && !echoes(failures, i) && !s.reads(s.Side, s.theirs(), f.expr) {
			return nil
		}
	}
	ways := []way{nil}
	for i, f := range failures {
		if !echoes(failures, i) {
			ways = product(ways, s.ways(&f.clause))
		}
	}
	return ways
}

// repair flips the leaves of a near miss, then whatever else its row fails, and then the amounts that do not fit there.
func (s *survey) repair(d draft, l nearMiss) (draft, bool) {
	ways := []way{l.way}
	for range maxRounds {
		flipped, before := false, d
		for _, w := range ways {
			if next, ok := s.flipAll(before, l.row, w); ok && (!flipped || next.cost() < d.cost()) {
				d, flipped = next, true
			}
			if flipped && d.cost() < costIdentity {
				break
			}
		}
		if !flipped || len(d.edits) > maxEdits || s.spent() {
			break
		}
		s.Subject = d.ad
		s.bind(l.row)
		failed := s.failing()
		if len(failed) > 0 {
			ways = s.ways(&failed[0])
			continue
		}
		short := s.shortfall(l.row)
		if short == nil {
			return d, true
		}
		e := s.shrink(short)
		if e == nil {
			break
		}
		d, ways = d.with(e), []way{nil}
	}
	return d, false
}

// flipAll returns a draft in which each leaf of a way holds.
func (s *survey) flipAll(d draft, row int, w way) (draft, bool) {
	s.Subject = d.ad
	s.bind(row)
	for _, l := range w {
		own := l.clause.side == s.Side
		if s.holds(l) || own && slices.ContainsFunc(d.edits, func(e *edit) bool { return e.old == l.clause.expr }) {
			continue
		}
		e := s.flip(l)
		if own && (e == nil || e.cost >= costRemove) {
			e = s.giveUp(l)
		}
		if e == nil {
			return d, false
		}
		d = d.with(e)
		if e.to != nil {
			d.clauses = append(slices.Clip(d.clauses), l.clause.expr)
		}
		s.Subject = d.ad
		s.bind(row)
	}
	return d, true
}
