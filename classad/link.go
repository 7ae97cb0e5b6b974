package classad

import "github.com/symmatch/symmatch/internal/lang/eval/link"

// The evaluator's types are declared in package link, so that this module's other
// packages can use it while it stays out of the API.
type (
	scope = link.Scope[Ad]
	state = link.State[Ad, Expr, Name, Value]
)

func init() {
	link.Language = link.Entries[Ad, Expr, Name, Value]{
		Eval:       func(s *state, e *Expr, in *scope) Value { return (*evaluator)(s).evaluate(e, in) },
		Expand:     func(s *state, v Value) Value { return (*evaluator)(s).expanded(v) },
		Apply:      func(s *state, e *Expr, operands []Value) Value { return (*evaluator)(s).applyTo(e, operands) },
		Applicable: (*Expr).applicable,
		Closed:     Value.closed,
		Inside:     Value.inside,
		ExprOf:     func(s *scope) *Expr { return &Expr{value: recordValue(s)} },

		PlainLiteral: newPlainLiteral,

		ErrSteps:          errSteps,
		ErrReferenceDepth: errReferenceDepth,
	}
}
