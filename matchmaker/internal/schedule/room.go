package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// makeRoom has a request that finds nothing free hold resources, if it may. It keeps the query's request current.
func (s *Scheduler) makeRoom(q *placement.Query) {
	if q.Holds != "" && !s.planner.WorthHolding(q) {
		s.giveUpRoom(q.Request)
		q.Request = s.State.RequestAt(q.Row)
	}
	for _, c := range s.planner.Spared(q) {
		s.Changes.Preempt(c.ID, "", time.Time{})
	}
	room := s.planner.PlanRoom(q)
	if room.Holds == nil || q.Costly() != "" {
		return
	}
	s.lift(q.Request)
	s.promise(room)
	q.Request = s.State.RequestAt(q.Row)
}

// makeGangRoom is makeRoom for a gang that cannot be bound. It reports whether the gang may ever preempt or drain.
func (s *Scheduler) makeGangRoom(ad *state.GangAd) bool {
	policy, members := s.State.Policy, s.State.MembersOf(ad)
	holder := slices.IndexFunc(members, func(m *state.Request) bool { return m.Holds != "" })
	if holder < 0 && !policy.Preemption.Enabled() && policy.Drain.After == 0 {
		return false
	}
	before := s.planner.Work()
	if holder >= 0 && !s.planner.GangWorthHolding(ad) {
		s.giveUpRoom(members[holder])
		s.liftGang(ad)
	}
	if room := s.planner.PlanGangRoom(ad); room.Holds != nil {
		s.liftGang(ad)
		s.promise(room)
	}
	s.rounds.work += s.planner.Work() - before + requestWork
	return true
}

// giveUpRoom lifts holds that have come to nothing. Without a back-off, two requests could spoil each other's holds without end.
func (s *Scheduler) giveUpRoom(r *state.Request) {
	first := s.State.AllHeldBy(r)[0].Name
	s.lift(r)
	s.backOff(s.now, r.Name, first)
}

func (s *Scheduler) liftGang(ad *state.GangAd) {
	for _, m := range s.State.MembersOf(ad) {
		s.lift(m)
	}
}

// promise holds the resources of some room, and gives its victims notice.
func (s *Scheduler) promise(room placement.Room) {
	holders := map[string]string{} // by resource
	for _, h := range room.Holds {
		if s.State.Resource(h.Resource).Hold.Weight == 0 {
			s.liftHoldsOn(h.Resource) // a reclaim may take over a resource that is draining
		}
		s.Changes.Hold(h)
		holders[h.Resource] = h.Request
	}
	for _, c := range room.Victims {
		// A claim in an HTCondor pool is not ours to end, and one that has had notice keeps its time.
		if c.ID != 0 && c.EndsAt.IsZero() {
			s.Changes.Preempt(c.ID, cmp.Or(holders[c.Resource], room.Holds[0].Request), s.now.Add(room.Delay+s.State.Policy.Preemption.Grace))
		}
	}
}
