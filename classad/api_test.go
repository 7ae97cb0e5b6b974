package classad_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/symmatch/symmatch/classad"
)

// With takes a short cut for a few changes, which must not show.
func TestWithAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ad, model := classad.New(), map[string]int64{}
		for range rapid.IntRange(1, 60).Draw(t, "changes") {
			name, n := rapid.StringMatching(`[a-lA-L]`).Draw(t, "name"), rapid.Int64Range(0, 9).Draw(t, "n")
			before, text := ad, ad.String()
			if n == 0 {
				ad = ad.With(classad.Def(name, nil))
				delete(model, strings.ToLower(name))
			} else {
				ad = ad.With(classad.Attr(name, classad.Int(n)))
				model[strings.ToLower(name)] = n
			}
			if want, err := classad.Marshal(model); err != nil || !ad.Equal(want) || before.String() != text {
				t.Fatalf("got %v, want %v, %v; the original went from %s to %v", ad, want, err, text, before)
			}
		}
	})
}

// Ads with the same names share what they can, which must not show either.
func TestAdsWithTheSameNamesKeepTheirOwnDefinitions(t *testing.T) {
	defs := rapid.SampledFrom([]string{"0", "0.0", "-0.0", "false", `""`, `"a"`, `"A"`, "x", "X", "{}", "undefined", `real("NaN")`})
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-eA-E]`), 1, 5, strings.ToLower).Draw(t, "names")
		ads := map[*classad.Ad][]classad.Attribute{}
		for range 12 {
			var attrs []classad.Attribute
			for _, name := range names {
				attrs = append(attrs, classad.Def(name, classad.MustParseExpr(defs.Draw(t, name))))
			}
			ads[classad.New(attrs...)] = attrs
			ads[classad.New(append(slices.Clone(attrs), attrs[0])...)] = attrs
		}
		for ad, attrs := range ads {
			var got []classad.Attribute
			for name := range ad.All() {
				got = append(got, classad.Attribute{Name: name, Expr: ad.Lookup(name)})
			}
			if fmt.Sprint(got) != fmt.Sprint(attrs) {
				t.Fatalf("got %v, want %v", got, attrs)
			}
		}
	})
}

func TestStringListTestsAgreeWithSets(t *testing.T) {
	items := rapid.SliceOfN(rapid.StringMatching(`[abA]{1,2}`), 0, 20)
	rapid.Check(t, func(t *rapid.T) {
		some, all := items.Draw(t, "some"), items.Draw(t, "all")
		if rapid.Bool().Draw(t, "mostly within") {
			some = slices.Concat(all, some[:min(len(some), 1)])
		}
		ad := classad.New(classad.Attr("some", classad.String(strings.Join(some, ", "))), classad.Attr("all", classad.String(strings.Join(all, " "))))
		for function, same := range map[string]func(a, b string) bool{
			"stringListSubsetMatch": func(a, b string) bool { return a == b }, "stringListISubsetMatch": strings.EqualFold,
		} {
			lacks := func(item string) bool {
				return !slices.ContainsFunc(all, func(other string) bool { return same(item, other) })
			}
			if got := ad.Eval(classad.MustParseExpr(function + "(some, all)")); got != classad.Bool(!slices.ContainsFunc(some, lacks)) {
				t.Fatalf("%s is %v in %v", function, got, ad)
			}
		}
	})
}

// A tree that is built has no parentheses, so printing must supply them.
func TestBuiltTreesPrintWithTheirMeaning(t *testing.T) {
	ops := rapid.SampledFrom([]classad.Op{
		classad.OpOr, classad.OpAnd, classad.OpEqual, classad.OpLess, classad.OpSubtract, classad.OpMultiply, classad.OpShiftLeft, classad.OpElvis,
	})
	var tree func(t *rapid.T, depth int) *classad.Expr
	tree = func(t *rapid.T, depth int) *classad.Expr {
		switch n := rapid.IntRange(0, 7).Draw(t, "node"); {
		case depth == 0 && n == 0:
			return classad.Reference("no such name")
		case depth == 0:
			return classad.Literal(classad.Int(int64(n - 3)))
		case n == 0:
			return classad.Unary(classad.OpNegate, tree(t, depth-1))
		case n == 1:
			return classad.Conditional(tree(t, depth-1), tree(t, 0), tree(t, depth-1))
		case n == 2:
			return classad.Select(tree(t, depth-1), "true")
		default:
			return classad.Binary(ops.Draw(t, "op"), tree(t, depth-1), tree(t, depth-1))
		}
	}
	var bare func(e *classad.Expr) *classad.Expr
	bare = func(e *classad.Expr) *classad.Expr {
		var operands []*classad.Expr
		for _, operand := range e.Unwrap().Operands() {
			operands = append(operands, bare(operand))
		}
		return e.Unwrap().WithOperands(operands...)
	}
	rapid.Check(t, func(t *rapid.T) {
		e := tree(t, 4)
		if again, err := classad.ParseExpr(e.String()); err != nil || !bare(again).Equal(e) || bare(again).Hash() != e.Hash() {
			t.Fatalf("%v was read as %v, %v", e, again, err)
		}
	})
}

func TestGetters(t *testing.T) {
	ad := classad.MustParse(`[b = true; i = 1 + 1; r = 0.5; s = "x"; l = {i}; d = relTime(3); t = absTime(60); n = [a = i]]`)
	instant, _ := ad.Value("t").AsAbsTime()
	got := fmt.Sprintln(ad.Value("B").AsBool()) + fmt.Sprintln(ad.Value("i").AsInt()) + fmt.Sprintln(ad.Value("r").AsInt()) +
		fmt.Sprintln(ad.Value("r").AsNumber()) + fmt.Sprintln(ad.Value("s").AsString()) + fmt.Sprintln(ad.Value("l").AsList()) +
		fmt.Sprintln(ad.Value("d").AsRelTime()) + fmt.Sprintln(ad.Value("n").AsRecord()) + fmt.Sprintln(instant.Unix(), ad.Value("none"))
	if want := "true true\n2 true\n0 false\n0.5 true\nx true\n[2] true\n3 true\n[a = 2] true\n60 undefined\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestANilAdReadsAsEmpty(t *testing.T) {
	var ad *classad.Ad
	got := fmt.Sprintln(ad.String(), ad.Len(), ad.Value("a"), ad.Validate(), ad.Equal(classad.New()), classad.RecordExpr(ad), ad.With(classad.Attr("a", classad.Int(1))))
	if want := "[] 0 undefined <nil> true [] [a = 1]\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGoValuesSurvive(t *testing.T) {
	type device struct{ Memory uint16 }
	type Common struct{ Site string }
	type machine struct {
		Common
		Load    float64
		Booted  time.Time
		Lease   time.Duration
		Devices []device
		Labels  map[string]any
		Spare   *int
		Secret  string `classad:"-"`
	}
	want := machine{
		Common: Common{`"; x = 1`}, Load: 0.1, Booted: time.Unix(1e9, 0), Lease: 1500 * time.Millisecond, Devices: []device{{1}, {2}},
		Labels: map[string]any{"a b": int64(1), "c": []any{true, "d"}},
	}
	ad, err := classad.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got machine
	if err := classad.MustParse(ad.String()).Unmarshal(&got); err != nil || !cmp.Equal(got, want) || ad.Get("Secret") != nil {
		t.Errorf("%v: %v\n%s", ad, err, cmp.Diff(want, got))
	}
}

