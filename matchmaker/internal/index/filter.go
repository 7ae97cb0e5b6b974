package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/pairing"
)

// verdicts are those of one conjunct, for the rows that have needed one.
type verdicts struct {
	known, failed bitmap
}

// A test is a conjunct, and what is remembered of it for the request in hand.
type test struct {
	source
	memo *memo
}

// scratch is memory that one query after another uses.
type scratch struct {
	tests     []test
	conjuncts []*classad.Expr
	rows      []Row
	changed   []Row
	walkers   []walker
	variants  []int32
	alive     bitmap
	marks     bitmap
	// doubtful holds rows for which some conjunct cannot be judged apart from the rest.
	doubtful []Row
	ranking  rankScratch
}

// filter removes the rows that do not match the request in hand.
func (x *Index) filter(alive bitmap) {
	s := &x.scratch
	s.doubtful = s.doubtful[:0]
	tests := x.tests(alive)
	// Verdicts are kept only once they have been wanted twice, as many never are.
	// Those are worked out first, and so for the most rows.
	for _, fresh := range []bool{false, true} {
		for _, t := range tests {
			if (t.memo.verdicts == nil) == fresh && !x.halted() {
				x.apply(t, alive)
			}
		}
	}
	s.rows = alive.appendRows(s.rows[:0], x.plan.loose, nil)
	x.walk(s.rows, alive)
	for _, row := range s.doubtful {
		if alive.has(row) && (x.halted() || !x.bind(row).Matches()) {
			alive.remove(row)
		}
	}
}

// tests lists the conjuncts of both sides, and removes the rows that they are known to fail.
func (x *Index) tests(alive bitmap) []test {
	s := &x.scratch
	s.tests = s.tests[:0]
	add := func(src source, tree *node) {
		m := x.lookup(tree, verdictLevel)
		s.tests = append(s.tests, test{src, m})
		x.inherit(m)
		if m.wanted {
			x.catchUp(m)
			alive.subtract(m.verdicts.failed)
		}
		m.wanted = true
	}
	s.conjuncts = split(s.conjuncts[:0], func(name classad.Name) *classad.Expr {
		x.noteRequest(x.columns.named(name))
		return x.request.ad.Lookup(name)
	})
	for _, conjunct := range s.conjuncts {
		tree, _ := x.memos.conjuncts.find(conjunct, nil)
		add(source{side: pairing.Left, expr: conjunct}, tree)
	}
	for _, f := range x.plan.families {
		if alive.intersects(f.members) {
			add(source{side: pairing.Right, family: f}, f.memos)
		}
	}
	return s.tests
}

// catchUp drops the verdicts that changes have outdated.
func (x *Index) catchUp(m *memo) {
	changes, ok := x.missed(m)
	switch {
	case m.verdicts == nil:
		both := make(bitmap, 2*len(x.live))
		m.verdicts = &verdicts{known: both[:len(x.live)], failed: both[len(x.live):]}
		x.memos.bytes[verdictLevel] += 8 * len(both)
	case !ok:
		clear(m.verdicts.known)
		clear(m.verdicts.failed)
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
func (x *Index) apply(t test, alive bitmap) {
	s, v := &x.scratch, t.memo.verdicts
	var members, known bitmap
	if t.family != nil {
		members = t.family.members
	}
	if v != nil {
		known = v.known
		alive.subtract(v.failed) // a twin of this conjunct may have been applied since
	}
	if s.rows = alive.appendRows(s.rows[:0], members, known); len(s.rows) == 0 {
		return
	}
	x.startRecording(t.memo, verdictLevel)
	doubts := len(s.doubtful)
	x.evaluate(t.source, s.rows, func(rows []Row, out *vector, r result) {
		out.truths(everyPosition[:len(rows)], r)
		for i := 0; x.batch.doubts && i < len(rows); i++ {
			if x.batch.doubted[i] {
				s.doubtful, out.ints[i] = append(s.doubtful, rows[i]), 1
			}
		}
		// The rows are in order, so they are entered a word at a time.
		for i := 0; i < len(rows); {
			var judged, passed uint64
			word := rows[i] >> 6
			for ; i < len(rows) && rows[i]>>6 == word; i++ {
				judged |= 1 << (rows[i] & 63)
				passed |= uint64(out.ints[uint8(i)]) << (rows[i] & 63)
			}
			if alive[word] &^= judged &^ passed; v != nil {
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
