package classad

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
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
	o, err := checkText(text, newStyle)
	if err != nil {
		return nil, err
	}
	defer o.release()
	ad := parseByAttribute(text, o.marks, source{dialect: newStyle})
	if ad == nil {
		tree, err := parseWithGrammar(text, source{dialect: newStyle, record: true})
		if err != nil {
			return nil, err
		}
		ad = tree.Record()
	}
	if err := ad.Validate(); err != nil {
		return nil, errorAt(text, 0, err)
	}
	return ad, nil
}

// parseByAttribute parses each definition of an ad by itself, so that most are
// literals or have been seen before. It returns nil for an ad that is malformed or
// unusual, and the grammar decides.
func parseByAttribute(text string, marks []int, src source) *Ad {
	last := len(marks) - 1
	if last < 1 || trimSpace(text[:marks[0]+1]) != "[" || trimSpace(text[marks[last]:]) != "]" {
		return nil
	}
	piece := func(i int) string { return trimSpace(text[marks[i-1]+1 : marks[i]]) }
	ends := func(i int) bool { return i == last || text[marks[i]] == ';' }
	attrs := make([]Attribute, 0, last/2)
	for i := 1; i <= last; i++ {
		name := piece(i)
		if name == "" && ends(i) {
			continue
		}
		if text[marks[i]] != '=' || !isPlainName(name) || !ends(i+1) {
			return nil
		}
		i++
		def, err := parseExpr(piece(i), src)
		if err != nil {
			return nil
		}
		attrs = append(attrs, Attribute{NewName(name), def})
	}
	return New(attrs...)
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

// A source says what a text is meant to be.
type source struct {
	dialect   dialect
	record    bool // an ad, not any expression
	attribute Name // what the text defines, for messages
	depth     int  // of the text, if it is a piece of another
}

func parseExpr(text string, src source) (*Expr, *SyntaxError) {
	if e := src.dialect.plainLiteral(text); e != nil {
		return e, nil
	}
	if e := recall(treesByText[src.dialect], text); e != nil {
		return e, nil
	}
	if len(text) <= MaxAdBytes && isPlainName(text) {
		e := newNode(OpReference, NewName(text))
		remember(treesByText[src.dialect], text, e)
		return e, nil
	}
	o, err := checkText(text, src.dialect)
	if err != nil {
		return nil, err
	}
	defer o.release()
	e := o.fromTemplate()
	if e == nil {
		var malformed bool
		if e, malformed = parseByPieces(text, o.marks, src); malformed && src.depth > 0 {
			return nil, &SyntaxError{} // the whole text will give the reason
		}
		if e == nil {
			if e, err = parseWithGrammar(text, src); err != nil {
				return nil, err
			}
		}
		o.keepAsTemplate(e)
	}
	// A piece of a policy that has literals seldom comes again with the same ones.
	if op := e.Op(); src.depth == 0 || len(o.literals) == 0 || !op.IsBinary() && op != OpConditional {
		remember(treesByText[src.dialect], text, e)
	}
	return e, nil
}

func checkText(text string, d dialect) (*outline, *SyntaxError) {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, errorAt(text, i, errZeroByte)
	}
	return survey(text, d)
}
