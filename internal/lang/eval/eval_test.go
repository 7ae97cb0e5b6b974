package eval_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
)

func fixedClock() int64 { return 1783286400 }

// An index may ignore every attribute that Read was not told of.
func TestReadSeesAllThatMatters(t *testing.T) {
	g := exprgen.New(4)
	for range 2000 {
		ad, e := &eval.Scope{Ad: classad.MustParse(g.Ad())}, classad.MustParseExpr(g.Expr(3))
		read := map[classad.Key]bool{}
		ev := eval.Evaluator{Now: fixedClock, Read: func(in *eval.Scope, name classad.Name) {
			read[name.Key()] = read[name.Key()] || in == ad
		}}
		want := ev.Expand(ev.Eval(e, ad))
		pruned := ad.Ad
		for name := range ad.Ad.All() {
			if !read[name.Key()] && !read[classad.Key{}] {
				pruned = pruned.With(classad.Attribute{Name: name})
			}
		}
		if got := ev.Expand(ev.Eval(e, &eval.Scope{Ad: pruned})); !got.Equal(want) {
			t.Fatalf("%v is %v in %v, but %v in %v", e, want, ad.Ad, got, pruned)
		}
	}
}

func TestApplyAgreesWithEval(t *testing.T) {
	g, applied := exprgen.New(5), 0
	ev := eval.Evaluator{Now: fixedClock}
	for range 3000 {
		e, in := classad.MustParseExpr(g.Expr(2)), &eval.Scope{}
		suits := eval.Applicable(e)
		var operands []classad.Value
		for _, operand := range e.Operands() {
			v := ev.Eval(operand, in)
			operands, suits = append(operands, v), suits && eval.Closed(v)
		}
		if !suits {
			continue
		}
		applied++
		if got, want := ev.Expand(ev.Apply(e, operands)), ev.Expand(ev.Eval(e, in)); !got.Equal(want) {
			t.Fatalf("%v is %v, but applied %v", e, want, got)
		}
	}
	if applied < 500 {
		t.Errorf("only %d expressions suited Apply", applied)
	}
}

func TestErrNamesTheLimit(t *testing.T) {
	fanOut := "a0 = 1"
	for i := range 30 {
		fanOut += fmt.Sprintf("; a%d = a%d + a%[2]d", i+1, i)
	}
	for text, want := range map[string]error{
		`[x = isError(x)].x`:    eval.ErrReferenceDepth,
		"[" + fanOut + "].a30":  eval.ErrSteps,
		`regexp("(", "a") ?: 1`: nil,
		`isError(regexp("^(?=a)(a+)+$", "` + strings.Repeat("a", 60) + `!"))`: eval.ErrSteps,
	} {
		var ev eval.Evaluator
		if v := ev.Eval(classad.MustParseExpr(text), &eval.Scope{}); !v.IsError() || !errors.Is(ev.Err(), want) {
			t.Errorf("%.40s is %v with %v, want error with %v", text, v, ev.Err(), want)
		}
	}
}

func TestValidateHoldsBuiltAdsToTheLimits(t *testing.T) {
	wrapped := func(times int, wrap func(*classad.Expr) *classad.Expr) *classad.Expr {
		e := classad.Reference("a")
		for range times {
			e = wrap(e)
		}
		return e
	}
	not := func(e *classad.Expr) *classad.Expr { return classad.Unary(classad.OpNot, e) }
	chain := func(e *classad.Expr) *classad.Expr { return classad.Binary(classad.OpOr, e, classad.Reference("b")) }
	double := func(e *classad.Expr) *classad.Expr { return classad.ListExpr(e, e) }
	for e, want := range map[*classad.Expr]error{
		wrapped(150, not): nil, wrapped(250, not): classad.ErrNesting,
		wrapped(9000, chain): nil, wrapped(11_000, chain): classad.ErrChainTerms,
		wrapped(10, double): nil, wrapped(25, double): classad.ErrAdBytes,
	} {
		if err := classad.New(classad.Def("x", e)).Validate(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
