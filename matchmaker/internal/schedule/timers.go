package schedule

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

type timerKind uint8

const (
	acceptTimer      timerKind = iota // a claim has not been accepted
	graceTimer                        // a preempted claim's grace is over
	backOffTimer                      // a pair may be offered again
	drainTimer                        // a request has waited long enough to hold a resource or a start time
	intentTimer                       // an intent's back-off is over, or its long search may be repeated
	gangTimer                         // a gang's long search may be repeated
	roundTimer                        // the requests that may preempt or drain may be tried again
	overrunTimer                      // a claim has outlasted its duration
	reservationTimer                  // a reservation is to start
	windowTimer                       // a resource's window is over
)

// A timer is a time at which the pool has something to do.
type timer struct {
	at    time.Time
	kind  timerKind
	claim state.ClaimID
	// owner names a request, a gang or an intent.
	owner, resource string
}

func (t timer) before(u timer) bool {
	return cmp.Or(t.at.Compare(u.at), cmp.Compare(t.kind, u.kind), cmp.Compare(t.claim, u.claim),
		strings.Compare(t.owner, u.owner), strings.Compare(t.resource, u.resource)) < 0
}

// timers ignore a timer with no time.
type timers struct{ *btree.BTreeG[timer] }

func newTimers() timers {
	return timers{btree.NewBTreeGOptions(timer.before, btree.Options{NoLocks: true})}
}

func (ts timers) add(t timer) {
	if !t.at.IsZero() {
		// A time that has been stored has no monotonic reading, and must still find its timer.
		t.at = t.at.Round(0)
		ts.Set(t)
	}
}

func (ts timers) remove(t timer) {
	if !t.at.IsZero() {
		ts.Delete(t)
	}
}

// dependsOnTime reports whether something that has failed may fare better at the next tick.
func (s *Scheduler) dependsOnTime() bool {
	return len(s.agenda.timed)+len(s.waits.onClock) > 0 || len(s.pending.timed.rows) > 0 && !s.waits.empty() ||
		len(s.waits.onRoom) > 0 && s.State.Policy.Preemption.Enabled()
}

// Due returns when the pool next has something to do unasked, or the zero time.
func (s *Scheduler) Due() time.Time {
	next, _ := s.timers.Min()
	if tick := time.Unix(s.tick, 0).Add(s.State.Policy.Tick); s.dependsOnTime() && (next.at.IsZero() || tick.Before(next.at)) {
		return tick
	}
	return next.at
}

// Advance ends the claims whose time has come, and notes what may be tried again. It grants nothing.
func (s *Scheduler) Advance(now time.Time) {
	s.now, s.planner.Now, s.queue.now = now, now, now
	if tick := s.State.Policy.Clock(now); tick != s.tick {
		s.tick = tick
		s.pending.tick = len(s.waits.onClock)+len(s.pending.timed.rows) > 0
		s.rounds.wanted = s.rounds.wanted || s.State.Policy.Preemption.Enabled()
		for item := range s.agenda.timed {
			if !now.Before(item.notBefore) {
				s.agenda.add(item, toCheck)
			}
		}
	}
	for t, ok := s.timers.Min(); ok && !t.at.After(now); t, ok = s.timers.Min() {
		s.timers.PopMin()
		switch t.kind {
		case acceptTimer:
			s.Refuse(now, s.State.Claim(t.claim))
		case graceTimer:
			if c := s.State.Claim(t.claim); c.PreemptedFor == "" && c.Duration != 0 {
				s.endOverrun(c)
			} else {
				s.Changes.End(t.claim, state.CausePreempted, now)
			}
		case overrunTimer:
			s.Changes.Preempt(t.claim, "", now.Add(s.State.Policy.Preemption.Grace))
		case reservationTimer:
			s.noteRoomForReservations()
		case windowTimer:
			s.dropPastWindows(t.resource)
		case backOffTimer:
			s.retry(s.State.Request(t.owner))
		case intentTimer:
			if item := s.agenda.items[t.owner]; item != nil {
				s.wakeIntent(item)
			}
		case gangTimer:
			if g := s.gangs[t.owner]; g != nil {
				s.wakeGang(g)
			}
		case roundTimer: // it only makes the pool due
		case drainTimer:
			s.queue.put(s.State.Request(t.owner))
			s.retry(s.State.Request(t.owner)) // for the sake of its gang
		}
	}
}
