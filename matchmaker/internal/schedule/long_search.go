package schedule

import (
	"context"
	"iter"
	"runtime"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
)

// A search for a gang or an intent may take seconds, and a step must not. So one that
// proves long is started again on a snapshot, as a coroutine of which each step runs a
// part. Commands go on between the steps. Nothing else is negotiated meanwhile, which keeps the order.

const (
	// longSearch is how many of a search's steps make it long. That is some 20 ms.
	longSearch = 20_000
	// searchSlice is how many of them it takes each time that it is resumed.
	searchSlice = 4_000
	// A long search that came to nothing is not repeated for retryFactor times as long as it took.
	retryFactor = 10
)

type longSearches struct {
	// bounded says that the call in progress must return soon.
	bounded bool
	readers *placement.Readers
	paused  *pausedSearch
}

type pausedSearch struct {
	// waiter is the gang or the intent that it is for, and woken says that something has since happened that may help that.
	waiter *waiter
	woken  bool
	// resume reports whether there is more to do.
	resume  func() (struct{}, bool)
	stop    func()
	finish  func()
	cleanup runtime.Cleanup
}

// search runs some work, which may only read its planner, and gives the result to finish.
// If the work is long, that happens in a later step, and outdated says whether the state has
// changed or the waiter has been woken since. The clock may have moved in either case.
//
// The work must not refer to the scheduler, or a pool that is dropped would never be collected.
func search[Result placement.Resolution | repairPlan](s *Scheduler, w *waiter, work func(*placement.Planner) Result, finish func(found Result, outdated bool)) {
	taken := 0
	s.planner.Proceed = func(steps int) bool {
		taken += steps
		return !s.long.bounded || taken < longSearch
	}
	found := work(s.planner)
	s.planner.Proceed = nil
	w.searchedLong = s.long.bounded && taken >= longSearch
	if !w.searchedLong {
		finish(found, false)
		return
	}
	s.setAsideBlamed()
	if s.long.readers == nil {
		s.long.readers = placement.NewReaders()
	}
	readers, snapshot, now := s.long.readers, s.writer.Snapshot(), s.now
	paused := &pausedSearch{waiter: w}
	paused.finish = func() { finish(found, s.State.Version != snapshot.Version || paused.woken) }
	paused.resume, paused.stop = iter.Pull(func(pause func(struct{}) bool) {
		// Its only error is that of the context.
		_ = readers.Ask(context.Background(), snapshot, now, func(p *placement.Planner) {
			p.Proceed = inSlices(pause)
			found = work(p)
		})
	})
	paused.cleanup = runtime.AddCleanup(s, func(stop func()) { stop() }, paused.stop)
	s.long.paused = paused
}

// inSlices returns a [placement.Planner.Proceed] that pauses after each slice.
func inSlices(pause func(struct{}) bool) func(steps int) bool {
	taken, stopped := 0, false
	return func(steps int) bool {
		taken += steps
		if taken >= searchSlice && !stopped {
			taken, stopped = 0, !pause(struct{}{})
		}
		return !stopped
	}
}

// resumeLongSearch goes on with the search that is paused, if there is one, and reports whether none is left.
func (s *Scheduler) resumeLongSearch() bool {
	paused := s.long.paused
	if paused == nil {
		return true
	}
	if _, more := paused.resume(); more {
		return false
	}
	s.long.abandon()
	paused.finish()
	s.setAsideBlamed()
	return true
}

// abandon drops the search that is paused. What it was for is still in the queue or on the agenda.
func (l *longSearches) abandon() {
	if l.paused != nil {
		l.paused.cleanup.Stop()
		l.paused.stop()
		l.paused = nil
	}
}

// abandonFor drops the search for a waiter that has gone, so that nothing else waits for it to end.
func (l *longSearches) abandonFor(w *waiter) {
	if l.paused != nil && l.paused.waiter == w {
		l.abandon()
	}
}

// noteWoken tells a waiter's paused search of what its snapshot cannot show, such as the end of a back-off.
func (l *longSearches) noteWoken(w *waiter) {
	if l.paused != nil && l.paused.waiter == w {
		l.paused.woken = true
	}
}

// retryTime returns when a search of so many steps may be repeated.
func (s *Scheduler) retryTime(steps int) time.Time {
	if steps < longSearch {
		return time.Time{}
	}
	return s.now.Add(retryFactor * time.Duration(steps) * time.Microsecond)
}
