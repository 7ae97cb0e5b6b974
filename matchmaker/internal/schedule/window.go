package schedule

import "github.com/symmatch/symmatch/matchmaker/internal/state"

func (o observer) WindowsChanged(resource string, before, after []state.Window) {
	for _, w := range before {
		o.timers.remove(timer{at: w.Until, kind: windowTimer, resource: resource})
	}
	for _, w := range after {
		o.timers.add(timer{at: w.Until, kind: windowTimer, resource: resource})
	}
	// A window that has gone may let a request in, and a new one may spoil a hold or a reservation.
	if r := o.State.Resource(resource); r != nil {
		o.reconsider(r)
	}
}

// reconsider has all that waits for a resource look at it again.
func (s *Scheduler) reconsider(r *state.Resource) {
	s.rounds.wanted = true
	s.noteRoomForReservations()
	if r.Hold.Request != "" {
		s.retry(s.State.Request(r.Hold.Request))
	}
	if !s.waits.empty() {
		s.pending.resources.add(r.Row)
	}
}

// dropPastWindows takes the windows that are over out of a resource's override.
func (s *Scheduler) dropPastWindows(resource string) {
	s.Changes.Override(s.State.Override(resource).Without(func(w state.Window) bool { return w.IsOver(s.now) }))
}
