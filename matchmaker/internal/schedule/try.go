package schedule

import (
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// tryNext decides about the request or the intent whose turn it is, and returns the steps of an intent's search.
func (s *Scheduler) tryNext() (steps int) {
	item := s.intentInTurn()
	if item == nil {
		s.tryOne(s.queue.next())
		return 0
	}
	steps = s.repair(item)
	s.setAsideBlamed()
	return steps
}

// tryOne decides about a request that is ready.
func (s *Scheduler) tryOne(r *state.Request) {
	s.try(r)
	s.planner.TakeBlockers()
	s.setAsideBlamed()
	if s.State.Policy.Preemption.Enabled() {
		s.Advance(s.now) // there may be no grace
		s.settleJobs()
	}
}

// try grants a request a claim, or else blocks it in the queue, with a hold if it may have one.
func (s *Scheduler) try(r *state.Request) {
	if !r.Waits() {
		s.lift(r)
		s.queue.remove(r)
		return
	}
	if g := s.State.GangOf(r); g != nil {
		s.tryGang(g, r)
		return
	}
	if r.Job == nil && len(s.State.AllHeldBy(r)) > 1 {
		s.lift(r) // it made that room while it was still a job
		r = s.State.RequestAt(r.Row)
	}
	q := placement.NewQuery(r)
	if s.grantTo(q) {
		return
	}
	wantsReservation := q.Costly() == "" && s.reserve(q)
	makesRoom := q.Costly() == "" && (s.planner.MayMakeRoom(r) || r.Holds != "")
	if makesRoom {
		before := s.planner.Work()
		s.makeRoom(q)
		s.rounds.work += s.planner.Work() - before + requestWork
	}
	d := s.planner.DependenceOf(q, makesRoom)
	d.Reservation = wantsReservation
	switch {
	case q.Costly() != "":
		s.lift(q.Request)
		s.Changes.SetAsideRequest(q.Name, q.Costly())
	case s.planner.HasNoEquivalent(q.Request):
		s.queue.blockAlone(r, d)
	default:
		s.queue.blockAlike(r, s.planner.EquivalenceKeyOf(q, makesRoom), d)
	}
}

// grantTo grants a request what it may have in one turn, and reports whether that was anything.
func (s *Scheduler) grantTo(q *placement.Query) bool {
	if q.Job != nil {
		return s.grantParts(q)
	}
	claim, _ := s.planner.Choose(q)
	if claim != nil {
		s.grant(s.now, q.Request, claim)
	}
	return claim != nil
}
