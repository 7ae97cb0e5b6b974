package explain

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// What is past these bounds is left in one piece. They also end a cycle.
const (
	maxCuts  = 200
	maxDepth = 16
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

var (
	nameMy         = classad.NewName("MY")
	nameIfThenElse = classad.NewName("ifThenElse")
)

// A cutter cuts a Requirements at each &&, following references to the ad's own expressions.
type cutter struct {
	*probe
	side pairing.Side
	// branching has it also enter the branch that a conditional takes in this pair.
	branching bool
	// visit must copy the path if it keeps it.
	visit func(clause)
	path  []classad.Name
	cuts  int
	// fork is the nearest conditional whose branch is being cut.
	fork *classad.Expr
}

func (c *cutter) run() {
	c.cuts = 0
	if def := c.pair.Ad(c.side).Lookup(pairing.Requirements); def != nil {
		c.cut(def)
	} else {
		c.visit(clause{expr: absent, side: c.side})
	}
}

func (c *cutter) cut(e *classad.Expr) {
	e = e.Unwrap()
	if v, ok := e.Constant(); ok && v.IsTrue() {
		return
	}
	if c.cuts < maxCuts {
		c.budget--
		if e.Op() == classad.OpAnd {
			c.cuts++
			c.cut(e.Operands()[0])
			c.cut(e.Operands()[1])
			return
		}
		if def := c.ownExpression(e); def != nil && len(c.path) < maxDepth {
			c.path = append(c.path, e.Name())
			c.cut(def)
			c.path = c.path[:len(c.path)-1]
			return
		}
		if c.branching {
			if branch := c.branch(c.pair.Scope(c.side), e); branch != nil && branch.Unwrap().Op() != classad.OpLiteral {
				outer := c.fork
				if c.cuts++; isConditional(e) {
					c.fork = e
				}
				c.cut(branch)
				c.fork = outer
				return
			}
		}
	}
	c.visit(clause{e, c.side, c.path})
}

// mayCut reports whether an expression might be cut further in some pair.
func mayCut(e *classad.Expr) bool {
	return isReference(e) || isConditional(e) || e.Op() == classad.OpElvis || e.Op() == classad.OpAnd
}

// ownExpression returns what X or MY.X stands for, unless that is just a value.
func (c *cutter) ownExpression(e *classad.Expr) *classad.Expr {
	if !isReference(e) {
		return nil
	}
	ad := c.pair.Ad(c.side)
	if from := e.Operands(); len(from) > 0 && (from[0].Op() != classad.OpReference || !from[0].Name().Is(nameMy) || ad.Lookup(nameMy) != nil) {
		return nil
	}
	if def := ad.Lookup(e.Name()); def != nil && def.Op() != classad.OpLiteral {
		return def
	}
	return nil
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
