package adfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
)

// A bracketSyntax describes new style or JSON. In both, each ad is in one kind of
// bracket, and ads come one after another or in lists of the other kind.
type bracketSyntax struct {
	ad, list string // the opening and the closing bracket
	comments bool
	maxBytes int
	parse    func(text []byte, at Position) (*classad.Ad, error)
	name     func(text []byte) classad.Name // of the attribute that text starts with
	between  byte                           // what separates attributes
}

var newSyntax = bracketSyntax{
	ad: "[]", list: "{}", comments: true, maxBytes: classad.MaxAdBytes, between: ';',
	parse: func(text []byte, at Position) (*classad.Ad, error) {
		ad, err := classad.Parse(string(text))
		if err != nil {
			return nil, faultIn(at, err)
		}
		return ad, nil
	},
	name: func(text []byte) classad.Name {
		name, _, _ := strings.Cut(string(text), "=")
		if e, err := classad.ParseExpr(name); err == nil {
			return e.Name()
		}
		return classad.Name{}
	},
}

// A bracketReader finds where each ad ends, and leaves its inside to a parser.
type bracketReader struct {
	in     *input
	syntax *bracketSyntax
	locate bool

	list   *Position // of the list that is open
	text   []byte
	starts []int // where in text each attribute starts
}

func (r *bracketReader) next() (Entry, error) {
	for {
		r.in.skipPreamble()
		at, ahead := r.in.at, r.in.peek(1)
		switch {
		case len(ahead) == 0 && r.list != nil:
			return Entry{}, faultAt(at, fmt.Errorf("the list of ads on line %d is never closed; is the file cut short?", r.list.Line))
		case len(ahead) == 0:
			return Entry{}, io.EOF
		case ahead[0] == r.syntax.ad[0]:
			return r.readAd()
		case ahead[0] == r.syntax.list[0] && r.list == nil:
			r.list = &at
		case ahead[0] == r.syntax.list[1] && r.list != nil:
			r.list = nil
		case ahead[0] == ',':
		case r.syntax.comments && r.in.startsWith("/*"):
			r.in.skip(2)
			if !r.in.skipPast("*/") {
				return Entry{}, faultAt(at, errors.New("unclosed comment"))
			}
			continue
		default:
			c, _ := utf8.DecodeRune(r.in.peek(utf8.UTFMax))
			return Entry{}, faultAt(at, fmt.Errorf("unexpected %q; an ad starts with %q", string(c), r.syntax.ad[:1]))
		}
		r.in.skip(1)
	}
}

func (r *bracketReader) readAd() (Entry, error) {
	entry := Entry{Position: r.in.at}
	r.text = r.text[:0]
	s := bracketScanner{syntax: r.syntax, starts: r.starts[:0]}
	for closed := false; !closed; {
		text := r.in.available()
		if len(text) == 0 {
			break // the parser will say what is missing
		}
		var n int
		n, closed = s.scan(text, len(r.text))
		r.text = append(r.text, text[:n]...)
		r.in.skip(n)
		if len(r.text) > r.syntax.maxBytes {
			return Entry{}, faultAt(entry.Position, classad.ErrAdBytes)
		}
	}
	r.starts = s.starts
	var err error
	if entry.Ad, err = r.syntax.parse(r.text, entry.Position); err == nil && r.locate {
		at, from := entry.Position, 0
		for i, start := range s.starts[:len(s.starts)-1] {
			at, from = at.after(r.text[from:start]), start
			entry.locate(r.syntax.name(r.text[start:s.starts[i+1]]), at)
		}
	}
	return entry, err
}

// A bracketScanner follows brackets, quotes and comments over successive pieces of text.
type bracketScanner struct {
	syntax   *bracketSyntax
	depth    int
	inside   byte  // the quote that is open, '/' or '*' in a comment, or 0
	previous byte  // the last byte, unless it was the second of a pair
	expected bool  // an attribute comes next
	starts   []int // the offset of each attribute, and then of the ad's end
}

// scan returns how much of text belongs to the ad, and whether that closes it.
func (s *bracketScanner) scan(text []byte, offset int) (int, bool) {
	for i, c := range text {
		previous := s.previous
		s.previous = c
		switch s.inside {
		case 0:
		case '/':
			if c == '\n' {
				s.inside = 0
			}
			continue
		case '*':
			if previous == '*' && c == '/' {
				s.inside, s.previous = 0, 0
			}
			continue
		default:
			if previous == '\\' {
				s.previous = 0
			} else if c == s.inside {
				s.inside = 0
			}
			continue
		}
		switch {
		case c <= ' ':
		case previous == '/' && (c == '/' || c == '*') && s.syntax.comments:
			s.inside, s.previous = c, 0
		case c == '[' || c == '{' || c == '(':
			s.depth++
			s.expected = s.depth == 1
		case c == ']' || c == '}' || c == ')':
			if s.depth--; s.depth <= 0 {
				s.starts = append(s.starts, offset+i)
				return i + 1, true
			}
		case c == s.syntax.between:
			s.expected = s.depth == 1
		case c != '/':
			if s.expected {
				s.starts, s.expected = append(s.starts, offset+i), false
			}
			if c == '"' || c == '\'' && s.syntax.comments {
				s.inside = c
			}
		}
	}
	return len(text), false
}
