package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A NameCheck finds the names in some expressions that none of the ads which they are evaluated in has.
type NameCheck struct {
	supplied []classad.Name
	// unseen are the references whose names no ad has had so far.
	unseen []nameUse
	// samples are the first ad of each size, as those differ in their names for sure.
	samples []Other
	sizes   map[int]bool
}

// A nameUse is a reference, in the expression that it is an operand of.
type nameUse struct {
	ref, in *classad.Expr
	// unless, if not zero, is a name that makes the reference needless, as A does B in A ?: B.
	unless classad.Name
}

const (
	maxCheckedNames = 50
	maxSampleAds    = 100
)

// NewNameCheck takes it that the supplied names are defined, and that a name which is selected from one is an ad's.
func NewNameCheck(exprs []*classad.Expr, supplied []classad.Name) *NameCheck {
	c := &NameCheck{supplied: supplied, sizes: map[int]bool{}}
	for _, e := range exprs {
		c.collect(nameUse{ref: e, in: e})
	}
	return c
}

func (c *NameCheck) collect(use nameUse) {
	use.ref = use.ref.Unwrap()
	e, operands := use.ref, use.ref.Operands()
	isSupplied := func(name classad.Name) bool { return slices.ContainsFunc(c.supplied, name.Is) }
	switch {
	case e.Op() == classad.OpReference && (isSupplied(e.Name()) || pairing.Reserved(e.Name())):
	case e.Op() == classad.OpReference,
		e.Op() == classad.OpSelect && operands[0].Op() == classad.OpReference && (operands[0].Name().Is(conjunct.My) || isSupplied(operands[0].Name())):
		if len(c.unseen) < maxCheckedNames && !slices.ContainsFunc(c.unseen, func(other nameUse) bool { return other.ref.Name().Is(e.Name()) }) {
			c.unseen = append(c.unseen, use)
		}
	case e.Op() == classad.OpElvis && operands[0].Op() == classad.OpReference:
		c.collect(nameUse{operands[1], e, operands[0].Name()})
	case e.Op() == classad.OpCall && slices.ContainsFunc(evaluatedElsewhere, e.Name().Is):
	default:
		for _, operand := range operands {
			c.collect(nameUse{operand, e, use.unless})
		}
	}
}

// evaluatedElsewhere are the functions whose first argument is evaluated in other records.
var evaluatedElsewhere = []classad.Name{classad.NewName("countMatches"), classad.NewName("evalInEachContext")}

// See takes note of an ad, and reports whether any name is still unseen.
func (c *NameCheck) See(ad *classad.Ad) bool {
	c.unseen = slices.DeleteFunc(c.unseen, func(use nameUse) bool {
		return ad.Lookup(use.ref.Name()) != nil || !use.unless.IsZero() && ad.Lookup(use.unless) != nil
	})
	if len(c.unseen) > 0 && len(c.samples) < maxSampleAds && !c.sizes[ad.Len()] {
		c.sizes[ad.Len()], c.samples = true, append(c.samples, Other{Ad: ad})
	}
	return len(c.unseen) > 0
}

// Warnings returns a line for each name that no ad had, with what may have been meant. With no ads, there are none.
func (c *NameCheck) Warnings(now time.Time) (warnings []string) {
	if len(c.samples) == 0 {
		return nil
	}
	p := newProbe(Case{Subject: nobody, Others: c.samples, Now: now.Unix()})
	for _, use := range c.unseen {
		p.allow(1)
		name := use.ref.Name()
		warning := "no ad has an attribute " + label(name)
		meant := p.nearest(name, p.othersNames())
		if meant.IsZero() {
			meant = p.withSameWords(name, p.othersNames())
		}
		if p.anyMeansString(use) {
			warning += fmt.Sprintf("; for a string, write %s", showValue(classad.String(name.String())))
		} else if !meant.IsZero() {
			warning += fmt.Sprintf("; did you mean %s?", label(meant))
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// anyMeansString reports whether a reference stands where a string would, in any of the others.
func (p *probe) anyMeansString(use nameUse) bool {
	for row := range p.Others {
		p.bind(row)
		if use.ref.Op() == classad.OpReference && use.in != use.ref && p.meantAsString(leaf{expr: use.in, in: p.theirs()}, use.ref) {
			return true
		}
	}
	return false
}
