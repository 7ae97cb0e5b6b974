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

// A jobOrder places a request among its submitter's. The lesser goes first.
type jobOrder struct {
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

func jobOrderOf(r *state.Request) jobOrder {
	o := jobOrder{place: r.Place}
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
func (o *jobOrder) rankBy(policy *state.Policy, r *state.Request, now time.Time) {
	if after := policy.Backfill.After; after > 0 && !now.Before(r.Since.Add(after)) {
		*o = jobOrder{rank: math.Inf(1), place: r.Place}
	} else if policy.RequestRank != nil {
		o.rank = min(pairing.RankOf(capacity.Alone(r.Ad, policy.RequestRank)), math.MaxFloat64)
	}
}

func (j *job) before(other *job) bool {
	if j.rank != other.rank {
		return j.rank > other.rank
	}
	if j.priorities != nil || other.priorities != nil {
		if order := slices.Compare(j.priorityList(), other.priorityList()); order != 0 {
			return order > 0
		}
	}
	switch {
	case j.cluster != other.cluster:
		return j.cluster < other.cluster
	case j.proc != other.proc:
		return j.proc < other.proc
	default:
		return j.place < other.place
	}
}

var noPriorities [len(priorityAttrs)]int64

func (o jobOrder) priorityList() []int64 {
	if o.priorities == nil {
		return noPriorities[:]
	}
	return o.priorities[:]
}
