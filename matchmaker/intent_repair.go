package matchmaker

import (
	"cmp"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
)

// A Repair is what one negotiation did about an intent.
type Repair struct {
	// Occasion is the first thing that called for it, which happened At that time.
	// With a loss it has a Cause, and with a loss or a change a Resource.
	Occasion Occasion
	Cause    Cause
	Resource string
	At       time.Time

	Moves     []Move
	Reactions []Reaction
	// Resolution has the bindings that the intent is left with, and why it lacks any.
	Resolution Resolution
}

// An Occasion is something that happens to an intent.
type Occasion uint8

// The occasions.
const (
	OccasionApplied  Occasion = iota + 1 // it was applied
	OccasionLost                         // a member lost its claim
	OccasionChanged                      // a resource on which it has a claim changed
	OccasionFreed                        // something that it lacked came free
	OccasionDegraded                     // it could not be repaired
)

func (o Occasion) String() string {
	return nameIn(o, "applied", "lost", "changed", "freed", "degraded")
}

// A Move is a member's change of claim. From is empty if it had none, and To if it has none.
type Move struct {
	Member, From, To string
	Claim            ClaimID // the new one
}

// repairSteps is about what it costs to repair one member, beside the search.
const repairSteps = 20

// repair takes an intent off the agenda, does what can be done for it, and returns the steps that took.
//
// Negotiation ends because only a command, a timer or a preemption makes an intent
// urgent, and one that is not urgent is changed only to satisfy it or to add to its seats.
func (p *Pool) repair(now time.Time, in *intent) int {
	defer p.agenda.remove(in)
	incidents := p.incidentsOf(in)
	next := IntentStatus{State: in.State, Since: in.Since, Shuns: p.shunsAfterLosses(now, in)}
	repair := &Repair{Reactions: p.react(now, in, incidents)}
	repair.blame(now, in)

	search := p.searchFor(now, in, next.Shuns)
	search.terse = true
	r := p.resolveAtTick(now, in.Gang, search)
	steps := r.Steps + repairSteps*len(in.Gang.tree.Members)
	for _, reaction := range repair.Reactions {
		steps += p.obey(now, in, reaction, &search, &r)
	}
	if delete(p.agenda.timed, in); r.timed {
		p.agenda.timed[in] = true
	}
	if len(incidents) == 0 && in.AppliedAt.IsZero() && !in.alteredBy(r) {
		in.rest = p.restAfter(now, r.Steps)
		return steps
	}

	if r.Outcome == OutcomeSatisfied {
		next.State, next.Partial = IntentSatisfied, r.skips > 0
		next.Seats, repair.Moves = p.reseat(now, in, r.Bindings)
	} else {
		search.terse = false
		r = p.resolveAtTick(now, in.Gang, search)
		steps, in.rest = steps+r.Steps, p.restAfter(now, r.Steps)
		if in.State == IntentSatisfied {
			next.State = IntentDegraded
		}
		before := slices.Clone(in.Seats)
		next.Seats, repair.Moves = p.keepSound(now, in, r.unsound)
		if next.State != in.State {
			repair.Reactions = append(repair.Reactions, p.react(now, in, p.vacancies(before, next.Seats))...)
		}
	}
	if p.shunLeft(now, &next, repair); next.State != in.State {
		next.Since = now
	}
	repaired := IntentRepaired{Intent: in.Name, Status: next}
	if next.State != in.State || !in.AppliedAt.IsZero() || len(repair.Moves)+len(repair.Reactions) > 0 || !sameSeats(in.Seats, next.Seats) {
		repaired.Repair = repair
	}
	p.do(repaired)
	repair.Resolution = r
	repair.Resolution.Bindings = p.bindingsOf(in)
	return steps
}

func sameSeats(a, b []Seat) bool {
	return slices.EqualFunc(a, b, func(a, b Seat) bool {
		return a.Member == b.Member && a.Resource == b.Resource && a.Claim == b.Claim && a.Choice.Equal(b.Choice)
	})
}

// alteredBy reports whether a resolution is cause to change an intent that has had no incident.
func (in *intent) alteredBy(r Resolution) bool {
	switch {
	case r.Outcome != OutcomeSatisfied:
		return in.urgency <= toCheck && (in.State == IntentSatisfied || len(r.unsound) > 0)
	case in.State != IntentSatisfied || len(r.Bindings) > len(in.Seats):
		return true
	}
	return in.urgency <= toCheck && !sameSeats(in.Seats, convert(r.Bindings, seatFor))
}

func seatFor(b Binding) Seat {
	return Seat{Member: b.Member, Resource: b.Resource, Own: b.Own, Choice: b.Choice, Claim: b.Claim.ID}
}

