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
	e            *classad.Expr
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
		return d.e.Op() == classad.OpSelect && d.args[0].Kind() == classad.KindList && d.e.Operands()[0].Op() != classad.OpList && d.theirs.Type == "error"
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
		ours, _ := strconv.ParseFloat(strings.Trim(string(d.ours.Value), `"`), 64)
		theirs, _ := strconv.ParseFloat(strings.Trim(string(d.theirs.Value), `"`), 64)
		return d.calls("pow") && math.Abs(ours/theirs-1) < 1e-12
	}},
	{"a back-reference inside its own group", func(d disagreement) bool {
		return d.calls("regexp", "regexps", "replace", "replaceall") && selfReference.MatchString(d.args[0].String())
	}},
	{"numbers cut to 32 bits", func(d disagreement) bool {
		timed := slices.ContainsFunc(d.args, isTime)
		return (timed || d.e.Op() == classad.OpSubscript || d.calls("substr", "interval", "abstime", "reltime", "formattime", "splittime")) &&
			slices.ContainsFunc(d.args, beyond32Bits)
	}},
	{"integer quantize", func(d disagreement) bool {
		return d.calls("quantize") && d.ours.Type == "integer" && d.theirs.Type == "integer" &&
			(strings.Contains(d.args[0].String()+d.args[1].String(), "-") || slices.ContainsFunc(d.args, beyond32Bits))
	}},
	{"stringListMax below zero", func(d disagreement) bool {
		return d.calls("stringlistmax") && (strings.HasPrefix(string(d.ours.Value), `"-`) || string(d.ours.Value) == `"0"`)
	}},
	{"stringListSubsetMatch of no items", func(d disagreement) bool {
		return d.calls("stringlistsubsetmatch", "stringlistisubsetmatch") && strings.Trim(d.args[0].String(), `", `) == ""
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
		return (d.e.Op() == classad.OpSubscript || d.e.Op() == classad.OpSelect || d.calls("countmatches", "evalineachcontext")) &&
			(strings.Contains(text, `]["U"]`) || strings.Contains(text, "}.u"))
	}},
}

var (
	countedEmptyGroup = regexp.MustCompile(`[*?]\)\{`)
	// In the first group, after at most some closed groups, comes \1 and a repeat that allows none.
	selfReference = regexp.MustCompile(`^[^(]*\((?:[^()]|\([^()]*\))*\\\\1[*?{]`)
)

// documented returns the name of the difference that explains a disagreement, or "".
func documented(q langcase.Question, ours, theirs langcase.Answer) string {
	if ours.Type == "syntax" {
		return ""
	}
	e := classad.MustParseExpr(q.Expr)
	pair := scope.Pair{Now: now}
	if q.My != nil {
		pair.Left, pair.Right = classad.MustParse(*q.My), classad.MustParse(*q.Other)
	}
	d := disagreement{e: e, ours: ours, theirs: theirs}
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

func (d disagreement) calls(names ...string) bool {
	return d.e.Op() == classad.OpCall && slices.Contains(names, d.e.Name().Key().String())
}

func (d disagreement) number(arg int, is func(float64) bool) bool {
	f, ok := d.args[arg].AsNumber()
	return ok && is(f)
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
