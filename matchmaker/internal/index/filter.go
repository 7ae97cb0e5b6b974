package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// verdicts are those of one conjunct, for the rows that have needed one.
type verdicts struct {
	known, failed bitmap
	// spent is the work that has gone into them a few rows at a time, counted in rows.
	spent int
}

func (v *verdicts) clear() {
	clear(v.known)
	clear(v.failed)
}

// A test is a conjunct, and what is remembered of it for the request in hand.
type test struct {
	source
	// leaf is as far as the request has been followed down the tree of memos.
	leaf *node
	memo *memo
}

// members returns the rows that a test applies to, or nil for all.
func (t *test) members() bitmap {
	if t.family == nil {
		return nil
	}
	return t.family.members
}

// scratch is memory that one query after another uses.
type scratch struct {
	tests     []test
	relevant  []*test
	conjuncts []*classad.Expr
	rows      []Row
	defs      []*classad.Expr
	survivors survivors
	changed   []Row
	leading   []Row
	cursors   []cursor
	variants  []int32
	alive     bitmap
	marks     bitmap
	// doubtful holds rows for which some conjunct cannot be judged apart from the rest.
	doubtful []Row
	ranking  rankScratch
}

// recallAll removes the rows that are known to fail some test, and leaves the tests for [Searcher.applyAll].
func (x *Searcher) recallAll(tests []test, alive *survivors) {
	s := &x.scratch
	s.relevant = s.relevant[:0]
	for i := 0; i < len(tests) && !alive.empty(); i++ {
		if t := &tests[i]; t.family == nil || alive.intersects(t.family.members) {
			x.recall(t, alive)
			s.relevant = append(s.relevant, t)
		}
	}
}

// applyAll removes the rows that do not match the request in hand, from among those that [Searcher.recallAll] has left.
func (x *Searcher) applyAll(alive *survivors) {
	s := &x.scratch
	s.doubtful = s.doubtful[:0]
	// Verdicts are kept only once they have been wanted twice, as many never are.
	// Those are worked out first, and so for the most rows.
	for _, fresh := range []bool{false, true} {
		for _, t := range s.relevant {
			if (t.memo.verdicts == nil) == fresh && !alive.empty() && !x.halted() {
				x.apply(t, alive)
			}
		}
	}
	s.rows = alive.appendRows(s.rows[:0], x.plan.loose, nil)
	x.walk(s.rows, alive.bitmap)
	for _, row := range s.doubtful {
		if alive.has(row) && (x.halted() || !x.bind(row).Matches()) {
			alive.remove(row)
		}
	}
}

// batchCost is what it takes to start a batch, counted in rows.
const batchCost = 48

// applyAhead comes between [Searcher.recallAll] and calls of [Searcher.applyAll] for a few rows each.
// It finishes each test that would cost no more for all the rows than it has cost piecemeal.
func (x *Searcher) applyAhead(alive *survivors) {
	s := &x.scratch
	unfinished := s.relevant[:0]
	for _, t := range s.relevant {
		if v := t.memo.verdicts; v != nil && !x.halted() && alive.countWithin(t.members(), v.known) <= v.spent {
			s.doubtful = s.doubtful[:0]
			if x.apply(t, alive); len(s.doubtful) == 0 {
				continue
			}
		}
		unfinished = append(unfinished, t)
	}
	s.relevant = unfinished
}

// appendTests lists the conjuncts of both sides.
func (x *Searcher) appendTests(tests []test) []test {
	s := &x.scratch
	s.conjuncts = split(s.conjuncts[:0], func(name classad.Name) *classad.Expr {
		x.noteRequest(x.columns.named(name))
		return x.request.ad.Lookup(name)
	})
	if x.options.Mirrored {
		x.noteRequest(&x.columns.conditions)
		if conditions := x.request.Conditions; conditions != nil {
			s.conjuncts = append(s.conjuncts, conditions.Operands()...)
		}
	}
	tests = slices.Grow(tests, len(s.conjuncts)+len(x.plan.families))
	for _, conjunct := range s.conjuncts {
		tree, _ := x.memos.conjuncts.find(conjunct, nil)
		tests = append(tests, test{source: source{side: pairing.Left, expr: conjunct}, leaf: tree})
	}
	for _, f := range x.plan.families {
		tests = append(tests, test{source: source{side: pairing.Right, family: f}, leaf: f.memos})
	}
	return tests
}

// recall finds a test's memo, and removes the rows that are known to fail it.
func (x *Searcher) recall(t *test, alive *survivors) {
	if t.memo == nil || t.memo.leaf != t.leaf {
		t.memo = x.lookupForClass(t.leaf)
		t.leaf = t.memo.leaf
	}
	m := t.memo
	if x.dependOn(m); m.wanted {
		x.catchUp(m)
		alive.subtract(m.verdicts.failed)
	}
	m.wanted = true
}

// catchUp drops the verdicts that changes have outdated.
func (x *Searcher) catchUp(m *memo) {
	changes, ok := x.missed(m)
	switch {
	case m.verdicts == nil:
		both := make(bitmap, 2*len(x.live))
		m.verdicts = &verdicts{known: both[:len(x.live)], failed: both[len(x.live):]}
		x.memos.bytes[verdictLevel] += 8 * len(both)
	case !ok:
		m.verdicts.clear()
	default:
		for _, c := range changes {
			if c.topics&m.topics != 0 {
				m.verdicts.known.remove(c.row)
				m.verdicts.failed.remove(c.row)
			}
		}
	}
}

// apply evaluates a conjunct for the living rows that have no verdict yet.
func (x *Searcher) apply(t *test, alive *survivors) {
	s, v := &x.scratch, t.memo.verdicts
	var known bitmap
	if v != nil {
		known = v.known
	}
	if s.rows = alive.appendRows(s.rows[:0], t.members(), known); len(s.rows) == 0 {
		return
	}
	if v != nil && alive.some {
		v.spent += batchCost + len(s.rows)
	} else if v != nil {
		v.spent = max(v.spent-len(s.rows), 0)
	}
	x.startRecording(t.memo, verdictLevel)
	doubts := len(s.doubtful)
	x.evaluate(t.source, s.rows, func(rows []Row, out *vector, r result) {
		x.judge(rows, out, r)
		// The rows are mostly in order, so they are entered a word at a time.
		for i := 0; i < len(rows); {
			var judged, passed uint64
			word := rows[i] >> 6
			for ; i < len(rows) && rows[i]>>6 == word; i++ {
				judged |= 1 << (rows[i] & 63)
				passed |= uint64(out.ints[uint8(i)]) << (rows[i] & 63)
			}
			if alive.bitmap[word] &^= judged &^ passed; v != nil {
				v.known[word] |= judged
				v.failed[word] |= judged &^ passed
			}
		}
	})
	x.recording.memos[verdictLevel] = nil
	for _, row := range s.doubtful[doubts:] {
		if v != nil {
			v.known.remove(row)
		}
	}
}

// judge moves a conjunct's result into the vector's ints. Doubtful rows pass for now.
func (x *Searcher) judge(rows []Row, out *vector, r result) {
	out.truths(everyPosition[:len(rows)], r)
	for i := 0; x.batch.doubts && i < len(rows); i++ {
		if x.batch.doubted[i] {
			x.scratch.doubtful, out.ints[i] = append(x.scratch.doubtful, rows[i]), 1
		}
	}
}
