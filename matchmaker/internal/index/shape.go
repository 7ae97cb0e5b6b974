package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// An expression's shape is all of it but the constants that a batch would reach
// itself. What a batch hands to the scalar evaluator is part of the shape, whole.

var ifThenElse = classad.NewName("ifThenElse")

// chooses reports whether e is a condition and two branches.
func chooses(e *classad.Expr) bool {
	return e.Op() == classad.OpConditional ||
		e.Op() == classad.OpCall && e.Name().Is(ifThenElse) && len(e.Operands()) == 3
}

// composite reports whether a batch evaluates e from the values of its operands.
func composite(e *classad.Expr) bool {
	if op := e.Op(); op == classad.OpParens || op.IsUnary() || op.IsBinary() || chooses(e) {
		return true
	}
	return eval.Applicable(e) && !slices.ContainsFunc(e.Operands(), func(operand *classad.Expr) bool {
		_, constant := operand.Constant()
		return !constant && (operand.Op() == classad.OpList || operand.Op() == classad.OpRecord)
	})
}

func isConstant(e *classad.Expr) bool {
	_, ok := e.Constant()
	return ok
}

func shapeHash(e *classad.Expr) uint64 {
	switch {
	case isConstant(e):
		return 1
	case !composite(e):
		return e.Hash()
	}
	hash := uint64(e.Op()) + uint64(len(e.Name().String()))<<8
	for _, operand := range e.Operands() {
		hash = (hash ^ hash>>29 ^ shapeHash(operand)) * 0x9e3779b97f4a7c15
	}
	return hash
}

func sameShape(a, b *classad.Expr) bool {
	switch {
	case a == b:
		return true
	case isConstant(a) || isConstant(b):
		return isConstant(a) && isConstant(b)
	case !composite(a) || !composite(b):
		return identical(a, b)
	default:
		return a.Op() == b.Op() && a.Name().Is(b.Name()) && slices.EqualFunc(a.Operands(), b.Operands(), sameShape)
	}
}

// appendConstants appends what the shape leaves out, from left to right.
func appendConstants(constants []classad.Value, e *classad.Expr) []classad.Value {
	if v, ok := e.Constant(); ok {
		return append(constants, v)
	}
	if composite(e) {
		for _, operand := range e.Operands() {
			constants = appendConstants(constants, operand)
		}
	}
	return constants
}

// replaceConstants rewrites what the shape leaves out, in the same order.
func replaceConstants(e *classad.Expr, replace func(*classad.Expr) *classad.Expr) *classad.Expr {
	if isConstant(e) {
		return replace(e)
	}
	if !composite(e) {
		return e
	}
	operands := slices.Clone(e.Operands())
	for i, operand := range operands {
		operands[i] = replaceConstants(operand, replace)
	}
	return e.WithOperands(operands...)
}
