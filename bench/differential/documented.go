package main

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/langcase"
	"github.com/symmatch/symmatch/scope"
)

// A disagreement is an expression whose operands the two sides agree on.
type disagreement struct {
	question     langcase.Question
	e            *classad.Expr
	pair         scope.Pair
	args         []classad.Value
	ours, theirs langcase.Answer
}

// differences are those of docs/differences.md that the generator can reach.
var differences = []struct {
	name    string
	applies func(d disagreement) bool
}{
	{"HTCondor crashes or hangs", func(d disagreement) bool { return d.theirs.Type == crashed }},
	{"list.n on a list that a function returned", func(d disagreement) bool {
		// HTCondor reads freed memory there, so the part that is at fault may agree when it is asked alone.
		return d.theirs.Type == "error" && slices.ContainsFunc(withAllOperands(d.e), func(e *classad.Expr) bool {
			return e.Op() == classad.OpSelect && d.hasComputedList(e.Operands()[0])
		})
	}},
	{"a cycle in an argument that strcat does not need", func(d disagreement) bool {
		q := d.question
		q.Expr = withLazyStrcat(d.e).String()
		return q.Expr != d.e.String() && q.Answer(now).Agrees(d.theirs)
	}},
	{"shift counts", func(d disagreement) bool {
		shift := classad.OpShiftLeft <= d.e.Op() && d.e.Op() <= classad.OpShiftRightUnsigned
		return shift && d.number(1, func(f float64) bool { return f <= 0 || f > 63 })
	}},
	{"NaN, or beyond 64 bits, as an integer", func(d disagreement) bool {
		return d.calls("int", "floor", "ceiling", "round", "interval") && d.ours.Type == "error" && d.theirs.Type != "undefined"
	}},
	{"integer pow", func(d disagreement) bool {
		return d.calls("pow") && d.ours.Type == "integer" && d.theirs.Type == "integer"
	}},
	{"last digits of real pow", func(d disagreement) bool {
		// Digits that are too few to count as a disagreement show once they are text.
		hasPow := d.calls("pow") || d.ours.Type == "string" && strings.Contains(d.e.String(), "pow(")
		return hasPow && math.Abs(numberIn(d.ours)/numberIn(d.theirs)-1) < 1e-12
	}},
	{"a back-reference inside its own group", func(d disagreement) bool {
		return d.calls("regexp", "regexps", "replace", "replaceall") && refersToOwnGroup(d.args[0].String())
	}},
	{"numbers cut to 32 bits", func(d disagreement) bool {
		timed := slices.ContainsFunc(d.args, isTime)
		return d.calls("join") && slices.ContainsFunc(d.args, holdsLongTime) || (timed || d.e.Op() == classad.OpSubscript || d.calls("substr", "interval", "abstime", "reltime", "formattime", "splittime")) &&
			slices.ContainsFunc(d.args, beyond32Bits)
	}},
	{"integer quantize", func(d disagreement) bool {
		return d.calls("quantize") && d.ours.Type == "integer" && d.theirs.Type == "integer" &&
			(strings.Contains(d.args[0].String()+d.args[1].String(), "-") || slices.ContainsFunc(d.args, beyond32Bits))
	}},
	{"stringListMax and stringListMin beyond the bounds of a float", func(d disagreement) bool {
		const leastNormalFloat = 0x1p-126
		return d.ours.Type == d.theirs.Type &&
			(d.calls("stringlistmax") && numberIn(d.ours) < leastNormalFloat || d.calls("stringlistmin") && !(numberIn(d.ours) <= math.MaxFloat32))
	}},
	{"the limit on backtracking", func(d disagreement) bool {
		return d.calls("regexp") && d.theirs.Type == "error" && d.ours.Type == "boolean" && nestedRepeat.MatchString(d.args[0].String())
	}},
	{"stringListSubsetMatch of no items", func(d disagreement) bool {
		return d.calls("stringlistsubsetmatch", "stringlistisubsetmatch") && isBlankList(d.args[0])
	}},
	{"sum of one boolean", func(d disagreement) bool { return d.calls("sum") && d.theirs.Type == "boolean" }},
	{"magnitude of versioncmp", func(d disagreement) bool {
		negative := func(a langcase.Answer) bool { return strings.HasPrefix(string(a.Value), `"-`) }
		return d.calls("versioncmp") && d.theirs.Type == "integer" && string(d.theirs.Value) != `"0"` && negative(d.ours) == negative(d.theirs)
	}},
	{"a time from a computed string", func(d disagreement) bool {
		return d.calls("abstime", "reltime") && d.args[0].Kind() == classad.KindString
	}},
	{"formatTime of a record with no date", func(d disagreement) bool {
		return d.calls("formattime") && d.args[0].Kind() == classad.KindRecord
	}},
	{"an empty match at the end of a global replacement", func(d disagreement) bool {
		return d.calls("replaceall") && d.theirs.Type == "error"
	}},
	{"a counted group that matches nothing", func(d disagreement) bool {
		return d.calls("regexps", "replace", "replaceall") && countedEmptyGroup.MatchString(d.args[0].String())
	}},
	{"two lists are not comparable", func(d disagreement) bool {
		identity := d.e.Op() == classad.OpIs || d.e.Op() == classad.OpIsnt || d.calls("anycompare", "allcompare")
		return identity && d.ours.Type == "error" && d.args[len(d.args)-1].Kind() == classad.KindList
	}},
	{`the parent of r["name"] and list.n`, func(d disagreement) bool {
		text := d.e.String()
		return (slices.Contains([]classad.Op{classad.OpSubscript, classad.OpSelect, classad.OpRecord}, d.e.Op()) || d.calls("countmatches", "evalineachcontext")) &&
			(strings.Contains(text, `]["U"]`) || strings.Contains(text, "}.u"))
	}},
}

