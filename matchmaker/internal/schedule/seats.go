package schedule

import (
	"cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

func sameSeat(a, b state.Seat) bool {
	return a.Member == b.Member && a.Resource == b.Resource && a.Claim == b.Claim && a.Choice.Equal(b.Choice)
}

func seatFor(b placement.Binding) state.Seat {
	return state.Seat{Member: b.Member, Resource: b.Resource, Own: b.Own, Choice: b.Choice, Claim: b.Claim.ID}
}

// reseat ends and grants claims so that an intent has these bindings.
func (s *Scheduler) reseat(in *state.Intent, bindings []placement.Binding) (seats []state.Seat, moves []Move) {
	next := make(map[string]*placement.Binding, len(bindings))
	for i, b := range bindings {
		next[b.Member] = &bindings[i]
	}
	from := map[string]string{}
	for _, seat := range in.Seats {
		if seat.Own {
			continue
		}
		from[seat.Member] = seat.Resource
		if b := next[seat.Member]; b == nil || b.Own {
			s.Unseat(s.now, in, seat, state.CauseMoved)
			moves = append(moves, Move{Member: seat.Member, From: seat.Resource})
		} else if seat.Claim != 0 && seat.Claim != b.Claim.ID {
			s.Changes.End(seat.Claim, state.CauseMoved, s.now)
		}
	}
	for _, b := range bindings {
		if !b.Own {
			s.putMember(in.RequestName(b.Member), memberAd(in, b), in.Owner)
		}
		if b.IsNew() {
			s.grant(s.now, s.State.Request(in.RequestName(b.Member)), new(b.Claim))
			b.Claim.ID = s.State.LastClaim
			moves = append(moves, Move{b.Member, from[b.Member], b.Resource, b.Claim.ID})
		}
		seats = append(seats, seatFor(b))
	}
	return seats, moves
}

// memberAd returns a bound member without the standing that the search gave it. It
// is left as written if what was filled in takes it past the limits of an ad.
func memberAd(in *state.Intent, b placement.Binding) *classad.Ad {
	if b.Request.Validate() != nil {
		return in.Gang.Member(b.Member).Ad
	}
	return placement.WithoutStanding(b.Request)
}

func (s *Scheduler) putMember(name string, ad *classad.Ad, owner string) {
	e := state.Entry{Name: name, Ad: ad, Owner: owner, Since: s.now, Place: s.State.LastPlace + 1}
	if old := s.State.Request(name); old != nil {
		if old.Owner == owner && old.Ad.Equal(ad) {
			return
		}
		e.Since, e.Place = old.Since, old.Place
	}
	s.Changes.PutRequest(e, s.now)
}

// keepSound leaves an intent that cannot be satisfied with the claims that still hold. A
// member without one keeps its seat, so that healing prefers the branches that were taken.
func (s *Scheduler) keepSound(in *state.Intent, unsound map[string]bool) (seats []state.Seat, moves []Move) {
	for _, seat := range in.Seats {
		if !seat.Own && (seat.Lost != 0 || seat.Claim != 0 && unsound[seat.Member]) {
			s.Unseat(s.now, in, seat, cmp.Or(seat.Lost, state.CauseMoved))
			seat.Claim, moves = 0, append(moves, Move{Member: seat.Member, From: seat.Resource})
		}
		if in.Gang.Member(seat.Member) != nil {
			seats = append(seats, state.Seat{Member: seat.Member, Resource: seat.Resource, Own: seat.Own, Choice: seat.Choice, Claim: seat.Claim})
		}
	}
	return seats, moves
}
