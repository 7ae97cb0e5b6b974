package schedule

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

const (
	// firstIntentBackOff follows an intent's second loss of a resource. Each further loss
	// doubles it, up to the pool's back-off. One loss starts none.
	firstIntentBackOff = time.Second
	// lossMemory is for how many back-offs a loss is held against a resource.
	lossMemory = 5
)

// backOffsAfterLosses returns an intent's back-offs, with those that its latest losses call for.
func (s *Scheduler) backOffsAfterLosses(in *state.Intent) []state.IntentBackOff {
	backOffs := slices.DeleteFunc(slices.Clone(in.BackOffs), func(backOff state.IntentBackOff) bool {
		return s.now.Sub(backOff.Until)/lossMemory > s.State.Policy.BackOff
	})
	counted := map[string]bool{}
	for _, seat := range in.Seats {
		if seat.Lost == state.CauseRefused {
			backOff := backOffFrom(&backOffs, seat.Resource)
			backOff.Until, backOff.Refused = seat.LostAt.Add(s.State.Policy.BackOff), true
		} else if seat.Lost != 0 && !counted[seat.Resource] {
			counted[seat.Resource] = true
			s.countLoss(backOffFrom(&backOffs, seat.Resource), seat.LostAt)
		}
	}
	return backOffs
}

// backOffFromLeft counts as lost the resource whose change has driven members away, as it may flap too.
func (s *Scheduler) backOffFromLeft(status *state.IntentStatus, repair *Repair) {
	left := func(m Move) bool { return m.From == repair.Resource && m.To != m.From }
	if repair.Occasion == OccasionChanged && repair.Resource != "" && slices.ContainsFunc(repair.Moves, left) {
		s.countLoss(backOffFrom(&status.BackOffs, repair.Resource), s.now)
	}
}

func (s *Scheduler) countLoss(backOff *state.IntentBackOff, at time.Time) {
	const mostDoublings = 30
	backOff.Losses++
	backOff.Until, backOff.Refused = at, false
	if backOff.Losses > 1 {
		backOff.Until = at.Add(min(firstIntentBackOff<<min(backOff.Losses-2, mostDoublings), s.State.Policy.BackOff))
	}
}

func backOffFrom(backOffs *[]state.IntentBackOff, resource string) *state.IntentBackOff {
	i := slices.IndexFunc(*backOffs, func(backOff state.IntentBackOff) bool { return backOff.Resource == resource })
	if i < 0 {
		i, *backOffs = len(*backOffs), append(*backOffs, state.IntentBackOff{Resource: resource})
	}
	return &(*backOffs)[i]
}
