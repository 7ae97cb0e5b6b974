package adfile

import (
	"bytes"
	"errors"
	"testing"

	"github.com/symmatch/symmatch/classad"
)

// fuzz checks that any text gives ads or a placed error, and that the ads survive
// being written in every format.
func fuzz(f *testing.F, format Format, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ads, err := readAll(text, format)
		if syntax, ok := errors.AsType[*classad.SyntaxError](err); err != nil && (!ok || syntax.Line < 1 || syntax.Column < 1) {
			t.Fatalf("an error with no place: %v", err)
		}
		for _, ad := range ads {
			checkRoundTrips(t, ad)
		}
	})
}

func checkRoundTrips(t *testing.T, ad *classad.Ad) {
	t.Helper()
	for format := Long; format <= XML; format++ {
		text, err := writeAll(format, ad)
		if err != nil {
			continue // TestWriterRefuses has what a format cannot hold
		}
		again, err := readAll(text, Auto)
		if _, limit := errors.AsType[*classad.LimitError](err); limit {
			continue // a format may take more room
		}
		if err != nil || len(again) != 1 || !plain(classad.RecordExpr(again[0])).Equal(plain(classad.RecordExpr(ad))) {
			t.Fatalf("%v was written in %v as\n%s\nwhich gives %v, %v", ad, format, text, again, err)
		}
	}
}

// plain undoes the two rewritings that writers make: relTime("...") as a real, and
// a string as a call of eval.
func plain(e *classad.Expr) *classad.Expr {
	if e.Op() == classad.OpRecord {
		var attrs []classad.Attribute
		for name, def := range e.Record().All() {
			attrs = append(attrs, classad.Attribute{Name: name, Expr: plain(def)})
		}
		return classad.RecordExpr(classad.New(attrs...))
	}
	var operands []*classad.Expr
	for _, operand := range e.Operands() {
		operands = append(operands, plain(operand))
	}
	e = e.WithOperands(operands...)
	if v, ok := e.Constant(); ok && e.Op() == classad.OpCall {
		return classad.Literal(v)
	}
	if e.Op() == classad.OpCall && e.Name().String() == "eval" && len(operands) == 1 {
		v, _ := operands[0].Constant()
		text, _ := v.AsString()
		if inner, err := classad.ParseExpr(text); err == nil && inner.Op() == classad.OpLiteral {
			return inner
		}
	}
	return e
}

func readAll(text string, format Format) ([]*classad.Ad, error) {
	r := NewReader(bytes.NewBufferString(text), "f")
	r.Format, r.LocateAttributes = format, true
	var ads []*classad.Ad
	for entry, err := range r.All() {
		if err != nil {
			return ads, err
		}
		ads = append(ads, entry.Ad)
	}
	return ads, nil
}

func writeAll(format Format, ads ...*classad.Ad) (string, error) {
	var out bytes.Buffer
	w := NewWriter(&out, format)
	for _, ad := range ads {
		if err := w.Write(ad); err != nil {
			return "", err
		}
	}
	err := w.Close()
	return out.String(), err
}

func FuzzLong(f *testing.F) {
	fuzz(f, Long, "a = 1\r\nB=\"C:\\x\\\"\n\n# c\n'd e' = {1.5, [f = a ?: \"\\\"\"]}\n*** x\n-- y\nt = relTime(\"1:02\")")
}

func FuzzNew(f *testing.F) {
	fuzz(f, New, "{ [a = \"]\\n\\\\\"; /* ] */ 'b=' = {- 1, [c = 0.1]}], // x\n[ ] }[t = absTime(\"2026-07-01\")]")
}

func FuzzJSON(f *testing.F) {
	fuzz(f, JSON, `[{"a": [1, -2.5e3, null, {"b": true}], "c": "\/Expr(a[0] + \"x\")\/", "d": "\u00e9\ud83d\ude42\n"}]{}`)
}

func FuzzXML(f *testing.F) {
	fuzz(f, XML, "<c>&0\n", `<?xml version="1.0"?><classads><c><a n="a"><l><i>1</i><r>2.5</r><b v="t"/><un/><er/></l></a>`+
		`<a n="b"><c><a n="s"><s>"\\&lt;</s></a></c></a><a n="e"><e>a[0]</e></a><a n="t"><at>2026-07-01</at></a><a n="d"><rt>1:02</rt></a></c></classads>`)
}
