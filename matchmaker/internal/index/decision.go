package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// Conjuncts that no family has are mostly logic over a few kinds of comparison.
// So each resource's are compiled to a decision graph: steps that each test one leaf
// and say where to go next. All the graphs are followed together, and in each
// round the rows that are at leaves of one shape make a batch.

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
	// doubt leaves the pair to the scalar evaluator. It spares a graph the copies of
	// its steps that following undefined through && and || would take.
	doubt
)

// decisions holds the decision graphs of all the resources.
type decisions struct {
	steps   []step
	starts  []int32 // by row
	leaves  []*leafFamily
	byShape map[uint64][]int32
	// round and next hold the families that have cursors.
	round, next []*leafFamily
}

// A leafFamily has every constant lifted, and any number of members from one resource.
type leafFamily struct {
	*family
	cursors []cursor
}

// A cursor is the step that a row has come to in its graph.
type cursor struct {
	row  Row
	step int32
}

// add compiles a row's loose conjuncts.
func (t *decisions) add(row Row, conjuncts []*classad.Expr) {
	start := accept
	for _, conjunct := range slices.Backward(conjuncts) {
		start = t.compile(conjunct, start, reject, reject, maxGraphDepth)
	}
	t.starts[row] = start
}

// maxGraphDepth is how much logic is taken apart. What is deeper is a leaf.
const maxGraphDepth = 8

func (t *decisions) compile(e *classad.Expr, ifTrue, ifFalse, ifUndefined int32, depth int) int32 {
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

func (t *decisions) familyOf(leaf *classad.Expr) int32 {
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

// walk removes the rows whose graphs reject the request in hand.
func (x *Searcher) walk(rows []Row, alive bitmap) {
	t := &x.plan.decisions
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
	t := &x.plan.decisions
	switch to {
	case accept:
	case reject:
		alive.remove(row)
	case doubt:
		x.scratch.doubtful = append(x.scratch.doubtful, row)
	default:
		f := t.leaves[t.steps[to].family]
		if len(f.cursors) == 0 {
			t.next = append(t.next, f)
		}
		f.cursors = append(f.cursors, cursor{row, to})
	}
}

// advance has the cursors that are at one family take their step.
func (x *Searcher) advance(f *leafFamily, alive bitmap) {
	t, s := &x.plan.decisions, &x.scratch
	s.cursors = append(s.cursors[:0], f.cursors...)
	cursors := s.cursors
	f.cursors, s.rows, s.variants = f.cursors[:0], s.rows[:0], s.variants[:0]
	for _, c := range cursors {
		s.rows, s.variants = append(s.rows, c.row), append(s.variants, t.steps[c.step].variant)
	}
	x.evaluate(source{side: pairing.Right, family: f.family, variants: s.variants}, s.rows, func(rows []Row, out *vector, r result) {
		out.truths(everyPosition[:len(rows)], r)
		for i, c := range cursors[:len(rows)] {
			to := t.steps[c.step].next[out.ints[uint8(i)]&1]
			if r.form != asBools {
				to = t.steps[c.step].after(out.values[i], x.batch.doubted[i])
			}
			x.move(c.row, to, alive)
		}
		cursors = cursors[len(rows):]
	})
}
