package schedule

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A blockedClass is requests that failed for the same reasons. When something changes
// that could help, its first member is put on trial: it is made ready. If that one is
// served, the next follows. If it fails as before, so would the others. So a cycle costs
// little however many like requests wait.
type blockedClass struct {
	key classKey
	waiter
	// model is the ad of the member that failed first. The others agree with it on all that has been read of it.
	model   *classad.Ad
	members *jobSet
	// first is the least of the members, and onTrial the one that has been taken out of them and made ready. Either may be nil.
	first, onTrial *job
	// shortlists are those that wait for the trial to end before they put their next class on trial.
	shortlists []*shortlist
}

type classKey struct {
	line string
	// One of these says what the members have in common.
	like  placement.Likeness
	gang  *state.GangAd
	alone *job
	// reads is a hash of what the watchlist has read of the members.
	reads uint64
}

// blockAlike blocks a ready request that has failed, among those that are sure to fare alike.
func (q *queue) blockAlike(r *state.Request, like placement.Likeness, d placement.Dependence) {
	j, reads := q.jobs[r.Row], q.waits.watchlist.Reads()
	if c := j.class; c != nil && c.key.like == like {
		q.block(j, c.key, r.Ad, d)
		return
	}
	key := classKey{line: j.line, like: like, reads: reads.Hash(r.Ad)}
	if c := q.classes[key]; c != nil && !reads.AgreeSince(0, c.model, r.Ad) {
		key = classKey{line: j.line, alone: j}
	}
	q.block(j, key, r.Ad, d)
}

// blockAlone blocks a ready request that has reasons of its own.
func (q *queue) blockAlone(r *state.Request, d placement.Dependence) {
	j := q.jobs[r.Row]
	q.block(j, classKey{line: j.line, alone: j}, r.Ad, d)
}

// blockInGang blocks a ready member of a gang. It is the gang that waits for a change, so the class does not.
func (q *queue) blockInGang(r *state.Request, g *state.GangAd) *blockedClass {
	j := q.jobs[r.Row]
	return q.block(j, classKey{line: j.line, gang: g}, nil, placement.Dependence{})
}

func (q *queue) block(j *job, key classKey, ad *classad.Ad, d placement.Dependence) *blockedClass {
	c := j.class
	switch {
	case c != nil && c.key == key:
		q.endTrial(c)
		q.waits.set(&c.waiter, d)
	default:
		q.leaveClass(j) // if it was on trial, it no longer speaks for the rest
		if c = q.classes[key]; c == nil {
			c = &blockedClass{key: key, model: ad, members: newJobSet()}
			c.class, q.classes[key] = c, c
			q.waits.set(&c.waiter, d)
		} else {
			q.waits.extend(&c.waiter, d)
		}
	}
	q.leaveLine(j)
	j.class = c
	c.members.Load(j)
	c.first, _ = c.members.Min()
	return c
}

func (q *queue) leaveClass(j *job) {
	c := j.class
	if c == nil {
		return
	}
	j.class = nil
	if c.onTrial == j {
		q.endTrial(c)
		q.startTrial(c)
	} else {
		c.members.Delete(j)
		c.first, _ = c.members.Min()
	}
	if c.first == nil && c.onTrial == nil {
		q.waits.clear(&c.waiter)
		delete(q.classes, c.key)
	}
}

// startTrial makes the first member of a class ready, unless one is on trial already.
func (q *queue) startTrial(c *blockedClass) {
	if c.onTrial == nil && c.first != nil {
		c.onTrial, _ = c.members.PopMin()
		c.first, _ = c.members.Min()
		q.makeReady(c.onTrial)
	}
}

func (q *queue) endTrial(c *blockedClass) {
	c.onTrial = nil
	q.waits.resumable, c.shortlists = append(q.waits.resumable, c.shortlists...), nil
}

// retryWhere makes ready the blocked members that pass a test.
func (q *queue) retryWhere(test func(c *blockedClass, member *state.Request) bool) {
	var chosen []*state.Request
	for _, c := range q.classes {
		for j := range c.members.Scan {
			if r := q.state.RequestAt(j.row); test(c, r) {
				chosen = append(chosen, r)
			}
		}
	}
	for _, r := range chosen {
		q.retry(r)
	}
}
