package scope

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A Step is one name that an evaluation read.
type Step struct {
	Name classad.Name
	// Def is the definition that was found, and Side the ad that holds it, at any
	// depth. Def is nil if neither ad does: the name is missing, or is built in.
	Def   *classad.Expr
	Side  Side
	Value classad.Value
	// Steps are the names that Def read in its turn.
	Steps []Step
}

// maxTraceSteps keeps the trace of a runaway evaluation readable.
const maxTraceSteps = 10_000

// Trace is [Pair.Eval], and also returns the first 10,000 names that were read, in
// order. Names that only lead to one of the two ads, such as other, are left out.
func (p Pair) Trace(side Side, e *classad.Expr) (classad.Value, []Step) {
	c := p.open() // not released: the steps' lists and records point into it
	open := []Step{{}}
	entered, unrecorded := 0, 0
	c.Evaluator.Enter = func(name classad.Name, in *eval.Scope, def *classad.Expr) {
		if entered++; entered > maxTraceSteps {
			unrecorded++
			return
		}
		step := Step{Name: name}
		if home, ok := c.SideOf(in); ok && in.Ad.Lookup(name) == def {
			step.Def, step.Side = def, Side(home)
		}
		open = append(open, step)
	}
	c.Evaluator.Leave = func(v classad.Value) {
		if unrecorded > 0 {
			unrecorded--
			return
		}
		step := open[len(open)-1]
		open = open[:len(open)-1]
		if step.Value = v; step.Def != nil || v.Kind() != classad.KindRecord {
			open[len(open)-1].Steps = append(open[len(open)-1].Steps, step)
		}
	}
	v := c.Evaluator.Expand(c.Eval(pairing.Side(side), e))
	return v, open[0].Steps
}
