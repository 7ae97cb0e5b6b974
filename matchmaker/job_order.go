package matchmaker

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// A jobOrder places a request among its submitter's. The lesser goes first.
type jobOrder struct {
	priorities    *[len(priorityAttrs)]int64 // nil if all are zero
	cluster, proc int64
}

var priorityAttrs = [...]classad.Name{
	classad.NewName("PreJobPrio1"), classad.NewName("PreJobPrio2"), classad.NewName("JobPrio"),
	classad.NewName("PostJobPrio1"), classad.NewName("PostJobPrio2"),
}

func jobOrderOf(ad *classad.Ad) jobOrder {
	var o jobOrder
	for i, attr := range priorityAttrs {
		if priority, _ := own(ad, attr).AsInt(); priority != 0 {
			if o.priorities == nil {
				o.priorities = new([len(priorityAttrs)]int64)
			}
			o.priorities[i] = priority
		}
	}
	o.cluster, _ = own(ad, attrClusterID).AsInt()
	o.proc, _ = own(ad, attrProcID).AsInt()
	return o
}

func (r *request) before(other *request) bool {
	if r.priorities != nil || other.priorities != nil {
		if order := slices.Compare(r.priorityList(), other.priorityList()); order != 0 {
			return order > 0
		}
	}
	switch {
	case r.cluster != other.cluster:
		return r.cluster < other.cluster
	case r.proc != other.proc:
		return r.proc < other.proc
	default:
		return r.Place < other.Place
	}
}

var noPriorities [len(priorityAttrs)]int64

func (o jobOrder) priorityList() []int64 {
	if o.priorities == nil {
		return noPriorities[:]
	}
	return o.priorities[:]
}
