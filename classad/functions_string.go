package classad

import (
	"iter"
	"math"
	"slices"
	"strings"
)

func init() {
	define(map[string]*function{
		"string":        passesUndefined(1, 1, mapText(func(s string) string { return s })),
		"toLower":       passesUndefined(1, 1, mapText(lower)),
		"toUpper":       passesUndefined(1, 1, mapText(upper)),
		"strcat":        takesAll(0, anyNumber, strcat),
		"join":          takesAll(0, anyNumber, join),
		"substr":        passesUndefined(2, 3, substr),
		"strcmp":        passesUndefined(2, 2, ordering(strings.Compare)),
		"stricmp":       passesUndefined(2, 2, ordering(compareFolded)),
		"interval":      takesAll(1, 1, interval),
		"split":         takesAll(1, 2, onStrings(split)),
		"splitUserName": takesAll(1, 1, onStrings(splitAt(false))),
		"splitSlotName": takesAll(1, 1, onStrings(splitAt(true))),
	})
}

// text converts a defined value as string() does.
func (ev *evaluator) text(v Value) string {
	switch v.kind {
	case KindString:
		return v.str()
	case KindAbsTime:
		return absTimeText(v)
	case KindRelTime:
		return relTimeText(v.real())
	default:
		return ev.print(&Expr{value: v})
	}
}

// print returns an expression as HTCondor prints it, and pays for the bytes.
func (ev *evaluator) print(e *Expr) string {
	if ev.Abandoned != nil {
		return ""
	}
	// Printing takes about a step a byte, far more than copying.
	p := printer{style: StyleNew, lossy: true, limit: MaxSteps - ev.Steps + 1, enter: ev.readAll}
	p.expr(e)
	ev.spend(len(p.out))
	return string(p.out)
}

func mapText(f func(string) string) body {
	return func(ev *evaluator, args []Value, _ *scope) Value { return String(f(ev.text(args[0]))) }
}

func ordering(compare func(a, b string) int) body {
	return func(ev *evaluator, args []Value, _ *scope) Value {
		return Int(int64(compare(ev.text(args[0]), ev.text(args[1]))))
	}
}

func strcat(ev *evaluator, args []Value, _ *scope) Value {
	var out strings.Builder
	for _, arg := range args {
		if arg.kind <= KindError {
			return arg
		}
		out.WriteString(ev.text(arg))
	}
	return String(out.String())
}

func join(ev *evaluator, args []Value, caller *scope) Value {
	var separator Value
	var items iter.Seq[Value]
	switch {
	case len(args) == 0:
		return String("")
	case len(args) == 1 && args[0].kind == KindList:
		separator, items = String(""), ev.elements(args[0], caller)
	case len(args) == 2 && args[1].kind == KindList:
		separator, items = args[0], ev.elements(args[1], caller)
	default:
		separator, items = args[0], slices.Values(args[1:])
	}
	if separator.kind == KindError {
		return separator
	}
	between, sawUndefined, sawItem := "", separator.kind == KindUndefined, false
	if !sawUndefined {
		between = ev.text(separator)
	}
	var out strings.Builder
	for item := range items {
		if item.kind == KindUndefined {
			sawUndefined = true
			continue
		}
		text := ev.text(item)
		if item.kind == KindError || !ev.spendBytes(len(between)+len(text)) {
			return Error()
		}
		if out.Len() > 0 {
			out.WriteString(between)
		}
		out.WriteString(text)
		sawItem = true
	}
	if sawUndefined && !sawItem {
		return Undefined()
	}
	return String(out.String())
}

func substr(_ *evaluator, args []Value, _ *scope) Value {
	if args[0].kind != KindString || args[1].kind != KindInt || args[len(args)-1].kind != KindInt {
		return Error()
	}
	// within places an offset in s. A negative one counts from the end.
	within := func(s string, offset int64) int64 {
		if offset < 0 {
			offset += int64(len(s))
		}
		return min(max(offset, 0), int64(len(s)))
	}
	s := args[0].str()
	s = s[within(s, args[1].int()):]
	if len(args) == 3 {
		s = s[:within(s, args[2].int())]
	}
	return String(s)
}

func interval(_ *evaluator, args []Value, _ *scope) Value {
	seconds, ok := args[0].toInt(math.Trunc)
	if seconds < 0 {
		return orError(String("-"+clockText(-uint64(seconds), "%d")), ok)
	}
	return orError(String(clockText(uint64(seconds), "%d")), ok)
}

// A charSet is the bytes that separate items.
type charSet [256]bool

func charsOf(chars string) (set charSet) {
	for i := range len(chars) {
		set[chars[i]] = true
	}
	return set
}

// pieces yields what lies between separators, with the offset at which each ends.
func (set *charSet) pieces(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		start := 0
		for i := 0; i <= len(s); i++ {
			if i == len(s) || set[s[i]] {
				if !yield(s[start:i], i) {
					return
				}
				start = i + 1
			}
		}
	}
}

// stepsPerElement is the price of building one element of a list.
const stepsPerElement = 5

func split(ev *evaluator, args []Value, _ *scope) Value {
	s, separators := args[0].str(), charsOf(optionalString(args, 1, ", \t"))
	var items []Value
	var last byte // the latest separator that was not blank
	for piece, end := range separators.pieces(s) {
		if piece != "" || end < len(s) && s[end] == last {
			if !ev.spend(stepsPerElement) {
				return Error()
			}
			items = append(items, String(piece))
		}
		if end < len(s) && !isSpace(s[end]) {
			last = s[end]
		}
	}
	return List(items...)
}

// splitAt cuts a name at its first "@". Without one, the name is one part or the other.
func splitAt(wholeIsSecond bool) body {
	return func(_ *evaluator, args []Value, _ *scope) Value {
		before, after, found := strings.Cut(args[0].str(), "@")
		if !found && wholeIsSecond {
			before, after = after, before
		}
		return List(String(before), String(after))
	}
}
