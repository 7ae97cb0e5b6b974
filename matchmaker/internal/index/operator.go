package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

func (b *batch) eval(e *classad.Expr, side pairing.Side, sel selection, out *vector) result {
	if v, ok := e.Constant(); ok || len(sel) == 0 {
		return same(v)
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
		return unary(op, b.eval(operands[0], side, sel, out), sel, out)
	case op == classad.OpAnd || op == classad.OpOr || op == classad.OpElvis:
		return b.lazy(op, operands, side, sel, out)
	case op.IsBinary():
		left, rights := b.eval(operands[0], side, sel, out), b.vectors.push()
		defer b.vectors.pop(1)
		return b.combine(op, sel, left, out, b.eval(operands[1], side, sel, rights), rights)
	case chooses(e):
		return b.choose(operands, side, sel, out)
	case composite(e):
		return b.call(e, side, sel, out)
	default:
		return b.oneByOne(e, side, sel, out)
	}
}

func unary(op classad.Op, r result, sel selection, out *vector) result {
	switch {
	case r.form == asOne:
		return same(op.ApplyUnary(r.one))
	case r.form == asBools && op == classad.OpNot:
		for _, i := range sel {
			out.ints[i] ^= 1
		}
	case r.form == asReals && op == classad.OpNegate:
		for _, i := range sel {
			out.reals[i] = -out.reals[i]
		}
	default:
		r = out.box(sel, r)
		for _, i := range sel {
			out.values[i] = op.ApplyUnary(out.values[i])
		}
	}
	return r
}

// combine applies a binary operator, and leaves its result in the left operand's vector.
func (b *batch) combine(op classad.Op, sel selection, left result, out *vector, right result, rights *vector) result {
	if left.form == asOne && right.form == asOne && !isLong(left.one) {
		return same(op.Apply(left.one, right.one))
	}
	if (op == classad.OpIs || op == classad.OpIsnt) && left.form >= asBools && right.form == asOne && right.numeric() != left.form {
		return same(classad.Bool(op == classad.OpIsnt)) // x =?= undefined, of a column of numbers
	}
	if r, ok := compute(op, sel, left, out, right, rights); ok {
		return r
	}
	out.fill(sel, left)
	if right = rights.box(sel, right); right.form == asOne && !isLong(right.one) {
		for _, i := range sel {
			out.values[i] = op.Apply(out.values[i], right.one)
		}
		return result{}
	}
	rights.fill(sel, right)
	for _, i := range sel {
		if isLong(out.values[i]) && isLong(rights.values[i]) {
			b.spill(i)
		} else {
			out.values[i] = op.Apply(out.values[i], rights.values[i])
		}
	}
	return result{}
}

func isLong(v classad.Value) bool {
	s, _ := v.AsString()
	return len(s) > maxCompared
}

// lazy evaluates the right operand only where the left does not decide.
func (b *batch) lazy(op classad.Op, operands []*classad.Expr, side pairing.Side, sel selection, out *vector) result {
	left := b.eval(operands[0], side, sel, out)
	switch {
	case left.form == asOne && op.Skips(left.one):
		return same(op.Apply(left.one, classad.Value{}))
	case left.form >= asBools && op == classad.OpElvis:
		return left
	}
	rights := b.vectors.push()
	defer b.vectors.pop(1)
	buffer := b.selections.push()
	defer b.selections.pop(1)
	open := sel
	if left.form == asBools {
		open = withBit(buffer, sel, out, bit(op == classad.OpAnd))
	} else if left = out.box(sel, left); left.form != asOne {
		open = buffer[:0]
		for _, i := range sel {
			if v := &out.values[i]; !op.Skips(*v) {
				open = append(open, i)
			} else if v.Kind() != classad.KindBool {
				*v = op.Apply(*v, classad.Value{})
			}
		}
	}
	if len(open) == 0 {
		return left
	}
	right := b.eval(operands[1], side, open, rights)
	// A boolean that does not decide leaves it to another boolean.
	if left.numeric() == asBools && right.numeric() == asBools {
		if left.form == asOne && right.form == asOne {
			return right
		}
		rights.unbox(open, right, asInts)
		for _, i := range open {
			out.ints[i] = rights.ints[i]
		}
		return result{form: asBools}
	}
	if left.form == asOne {
		return b.combine(op, sel, left, out, right, rights)
	}
	b.combine(op, open, out.box(sel, left), out, right, rights)
	return result{}
}

// withBit selects the positions that have one of the two booleans.
func withBit(buffer *[batchSize]uint8, sel selection, of *vector, wanted int64) selection {
	n := 0
	for _, i := range sel {
		buffer[uint8(n)] = i
		n += int(of.ints[i] ^ wanted ^ 1)
	}
	return buffer[:n]
}

func (b *batch) choose(operands []*classad.Expr, side pairing.Side, sel selection, out *vector) result {
	condition := b.eval(operands[0], side, sel, out)
	if condition.form == asOne {
		switch yes, decided := condition.one.Truth().AsBool(); {
		case !decided:
			return same(condition.one.Truth())
		case yes:
			return b.eval(operands[1], side, sel, out)
		default:
			return b.eval(operands[2], side, sel, out)
		}
	}
	out.box(sel, condition)
	ways := [2]selection{b.selections.push()[:0], b.selections.push()[:0]}
	defer b.selections.pop(2)
	for _, i := range sel {
		out.values[i] = out.values[i].Truth()
		if yes, decided := out.values[i].AsBool(); yes {
			ways[0] = append(ways[0], i)
		} else if decided {
			ways[1] = append(ways[1], i)
		}
	}
	var results [2]result
	for n, way := range ways {
		if results[n] = b.eval(operands[1+n], side, way, out); len(way) == len(sel) {
			return results[n]
		}
	}
	if f := results[0].numeric(); f != asValues && f == results[1].numeric() && len(ways[0])+len(ways[1]) == len(sel) {
		out.unbox(ways[0], results[0], f)
		out.unbox(ways[1], results[1], f)
		return result{form: f}
	}
	out.fill(ways[0], results[0])
	out.fill(ways[1], results[1])
	return result{}
}
