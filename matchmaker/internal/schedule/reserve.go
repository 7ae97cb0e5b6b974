package schedule

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A request that fails in its turn takes a reservation, if the policy allows one more. It keeps
// that until it starts, whoever comes later, and it is tried before any other whenever room comes free.

// reservationKey is the opening of a reservation that no request has.
var reservationKey = openingKey{row: -2}

// reservationAvailable reports whether fewer requests have one than the policy allows.
func (s *Scheduler) reservationAvailable() bool {
	policy := s.State.Policy
	most := policy.Backfill.Reservations
	if policy.Drain.After > 0 {
		most += s.planner.MostDraining()
	}
	return len(s.State.Reservations) < most
}

// mayTakeReservation takes a request that [placement.Planner.MayReserve]. Those beyond the
// number for backfill are for requests that would otherwise have a resource drained.
func (s *Scheduler) mayTakeReservation(r *state.Request) bool {
	return len(s.State.Reservations) < s.State.Policy.Backfill.Reservations || s.reservationAvailable() && s.planner.Starving(r)
}

// reserve gives a request that has failed a reservation, or brings the one that it has
// up to date. It reports whether the request could use one that it does not have.
func (s *Scheduler) reserve(q *placement.Query) (wants bool) {
	if s.State.Policy.Duration == nil {
		return false
	}
	var a placement.Applicant
	ok := s.planner.MayReserve(q.Request)
	if ok {
		a, ok = s.planner.RequestApplicant(q)
	}
	return s.reserveFor(q.Name, q.Request, a, ok)
}

// reserveForGang is [Scheduler.reserve] for a sound gang that cannot be bound.
func (s *Scheduler) reserveForGang(ad *state.GangAd) (wants bool) {
	if s.State.Policy.Duration == nil {
		return false
	}
	members := s.State.MembersOf(ad)
	holds := slices.ContainsFunc(members, func(m *state.Request) bool { return m.Holds != "" })
	if i := slices.IndexFunc(members, s.planner.MayReserve); i >= 0 && !holds {
		return s.reserveFor(ad.Name, members[i], s.planner.GangApplicant(ad), true)
	}
	return s.reserveFor(ad.Name, nil, placement.Applicant{}, false)
}

func (s *Scheduler) reserveFor(owner string, r *state.Request, a placement.Applicant, eligible bool) (wants bool) {
	if !eligible {
		s.cancelReservation(owner)
		return false
	}
	if s.State.ReservationOf(owner) != nil || s.mayTakeReservation(r) {
		if plan, changed := s.planner.PlanReservation(a); changed {
			s.Changes.Reserve(plan)
		}
	}
	return s.State.ReservationOf(owner) == nil
}

func (s *Scheduler) cancelReservation(owner string) {
	if s.State.ReservationOf(owner) != nil {
		s.Changes.Reserve(state.Reservation{Owner: owner})
	}
}

// retryReservations tries again, the earliest first, the requests that have a reservation.
// It reports false if it has stopped at a search that is paused.
func (s *Scheduler) retryReservations() bool {
	for s.pending.reservations {
		s.pending.reservations = false
		for _, v := range s.State.Reservations {
			if s.State.ReservationOf(v.Owner) != nil {
				s.tryReserved(v.Owner)
			}
			if s.long.paused != nil {
				s.pending.reservations = true
				return false
			}
		}
	}
	return true
}

func (s *Scheduler) tryReserved(owner string) {
	r := s.State.Request(owner)
	if ad := s.State.GangAd(owner); ad != nil {
		members := s.State.MembersOf(ad)
		waiting := slices.IndexFunc(members, (*state.Request).Waits)
		if _, fault := s.State.Assemble(ad); fault != "" || waiting < 0 || s.State.Policy.Duration == nil {
			s.cancelReservation(owner)
			return
		}
		r = members[waiting]
	} else if !r.Waits() || s.State.GangOf(r) != nil || s.State.Policy.Duration == nil {
		s.cancelReservation(owner)
		return
	}
	s.retry(r)
	s.tryOne(r)
}

func (o observer) ReservationChanged(before, after *state.Reservation) {
	if after != nil {
		o.timers.add(timer{at: after.Start, kind: reservationTimer, owner: after.Owner})
		return
	}
	o.timers.remove(timer{at: before.Start, kind: reservationTimer, owner: before.Owner})
	// The others may now be earlier, and what it kept from requests may be theirs.
	o.noteRoomForReservations()
	for _, c := range before.Claims {
		if r := o.State.Resource(c.Resource); r != nil && !o.waits.empty() {
			o.pending.resources.add(r.Row)
		}
	}
	for blocker := range o.waits.onBlocker {
		o.pending.blockers[blocker] = true
	}
}

// noteRoomForReservations is for a change that may let a reservation be earlier, or be made at all, or that may spoil one.
func (s *Scheduler) noteRoomForReservations() {
	s.pending.reservations = len(s.State.Reservations) > 0
	s.pending.spareReservation = len(s.waits.onReservation) > 0 && s.reservationAvailable()
}

// endOverrun ends a claim that has outlasted its duration and its notice. Its request does not wait again.
func (s *Scheduler) endOverrun(c *state.Claim) {
	s.Changes.End(c.ID, state.CauseOverran, s.now)
	if r := s.State.Request(c.Request); r.Job == nil || r.Job.Finished() {
		s.RemoveRequest(s.now, r, state.CauseOverran)
	}
}

// overrunTimer returns the timer at which a claim gets notice for overrunning, which has no time if it never does.
func (s *Scheduler) overrunTimer(c *state.Claim) timer {
	if !s.State.Policy.EndOverruns || !c.EndsAt.IsZero() {
		return timer{}
	}
	return timer{at: c.ExpectedEnd(), kind: overrunTimer, claim: c.ID}
}

func (s *Scheduler) isReserved(r *state.Resource) bool {
	return slices.ContainsFunc(s.State.Reservations, func(v *state.Reservation) bool { return v.On(r.Name) != nil })
}
