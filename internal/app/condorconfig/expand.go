package condorconfig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// The limits on expanding one value: its bytes, the depth of its macros, and their number.
const (
	maxValue  = 1 << 20
	maxDepth  = 100
	maxMacros = 100_000
)

var (
	errTooLong = fmt.Errorf("the value grows past %d bytes or %d macros", maxValue, maxMacros)
	errCycle   = errors.New("its macros refer to each other without end")
)

var (
	macroStart = regexp.MustCompile(`\$(\$|[A-Za-z_]*)\(`)
	macroName  = regexp.MustCompile(`^[\w./]+$`)
)

// replaceMacros replaces each $FUNCTION(body) that is not inside another. The function of a plain macro is empty.
func replaceMacros(text string, replace func(function, body string) (string, error)) (string, error) {
	var out strings.Builder
	for {
		at := macroStart.FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + text, nil
		}
		end := closingParenthesis(text, at[1])
		if end < 0 {
			return out.String() + text, nil
		}
		value, err := replace(text[at[2]:at[3]], text[at[1]:end])
		if err != nil {
			return "", err
		}
		out.WriteString(text[:at[0]] + value)
		if out.Len() > maxValue {
			return "", errTooLong
		}
		text = text[end+1:]
	}
}

func closingParenthesis(text string, from int) int {
	depth := 1
	for i := from; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

func asWritten(function, body string) string { return "$" + function + "(" + body + ")" }

// withEarlierValue expands a definition's references to its own name, which mean the value that it replaces.
func (c *Config) withEarlierValue(key, value string) string {
	plain := strings.TrimPrefix(key, subsystem)
	earlier := cmp.Or(c.knobs[key].value, c.knobs[plain].value)
	replaced, err := replaceMacros(value, func(function, body string) (string, error) {
		name, fallback, _ := strings.Cut(body, ":")
		if function == "" && (strings.EqualFold(name, key) || strings.EqualFold(name, plain)) {
			return cmp.Or(earlier, fallback), nil
		}
		return asWritten(function, body), nil
	})
	if err != nil {
		return value // which still refers to itself, and is reported if it is used
	}
	return replaced
}

// An expansion is the work on one value.
type expansion struct {
	*Config
	depth, macros int
	// undefined names the macros that had no definition and no default.
	undefined []string
}

// expand replaces the macros in a text, and also returns those that are not defined.
func (c *Config) expand(text string) (expanded string, undefined []string, err error) {
	x := expansion{Config: c}
	expanded, err = x.text(text)
	return strings.TrimSpace(expanded), x.undefined, err
}

// Value returns a knob's value, as condor_config_val -subsystem NEGOTIATOR prints it.
func (c *Config) Value(name string) (string, error) {
	value, _, err := c.expand(c.lookup(name).value)
	return value, err
}

func (x *expansion) text(text string) (string, error) {
	x.depth++
	defer func() { x.depth-- }()
	if x.depth > maxDepth {
		return "", errCycle
	}
	return replaceMacros(text, x.macro)
}

func (x *expansion) macro(function, body string) (string, error) {
	x.macros++
	if x.macros > maxMacros {
		return "", errTooLong
	}
	if function == "$" { // $$(NAME) is expanded when a job is matched
		return asWritten(function, body), nil
	}
	body, err := x.text(body)
	if err != nil {
		return "", err
	}
	name, fallback, hasFallback := strings.Cut(body, ":")
	switch {
	case function == "ENV":
		return cmp.Or(os.Getenv(name), fallback, "UNDEFINED"), nil
	case function != "":
		return x.call(function, body)
	case strings.EqualFold(body, "DOLLAR"):
		return "$", nil
	case !macroName.MatchString(name):
		return asWritten(function, body), nil
	}
	k := x.lookup(name)
	if k.name == "" && !hasFallback {
		x.undefined = append(x.undefined, name)
	}
	if k.value == "" {
		return fallback, nil
	}
	return x.text(k.value)
}

// argument returns the value of the macro that a function's argument names, or else the argument itself.
func (x *expansion) argument(text string) (string, error) {
	text = strings.TrimSpace(text)
	return x.text(cmp.Or(x.lookup(text).value, text))
}

// numberFormat finds a format of printf's at the end of a call.
var numberFormat = regexp.MustCompile(`^(.*?)(?:,\s*(%[-+ 0]?\d{0,2}(?:\.\d{1,2})?[dxXfeEgG]))?$`)

func (x *expansion) call(function, body string) (string, error) {
	first, rest, _ := strings.Cut(body, ",")
	if function == "INT" || function == "REAL" || function == "EVAL" {
		parts := numberFormat.FindStringSubmatch(strings.ReplaceAll(body, "\n", " "))
		first, rest = parts[1], parts[2]
	}
	subject, err := x.argument(first)
	if err != nil {
		return "", err
	}
	value := evaluate(subject)
	number, isNumber := value.AsNumber()
	text, isString := value.AsString()
	switch {
	case function == "INT" && isNumber:
		return fmt.Sprintf(cmp.Or(rest, "%d"), int64(number)), nil
	case function == "REAL" && isNumber:
		return fmt.Sprintf(cmp.Or(rest, "%.16G"), number), nil
	case isString && (function == "EVAL" || function == "STRING"):
		return text, nil
	case function == "EVAL" && !value.IsError():
		return value.String(), nil
	case function == "STRING":
		return subject, nil
	case function == "SUBSTR":
		if part, ok := evaluate("substr(" + classad.String(subject).String() + "," + rest + ")").AsString(); ok {
			return part, nil
		}
	case function == "CHOICE" && isNumber:
		list, err := x.argument(rest)
		if items := strings.Split(list, ","); err != nil || number >= 0 && number < float64(len(items)) {
			return strings.TrimSpace(items[min(max(int(number), 0), len(items)-1)]), err
		}
	}
	return "", fmt.Errorf("%.60s has no value here", asWritten(function, body))
}

// evaluate returns the value of a knob that may be written as an expression, or error.
func evaluate(text string) classad.Value {
	e, err := classad.ParseExpr(text)
	if err != nil {
		return classad.Error()
	}
	return eval.Still(e, classad.New())
}
