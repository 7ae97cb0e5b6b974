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

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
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
	gangs   map[string]*gangSearch // by the name of the gang's ad
	long    longSearches
	// unsettled names the jobs that may have too few claims to go on, or nothing left to run.
	unsettled btree.Set[string]

	// These take the scheduler from a change to what it may have helped.
	waits    *waits
	pending  pendingChanges
	openings map[openingKey]*opening
	rounds   roomRounds

	// now is that of the call in progress, and tick the matching clock at the latest.
	now  time.Time
	tick int64
}

// New returns the scheduler of a pool, which from now on observes it.
func New(w *state.Writer, changes Changes) *Scheduler {
	s := &Scheduler{
		Proposer: Proposer{&w.State, changes}, writer: w, planner: placement.NewPlanner(&w.State),
		timers: newTimers(), agenda: newAgenda(), gangs: map[string]*gangSearch{},
		waits: newWaits(), pending: pendingChanges{blockers: map[share.BlockerKey]bool{}}, openings: map[openingKey]*opening{},
	}
	s.queue = newQueue(&w.State, s.waits)
	w.Observe(observer{s})
	s.noteRoomForReservations()
	return s
}

// The work of one step, in the searcher's units, which come to a few milliseconds.
const (
	stepWork    = 200_000
	requestWork = 200
	// wakeWork is more, since no request is tried until every change has been looked into.
	wakeWork = 10 * stepWork
	// stepSearch is the same for intents, in the steps of a search.
	stepSearch = 2_000
)

// Step negotiates for a bounded amount of work, and reports whether there is more to do.
func (s *Scheduler) Step(now time.Time) (more bool) {
	s.begin(now)
	s.long.bounded = true
	if !s.resumeLongSearch() || !s.retryReservations() || !s.wakeAffected(wakeWork) || !s.processIntents(stepSearch) {
		return true
	}
	work := func() int { return s.planner.Work() + s.waits.watchlist.Work() }
	for tried, start := 0, work(); work()-start+tried*requestWork < stepWork; tried++ {
		if !s.retryReservations() || !s.wakeAffected(wakeWork) || !s.hasTurns() {
			break
		}
		start -= s.tryNext() * (stepWork / stepSearch)
		if s.long.paused != nil {
			return true
		}
	}
	return s.queue.hasReady() || s.hasPendingChanges() || s.intentsDue()
}

// Negotiate runs a whole cycle. In input order, that tries each waiting request
// once. In fair order, it goes on until no waiting request can be granted anything.
func (s *Scheduler) Negotiate(now time.Time) {
	s.begin(now)
	s.long.bounded, s.rounds.notBefore = false, time.Time{}
	s.long.abandon()
	inputOrder := s.State.Policy.InputOrder
	for again := true; again; again = s.hasPendingChanges() && !inputOrder || s.intentsDue() {
		s.retryReservations()
		s.wakeAffected(math.MaxInt)
		s.processIntents(math.MaxInt)
		if inputOrder {
			s.queue.retryWhere(func(*blockedClass, *state.Request) bool { return true })
		}
		for s.hasTurns() {
			s.tryNext()
			s.retryReservations()
			if !inputOrder && s.queue.hasReady() {
				s.wakeAffected(math.MaxInt)
			}
		}
		if inputOrder && len(s.agenda.items) > 0 {
			s.wakeAffected(math.MaxInt) // to see whether an intent is due
		}
	}
}

func (s *Scheduler) begin(now time.Time) {
	s.Advance(now)
	s.queue.turns.SetTime(now)
	s.settleJobs()
}

// setAsideBlamed records the resources that the latest search found too costly.
func (s *Scheduler) setAsideBlamed() {
	for _, b := range s.planner.TakeBlames() {
		if r := s.State.Resource(b.Name); r != nil && r.SetAside == "" {
			s.Changes.SetAsideResource(b.Name, b.Reason)
		}
	}
}
