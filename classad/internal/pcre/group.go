package pcre

import (
	"regexp"
	"strconv"
	"strings"
)

// options are a caret and letters to set, or else letters to set and letters to unset.
const options = `(?:(\^[imnsxJU]*)|([imnsxJU]*)(?:-([imnsxJU]*))?)`

var (
	optionSetting = regexp.MustCompile(`^\(\?` + options + `\)`)
	optionGroup   = regexp.MustCompile(`^\?` + options + `:`)
	namedGroup    = regexp.MustCompile(`^\?(?:P?<([A-Za-z_]\w*)>|'([A-Za-z_]\w*)')`)
	namedBackRef  = regexp.MustCompile(`^\?P=(\w+)\)`)
	lookaround    = regexp.MustCompile(`^\?(?:<?[=!]|>)`)
	condition     = regexp.MustCompile(`^\?\((?:(\w+)|<(\w+)>|'(\w+)')\)`)
	backRef       = regexp.MustCompile(`^(?:k<(\w+)>|k'(\w+)'|[kg]\{(-?\w+)\}|g(-?\d+))`)
)

// setOptions takes the groups of a match of options.
func (t *translator) setOptions(m []string) {
	read := func(letters string) Flags {
		flags := ParseFlags(letters)
		for letter, flag := range inlineFlags {
			if strings.Contains(letters, letter) {
				flags |= flag
			}
		}
		return flags
	}
	if m[1] != "" {
		t.flags &= ungreedy | duplicateNames
	}
	on, off := read(m[1]+m[2]), read(m[3])
	if (on|off)&Extended != 0 {
		t.flags &^= extendedMore
	}
	if off&Extended != 0 {
		off |= extendedMore
	}
	t.flags = (t.flags | on) &^ off
}

var inlineFlags = map[string]Flags{"U": ungreedy, "n": noAutoCapture, "J": duplicateNames, "xx": extendedMore}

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

// ambiguous is the number of a name that several groups have. Nothing may refer to it.
const ambiguous = -1

// opening reads what kind of group this is.
func (t *translator) opening() string {
	if !strings.HasPrefix(t.rest, "?") {
		if t.flags&noAutoCapture != 0 {
			return "(?:"
		}
		return t.capture()
	}
	if m := t.takeMatch(optionGroup); m != nil {
		t.setOptions(m)
		return "(?:"
	}
	if m := t.takeMatch(namedGroup); m != nil {
		switch name := m[1] + m[2]; {
		case t.names[name] == 0 || t.names[name] == t.open+1:
			t.names[name] = t.open + 1
		case t.flags&duplicateNames != 0:
			t.names[name] = ambiguous
		default:
			t.fail()
		}
		return t.capture()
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
	case t.take("X"): // no other two characters of Latin-1 make one grapheme
		return t.onlyBacktracking(`(?>\r\n|` + byteSet{}.not().piece().text + ")")
	case t.take("N"):
		return setOf("\n").not().piece()
	}
	if s, ok := t.shorthand(); ok {
		return s.piece()
	}
	return t.literal(t.escapedByte())
}
