package adfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func sameAd(a, b *classad.Ad) bool {
	return plain(classad.RecordExpr(a)).Equal(plain(classad.RecordExpr(b)))
}

func TestEverySampleHoldsTheSameAds(t *testing.T) {
	want, err := readAll(sample(t, "ads.long"), Long)
	if err != nil || len(want) != 4 {
		t.Fatalf("%d ads, %v", len(want), err)
	}
	savings := map[string]func(string) string{
		"as is":           func(s string) string { return s },
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":             func(s string) string { return "\uFEFF" + s },
		"no last newline": strings.TrimSpace,
		"preamble":        func(s string) string { return "\n# mine\n-- Schedd: a\n" + s },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	}
	for _, name := range []string{"ads.long", "ads-history.long", "ads-queue.long", "ads.new", "ads.json", "ads.jsonl", "ads.xml"} {
		for saving, save := range savings {
			if got, err := readAll(save(sample(t, name)), Auto); err != nil || !slices.EqualFunc(got, want, sameAd) {
				t.Errorf("%s, %s: got %v, %v", name, saving, got, err)
			}
		}
		if got, err := readAll(strings.Repeat("\uFEFF"+sample(t, name), 2), Auto); err != nil || len(got) != 8 {
			t.Errorf("%s twice: %d ads, %v", name, len(got), err)
		}
	}
}

func TestWriterPrintsAsHTCondorDoes(t *testing.T) {
	ads, _ := readAll(sample(t, "ads.long"), Long)
	for format := Long; format <= XML; format++ {
		if got, err := writeAll(format, ads...); err != nil || got != sample(t, "ads."+format.String()) {
			t.Errorf("%v: got %v\n%s", format, err, got)
		}
		none, _ := writeAll(format)
		if got, err := readAll(none, Auto); err != nil || len(got) != 0 {
			t.Errorf("no ads in %v read as %v, %v", format, got, err)
		}
	}
}

func TestRoundTrips(t *testing.T) {
	g := exprgen.New(1)
	for range 300 {
		checkRoundTrips(t, classad.MustParse(g.Ad()))
	}
	checkRoundTrips(t, classad.MustParse(`['a = "b' = "x\ny = 1\n\n"; c = {"\\", "\377", "/Expr(1)/"}; d = 0.30000000000000004; 'true' = - 1]`))
}

