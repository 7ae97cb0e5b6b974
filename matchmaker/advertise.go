package matchmaker

import (
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// Advertise adds an ad, or replaces the one of that kind and name. That keeps its
// claims, its cordon and its place, and changes nothing if the two are equal.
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
	if err := validate(a.Kind, a.Ad); err != nil {
		return nil, fmt.Errorf("%w %v: %w", ErrInvalid, a.ID, err)
	}
	if err := p.checkUnreserved(a.ID); err != nil {
		return nil, err
	}
	e := Entry{Advert: a, Since: now, Place: p.lastPlace + 1}
	if old := p.entry(a.ID); old != nil {
		e.Since, e.Place, e.Cordoned = old.Since, old.Place, old.Cordoned
		if old.Ad.Equal(a.Ad) {
			e.Ad, e.SetAside = old.Ad, old.SetAside
		}
		if e == *old {
			return nil, nil
		}
	}
	p.do(Advertised{e, now})
	return p.done(), nil
}

func validate(kind Kind, ad *classad.Ad) error {
	if err := ad.Validate(); err != nil || kind == Request {
		return err
	}
	return capacity.Check(ad)
}

func (c Advertised) apply(p *Pool) {
	p.lastPlace = max(p.lastPlace, c.Entry.Place)
	if c.Entry.Kind == Resource {
		p.putResource(c.Entry, c.At)
	} else {
		p.putRequest(c.Entry)
	}
}

// Patch sets some attributes of an ad, and removes those whose Expr is nil. It
// may not change the ad's name.
func (p *Pool) Patch(now time.Time, id ID, set ...classad.Attribute) ([]Change, error) {
	old := p.entry(id)
	if old == nil {
		return nil, notFound(id)
	}
	if err := p.checkUnreserved(id); err != nil {
		return nil, err
	}
	ad := old.Ad.With(set...)
	if err := validate(id.Kind, ad); err != nil {
		return nil, fmt.Errorf("%w %v: %w", ErrInvalid, id, err)
	}
	if NameOf(ad) != NameOf(old.Ad) {
		return nil, fmt.Errorf("%w patch of %v: it would change the name", ErrInvalid, id)
	}
	if slices.ContainsFunc(set, func(a classad.Attribute) bool { return !ad.Lookup(a.Name).Equal(old.Ad.Lookup(a.Name)) }) {
		p.do(Patched{id, slices.Clone(set), now})
	}
	return p.done(), nil
}

func (c Patched) apply(p *Pool) {
	e := *p.entry(c.ID)
	e.Ad, e.SetAside = e.Ad.With(c.Set...), ""
	Advertised{e, c.At}.apply(p)
}

// Withdraw removes an ad and ends its claims. A gang's ad takes its members with it.
func (p *Pool) Withdraw(now time.Time, id ID) ([]Change, error) {
	if err := p.checkUnreserved(id); err != nil {
		return nil, err
	}
	return p.remove(now, id, CauseWithdrawn)
}

// Expire is [Pool.Withdraw] for an ad whose lease has run out.
func (p *Pool) Expire(now time.Time, id ID) ([]Change, error) { return p.remove(now, id, CauseExpired) }

func (p *Pool) remove(now time.Time, id ID, cause Cause) ([]Change, error) {
	if p.entry(id) == nil {
		return nil, notFound(id)
	}
	if id.Kind == Request {
		for _, r := range p.leaveWith(p.requests.get(id.Name), cause) {
			p.takeOut(now, r.ID, cause)
		}
	}
	p.takeOut(now, id, cause)
	return p.done(), nil
}

func (p *Pool) takeOut(now time.Time, id ID, cause Cause) {
	for _, c := range p.ClaimsOf(id) {
		p.do(Ended{c.ID, cause, now})
	}
	if id.Kind == Resource {
		p.lift(p.resources.get(id.Name))
	} else {
		p.lift(p.requests.get(id.Name).holds)
	}
	p.do(Removed{id, cause, now})
}

func (c Removed) apply(p *Pool) {
	if c.ID.Kind == Resource {
		p.deleteResource(p.resources.get(c.ID.Name), c.At)
	} else {
		p.deleteRequest(p.requests.get(c.ID.Name))
	}
}

// Cordon closes a resource to new claims, or opens it again. It keeps those it has.
func (p *Pool) Cordon(resource string, on bool) ([]Change, error) {
	r := p.resources.get(resource)
	if r == nil {
		return nil, notFound(ID{Resource, resource})
	}
	if r.Cordoned != on {
		p.do(Cordoned{resource, on})
	}
	return p.done(), nil
}

func (c Cordoned) apply(p *Pool) {
	r := p.resources.get(c.Resource)
	r.Cordoned = c.On
	p.reindex(r)
	p.queue.stir()
}

func (c SetAside) apply(p *Pool) {
	e := *p.entry(c.ID)
	e.SetAside = c.Reason
	Advertised{Entry: e}.apply(p)
}
