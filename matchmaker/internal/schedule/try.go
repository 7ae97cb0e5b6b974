package schedule

import (
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// tryNext decides about the request whose turn it is.
func (s *Scheduler) tryNext() {
	s.try(s.queue.next())
	s.planner.TakeBars()
	s.setAsideBlamed()
	if s.State.Policy.Preemption.Enabled() {
		s.Advance(s.now) // there may be no grace
	}
}

// try grants a request a claim, or else blocks it in the queue, with a hold if it may have one.
func (s *Scheduler) try(r *state.Request) {
	if !r.Waits() {
		s.lift(r.Holds)
		s.queue.remove(r)
		return
	}
	if g := s.State.GangOf(r); g != nil {
		s.tryGang(g, r)
		return
	}
	q := placement.NewQuery(r)
	claim, _ := s.planner.Choose(q)
	if claim != nil {
		s.grant(s.now, r, claim)
		return
	}
	makesRoom := q.Costly() == "" && (s.planner.MayMakeRoom(r) || r.Holds != "")
	if makesRoom {
		before := s.planner.Work()
		s.makeRoom(q)
		s.rounds.work += s.planner.Work() - before + requestWork
	}
	switch {
	case q.Costly() != "":
		s.lift(q.Holds)
		s.Changes.SetAsideRequest(q.Name, q.Costly())
	case s.planner.Singular(q.Request):
		s.queue.blockAlone(r, s.planner.DependenceOf(q, makesRoom))
	default:
		s.queue.blockAlike(r, s.planner.LikenessOf(q, makesRoom), s.planner.DependenceOf(q, makesRoom))
	}
}

// makeRoom has a request that finds nothing free hold a resource, if it may. It keeps the query's request current.
func (s *Scheduler) makeRoom(q *placement.Query) {
	if q.Holds != "" && !s.planner.WorthHolding(q) {
		// Without a back-off, two requests could spoil each other's holds without end.
		s.lift(q.Holds)
		s.backOff(s.now, q.Name, q.Holds)
		q.Request = s.State.RequestAt(q.Row)
	}
	room := s.planner.PlanRoom(q)
	if room.Hold.Request == "" || q.Costly() != "" {
		return
	}
	s.lift(q.Holds)
	s.Changes.Hold(room.Hold)
	q.Request = s.State.RequestAt(q.Row)
	for _, c := range room.Victims {
		// A claim in an HTCondor pool is not ours to end.
		if c.ID != 0 {
			s.Changes.Preempt(c.ID, q.Name, s.now.Add(s.State.Policy.Preemption.Grace))
		}
	}
}
