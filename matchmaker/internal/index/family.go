package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// A family is conjuncts of one shape, at most one from each resource. They are
// evaluated as one, with the constants that differ lifted into columns.
type family struct {
	model     *classad.Expr   // one of them
	constants []classad.Value // the model's
	template  *classad.Expr   // the model, with a parameter for each constant that differs
	params    []parameter
	variants  []*classad.Expr // empty if there are no parameters
	members   bitmap
	variantOf []int32 // by row; nil if there are no parameters
	memos     *node
}

type parameter struct {
	node     *classad.Expr // stands for it in the template
	position int           // among the constants
	values   cells
}

// newFamily returns a family with no members, whose constants differ at some positions.
func newFamily(model *classad.Expr, differs func(position int) bool) *family {
	f := &family{model: model, constants: appendConstants(nil, model)}
	position := -1
	f.template = replaceConstants(model, func(constant *classad.Expr) *classad.Expr {
		if position++; !differs(position) {
			return constant
		}
		node := classad.Reference("parameter")
		f.params = append(f.params, parameter{node: node, position: position})
		return node
	})
	return f
}

// admits reports whether a conjunct differs from the model only in the parameters.
func (f *family) admits(conjunct *classad.Expr) bool {
	if conjunct == f.model {
		return true
	}
	if !sameShape(f.model, conjunct) {
		return false
	}
	constants := appendConstants(nil, conjunct)
	for _, p := range f.params {
		constants[p.position] = f.constants[p.position]
	}
	return slices.EqualFunc(constants, f.constants, classad.Value.Equal)
}

// addVariant returns the number by which an admitted conjunct goes.
func (f *family) addVariant(conjunct *classad.Expr) int32 {
	return f.addVariantWith(conjunct, appendConstants(make([]classad.Value, 0, 8), conjunct))
}

// addVariantWith is [family.addVariant] for a caller that has the conjunct's constants.
func (f *family) addVariantWith(conjunct *classad.Expr, constants []classad.Value) int32 {
	if len(f.params) == 0 {
		return 0
	}
	f.variants = append(f.variants, conjunct)
	for i := range f.params {
		f.params[i].values.set(len(f.variants)-1, constants[f.params[i].position], cap(f.variants))
	}
	return int32(len(f.variants) - 1)
}

func (f *family) variant(number int32) *classad.Expr {
	if len(f.params) == 0 {
		return f.model
	}
	return f.variants[number]
}

func (f *family) enrol(variant int32, rows ...Row) {
	for _, row := range rows {
		if f.members.add(row); f.variantOf != nil {
			f.variantOf[row] = variant
		}
	}
}
