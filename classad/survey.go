package classad

import (
	"slices"
	"strings"
	"sync"
)

// An outline is what one quick pass over a text tells, before ANTLR sees it.
type outline struct {
	// skeleton is the text with each number and string blanked. Texts with the
	// same skeleton have the same tree, but for those literals.
	skeleton []byte
	literals []*Expr
	// regular is false if some literal is malformed, so the skeleton is no guide.
	regular bool
	// marks has the offsets of the outermost brackets, and of each "=", ";" and "," directly inside them.
	marks []int
}

// spareOutlines holds the memory of outlines that are done with. A text of many pieces needs one for each.
var spareOutlines = sync.Pool{New: func() any { return new(outline) }}

// release gives up the outline's memory, unless it is unusually large.
func (o *outline) release() {
	if cap(o.skeleton) <= maxRememberedBytes {
		clear(o.literals)
		spareOutlines.Put(o)
	}
}

// Blanks in a skeleton. No text holds a zero byte.
const numberBlank, stringBlank = "\x00n", "\x00s"

// A bracket is the state of one level of nesting.
type bracket struct {
	terms     int32 // operators in the chain so far
	suffixes  int32 // postfix operators after the present operand
	prefixes  int32 // prefix operators before the present operand
	questions int32 // "?" that wait for their ":"
	assigns   int32 // attributes, if this is a record
}

type surveyor struct {
	outline
	dialect      dialect
	text         string
	open         []bracket
	nesting      int32
	afterOperand bool
}

// survey checks a text against the limits, and outlines it. ANTLR recurses as
// the text nests, and nothing recovers from an overflow of Go's stack.
//
// It takes the text as it comes: whether it is valid is for the grammar to say.
func survey(text string, d dialect) (*outline, *SyntaxError) {
	if len(text) > MaxAdBytes {
		return nil, errorAt(text, 0, ErrAdBytes)
	}
	o := spareOutlines.Get().(*outline)
	s := surveyor{
		outline: outline{skeleton: slices.Grow(o.skeleton[:0], len(text)), literals: o.literals[:0], marks: o.marks[:0], regular: true},
		dialect: d, text: text, open: make([]bracket, 1, 4),
	}
	for i := 0; i < len(text); {
		before := len(s.open)
		end := s.token(i)
		if after := len(s.open); before+after == 3 || after == 2 && end == i+1 && strings.IndexByte("=;,", text[i]) >= 0 {
			s.marks = append(s.marks, i)
		}
		switch b := s.open[len(s.open)-1]; {
		case s.nesting > MaxNesting:
			return nil, errorAt(text, i, ErrNesting)
		case b.terms >= MaxChainTerms || b.suffixes >= MaxChainTerms:
			return nil, errorAt(text, i, ErrChainTerms)
		case b.assigns > MaxAttributes:
			return nil, errorAt(text, i, ErrAttributes)
		}
		i = end
	}
	*o = s.outline
	return o, nil
}

// token takes the token that starts at i, and returns where it ends.
func (s *surveyor) token(i int) int {
	text, end := s.text, i+1
	switch c := text[i]; {
	case isSpace(c):
	case strings.HasPrefix(text[i:], "//"):
		end = s.endOfComment(i, "\n")
	case strings.HasPrefix(text[i:], "/*"):
		end = s.endOfComment(i, "*/")
	case c == '"' || c == '\'':
		if end = s.dialect.endOfQuoted(text, i); end < 0 {
			s.regular = false
			return len(text)
		}
		s.afterOperand = true
		if c == '"' {
			return s.literal(i, end, stringBlank)
		}
	case startsNumber(text[i:]) || c == '-' && !s.afterOperand && startsNumber(text[i+1:]):
		s.afterOperand = true
		return s.literal(i, endOfNumber(text, i+1), numberBlank)
	case isNameStart(c):
		end = endOfName(text, i)
		if isOperatorWord(text[i:end]) {
			s.infix()
		} else {
			s.afterOperand = true
		}
	default:
		end = i + s.punctuation(text[i:])
	}
	s.skeleton = append(s.skeleton, text[i:end]...)
	return end
}

func (s *surveyor) endOfComment(i int, closing string) int {
	if length := strings.Index(s.text[i+2:], closing); length >= 0 {
		return i + 2 + length + len(closing)
	}
	return len(s.text)
}

func startsNumber(text string) bool {
	text = strings.TrimPrefix(text, ".")
	return text != "" && isDigit(text[0])
}

// endOfNumber takes all that could be meant as part of a number, valid or not.
func endOfNumber(text string, i int) int {
	for ; i < len(text); i++ {
		c := text[i]
		if !isNamePart(c) && c != '.' && (c != '+' && c != '-' || lowerByte(text[i-1]) != 'e') {
			break
		}
	}
	return i
}

func (s *surveyor) literal(start, end int, blank string) int {
	e := s.dialect.plainLiteral(s.text[start:end])
	if e == nil {
		s.regular = false
		// It may be several tokens, such as 1.5.a.b, and each could be a term.
		if blank == numberBlank {
			s.open[len(s.open)-1].terms += int32(end-start) / 2
		}
	}
	s.literals = append(s.literals, e)
	s.skeleton = append(s.skeleton, blank...)
	return end
}

var longOperators = []string{"=?=", "=!=", ">>>", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>"}

// punctuation takes the operator or bracket that text starts with, and returns its length.
func (s *surveyor) punctuation(text string) int {
	b := &s.open[len(s.open)-1]
	for _, operator := range longOperators {
		if text[0] == operator[0] && strings.HasPrefix(text, operator) {
			s.infix()
			return len(operator)
		}
	}
	switch c := text[0]; {
	case c == '(' || c == '[' || c == '{':
		if c == '[' && s.afterOperand {
			b.suffixes++
		}
		s.open = append(s.open, bracket{})
		s.nesting++
	case c == ')' || c == ']' || c == '}':
		if len(s.open) > 1 {
			s.nesting -= 1 + b.prefixes + b.questions
			s.open = s.open[:len(s.open)-1]
		}
		s.afterOperand = true
		return 1
	case c == ',' || c == ';' || c == '=':
		s.nesting -= b.prefixes + b.questions
		*b = bracket{assigns: b.assigns}
		if c == '=' {
			b.assigns++
		}
	case strings.HasPrefix(text, "?:"):
		b.terms, b.suffixes = b.terms+1, 0
		s.afterOperand = false
		return 2
	case c == '.':
		b.suffixes++
	case c == '?':
		s.infix()
		b.questions++
		s.nesting++
	case c == ':' && b.questions > 0:
		s.nesting -= 1 + b.prefixes
		b.questions, b.prefixes = b.questions-1, 0
	case s.afterOperand:
		s.infix()
	default:
		b.prefixes++
		s.nesting++
	}
	s.afterOperand = false
	return 1
}

func (s *surveyor) infix() {
	b := &s.open[len(s.open)-1]
	s.nesting -= b.prefixes
	b.terms, b.prefixes, b.suffixes = b.terms+1, 0, 0
	s.afterOperand = false
}
