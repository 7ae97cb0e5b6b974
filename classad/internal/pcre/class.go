package pcre

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A byteSet is what one position of the subject may hold.
type byteSet [4]uint64

// setOf reads bytes and ranges such as "a-z".
func setOf(spec string) byteSet {
	var s byteSet
	for i := 0; i < len(spec); i++ {
		if i+2 < len(spec) && spec[i+1] == '-' {
			s.add(spec[i], spec[i+2])
			i += 2
		} else {
			s.add(spec[i], spec[i])
		}
	}
	return s
}

func (s *byteSet) add(low, high byte) {
	for c := int(low); c <= int(high); c++ {
		s[c/64] |= 1 << (c % 64)
	}
}

func (s byteSet) has(c byte) bool { return s[c/64]&(1<<(c%64)) != 0 }

func (s byteSet) not() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

func (s byteSet) or(o byteSet) byteSet {
	return byteSet{s[0] | o[0], s[1] | o[1], s[2] | o[2], s[3] | o[3]}
}

// piece writes the set out as ranges.
func (s byteSet) piece() piece {
	if s == (byteSet{}) {
		return piece{`[^\x00-` + "\uffff]", 1}
	}
	text := []byte{'['}
	for low := 0; low < 256; low++ {
		if !s.has(byte(low)) {
			continue
		}
		high := low
		for high < 255 && s.has(byte(high+1)) {
			high++
		}
		if text = appendByte(text, byte(low)); high > low {
			text = appendByte(append(text, '-'), byte(high))
		}
		low = high
	}
	return piece{string(text) + "]", 1}
}

func appendByte(text []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	if c >= utf8.RuneSelf || word.has(c) {
		return utf8.AppendRune(text, runeOf(c))
	}
	return append(text, '\\', 'x', hex[c>>4], hex[c&15])
}

