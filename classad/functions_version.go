package classad

import (
	"cmp"
	"strings"
)

func init() {
	define(map[string]*function{
		"versioncmp":       passesUndefined(2, 2, ordering(compareVersions)),
		"versionLT":        versionTest(OpLess),
		"versionLE":        versionTest(OpLessEqual),
		"versionEQ":        versionTest(OpEqual),
		"versionGE":        versionTest(OpGreaterEqual),
		"versionGT":        versionTest(OpGreater),
		"version_in_range": takesAll(3, 3, versionInRange),
	})
}

func versionTest(op Op) *function {
	return passesUndefined(2, 2, func(ev *evaluator, args []Value, _ *scope) Value {
		return compare(op, compareVersions(ev.text(args[0]), ev.text(args[1])), 0)
	})
}

func versionInRange(ev *evaluator, args []Value, _ *scope) Value {
	version, low, high := args[0], args[1], args[2]
	switch {
	case low.kind == KindUndefined || high.kind == KindUndefined:
		return Undefined()
	case version.kind <= KindError || low.kind == KindError || high.kind == KindError:
		return Error()
	}
	v := ev.text(version)
	return Bool(compareVersions(ev.text(low), v) <= 0 && compareVersions(v, ev.text(high)) <= 0)
}

// compareVersions orders two strings bytewise, except that runs of digits
// compare as numbers, and one with more leading zeros is less.
func compareVersions(a, b string) int {
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start > 0 && isDigit(a[start-1]) {
		start--
	}
	a, b = a[start:], b[start:]
	digitsA, digitsB := endOfDigits(a, 0), endOfDigits(b, 0)
	if digitsA == 0 || digitsB == 0 {
		return strings.Compare(a, b)
	}
	// A run's last digit is never a leading zero.
	zeros := func(run string) int { return len(run) - 1 - len(strings.TrimLeft(run[:len(run)-1], "0")) }
	zerosA, zerosB := zeros(a[:digitsA]), zeros(b[:digitsB])
	if zerosA+zerosB > 0 {
		return cmp.Or(cmp.Compare(zerosB, zerosA), strings.Compare(a, b))
	}
	return cmp.Or(cmp.Compare(digitsA, digitsB), strings.Compare(a, b))
}
