package schedule

import (
	"maps"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// pendingChanges are the changes whose waiters have yet to be woken.
type pendingChanges struct {
	// resources and blockers are looked into before the next request is tried, so that they go to the first in order.
	resources rowSet
	blockers  map[share.BlockerKey]bool
	// reservations says that those who have one must be tried again, and spareReservation those who want one.
	reservations, spareReservation bool

	// The rest wait until no request is ready, as they seldom help, and come with nearly every grant or tick.

	// carved holds the resources that have one more claim. What is left may match a request that the whole did not, as with Memory =?= 4096.
	carved rowSet
	// standing says that an account has changed, and tick that the clock has moved.
	standing, tick bool
	// tickInProgress says that the requests which the last tick made ready have not all been tried.
	tickInProgress bool

	// timed holds the resources for which the watchlist's answer holds only until the next tick.
	timed rowSet
}

// A rowSet keeps the order in which rows were added, so that the same changes are always looked into alike.
type rowSet struct {
	rows []index.Row
	has  []bool
}

func (s *rowSet) add(row index.Row) {
	if more := int(row) + 1 - len(s.has); more > 0 {
		s.has = append(s.has, make([]bool, more)...)
	}
	if !s.has[row] {
		s.rows, s.has[row] = append(s.rows, row), true
	}
}

func (s *rowSet) pop() index.Row {
	row := s.rows[0]
	s.rows, s.has[row] = s.rows[1:], false
	return row
}

func (s *rowSet) moveTo(other *rowSet) {
	for len(s.rows) > 0 {
		other.add(s.pop())
	}
}

// hasPendingChanges reports whether there is a change that may wake a waiter.
func (s *Scheduler) hasPendingChanges() bool {
	n := &s.pending
	return len(n.resources.rows)+len(n.carved.rows)+len(n.blockers)+len(s.waits.resumable) > 0 || n.standing || n.tick ||
		n.reservations || n.spareReservation || s.roomRoundDue()
}

// manyResources is how many changed resources may be more work to look into than to try every waiter.
const manyResources = 64

// wakeAffected makes ready whatever the pending changes may have helped. It reports false if it has
// stopped after so much of the watchlist's work, with more to do.
func (s *Scheduler) wakeAffected(work int) bool {
	n := &s.pending
	s.wakeForTime()
	if !s.queue.hasReady() {
		n.carved.moveTo(&n.resources)
		if n.standing {
			n.standing = false
			s.wakeAll(s.waits.onStanding)
		}
	}
	if count := len(n.resources.rows); count > manyResources && count >= s.waits.watchlist.Len() {
		n.resources = rowSet{}
		s.wakeAll(s.waits.onResources)
		s.wakeAll(s.waits.onAnyResource)
	}
	for start := s.waits.watchlist.Work(); len(n.resources.rows) > 0; {
		if s.waits.watchlist.Work()-start > work {
			return false
		}
		s.wakeForResource(n.resources.pop())
	}
	if len(n.blockers) > 0 {
		for _, blocker := range slices.SortedFunc(maps.Keys(n.blockers), share.BlockerKey.Compare) {
			s.open(openingKey{-1, blocker}, slices.Collect(maps.Keys(s.waits.onBlocker[blocker])))
		}
		clear(n.blockers)
	}
	if n.spareReservation {
		n.spareReservation = false
		if s.reservationAvailable() {
			s.open(reservationKey, slices.Collect(maps.Keys(s.waits.onReservation)))
		}
	}
	for _, l := range s.waits.resumable {
		s.resume(l)
	}
	s.waits.resumable = nil
	s.wakeForRoom()
	return true
}

// wakeForTime tries again what read the clock. A cycle that takes longer than a tick must
// end before the next begins, or the last in the queue would never be tried.
func (s *Scheduler) wakeForTime() {
	n := &s.pending
	n.tickInProgress = n.tickInProgress && s.queue.hasReady()
	if n.tick && !n.tickInProgress {
		n.tick, n.tickInProgress = false, true
		s.wakeAll(s.waits.onClock)
		n.timed.moveTo(&n.resources)
	}
}

// wakeForResource wakes the waiters that a changed resource could serve.
func (s *Scheduler) wakeForResource(row index.Row) {
	r, key := s.State.ResourceAt(row), openingKey{row: row}
	if r == nil || !r.Free() || r.SetAside != "" || s.waits.empty() {
		s.close(key)
		return
	}
	s.wakeAll(s.waits.onAnyResource)
	// An intent may move its own claims, so it can have more of this resource than is left.
	for name := range s.writer.IntentsOn(r.Name) {
		if item := s.agenda.items[name]; len(item.rows) > 0 {
			s.wake(&item.waiter)
		}
	}
	known := s.waits.watchlist.Reads().Len()
	waiters, timed := s.waits.watchlist.Served(r, s.tick)
	if timed {
		s.pending.timed.add(row)
	}
	if reads := s.waits.watchlist.Reads(); reads.Len() > known {
		// The answer for a class's model is not that for a member which differs in what has now been read.
		s.queue.retryWhere(func(c *blockedClass, member *state.Request) bool {
			return c.model != nil && !reads.AgreeSince(known, c.model, member.Ad)
		})
		waiters = slices.DeleteFunc(waiters, func(w *waiter) bool { return len(w.rows) == 0 })
	}
	s.open(key, waiters)
}

func (s *Scheduler) wakeAll(set waiterSet) {
	for w := range set {
		s.wake(w)
	}
}

func (s *Scheduler) wake(w *waiter) {
	switch {
	case w.class != nil:
		s.queue.startProbe(w.class)
	case w.gang != nil:
		s.wakeGang(w.gang)
	default:
		s.wakeIntent(w.intent)
	}
}

// Whether a request can preempt or drain depends on every claim that it matches, and on
// priorities that move all the time. So those that may are tried again together, in a round.
// A round that was costly puts off the next, and a quick test spares most of them any search.
type roomRounds struct {
	// wanted says that something has changed since the last round began.
	wanted    bool
	notBefore time.Time
	// inProgress says that the requests which it made ready may not all have been tried.
	inProgress bool
	// work is what the searches for room have taken since then, in the searcher's units.
	work int
}

const (
	// A round of more than cheapRound work is followed by a pause of roundPause for each unit. That is some twenty times as long.
	cheapRound = 20_000
	roundPause = time.Microsecond
)

func (s *Scheduler) roomRoundDue() bool {
	return s.rounds.wanted && len(s.waits.onRoom) > 0 && !s.now.Before(s.rounds.notBefore)
}

func (s *Scheduler) wakeForRoom() {
	r := &s.rounds
	if !s.roomRoundDue() || r.inProgress && s.queue.hasReady() {
		return
	}
	if r.work > cheapRound && s.long.bounded {
		r.notBefore, r.work = s.now.Add(time.Duration(r.work)*roundPause), 0
		s.timers.add(timer{at: r.notBefore, kind: roundTimer})
		return
	}
	r.wanted, r.inProgress, r.work = false, true, 0
	for submitter, set := range s.waits.onRoom {
		mayPreempt := s.planner.MayPreempt(submitter)
		if !mayPreempt && s.State.Policy.Drain.After == 0 && s.State.Books.Account(submitter).Promised == 0 {
			continue
		}
		for w := range set {
			if mayPreempt || w.class == nil || w.class.key.like.Remaining == 0 || w.class.key.like.Starving {
				s.wake(w)
			}
		}
	}
}
