// Package schedule decides what happens next in a pool: whose turn it is, which
// resource is held, which claim gives way, and which intent is repaired.
//
// A [Scheduler] asks package placement what a request could have, and proposes the
// changes that grant it. It is the only code that sets an ad aside. All that it keeps
// (the queue, the timers and the intents' agenda) it works out by observing the state,
// so none of that is stored, and a new scheduler can take over any pool.
package schedule

import (
	"math"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Scheduler negotiates for one pool. It serves one goroutine at a time.
type Scheduler struct {
	Proposer
	// Supervisor, if set, answers the incidents of supervised intents.
	Supervisor Supervisor

	writer  *state.Writer
	planner *placement.Planner
	queue   *queue
	timers  timers
	agenda  agenda
	gangs   map[string]gangSearch // by the name of the gang's ad
	long    longSearches

	// now is that of the call in progress, and tick the matching clock at the latest.
	now  time.Time
	tick int64
	// openings counts the changes that may have let a request have more than before.
	openings uint64
	// standingIsRead says that a request that was tried has read its submitter's standing.
	standingIsRead bool
}

// New returns the scheduler of a pool, which from now on observes it.
func New(w *state.Writer, changes Changes) *Scheduler {
	s := &Scheduler{
		Proposer: Proposer{&w.State, changes}, writer: w, planner: placement.NewPlanner(&w.State),
		queue: newQueue(&w.State), timers: newTimers(), agenda: newAgenda(), gangs: map[string]gangSearch{}, openings: 1,
	}
	w.Observe(observer{s})
	return s
}

// The work of one step, in the searcher's units, which come to a few milliseconds.
const (
	stepWork    = 200_000
	requestWork = 200
	// stepSearch is the same for intents, in the steps of a search.
	stepSearch = 2_000
)

// Step negotiates for a bounded amount of work, and reports whether there is more to do.
func (s *Scheduler) Step(now time.Time) (more bool) {
	s.begin(now)
	s.long.bounded = true
	if !s.resumeLongSearch() || !s.tendIntents(stepSearch) {
		return true
	}
	// What has come free should go to the first in the queue, so the cycle starts
	// again. But one that takes many steps must end, or the last would never be tried.
	if s.queue.mayBeServed && (!s.queue.hasReady() || len(s.queue.blocked) < stepWork/requestWork/2) {
		s.queue.unblock(false)
	}
	for tried, start := 0, s.planner.Work(); s.queue.hasReady() && s.planner.Work()-start+tried*requestWork < stepWork; tried++ {
		s.tryNext()
		if s.long.paused != nil {
			return true
		}
	}
	return s.queue.hasReady() || s.queue.mayBeServed || s.intentsDue()
}

// Negotiate runs a whole cycle. In input order, that tries each waiting request
// once. In fair order, it goes on until no waiting request can be granted anything.
func (s *Scheduler) Negotiate(now time.Time) {
	s.begin(now)
	s.long.bounded = false
	s.long.abandon()
	inputOrder := s.State.Policy.InputOrder
	for again := true; again; again = s.queue.mayBeServed && !inputOrder || s.intentsDue() {
		s.tendIntents(math.MaxInt)
		s.queue.unblock(inputOrder)
		for s.queue.hasReady() {
			s.tryNext()
		}
	}
}

func (s *Scheduler) begin(now time.Time) {
	s.Advance(now)
	s.queue.turns.SetTime(now)
}

// noteOpening notes that something has happened which may help whatever waits.
func (s *Scheduler) noteOpening() {
	s.openings++
	s.queue.mayBeServed = len(s.queue.blocked) > 0
}

// setAsideBlamed records the resources that the latest search found too costly.
func (s *Scheduler) setAsideBlamed() {
	for _, b := range s.planner.TakeBlames() {
		if r := s.State.Resource(b.Name); r != nil && r.SetAside == "" {
			s.Changes.SetAsideResource(b.Name, b.Reason)
		}
	}
}
