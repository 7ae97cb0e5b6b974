package classad

import (
	"errors"
	"fmt"
	"hash/maphash"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// A LongParser reads lines of the long form, Name = expression, in which strings
// have no escape but \". The zero LongParser is ready to use, by one goroutine
// at a time.
//
// The ads of a pool have nearly the same names in the same order, and mostly the
// same values. So it first compares a line with the one it expects, and its
// results depend on earlier lines only in how fast they come.
type LongParser struct {
	columns map[string]*column
	last    *column
	short   []shortDef
	long    []longDef
}

// A column is what is known of the lines that start in one way.
type column struct {
	line   []byte // the latest
	attr   Attribute
	prefix int        // the length of its name and "="
	next   [2]*column // what has come after it, the latest first
	// novelty rises with each definition that was not known, and falls with each that was.
	novelty int
}

// A shortDef holds its text in place, so that a look-up touches one cache line.
type shortDef struct {
	def  *Expr
	size uint8
	text [23]byte
}

type longDef struct {
	def  *Expr
	hash uint64
	text []byte
}

const (
	maxColumns    = 4096
	maxShortDefs  = 1 << 14
	alwaysNovel   = 256 // the novelty of a column whose definitions are not worth remembering
	noveltyProbes = 16  // how seldom such a column is tried again
)

// ParseLine reads one line, and does not keep it. Its error is a [*SyntaxError].
func (p *LongParser) ParseLine(line []byte) (Attribute, error) {
	// A copy of each line would double the garbage of loading a pool. Whatever
	// outlives this call is cloned: names, strings, keys and messages.
	text := unsafe.String(unsafe.SliceData(line), len(line))
	c := p.follow(text)
	if c != nil && string(c.line) == text {
		return c.attr, nil
	}
	if c != nil && len(text) <= maxRememberedBytes {
		if def := p.definition(c, trimSpace(text[c.prefix:])); def != nil {
			c.line, c.attr.Expr = append(c.line[:c.prefix], text[c.prefix:]...), def
			return c.attr, nil
		}
	}
	attr, err := parseLongLine(text)
	if err == nil && c == nil && len(text) <= maxRememberedBytes {
		p.addColumn(text, attr)
	}
	return attr, err
}

// follow moves to the column of a line, or returns nil if it has none.
func (p *LongParser) follow(text string) *column {
	starts := func(c *column) bool {
		return c != nil && len(text) >= c.prefix && text[:c.prefix] == string(c.line[:c.prefix])
	}
	if p.last == nil {
		return nil
	}
	c := p.last.next[0]
	if !starts(c) {
		if c = p.last.next[1]; !starts(c) {
			if c = p.columns[text[:strings.IndexByte(text, '=')+1]]; c == nil {
				return nil
			}
		}
		p.last.next = [2]*column{c, p.last.next[0]}
	}
	p.last = c
	return c
}

func (p *LongParser) addColumn(text string, attr Attribute) {
	if p.columns == nil || len(p.columns) == maxColumns {
		p.columns = map[string]*column{}
	}
	p.last = &column{line: []byte(text), attr: attr, prefix: strings.IndexByte(text, '=') + 1}
	p.columns[strings.Clone(text[:p.last.prefix])] = p.last
	if len(p.short) < min(32*len(p.columns), maxShortDefs) {
		p.short = make([]shortDef, max(256, 4*len(p.short)))
		p.long = make([]longDef, len(p.short)/4)
	}
}

// definition parses what follows a column's "=", or returns nil if it is malformed.
func (p *LongParser) definition(c *column, text string) *Expr {
	c.novelty++
	if c.novelty > alwaysNovel && c.novelty%noveltyProbes != 0 {
		return parseUnshared(text)
	}
	var def *Expr
	if hash := maphash.String(hashSeed, text); len(text) <= len(shortDef{}.text) {
		known := &p.short[hash&uint64(len(p.short)-1)]
		if known.def == nil || string(known.text[:known.size]) != text {
			known.def, known.size = parseUnshared(text), uint8(copy(known.text[:], text))
			return known.def
		}
		def = known.def
	} else {
		known := &p.long[hash&uint64(len(p.long)-1)]
		if known.hash != hash || string(known.text) != text {
			*known = longDef{parseUnshared(text), hash, append(known.text[:0], text...)}
			return known.def
		}
		def = known.def
	}
	c.novelty = max(0, min(c.novelty, alwaysNovel)-noveltyProbes/4)
	return def
}

// parseUnshared keeps literals out of the table that all goroutines share.
func parseUnshared(text string) *Expr {
	if def := longForm.unsharedLiteral(text); def != nil {
		return def
	}
	def, _ := parseExpr(text, source{dialect: longForm}) // the caller asks again for the reason
	return def
}

// pastedTextHint names what a line has picked up from a chat or a terminal, or is empty.
func pastedTextHint(line string) string {
	switch {
	case strings.HasPrefix(trimSpace(line), "```"):
		return "; remove the Markdown fence"
	case strings.Contains(line, "\x1b["):
		return "; remove the terminal's colour codes"
	}
	return ""
}

func parseLongLine(text string) (Attribute, error) {
	left, right, found := strings.Cut(text, "=")
	name, err := longFormName(trimSpace(left))
	if !found {
		err = errors.New(`expected "Name = expression"` + pastedTextHint(text))
	}
	if err != nil {
		return Attribute{}, errorAt(text, len(text)-len(strings.TrimLeft(text, " \t")), err)
	}
	def := trimSpace(right)
	e, fault := parseExpr(def, source{dialect: longForm, attribute: name})
	if fault != nil {
		fault.Column += utf8.RuneCountInString(text[:len(left)+1+strings.Index(right, def)])
		return Attribute{}, fault
	}
	return Attribute{name, e}, nil
}

func longFormName(text string) (Name, error) {
	if text != "" && isNameStart(text[0]) && endOfName(text, 0) == len(text) {
		return NewName(text), nil
	}
	if len(text) > 2 && text[0] == '\'' && newStyle.endOfQuoted(text, 0) == len(text) {
		if name, ok := newStyle.unquote(text); ok && !strings.Contains(name, "\x00") {
			return NewName(name), nil
		}
	}
	return Name{}, fmt.Errorf("%s is not an attribute name", excerpt(text))
}