var (
	space = setOf("\t-\r ")
	word  = setOf("0-9A-Za-z_")

	shorthands = map[byte]byteSet{
		'd': setOf("0-9"), 's': space, 'w': word, 'h': setOf("\t \xa0"), 'v': setOf("\n-\r\x85"),
	}
	posixClasses = map[string]byteSet{
		"alnum": setOf("0-9A-Za-z"), "alpha": setOf("A-Za-z"), "ascii": setOf("\x00-\x7f"),
		"blank": setOf("\t "), "cntrl": setOf("\x00-\x1f\x7f"), "digit": setOf("0-9"),
		"graph": setOf("!-~"), "lower": setOf("a-z"), "print": setOf(" -~"),
		"punct": setOf("!-/:-@[-`{-~"), "space": space, "upper": setOf("A-Z"),
		"word": word, "xdigit": setOf("0-9A-Fa-f"),
	}

	posixClass   = regexp.MustCompile(`^\[:(\^?)(\w+):\]`)
	property     = regexp.MustCompile(`^([pP])(?:\{(\^?)(\w+)\}|(\w))`)
	hexEscape    = regexp.MustCompile(`^x(?:\{([[:xdigit:]]+)\}|([[:xdigit:]]{1,2}))`)
	octalEscape  = regexp.MustCompile(`^(?:o\{([0-7]+)\}|([0-7]{1,3}))`)
	letterEscape = map[byte]byte{'a': '\a', 'b': '\b', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
)

// cased adds the other case of each ASCII letter, if case is ignored.
func (t *translator) cased(s byteSet) byteSet {
	if t.flags&IgnoreCase != 0 {
		const upper = (1<<26 - 1) << ('A' - 64)
		s[1] |= s[1]&upper<<32 | s[1]>>32&upper
	}
	return s
}

// shorthand reads an escape that stands for a set, such as \d or \pL.
func (t *translator) shorthand() (byteSet, bool) {
	if t.rest == "" {
		return byteSet{}, false
	}
	c := t.rest[0]
	s, ok := shorthands[c|0x20]
	negated := c&0x20 == 0
	if ok {
		t.next()
	} else if m := t.takeMatch(property); m != nil {
		s, ok, negated = t.withProperty(m[3]+m[4]), true, negated != (m[2] != "")
	}
	if negated {
		s = s.not()
	}
	return s, ok
}

// withProperty reads each byte as the Latin-1 character, as PCRE2 does.
func (t *translator) withProperty(name string) byteSet {
	var s byteSet
	table := unicode.Categories[name]
	if table == nil {
		table = unicode.Scripts[name]
	}
	if table == nil {
		t.fail()
		return s
	}
	for c := range 256 {
		if unicode.Is(table, rune(c)) {
			s.add(byte(c), byte(c))
		}
	}
	return s
}

// escapedByte reads what follows a backslash and stands for one byte.
func (t *translator) escapedByte() byte {
	number := func(m []string, base int) byte {
		n, err := strconv.ParseUint(m[1]+m[2], base, 8)
		if err != nil {
			t.fail()
		}
		return byte(n)
	}
	if m := t.takeMatch(hexEscape); m != nil {
		return number(m, 16)
	}
	if m := t.takeMatch(octalEscape); m != nil {
		return number(m, 8)
	}
	c := t.next()
	switch b, isLetter := letterEscape[c]; {
	case isLetter:
		return b
	case c == 'c':
		return byte(unicode.ToUpper(rune(t.next()))) ^ 0x40
	case posixClasses["alpha"].has(c):
		t.fail()
	}
	return c
}

// class reads what follows an opening bracket.
func (t *translator) class() byteSet {
	if looksPosix(t.rest) {
		t.fail() // [:alpha:] belongs inside a class
	}
	var s byteSet
	negated := t.takeInClass("^")
	for first := true; !t.failed && (first || !t.takeInClass("]")); first = false {
		t.skipInClass()
		if t.take(`\Q`) {
			var quoted string
			quoted, t.rest, _ = strings.Cut(t.rest, `\E`)
			for _, c := range []byte(quoted) {
				s.add(c, c)
			}
			continue
		}
		s = s.or(t.classRange())
	}
	if s = t.cased(s); negated {
		return s.not()
	}
	return s
}

// skipInClass passes over the blanks that (?xx) ignores.
func (t *translator) skipInClass() {
	if t.flags&extendedMore != 0 {
		t.rest = strings.TrimLeft(t.rest, " \t")
	}
}

func (t *translator) takeInClass(prefix string) bool {
	t.skipInClass()
	return t.take(prefix)
}

// looksPosix reports whether what follows an opening bracket has the form of [:name:], [.name.]
// or [=name=]. PCRE2 refuses all of those but the classes that it knows.
func looksPosix(rest string) bool {
	if rest == "" || !strings.ContainsAny(rest[:1], ":.=") {
		return false
	}
	for i, mark := 1, rest[0]; i+1 < len(rest); i++ {
		switch c, next := rest[i], rest[i+1]; {
		case c == '\\' && (next == ']' || next == '\\'):
			i++
		case c == '[' && next == mark || c == ']':
			return false
		case c == mark && next == ']':
			return true
		}
	}
	return false
}

func (t *translator) classRange() byteSet {
	s, low, isByte := t.classItem()
	high := low
	t.skipInClass()
	if beforeDash := t.rest; t.take("-") && t.takeInClass("]") {
		t.rest = beforeDash
	} else if len(t.rest) < len(beforeDash) {
		_, last, endsInByte := t.classItem()
		if high = last; !isByte || !endsInByte || high < low {
			t.fail()
		}
	}
	if isByte {
		s.add(low, high)
	}
	return s
}

// classItem reads a set or a single byte.
func (t *translator) classItem() (s byteSet, c byte, isByte bool) {
	if m := t.takeMatch(posixClass); m != nil {
		s, known := posixClasses[m[2]]
		if !known {
			t.fail()
		}
		if m[1] != "" {
			s = t.cased(s).not()
		}
		return s, 0, false
	}
	if rest, opens := strings.CutPrefix(t.rest, "["); opens && looksPosix(rest) {
		t.fail()
	}
	if !t.take(`\`) {
		return s, t.next(), true
	}
	if s, ok := t.shorthand(); ok {
		return s, 0, false
	}
	return s, t.escapedByte(), true
}
