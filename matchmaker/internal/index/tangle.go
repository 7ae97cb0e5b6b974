package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// Conjuncts that no family has are mostly logic over a few kinds of comparison.
// So each resource's are compiled to a chart: steps that each test one leaf and
// say where to go next. All the resources walk their charts together, and in each
// round those that stand at leaves of one shape make a batch.

// A step tests one variant of a family of leaves.
type step struct {
	family, variant int32
	next            [2]int32 // if false, and if true
	ifUndefined     int32
}

func (s *step) after(v classad.Value, doubted bool) int32 {
	switch truth := v.Truth(); {
	case doubted:
		return doubt
	case truth.IsError():
		return reject
	case truth.IsUndefined():
		return s.ifUndefined
	default:
		return s.next[bit(truth.IsTrue())]
	}
}

// Where a step may lead, if not to another. An error always leads to reject, as
// no logical operator catches one.
const (
	accept int32 = -1 - iota
	reject
	// doubt leaves the pair to the scalar evaluator. It spares a chart the copies of
	// its steps that following undefined through && and || would take.
	doubt
)

// A tangle holds the charts of all the resources.
type tangle struct {
	steps   []step
	starts  []int32 // by row
	leaves  []*leafFamily
	byShape map[uint64][]int32
	// round and next hold the families that have walkers.
	round, next []*leafFamily
}

// A leafFamily has every constant lifted, and any number of members from one resource.
type leafFamily struct {
	*family
	walkers []walker
}

type walker struct {
	row  Row
	step int32
}

// chart compiles a row's loose conjuncts.
func (t *tangle) chart(row Row, conjuncts []*classad.Expr) {
	start := accept
	for _, conjunct := range slices.Backward(conjuncts) {
		start = t.compile(conjunct, start, reject, reject, maxChartDepth)
	}
	t.starts[row] = start
}

// maxChartDepth is how much logic is taken apart. What is deeper is a leaf.
const maxChartDepth = 8

func (t *tangle) compile(e *classad.Expr, ifTrue, ifFalse, ifUndefined int32, depth int) int32 {
	e = e.Unwrap()
	operand := func(i int, ifTrue, ifFalse, ifUndefined int32) int32 {
		return t.compile(e.Operands()[i], ifTrue, ifFalse, ifUndefined, depth-1)
	}
	switch op := e.Op(); {
	case depth == 0:
	case op == classad.OpNot:
		return operand(0, ifFalse, ifTrue, ifUndefined)
	case op == classad.OpAnd && ifFalse == reject && ifUndefined == reject:
		return operand(0, operand(1, ifTrue, reject, reject), reject, reject)
	case op == classad.OpAnd:
		return operand(0, operand(1, ifTrue, ifFalse, ifUndefined), ifFalse, doubt)
	case op == classad.OpOr && ifFalse == ifUndefined:
		right := operand(1, ifTrue, ifFalse, ifUndefined)
		return operand(0, ifTrue, right, right)
	case op == classad.OpOr:
		return operand(0, ifTrue, operand(1, ifTrue, ifFalse, ifUndefined), doubt)
	case chooses(e):
		return operand(0, operand(1, ifTrue, ifFalse, ifUndefined), operand(2, ifTrue, ifFalse, ifUndefined), ifUndefined)
	}
	family := t.familyOf(e)
	t.steps = append(t.steps, step{family, t.leaves[family].addVariant(e), [2]int32{ifFalse, ifTrue}, ifUndefined})
	return int32(len(t.steps) - 1)
}

func (t *tangle) familyOf(leaf *classad.Expr) int32 {
	hash := shapeHash(leaf)
	for _, known := range t.byShape[hash] {
		if sameShape(t.leaves[known].model, leaf) {
			return known
		}
	}
	t.leaves = append(t.leaves, &leafFamily{family: newFamily(leaf, func(int) bool { return true })})
	t.byShape[hash] = append(t.byShape[hash], int32(len(t.leaves)-1))
	return int32(len(t.leaves) - 1)
}

// walk removes the rows whose charts reject the request in hand.
func (x *Searcher) walk(rows []Row, alive bitmap) {
	t := &x.plan.tangle
	for _, row := range rows {
		x.move(row, t.starts[row], alive)
	}
	for len(t.next) > 0 {
		t.round, t.next = t.next, t.round[:0]
		for _, f := range t.round {
			x.advance(f, alive)
		}
	}
}

func (x *Searcher) move(row Row, to int32, alive bitmap) {
	t := &x.plan.tangle
	switch to {
	case accept:
	case reject:
		alive.remove(row)
	case doubt:
		x.scratch.doubtful = append(x.scratch.doubtful, row)
	default:
		f := t.leaves[t.steps[to].family]
		if len(f.walkers) == 0 {
			t.next = append(t.next, f)
		}
		f.walkers = append(f.walkers, walker{row, to})
	}
}

// advance has the walkers that stand at one family take their step.
func (x *Searcher) advance(f *leafFamily, alive bitmap) {
	t, s := &x.plan.tangle, &x.scratch
	s.walkers = append(s.walkers[:0], f.walkers...)
	walkers := s.walkers
	f.walkers, s.rows, s.variants = f.walkers[:0], s.rows[:0], s.variants[:0]
	for _, w := range walkers {
		s.rows, s.variants = append(s.rows, w.row), append(s.variants, t.steps[w.step].variant)
	}
	x.evaluate(source{side: pairing.Right, family: f.family, variants: s.variants}, s.rows, func(rows []Row, out *vector, r result) {
		out.truths(everyPosition[:len(rows)], r)
		for i, w := range walkers[:len(rows)] {
			to := t.steps[w.step].next[out.ints[uint8(i)]&1]
			if r.form != asBools {
				to = t.steps[w.step].after(out.values[i], x.batch.doubted[i])
			}
			x.move(w.row, to, alive)
		}
		walkers = walkers[len(rows):]
	})
}
