package classad

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (p *printer) value(v Value) {
	switch v.kind {
	case KindUndefined, KindError:
		p.write(v.kind.String())
	case KindBool:
		p.out = strconv.AppendBool(p.out, v.bits != 0)
	case KindInt:
		p.out = strconv.AppendInt(p.out, v.int(), 10)
	case KindReal:
		p.real(v.real())
	case KindString:
		p.string(v.str())
	case KindAbsTime:
		p.absTime(v)
	case KindRelTime:
		// As text it would be read back as a real, and in whole seconds.
		if p.lossy {
			p.write(`relTime("` + relTimeText(v.real()) + `")`)
		} else {
			p.write("relTime(" + Real(v.real()).String() + ")")
		}
	case KindList:
		p.list(v.list().items)
	case KindRecord:
		if p.enter != nil {
			p.enter(v.scope())
		}
		p.record(v.scope().Ad)
	}
}

func (p *printer) absTime(v Value) {
	text := absTimeText(v)
	if again, _ := parseAbsTime(text); !p.lossy && !again.Equal(v) {
		p.out = fmt.Appendf(p.out, "absTime(%d, %d)", v.int(), v.zone)
		return
	}
	p.write(`absTime("` + text + `")`)
}

func (p *printer) real(f float64) {
	start := len(p.out)
	switch {
	case math.IsNaN(f):
		p.write(`real("NaN")`)
	case math.IsInf(f, 1):
		p.write(`real("INF")`)
	case math.IsInf(f, -1):
		p.write(`real("-INF")`)
	case p.style == StyleNew && f != 0:
		p.out = p.rounded(f, 'E', 15)
	case p.style == StyleLong:
		p.out = p.rounded(f, 'G', 16)
	case math.Abs(f) >= 1e-4 && math.Abs(f) < 1e15:
		p.out = strconv.AppendFloat(p.out, f, 'f', -1, 64)
	default:
		p.out = strconv.AppendFloat(p.out, f, 'g', -1, 64)
	}
	if !bytes.ContainsAny(p.out[start:], ".eE") {
		p.write(".0")
	}
}

// rounded appends f with HTCondor's precision, or one more digit if it needs that.
func (p *printer) rounded(f float64, format byte, precision int) []byte {
	out := strconv.AppendFloat(p.out, f, format, precision, 64)
	if again, _ := strconv.ParseFloat(string(out[len(p.out):]), 64); again != f && !p.lossy {
		return strconv.AppendFloat(p.out, f, format, precision+1, 64)
	}
	return out
}

func (p *printer) string(s string) {
	switch {
	case p.style != StyleLong:
		p.quoted(s, '"')
	case strings.ContainsAny(s, "\n\r\x00") || strings.HasSuffix(s, `\`) && !p.alone:
		p.write("eval(")
		p.string(Quote(s))
		p.write(")")
	default:
		p.write(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
	}
}

func (p *printer) name(name Name) {
	if text := name.String(); isPlainName(text) {
		p.write(text)
	} else {
		p.quoted(text, '\'')
	}
}

// Each escaped letter, and the byte that it stands for.
const escapeLetters, escapeBytes = "abfnrtv", "\a\b\f\n\r\t\v"

func (p *printer) quoted(s string, quote byte) {
	p.out = append(p.out, quote)
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == quote || c == '\\' {
			p.out = append(p.out, '\\', c)
		} else if ' ' <= c && c <= '~' {
			start := i
			for i+1 < len(s) && ' ' <= s[i+1] && s[i+1] <= '~' && s[i+1] != quote && s[i+1] != '\\' {
				i++
			}
			p.write(s[start : i+1])
		} else if letter := strings.IndexByte(escapeBytes, c); letter >= 0 {
			p.out = append(p.out, '\\', escapeLetters[letter])
		} else if r, size := utf8.DecodeRuneInString(s[i:]); p.style == StyleExact && size > 1 && unicode.IsPrint(r) {
			p.write(s[i : i+size])
			i += size - 1
		} else {
			p.out = fmt.Appendf(p.out, `\%03o`, c)
		}
	}
	p.out = append(p.out, quote)
}
