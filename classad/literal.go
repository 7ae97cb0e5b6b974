package classad

import (
	"errors"
	"strconv"
	"strings"
	"unsafe"

	"github.com/symmatch/symmatch/classad/internal/cache"
)

// A dialect says how strings are written.
type dialect uint8

const (
	newStyle dialect = iota // with backslash escapes
	longForm                // with no escape but \"
)

var (
	trueLiteral      = &Expr{value: Bool(true)}
	falseLiteral     = &Expr{value: Bool(false)}
	undefinedLiteral = &Expr{value: Undefined()}
	errorLiteral     = &Expr{value: Error()}

	// Most values in a pool are the same in many ads.
	literals = cache.New[Expr](14)
)

// keywordLiteral returns the literal that a word stands for, or nil.
func keywordLiteral(word string) *Expr {
	switch {
	case equalFolded(word, "true"):
		return trueLiteral
	case equalFolded(word, "false"):
		return falseLiteral
	case equalFolded(word, "undefined"):
		return undefinedLiteral
	case equalFolded(word, "error"):
		return errorLiteral
	default:
		return nil
	}
}

func isOperatorWord(word string) bool { return equalFolded(word, "is") || equalFolded(word, "isnt") }

// isPlainName reports whether a name can be written without quotes.
func isPlainName(text string) bool {
	return text != "" && isNameStart(text[0]) && endOfName(text, 0) == len(text) &&
		keywordLiteral(text) == nil && !isOperatorWord(text)
}

func endOfName(text string, i int) int {
	for i < len(text) && isNamePart(text[i]) {
		i++
	}
	return i
}

func endOfDigits(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

// numberValue reads text that is exactly one number, with or without a minus. It
// reports false for anything else, and for an integer beyond 64 bits.
func numberValue(text string) (Value, bool) {
	digits := strings.TrimPrefix(text, "-")
	i := endOfDigits(digits, 0)
	if i == len(digits) {
		n, err := strconv.ParseInt(text, 10, 64)
		return Int(n), err == nil && (i == 1 || digits[0] != '0')
	}
	if digits[i] == '.' {
		point := i
		if i = endOfDigits(digits, point+1); i == point+1 {
			return Value{}, false
		}
	}
	if i == 0 || i < len(digits) && (lowerByte(digits[i]) != 'e' || strings.Contains(digits, "_")) {
		return Value{}, false
	}
	f, err := strconv.ParseFloat(text, 64)
	return Real(f), err == nil || errors.Is(err, strconv.ErrRange)
}

// newLiteral copies a string, so that a literal does not keep its whole source alive.
func newLiteral(v Value) *Expr {
	if v.kind == KindString {
		v = String(strings.Clone(v.str()))
	}
	return &Expr{value: v}
}

// intern is newLiteral, but shares the literals that were made lately.
func intern(v Value) *Expr {
	if v.kind == KindString && len(v.str()) > maxInternedBytes {
		return newLiteral(v)
	}
	hash := (&Expr{value: v}).Hash()
	if e := literals.Find(hash, func(e *Expr) bool { return e.value.Equal(v) }); e != nil {
		return e
	}
	return literals.Add(hash, newLiteral(v))
}

// endOfQuoted returns the offset after the quote that closes the one at
// text[start], or -1.
func (d dialect) endOfQuoted(text string, start int) int {
	quote := text[start]
	for i := start + 1; ; i++ {
		next := strings.IndexByte(text[i:], quote)
		if next < 0 {
			return -1
		}
		i += next
		backslashes := i - len(strings.TrimRight(text[:i], `\`))
		if d == longForm && quote == '"' {
			// A quote that ends the line closes the string, even after a backslash.
			if backslashes == 0 || i == len(text)-1 {
				return i + 1
			}
		} else if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// unquote decodes one or more quoted pieces with white space between them. It
// reports false for a zero byte, which the language cannot hold.
func (d dialect) unquote(token string) (string, bool) {
	end := d.endOfQuoted(token, 0)
	body := token[1 : end-1]
	if d == longForm && token[0] == '"' {
		return strings.ReplaceAll(body, `\"`, `"`), true
	}
	if end == len(token) && !strings.Contains(body, `\`) {
		return body, true
	}
	if end == len(token) && strings.Count(body, `\`) == strings.Count(body, `\"`) {
		return strings.ReplaceAll(body, `\"`, `"`), true
	}
	var out []byte
	for ; token != ""; token = trimSpace(token[end:]) {
		end = d.endOfQuoted(token, 0)
		out = appendUnescaped(out, token[1:end-1])
	}
	text := string(out)
	return text, !strings.Contains(text, "\x00")
}

func appendUnescaped(out []byte, body string) []byte {
	for i := 0; i < len(body); i++ {
		c := body[i]
		if c == '\\' {
			i++
			c = body[i]
			if letter := strings.IndexByte(escapeLetters, c); letter >= 0 {
				c = escapeBytes[letter]
			} else if isOctal(c) {
				c, i = octal(body, i)
			}
		}
		out = append(out, c)
	}
	return out
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }

// octal reads as many octal digits as fit in a byte, and returns the offset of the last.
func octal(text string, i int) (byte, int) {
	end := i + 3
	if text[i] > '3' {
		end--
	}
	var c byte
	for ; i < min(end, len(text)) && isOctal(text[i]); i++ {
		c = c<<3 | (text[i] - '0')
	}
	return c, i - 1
}

// plainLiteral reads text that is one literal and nothing else, as most of an ad
// is. For anything else it returns nil, and the grammar decides.
func (d dialect) plainLiteral(text string) *Expr {
	if v, ok := d.plainValue(text); ok {
		return intern(v)
	}
	return keywordLiteral(text)
}

// newPlainLiteral reads new-style text that is one number or string, or returns nil. It does not keep the text.
func newPlainLiteral(text []byte) *Expr {
	return newStyle.unsharedLiteral(unsafe.String(unsafe.SliceData(text), len(text)))
}

// unsharedLiteral reads text that is one number or string, and keeps it out of the table that all goroutines share.
func (d dialect) unsharedLiteral(text string) *Expr {
	v, ok := d.plainValue(text)
	switch {
	case !ok:
		return nil
	case v.kind == KindString && len(v.str()) < len(text)-len(`""`):
		return &Expr{value: v} // unescaping has copied it
	}
	return newLiteral(v)
}

// plainValue reads text that is one number or string. A string may share the text's bytes.
func (d dialect) plainValue(text string) (Value, bool) {
	switch {
	case text == "" || len(text) > MaxAdBytes:
		return Value{}, false
	case text[0] != '"':
		return numberValue(text)
	case d.endOfQuoted(text, 0) != len(text) || strings.IndexByte(text, 0) >= 0:
		return Value{}, false
	}
	s, ok := d.unquote(text)
	return String(s), ok
}
