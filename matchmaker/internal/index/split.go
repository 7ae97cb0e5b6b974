package index

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// What is past these bounds is left in one piece. They also end a cycle.
const (
	maxSplits     = 200
	maxSplitDepth = 8
)

var never = classad.Literal(classad.Bool(false))

// split cuts an ad's Requirements at each top-level &&, following references to
// the ad's own expressions. It holds exactly if all the conjuncts do.
//
// Only top-level conjuncts may be reordered: below them, error || true differs
// from true || error.
func split(conjuncts []*classad.Expr, lookup func(classad.Name) *classad.Expr) []*classad.Expr {
	requirements := lookup(pairing.Requirements)
	if requirements == nil {
		return append(conjuncts, never)
	}
	s := splitter{conjuncts: conjuncts, lookup: lookup}
	s.split(requirements, 0)
	return s.conjuncts
}

type splitter struct {
	conjuncts []*classad.Expr
	lookup    func(classad.Name) *classad.Expr
	splits    int
}

func (s *splitter) split(e *classad.Expr, depth int) {
	e = e.Unwrap()
	if v, ok := e.Constant(); ok && v.IsTrue() {
		return
	}
	if e.Op() == classad.OpAnd && s.splits < maxSplits {
		s.splits++
		s.split(e.Operands()[0], depth)
		s.split(e.Operands()[1], depth)
		return
	}
	if e.Op() == classad.OpReference && depth < maxSplitDepth {
		if def := s.lookup(e.Name()); def != nil && def.Op() != classad.OpLiteral {
			s.split(def, depth+1)
			return
		}
	}
	s.conjuncts = append(s.conjuncts, e)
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
		if len(p.sources) == 0 || def != nil && def.Op() != classad.OpLiteral {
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
