package classad

import (
	"cmp"
	"math"
)

// ApplyUnary returns the value of a prefix operator.
func (op Op) ApplyUnary(a Value) Value {
	switch {
	case a.kind <= KindError:
		return a
	case op == OpNot && a.Truth().kind == KindBool:
		return Bool(!a.IsTrue())
	case op == OpBitNot && a.kind == KindInt:
		return Int(^a.int())
	case op == OpNegate && a.kind == KindInt:
		return Int(-a.int())
	case op == OpNegate && a.kind == KindReal:
		return Real(-a.real())
	case op == OpNegate && a.kind == KindRelTime:
		return RelTime(-a.real())
	case op == OpPlus && (a.kind == KindInt || a.kind == KindReal || a.kind == KindRelTime):
		return a
	default:
		return Error()
	}
}

// Skips reports whether a binary operator with this left operand leaves its
// right one unevaluated. [Op.Apply] then ignores the right one.
func (op Op) Skips(left Value) bool {
	switch op {
	case OpAnd:
		return left.kind != KindUndefined && !left.IsTrue()
	case OpOr:
		t := left.Truth()
		return t.kind == KindError || t.bits != 0
	case OpElvis:
		return left.kind != KindUndefined
	default:
		return false
	}
}

// Apply returns the value of a binary operator.
func (op Op) Apply(a, b Value) Value {
	switch op {
	case OpAnd, OpOr:
		return op.logic(a.Truth(), b.Truth())
	case OpElvis:
		if a.kind == KindUndefined {
			return b
		}
		return a
	case OpIs, OpIsnt:
		if a.kind == b.kind && a.kind >= KindList {
			return Error()
		}
		return Bool(identical(a, b) == (op == OpIs))
	}
	switch {
	case a.isWhole() && b.isWhole():
		return op.onIntegers(a, b)
	case a.isNumber() && b.isNumber():
		x, _ := a.AsNumber()
		y, _ := b.AsNumber()
		return op.onReals(x, y)
	case a.kind == KindError || b.kind == KindError:
		return Error()
	case a.kind == KindUndefined || b.kind == KindUndefined:
		return Undefined()
	case a.kind == KindString && b.kind == KindString:
		return op.onStrings(a.str(), b.str())
	default:
		return op.onTimes(a, b)
	}
}

func (v Value) isWhole() bool  { return v.kind == KindBool || v.kind == KindInt }
func (v Value) isNumber() bool { return KindBool <= v.kind && v.kind <= KindReal }

// logic combines two truths. The left goes first, so error || true is error.
func (op Op) logic(a, b Value) Value {
	switch {
	case op.Skips(a):
		return a
	case a.kind == KindBool || op.Skips(b):
		return b
	default:
		return Undefined()
	}
}

func identical(a, b Value) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.kind == KindString:
		return a.str() == b.str()
	case a.kind == KindReal || a.kind == KindRelTime:
		return a.real() == b.real()
	default:
		return a.bits == b.bits && a.zone == b.zone
	}
}

// compare applies a comparison, and gives error for any other operator.
func compare[T cmp.Ordered](op Op, a, b T) Value {
	switch op {
	case OpEqual:
		return Bool(a == b)
	case OpNotEqual:
		return Bool(a != b)
	case OpLess:
		return Bool(a < b)
	case OpLessEqual:
		return Bool(a <= b)
	case OpGreater:
		return Bool(a > b)
	case OpGreaterEqual:
		return Bool(a >= b)
	default:
		return Error()
	}
}

func (op Op) onIntegers(a, b Value) Value {
	x, y := a.int(), b.int()
	switch op {
	case OpAdd:
		return Int(x + y)
	case OpSubtract:
		return Int(x - y)
	case OpMultiply:
		return Int(x * y)
	case OpDivide, OpModulo:
		return op.divide(x, y)
	case OpBitOr, OpBitXor, OpBitAnd, OpShiftLeft, OpShiftRight, OpShiftRightUnsigned:
		if a.kind == KindBool || b.kind == KindBool {
			return Error()
		}
		return op.onBits(x, y)
	default:
		return compare(op, x, y)
	}
}

func (op Op) divide(x, y int64) Value {
	switch {
	case y == 0:
		return Error()
	case op == OpModulo:
		return Int(x % y)
	case x == math.MinInt64 && y == -1:
		return Int(math.MaxInt64)
	default:
		return Int(x / y)
	}
}

func (op Op) onBits(x, y int64) Value {
	switch {
	case op == OpBitOr:
		return Int(x | y)
	case op == OpBitXor:
		return Int(x ^ y)
	case op == OpBitAnd:
		return Int(x & y)
	case y < 0 || y > 63:
		return Error()
	case op == OpShiftLeft:
		return Int(x << y)
	case op == OpShiftRight:
		return Int(x >> y)
	default:
		return Int(int64(uint64(x) >> y))
	}
}

func (op Op) onReals(x, y float64) Value {
	var result float64
	switch op {
	case OpAdd:
		result = x + y
	case OpSubtract:
		result = x - y
	case OpMultiply:
		result = x * y
	case OpDivide:
		result = x / y
	default:
		return compare(op, x, y)
	}
	// HTCondor tests for overflow in one direction only.
	if math.IsInf(result, 1) {
		return Error()
	}
	return Real(result)
}

func (op Op) onStrings(a, b string) Value {
	if op == OpEqual || op == OpNotEqual {
		return Bool(equalFolded(a, b) == (op == OpEqual))
	}
	return compare(op, compareFolded(a, b), 0)
}

func (op Op) onTimes(a, b Value) Value {
	const abs, rel = KindAbsTime, KindRelTime
	switch {
	case a.kind == abs && b.kind == abs && op == OpSubtract:
		return RelTime(float64(a.int() - b.int()))
	case a.kind == abs && b.kind == abs:
		return compare(op, a.int(), b.int())
	case a.kind == abs && b.kind == rel && op == OpAdd:
		return a.later(b.real())
	case a.kind == abs && b.kind == rel && op == OpSubtract:
		return a.later(-b.real())
	case a.kind == rel && b.kind == abs && op == OpAdd:
		return b.later(a.real())
	case a.kind == rel && b.kind == rel && op == OpAdd:
		return RelTime(a.real() + b.real())
	case a.kind == rel && b.kind == rel && op == OpSubtract:
		return RelTime(a.real() - b.real())
	case a.kind == rel && b.kind == rel:
		return compare(op, a.real(), b.real())
	case b.kind == rel && op == OpMultiply:
		return op.scale(b, a)
	case a.kind == rel:
		return op.scale(a, b)
	default:
		return Error()
	}
}

// later moves an abstime by whole seconds.
func (v Value) later(seconds float64) Value {
	whole, ok := truncate(seconds)
	if !ok {
		return Error()
	}
	return absTime(v.int()+whole, v.zone)
}

// truncate rounds toward zero, and reports false for NaN and beyond 64 bits.
func truncate(f float64) (int64, bool) {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f), true
	}
	return 0, false
}

func (op Op) scale(length, factor Value) Value {
	f, ok := factor.AsNumber()
	switch {
	case !ok || factor.kind == KindBool:
		return Error()
	case op == OpMultiply:
		return RelTime(length.real() * f)
	case op == OpDivide:
		return RelTime(length.real() / f)
	default:
		return Error()
	}
}
