package server

import (
	"container/heap"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

// leases holds the deadline of each ad that has a TTL. It reads the monotonic
// clock, so setting the machine's time expires nothing.
type leases struct {
	byID   map[matchmaker.ID]*lease
	byTime leaseHeap
}

type lease struct {
	id       matchmaker.ID
	ttl      time.Duration
	deadline time.Time
	position int
}

func newLeases() leases { return leases{byID: map[matchmaker.ID]*lease{}} }

// set starts a lease, or with no TTL drops it.
func (ls *leases) set(id matchmaker.ID, ttl time.Duration) {
	if old := ls.byID[id]; old != nil {
		heap.Remove(&ls.byTime, old.position)
		delete(ls.byID, id)
	}
	if ttl > 0 {
		ls.byID[id] = &lease{id: id, ttl: ttl, deadline: time.Now().Add(ttl)}
		heap.Push(&ls.byTime, ls.byID[id])
	}
}

func (ls *leases) renew(id matchmaker.ID) {
	if l := ls.byID[id]; l != nil {
		l.deadline = time.Now().Add(l.ttl)
		heap.Fix(&ls.byTime, l.position)
	}
}

// restart starts every lease afresh.
func (ls *leases) restart() {
	now := time.Now()
	for _, l := range ls.byTime {
		l.deadline = now.Add(l.ttl)
	}
	heap.Init(&ls.byTime)
}

// extend gives back time in which no lease could be renewed.
func (ls *leases) extend(by time.Duration) {
	for _, l := range ls.byTime {
		l.deadline = l.deadline.Add(by)
	}
}

// first returns the lease that runs out next, or nil.
func (ls *leases) first() *lease {
	if len(ls.byTime) == 0 {
		return nil
	}
	return ls.byTime[0]
}

type leaseHeap []*lease

func (h leaseHeap) Len() int           { return len(h) }
func (h leaseHeap) Less(i, j int) bool { return h[i].deadline.Before(h[j].deadline) }

func (h leaseHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].position, h[j].position = i, j
}

func (h *leaseHeap) Push(l any) {
	l.(*lease).position = len(*h)
	*h = append(*h, l.(*lease))
}

func (h *leaseHeap) Pop() any {
	last := len(*h) - 1
	l := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return l
}
