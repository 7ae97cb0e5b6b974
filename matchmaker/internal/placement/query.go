package placement

import (
	"cmp"
	"time"
	"unique"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Query is a request as one planner's searchers see it, for one decision.
type Query struct {
	*state.Request
	remaining, unclaimed index.Request
	// ReadsStanding says that something has read the submitter's standing, which the ad now holds.
	ReadsStanding bool
	// forbiddenEverywhere says that the accounts forbid it any claim at all.
	forbiddenEverywhere bool
	// match and lacks are as in a [Wait].
	match *state.Resource
	lacks string
}

// NewQuery returns the query for a request, which need not be in the pool.
func NewQuery(r *state.Request) *Query {
	q := &Query{Request: r}
	q.setAd(r.Ad)
	return q
}

func (q *Query) setAd(ad *classad.Ad) {
	q.remaining, q.unclaimed = index.NewRequest(ad), index.NewRequest(ad)
}

// Costly says why the request was given up, or is empty.
func (q *Query) Costly() string { return cmp.Or(q.remaining.Costly, q.unclaimed.Costly) }

// An EquivalenceKey is what requests must share to be sure of faring alike. A class is 0
// if the search that it stands for was not made.
type EquivalenceKey struct {
	Submitter            string
	Remaining, Unclaimed index.Class
	Starving, MayReserve bool
	Duration             time.Duration
	// Shape is zero unless the request is a job.
	Shape unique.Handle[state.Shape]
}

func (q *Query) shape() (shape unique.Handle[state.Shape]) {
	if q.Job != nil {
		shape = unique.Make(*q.Job.Shape)
	}
	return shape
}

// EquivalenceKeyOf returns that of a request for which a claim has been sought, and with madeRoom a hold too.
func (p *Planner) EquivalenceKeyOf(q *Query, madeRoom bool) EquivalenceKey {
	like := EquivalenceKey{Submitter: q.Submitter, Remaining: p.Remaining().ClassOf(&q.remaining), Starving: p.Starving(q.Request), Shape: q.shape()}
	like.Duration, like.MayReserve = q.Duration, p.MayReserve(q.Request)
	if like.MayReserve || madeRoom {
		like.Unclaimed = p.Unclaimed().ClassOf(&q.unclaimed)
	}
	return like
}

// HasNoEquivalent reports whether a request has a hold, a reservation, a back-off, or claims that its next must go with, and so fares like no other.
func (p *Planner) HasNoEquivalent(r *state.Request) bool {
	return r.Holds != "" || p.State.ReservationOf(r.Name) != nil || len(r.Avoids(p.Now)) > 0 || r.Job != nil && r.Job.Running > 0 && (!r.Job.IsArray() || r.Job.HasTopology())
}
