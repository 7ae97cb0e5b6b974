package matchmaker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

func needAd(s *state.State, id ID) error {
	if !hasEntry(s, id) {
		return fmt.Errorf("the pool has no %v", id)
	}
	return nil
}

func needPair(s *state.State, request, resource string) error {
	return cmp.Or(needAd(s, ID{Request, request}), needAd(s, ID{Resource, resource}))
}

func needClaim(s *state.State, id ClaimID) error {
	if s.Claim(state.ClaimID(id)) == nil {
		return fmt.Errorf("the pool has no %v", id)
	}
	return nil
}

func needIntent(s *state.State, name string) error {
	if s.Intent(name) == nil {
		return fmt.Errorf("the pool has no intent %q", name)
	}
	return nil
}

func (AccountSet) check(*state.State) error        { return nil }
func (Numbered) check(*state.State) error          { return nil }
func (c Patched) check(s *state.State) error       { return needAd(s, c.ID) }
func (c SetAside) check(s *state.State) error      { return needAd(s, c.ID) }
func (c Cordoned) check(s *state.State) error      { return needAd(s, ID{Resource, c.Resource}) }
func (c BackedOff) check(s *state.State) error     { return needPair(s, c.Request, c.Resource) }
func (c Accepted) check(s *state.State) error      { return needClaim(s, c.Claim) }
func (c Preempted) check(s *state.State) error     { return needClaim(s, c.Claim) }
func (c IntentDeleted) check(s *state.State) error { return needIntent(s, c.Intent) }

func (c Advertised) check(*state.State) error {
	if e := &c.Entry; e.Kind != Resource && e.Kind != Request || e.Name == "" || e.Ad == nil {
		return errors.New("it needs a kind, a name and an ad")
	}
	return nil
}

func (c Removed) check(s *state.State) error {
	if err := needAd(s, c.ID); err != nil {
		return err
	}
	var inUse bool
	if c.ID.Kind == Resource {
		r := s.Resource(c.ID.Name)
		inUse = len(r.Claims) > 0 || r.Hold.Request != ""
	} else {
		r := s.Request(c.ID.Name)
		inUse = r.HasClaim() || r.Holds != ""
	}
	if inUse {
		return fmt.Errorf("the %v still has a claim or a hold", c.ID)
	}
	return nil
}

func (c Held) check(s *state.State) error {
	if c.Request == "" {
		return needAd(s, ID{Resource, c.Resource})
	}
	return needPair(s, c.Request, c.Resource)
}

func (c Granted) check(s *state.State) error {
	if err := needPair(s, c.Claim.Request, c.Claim.Resource); err != nil {
		return err
	}
	if held := s.Request(c.Claim.Request).Claim; held != 0 {
		return fmt.Errorf("the %v already has %v", ID{Request, c.Claim.Request}, ClaimID(held))
	}
	if part := c.Claim.Part; part != nil && (part.Index < 0 || s.Request(c.Claim.Request).Job == nil && part.Index > 0) {
		return fmt.Errorf("the %v has no part %d", ID{Request, c.Claim.Request}, part.Index)
	}
	if newest := ClaimID(s.NewestClaim()); c.Claim.ID <= newest {
		return fmt.Errorf("%v does not come after %v", c.Claim.ID, newest)
	}
	return nil
}

func (c Ended) check(s *state.State) error {
	claim := s.Claim(state.ClaimID(c.Claim))
	if claim == nil {
		return needClaim(s, c.Claim)
	}
	if !s.Request(claim.Request).InIntent {
		return nil
	}
	intent, member, _ := strings.Cut(claim.Request, "/")
	if err := needIntent(s, intent); err != nil {
		return err
	}
	if _, seated := s.Intent(intent).Seat(member); !seated {
		return fmt.Errorf("the intent %q has no seat for %v", intent, c.Claim)
	}
	return nil
}

func (c IntentApplied) check(*state.State) error {
	if c.Intent.Name == "" || c.Intent.Gang == nil {
		return errors.New("it needs a name and a gang")
	}
	return nil
}

func (c IntentRepaired) check(s *state.State) error {
	for _, seat := range c.Status.Seats {
		if err := needClaim(s, seat.Claim); err != nil && seat.Claim != 0 {
			return err
		}
	}
	return needIntent(s, c.Intent)
}
