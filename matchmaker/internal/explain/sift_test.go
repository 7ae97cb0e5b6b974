package explain

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

func TestSiftingChangesNoAnswer(t *testing.T) {
	siftedRows := 0
	for seed := range uint64(200) {
		g, random := exprgen.New(seed), rand.New(rand.NewPCG(seed, 0))
		policy := func(shape string) *classad.Ad {
			return classad.MustParse(fmt.Sprintf(shape, g.Expr(2), g.Expr(1)))
		}
		policies := []*classad.Ad{
			policy(`[Requirements = Start && (%s); Start = other.N > K && (%s)]`),
			policy(`[Requirements = MY.Start && K > 0; Start = K > 2 ? (%s) : other.N > K && (%s)]`),
		}
		with := func(ad, more *classad.Ad) *classad.Ad {
			for name, def := range more.All() {
				ad = ad.With(classad.Attribute{Name: name, Expr: def})
			}
			return ad
		}
		x := index.NewSearcher(index.Options{})
		c := Case{Subject: with(classad.MustParse(g.Ad()), policy(`[N = 3; Requirements = other.K < 5 && (%s) && !isError(%s)]`))}
		for i := range 40 {
			ad := with(classad.MustParse(g.Ad()), policies[i%2]).With(classad.Attr("K", classad.Int(random.Int64N(6))))
			c.Others = append(c.Others, Other{fmt.Sprint(i), ad})
			x.Add(fmt.Sprint(i), capacity.New(ad))
		}
		want := Explain(c)
		c.Sift = func(subject *classad.Ad, clauses []*classad.Expr, budget int, failed func(int, int, *classad.Expr, classad.Value)) []bool {
			judged := x.Sift(subject, clauses, budget, func(row index.Row, clause int, conjunct *classad.Expr, v classad.Value) {
				failed(int(row), clause, conjunct, v)
			})
			for _, full := range judged {
				if full {
					siftedRows++
				}
			}
			return judged
		}
		if diff := cmp.Diff(want, Explain(c)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
	if siftedRows < 4000 {
		t.Errorf("only %d rows were sifted", siftedRows)
	}
}