// blame sets the occasion of a repair.
func (r *Repair) blame(now time.Time, in *intent) {
	for _, s := range in.Seats {
		if s.Lost != 0 && (r.Occasion != OccasionLost || s.LostAt.Before(r.At)) {
			r.Occasion, r.Cause, r.Resource, r.At = OccasionLost, s.Lost, s.Resource, s.LostAt
		}
	}
	switch {
	case r.Occasion != 0:
	case !in.AppliedAt.IsZero():
		r.Occasion, r.At = OccasionApplied, in.AppliedAt
	case in.urgency <= toCheck && in.State == IntentSatisfied, in.changed != "":
		r.Occasion, r.Resource, r.At = OccasionChanged, in.changed, now
	default:
		r.Occasion, r.At = OccasionFreed, now
	}
}

// searchFor starts from an intent's seats, and keeps new claims off what it shuns.
func (p *Pool) searchFor(now time.Time, in *intent, shuns []Shun) Search {
	search := Search{Budget: negotiationBudget(in.Gang), Avoid: map[string][]string{}}
	for _, s := range in.Seats {
		b := Binding{Member: s.Member, Own: s.Own, Choice: s.Choice, Claim: Claim{ID: s.Claim}}
		if !s.vacant() {
			b.Resource = s.Resource
		}
		search.Held = append(search.Held, b)
	}
	for _, shun := range shuns {
		if !now.Before(shun.Until) || p.resources.get(shun.Resource) == nil {
			continue
		}
		for _, m := range in.Gang.tree.Members {
			if i, ok := in.seatOf[m.Name]; !ok || in.Seats[i].Claim == 0 || in.Seats[i].Resource != shun.Resource {
				search.Avoid[m.Name] = append(search.Avoid[m.Name], shun.Resource)
			}
		}
	}
	return search
}

// reseat ends and grants claims so that an intent has these bindings.
func (p *Pool) reseat(now time.Time, in *intent, bindings []Binding) (seats []Seat, moves []Move) {
	next := make(map[string]Binding, len(bindings))
	for _, b := range bindings {
		next[b.Member] = b
	}
	from := map[string]string{}
	for _, s := range in.Seats {
		if s.Own {
			continue
		}
		from[s.Member] = s.Resource
		if b, bound := next[s.Member]; !bound || b.Own {
			p.unseat(now, in, s, CauseMoved)
			moves = append(moves, Move{Member: s.Member, From: s.Resource})
		} else if s.Claim != 0 && s.Claim != b.Claim.ID {
			p.do(Ended{s.Claim, CauseMoved, now})
		}
	}
	for _, b := range bindings {
		if !b.Own {
			id := in.requestID(b.Member)
			p.putMember(now, Advert{ID: id, Ad: in.requestAd(b), Owner: in.Owner})
			if b.Claim.ID == 0 {
				b.Claim.Request = id.Name
				p.grant(now, p.requests.get(id.Name), b.Claim)
				b.Claim.ID = p.lastClaim
				moves = append(moves, Move{b.Member, from[b.Member], b.Resource, b.Claim.ID})
			}
		}
		seats = append(seats, seatFor(b))
	}
	return seats, moves
}

// requestAd returns a bound member without the standing that the search gave it. It
// is left as written if what was filled in takes it past the limits of an ad.
func (in *intent) requestAd(b Binding) *classad.Ad {
	if b.Request.Validate() != nil {
		return in.Gang.tree.Member(b.Member).Ad
	}
	return b.Request.With(convert(submitterAttrs, func(name classad.Name) classad.Attribute { return classad.Attribute{Name: name} })...)
}

func (p *Pool) putMember(now time.Time, a Advert) {
	e := Entry{Advert: a, Since: now, Place: p.lastPlace + 1}
	if old := p.entry(a.ID); old != nil {
		if old.Owner == a.Owner && old.Ad.Equal(a.Ad) {
			return
		}
		e.Since, e.Place = old.Since, old.Place
	}
	p.do(Advertised{e, now})
}

// keepSound leaves an intent that cannot be satisfied with the claims that still hold. A
// member without one keeps its seat, so that healing prefers the branches that were taken.
func (p *Pool) keepSound(now time.Time, in *intent, unsound map[string]bool) (seats []Seat, moves []Move) {
	for _, s := range in.Seats {
		if !s.Own && (s.Lost != 0 || s.Claim != 0 && unsound[s.Member]) {
			p.unseat(now, in, s, cmp.Or(s.Lost, CauseMoved))
			s.Claim, moves = 0, append(moves, Move{Member: s.Member, From: s.Resource})
		}
		if in.Gang.tree.Member(s.Member) != nil {
			seats = append(seats, Seat{Member: s.Member, Resource: s.Resource, Own: s.Own, Choice: s.Choice, Claim: s.Claim})
		}
	}
	return seats, moves
}
