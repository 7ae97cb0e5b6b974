package schedule

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A queue holds the waiting requests. Those that are ready have yet to be tried, and
// wait in lines. The rest have failed, and are blocked until something changes that could help.
type queue struct {
	state *state.State
	turns *share.Turns
	jobs  []*job // by the request's row
	// lines holds the ready jobs by submitter. In input order there is one line, with no name.
	lines   map[string]*jobSet
	classes map[classKey]*blockedClass
	waits   *waits
	// now is the scheduler's latest time.
	now time.Time
}

// A job is a request in the queue.
type job struct {
	jobOrder
	row   index.Row
	ready bool
	line  string
	// class is the one that it is blocked in, or is on trial for.
	class *blockedClass
}

type jobSet = btree.BTreeG[*job]

func newJobSet() *jobSet { return btree.NewBTreeGOptions((*job).before, btree.Options{NoLocks: true}) }

func newQueue(s *state.State, w *waits) *queue {
	return &queue{state: s, turns: share.NewTurns(&s.Books), lines: map[string]*jobSet{}, classes: map[classKey]*blockedClass{}, waits: w}
}

func (q *queue) hasReady() bool { return len(q.lines) > 0 }

// put has a request tried in its turn, if there is anything to decide about it.
func (q *queue) put(r *state.Request) {
	q.remove(r)
	if !r.Waits() && r.Holds == "" {
		return
	}
	j := &job{row: r.Row, jobOrder: jobOrder{place: r.Place}}
	if !q.state.Policy.InputOrder {
		j.line, j.jobOrder = r.Submitter, jobOrderOf(r)
	}
	j.rankBy(q.state.Policy, r, q.now)
	for len(q.jobs) <= int(r.Row) {
		q.jobs = append(q.jobs, nil)
	}
	q.jobs[r.Row] = j
	q.makeReady(j)
}

// retry has a request tried again if it is blocked.
func (q *queue) retry(r *state.Request) {
	if j := q.jobAt(r.Row); j != nil && !j.ready {
		q.leaveClass(j)
		q.makeReady(j)
	}
}

// remove takes a request out, wherever it is.
func (q *queue) remove(r *state.Request) {
	if j := q.jobAt(r.Row); j != nil {
		q.leaveClass(j)
		q.leaveLine(j)
		q.jobs[r.Row] = nil
	}
}

func (q *queue) jobAt(row index.Row) *job {
	if int(row) < len(q.jobs) {
		return q.jobs[row]
	}
	return nil
}

func (q *queue) makeReady(j *job) {
	line := q.lines[j.line]
	if line == nil {
		line = newJobSet()
		q.lines[j.line] = line
		if !q.state.Policy.InputOrder {
			q.turns.Add(j.line)
		}
	}
	line.Load(j)
	j.ready = true
}

func (q *queue) leaveLine(j *job) {
	if !j.ready {
		return
	}
	line := q.lines[j.line]
	if first, _ := line.Min(); first == j {
		line.PopMin()
	} else {
		line.Delete(j)
	}
	j.ready = false
	if line.Len() == 0 {
		delete(q.lines, j.line)
		if !q.state.Policy.InputOrder {
			q.turns.Remove(j.line)
		}
	}
}

// next returns the ready request whose turn it is. There must be one.
func (q *queue) next() *state.Request {
	line := ""
	if !q.state.Policy.InputOrder {
		line = q.turns.Next()
	}
	j, _ := q.lines[line].Min()
	return q.state.RequestAt(j.row)
}
