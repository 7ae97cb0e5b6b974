package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A batch gives up on a row, which is called spilling it, well short of the
// evaluator's limits. So whatever it does finish, the evaluator would too.
const (
	maxBatchNodes = 4000
	maxBatchDepth = 32   // references open at once
	maxPartDepth  = 100  // and as many more in a part that is handed to the evaluator
	maxPartSteps  = 4000 // in such a part, or in one call
	maxCompared   = 1024 // bytes
)

// A batch evaluates one expression for many rows, a node at a time. Its methods
// take the positions to evaluate, and a vector for their result.
type batch struct {
	index    *Searcher
	family   *family // whose parameters may be met
	rows     [batchSize]Row
	variants [batchSize]int32 // of the family
	spilled  [batchSize]bool
	// doubted marks the values that may depend on where in the whole Requirements
	// the expression stands. Those pairs must be evaluated whole.
	doubted        [batchSize]bool
	spills, doubts bool
	nodes, depth   int
	// single says that there is just one row, which is not worth building a column for.
	single bool

	vectors    stack[vector]
	selections stack[[batchSize]uint8]
	calls      calls
}

// A stack lends out buffers, to be given back in reverse order.
type stack[T vector | [batchSize]uint8] struct {
	buffers []*T
	used    int
}

func (s *stack[T]) push() *T {
	if s.used == len(s.buffers) {
		s.buffers = append(s.buffers, new(T))
	}
	s.used++
	return s.buffers[s.used-1]
}

func (s *stack[T]) pop(n int) { s.used -= n }

// A source is what to evaluate for each row, in the ad on one side.
type source struct {
	side pairing.Side
	// One of these is set.
	expr      *classad.Expr
	family    *family
	attribute *attribute // of the resource itself
	// variants has one for each row, unless the family knows its members' own.
	variants []int32
}

// evaluate calls use with the result of a source for a batch of the rows at a
// time. It stops early if the request is halted.
func (x *Searcher) evaluate(s source, rows []Row, use func(rows []Row, out *vector, r result)) {
	b := &x.batch
	out := b.vectors.push()
	defer b.vectors.pop(1)
	for len(rows) > 0 {
		n := copy(b.rows[:], rows)
		if s.variants != nil {
			s.variants = s.variants[copy(b.variants[:n], s.variants):]
		} else if s.family != nil && s.family.variantOf != nil {
			for i, row := range rows[:n] {
				b.variants[i] = s.family.variantOf[row]
			}
		}
		if b.doubts {
			b.doubts, b.doubted = false, [batchSize]bool{}
		}
		r := b.run(s, everyPosition[:n], out)
		if b.spills {
			out.fill(everyPosition[:n], r)
			b.evaluateSpilled(s, n, out)
			r = result{}
		}
		x.Work += n
		x.checkCancelled()
		if x.halted() {
			return
		}
		use(rows[:n], out, r)
		rows = rows[n:]
	}
}

func (b *batch) run(s source, all selection, out *vector) result {
	b.family, b.nodes, b.single = s.family, 0, len(all) == 1
	switch {
	case s.attribute != nil:
		return b.ofResource(s.attribute, all, out, undefined)
	case s.family != nil:
		return b.eval(s.family.template, s.side, all, out)
	default:
		return b.eval(s.expr, s.side, all, out)
	}
}

func (b *batch) spill(sel ...uint8) result {
	b.spills = true
	for _, i := range sel {
		b.spilled[i] = true
	}
	return same(classad.Error())
}

// evaluateSpilled has the scalar evaluator do the rows that were spilled.
func (b *batch) evaluateSpilled(s source, n int, out *vector) {
	for i := range n {
		if !b.spilled[i] || b.index.halted() {
			continue
		}
		c, e := b.index.bind(b.rows[i]), s.expr
		if s.attribute != nil {
			e = c.Def(s.side, s.attribute.name)
		} else if s.family != nil {
			e = s.family.variant(b.variants[i])
		}
		c.DrewRandom = false
		out.values[i] = c.Eval(s.side, e)
		_, depth := c.Evaluator.Cost()
		nearLimit := depth > classad.MaxReferenceDepth-2*conjunct.MaxDepth && c.Evaluator.Err() == nil
		if nearLimit || c.DrewRandom && !c.RanOut() {
			b.doubted[i], b.doubts = true, true
		}
	}
	b.spills = false
	clear(b.spilled[:n])
}

// trusts reports whether the result of the evaluator's last run can be used as part of a batch.
func (b *batch) trusts(v classad.Value) bool {
	c := b.index.context
	steps, depth := c.Evaluator.Cost()
	b.index.Work += steps
	return steps <= maxPartSteps && depth <= maxPartDepth && !c.DrewRandom && c.Evaluator.Err() == nil && eval.Closed(v)
}

// giveUp spills what is left of a selection. Where one row is too much for a batch,
// the next most likely is too.
func (b *batch) giveUp(rest selection, out *vector) result {
	out.fill(rest, b.spill(rest...))
	return result{}
}

// oneByOne hands a part to the scalar evaluator: just once, if it reads nothing
// in which rows differ.
func (b *batch) oneByOne(e *classad.Expr, side pairing.Side, sel selection, out *vector) result {
	r := &b.index.recording
	for done, i := range sel {
		c := b.index.bind(b.rows[i])
		r.probing, r.varies, c.DrewRandom = done == 0 && len(sel) > 1, false, false
		out.values[i] = c.Evaluator.Eval(e, c.Scope(side))
		uniform := r.probing && !r.varies
		if r.probing = false; !b.trusts(out.values[i]) {
			return b.giveUp(sel[done:], out)
		}
		if uniform {
			return same(out.values[i])
		}
	}
	return result{}
}
