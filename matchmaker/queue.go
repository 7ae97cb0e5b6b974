package matchmaker

import (
	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A queue holds the waiting requests. Those that are ready have yet to be tried.
// The rest are parked, in lots whose members all failed for the same reasons.
//
// When something happens that could help, each lot sends out its first member as
// a scout. If the scout is served, the next follows. If it fails as before, so
// would the others. A cycle thus costs little however many like requests wait.
type queue struct {
	order  Order
	shares *share.Tree
	ready  map[string]*line // by submitter; in input order there is one line
	lots   map[likeness]*lot
	// stirred says that something has happened since the lots last sent out scouts.
	stirred bool
	// stirs counts those happenings, for the gangs and intents that wait on them.
	stirs uint64
	// failures spares a request the search that one like it has just made in vain.
	// It is emptied by any change to resources, claims or accounts.
	failures map[failure]Reason
}

// A failure is a search for a claim, or with a whole class for victims, at one time of the clock.
type failure struct {
	likeness
	clock int64
}

type line = btree.BTreeG[*request]

func newLine() *line { return btree.NewBTreeGOptions((*request).before, btree.Options{NoLocks: true}) }

// A likeness is what requests must share to be sure of faring alike.
type likeness struct {
	submitter   string
	left, whole index.Class // zero for requests with reasons of their own
	starving    bool
}

type lot struct {
	likeness
	members *line
	scout   *request
}

// A place is where a request is in the queue.
type place struct {
	jobOrder
	ready bool
	lot   *lot // that it is parked in, or is the scout of
}

func newQueue(order Order, shares *share.Tree) queue {
	return queue{stirs: 1, order: order, shares: shares, ready: map[string]*line{}, lots: map[likeness]*lot{}, failures: map[failure]Reason{}}
}

func (q *queue) stir() {
	q.stirred, q.stirs = len(q.lots) > 0, q.stirs+1
	q.forgetFailures()
}

func (q *queue) forgetFailures() {
	if len(q.failures) > 0 {
		q.failures = map[failure]Reason{}
	}
}

// maxFailures bounds the memory of a pool that is asked much and never changes.
const maxFailures = 1 << 16

// unlessFailed returns the reason that a request like this one has just failed for,
// or else searches. The likeness is taken again afterwards, as a search may refine it.
func (q *queue) unlessFailed(r *request, like func() failure, search func() Reason) Reason {
	if r.holds != nil || len(r.backOffs) > 0 {
		return search()
	}
	if len(q.failures) > 0 {
		if reason, failed := q.failures[like()]; failed {
			return reason
		}
	}
	reason := search()
	if len(q.failures) == maxFailures {
		q.forgetFailures()
	}
	if reason.Kind != 0 && r.costly() == "" {
		q.failures[like()] = reason
	}
	return reason
}

func (q *queue) lineName(r *request) string {
	if q.order == OrderInput {
		return ""
	}
	return r.submitter
}

// add makes a request ready.
func (q *queue) add(r *request) {
	name := q.lineName(r)
	l := q.ready[name]
	if l == nil {
		l = newLine()
		q.ready[name] = l
		if q.order == OrderFair {
			q.shares.SetWaiting(q.shares.Account(name), true)
		}
	}
	l.Load(r)
	r.ready = true
}

func (q *queue) leaveLine(r *request) {
	name := q.lineName(r)
	l := q.ready[name]
	if first, _ := l.Min(); first == r {
		l.PopMin()
	} else {
		l.Delete(r)
	}
	if r.ready = false; l.Len() == 0 {
		delete(q.ready, name)
		if q.order == OrderFair {
			q.shares.SetWaiting(q.shares.Account(name), false)
		}
	}
}

// remove takes a request out, wherever it is.
func (q *queue) remove(r *request) {
	if l := r.lot; l != nil {
		r.lot = nil
		if l.scout == r {
			q.sendScout(l)
		} else if l.members.Delete(r); l.members.Len() == 0 && l.scout == nil {
			delete(q.lots, l.likeness)
		}
	}
	if r.ready {
		q.leaveLine(r)
	}
}

func (q *queue) sendScout(l *lot) {
	var ok bool
	if l.scout, ok = l.members.PopMin(); ok {
		q.add(l.scout)
	} else {
		delete(q.lots, l.likeness)
	}
}

// next returns the ready request whose turn it is. There must be one.
func (q *queue) next() *request {
	name := ""
	if q.order == OrderFair {
		name = q.shares.Next().Name
	}
	r, _ := q.ready[name].Min()
	return r
}

// park puts a ready request that has failed among those like it.
func (q *queue) park(r *request, like likeness) {
	if l := r.lot; l != nil && l.likeness == like && like.left != 0 {
		l.scout = nil
	} else {
		q.remove(r) // if it was a scout, it no longer speaks for the rest
	}
	if r.ready {
		q.leaveLine(r)
	}
	if r.lot = q.lots[like]; r.lot == nil {
		r.lot = &lot{likeness: like, members: newLine()}
		q.lots[like] = r.lot
	}
	r.lot.members.Load(r)
}

// wake has each lot send a scout. With everyone, or where a lot's members have
// nothing in common, it makes them all ready.
func (q *queue) wake(everyone bool) {
	q.stirred = false
	for like, l := range q.lots {
		if !everyone && like.left != 0 {
			if l.scout == nil {
				q.sendScout(l)
			}
			continue
		}
		if l.scout != nil {
			l.scout.lot = nil
		}
		l.members.Scan(func(r *request) bool {
			r.lot = nil
			q.add(r)
			return true
		})
		delete(q.lots, like)
	}
}