var (
	countedEmptyGroup = regexp.MustCompile(`[*?]\)\{`)
	nestedRepeat      = regexp.MustCompile(`[*+}]\)[*+{]`)
	negativeOctal     = regexp.MustCompile(`^-0\d+$`)
	optionalReference = regexp.MustCompile(`\\\\1[*?{]`)
)

// documented returns the name of the difference that explains a disagreement, or "".
func documented(q langcase.Question, ours, theirs langcase.Answer) string {
	if negativeOctal.MatchString(q.Expr) { // the text of a relative time, which was given to eval
		return "malformed numbers"
	}
	if ours.Type == "syntax" {
		return ""
	}
	e, pair := classad.MustParseExpr(q.Expr), pairOf(q)
	d := disagreement{question: q, e: e, pair: pair, ours: ours, theirs: theirs}
	for _, operand := range e.Operands() {
		d.args = append(d.args, pair.Eval(scope.Left, operand))
	}
	for _, difference := range differences {
		if difference.applies(d) {
			return difference.name
		}
	}
	return ""
}

func pairOf(q langcase.Question) scope.Pair {
	if q.My == nil {
		return scope.Pair{Now: now}
	}
	return scope.Pair{Left: classad.MustParse(*q.My), Right: classad.MustParse(*q.Other), Now: now}
}

// numberIn returns NaN unless an answer is a number, or the text of one.
func numberIn(a langcase.Answer) float64 {
	number, err := strconv.ParseFloat(strings.Trim(string(a.Value), `"`), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

func (d disagreement) calls(names ...string) bool {
	return d.e.Op() == classad.OpCall && slices.Contains(names, d.e.Name().Key().String())
}

func (d disagreement) number(arg int, is func(float64) bool) bool {
	f, ok := d.args[arg].AsNumber()
	return ok && is(f)
}

// hasComputedList reports whether an expression gives a list that it does not spell out, or is a list of such.
func (d disagreement) hasComputedList(e *classad.Expr) bool {
	if e.Op() == classad.OpList {
		return slices.ContainsFunc(e.Operands(), d.hasComputedList)
	}
	return d.pair.Eval(scope.Left, e).Kind() == classad.KindList
}

// withLazyStrcat rewrites each strcat to stop at its first argument that is undefined or an error, as HTCondor's does.
func withLazyStrcat(e *classad.Expr) *classad.Expr {
	if e == nil {
		return nil
	}
	if record := e.Record(); record != nil {
		for name, def := range e.Record().All() {
			record = record.With(classad.Attribute{Name: name, Expr: withLazyStrcat(def)})
		}
		return classad.RecordExpr(record)
	}
	var operands []*classad.Expr
	for _, operand := range e.Operands() {
		operands = append(operands, withLazyStrcat(operand))
	}
	e = e.WithOperands(operands...)
	if e.Op() == classad.OpCall && e.Name().Key().String() == "strcat" {
		for _, arg := range slices.Backward(operands) {
			stops := classad.Binary(classad.OpOr, classad.Call("isUndefined", arg), classad.Call("isError", arg))
			e = classad.Call("ifThenElse", stops, arg, e)
		}
	}
	return e
}

// refersToOwnGroup reports whether a printed pattern has \1, with a repeat that allows none, inside a group.
func refersToOwnGroup(pattern string) bool {
	return slices.ContainsFunc(optionalReference.FindAllStringIndex(pattern, -1), func(at []int) bool {
		return strings.Count(pattern[:at[0]], "(") > strings.Count(pattern[:at[0]], ")")
	})
}

func isBlankList(v classad.Value) bool {
	text, ok := v.AsString()
	return ok && strings.Trim(text, ", \t\r\n") == ""
}

func holdsLongTime(list classad.Value) bool {
	items, _ := list.AsList()
	return slices.ContainsFunc(items, func(v classad.Value) bool { return isTime(v) && beyond32Bits(v) })
}

func isTime(v classad.Value) bool {
	return v.Kind() == classad.KindAbsTime || v.Kind() == classad.KindRelTime
}

func beyond32Bits(v classad.Value) bool {
	f, _ := v.AsNumber()
	if seconds, ok := v.AsRelTime(); ok {
		f = seconds
	} else if t, ok := v.AsAbsTime(); ok {
		f = float64(t.Unix())
	}
	return math.IsNaN(f) || math.Abs(f) >= math.MaxInt32
}
