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
	memo  *memo
	fresh bool
}

// scratch is memory that one query after another uses.
type scratch struct {
	tests     []test
	conjuncts []*classad.Expr
	rows      []Row
	changed   []Row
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
	// Verdicts that have been wanted twice are the likeliest to be wanted again,
	// so they are worked out first, and for the most rows.
	for _, fresh := range []bool{false, true} {
		for _, t := range tests {
			if t.fresh == fresh && !x.halted() {
				x.apply(t, alive)
			}
		}
	}
	s.rows = alive.appendRows(s.rows[:0], x.plan.loose, nil)
	for _, row := range s.rows {
		for _, conjunct := range x.resources[row].loose {
			if x.halted() || !x.conjunct(pairing.Right, conjunct, row).IsTrue() {
				alive.remove(row)
				break
			}
		}
	}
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
		s.tests = append(s.tests, test{src, m, m.verdicts == nil})
		x.catchUp(m)
		x.inherit(m)
		alive.subtract(m.verdicts.failed)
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
	var members bitmap
	if t.family != nil {
		members = t.family.members
	}
	if s.rows = alive.appendRows(s.rows[:0], members, v.known); len(s.rows) == 0 {
		alive.subtract(v.failed) // a twin of this conjunct may have been applied since
		return
	}
	x.startRecording(t.memo, verdictLevel)
	doubts := len(s.doubtful)
	x.evaluate(t.source, s.rows, func(rows []Row, values []classad.Value) {
		for i, row := range rows {
			v.known.add(row)
			var failed uint64
			if !values[i].IsTrue() {
				failed = 1
			}
			v.failed[row>>6] |= failed << (row & 63)
		}
	})
	x.recording.memos[verdictLevel] = nil
	for _, row := range s.doubtful[doubts:] {
		v.known.remove(row)
	}
	alive.subtract(v.failed)
}

// conjunct evaluates one with the scalar evaluator. If its value may depend on
// where in the whole Requirements it stands, it passes for now and is doubted.
func (x *Index) conjunct(side pairing.Side, e *classad.Expr, row Row) classad.Value {
	c := x.bind(row)
	c.DrewRandom = false
	v := c.Eval(side, e)
	_, depth := c.Evaluator.Cost()
	if c.DrewRandom && !c.RanOut() || depth > classad.MaxReferenceDepth-2*maxSplitDepth && c.Evaluator.Err() == nil {
		x.scratch.doubtful = append(x.scratch.doubtful, row)
		return classad.Bool(true)
	}
	return v
}
