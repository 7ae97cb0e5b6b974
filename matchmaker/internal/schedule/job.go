package schedule

import (
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// grantParts gives an array or a multi-host job the claims that it may have in one turn, and reports whether there were any.
func (s *Scheduler) grantParts(q *placement.Query) bool {
	claims, _ := s.planner.PlaceJob(q)
	if len(claims) == 0 {
		return false
	}
	if _, most := q.Job.Wants(); !s.planner.AwaitsVictims(q.Request) || most-len(claims) < len(s.State.AllHeldBy(q.Request)) {
		s.lift(q.Request)
	}
	for _, c := range claims {
		r := s.State.RequestAt(q.Row)
		c.Part.Index = s.State.NextPart(r)
		s.numberAndGrant(s.now, r, c)
	}
	return true
}

// noteJob lists a job that cannot stay as it is.
func (s *Scheduler) noteJob(r *state.Request) {
	if r != nil && r.Job != nil && (r.Job.Short() || r.Job.Finished()) {
		s.unsettled.Insert(r.Name)
	}
}

// settleJobs replaces the claims that multi-host jobs have lost, before the room can go to
// another request. A job for which that is not possible gives up the rest, and waits again.
func (s *Scheduler) settleJobs() {
	for name, ok := s.unsettled.PopMin(); ok; name, ok = s.unsettled.PopMin() {
		switch r := s.State.Request(name); {
		case r == nil || r.Job == nil:
		case r.Job.Finished():
			s.RemoveRequest(s.now, r, state.CauseDone)
		case r.Job.Short():
			if !r.Waits() || !s.grantParts(placement.NewQuery(r)) {
				s.endClaimsOf(s.now, r, state.CauseIncomplete)
			}
			s.planner.TakeBlockers()
			s.setAsideBlamed()
		}
	}
}
