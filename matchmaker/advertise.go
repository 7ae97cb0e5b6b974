package matchmaker

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Advertise adds an ad, or replaces the one of that kind and name. That keeps its
// claims, its cordon, its [Override] and its place, and changes nothing if the two are equal.
func (p *Pool) Advertise(now time.Time, a Advert) ([]Change, error) {
	if a.Name == "" {
		a.Name = NameOf(a.Ad)
	}
	switch {
	case a.Kind != Resource && a.Kind != Request || a.Ad == nil:
		return nil, fmt.Errorf("%w advert: it needs a kind and an ad", ErrInvalid)
	case a.Name == "":
		return nil, fmt.Errorf("%w %v: it has no Name, GlobalJobId, or ClusterId and ProcId", ErrInvalid, a.Kind)
	case a.TTL < 0 || a.AcceptWithin < 0:
		return nil, fmt.Errorf("%w %v: a negative duration", ErrInvalid, a.ID)
	}
	if err := p.validate(a.ID, a.Ad); err != nil {
		return nil, fmt.Errorf("%w %v: %w", ErrInvalid, a.ID, err)
	}
	if err := p.checkUnreserved(a.ID); err != nil {
		return nil, err
	}
	override := p.overrideOf(a.ID)
	if override != nil {
		var err error
		if a.Ad, err = p.receiveOwnAd(a.Ad, override); err != nil {
			return nil, err
		}
	}
	e := Entry{Advert: a, Since: now, Place: p.state.LastPlace + 1, Cordoned: override.Cordons()}
	if old, ok := findEntry(&p.state.State, a.ID); ok {
		e.Since, e.Place, e.Cordoned = old.Since, old.Place, old.Cordoned
		if old.Ad.Equal(a.Ad) {
			e.Ad, e.SetAside = old.Ad, old.SetAside
		}
		if e.internal() == old {
			return p.done(), nil
		}
	}
	p.do(Advertised{e, now})
	return p.done(), nil
}

func (p *Pool) validate(id ID, ad *classad.Ad) error {
	if err := ad.Validate(); err != nil {
		return err
	}
	if id.Kind == Request {
		return cmp.Or(checkShape(&p.state.State, id.Name, ad), p.checkGroup(ad))
	}
	return capacity.Check(ad)
}

// Patch sets some attributes of an ad, and removes those whose Expr is nil. It
// may not change the ad's name. The attributes of an [Override] stay on top.
func (p *Pool) Patch(now time.Time, id ID, set ...classad.Attribute) ([]Change, error) {
	old, ok := findEntry(&p.state.State, id)
	if !ok {
		return nil, notFound(id)
	}
	if err := p.checkUnreserved(id); err != nil {
		return nil, err
	}
	override := p.overrideOf(id)
	ad := ownAd(old.Ad, override).With(set...)
	if err := p.validate(id, ad); err != nil {
		return nil, fmt.Errorf("%w %v: %w", ErrInvalid, id, err)
	}
	if NameOf(ad) != NameOf(old.Ad) {
		return nil, fmt.Errorf("%w patch of %v: it would change the name", ErrInvalid, id)
	}
	if override != nil {
		var err error
		if ad, err = p.receiveOwnAd(ad, override); err != nil {
			return nil, err
		}
		set = differences(old.Ad, ad)
	}
	if slices.ContainsFunc(set, func(a classad.Attribute) bool { return !ad.Lookup(a.Name).Equal(old.Ad.Lookup(a.Name)) }) {
		p.do(Patched{id, slices.Clone(set), now})
	}
	return p.done(), nil
}

// Withdraw removes an ad and ends its claims. A gang's ad takes its members with it,
// and a resource its [Override].
func (p *Pool) Withdraw(now time.Time, id ID) ([]Change, error) {
	if err := p.checkUnreserved(id); err != nil {
		return nil, err
	}
	return p.remove(now, id, state.CauseWithdrawn)
}

// Expire is [Pool.Withdraw] for an ad whose lease has run out. A resource's [Override] stays.
func (p *Pool) Expire(now time.Time, id ID) ([]Change, error) {
	return p.remove(now, id, state.CauseExpired)
}

func (p *Pool) remove(now time.Time, id ID, cause state.Cause) ([]Change, error) {
	switch {
	case !hasEntry(&p.state.State, id):
		return nil, notFound(id)
	case id.Kind == Resource:
		p.proposer().RemoveResource(now, p.state.Resource(id.Name), cause)
	default:
		p.proposer().RemoveRequest(now, p.state.Request(id.Name), cause)
	}
	return p.done(), nil
}

// Cordon closes a resource to new claims, or opens it again. It keeps those it has.
// The cordon ends with the ad: for one that outlasts it, see [Pool.SetOverride]. Opening lifts
// that too, but no window that has a time.
func (p *Pool) Cordon(resource string, on bool) ([]Change, error) {
	r := p.state.Resource(resource)
	if r == nil {
		return nil, notFound(ID{Resource, resource})
	}
	if r.Cordoned != on {
		p.do(Cordoned{resource, on})
	}
	return p.done(), nil
}
