package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/pairing"
)

const batchSize = 256

type (
	// A vector has a value for each position of a batch.
	vector [batchSize]classad.Value
	// A selection is some of those positions.
	selection []uint8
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

// A batch evaluates one expression for many rows, a node at a time.
//
// Its methods take the positions to evaluate and a vector for the results. If all
// have the same result, they return it with true instead.
type batch struct {
	index    *Index
	family   *family // whose parameters may be met
	rows     []Row
	variants [batchSize]int32 // of the family
	spilled  [batchSize]bool
	// doubted marks the values that may depend on where in the whole Requirements
	// the expression stands. Those pairs must be evaluated whole.
	doubted [batchSize]bool
	spills  bool
	nodes   int
	depth   int

	vectors    stack[vector]
	selections stack[[batchSize]uint8]
	args       []classad.Value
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

var everyPosition = func() (all [batchSize]uint8) {
	for i := range all {
		all[i] = uint8(i)
	}
	return all
}()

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

// evaluate calls use with the values of a source for a batch of the rows at a
// time. It stops early if the request is halted.
func (x *Index) evaluate(s source, rows []Row, use func(rows []Row, values []classad.Value)) {
	b := &x.batch
	out := b.vectors.push()
	defer b.vectors.pop(1)
	for len(rows) > 0 {
		n := min(len(rows), batchSize)
		b.family, b.rows, rows = s.family, rows[:n], rows[n:]
		if s.variants != nil {
			s.variants = s.variants[copy(b.variants[:n], s.variants):]
		} else if s.family != nil && s.family.variantOf != nil {
			for i, row := range b.rows {
				b.variants[i] = s.family.variantOf[row]
			}
		}
		if n == 1 {
			b.spill(0)
		} else {
			b.run(s, everyPosition[:n], out)
		}
		x.Work += n
		clear(b.doubted[:n])
		for i := 0; b.spills && i < n; i++ {
			if b.spilled[i] && !x.halted() {
				out[i], b.doubted[i] = x.evaluateOne(s, b.rows[i], b.variants[i])
			}
			b.spilled[i] = false
		}
		b.spills = false
		if x.halted() {
			return
		}
		use(b.rows, out[:n])
	}
}

// evaluateOne uses the scalar evaluator, and reports whether the value is doubted.
func (x *Index) evaluateOne(s source, row Row, variant int32) (classad.Value, bool) {
	c, e := x.bind(row), s.expr
	if s.attribute != nil {
		e = c.Def(s.side, s.attribute.name)
	} else if s.family != nil {
		e = s.family.variant(variant)
	}
	c.DrewRandom = false
	v := c.Eval(s.side, e)
	_, depth := c.Evaluator.Cost()
	nearLimit := depth > classad.MaxReferenceDepth-2*maxSplitDepth && c.Evaluator.Err() == nil
	return v, nearLimit || c.DrewRandom && !c.RanOut()
}

func (b *batch) run(s source, all selection, out *vector) {
	b.nodes = 0
	var v classad.Value
	var same bool
	switch {
	case s.attribute != nil:
		v, same = b.ofResource(s.attribute, all, out, func(selection) (classad.Value, bool) { return classad.Undefined(), true })
	case s.family != nil:
		v, same = b.eval(s.family.template, s.side, all, out)
	default:
		v, same = b.eval(s.expr, s.side, all, out)
	}
	out.fill(all, v, same)
}

// fill writes out a result that was the same for all.
func (out *vector) fill(sel selection, v classad.Value, same bool) {
	if same {
		for _, i := range sel {
			out[i] = v
		}
	}
}

func (b *batch) spill(sel ...uint8) (classad.Value, bool) {
	b.spills = true
	for _, i := range sel {
		b.spilled[i] = true
	}
	return classad.Error(), true
}

func (b *batch) eval(e *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	if v, ok := e.Constant(); ok || len(sel) == 0 {
		return v, true
	}
	if b.nodes++; b.nodes > maxBatchNodes {
		return b.spill(sel...)
	}
	switch op, operands := e.Op(), e.Operands(); {
	case op == classad.OpReference:
		return b.reference(e, side, sel, out)
	case op == classad.OpSelect:
		return b.qualified(e, side, sel, out)
	case op == classad.OpParens:
		return b.eval(operands[0], side, sel, out)
	case op.IsUnary():
		if v, same := b.eval(operands[0], side, sel, out); same {
			return op.ApplyUnary(v), true
		}
		for _, i := range sel {
			out[i] = op.ApplyUnary(out[i])
		}
		return classad.Value{}, false
	case op == classad.OpAnd || op == classad.OpOr || op == classad.OpElvis:
		return b.lazy(op, operands, side, sel, out)
	case op.IsBinary():
		left, same := b.eval(operands[0], side, sel, out)
		return b.combine(op, left, same, operands[1], side, sel, out)
	case chooses(e):
		return b.choose(operands, side, sel, out)
	case composite(e):
		return b.call(e, side, sel, out)
	default:
		return b.oneByOne(e, side, sel, out)
	}
}

// lazy evaluates the right operand only where the left does not decide.
func (b *batch) lazy(op classad.Op, operands []*classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	left, same := b.eval(operands[0], side, sel, out)
	if same && op.Skips(left) {
		return op.Apply(left, classad.Value{}), true
	}
	if same {
		return b.combine(op, left, true, operands[1], side, sel, out)
	}
	open := selection(b.selections.push()[:0])
	defer b.selections.pop(1)
	for _, i := range sel {
		if !op.Skips(out[i]) {
			open = append(open, i)
		} else if out[i].Kind() != classad.KindBool {
			out[i] = op.Apply(out[i], classad.Value{})
		}
	}
	b.combine(op, left, false, operands[1], side, open, out)
	return classad.Value{}, false
}

// combine applies an operator to a left operand that is already evaluated.
func (b *batch) combine(op classad.Op, left classad.Value, leftSame bool, operand *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	rights := b.vectors.push()
	defer b.vectors.pop(1)
	right, rightSame := b.eval(operand, side, sel, rights)
	switch {
	case leftSame && isLong(left) && (!rightSame || isLong(right)) || rightSame && isLong(right) && !leftSame:
		return b.spill(sel...)
	case leftSame && rightSame:
		return op.Apply(left, right), true
	case leftSame:
		for _, i := range sel {
			out[i] = op.Apply(left, rights[i])
		}
	case rightSame:
		for _, i := range sel {
			out[i] = op.Apply(out[i], right)
		}
	default:
		for _, i := range sel {
			if isLong(out[i]) {
				b.spill(i)
				continue
			}
			out[i] = op.Apply(out[i], rights[i])
		}
	}
	return classad.Value{}, false
}

func isLong(v classad.Value) bool {
	s, _ := v.AsString()
	return len(s) > maxCompared
}

func (b *batch) choose(operands []*classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	if v, same := b.eval(operands[0], side, sel, out); same {
		switch yes, decided := v.Truth().AsBool(); {
		case !decided:
			return v.Truth(), true
		case yes:
			return b.eval(operands[1], side, sel, out)
		default:
			return b.eval(operands[2], side, sel, out)
		}
	}
	ways := [2]selection{b.selections.push()[:0], b.selections.push()[:0]}
	defer b.selections.pop(2)
	for _, i := range sel {
		out[i] = out[i].Truth()
		if yes, decided := out[i].AsBool(); yes {
			ways[0] = append(ways[0], i)
		} else if decided {
			ways[1] = append(ways[1], i)
		}
	}
	for n, way := range ways {
		v, same := b.eval(operands[1+n], side, way, out)
		out.fill(way, v, same)
	}
	return classad.Value{}, false
}

const maxCallOperands = 16

func (b *batch) call(e *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	operands := e.Operands()
	if len(operands) > maxCallOperands {
		return b.spill(sel...)
	}
	var args [maxCallOperands]classad.Value
	var columns [maxCallOperands]*vector
	allSame := true
	defer b.vectors.pop(len(operands))
	for n, operand := range operands {
		var same bool
		column := b.vectors.push()
		if args[n], same = b.eval(operand, side, sel, column); !same {
			columns[n], allSame = column, false
		}
	}
	b.args = append(b.args[:0], args[:len(operands)]...)
	c := b.index.bind(b.rows[sel[0]])
	for done, i := range sel {
		for n, column := range columns[:len(operands)] {
			if column != nil {
				b.args[n] = column[i]
			}
		}
		c.DrewRandom = false
		if out[i] = c.Evaluator.Apply(e, b.args); !b.trusts(out[i]) {
			b.spill(sel[done:]...)
			out.fill(sel[done:], classad.Error(), true)
			break
		}
		if allSame {
			return out[i], true
		}
	}
	return classad.Value{}, false
}

// trusts reports whether the result of the evaluator's last run can be used as part of a batch.
func (b *batch) trusts(v classad.Value) bool {
	c := b.index.context
	steps, depth := c.Evaluator.Cost()
	b.index.Work += steps / 4
	return steps <= maxPartSteps && depth <= maxPartDepth && !c.DrewRandom && c.Evaluator.Err() == nil && v.Closed()
}

// oneByOne hands a part to the scalar evaluator: just once, if it reads nothing
// in which rows differ.
func (b *batch) oneByOne(e *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	r := &b.index.recording
	for done, i := range sel {
		c := b.index.bind(b.rows[i])
		r.probing, r.varies, c.DrewRandom = done == 0 && len(sel) > 1, false, false
		out[i] = c.Evaluator.Eval(e, c.Scope(side))
		same := r.probing && !r.varies
		r.probing = false
		if !b.trusts(out[i]) {
			// Where one row is too much for a batch, the next most likely is too.
			b.spill(sel[done:]...)
			out.fill(sel[done:], classad.Error(), true)
			break
		}
		if same {
			return out[i], true
		}
	}
	return classad.Value{}, false
}
