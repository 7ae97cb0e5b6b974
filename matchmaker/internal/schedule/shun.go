package schedule

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

const (
	// firstShun follows an intent's second loss of a resource. Each further loss
	// doubles it, up to the pool's back-off. One loss starts none.
	firstShun = time.Second
	// shunMemory is for how many back-offs a loss is held against a resource.
	shunMemory = 5
)

// shunsAfterLosses returns an intent's shuns, with those that its latest losses call for.
func (s *Scheduler) shunsAfterLosses(in *state.Intent) []state.Shun {
	shuns := slices.DeleteFunc(slices.Clone(in.Shuns), func(shun state.Shun) bool { return s.now.Sub(shun.Until)/shunMemory > s.State.Policy.BackOff })
	counted := map[string]bool{}
	for _, seat := range in.Seats {
		if seat.Lost == state.CauseRefused {
			shun := shunOf(&shuns, seat.Resource)
			shun.Until, shun.Refused = seat.LostAt.Add(s.State.Policy.BackOff), true
		} else if seat.Lost != 0 && !counted[seat.Resource] {
			counted[seat.Resource] = true
			s.countLoss(shunOf(&shuns, seat.Resource), seat.LostAt)
		}
	}
	return shuns
}

// shunLeft counts as lost the resource whose change has driven members away, as it may flap too.
func (s *Scheduler) shunLeft(status *state.IntentStatus, repair *Repair) {
	left := func(m Move) bool { return m.From == repair.Resource && m.To != m.From }
	if repair.Occasion == OccasionChanged && repair.Resource != "" && slices.ContainsFunc(repair.Moves, left) {
		s.countLoss(shunOf(&status.Shuns, repair.Resource), s.now)
	}
}

func (s *Scheduler) countLoss(shun *state.Shun, at time.Time) {
	const mostDoublings = 30
	shun.Losses++
	shun.Until, shun.Refused = at, false
	if shun.Losses > 1 {
		shun.Until = at.Add(min(firstShun<<min(shun.Losses-2, mostDoublings), s.State.Policy.BackOff))
	}
}

func shunOf(shuns *[]state.Shun, resource string) *state.Shun {
	i := slices.IndexFunc(*shuns, func(shun state.Shun) bool { return shun.Resource == resource })
	if i < 0 {
		i, *shuns = len(*shuns), append(*shuns, state.Shun{Resource: resource})
	}
	return &(*shuns)[i]
}
