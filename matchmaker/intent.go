package matchmaker

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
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
	IntentPending   IntentState = iota + 1 // it has yet to be satisfied, and has no claims
	IntentSatisfied                        // every mandatory member is bound
	IntentDegraded                         // it was satisfied and is not, and keeps the claims that still hold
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

func (s Seat) vacant() bool { return s.Claim == 0 && !s.Own }

// A Shun keeps an intent from making new claims on a resource until a time.
type Shun struct {
	Resource string
	Until    time.Time
	// Losses counts the times that the intent has lost it lately.
	Losses int
	// Refused says that it ends early if the resource changes.
	Refused bool
}

type intent struct {
	Intent
	IntentStatus
	place  uint64
	seatOf map[string]int // by member
	turn
}

func (in *intent) requestID(member string) ID { return ID{Request, in.Name + "/" + member} }

// intentOf returns the intent that a request's name belongs to, or nil.
func (p *Pool) intentOf(request string) *intent {
	if p.intents.len() == 0 {
		return nil
	}
	if name, _, ok := strings.Cut(request, "/"); ok {
		return p.intents.get(name)
	}
	return nil
}

// checkUnreserved refuses a command on an ad that only an intent may change.
func (p *Pool) checkUnreserved(id ID) error {
	if in := p.intentOf(id.Name); in != nil && id.Kind == Request {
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
	for _, ad := range in.Gang.ads {
		if err := ad.Validate(); err != nil {
			return nil, fmt.Errorf("%w intent %q: %w", ErrInvalid, in.Name, err)
		}
	}
	place := p.lastPlace + 1
	if old := p.intents.get(in.Name); old != nil {
		if old.Owner == in.Owner && old.Supervised == in.Supervised && slices.Equal(old.Source, in.Source) && old.Gang.Equal(in.Gang) {
			return nil, nil
		}
		place = old.place
	} else if taken := p.firstRequestUnder(in.Name + "/"); taken != nil {
		return nil, fmt.Errorf("%w intent %q: its members' names would clash with the %v", ErrInvalid, in.Name, taken.ID)
	}
	p.do(IntentApplied{in, place, now})
	return p.done(), nil
}

func (p *Pool) firstRequestUnder(prefix string) *request {
	for r := range p.requests.after(prefix) {
		if strings.HasPrefix(r.Name, prefix) {
			return r
		}
		break
	}
	return p.requests.get(prefix)
}

func (c IntentApplied) apply(p *Pool) {
	in := p.intents.get(c.Intent.Name)
	if in == nil {
		in = &intent{place: c.Place, IntentStatus: IntentStatus{State: IntentPending, Since: c.At}}
		p.intents.put(c.Intent.Name, in)
		p.agenda.states[in.State]++
	}
	p.lastPlace = max(p.lastPlace, c.Place)
	in.Intent, in.AppliedAt = c.Intent, c.At
	p.endRefusals(in, "")
	if in.State == IntentPending {
		p.agenda.add(in, toBind)
	} else {
		p.agenda.add(in, toCheck)
	}
}

func (f IntentStatus) clone() IntentStatus {
	f.Seats, f.Shuns = slices.Clone(f.Seats), slices.Clone(f.Shuns)
	return f
}

func (c IntentRepaired) apply(p *Pool) {
	in := p.intents.get(c.Intent)
	p.track(in, false)
	in.changed = ""
	in.IntentStatus, in.seatOf = c.Status.clone(), make(map[string]int, len(c.Status.Seats))
	for i, s := range in.Seats {
		if in.seatOf[s.Member] = i; s.Lost != 0 {
			p.agenda.add(in, toRepair)
		}
	}
	// A snapshot does not say whether its resources have changed since it was repaired.
	if in.State != IntentPending {
		p.agenda.add(in, toCheck)
	}
	p.track(in, true)
}

// DeleteIntent removes an intent and ends its claims.
func (p *Pool) DeleteIntent(now time.Time, name string) ([]Change, error) {
	in := p.intents.get(name)
	if in == nil {
		return nil, fmt.Errorf("intent %q: %w", name, ErrNotFound)
	}
	for _, s := range in.Seats {
		p.unseat(now, in, s, CauseWithdrawn)
	}
	p.do(IntentDeleted{name})
	return p.done(), nil
}

// unseat ends a member's claim and removes its request, where it has them.
func (p *Pool) unseat(now time.Time, in *intent, s Seat, cause Cause) {
	if s.Claim != 0 {
		p.do(Ended{s.Claim, cause, now})
	}
	if id := in.requestID(s.Member); p.entry(id) != nil {
		p.do(Removed{id, cause, now})
	}
}

func (c IntentDeleted) apply(p *Pool) {
	in := p.intents.get(c.Intent)
	p.track(in, false)
	p.agenda.remove(in)
	delete(p.agenda.timed, in)
	p.intents.delete(c.Intent)
}

// Intent returns an intent as it was applied, and where it stands.
func (p *Pool) Intent(name string) (Intent, IntentStatus, bool) {
	if in := p.intents.get(name); in != nil {
		return in.Intent, in.clone(), true
	}
	return Intent{}, IntentStatus{}, false
}

// Intents yields the intents whose names come after one, in order. The pool must not be changed meanwhile.
func (p *Pool) Intents(after string) iter.Seq[Intent] {
	return func(yield func(Intent) bool) {
		p.intents.after(after)(func(in *intent) bool { return yield(in.Intent) })
	}
}

// IntentCount returns how many intents their latest negotiation left in a state.
func (p *Pool) IntentCount(state IntentState) int { return p.agenda.states[state] }

// Review returns the bindings that an intent has, even if it is not satisfied, and
// why it lacks the rest as things stand. The Outcome is that of a search from those
// bindings: if it is [OutcomeSatisfied], the next negotiation repairs whatever is amiss.
func (p *Pool) Review(now time.Time, name string) (Resolution, error) {
	in := p.intents.get(name)
	if in == nil {
		return Resolution{}, fmt.Errorf("intent %q: %w", name, ErrNotFound)
	}
	r := Resolution{Outcome: OutcomeSatisfied}
	if in.wanting() || !in.AppliedAt.IsZero() || slices.ContainsFunc(in.Seats, Seat.vacant) {
		r = p.resolveAtTick(now, in.Gang, p.searchFor(now, in, in.Shuns))
	}
	if r.Outcome == OutcomeImpossible {
		r.Failure = cmp.Or(p.blameShuns(now, in), r.Failure)
	}
	r.Bindings = p.bindingsOf(in)
	return r, nil
}

func (in *intent) wanting() bool { return in.State != IntentSatisfied || in.Partial }

func (p *Pool) bindingsOf(in *intent) []Binding {
	var bindings []Binding
	for _, s := range in.Seats {
		b := Binding{Member: s.Member, Resource: s.Resource, Own: s.Own, Choice: s.Choice}
		if c, ok := p.claims.Get(s.Claim); ok {
			b.Claim, b.Request, b.Ad = *c, p.requests.get(c.Request).Ad, p.resources.get(c.Resource).Ad
		} else if s.Own {
			b.Ad = in.Gang.tree.OwnAd(s.Resource)
		} else {
			continue
		}
		bindings = append(bindings, b)
	}
	return bindings
}
