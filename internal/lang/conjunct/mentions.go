package conjunct

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// Mentions reports whether an expression, or a record within it, has a reference to any of some names.
func Mentions(e *classad.Expr, names ...classad.Name) bool {
	if e.Op() == classad.OpReference {
		return slices.ContainsFunc(names, e.Name().Is)
	}
	for _, def := range e.Record().All() {
		if Mentions(def, names...) {
			return true
		}
	}
	return slices.ContainsFunc(e.Operands(), func(operand *classad.Expr) bool { return Mentions(operand, names...) })
}