func TestConversionErrors(t *testing.T) {
	cyclic := map[string]any{}
	cyclic["self"] = cyclic
	for want, v := range map[string]any{
		"not a struct or a map": 1, "MaxNesting": cyclic, "only in case": map[string]int{"a": 1, "A": 2},
		"a: no ClassAd value": map[string]uint64{"a": math.MaxUint64}, "no name": map[string]int{"": 1},
		"zero byte": map[string]string{"a": "\x00"},
	} {
		if _, err := classad.Marshal(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	var small struct{ N int8 }
	for _, text := range []string{`[n = 300]`, `[n = "1"]`, `[n = 1.5]`, `[n = n]`} {
		if err := classad.MustParse(text).Unmarshal(&small); err == nil || !strings.HasPrefix(err.Error(), "N: ") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestSyntaxErrorsSayWhere(t *testing.T) {
	_, err := classad.Parse("[a = \"é\";\n Requirements = \"é\" = b]")
	if _, ok := errors.AsType[*classad.SyntaxError](err); !ok || err.Error() != `2:21: unexpected "=" in Requirements; to compare, write "=="` {
		t.Errorf("got %v", err)
	}
}

func TestLimitsAreExact(t *testing.T) {
	for limit, text := range map[error]func(extra int) string{
		classad.ErrNesting: func(extra int) string {
			return strings.Repeat("(", classad.MaxNesting+extra) + "1" + strings.Repeat(")", classad.MaxNesting+extra)
		},
		classad.ErrChainTerms: func(extra int) string { return "1" + strings.Repeat("+1", classad.MaxChainTerms-1+extra) },
		classad.ErrAttributes: func(extra int) string { return "[" + strings.Repeat("a=1;", classad.MaxAttributes+extra) + "]" },
		classad.ErrAdBytes:    func(extra int) string { return `"` + strings.Repeat("a", classad.MaxAdBytes-2+extra) + `"` },
	} {
		_, within := classad.ParseExpr(text(0))
		if _, past := classad.ParseExpr(text(1)); within != nil || !errors.Is(past, limit) {
			t.Errorf("%v: at the limit %v, and past it %v", limit, within, past)
		}
	}
}
