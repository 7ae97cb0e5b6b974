package explain

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A clause is a part of a Requirements that must be true for the whole to be.
type clause struct {
	expr *classad.Expr
	side pairing.Side
	// path is the attributes that lead to it from Requirements.
	path []classad.Name
}

// attribute returns the one in which the clause is written.
func (c clause) attribute() classad.Name {
	if len(c.path) == 0 {
		return pairing.Requirements
	}
	return c.path[len(c.path)-1]
}

// absent stands for the Requirements of an ad that has none.
var absent = classad.Reference("MY", "Requirements")

var nameIfThenElse = classad.NewName("ifThenElse")

// A cutter finds the clauses of one side of the present pair.
type cutter struct {
	*probe
	side pairing.Side
	// branching has it also enter the branch that a conditional takes in this pair.
	branching bool
	// visit must copy the path if it keeps it.
	visit    func(clause)
	splitter conjunct.Splitter
}

func (c *cutter) run() {
	if def := c.pair.Ad(c.side).Lookup(pairing.Requirements); def != nil {
		c.cut(def)
	} else {
		c.visit(clause{expr: absent, side: c.side})
	}
}

func (c *cutter) cut(e *classad.Expr) {
	if c.splitter.Lookup == nil {
		c.splitter.Lookup = c.lookup
		if c.branching {
			c.splitter.Branch = c.takenBranch
		}
	}
	c.splitter.Visit(e, func(part *classad.Expr) {
		c.budget -= 2 // for the clause, and for the && that joins it to the next
		c.visit(clause{part, c.side, c.splitter.Path()})
	})
}

func (c *cutter) lookup(name classad.Name) *classad.Expr {
	c.budget--
	return c.pair.Ad(c.side).Lookup(name)
}

// takenBranch returns the operand that gives e its value in this pair, unless that is just a value.
func (c *cutter) takenBranch(e *classad.Expr) *classad.Expr {
	if branch := c.branch(c.pair.Scope(c.side), e); branch != nil && branch.Unwrap().Op() != classad.OpLiteral {
		return branch
	}
	return nil
}

// fork returns the nearest conditional in whose branch the clause being visited lies, or nil.
func (c *cutter) fork() *classad.Expr {
	for _, e := range slices.Backward(c.splitter.Forks()) {
		if isConditional(e) {
			return e
		}
	}
	return nil
}

// mayCut reports whether an expression might be cut further in some pair.
func mayCut(e *classad.Expr) bool {
	return isReference(e) || isConditional(e) || e.Op() == classad.OpElvis || e.Op() == classad.OpAnd
}

func isConditional(e *classad.Expr) bool {
	return e.Op() == classad.OpConditional || e.Op() == classad.OpCall && len(e.Operands()) == 3 && e.Name().Is(nameIfThenElse)
}

// branch returns the operand that gives a conditional or a ?: its value, or nil.
func (p *probe) branch(in *eval.Scope, e *classad.Expr) *classad.Expr {
	operands := e.Operands()
	switch {
	case isConditional(e):
		if taken, ok := p.eval(in, operands[0]).Truth().AsBool(); ok && taken {
			return operands[1]
		} else if ok {
			return operands[2]
		}
	case e.Op() == classad.OpElvis:
		if p.eval(in, operands[0]).IsUndefined() {
			return operands[1]
		}
		return operands[0]
	}
	return nil
}

// failing returns the clauses that the present pair fails, the subject's first.
func (p *probe) failing() []clause {
	var failed []clause
	for _, side := range []pairing.Side{p.Side, p.Side.Opposite()} {
		c := cutter{probe: p, side: side, branching: side != p.Side, visit: func(c clause) {
			if !p.eval(p.pair.Scope(side), c.expr).IsTrue() {
				c.path = slices.Clone(c.path)
				failed = append(failed, c)
			}
		}}
		c.run()
	}
	return failed
}

// An outcome is how a clause fails.
type outcome int

const (
	isFalse outcome = iota
	isUndefined
	isError
	outcomes
)

func (o outcome) String() string { return [...]string{"false", "undefined", "error"}[o] }

func outcomeOf(v classad.Value) outcome {
	switch v.Truth().Kind() {
	case classad.KindBool:
		return isFalse
	case classad.KindUndefined:
		return isUndefined
	default:
		return isError
	}
}
