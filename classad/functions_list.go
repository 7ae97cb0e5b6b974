package classad

import "iter"

func init() {
	define(map[string]*function{
		"size":            passesUndefined(1, 1, size),
		"sum":             passesUndefined(1, 1, summary(sumOf)),
		"avg":             passesUndefined(1, 1, summary(averageOf)),
		"min":             passesUndefined(1, 1, summary(extremeOf(OpLess))),
		"max":             passesUndefined(1, 1, summary(extremeOf(OpGreater))),
		"member":          passesUndefined(2, 2, membership(OpEqual)),
		"identicalMember": takesAll(2, 2, membership(OpIs)),
		"anyCompare":      takesAll(3, 3, comparison(true)),
		"allCompare":      takesAll(3, 3, comparison(false)),
	})
}

// elements walks a list in the caller's record, while the evaluation lasts.
func (ev *evaluator) elements(l Value, caller *scope) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := range l.list().items {
			if ev.Abandoned != nil || !yield(ev.element(l.list(), i, caller)) {
				return
			}
		}
	}
}

func size(ev *evaluator, args []Value, _ *scope) Value {
	switch v := args[0]; v.kind {
	case KindString:
		return Int(int64(len(v.str())))
	case KindList:
		return Int(int64(len(v.list().items)))
	case KindRecord:
		ev.readAll(v.scope())
		return Int(int64(v.scope().Ad.Len()))
	default:
		return Error()
	}
}

// summary applies f to the numbers of a list, among which booleans count.
func summary(f func(numbers []Value) Value) body {
	return func(ev *evaluator, args []Value, caller *scope) Value {
		if args[0].kind != KindList {
			return Error()
		}
		var numbers []Value
		for v := range ev.elements(args[0], caller) {
			switch {
			case v.isWhole() || v.kind == KindReal:
				numbers = append(numbers, v)
			case v.kind != KindUndefined:
				return Error()
			}
		}
		return f(numbers)
	}
}

// asArithmetic returns a boolean as an integer, and a number as it is.
func asArithmetic(v Value) Value {
	if v.kind == KindBool {
		return Int(v.int())
	}
	return v
}

func sumOf(numbers []Value) Value {
	if len(numbers) == 0 {
		return Int(0)
	}
	total := asArithmetic(numbers[0])
	for _, v := range numbers[1:] {
		total = OpAdd.Apply(total, v)
	}
	return total
}

func averageOf(numbers []Value) Value {
	if len(numbers) == 0 {
		return Int(0)
	}
	return OpDivide.Apply(sumOf(numbers), Real(float64(len(numbers))))
}

func extremeOf(beats Op) func([]Value) Value {
	return func(numbers []Value) Value {
		var best Value
		anyReal := false
		for i, v := range numbers {
			if i == 0 || beats.Apply(v, best).IsTrue() {
				best = v
			}
			anyReal = anyReal || v.kind == KindReal
		}
		if f, _ := best.AsNumber(); anyReal {
			return Real(f)
		}
		if len(numbers) == 1 {
			return best // even a boolean, as in HTCondor
		}
		return asArithmetic(best)
	}
}

func membership(same Op) body {
	return func(ev *evaluator, args []Value, caller *scope) Value {
		item, l := args[0], args[1]
		if l.kind == KindUndefined {
			return l
		}
		if l.kind != KindList || item.kind >= KindList {
			return Error()
		}
		for i := 0; i < len(l.list().items) && ev.Abandoned == nil; i++ {
			if ev.apply(same, ev.element(l.list(), i, caller), item).IsTrue() {
				return Bool(true)
			}
		}
		return Bool(false)
	}
}

var comparisons = map[string]Op{
	"<": OpLess, "<=": OpLessEqual, "==": OpEqual, "!=": OpNotEqual,
	">=": OpGreaterEqual, ">": OpGreater, "is": OpIs, "isnt": OpIsnt,
}

// comparison is anyCompare if a true comparison decides, and otherwise allCompare.
func comparison(decides bool) body {
	return func(ev *evaluator, args []Value, caller *scope) Value {
		symbol, _ := args[0].AsString()
		op, known := comparisons[symbol]
		switch {
		case args[0].kind == KindUndefined || known && args[1].kind == KindUndefined:
			return Undefined()
		case !known || args[1].kind != KindList:
			return Error()
		}
		for v := range ev.elements(args[1], caller) {
			switch result := ev.apply(op, v, args[2]); {
			case result.kind == KindUndefined:
				return Bool(false)
			case result.kind == KindError || result.IsTrue() == decides:
				return result
			}
		}
		return Bool(!decides)
	}
}
