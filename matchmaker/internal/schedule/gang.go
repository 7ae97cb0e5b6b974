package schedule

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A gangSearch is the latest search for a gang. Its members wait in the queue like
// any other request, and the turn of one is the turn of all.
type gangSearch struct {
	gang *state.GangAd
	// openings is the scheduler's count at the time. No need to search again until that changes.
	openings uint64
	// notBefore is when a long search may be repeated.
	notBefore time.Time
}

// tryGang grants a member's whole gang, or blocks the member. If the search is
// paused, the member stays first in the queue.
func (s *Scheduler) tryGang(g *state.GangAd, r *state.Request) {
	s.lift(r.Holds)
	last := s.gangs[g.Name]
	if last.gang != g || last.openings != s.openings && !s.now.Before(last.notBefore) {
		s.searchGang(g)
	}
	if s.long.paused == nil && s.State.RequestAt(r.Row).Claim == 0 {
		s.queue.block(r, placement.Likeness{})
	}
}

func (s *Scheduler) searchGang(g *state.GangAd) {
	if _, fault := s.State.Assemble(g); fault != "" {
		return
	}
	for _, m := range s.State.MembersOf(g) {
		s.lift(m.Holds)
	}
	openings := s.openings
	search(s, func(p *placement.Planner) placement.Resolution { return p.ResolveGangAd(g, true) }, func(found placement.Resolution, outdated bool) {
		steps := found.Steps
		if outdated && s.State.GangAd(g.Name) != g {
			return
		}
		if outdated && found.Outcome == placement.Satisfied {
			found = s.planner.ConfirmGangAd(g, found.Bindings)
			if found.Outcome != placement.Satisfied {
				return
			}
		}
		for _, b := range found.Bindings {
			if b.IsNew() {
				s.grant(s.now, s.State.Request(b.Member), &b.Claim)
			}
		}
		if !outdated {
			openings = s.openings
		}
		s.gangs[g.Name] = gangSearch{g, openings, s.retryTime(steps)}
		if openings != s.openings {
			// What has happened meanwhile may help, so the gang must get another turn.
			s.timers.add(timer{at: s.now.Add(time.Nanosecond), kind: retryTimer})
		}
	})
}
