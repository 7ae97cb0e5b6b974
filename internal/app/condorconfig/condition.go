package condorconfig

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// version is that of the HTCondor whose defaults are used, and is what "if version" tests.
var version = []int{25, 7, 2}

// A conditional is an "if" whose "endif" has not been read.
type conditional struct {
	place string
	// active says that the present branch applies, and decided that no later one can.
	active, decided bool
}

func (r *reader) active() bool {
	return len(r.conditionals) == 0 || r.conditionals[len(r.conditionals)-1].active
}

// branch reads a line that starts with if, elif, else or endif.
func (r *reader) branch(keyword, condition string) (err error) {
	if keyword == "if" {
		r.conditionals = append(r.conditionals, conditional{place: r.place, decided: !r.active()})
	}
	if len(r.conditionals) == 0 {
		return fmt.Errorf(`%q has no "if"`, keyword)
	}
	open := &r.conditionals[len(r.conditionals)-1]
	switch {
	case keyword == "endif":
		r.conditionals = r.conditionals[:len(r.conditionals)-1]
	case open.decided:
		open.active = false
	case keyword == "else":
		open.active, open.decided = true, true
	default:
		open.active, err = r.holds(condition)
		open.decided = open.active
	}
	return err
}

var (
	definedTest = regexp.MustCompile(`(?i)^defined(?:\s+(.*))?$`)
	versionTest = regexp.MustCompile(`(?i)^version\s*(<=|>=|==|!=|<|>)\s*(\d+)\.(\d+)(?:\.(\d+))?$`)
)

// holds evaluates a condition. HTCondor allows only the simple forms that are here.
func (r *reader) holds(condition string) (bool, error) {
	text, _, err := r.expand(condition)
	if err != nil {
		return false, err
	}
	text, negated := strings.CutPrefix(strings.TrimSpace(text), "!")
	text = strings.TrimSpace(text)
	truth, isLiteral := literalTruth(text)
	if parts := definedTest.FindStringSubmatch(text); parts != nil {
		_, isValue := literalTruth(parts[1])
		truth = isValue || r.lookup(parts[1]).value != ""
	} else if parts := versionTest.FindStringSubmatch(text); parts != nil {
		truth = versionIs(parts[1], parts[2:])
	} else if !isLiteral && text != "" {
		return false, fmt.Errorf(`the condition %.60q is not a boolean, a number, "defined NAME" or "version >= 9.0"`, text)
	}
	return truth != negated, nil
}

func literalTruth(text string) (truth, ok bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes":
		return true, true
	case "false", "f", "no":
		return false, true
	}
	number, err := strconv.ParseFloat(text, 64)
	return number != 0, err == nil
}

var comparisons = map[string]classad.Op{
	"<": classad.OpLess, "<=": classad.OpLessEqual, "==": classad.OpEqual, "!=": classad.OpNotEqual, ">=": classad.OpGreaterEqual, ">": classad.OpGreater,
}

// versionIs compares only as many parts as are given.
func versionIs(operator string, parts []string) bool {
	var given []int
	for _, part := range parts {
		if n, err := strconv.Atoi(part); err == nil {
			given = append(given, n)
		}
	}
	order := slices.Compare(version[:len(given)], given)
	return comparisons[operator].Apply(classad.Int(int64(order)), classad.Int(0)).IsTrue()
}
