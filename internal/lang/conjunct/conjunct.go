// Package conjunct splits an expression at each top-level &&. The expression is
// true exactly if all its conjuncts are, each evaluated in the ad that it is from.
//
// Only top-level conjuncts may be reordered: below them, error || true differs
// from true || error.
//
// The limits on evaluation are the exception to the rule. Conjuncts that are true
// one by one may together take too many steps, or nest references too deeply.
package conjunct

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// What is past these bounds is left in one piece. They also end a cycle.
const (
	// MaxDepth is the longest chain of references that is followed.
	MaxDepth = 16
	// maxFollowed is how many references and branches are followed in all.
	maxFollowed = 200
	// maxSplits is how many && are split, except by All.
	maxSplits = 200
)

// My is the name by which an ad refers to itself, unless it defines that name.
var My = classad.NewName("my")

// A Splitter splits the expressions of one ad. It is not safe for concurrent use.
type Splitter struct {
	// Lookup returns one of the ad's own attributes, or nil. A conjunct X or my.X is
	// replaced by the conjuncts of X, unless X is just a value. The result depends on
	// nothing in the ad but what Lookup was asked. If Lookup is nil, no reference is followed.
	Lookup func(classad.Name) *classad.Expr
	// Branch, if set, is asked about whatever cannot be split further. It returns
	// an operand that has the same value, to be split in its place, or nil.
	Branch func(*classad.Expr) *classad.Expr

	exhaustive       bool
	path             []classad.Name
	forks            []*classad.Expr
	splits, followed int
}

// Append appends the conjuncts of e, as a Splitter with only Lookup set finds them.
func Append(conjuncts []*classad.Expr, e *classad.Expr, lookup func(classad.Name) *classad.Expr) []*classad.Expr {
	s := Splitter{Lookup: lookup}
	s.Visit(e, func(c *classad.Expr) { conjuncts = append(conjuncts, c) })
	return conjuncts
}

// All is like Append, with no bound on the number of conjuncts.
func All(e *classad.Expr, lookup func(classad.Name) *classad.Expr) []*classad.Expr {
	var conjuncts []*classad.Expr
	s := Splitter{Lookup: lookup, exhaustive: true}
	s.Visit(e, func(c *classad.Expr) { conjuncts = append(conjuncts, c) })
	return conjuncts
}

// Visit calls visit with the conjuncts of e in the order written, but for those that are constantly true.
func (s *Splitter) Visit(e *classad.Expr, visit func(*classad.Expr)) {
	s.splits, s.followed = 0, 0
	s.split(e, visit)
}

// Path returns the attributes that led to the conjunct being visited, outermost first.
// It is valid only during the visit.
func (s *Splitter) Path() []classad.Name { return slices.Clip(s.path) }

// Forks returns the expressions whose Branch led to the conjunct being visited,
// outermost first. It is valid only during the visit.
func (s *Splitter) Forks() []*classad.Expr { return slices.Clip(s.forks) }

func (s *Splitter) split(e *classad.Expr, visit func(*classad.Expr)) {
	e = e.Unwrap()
	if v, ok := e.Constant(); ok && v.IsTrue() {
		return
	}
	if e.Op() == classad.OpAnd && (s.exhaustive || s.splits < maxSplits) {
		s.splits++
		s.split(e.Operands()[0], visit)
		s.split(e.Operands()[1], visit)
		return
	}
	if def := s.definition(e); def != nil {
		s.followed++
		s.path = append(s.path, e.Name())
		s.split(def, visit)
		s.path = s.path[:len(s.path)-1]
		return
	}
	if s.Branch != nil && s.followed < maxFollowed {
		if branch := s.Branch(e); branch != nil {
			s.followed++
			s.forks = append(s.forks, e)
			s.split(branch, visit)
			s.forks = s.forks[:len(s.forks)-1]
			return
		}
	}
	visit(e)
}

// definition returns the expression that X or my.X stands for, or nil if e is not to be followed.
func (s *Splitter) definition(e *classad.Expr) *classad.Expr {
	qualified := e.Op() == classad.OpSelect && e.Operands()[0].Op() == classad.OpReference && e.Operands()[0].Name().Is(My)
	if !qualified && e.Op() != classad.OpReference || s.Lookup == nil || len(s.path) >= MaxDepth || s.followed >= maxFollowed {
		return nil
	}
	def := s.Lookup(e.Name())
	if def == nil || def.Op() == classad.OpLiteral || qualified && s.Lookup(My) != nil {
		return nil
	}
	return def
}
