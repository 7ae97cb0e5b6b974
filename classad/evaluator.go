package classad

import (
	"math/rand/v2"
	"time"
)

// An evaluator defines what every expression means. Each of evaluate, expanded
// and applyTo is one evaluation, under the limits on steps and depth.
type evaluator state

// evaluate evaluates e as if it were an attribute of the record in. A list or
// record that comes back has its contents unevaluated.
func (ev *evaluator) evaluate(e *Expr, in *scope) Value {
	ev.begin()
	if e == nil {
		return Undefined()
	}
	return ev.end(ev.descend(e, in))
}

func (ev *evaluator) begin() {
	ev.Steps, ev.Depth, ev.Deepest, ev.Height, ev.Abandoned = 0, 0, 0, 0, nil
}

// end keeps isError and its kin from catching an abandoned evaluation.
func (ev *evaluator) end(v Value) Value {
	if ev.Abandoned != nil {
		return Error()
	}
	return v
}

// abandon ends the evaluation. Whatever is in progress unwinds, as it can spend no more.
func (ev *evaluator) abandon(err error) {
	if ev.Abandoned == nil {
		ev.Abandoned = err
	}
}

// spend counts work, and reports whether the evaluation may go on.
func (ev *evaluator) spend(steps int) bool {
	ev.Steps += steps
	if ev.Steps > MaxSteps {
		ev.abandon(errSteps)
	}
	return ev.Abandoned == nil
}

// bytesPerStep is how many bytes may be read or built for the price of one operator.
const bytesPerStep = 8

// spendBytes counts reading or building n bytes. Call it before building them.
func (ev *evaluator) spendBytes(n int) bool { return ev.spend(n / bytesPerStep) }

// descend evaluates an expression that is written elsewhere: an attribute's
// definition, a list's element, or the text given to eval.
//
// Nothing looks for cycles. An attribute that reaches itself would do so again,
// so it runs into the limit on depth, which abandons the evaluation as a cycle must.
func (ev *evaluator) descend(e *Expr, in *scope) Value {
	if e.node == nil {
		return e.value
	}
	height := int(e.node.bulk.height)
	ev.Depth++
	ev.Height += height
	ev.Deepest = max(ev.Deepest, ev.Depth)
	if ev.Depth > MaxReferenceDepth+1 || ev.Height > maxStackedHeight {
		ev.abandon(errReferenceDepth)
	}
	v := ev.eval(e, in)
	ev.Depth--
	ev.Height -= height
	return v
}

func (ev *evaluator) eval(e *Expr, in *scope) Value {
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
		def, home := ev.search(n.name, rootOf(in))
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
		return recordValue(&scope{Ad: n.record, Parent: in})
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
func (ev *evaluator) apply(op Op, a, b Value) Value {
	if a.kind == KindString && b.kind == KindString {
		ev.spendBytes(int(min(a.bits, b.bits)))
	}
	return op.Apply(a, b)
}

// choose evaluates a condition and then one of two branches.
func (ev *evaluator) choose(operands []*Expr, in *scope) Value {
	switch condition := ev.eval(operands[0], in).Truth(); {
	case condition.kind != KindBool:
		return condition
	case condition.IsTrue():
		return ev.eval(operands[1], in)
	default:
		return ev.eval(operands[2], in)
	}
}

func (ev *evaluator) now() int64 {
	if ev.Now == nil {
		return time.Now().Unix()
	}
	return ev.Now()
}

func (ev *evaluator) random() float64 {
	if ev.Random == nil {
		return rand.Float64()
	}
	return ev.Random()
}
