package classad

import (
	"math/rand/v2"
	"time"
)

// An Evaluator evaluates expressions in a [Scope], and defines what every
// expression means. Each of its methods that returns a Value is one evaluation,
// under the limits on steps and depth.
//
// The zero Evaluator is ready to use. It serves one goroutine at a time, and its
// hooks must not call it.
type Evaluator struct {
	// Now is called for the time in Unix seconds. If nil, the system's clock is read.
	Now func() int64
	// Random is called for a number in [0, 1). If nil, math/rand is used.
	Random func() float64
	// Read, if set, is called whenever a record is asked for a name, whether or
	// not it has it. The zero Name stands for all that the record holds.
	Read func(in *Scope, name Name)
	// Enter and Leave, if set, are called around each reference that is
	// followed. The scope is where the name was found, or nil if it was not.
	Enter func(name Name, in *Scope, def *Expr)
	Leave func(Value)

	steps   int
	depth   int
	deepest int
	height  int
	err     error
	args    []Value // a stack, shared by the calls in progress
}

// Eval evaluates e as if it were an attribute of the record in. A list or record
// that comes back has its contents unevaluated: see [Evaluator.Expand].
func (ev *Evaluator) Eval(e *Expr, in *Scope) Value {
	ev.begin()
	if e == nil {
		return Undefined()
	}
	return ev.end(ev.descend(e, in))
}

// Err returns the [LimitError] that abandoned the last evaluation, or nil.
func (ev *Evaluator) Err() error { return ev.err }

// Cost returns the steps that the latest evaluation has taken, and the most
// references that it had open at once.
func (ev *Evaluator) Cost() (steps, depth int) { return ev.steps, ev.deepest }

func (ev *Evaluator) begin() {
	ev.steps, ev.depth, ev.deepest, ev.height, ev.err = 0, 0, 0, 0, nil
}

// end keeps isError and its kin from catching an abandoned evaluation.
func (ev *Evaluator) end(v Value) Value {
	if ev.err != nil {
		return Error()
	}
	return v
}

// abandon ends the evaluation. Whatever is in progress unwinds, as it can spend no more.
func (ev *Evaluator) abandon(err error) {
	if ev.err == nil {
		ev.err = err
	}
}

// spend counts work, and reports whether the evaluation may go on.
func (ev *Evaluator) spend(steps int) bool {
	ev.steps += steps
	if ev.steps > MaxSteps {
		ev.abandon(ErrSteps)
	}
	return ev.err == nil
}

// bytesPerStep is how many bytes may be read or built for the price of one operator.
const bytesPerStep = 8

// spendBytes counts reading or building n bytes. Call it before building them.
func (ev *Evaluator) spendBytes(n int) bool { return ev.spend(n / bytesPerStep) }

// descend evaluates an expression that is written elsewhere: an attribute's
// definition, a list's element, or the text given to eval.
//
// Nothing looks for cycles. An attribute that reaches itself would do so again,
// so it runs into the limit on depth, which abandons the evaluation as a cycle must.
func (ev *Evaluator) descend(e *Expr, in *Scope) Value {
	if e.node == nil {
		return e.value
	}
	height := int(e.node.bulk.height)
	ev.depth++
	ev.height += height
	ev.deepest = max(ev.deepest, ev.depth)
	if ev.depth > MaxReferenceDepth+1 || ev.height > maxStackedHeight {
		ev.abandon(ErrReferenceDepth)
	}
	v := ev.eval(e, in)
	ev.depth--
	ev.height -= height
	return v
}

func (ev *Evaluator) eval(e *Expr, in *Scope) Value {
	n := e.node
	if n == nil || n.constant {
		return e.value
	}
	if !ev.spend(1) {
		return Error()
	}
	switch n.op {
	case OpReference:
		def, home := ev.searchPair(n.name, in)
		return ev.follow(n.name, def, home)
	case OpAbsolute:
		def, home := ev.search(n.name, in.root())
		return ev.follow(n.name, def, home)
	case OpSelect:
		return ev.selectFrom(ev.eval(n.operands[0], in), n.name, in)
	case OpSubscript:
		return ev.subscript(ev.eval(n.operands[0], in), ev.eval(n.operands[1], in))
	case OpCall:
		return ev.call(n, in)
	case OpList:
		return listValue(&list{items: n.operands, in: in})
	case OpRecord:
		return recordValue(&Scope{Ad: n.record, Parent: in})
	case opThisRecord:
		return recordValue(in)
	case OpParens:
		return ev.eval(n.operands[0], in)
	case OpConditional:
		return ev.choose(n.operands, in)
	case OpNegate, OpPlus, OpNot, OpBitNot:
		return n.op.ApplyUnary(ev.eval(n.operands[0], in))
	}
	a := ev.eval(n.operands[0], in)
	var b Value
	if n.op > OpAnd || !n.op.Skips(a) {
		b = ev.eval(n.operands[1], in)
	}
	return ev.apply(n.op, a, b)
}

// apply is [Op.Apply], paying for the bytes that it compares.
func (ev *Evaluator) apply(op Op, a, b Value) Value {
	if a.kind == KindString && b.kind == KindString {
		ev.spendBytes(int(min(a.bits, b.bits)))
	}
	return op.Apply(a, b)
}

// choose evaluates a condition and then one of two branches.
func (ev *Evaluator) choose(operands []*Expr, in *Scope) Value {
	switch condition := ev.eval(operands[0], in).Truth(); {
	case condition.kind != KindBool:
		return condition
	case condition.IsTrue():
		return ev.eval(operands[1], in)
	default:
		return ev.eval(operands[2], in)
	}
}

func (ev *Evaluator) now() int64 {
	if ev.Now == nil {
		return time.Now().Unix()
	}
	return ev.Now()
}

func (ev *Evaluator) random() float64 {
	if ev.Random == nil {
		return rand.Float64()
	}
	return ev.Random()
}
