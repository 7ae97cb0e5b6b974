package schedule

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A queue holds the waiting requests. Those that are ready have yet to be tried, and
// wait in subqueues. The rest have failed, and are blocked until something changes that could help.
type queue struct {
	state   *state.State
	turns   *share.Turns
	entries []*queueEntry // by the request's row
	// subqueues holds the ready requests by submitter. In input order there is one subqueue, with no name.
	subqueues map[string]*entrySet
	classes   map[classKey]*blockedClass
	waits     *waits
	// now is the scheduler's latest time.
	now time.Time
}

// A queueEntry is a request in the queue.
type queueEntry struct {
	requestOrder
	row      index.Row
	ready    bool
	subqueue string
	// class is the one that it is blocked in, or is the probe of.
	class *blockedClass
}

type entrySet = btree.BTreeG[*queueEntry]

func newEntrySet() *entrySet {
	return btree.NewBTreeGOptions((*queueEntry).before, btree.Options{NoLocks: true})
}

func newQueue(s *state.State, w *waits) *queue {
	return &queue{state: s, turns: share.NewTurns(&s.Books), subqueues: map[string]*entrySet{}, classes: map[classKey]*blockedClass{}, waits: w}
}

func (q *queue) hasReady() bool { return len(q.subqueues) > 0 }

// put has a request tried in its turn, if there is anything to decide about it.
func (q *queue) put(r *state.Request) {
	q.remove(r)
	if !r.Waits() && r.Holds == "" {
		return
	}
	e := &queueEntry{row: r.Row, requestOrder: requestOrder{place: r.Place}}
	if !q.state.Policy.InputOrder {
		e.subqueue, e.requestOrder = r.Submitter, requestOrderOf(r)
	}
	e.rankBy(q.state.Policy, r, q.now)
	for len(q.entries) <= int(r.Row) {
		q.entries = append(q.entries, nil)
	}
	q.entries[r.Row] = e
	q.makeReady(e)
}

// retry has a request tried again if it is blocked.
func (q *queue) retry(r *state.Request) {
	if e := q.entryAt(r.Row); e != nil && !e.ready {
		q.leaveClass(e)
		q.makeReady(e)
	}
}

// remove takes a request out, wherever it is.
func (q *queue) remove(r *state.Request) {
	if e := q.entryAt(r.Row); e != nil {
		q.leaveClass(e)
		q.leaveSubqueue(e)
		q.entries[r.Row] = nil
	}
}

func (q *queue) entryAt(row index.Row) *queueEntry {
	if int(row) < len(q.entries) {
		return q.entries[row]
	}
	return nil
}

func (q *queue) makeReady(e *queueEntry) {
	subqueue := q.subqueues[e.subqueue]
	if subqueue == nil {
		subqueue = newEntrySet()
		q.subqueues[e.subqueue] = subqueue
		if !q.state.Policy.InputOrder {
			q.turns.Add(e.subqueue)
		}
	}
	subqueue.Load(e)
	e.ready = true
}

func (q *queue) leaveSubqueue(e *queueEntry) {
	if !e.ready {
		return
	}
	subqueue := q.subqueues[e.subqueue]
	if first, _ := subqueue.Min(); first == e {
		subqueue.PopMin()
	} else {
		subqueue.Delete(e)
	}
	e.ready = false
	if subqueue.Len() == 0 {
		delete(q.subqueues, e.subqueue)
		if !q.state.Policy.InputOrder {
			q.turns.Remove(e.subqueue)
		}
	}
}

// next returns the ready request whose turn it is. There must be one.
func (q *queue) next() *state.Request {
	subqueue := ""
	if !q.state.Policy.InputOrder {
		subqueue = q.turns.Next()
	}
	e, _ := q.subqueues[subqueue].Min()
	return q.state.RequestAt(e.row)
}
