// Package eval opens classad's evaluator to the packages that are built on it:
// its scopes, its hooks and its costs, none of which is promised to users.
package eval

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval/link"
)

// A Scope is a record in its place. See [link.Scope].
type Scope = link.Scope[classad.Ad]

type state = link.State[classad.Ad, classad.Expr, classad.Name, classad.Value]

var language = link.Language.(link.Entries[classad.Ad, classad.Expr, classad.Name, classad.Value])

// The limits that abandon an evaluation. Each is a [*classad.LimitError].
var (
	ErrSteps          = language.ErrSteps
	ErrReferenceDepth = language.ErrReferenceDepth
)

// An Evaluator evaluates expressions in a [Scope]. Each of its methods that
// returns a Value is one evaluation, under the limits on steps and depth.
//
// The zero Evaluator is ready to use, by one goroutine at a time. [link.State]
// describes its hooks.
type Evaluator state

// Eval evaluates e as if it were an attribute of the record in. A list or record
// that comes back has its contents unevaluated: see [Evaluator.Expand].
func (ev *Evaluator) Eval(e *classad.Expr, in *Scope) classad.Value {
	return language.Eval((*state)(ev), e, in)
}

// Expand returns v with every element of its lists and every attribute of its
// records evaluated where it was written, so that it depends on no [Scope].
func (ev *Evaluator) Expand(v classad.Value) classad.Value {
	return language.Expand((*state)(ev), v)
}

// Apply evaluates an [Applicable] node, given the [Closed] values of its operands.
func (ev *Evaluator) Apply(e *classad.Expr, operands []classad.Value) classad.Value {
	return language.Apply((*state)(ev), e, operands)
}

// Err returns the [classad.LimitError] that abandoned the last evaluation, or nil.
func (ev *Evaluator) Err() error { return ev.Abandoned }

// Cost returns the steps that the latest evaluation has taken, and the most
// references that it had open at once.
func (ev *Evaluator) Cost() (steps, depth int) { return ev.Steps, ev.Deepest }

// Still evaluates e in an ad alone, with the clock and random() held at 0, so
// that the answer is always the same.
func Still(e *classad.Expr, ad *classad.Ad) classad.Value {
	ev := Evaluator{Now: func() int64 { return 0 }, Random: func() float64 { return 0 }}
	return ev.Eval(e, &Scope{Ad: ad})
}

// Applicable reports whether e is a subscript, or a call that needs only the
// values of its operands, and so suits [Evaluator.Apply].
func Applicable(e *classad.Expr) bool { return language.Applicable(e) }

// Closed reports whether a value means the same wherever it is used. A record
// does not, and neither does a list whose elements have yet to be evaluated.
func Closed(v classad.Value) bool { return v.Kind() < classad.KindList || language.Closed(v) }

// Inside returns the scope in which countMatches evaluates its condition for a
// record, or nil for any other value.
func Inside(v classad.Value) *Scope { return language.Inside(v) }

// ExprOf returns an expression whose value is this very record, in this place.
// It follows later changes to the Scope.
func ExprOf(s *Scope) *classad.Expr { return language.ExprOf(s) }

// PlainLiteral is [classad.ParseExpr] for text that is one number or string, and returns nil
// for any other. It shares nothing with other literals, which is quicker for one that is new.
func PlainLiteral(text []byte) *classad.Expr { return language.PlainLiteral(text) }
