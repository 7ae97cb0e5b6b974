package index

import (
	"math"

	"github.com/symmatch/symmatch/classad"
)

// compute applies an operator to two numeric results, and leaves its own in the
// left one's vector. It takes only the cases in which Go's operator means what
// [classad.Op.Apply] does, and for any other reports false and changes nothing.
func compute(op classad.Op, sel selection, left result, out *vector, right result, rights *vector) (result, bool) {
	a, b := left.numeric(), right.numeric()
	compares := classad.OpEqual <= op && op <= classad.OpGreaterEqual
	if a == asValues || b == asValues || !compares && (op < classad.OpAdd || op > classad.OpDivide) {
		return result{}, false
	}
	to := max(a, b, asInts)
	out.unbox(sel, left, to)
	rights.unbox(sel, right, to)
	switch {
	case compares && to == asReals:
		compare(op, sel, &out.reals, &rights.reals, &out.ints)
		return result{form: asBools}, true
	case compares:
		compare(op, sel, &out.ints, &rights.ints, &out.ints)
		return result{form: asBools}, true
	case to == asReals:
		var results [batchSize]float64
		calculate(op, sel, &out.reals, &rights.reals, &results)
		for _, i := range sel {
			if results[i] > math.MaxFloat64 {
				return result{}, false
			}
		}
		for _, i := range sel {
			out.reals[i] = results[i]
		}
	default:
		for _, i := range sel {
			if op == classad.OpDivide && rights.ints[i] <= 0 {
				return result{}, false
			}
		}
		calculate(op, sel, &out.ints, &rights.ints, &out.ints)
	}
	return result{form: to}, true
}

func calculate[T int64 | float64](op classad.Op, sel selection, a, b, out *[batchSize]T) {
	switch op {
	case classad.OpAdd:
		for _, i := range sel {
			out[i] = a[i] + b[i]
		}
	case classad.OpSubtract:
		for _, i := range sel {
			out[i] = a[i] - b[i]
		}
	case classad.OpMultiply:
		for _, i := range sel {
			out[i] = a[i] * b[i]
		}
	default:
		for _, i := range sel {
			out[i] = a[i] / b[i]
		}
	}
}

func compare[T int64 | float64](op classad.Op, sel selection, a, b *[batchSize]T, out *[batchSize]int64) {
	if op == classad.OpGreater || op == classad.OpGreaterEqual {
		a, b = b, a
	}
	switch op {
	case classad.OpLess, classad.OpGreater:
		for _, i := range sel {
			out[i] = bit(a[i] < b[i])
		}
	case classad.OpLessEqual, classad.OpGreaterEqual:
		for _, i := range sel {
			out[i] = bit(a[i] <= b[i])
		}
	default:
		flip := bit(op == classad.OpNotEqual)
		for _, i := range sel {
			out[i] = bit(a[i] == b[i]) ^ flip
		}
	}
}
