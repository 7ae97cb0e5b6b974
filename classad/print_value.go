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
		p.write(`absTime("` + absTimeText(v) + `")`)
	case KindRelTime:
		p.write(`relTime("` + relTimeText(v.real()) + `")`)
	case KindList:
		p.list(v.list().items)
	case KindRecord:
		if p.enter != nil {
			p.enter(v.scope())
		}
		p.record(v.scope().Ad)
	}
}

func (p *printer) real(f float64) {
	start := len(p.out)
	switch {
	case math.IsNaN(f):
		p.write(`real("NaN")`)
	case math.IsInf(f, 1):
		p.condor(`real("INF")`, "1e999")
	case math.IsInf(f, -1):
		p.condor(`real("-INF")`, "-1e999")
	case p.style == StyleNew && f != 0:
		p.out = strconv.AppendFloat(p.out, f, 'E', 15, 64)
	case p.style == StyleLong:
		p.out = strconv.AppendFloat(p.out, f, 'G', 16, 64)
	case math.Abs(f) >= 1e-4 && math.Abs(f) < 1e15:
		p.out = strconv.AppendFloat(p.out, f, 'f', -1, 64)
	default:
		p.out = strconv.AppendFloat(p.out, f, 'g', -1, 64)
	}
	if !bytes.ContainsAny(p.out[start:], ".eE") {
		p.write(".0")
	}
}

func (p *printer) string(s string) {
	if p.style == StyleLong {
		p.write(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
		return
	}
	p.quoted(s, '"')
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
			p.out = append(p.out, c)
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

// absTimeText is an abstime as ISO 8601, except that UTC is -00:00.
func absTimeText(v Value) string {
	t, _ := v.AsAbsTime()
	if v.zone == 0 {
		return t.Format("2006-01-02T15:04:05") + "-00:00"
	}
	return t.Format("2006-01-02T15:04:05-07:00")
}

// relTimeText is [-][d+][[hh:]mm:]ss, in whole seconds.
func relTimeText(seconds float64) string {
	sign := ""
	if seconds < 0 {
		sign = "-"
	}
	whole, _ := truncate(math.Abs(seconds))
	d, h, m, s := whole/86400, whole/3600%24, whole/60%60, whole%60
	switch {
	case d > 0:
		return fmt.Sprintf("%s%d+%02d:%02d:%02d", sign, d, h, m, s)
	case h > 0:
		return fmt.Sprintf("%s%02d:%02d:%02d", sign, h, m, s)
	case m > 0:
		return fmt.Sprintf("%s%02d:%02d", sign, m, s)
	default:
		return fmt.Sprintf("%s%02d", sign, s)
	}
}
