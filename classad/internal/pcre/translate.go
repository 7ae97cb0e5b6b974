package pcre

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A translation is a pattern with no flags, names or shorthand left in it.
type translation struct {
	text   string
	groups int
	size   int
	// backtracks says that Go's engine cannot run it.
	backtracks bool
	// mindsLastNewline says that Go's engine is wrong for it if the subject ends in one.
	mindsLastNewline bool
}

const (
	maxDepth  = 250   // of groups, as in PCRE2
	maxRepeat = 65535 // likewise
	maxSize   = 1 << 30
	keepGroup = "keep" // marks where \K was passed
)

var errPattern = errors.New("a malformed or unsupported regular expression")

type translator struct {
	translation
	rest         string // of the pattern
	flags        Flags
	backtracking bool // which engine the text is for
	names        map[string]int
	open         int // groups opened so far; a branch reset turns it back
	depth        int
	failed       bool
}

func translate(pattern string, flags Flags, backtracking bool) (translation, error) {
	t := &translator{rest: pattern, flags: flags, backtracking: backtracking, names: map[string]int{}}
	p := t.alternatives(false)
	if t.failed || t.rest != "" {
		return translation{}, errPattern
	}
	t.text, t.size = p.text, p.size+1
	return t.translation, nil
}

// A piece is part of a translation.
type piece struct {
	text string
	size int
}

func (t *translator) fail() piece {
	t.failed, t.rest = true, ""
	return piece{}
}

// take consumes a prefix if it is there.
func (t *translator) take(prefix string) bool {
	rest, found := strings.CutPrefix(t.rest, prefix)
	t.rest = rest
	return found
}

// takeMatch consumes an anchored pattern if it is there, and returns its groups.
func (t *translator) takeMatch(re *regexp.Regexp) []string {
	groups := re.FindStringSubmatch(t.rest)
	if groups != nil {
		t.rest = t.rest[len(groups[0]):]
	}
	return groups
}

func (t *translator) next() byte {
	if t.rest == "" {
		t.fail()
		return 0
	}
	c := t.rest[0]
	t.rest = t.rest[1:]
	return c
}

// onlyBacktracking returns a piece that Go's engine cannot run.
func (t *translator) onlyBacktracking(text string) piece {
	t.backtracks = true
	return piece{text, 1}
}

// alternatives reads up to a closing parenthesis or the end.
func (t *translator) alternatives(resetGroups bool) piece {
	var text strings.Builder
	size, first, most := 0, t.open, t.open
	for t.skipIgnored(); t.rest != "" && t.rest[0] != ')'; t.skipIgnored() {
		p := piece{"|", 1}
		if !t.take("|") {
			p = t.term()
		} else if resetGroups {
			most, t.open = max(most, t.open), first
		}
		text.WriteString(p.text)
		size = min(size+p.size, maxSize)
	}
	t.open = max(most, t.open)
	return piece{text.String(), size}
}

