package adfile

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
)

const xmlHeader = `<?xml version="1.0"?>
<!DOCTYPE classads SYSTEM "classads.dtd">
<classads>
`

// escapeXML leaves quotes alone, as HTCondor does not decode their entities.
var escapeXML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func appendXML(b []byte, ad *classad.Ad) ([]byte, error) {
	w := xmlWriter{out: b}
	w.record(ad, 0)
	return append(w.out, "\n\n"...), w.err
}

type xmlWriter struct {
	out []byte
	err error
}

func (w *xmlWriter) write(texts ...string) {
	for _, text := range texts {
		w.out = append(w.out, text...)
	}
}

func (w *xmlWriter) record(ad *classad.Ad, depth int) {
	indent := strings.Repeat("    ", depth)
	w.write("<c>\n")
	for _, a := range sorted(ad, depth > 0) {
		name := a.Name.String()
		if !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			w.err = fmt.Errorf("XML cannot hold the name %s", a.Name.Quoted())
		}
		w.write(indent, `    <a n="`, strings.ReplaceAll(escapeXML.Replace(name), `"`, "&quot;"), `">`)
		w.value(a.Expr, depth+1)
		w.write("</a>\n")
	}
	w.write(indent, "</c>")
}

func (w *xmlWriter) value(e *classad.Expr, depth int) {
	switch e.Op() {
	case classad.OpRecord:
		w.record(e.Record(), depth)
	case classad.OpList:
		w.write("<l>")
		for _, item := range e.Operands() {
			w.value(item, depth)
		}
		w.write("</l>")
	default:
		w.scalar(e)
	}
}

func (w *xmlWriter) scalar(e *classad.Expr) {
	v, constant := e.Constant()
	if constant {
		e = classad.Literal(v)
	}
	text := escapeXML.Replace(string(e.Append(nil, classad.StyleNew)))
	switch f, _ := v.AsNumber(); {
	case constant && v.IsUndefined():
		w.write("<un/>")
	case v.IsError():
		w.write("<er/>")
	case v.Kind() == classad.KindBool:
		w.write(`<b v="`, text[:1], `"/>`)
	case v.Kind() == classad.KindInt:
		w.write("<i>", text, "</i>")
	case v.Kind() == classad.KindReal && !math.IsInf(f, 0) && !math.IsNaN(f):
		w.write("<r>", text, "</r>")
	case v.Kind() == classad.KindString:
		w.write("<s>", strings.ReplaceAll(text[1:len(text)-1], `\"`, `"`), "</s>")
	case v.Kind() == classad.KindAbsTime && strings.HasSuffix(text, `")`):
		w.write("<at>", text[len(`absTime("`):len(text)-len(`")`)], "</at>")
	default:
		w.write("<e>", text, "</e>")
	}
}