func TestWriterRefuses(t *testing.T) {
	for format, ad := range map[Format]string{Long: `[]`, JSON: `['\377' = 1]`, XML: `['a\001' = 1]`} {
		if text, err := writeAll(format, classad.MustParse(ad)); err == nil {
			t.Errorf("%s was written in %v as %s", ad, format, text)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\n\n  b = x = 2":                `f:3:9: unexpected "=" in b; to compare, write "=="`,
		"a = 1\nsome words\n":                 `f:2:1: expected "Name = expression"`,
		"```json\n{}\n```\n":                  "remove the Markdown fence",
		"a = 1\n\x1b[32m# pool\x1b[0m\n":      "colour codes",
		"a b = 1":                             `f:1:1: "a b" is not an attribute name`,
		"a = 1 2":                             `f:1:7: unexpected "2" in a`,
		"a = 1\rb = 2\r":                      "f:1:1: a carriage return",
		"a\x00 \x00=\x00":                     "f:1:1: a zero byte",
		"Dry-Run job(s)\na = 1":               "-dry-run:full",
		sample(t, "submit-dry-run.long"):      "f:69:1: this looks like the output of condor_submit -dry-run",
		"[a = 1]\n  [b = 1;\n c = é]":         `f:3:6: unexpected "é" in c`,
		"[a = 1] [b = (1]":                    `f:1:16: unexpected "]" in b`,
		"[a = 1] x":                           `f:1:9: unexpected "x"`,
		"{ [a = 1],":                          "f:1:11: the list of ads on line 1 is never closed",
		"[a = 1] /* [b = 2]":                  "f:1:9: unclosed comment",
		"[{\"a\": 1},\n {\"b\": tru}]":        "f:2:11: invalid character",
		`{"a": 1, "b": "\/Expr(1 +)\/"}`:      "f:1:15: in b: unexpected end of text",
		`{"a": 99999999999999999999}`:         "beyond 64 bits",
		`{"a": "\u0000"}`:                     "a zero byte",
		`{"a": 1`:                             "unexpected end of JSON input",
		"<c>\n<a n=\"x\"><i>one</i></a></c>":  `f:2:10: in x: <i> cannot hold "one"`,
		`<classads><c><a n="x"><un/></a></c>`: "malformed XML: unexpected EOF",
		`<c><a n="x"><un/><un/></a></c>`:      "2 values in one <a>",
		`<classads><ad/></classads>`:          "f:1:11: unexpected <ad>",
		`<c><a><i>1</i></a></c>`:              "an attribute with no name",
		strings.Repeat("# no end\n", 200_000) + "a = 1\n" + strings.Repeat("# no end\n", 200_000): "MaxAdBytes",
	} {
		if _, err := readAll(text, Auto); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
	if ads, err := readAll(sample(t, "submit-dry-run-full.long"), Auto); err != nil || len(ads) != 3 {
		t.Errorf("a full dry run gave %d ads, %v", len(ads), err)
	}
}

func TestEscapesAreDecoded(t *testing.T) {
	want := classad.MustParse(`[a = "é🙂\"'"]`)
	for _, text := range []string{`{"a": "\u00e9\ud83d\ude42\"'"}`, `<c><a n="a"><s>&#233;🙂&quot;&apos;</s></a></c>`} {
		if got, err := readAll(text, Auto); err != nil || !got[0].Equal(want) {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
}

func TestPositions(t *testing.T) {
	for text, want := range map[string]string{
		"x = 1\n\n# c\na = 1\n  b = 2\n":                           "f:4:1 f:5:3",
		"[x = 1]\n [a = [b = \";\"]; /* ; */\n b = 2]":             "f:2:2 f:3:2",
		"[{},\n{\"a\": [1, 2],\n  \"b\": 2}]":                      "f:2:1 f:3:3",
		"<c/>\n<c><a n=\"a\"><un/></a>\n <a n=\"b\"><un/></a></c>": "f:2:1 f:3:2",
	} {
		r := NewReader(iotest.OneByteReader(strings.NewReader(text)), "f")
		r.LocateAttributes = true
		_, first := r.Read()
		e, err := r.Read()
		if got := fmt.Sprint(e.Position, e.PositionOf(classad.NewName("B"))); got != want || errors.Join(first, err) != nil {
			t.Errorf("%q: got %s, %v, %v; want %s", text, got, first, err, want)
		}
	}
}

func TestAFailedReadYieldsNoPartOfAnAd(t *testing.T) {
	failure := errors.New("disk on fire")
	for _, text := range []string{"a = 1\n\nb = 2\n", "[a = 1][b = 2", `{"a": 1}`, `<c/><c>`} {
		r := NewReader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(failure)), "f")
		_, first := r.Read()
		if _, second := r.Read(); first != nil || !errors.Is(second, failure) {
			t.Errorf("%q: got %v, then %v", text, first, second)
		}
	}
}

// Whatever the size of a block, the ads, their places and the first error are those
// of one goroutine that reads the whole text.
func TestBlocksDoNotShow(t *testing.T) {
	g := exprgen.New(2)
	lines := []string{"a = 1\n", "a = 1\n", "b = a + 2\r\n", " c=\"x\"\n", "\n", " \r\n", "# c\n", "*** x\n", "-- y\n", "d = {1}\n"}
	for range 300 {
		var text strings.Builder
		for range 100 {
			text.WriteString(lines[g.IntN(len(lines))])
			if g.IntN(100) == 0 {
				text.WriteString("bad = )\n")
			}
		}
		want, wantErr := new(lineParser).parseAds([]byte(text.String()), Position{"f", 1, 1}, false)
		r := newLongReader(newInput(strings.NewReader(text.String()), "f"), false)
		r.blockBytes = 1 + g.IntN(60)
		var got []Entry
		entry, err := r.next()
		for ; err == nil; entry, err = r.next() {
			got = append(got, entry)
		}
		same := func(a, b Entry) bool { return a.Position == b.Position && a.Ad.Equal(b.Ad) }
		if wantErr == nil {
			wantErr = io.EOF
		}
		if !slices.EqualFunc(got, want, same) || err.Error() != wantErr.Error() {
			t.Fatalf("blocks of %d gave %v, %v; want %v, %v", r.blockBytes, got, err, want, wantErr)
		}
	}
}

func TestAdsThatRunTogetherAreRefused(t *testing.T) {
	for text, refused := range map[string]bool{
		"Name = \"a\"\nCpus = 1\nName = \"b\"\nCpus = 1\n":            true,
		"ClusterId = 1\nProcId = 0\nClusterId = 1\nProcId = 1\n\nA=1": true,
		"Name = \"a\"\nCpus = 1\nName = \"b\"\n":                      false,
		"Name = \"a\"\nCpus = 1\nName = \"a\"\nCpus = 2\n":            false,
	} {
		if _, err := readAll(text, Auto); refused != (err != nil) || refused && !strings.Contains(err.Error(), "blank line") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestACommentDoesNotSwallowLinesThatEndInCR(t *testing.T) {
	if _, err := readAll("# pool\rName = \"a\"\rCpus = 1\r", Auto); err == nil || !strings.Contains(err.Error(), "carriage return") {
		t.Errorf("got %v", err)
	}
}
