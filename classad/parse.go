package classad

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// A SyntaxError says where a text is malformed or past a limit.
type SyntaxError struct {
	File         string // empty unless the text came from a file
	Line, Column int    // from 1; a column counts characters
	Err          error  // what is wrong, which may be a [LimitError]
}

func (e *SyntaxError) Error() string {
	place := fmt.Sprintf("%d:%d: %v", e.Line, e.Column, e.Err)
	if e.File == "" {
		return place
	}
	return e.File + ":" + place
}

func (e *SyntaxError) Unwrap() error { return e.Err }

func errorAt(text string, offset int, err error) *SyntaxError {
	before := text[:offset]
	return &SyntaxError{
		Line:   1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
		Err:    err,
	}
}

var errZeroByte = errors.New("a zero byte, which a ClassAd cannot hold")

// Parse reads one new-style ad, such as [Cpus = 4; Rank = other.Bid].
// Its error is a [*SyntaxError].
func Parse(text string) (*Ad, error) {
	if _, err := checkText(text, newStyle); err != nil {
		return nil, err
	}
	tree, err := parseWithGrammar(text, source{dialect: newStyle, record: true})
	if err != nil {
		return nil, err
	}
	if err := tree.Record().Validate(); err != nil {
		return nil, errorAt(text, 0, err)
	}
	return tree.Record(), nil
}

// ParseExpr reads one expression. Its error is a [*SyntaxError].
func ParseExpr(text string) (*Expr, error) {
	e, err := parseExpr(text, source{dialect: newStyle})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// MustParse is [Parse] for text that is part of the program. It panics on an error.
func MustParse(text string) *Ad {
	ad, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return ad
}

// MustParseExpr is [ParseExpr] for text that is part of the program. It panics on an error.
func MustParseExpr(text string) *Expr {
	e, err := ParseExpr(text)
	if err != nil {
		panic(err)
	}
	return e
}

// ParseLongLine reads one line of the long form, Name = expression, in which
// strings have no escape but \". Its error is a [*SyntaxError].
func ParseLongLine(line []byte) (Attribute, error) {
	// A copy of each line would double the garbage of loading a pool. Whatever
	// outlives this call is cloned: names, strings, keys and messages.
	text := unsafe.String(unsafe.SliceData(line), len(line))
	left, right, found := strings.Cut(text, "=")
	name, err := longFormName(trimSpace(left))
	if !found {
		err = errors.New(`expected "Name = expression"`)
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

// A source says what a text is meant to be.
type source struct {
	dialect   dialect
	record    bool // an ad, not any expression
	attribute Name // what the text defines, for messages
}

func parseExpr(text string, src source) (*Expr, *SyntaxError) {
	if len(text) <= MaxAdBytes && strings.IndexByte(text, 0) < 0 {
		if e := src.dialect.plainLiteral(text); e != nil {
			return e, nil
		}
	}
	if e := recall(treesByText[src.dialect], text); e != nil {
		return e, nil
	}
	o, err := checkText(text, src.dialect)
	if err != nil {
		return nil, err
	}
	e := o.fromTemplate()
	if e == nil {
		if e, err = parseWithGrammar(text, src); err != nil {
			return nil, err
		}
		o.keepAsTemplate(e)
	}
	remember(treesByText[src.dialect], text, e)
	return e, nil
}

func checkText(text string, d dialect) (outline, *SyntaxError) {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return outline{}, errorAt(text, i, errZeroByte)
	}
	return survey(text, d)
}
