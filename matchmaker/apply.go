package matchmaker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Apply makes changes that a pool in the same state has returned. It stops at one
// that does not fit, such as the end of a claim that the pool lacks, and returns
// [ErrInvalid]. The changes before that one stay made.
func (p *Pool) Apply(changes ...Change) error {
	for i, c := range changes {
		if c == nil {
			return fmt.Errorf("%w change %d: it is nil", ErrInvalid, i)
		}
		if err := c.check(p); err != nil {
			return fmt.Errorf("%w change %d, a %T: %w", ErrInvalid, i, c, err)
		}
		p.apply(c)
	}
	return nil
}

func (p *Pool) apply(c Change) {
	c.apply(p)
	p.edits++
}

func (p *Pool) needAd(id ID) error {
	if p.entry(id) == nil {
		return fmt.Errorf("the pool has no %v", id)
	}
	return nil
}

func (p *Pool) needPair(request, resource string) error {
	return cmp.Or(p.needAd(ID{Request, request}), p.needAd(ID{Resource, resource}))
}

func (p *Pool) needClaim(id ClaimID) error {
	if _, ok := p.claims.Get(id); !ok {
		return fmt.Errorf("the pool has no %v", id)
	}
	return nil
}

func (p *Pool) needIntent(name string) error {
	if p.intents.get(name) == nil {
		return fmt.Errorf("the pool has no intent %q", name)
	}
	return nil
}

func (AccountSet) check(*Pool) error        { return nil }
func (Numbered) check(*Pool) error          { return nil }
func (c Patched) check(p *Pool) error       { return p.needAd(c.ID) }
func (c SetAside) check(p *Pool) error      { return p.needAd(c.ID) }
func (c Cordoned) check(p *Pool) error      { return p.needAd(ID{Resource, c.Resource}) }
func (c BackedOff) check(p *Pool) error     { return p.needPair(c.Request, c.Resource) }
func (c Accepted) check(p *Pool) error      { return p.needClaim(c.Claim) }
func (c Preempted) check(p *Pool) error     { return p.needClaim(c.Claim) }
func (c IntentDeleted) check(p *Pool) error { return p.needIntent(c.Intent) }

func (c Advertised) check(*Pool) error {
	if e := &c.Entry; e.Kind != Resource && e.Kind != Request || e.Name == "" || e.Ad == nil {
		return errors.New("it needs a kind, a name and an ad")
	}
	return nil
}

func (c Removed) check(p *Pool) error {
	if err := p.needAd(c.ID); err != nil {
		return err
	}
	var inUse bool
	if c.ID.Kind == Resource {
		r := p.resources.get(c.ID.Name)
		inUse = len(r.claims) > 0 || r.hold.Request != ""
	} else {
		r := p.requests.get(c.ID.Name)
		inUse = r.claim != nil || r.holds != nil
	}
	if inUse {
		return fmt.Errorf("the %v still has a claim or a hold", c.ID)
	}
	return nil
}

func (c Held) check(p *Pool) error {
	if c.Request == "" {
		return p.needAd(ID{Resource, c.Resource})
	}
	return p.needPair(c.Request, c.Resource)
}

func (g Granted) check(p *Pool) error {
	c := &g.Claim
	if err := p.needPair(c.Request, c.Resource); err != nil {
		return err
	}
	if held := p.requests.get(c.Request).claim; held != nil {
		return fmt.Errorf("the %v already has %v", ID{Request, c.Request}, held.ID)
	}
	if last, _, _ := p.claims.Max(); c.ID <= last {
		return fmt.Errorf("%v does not come after %v", c.ID, last)
	}
	return nil
}

func (e Ended) check(p *Pool) error {
	c, ok := p.claims.Get(e.Claim)
	if !ok {
		return p.needClaim(e.Claim)
	}
	if in := p.requests.get(c.Request).intent; in != nil {
		if _, seated := in.seatOf[strings.TrimPrefix(c.Request, in.Name+"/")]; !seated {
			return fmt.Errorf("the intent %q has no seat for %v", in.Name, c.ID)
		}
	}
	return nil
}

func (c IntentApplied) check(*Pool) error {
	if c.Intent.Name == "" || c.Intent.Gang == nil {
		return errors.New("it needs a name and a gang")
	}
	return nil
}

func (c IntentRepaired) check(p *Pool) error {
	for _, s := range c.Status.Seats {
		if err := p.needClaim(s.Claim); err != nil && s.Claim != 0 {
			return err
		}
	}
	return p.needIntent(c.Intent)
}
