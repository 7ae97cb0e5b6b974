package classad

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// soup draws texts of tokens in any order, most of them nearly well-formed.
func soup(dialect dialect) *rapid.Generator[string] {
	operands := []string{
		"a", "B", "e1", "'x y'", "true", "UNDEFINED", "0", "7", "-7", "- 7", "007", "1.5", ".5", "5.", "1e3", "1e", "1e-3", "0x1",
		"9223372036854775808", "-9223372036854775808", `"s"`, `"t" "u"`, `"\""`, `"\\"`, `"\"`, `"\0"`, `"é;=]"`, `"INF"`, "f()", ".a", "{}", "[]",
		`absTime("2026-01-02")`, `absTime("x")`, `relTime("5")`, `real("NaN")`, `real("5")`, "[a = 1; a = 2]", "[a = 1; b = {2, 3}]", "(1 + a)", "_", "a[(_)]",
	}
	between := []string{
		"+", "-", " - ", "*", " && ", "||", "==", " is ", "=?=", "?:", " ? ", " : ", "? :", ".", ",", ";", "=", "!", "(", ")", "[", "]", "{", "}",
		" ", "", "/* ; */", "// ]\n", "//", "/*", `"`, "'",
	}
	wrappers := []string{"(%s)", "(%s)", "f(%s)", "absTime(%s)", "{%s}", "{1, %s}", "g(%s; 2)", "(%s}", "a[%s]", "[a = %s]", "[b = 7; a = %s;]"}
	if dialect == longForm {
		operands = append(operands, `"C:\temp"`)
	}
	return rapid.Custom(func(t *rapid.T) string {
		text := rapid.SampledFrom(operands).Draw(t, "operand")
		for range rapid.IntRange(0, 4).Draw(t, "terms") {
			text += rapid.SampledFrom(between).Draw(t, "between") + rapid.SampledFrom(operands).Draw(t, "operand")
			if rapid.IntRange(0, 2).Draw(t, "wrap") == 0 {
				text = fmt.Sprintf(rapid.SampledFrom(wrappers).Draw(t, "wrapper"), text)
			}
		}
		return text
	})
}

// checkAgainstGrammar holds the parser, with all its short cuts, to ANTLR alone.
func checkAgainstGrammar(t rapid.TB, text string, d dialect) *Expr {
	got, gotErr := parseExpr(text, source{dialect: d})
	if _, err := checkText(text, d); err != nil {
		if gotErr == nil {
			t.Fatalf("%q parsed despite %v", text, err)
		}
		return nil
	}
	want, wantErr := parseWithGrammar(text, source{dialect: d})
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !got.Equal(want) || got.String() != want.String() {
		t.Fatalf("%q gave %v, %v; the grammar gives %v, %v", text, got, gotErr, want, wantErr)
	}
	return got
}

func checkRecordAgainstGrammar(t rapid.TB, text string) {
	if _, err := checkText(text, newStyle); err != nil {
		return
	}
	got, gotErr := Parse(text)
	want, wantErr := parseWithGrammar(text, source{dialect: newStyle, record: true})
	if wantErr != nil && gotErr == nil || wantErr == nil && want.Record().Validate() == nil && (gotErr != nil || got.String() != want.String()) {
		t.Fatalf("%q gave %v, %v; the grammar gives %v, %v", text, got, gotErr, want, wantErr)
	}
}

// checkPrinters holds each style to its parser.
func checkPrinters(t rapid.TB, e *Expr) {
	if New(Def("a", e)).Validate() != nil {
		return
	}
	for _, style := range []Style{StyleExact, StyleNew, StyleLong} {
		text, d := string(e.Append(nil, style)), newStyle
		if style == StyleLong {
			d = longForm
		}
		if _, err := checkText(text, d); err != nil && style != StyleExact {
			continue // a style may take more room
		}
		again, err := parseExpr(text, source{dialect: d})
		if err != nil || !again.Equal(e) && (style != StyleLong || !strings.Contains(text, `eval("\"`)) {
			t.Fatalf("%v printed as %s, which gives %v, %v", e, text, again, err)
		}
	}
}

// many runs a property often enough to reach rare combinations of tokens.
func many(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for range 30 {
		rapid.Check(t, property)
	}
}

