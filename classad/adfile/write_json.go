package adfile

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
)

func appendJSON(b []byte, ad *classad.Ad) ([]byte, error) {
	w := jsonWriter{out: b, indent: true}
	w.record(ad, 0)
	return append(w.out, '\n'), w.err
}

func appendJSONLine(b []byte, ad *classad.Ad) ([]byte, error) {
	w := jsonWriter{out: b}
	w.record(ad, 0)
	return append(w.out, '\n'), w.err
}

type jsonWriter struct {
	out    []byte
	indent bool
	err    error
}

func (w *jsonWriter) write(s string) { w.out = append(w.out, s...) }

// line starts a line for the item of a list or record that has so many before it.
func (w *jsonWriter) line(before, depth int) {
	if before > 0 {
		w.write(",")
	}
	if w.indent {
		w.write("\n" + strings.Repeat("  ", depth))
	}
}

func (w *jsonWriter) record(ad *classad.Ad, depth int) {
	w.write("{")
	for i, a := range sorted(ad, depth > 0) {
		if !utf8.ValidString(a.Name.String()) {
			w.err = fmt.Errorf("JSON cannot hold the name %s, which is not UTF-8", a.Name.Quoted())
		}
		w.line(i, depth+1)
		w.string(`"`, a.Name.String(), `": `)
		w.value(a.Expr, depth+1)
	}
	w.line(0, depth)
	w.write("}")
}

func (w *jsonWriter) value(e *classad.Expr, depth int) {
	v, constant := e.Constant()
	s, isString := v.AsString()
	f, isNumber := v.AsNumber()
	switch {
	case e.Op() == classad.OpRecord:
		w.record(e.Record(), depth)
	case e.Op() == classad.OpList:
		w.write("[")
		for i, item := range e.Operands() {
			w.line(i, depth+1)
			w.value(item, depth+1)
		}
		w.line(0, depth)
		w.write("]")
	case constant && v.IsUndefined():
		w.write("null")
	case isString && utf8.ValidString(s):
		w.string(`"`, s, `"`)
	case isNumber && !math.IsInf(f, 0) && !math.IsNaN(f):
		w.out = classad.Literal(v).Append(w.out, classad.StyleLong)
	default:
		w.string(exprOpen, string(e.Append(nil, classad.StyleNew)), exprClose)
	}
}

// string escapes only what JSON requires. HTCondor garbles \u above 007F, which
// encoding/json writes.
func (w *jsonWriter) string(opening, s, closing string) {
	w.write(opening)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			w.out = append(w.out, '\\', c)
		case c >= ' ':
			w.out = append(w.out, c)
		case c == '\n':
			w.write(`\n`)
		case c == '\t':
			w.write(`\t`)
		default:
			w.out = fmt.Appendf(w.out, `\u%04x`, c)
		}
	}
	w.write(closing)
}
