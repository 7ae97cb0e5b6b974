// Package lease keeps the deadlines of ads that have a TTL.
//
// Deadlines are not stored, so a renewal is no write and waits for nothing. They are on
// the monotonic clock, so setting the machine's time expires nothing.
package lease

import (
	"container/heap"
	"context"
	"sync"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

// Stall is how long the server must be unable to answer before leases get that time back.
const Stall = time.Second

// A Table holds the deadline of each ad that has a TTL. It is safe for concurrent use,
// and the zero Table is empty.
type Table struct {
	mu     sync.Mutex
	byID   map[matchmaker.ID]*lease
	byTime leaseHeap
	// lastRunning is when the process was last seen to run. It is zero unless
	// [Table.WatchForPauses] is running.
	lastRunning time.Time
}

type lease struct {
	id       matchmaker.ID
	ttl      time.Duration
	deadline time.Time
	position int // in the heap
}

// Restart replaces all leases with new ones for the ads of a pool.
func (t *Table) Restart(pool *matchmaker.View) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byID, t.byTime = nil, nil
	for _, kind := range []matchmaker.Kind{matchmaker.Resource, matchmaker.Request} {
		for e := range pool.Entries(kind, "") {
			t.set(e.ID, e.TTL)
		}
	}
}

// Apply starts or drops the lease of an ad that a committed change adds, replaces or removes.
func (t *Table) Apply(change matchmaker.Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch c := change.(type) {
	case matchmaker.Advertised:
		t.set(c.Entry.ID, c.Entry.TTL)
	case matchmaker.Removed:
		t.set(c.ID, 0)
	}
}

// set starts a lease, or with no TTL drops it.
func (t *Table) set(id matchmaker.ID, ttl time.Duration) {
	if old := t.byID[id]; old != nil {
		heap.Remove(&t.byTime, old.position)
		delete(t.byID, id)
	}
	if ttl <= 0 {
		return
	}
	if t.byID == nil {
		t.byID = map[matchmaker.ID]*lease{}
	}
	t.byID[id] = &lease{id: id, ttl: ttl, deadline: time.Now().Add(ttl)}
	heap.Push(&t.byTime, t.byID[id])
}

// Renew gives a lease its whole TTL again. It reports false if the ad has no lease,
// as when [Table.TakeExpired] has returned it.
func (t *Table) Renew(id matchmaker.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.byID[id]
	if l == nil {
		return false
	}
	l.deadline = time.Now().Add(l.ttl)
	heap.Fix(&t.byTime, l.position)
	return true
}

// NextDeadline returns when the next lease runs out, or false if there are no leases.
func (t *Table) NextDeadline() (time.Time, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.byTime) == 0 {
		return time.Time{}, false
	}
	return t.byTime[0].deadline, true
}

// TakeExpired drops a lease that has run out and returns its ad, or false if none has.
func (t *Table) TakeExpired() (matchmaker.ID, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	t.checkForPause(now)
	if len(t.byTime) == 0 || t.byTime[0].deadline.After(now) {
		return matchmaker.ID{}, false
	}
	id := t.byTime[0].id
	t.set(id, 0)
	return id, true
}

// Extend gives back time in which callers could not renew. No lease gets more than its TTL.
func (t *Table) Extend(by time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.extend(by)
}

func (t *Table) extend(by time.Duration) {
	now := time.Now()
	for _, l := range t.byTime {
		l.deadline = now.Add(min(l.deadline.Sub(now)+by, l.ttl))
	}
	heap.Init(&t.byTime)
}

// WatchForPauses extends the leases whenever the whole process has been stopped for
// longer than [Stall], as a frozen virtual machine is. It returns when the context ends.
func (t *Table) WatchForPauses(ctx context.Context) {
	ticker := time.NewTicker(Stall / 4)
	defer ticker.Stop()
	for ctx.Err() == nil {
		t.mu.Lock()
		now := time.Now()
		t.checkForPause(now)
		t.lastRunning = now
		t.mu.Unlock()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastRunning = time.Time{}
}

func (t *Table) checkForPause(now time.Time) {
	if pause := now.Sub(t.lastRunning); !t.lastRunning.IsZero() && pause > Stall {
		t.extend(pause)
		t.lastRunning = now
	}
}
