package gang

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// The order of the search depends on which members read which, so every reference
// to Gang must be known before it starts. One in eval("...") is. One in text that
// is built during evaluation is not.

var (
	nameEval = classad.NewName("eval")
	gangWord = regexp.MustCompile(`(?i)\bgang\b`)
)

func isEval(e *classad.Expr) bool {
	return e.Op() == classad.OpCall && e.Name().Is(nameEval) && len(e.Operands()) == 1
}

// textOf returns the value of a constant string, and whether e is one.
func textOf(e *classad.Expr) (string, bool) {
	v, _ := e.Unwrap().Constant()
	return v.AsString()
}

// evaluatesUnknownText reports whether e is a call of eval, unless on a constant that calls no other.
func evaluatesUnknownText(e *classad.Expr) bool {
	if !isEval(e) {
		return false
	}
	text, constant := textOf(e.Operands()[0])
	return !constant || strings.Contains(strings.ToLower(text), "eval")
}

// evaluatedText returns the expression in eval("..."), if that may read Gang. Otherwise it returns nil.
func evaluatedText(e *classad.Expr) *classad.Expr {
	if !isEval(e) {
		return nil
	}
	text, _ := textOf(e.Operands()[0])
	if !gangWord.MatchString(text) {
		return nil
	}
	parsed, err := classad.ParseExpr(text)
	if err != nil {
		return nil
	}
	return parsed
}

// findIn returns the first part of e that passes a test, or nil.
func findIn(e *classad.Expr, test func(*classad.Expr) bool) *classad.Expr {
	if test(e) {
		return e
	}
	if record := e.Record(); record != nil {
		for _, def := range record.All() {
			if found := findIn(def, test); found != nil {
				return found
			}
		}
	}
	for _, operand := range e.Operands() {
		if found := findIn(operand, test); found != nil {
			return found
		}
	}
	return nil
}

// refuseBuiltText refuses a call of eval on text that is built from a string with the word Gang in it.
func refuseBuiltText(ad *classad.Ad) error {
	seen := map[classad.Key]bool{}
	var namesGang func(e *classad.Expr) bool
	namesGang = func(e *classad.Expr) bool {
		if name := ownAttribute(e); !name.IsZero() && !seen[name.Key()] && ad.Lookup(name) != nil {
			seen[name.Key()] = true
			return findIn(ad.Lookup(name), namesGang) != nil
		}
		text, _ := textOf(e)
		return gangWord.MatchString(text)
	}
	call := findIn(classad.RecordExpr(ad), func(e *classad.Expr) bool {
		if !isEval(e) {
			return false
		}
		_, constant := textOf(e.Operands()[0])
		return !constant && findIn(e.Operands()[0], namesGang) != nil
	})
	if call != nil {
		return fmt.Errorf("%v reads Gang in text that is built during evaluation; write the reference out, as in Gang.web.Region", call)
	}
	return nil
}