func TestShortCutsAgreeWithGrammar(t *testing.T) {
	otherLiterals := strings.NewReplacer("7", "31", "1.5", "2e1", `"s"`, `"INF"`, `"5"`, `"NaN"`, `"2026-01-02"`, `"y"`, `"x"`, `"2020-02-02"`)
	for _, d := range []dialect{newStyle, longForm} {
		texts := soup(d)
		many(t, func(t *rapid.T) {
			text := texts.Draw(t, "text")
			// The second is found by its text, and the third by its skeleton.
			for _, text := range []string{text, text, otherLiterals.Replace(text)} {
				if e := checkAgainstGrammar(t, text, d); e != nil {
					checkPrinters(t, e)
				}
			}
		})
	}
}

func TestParseByAttributeAgreesWithGrammar(t *testing.T) {
	forms := rapid.SampledFrom([]string{"[a = %s; b = %s]", " [;a=%s;;A=%s;] ", "[a = %s] [b = %s]", "[a = %s; %s]", "['a' = %s; is = %s]", "(a = %s; b = %s]"})
	texts := soup(newStyle)
	many(t, func(t *rapid.T) {
		checkRecordAgainstGrammar(t, fmt.Sprintf(forms.Draw(t, "form"), texts.Draw(t, "a"), texts.Draw(t, "b")))
	})
}

func TestLongParserAgreesWithPlainParsing(t *testing.T) {
	var p LongParser
	starts := rapid.SampledFrom([]string{"a = ", "a=", "A = ", "ab = ", " b =", "'c d' = ", "a ", "1 = "})
	texts := rapid.OneOf(soup(longForm), rapid.StringMatching(`[1-9]{1,9}|"[a-z\\]{20,30}"|"[a-z]{9}\\"[a-z]"`))
	many(t, func(t *rapid.T) {
		text := starts.Draw(t, "start") + texts.Draw(t, "text") + "\r\n"
		want, wantErr := parseLongLine(text)
		for range rapid.IntRange(1, 2).Draw(t, "times") {
			line := []byte(text)
			got, err := p.ParseLine(line)
			clear(line)
			if fmt.Sprint(got, err) != fmt.Sprint(want, wantErr) {
				t.Fatalf("%q gave %v, %v; want %v, %v", text, got, err, want, wantErr)
			}
		}
	})
}

func TestValuesSurviveEveryStyle(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.OneOf(rapid.ByteMin(1), rapid.SampledFrom([]byte("\\\"\n")))), func(b []byte) Value { return String(string(b)) })
	values := rapid.OneOf(text, rapid.Map(rapid.Int64(), Int),
		rapid.Map(rapid.Uint64(), func(bits uint64) Value { return Real(math.Float64frombits(bits)) }),
		rapid.Map(rapid.Float64(), Real), rapid.Map(rapid.Float64Range(-1e9, 1e9), RelTime),
		rapid.Map(rapid.Int64Range(-1e12, 1e12), func(s int64) Value { return absTime(s, 3600) }))
	many(t, func(t *rapid.T) {
		v := values.Draw(t, "value")
		for _, v := range []Value{v, List(v, v)} {
			for style, d := range map[Style]dialect{StyleExact: newStyle, StyleNew: newStyle, StyleLong: longForm} {
				text := string(Literal(v).Append(nil, style))
				e, err := parseExpr(text, source{dialect: d})
				if err != nil || !New().Eval(e).Equal(v) {
					t.Fatalf("%v printed as %s, which gives %v, %v", v, text, New().Eval(e), err)
				}
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`other.Cpus >= RequestCpus && (Site ?: "none") =!= "a\"b"`, `[a = {1, 2.5e3, [b = .a]}; 'c d' = a[0] ? -1 : ~2]`,
		`replaceAll("(a|b)*\\1", strcat("a", 1), "\\0") /* c */`, `absTime("2026-07-01T08:30:00+02:00") + relTime(5)`,
		`[l = {l, eval("l")}; n = countMatches(x, l)].n`, `formatTime(splitTime(1e9), "%c")`, `split("a b")[1] ? : -x`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkRecordAgainstGrammar(t, text)
		for _, d := range []dialect{newStyle, longForm} {
			if e := checkAgainstGrammar(t, text, d); e != nil {
				checkPrinters(t, e)
				_ = New().Eval(e).String() // it must end, and not panic
			}
		}
	})
}
