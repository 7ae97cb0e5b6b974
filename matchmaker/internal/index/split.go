package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

var never = classad.Literal(classad.Bool(false))

// split appends the conjuncts of an ad's Requirements.
func split(conjuncts []*classad.Expr, lookup func(classad.Name) *classad.Expr) []*classad.Expr {
	requirements := lookup(pairing.Requirements)
	if requirements == nil {
		return append(conjuncts, never)
	}
	return conjunct.Append(conjuncts, requirements, lookup)
}

// A policy is the conjuncts of a resource's Requirements. Many resources share one.
type policy struct {
	conjuncts []*classad.Expr
	// sources are the attributes that they were cut from.
	sources []classad.Attribute
}

func policyOf(ad *classad.Ad) *policy {
	p := &policy{}
	p.conjuncts = split(nil, func(name classad.Name) *classad.Expr {
		def := ad.Lookup(name)
		// A reference that is not followed stays a conjunct, whatever it comes to mean.
		if len(p.sources) == 0 || name.Is(conjunct.My) || def != nil && def.Op() != classad.OpLiteral {
			p.sources = append(p.sources, classad.Attribute{Name: name, Expr: def})
		}
		return def
	})
	return p
}

func (p *policy) cutFrom(names []classad.Name) bool {
	return slices.ContainsFunc(p.sources, func(source classad.Attribute) bool { return slices.ContainsFunc(names, source.Name.Is) })
}

func (p *policy) isThatOf(ad *classad.Ad) bool {
	for _, source := range p.sources {
		if !identical(source.Expr, ad.Lookup(source.Name)) {
			return false
		}
	}
	return true
}
