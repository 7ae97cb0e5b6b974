package matchmaker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Intent is a gang that the pool keeps satisfied. Each member that has a claim
// is in the pool as the request "intent/member". Its slices must not be changed.
type Intent struct {
	Name string
	Gang *Gang
	// Owner and Source are kept for the caller. The members' requests have the same Owner.
	Owner  string
	Source []byte
	// Supervised has its incidents told to the function given to [Pool.Supervise].
	Supervised bool
}

// An IntentState says whether an intent has what it needs.
type IntentState uint8

// The states.
const (
	IntentPending   = IntentState(state.Pending)   // it has yet to be satisfied, and has no claims
	IntentSatisfied = IntentState(state.Satisfied) // every mandatory member is bound
	IntentDegraded  = IntentState(state.Degraded)  // it was satisfied and is not, and keeps the claims that still hold
)

func (s IntentState) String() string { return nameIn(s, "pending", "satisfied", "degraded") }

// An IntentStatus is where an intent stands.
type IntentStatus struct {
	State IntentState
	// Since is when it came into that state.
	Since time.Time
	// AppliedAt, unless zero, is when it was applied, with no negotiation since.
	AppliedAt time.Time
	// Partial says that an optional part is left out.
	Partial bool
	Seats   []Seat
	Shuns   []Shun
}

// A Seat is where a member is bound, or was until it lost its claim.
type Seat struct {
	Member, Resource string
	Own              bool
	Choice           classad.Value
	Claim            ClaimID
	// Lost and LostAt say why and when its claim ended, until the next negotiation.
	Lost   Cause
	LostAt time.Time
	// In a supervised intent, and likewise until the next negotiation, Changed says that
	// the resource has changed, and LostAd is the resource as it was when the claim ended.
	Changed bool
	LostAd  *classad.Ad
}

// A Shun is an intent's back-off: it keeps the intent from making new claims on a resource until a time.
type Shun struct {
	Resource string
	Until    time.Time
	// Losses counts the times that the intent has lost it lately.
	Losses int
	// Refused says that it ends early if the resource changes.
	Refused bool
}

func intentOf(in *state.Intent) Intent {
	return Intent{in.Name, &Gang{in.Gang}, in.Owner, in.Source, in.Supervised}
}

func (in Intent) internal() state.IntentSpec {
	return state.IntentSpec{Name: in.Name, Gang: in.Gang.tree, Owner: in.Owner, Source: in.Source, Supervised: in.Supervised}
}

func statusOf(s state.IntentStatus) IntentStatus {
	seats := convert(s.Seats, func(s state.Seat) Seat {
		return Seat{s.Member, s.Resource, s.Own, s.Choice, ClaimID(s.Claim), Cause(s.Lost), s.LostAt, s.Changed, s.LostAd}
	})
	return IntentStatus{IntentState(s.State), s.Since, s.AppliedAt, s.Partial, seats, convert(s.BackOffs, func(s state.IntentBackOff) Shun { return Shun(s) })}
}

func (s IntentStatus) internal() state.IntentStatus {
	seats := convert(s.Seats, func(s Seat) state.Seat {
		return state.Seat{
			Member: s.Member, Resource: s.Resource, Own: s.Own, Choice: s.Choice, Claim: state.ClaimID(s.Claim),
			Lost: state.Cause(s.Lost), LostAt: s.LostAt, Changed: s.Changed, LostAd: s.LostAd,
		}
	})
	return state.IntentStatus{
		State: state.IntentState(s.State), Since: s.Since, AppliedAt: s.AppliedAt, Partial: s.Partial,
		Seats: seats, BackOffs: convert(s.Shuns, func(s Shun) state.IntentBackOff { return state.IntentBackOff(s) }),
	}
}

// checkUnreserved refuses a command on an ad that only an intent may change.
func (p *Pool) checkUnreserved(id ID) error {
	if in := p.state.IntentOf(id.Name); in != nil && id.Kind == Request {
		return fmt.Errorf("%w %v: that name belongs to the intent %q; apply or delete the intent instead", ErrInvalid, id, in.Name)
	}
	return nil
}

// ApplyIntent adds an intent or replaces the one of that name, and changes nothing if
// the two are equal. The next negotiation binds it, and keeps the bindings that still hold.
func (p *Pool) ApplyIntent(now time.Time, in Intent) ([]Change, error) {
	if in.Name == "" || strings.Contains(in.Name, "/") || in.Gang == nil {
		return nil, fmt.Errorf(`%w intent %q: it needs a gang, and a name without "/"`, ErrInvalid, in.Name)
	}
	for _, ad := range in.Gang.tree.Ads {
		if err := cmp.Or(ad.Validate(), checkMember(ad), p.checkGroup(ad)); err != nil {
			return nil, fmt.Errorf("%w intent %q: %w", ErrInvalid, in.Name, err)
		}
	}
	place := p.state.LastPlace + 1
	if old := p.state.Intent(in.Name); old != nil {
		if old.Owner == in.Owner && old.Supervised == in.Supervised && slices.Equal(old.Source, in.Source) && intentOf(old).Gang.Equal(in.Gang) {
			return nil, nil
		}
		place = old.Place
	} else if taken := p.firstRequestUnder(in.Name + "/"); taken != nil {
		return nil, fmt.Errorf("%w intent %q: its members' names would clash with the %v", ErrInvalid, in.Name, ID{Request, taken.Name})
	}
	p.do(IntentApplied{in, place, now})
	return p.done(), nil
}

func (p *Pool) firstRequestUnder(prefix string) *state.Request {
	for r := range p.state.Requests(prefix) {
		if strings.HasPrefix(r.Name, prefix) {
			return r
		}
		break
	}
	return p.state.Request(prefix)
}

// DeleteIntent removes an intent and ends its claims.
func (p *Pool) DeleteIntent(now time.Time, name string) ([]Change, error) {
	in := p.state.Intent(name)
	if in == nil {
		return nil, fmt.Errorf("intent %q: %w", name, ErrNotFound)
	}
	for _, seat := range in.Seats {
		p.proposer().Unseat(now, in, seat, state.CauseWithdrawn)
	}
	p.do(IntentDeleted{name})
	return p.done(), nil
}

// Review returns the bindings that an intent has, even if it is not satisfied, and
// why it lacks the rest as things stand. The Outcome is that of a search from those
// bindings: if it is [OutcomeSatisfied], the next negotiation repairs whatever is amiss.
func (v *View) Review(ctx context.Context, now time.Time, name string) (Resolution, error) {
	in := v.state.Intent(name)
	if in == nil {
		return Resolution{}, fmt.Errorf("intent %q: %w", name, ErrNotFound)
	}
	return ask(ctx, v, now, func(p *placement.Planner) Resolution { return resolutionWithCostly(p, p.Review(in)) })
}
