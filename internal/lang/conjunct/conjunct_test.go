package conjunct_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

func split(ad *classad.Ad, exhaustive bool) []*classad.Expr {
	if exhaustive {
		return conjunct.All(ad.Lookup(pairing.Requirements), ad.Lookup)
	}
	return conjunct.Append(nil, ad.Lookup(pairing.Requirements), ad.Lookup)
}

func TestSplit(t *testing.T) {
	for ad, want := range map[string]string{
		`[Requirements = (a && true) && (b || c && d)]`:               `[a b || c && d]`,
		`[Requirements = A && MY.B; A = x && y; B = z > 1]`:           `[x y z > 1]`,
		`[Requirements = A && other.B; A = false; B = x && y]`:        `[A other.B]`,
		`[Requirements = my.A && A; my = [A = false]; A = x && y]`:    `[my.A x y]`,
		`[Requirements = Requirements]`:                               `[Requirements]`,
		`[Requirements = true]`:                                       `[]`,
		`[Requirements = R.A; R = [A = x && y; x = false]; x = true]`: `[R.A]`,
	} {
		if got := fmt.Sprint(split(classad.MustParse(ad), false)); got != want {
			t.Errorf("%s splits into %s, want %s", ad, got, want)
		}
	}
}

func TestBounds(t *testing.T) {
	long := classad.MustParse("[Requirements = x" + strings.Repeat(" && x", 499) + "]")
	if few, all := len(split(long, false)), len(split(long, true)); few != 201 || all != 500 {
		t.Errorf("500 conjuncts split into %d, and exhaustively into %d", few, all)
	}
	cyclic := classad.MustParse("[Requirements = A; A = A" + strings.Repeat(" && A", 9) + "]")
	if n := len(split(cyclic, true)); n > 2000 {
		t.Errorf("a cycle splits into %d conjuncts", n)
	}
}

// randomAd has a Requirements that leads through other conjunctions, and may redefine the names of the two ads.
func randomAd(g *exprgen.Generator) *classad.Ad {
	pick := func(choices ...string) string { return choices[g.IntN(len(choices))] }
	conjunction := func() string {
		terms := make([]string, 1+g.IntN(3))
		for i := range terms {
			name := pick("", "", "my.", "MY.", "self.", "other.") + pick("C0", "C1", "C2", "p")
			terms[i] = pick(name, name, name, "true", "1", "2.5", "(true && 1)", "("+g.Expr(1)+")", "!isError("+g.Expr(1)+")")
		}
		return strings.Join(terms, " && ")
	}
	defs := []string{"Requirements = " + conjunction(), "C0 = " + conjunction(), "C1 = " + conjunction(), "C2 = " + pick("true", "1 > 0", "1 < 0")}
	if g.IntN(3) == 0 {
		defs = append(defs, pick("my", "my", "self", "other")+" = "+pick("[C0 = false; C1 = true]", "[C2 = false]", "target", "undefined", "self"))
	}
	ad := classad.MustParse(g.Ad())
	for name, def := range classad.MustParse("[" + strings.Join(defs, "; ") + "]").All() {
		ad = ad.With(classad.Attribute{Name: name, Expr: def})
	}
	return ad
}

func TestWholeHoldsExactlyIfAllConjunctsDo(t *testing.T) {
	const seeds = 1500
	c, held := pairing.New(), 0
	for seed := range uint64(seeds) {
		g := exprgen.New(seed)
		c.Bind(randomAd(g), randomAd(g))
		for _, side := range []pairing.Side{pairing.Left, pairing.Right} {
			conjuncts := split(c.Ad(side), g.IntN(2) == 0)
			whole := c.Attr(side, pairing.Requirements).IsTrue()
			all := !slices.ContainsFunc(conjuncts, func(e *classad.Expr) bool { return !c.Eval(side, e).IsTrue() })
			if whole != all {
				t.Fatalf("seed %d: the whole is %v and the conjuncts %v are %v\nin %v\nagainst %v", seed, whole, conjuncts, all, c.Ad(side), c.Ad(side.Opposite()))
			}
			if whole {
				held++
			}
		}
	}
	if held < seeds/5 {
		t.Errorf("only %d of %d expressions held", held, 2*seeds)
	}
}