func (t *translator) skipIgnored() {
	for t.rest != "" {
		extended := t.flags&Extended != 0
		switch {
		case extended && (space.has(t.rest[0]) || t.rest[0] == 0x85):
			t.next()
		case extended && t.take("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.take("(?#"):
			var closed bool
			if _, t.rest, closed = strings.Cut(t.rest, ")"); !closed {
				t.fail()
			}
		case !t.take(`\E`):
			return
		}
	}
}

// term reads an atom and its quantifier, or something that takes none.
func (t *translator) term() piece {
	if p, ok := t.assertion(); ok {
		return p
	}
	if t.take(`\Q`) {
		var quoted string
		if quoted, t.rest, _ = strings.Cut(t.rest, `\E`); quoted == "" {
			return piece{}
		}
		var text strings.Builder
		for _, c := range []byte(quoted[:len(quoted)-1]) {
			text.WriteString(t.literal(c).text)
		}
		last := t.repeated(t.literal(quoted[len(quoted)-1]))
		return piece{text.String() + last.text, len(quoted) + last.size}
	}
	return t.repeated(t.atom())
}

// assertion reads an anchor or a change of options.
func (t *translator) assertion() (piece, bool) {
	multiline := t.flags&Multiline != 0
	byEngine := func(linear, backtracking string) (piece, bool) {
		t.mindsLastNewline = true
		if t.backtracking {
			return piece{backtracking, 1}, true
		}
		return piece{linear, 1}, true
	}
	switch {
	case multiline && t.take("^"):
		return byEngine(`(?m:^)`, `(?:\A|(?<=\n)(?!\z))`)
	case multiline && t.take("$"):
		return piece{`(?m:$)`, 1}, true
	case t.take("$") || t.take(`\Z`):
		return byEngine(`\z`, `(?=\n?\z)`)
	case t.take("^") || t.take(`\A`):
		return piece{`\A`, 1}, true
	case t.take(`\z`):
		return piece{`\z`, 1}, true
	case t.take(`\b`):
		return piece{`\b`, 1}, true
	case t.take(`\B`):
		return piece{`\B`, 1}, true
	case t.take(`\G`):
		return t.onlyBacktracking(`\G`), true
	case t.take(`\K`):
		return t.onlyBacktracking("(?<" + keepGroup + ">)"), true
	}
	if strings.HasPrefix(t.rest, "(?") {
		if m := t.takeMatch(optionSetting); m != nil {
			t.setOptions(m)
			return piece{}, true
		}
	}
	return piece{}, false
}

func (t *translator) atom() piece {
	if _, _, ok := t.quantifier(); ok {
		return t.fail() // nothing to repeat
	}
	// As in PCRE2, a quantifier after the start or the end of a word applies to the lookaround.
	if t.take("[[:<:]]") {
		return t.onlyBacktracking(`\b(?=` + word.piece().text + ")")
	}
	if t.take("[[:>:]]") {
		return t.onlyBacktracking(`\b(?<=` + word.piece().text + ")")
	}
	switch c := t.next(); c {
	case '(':
		return t.group()
	case '[':
		return t.class().piece()
	case '\\':
		return t.escape()
	case '.':
		if t.flags&DotAll != 0 {
			return byteSet{}.not().piece()
		}
		return setOf("\n").not().piece()
	default:
		return t.literal(c)
	}
}

func (t *translator) literal(c byte) piece {
	var s byteSet
	s.add(c, c)
	return t.cased(s).piece()
}

var counted = regexp.MustCompile(`^\{[ \t]*(?:(\d+)[ \t]*|(\d*)[ \t]*,[ \t]*(\d*)[ \t]*)\}`)

// quantifier reads the least and most repeats. The most is -1 if there is none.
func (t *translator) quantifier() (least, most int, ok bool) {
	switch {
	case t.take("*"):
		return 0, -1, true
	case t.take("+"):
		return 1, -1, true
	case t.take("?"):
		return 0, 1, true
	case !strings.HasPrefix(t.rest, "{"):
		return 0, 0, false
	}
	m := counted.FindStringSubmatch(t.rest)
	if m == nil || m[1]+m[2]+m[3] == "" {
		return 0, 0, false
	}
	t.rest = t.rest[len(m[0]):]
	least, most = t.count(m[1]+m[2], 0), t.count(m[1]+m[3], -1)
	if most >= 0 && most < least {
		t.fail()
	}
	return least, most, true
}

func (t *translator) count(digits string, otherwise int) int {
	if digits == "" {
		return otherwise
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > maxRepeat {
		t.fail()
		return 0
	}
	return n
}

func (t *translator) repeated(p piece) piece {
	t.skipIgnored()
	least, most, ok := t.quantifier()
	if !ok {
		return p
	}
	p.text += "{" + strconv.Itoa(least) + ","
	if most >= 0 {
		p.text += strconv.Itoa(most)
	}
	p.text += "}"
	p.size = min((p.size+1)*max(least, most, 1), maxSize)
	t.skipIgnored()
	if t.take("+") {
		t.backtracks = true
		p.text = "(?>" + p.text + ")"
	} else if t.take("?") != (t.flags&ungreedy != 0) {
		p.text += "?"
	}
	return p
}
