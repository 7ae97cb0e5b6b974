package schedule

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A blockedClass is requests that failed for the same reasons. When something changes
// that could help, its first member is made ready, as a probe for the rest. If that one is
// served, the next follows. If it fails as before, so would the others. So a cycle costs
// little however many like requests wait.
type blockedClass struct {
	key classKey
	waiter
	// model is the ad of the member that failed first. The others agree with it on all that has been read of it.
	model   *classad.Ad
	members *entrySet
	// first is the least of the members, and probe the one that has been taken out of them and made ready. Either may be nil.
	first, probe *queueEntry
	// wakeLists are those that wait for the probe's outcome before they wake their next class.
	wakeLists []*wakeList
}

type classKey struct {
	subqueue string
	// One of these says what the members have in common.
	like  placement.EquivalenceKey
	gang  *state.GangAd
	alone *queueEntry
	// reads is a hash of what the watchlist has read of the members.
	reads uint64
}

// blockAlike blocks a ready request that has failed, among those that are sure to fare alike.
func (q *queue) blockAlike(r *state.Request, like placement.EquivalenceKey, d placement.Dependence) {
	e, reads := q.entries[r.Row], q.waits.watchlist.Reads()
	if c := e.class; c != nil && c.key.like == like {
		q.block(e, c.key, r.Ad, d)
		return
	}
	key := classKey{subqueue: e.subqueue, like: like, reads: reads.Hash(r.Ad)}
	if c := q.classes[key]; c != nil && !reads.AgreeSince(0, c.model, r.Ad) {
		key = classKey{subqueue: e.subqueue, alone: e}
	}
	q.block(e, key, r.Ad, d)
}

// blockAlone blocks a ready request that has reasons of its own.
func (q *queue) blockAlone(r *state.Request, d placement.Dependence) {
	e := q.entries[r.Row]
	q.block(e, classKey{subqueue: e.subqueue, alone: e}, r.Ad, d)
}

// blockInGang blocks a ready member of a gang. It is the gang that waits for a change, so the class does not.
func (q *queue) blockInGang(r *state.Request, g *state.GangAd) *blockedClass {
	e := q.entries[r.Row]
	return q.block(e, classKey{subqueue: e.subqueue, gang: g}, nil, placement.Dependence{})
}

func (q *queue) block(e *queueEntry, key classKey, ad *classad.Ad, d placement.Dependence) *blockedClass {
	c := e.class
	switch {
	case c != nil && c.key == key:
		q.endProbe(c)
		q.waits.set(&c.waiter, d)
	default:
		q.leaveClass(e) // if it was the probe, it no longer stands for the rest
		if c = q.classes[key]; c == nil {
			c = &blockedClass{key: key, model: ad, members: newEntrySet()}
			c.class, q.classes[key] = c, c
			q.waits.set(&c.waiter, d)
		} else {
			q.waits.extend(&c.waiter, d)
		}
	}
	q.leaveSubqueue(e)
	e.class = c
	c.members.Load(e)
	c.first, _ = c.members.Min()
	return c
}

func (q *queue) leaveClass(e *queueEntry) {
	c := e.class
	if c == nil {
		return
	}
	e.class = nil
	if c.probe == e {
		q.endProbe(c)
		q.startProbe(c)
	} else {
		c.members.Delete(e)
		c.first, _ = c.members.Min()
	}
	if c.first == nil && c.probe == nil {
		q.waits.clear(&c.waiter)
		delete(q.classes, c.key)
	}
}

// startProbe makes the first member of a class ready, unless the class has a probe already.
func (q *queue) startProbe(c *blockedClass) {
	if c.probe == nil && c.first != nil {
		c.probe, _ = c.members.PopMin()
		c.first, _ = c.members.Min()
		q.makeReady(c.probe)
	}
}

func (q *queue) endProbe(c *blockedClass) {
	c.probe = nil
	q.waits.resumable, c.wakeLists = append(q.waits.resumable, c.wakeLists...), nil
}

// retryWhere makes ready the blocked members that pass a test.
func (q *queue) retryWhere(test func(c *blockedClass, member *state.Request) bool) {
	var chosen []*state.Request
	for _, c := range q.classes {
		for e := range c.members.Scan {
			if r := q.state.RequestAt(e.row); test(c, r) {
				chosen = append(chosen, r)
			}
		}
	}
	for _, r := range chosen {
		q.retry(r)
	}
}
