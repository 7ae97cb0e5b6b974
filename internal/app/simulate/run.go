package simulate

import (
	"cmp"
	"container/heap"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
)

// A run is one attempt at a job, or at one task of an array. The hosts of a multi-host job
// share one run, which goes on for as long as the pool leaves it any claim.
type run struct {
	job        *job
	submitter  string
	start, end time.Time
	claims     []claim
	// first is the id of its first claim, which orders runs that end at one instant.
	first matchmaker.ClaimID
	// index is its place in the heap of ends.
	index int
}

type claim struct {
	id      matchmaker.ClaimID
	granted time.Time
	weight  float64
}

func (r *replay) addClaim(c matchmaker.Claim) {
	j := r.byName[c.Request]
	running := j.current
	if running == nil {
		running = &run{job: j, submitter: c.Submitter, start: r.now, end: r.now.Add(j.Run), first: c.ID}
		heap.Push(&r.ends, running)
	}
	if !j.isArray {
		j.current = running
	}
	running.claims = append(running.claims, claim{c.ID, r.now, c.Weight})
	r.byClaim[c.ID] = running
}

// closeClaim books the use of a claim that ends now, and returns it in weight-seconds.
func (r *replay) closeClaim(c claim) float64 {
	delete(r.byClaim, c.id)
	r.lastActive = r.now
	return r.books.addUse(c, r.now)
}

// loseClaim is for a claim that the pool has ended early. A run that has lost all its claims starts over.
func (r *replay) loseClaim(running *run, id matchmaker.ClaimID) {
	i := slices.IndexFunc(running.claims, func(c claim) bool { return c.id == id })
	r.books.evictions++
	r.books.lostWork += r.closeClaim(running.claims[i])
	running.claims = slices.Delete(running.claims, i, i+1)
	if len(running.claims) > 0 {
		return
	}
	heap.Remove(&r.ends, running.index)
	j := running.job
	j.current = nil
	j.evictions++
	if j.evictions == maxEvictions*j.tasks {
		r.hopeless = append(r.hopeless, j)
	}
}

// runsByEnd is a [heap.Interface] with the first run to end on top.
type runsByEnd []*run

func (h runsByEnd) Len() int { return len(h) }

func (h runsByEnd) Less(i, j int) bool {
	return cmp.Or(h[i].end.Compare(h[j].end), cmp.Compare(h[i].first, h[j].first)) < 0
}

func (h runsByEnd) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *runsByEnd) Push(item any) {
	added := item.(*run)
	added.index = len(*h)
	*h = append(*h, added)
}

func (h *runsByEnd) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
