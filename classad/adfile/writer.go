package adfile

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A Writer writes ads as HTCondor's tools do, with attributes in alphabetical
// order. Where HTCondor's way would lose something, such as the last digit of a
// real, it takes another that HTCondor also reads.
type Writer struct {
	out     *bufio.Writer
	framing framing
	written bool
	text    []byte
}

// A framing is what a format writes around and between ads.
type framing struct {
	header, between, footer string
	append                  func(b []byte, ad *classad.Ad) ([]byte, error)
}

var framings = map[Format]framing{
	Long:      {append: appendLong},
	New:       {"{\n", ",\n", "}\n", appendNew},
	JSON:      {"[\n", ",\n", "]\n", appendJSON},
	JSONLines: {append: appendJSONLine},
	XML:       {xmlHeader, "", "</classads>\n", appendXML},
}

// NewWriter returns a writer to w. It must be closed.
func NewWriter(w io.Writer, format Format) *Writer {
	f, ok := framings[format]
	if !ok {
		f = framings[Long]
	}
	return &Writer{out: bufio.NewWriterSize(w, bufferBytes), framing: f}
}

// Write writes one ad. If the format cannot hold it, nothing is written.
func (w *Writer) Write(ad *classad.Ad) error {
	before := w.framing.header
	if w.written {
		before = w.framing.between
	}
	text, err := w.framing.append(append(w.text[:0], before...), ad)
	if err != nil {
		return err
	}
	w.text, w.written = text, true
	_, err = w.out.Write(text)
	return err
}

// Close ends the list of ads and flushes it. It does not close the underlying writer.
func (w *Writer) Close() error {
	rest := w.framing.footer
	if !w.written {
		rest = w.framing.header + rest
	}
	w.framing.header, w.framing.footer = "", "" // so that closing again adds nothing
	if _, err := w.out.WriteString(rest); err != nil {
		return err
	}
	return w.out.Flush()
}

// sorted returns the attributes in HTCondor's order: alphabetical, but in a
// nested record shorter names first.
func sorted(ad *classad.Ad, nested bool) []classad.Attribute {
	attrs := make([]classad.Attribute, 0, ad.Len())
	for name, def := range ad.All() {
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	slices.SortFunc(attrs, func(a, b classad.Attribute) int {
		x, y := a.Name.Key().String(), b.Name.Key().String()
		if nested && len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
		return strings.Compare(x, y)
	})
	return attrs
}

func appendLong(b []byte, ad *classad.Ad) ([]byte, error) {
	if ad.Len() == 0 {
		return nil, errors.New("the long form cannot hold an ad with no attributes")
	}
	for _, a := range sorted(ad, false) {
		// A line is cut at its first "=", even inside a quoted name.
		b = append(b, strings.ReplaceAll(a.Name.Quoted(), "=", `\075`)...)
		b = append(a.Expr.Append(append(b, " = "...), classad.StyleLong), '\n')
	}
	return append(b, '\n'), nil
}

func appendNew(b []byte, ad *classad.Ad) ([]byte, error) {
	b = append(b, "[ "...)
	for i, a := range sorted(ad, false) {
		if i > 0 {
			b = append(b, "; "...)
		}
		b = a.Expr.Append(append(append(b, a.Name.Quoted()...), " = "...), classad.StyleNew)
	}
	return append(b, " ]\n"...), nil
}
