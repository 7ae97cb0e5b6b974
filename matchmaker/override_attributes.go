package matchmaker

import (
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A resource's entry holds its ad with the override's attributes in it, so that matching, queries and
// watches need not know of overrides. The override keeps the definitions that it covers.

// ownAd returns a resource's ad as it would be without its override, which may be nil.
func ownAd(ad *classad.Ad, o *state.Override) *classad.Ad {
	if o == nil || o.Attributes.Len() == 0 {
		return ad
	}
	var own []classad.Attribute
	for name := range o.Attributes.All() {
		own = append(own, classad.Attribute{Name: name, Expr: o.Covered.Lookup(name)})
	}
	return ad.With(own...)
}

// annotated returns a resource's own ad with an override's attributes in it.
func (p *Pool) annotated(own *classad.Ad, o *state.Override) (*classad.Ad, error) {
	if o.Attributes.Len() == 0 {
		return own, nil
	}
	id, ad := ID{Resource, o.Resource}, own.With(differences(nil, o.Attributes)...)
	if err := p.validate(id, ad); err != nil {
		return nil, fmt.Errorf("%w %v, with the operator's attributes: %w", ErrInvalid, id, err)
	}
	if NameOf(ad) != NameOf(own) {
		return nil, fmt.Errorf("%w %v: the operator's attributes would change its name", ErrInvalid, id)
	}
	return ad, nil
}

// covered returns the definitions in a resource's own ad that an override takes the place of, or nil.
func covered(own *classad.Ad, o *state.Override) *classad.Ad {
	var attrs []classad.Attribute
	for name := range o.Attributes.All() {
		if def := own.Lookup(name); def != nil {
			attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
		}
	}
	if attrs == nil {
		return nil
	}
	return classad.New(attrs...)
}

// receiveOwnAd returns the ad for the entry of a resource whose own ad is new, and records what
// its override now covers. The command must not fail afterwards.
func (p *Pool) receiveOwnAd(own *classad.Ad, o *state.Override) (*classad.Ad, error) {
	ad, err := p.annotated(own, o)
	if err != nil {
		return nil, err
	}
	next := *o
	next.Covered = covered(own, o)
	if !next.Covered.Equal(o.Covered) {
		p.do(overriddenOf(&next))
	}
	return ad, nil
}

// overrideOf returns that of an ad, or nil.
func (p *Pool) overrideOf(id ID) *state.Override {
	if id.Kind != Resource {
		return nil
	}
	return p.state.Override(id.Name)
}

// differences returns the patch that turns one ad into another.
func differences(from, to *classad.Ad) (set []classad.Attribute) {
	for name, def := range to.All() {
		if !def.Equal(from.Lookup(name)) {
			set = append(set, classad.Attribute{Name: name, Expr: def})
		}
	}
	for name := range from.All() {
		if to.Lookup(name) == nil {
			set = append(set, classad.Attribute{Name: name})
		}
	}
	return set
}
