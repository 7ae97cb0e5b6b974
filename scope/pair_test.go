package scope_test

import (
	"sync"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
	"github.com/symmatch/symmatch/scope"
)

func TestAnAttributeIsEvaluatedInTheAdThatDefinesIt(t *testing.T) {
	job := classad.MustParse(`[AccountingGroup = "physics.ada"; AG = split(AccountingGroup, ".")[0]; Requirements = true]`)
	machine := classad.MustParse(`[AccountingGroup = "chemistry.bo"; Requirements = other.AG == "physics"]`)
	if !(scope.Pair{Left: job, Right: machine}).Matches() || !(scope.Pair{Left: machine, Right: job}).Matches() {
		t.Error("other.AG did not read the job's AccountingGroup")
	}
	groupless := scope.Pair{Left: job.With(classad.Def("AccountingGroup", nil)), Right: machine}
	if got := groupless.Eval(scope.Right, classad.Reference("other", "AG")).String(); got != `"chemistry"` || groupless.Matches() {
		t.Errorf("with no AccountingGroup in the job, other.AG is %s", got)
	}
}

func TestRanks(t *testing.T) {
	for rank, want := range map[string]float64{`other.n * 2`: 5, `true`: 1, `"high"`: 0, `missing`: 0, `real("NaN")`: 0} {
		ranker, ranked := classad.MustParse("[Rank = "+rank+"]"), classad.MustParse(`[n = 2.5]`)
		pair := scope.Pair{Left: ranker, Right: ranked}
		if pair.LeftRank() != want || pair.RightRank() != 0 || (scope.Pair{Left: ranked, Right: ranker}).RightRank() != want {
			t.Errorf("Rank = %s gave %v and %v, want %v and 0", rank, pair.LeftRank(), pair.RightRank(), want)
		}
	}
}

func TestRandomDependsOnTheNames(t *testing.T) {
	draw := func(left, right string) classad.Value {
		pair := scope.Pair{Left: classad.MustParse(left), Right: classad.MustParse(right)}
		return pair.Eval(scope.Left, classad.Call("random"))
	}
	for _, c := range []struct{ ad, same, other string }{
		{`[Name = "a"]`, `[Name = "a"; GlobalJobId = "x"]`, `[Name = "b"]`},
		{`[GlobalJobId = "a"]`, `[GlobalJobId = "a"; ProcId = 1]`, `[GlobalJobId = "b"]`},
		{`[Name = ""; GlobalJobId = "a"]`, `[Name = ""; GlobalJobId = "a"; Cpus = 1]`, `[Name = ""; GlobalJobId = "b"]`},
		{`[ClusterId = 1; ProcId = 11]`, `[ClusterId = 1; ProcId = 11; Cpus = 1]`, `[ClusterId = 1; ProcId = 12]`},
		{`[ClusterId = 1; ProcId = 11]`, `[ProcId = 11; ClusterId = 1]`, `[ClusterId = 11; ProcId = 1]`},
		{`[A = 1; B = 2]`, `[b = 2; a = 1]`, `[A = 2; B = 1]`},
		{`[Name = strcat("slot", Id); Id = 1]`, `[Id = 1; Name = strcat("slot", Id)]`, `[Name = strcat("slot", Id); Id = 2]`},
	} {
		if first := draw(c.ad, "[]"); !first.Equal(draw(c.same, "[]")) || first.Equal(draw(c.other, "[]")) {
			t.Errorf("on the left, %s must draw as %s does, and not as %s", c.ad, c.same, c.other)
		}
		if first := draw("[]", c.ad); !first.Equal(draw("[]", c.same)) || first.Equal(draw("[]", c.other)) {
			t.Errorf("on the right, %s must draw as %s does, and not as %s", c.ad, c.same, c.other)
		}
	}
}

// Tracing changes no value, and neither does sharing the ads between goroutines.
func TestTraceAgreesWithEval(t *testing.T) {
	g := exprgen.New(3)
	for range 1000 {
		pair := scope.Pair{Left: classad.MustParse(g.Ad()), Right: classad.MustParse(g.Ad()), Now: caseTime}
		e := classad.MustParseExpr(g.Expr(3))
		var traced classad.Value
		var wg sync.WaitGroup
		wg.Go(func() { traced, _ = pair.Trace(scope.Left, e) })
		want := pair.Eval(scope.Left, e)
		if wg.Wait(); !traced.Equal(want) {
			t.Fatalf("%v in %v is %v, but traced %v", e, pair, want, traced)
		}
	}
}
