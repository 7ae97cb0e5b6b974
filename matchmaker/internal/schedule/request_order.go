package schedule

import (
	"math"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A requestOrder places a request among its submitter's. The lesser goes first.
type requestOrder struct {
	// rank is the policy's RequestRank, and comes first. It is infinite for a request that has waited Backfill.After.
	rank          float64
	priorities    *[len(priorityAttrs)]int64 // nil if all are zero
	cluster, proc int64
	place         uint64
}

var attrClusterID, attrProcID = classad.NewName("ClusterId"), classad.NewName("ProcId")

var priorityAttrs = [...]classad.Name{
	classad.NewName("PreJobPrio1"), classad.NewName("PreJobPrio2"), classad.NewName("JobPrio"),
	classad.NewName("PostJobPrio1"), classad.NewName("PostJobPrio2"),
}

func requestOrderOf(r *state.Request) requestOrder {
	o := requestOrder{place: r.Place}
	for i, attr := range priorityAttrs {
		if priority, _ := state.Own(r.Ad, attr).AsInt(); priority != 0 {
			if o.priorities == nil {
				o.priorities = new([len(priorityAttrs)]int64)
			}
			o.priorities[i] = priority
		}
	}
	o.cluster, _ = state.Own(r.Ad, attrClusterID).AsInt()
	o.proc, _ = state.Own(r.Ad, attrProcID).AsInt()
	return o
}

// rankBy applies the policy's own order.
func (o *requestOrder) rankBy(policy *state.Policy, r *state.Request, now time.Time) {
	if after := policy.Backfill.After; after > 0 && !now.Before(r.Since.Add(after)) {
		*o = requestOrder{rank: math.Inf(1), place: r.Place}
	} else if policy.RequestRank != nil {
		o.rank = min(pairing.RankOf(capacity.Alone(r.Ad, policy.RequestRank)), math.MaxFloat64)
	}
}

func (e *queueEntry) before(other *queueEntry) bool {
	if e.rank != other.rank {
		return e.rank > other.rank
	}
	if e.priorities != nil || other.priorities != nil {
		if order := slices.Compare(e.priorityList(), other.priorityList()); order != 0 {
			return order > 0
		}
	}
	switch {
	case e.cluster != other.cluster:
		return e.cluster < other.cluster
	case e.proc != other.proc:
		return e.proc < other.proc
	default:
		return e.place < other.place
	}
}

var noPriorities [len(priorityAttrs)]int64

func (o requestOrder) priorityList() []int64 {
	if o.priorities == nil {
		return noPriorities[:]
	}
	return o.priorities[:]
}
