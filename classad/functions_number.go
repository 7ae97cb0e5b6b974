package classad

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

func init() {
	define(map[string]*function{
		"int":      passesUndefined(1, 1, rounding(math.Trunc)),
		"real":     passesUndefined(1, 1, realOf),
		"bool":     passesUndefined(1, 1, boolOf),
		"floor":    takesAll(1, 1, rounding(math.Floor)),
		"ceil":     takesAll(1, 1, rounding(math.Ceil)),
		"ceiling":  takesAll(1, 1, rounding(math.Ceil)),
		"round":    takesAll(1, 1, rounding(math.RoundToEven)),
		"pow":      takesAll(2, 2, pow),
		"quantize": takesAll(2, 2, quantize),
		"random":   takesAll(0, 1, random),
	})
}

// realPrefix is what C's strtod takes.
var realPrefix = regexp.MustCompile(`(?i)^[+-]?(?:0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)(?:p[+-]?\d+)?` +
	`|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|nan)`)

// parseReal reads the longest number that text starts with.
func parseReal(text string) (float64, bool) {
	number := lower(realPrefix.FindString(trimSpace(text)))
	if strings.HasSuffix(number, "nan") {
		return math.NaN(), true
	}
	if strings.Contains(number, "x") && !strings.Contains(number, "p") {
		number += "p0"
	}
	f, _ := strconv.ParseFloat(number, 64) // out of range, it gives infinity as strtod does
	return f, number != ""
}

// toReal converts as real() does.
func (v Value) toReal() (float64, bool) {
	switch v.kind {
	case KindString:
		return parseReal(v.str())
	case KindAbsTime:
		return float64(v.int()), true
	case KindRelTime:
		return math.Trunc(v.real()), true
	default:
		return v.AsNumber()
	}
}

// toInt converts to an integer, exactly where v already holds one.
func (v Value) toInt(round func(float64) float64) (int64, bool) {
	if v.kind == KindInt || v.kind == KindAbsTime {
		return v.int(), true
	}
	if v.kind == KindString {
		if n, err := strconv.ParseInt(trimSpace(v.str()), 10, 64); err == nil {
			return n, true
		}
	}
	f, ok := v.toReal()
	n, fits := truncate(round(f))
	return n, ok && fits
}

func rounding(round func(float64) float64) body {
	return func(_ *evaluator, args []Value, _ *scope) Value {
		n, ok := args[0].toInt(round)
		return orError(Int(n), ok)
	}
}

func realOf(_ *evaluator, args []Value, _ *scope) Value {
	f, ok := args[0].toReal()
	return orError(Real(f), ok)
}

func boolOf(_ *evaluator, args []Value, _ *scope) Value {
	switch v := args[0]; {
	case v.kind == KindRelTime:
		return Bool(v.real() != 0)
	case v.kind != KindString:
		return v.Truth()
	case equalFolded(v.str(), "true"), equalFolded(v.str(), "false"):
		return Bool(len(v.str()) == len("true"))
	default:
		return Undefined()
	}
}

func pow(_ *evaluator, args []Value, _ *scope) Value {
	if args[0].kind == KindInt && args[1].kind == KindInt && args[1].int() >= 0 {
		result := int64(1)
		for base, exponent := args[0].int(), args[1].int(); exponent > 0; base, exponent = base*base, exponent>>1 {
			if exponent&1 != 0 {
				result *= base
			}
		}
		return Int(result)
	}
	base, ok := args[0].toReal()
	exponent, alsoOK := args[1].toReal()
	return orError(Real(math.Pow(base, exponent)), ok && alsoOK)
}

func quantize(ev *evaluator, args []Value, caller *scope) Value {
	amount, step := args[0], args[1]
	a, ok := amount.toReal()
	if !ok {
		return Error()
	}
	if step.kind == KindList {
		sizes := step.list()
		step = Int(0)
		for i := range sizes.items {
			step = ev.element(sizes, i, caller)
			if size, ok := step.toReal(); !ok || size >= a {
				return orError(step, ok)
			}
		}
	}
	b, ok := step.toReal()
	switch {
	case !ok || math.Abs(b) <= 1e-8: // HTCondor takes so small a step for none
		return orError(amount, ok)
	case amount.kind != KindInt || step.kind != KindInt:
		return Real(math.Ceil(a/b) * b)
	}
	x, y := amount.int(), step.int()
	multiples := x / y
	if x%y != 0 && (x < 0) == (y < 0) {
		multiples++
	}
	return Int(multiples * y)
}

func random(ev *evaluator, args []Value, _ *scope) Value {
	limit := Real(1)
	if len(args) > 0 {
		limit = args[0]
	}
	switch {
	case limit.kind == KindInt && limit.int() > 0:
		return Int(min(int64(ev.random()*float64(limit.int())), limit.int()-1))
	case limit.kind == KindReal && limit.real() > 0:
		return Real(ev.random() * limit.real())
	default:
		return Error()
	}
}
