package classad

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
)

func init() {
	define(map[string]*function{
		"stringListSize":         takesAll(1, 2, onStrings(stringListSize)),
		"stringListSum":          stringListSummary(sumOf, Real(0)),
		"stringListAvg":          stringListSummary(averageOf, Real(0)),
		"stringListMin":          stringListSummary(extremeOf(OpLess), Undefined()),
		"stringListMax":          stringListSummary(extremeOf(OpGreater), Undefined()),
		"stringListMember":       stringListTest(hasExactItem),
		"stringListIMember":      stringListTest(hasItem(equalFolded)),
		"stringListSubsetMatch":  stringListTest(isSubset(hasExactItem, func(s string) string { return s })),
		"stringListISubsetMatch": stringListTest(isSubset(hasItem(equalFolded), lower)),
		"stringListsIntersect":   strict(2, 3, onStrings(stringListsIntersect)),
	})
}

const listSeparators = ", "

// items yields the items of a string list, trimmed and never empty, while the
// evaluation lasts.
func (ev *evaluator) items(list, separators string) iter.Seq[string] {
	return func(yield func(string) bool) {
		set := charsOf(separators)
		for item, rest := ev.cutItem(list, &set); item != "" && yield(item); {
			item, rest = ev.cutItem(rest, &set)
		}
	}
}

// cutItem returns the first of the items, or "", and what follows it.
func (ev *evaluator) cutItem(list string, separators *charSet) (item, rest string) {
	for item == "" && list != "" {
		end := 0
		for end < len(list) && !separators[list[end]] {
			end++
		}
		item, list = trimSpace(list[:end]), list[min(end+1, len(list)):]
	}
	if !ev.spend(1) {
		return "", ""
	}
	return item, list
}

func stringListSize(ev *evaluator, args []Value, _ *scope) Value {
	var count int64
	for range ev.items(args[0].str(), optionalString(args, 1, listSeparators)) {
		count++
	}
	return Int(count)
}

func stringListSummary(f func([]Value) Value, ifEmpty Value) *function {
	return takesAll(1, 2, onStrings(func(ev *evaluator, args []Value, _ *scope) Value {
		var numbers []Value
		whole := true
		for item := range ev.items(args[0].str(), optionalString(args, 1, listSeparators)) {
			number, ok := parseReal(item)
			if !ok || isUnfinishedNumber(item) || !ev.spend(stepsPerElement) {
				return Error()
			}
			numbers = append(numbers, Real(number))
			whole = whole && strings.Trim(item, "+-0123456789") == ""
		}
		if len(numbers) == 0 {
			return ifEmpty
		}
		result := f(numbers)
		if !whole {
			return result
		}
		n, ok := result.toInt(math.Trunc)
		return orError(Int(n), ok)
	}))
}

// isUnfinishedNumber reports whether a text breaks off after "0x" or within "infinity". HTCondor
// refuses such an item of a string list, although real() reads the part before.
func isUnfinishedNumber(text string) bool {
	text = lower(strings.TrimLeft(trimSpace(text), "+-"))
	if digits, hex := strings.CutPrefix(text, "0x"); hex {
		return strings.IndexAny(digits, ".0123456789abcdef") != 0
	}
	return strings.HasPrefix(text, "infi") && !strings.HasPrefix(text, "infinity")
}

type listTest func(ev *evaluator, a, list, separators string) bool

// stringListTest reads one undefined argument as the empty string.
func stringListTest(test listTest) *function {
	return takesAll(2, 3, func(ev *evaluator, args []Value, _ *scope) Value {
		for _, arg := range args {
			if arg.kind != KindString && arg.kind != KindUndefined {
				return Error()
			}
		}
		if args[0].kind == KindUndefined && args[1].kind == KindUndefined {
			return Undefined()
		}
		return Bool(test(ev, optionalString(args, 0, ""), optionalString(args, 1, ""), optionalString(args, 2, ", \t\r\n")))
	})
}

func hasItem(same func(a, b string) bool) listTest {
	return func(ev *evaluator, wanted, list, separators string) bool {
		set := charsOf(separators)
		item, rest := ev.cutItem(list, &set)
		for item != "" && !same(item, wanted) {
			item, rest = ev.cutItem(rest, &set)
		}
		return item != ""
	}
}

var hasEqualItem = hasItem(func(a, b string) bool { return a == b })

func hasExactItem(ev *evaluator, wanted, list, separators string) bool {
	return strings.Contains(list, wanted) && hasEqualItem(ev, wanted, list, separators)
}

// isSubset seeks the first few items one by one in a short list, which may spare sorting it.
// A long one is read just once, as each reading counts towards [MaxSteps].
func isSubset(isMember listTest, fold func(string) string) listTest {
	const few, shortBytes = 4, 512
	return func(ev *evaluator, subset, list, separators string) bool {
		set := charsOf(separators)
		for n := 0; n < few && len(list) <= shortBytes; n++ {
			var item string
			if item, subset = ev.cutItem(subset, &set); item == "" || !isMember(ev, item, list, separators) {
				return item == ""
			}
		}
		var has []string
		for item, rest := ev.cutItem(list, &set); item != ""; item, rest = ev.cutItem(rest, &set) {
			has = append(has, fold(item))
		}
		slices.Sort(has)
		for item, rest := ev.cutItem(subset, &set); item != ""; item, rest = ev.cutItem(rest, &set) {
			if _, found := slices.BinarySearch(has, fold(item)); !found {
				return false
			}
		}
		return true
	}
}

func stringListsIntersect(ev *evaluator, args []Value, _ *scope) Value {
	set, has := charsOf(cmp.Or(optionalString(args, 2, ""), listSeparators)), map[string]bool{}
	for piece := range set.pieces(args[0].str()) {
		if !ev.spend(1) {
			return Error()
		}
		has[piece] = piece != ""
	}
	for piece := range set.pieces(args[1].str()) {
		if has[piece] {
			return Bool(true)
		}
	}
	return Bool(false)
}
