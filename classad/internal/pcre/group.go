package pcre

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	optionSetting = regexp.MustCompile(`^\(\?([imsxU]*)(?:-([imsxU]*))?\)`)
	optionGroup   = regexp.MustCompile(`^\?([imsxU]*)(?:-([imsxU]*))?:`)
	namedGroup    = regexp.MustCompile(`^\?(?:P?<([A-Za-z_]\w*)>|'([A-Za-z_]\w*)')`)
	namedBackRef  = regexp.MustCompile(`^\?P=(\w+)\)`)
	lookaround    = regexp.MustCompile(`^\?(?:<?[=!]|>)`)
	condition     = regexp.MustCompile(`^\?\((?:(\w+)|<(\w+)>|'(\w+)')\)`)
	backRef       = regexp.MustCompile(`^(?:k<(\w+)>|k'(\w+)'|[kg]\{(-?\w+)\}|g(-?\d+))`)
)

func (t *translator) setOptions(on, off string) {
	read := func(letters string) Flags {
		if strings.Contains(letters, "U") {
			return ParseFlags(letters) | ungreedy
		}
		return ParseFlags(letters)
	}
	t.flags = (t.flags | read(on)) &^ read(off)
}

// group reads what follows an opening parenthesis.
func (t *translator) group() piece {
	if m := t.takeMatch(namedBackRef); m != nil {
		return t.backReference(m[1])
	}
	if t.depth++; t.depth > maxDepth {
		return t.fail()
	}
	outer := t.flags
	reset := t.take("?|")
	opening := "(?:"
	if reset {
		t.backtracks = true
	} else {
		opening = t.opening()
	}
	body := t.alternatives(reset)
	if !t.take(")") {
		return t.fail()
	}
	t.flags = outer
	t.depth--
	return piece{opening + body.text + ")", body.size + 2}
}

// opening reads what kind of group this is.
func (t *translator) opening() string {
	if !strings.HasPrefix(t.rest, "?") {
		return t.capture()
	}
	if m := t.takeMatch(optionGroup); m != nil {
		t.setOptions(m[1], m[2])
		return "(?:"
	}
	if m := t.takeMatch(namedGroup); m != nil && t.names[m[1]+m[2]] == 0 {
		t.names[m[1]+m[2]] = t.open + 1
		return t.capture()
	} else if m != nil {
		return t.fail().text
	}
	t.backtracks = true
	if m := t.takeMatch(lookaround); m != nil {
		return "(" + m[0]
	}
	if m := t.takeMatch(condition); m != nil {
		return "(?(" + t.groupNumber(m[1]+m[2]+m[3]) + ")"
	}
	if strings.HasPrefix(t.rest, "?(?") && t.take("?(") {
		return "(?" + t.group().text
	}
	return t.fail().text
}

func (t *translator) capture() string {
	t.open++
	t.groups = max(t.groups, t.open)
	if t.backtracking {
		return "(?<" + strconv.Itoa(t.open) + ">"
	}
	return "("
}

// groupNumber resolves a group's name, number, or place counted backwards.
func (t *translator) groupNumber(name string) string {
	n, err := strconv.Atoi(name)
	if err != nil {
		n = t.names[name]
	} else if n < 0 {
		n += t.open + 1
	}
	if n < 1 || n > maxRepeat {
		t.fail()
	}
	return strconv.Itoa(n)
}

func (t *translator) backReference(name string) piece {
	opening := "(?:"
	if t.flags&IgnoreCase != 0 {
		opening = "(?i:"
	}
	return t.onlyBacktracking(opening + `\k<` + t.groupNumber(name) + ">)")
}

// escape reads what follows a backslash outside a class.
func (t *translator) escape() piece {
	if m := t.takeMatch(backRef); m != nil {
		return t.backReference(m[1] + m[2] + m[3] + m[4])
	}
	// A number is a back-reference if it can be one, and otherwise octal.
	digits := t.rest[:len(t.rest)-len(strings.TrimLeft(t.rest, "0123456789"))]
	if n, _ := strconv.Atoi(digits); n > 0 && digits[0] != '0' && (n < 10 || n <= t.open || digits[0] > '7') {
		t.take(digits)
		return t.backReference(digits)
	}
	switch {
	case t.take("R"):
		return t.onlyBacktracking(`(?>\r\n|` + shorthands['v'].piece().text + ")")
	case t.take("N"):
		return setOf("\n").not().piece()
	}
	if s, ok := t.shorthand(); ok {
		return s.piece()
	}
	return t.literal(t.escapedByte())
}
