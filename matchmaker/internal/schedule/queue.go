package schedule

import (
	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A queue holds the waiting requests. Those that are ready have yet to be tried.
// The rest are blocked, in classes whose members all failed for the same reasons.
//
// When something happens that could help, the first member of each class is made
// ready. If it is served, the next follows. If it fails as before, so would the
// others. A cycle thus costs little however many like requests wait.
type queue struct {
	inputOrder bool
	turns      *share.Turns
	jobs       []*job             // by the request's row
	ready      map[string]*jobSet // by submitter; in input order there is one, with no name
	blocked    map[placement.Likeness]*blockedClass
	// mayBeServed says that something has happened since the blocked classes were last tried.
	mayBeServed bool
}

// A job is a request in the queue.
type job struct {
	jobOrder
	row   index.Row
	ready bool
	// line is the name of the set that it is in while it is ready.
	line string
	// class is the one that it is blocked in, or is being tried for.
	class *blockedClass
}

type jobSet = btree.BTreeG[*job]

func newJobSet() *jobSet { return btree.NewBTreeGOptions((*job).before, btree.Options{NoLocks: true}) }

type blockedClass struct {
	// The zero Likeness is that of the requests that have nothing in common.
	placement.Likeness
	members *jobSet
	// onTrial is the member that has been made ready, or nil.
	onTrial *job
}

func newQueue(s *state.State) *queue {
	return &queue{
		inputOrder: s.Policy.InputOrder, turns: share.NewTurns(&s.Books),
		ready: map[string]*jobSet{}, blocked: map[placement.Likeness]*blockedClass{},
	}
}

func (q *queue) hasReady() bool { return len(q.ready) > 0 }

// put has a request tried in its turn, if there is anything to decide about it.
func (q *queue) put(r *state.Request) {
	q.remove(r)
	if !r.Waits() && r.Holds == "" {
		return
	}
	j := &job{row: r.Row, jobOrder: jobOrder{place: r.Place}}
	if !q.inputOrder {
		j.line, j.jobOrder = r.Submitter, jobOrderOf(r)
	}
	for len(q.jobs) <= int(r.Row) {
		q.jobs = append(q.jobs, nil)
	}
	q.jobs[r.Row] = j
	q.makeReady(j)
}

// remove takes a request out, wherever it is.
func (q *queue) remove(r *state.Request) {
	if int(r.Row) < len(q.jobs) && q.jobs[r.Row] != nil {
		q.detach(q.jobs[r.Row])
		q.jobs[r.Row] = nil
	}
}

func (q *queue) detach(j *job) {
	if c := j.class; c != nil {
		j.class = nil
		if c.onTrial == j {
			q.startTrial(c)
		} else {
			c.members.Delete(j)
			if c.members.Len() == 0 && c.onTrial == nil {
				delete(q.blocked, c.Likeness)
			}
		}
	}
	if j.ready {
		q.leaveLine(j)
	}
}

func (q *queue) makeReady(j *job) {
	line := q.ready[j.line]
	if line == nil {
		line = newJobSet()
		q.ready[j.line] = line
		if !q.inputOrder {
			q.turns.Add(j.line)
		}
	}
	line.Load(j)
	j.ready = true
}

func (q *queue) leaveLine(j *job) {
	line := q.ready[j.line]
	if first, _ := line.Min(); first == j {
		line.PopMin()
	} else {
		line.Delete(j)
	}
	j.ready = false
	if line.Len() == 0 {
		delete(q.ready, j.line)
		if !q.inputOrder {
			q.turns.Remove(j.line)
		}
	}
}

// startTrial makes the first member of a class ready.
func (q *queue) startTrial(c *blockedClass) {
	var ok bool
	if c.onTrial, ok = c.members.PopMin(); ok {
		q.makeReady(c.onTrial)
	} else {
		delete(q.blocked, c.Likeness)
	}
}

// next returns the ready job whose turn it is. There must be one.
func (q *queue) next() *job {
	line := ""
	if !q.inputOrder {
		line = q.turns.Next()
	}
	j, _ := q.ready[line].Min()
	return j
}

// block puts a ready request that has failed among those like it.
func (q *queue) block(r *state.Request, like placement.Likeness) {
	j := q.jobs[r.Row]
	if c := j.class; c != nil && c.Likeness == like && like.Remaining != 0 {
		c.onTrial = nil
		q.leaveLine(j)
	} else {
		q.detach(j) // if it was on trial, it no longer speaks for the rest
	}
	if q.blocked[like] == nil {
		q.blocked[like] = &blockedClass{Likeness: like, members: newJobSet()}
	}
	j.class = q.blocked[like]
	j.class.members.Load(j)
}

// unblock starts a trial in each class. With everyone, or where the members have
// nothing in common, it makes them all ready.
func (q *queue) unblock(everyone bool) {
	q.mayBeServed = false
	for like, c := range q.blocked {
		if !everyone && like.Remaining != 0 {
			if c.onTrial == nil {
				q.startTrial(c)
			}
			continue
		}
		if c.onTrial != nil {
			c.onTrial.class = nil
		}
		for j := range c.members.Scan {
			j.class = nil
			q.makeReady(j)
		}
		delete(q.blocked, like)
	}
}
