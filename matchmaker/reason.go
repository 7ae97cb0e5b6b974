package matchmaker

import (
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
)

// A ReasonKind is one of the reasons for which a request waits.
type ReasonKind uint8

// The reasons. Later releases may add others.
const (
	ReasonPending    = ReasonKind(placement.Pending)    // it can be granted, at the next negotiation
	ReasonNoMatch    = ReasonKind(placement.NoMatch)    // no resource matches, with its claims or without
	ReasonTooLarge   = ReasonKind(placement.TooLarge)   // some match, but it would not fit in any even if that were empty
	ReasonBusy       = ReasonKind(placement.Busy)       // all that match are claimed, full, held or cordoned
	ReasonAtCeiling  = ReasonKind(placement.AtCeiling)  // its submitter may have no more
	ReasonAtQuota    = ReasonKind(placement.AtQuota)    // its group, or one above, may have no more
	ReasonAtLimit    = ReasonKind(placement.AtLimit)    // a concurrency limit is reached
	ReasonBackingOff = ReasonKind(placement.BackingOff) // on all that are free, its last claim or hold came to nothing
	ReasonDraining   = ReasonKind(placement.Draining)   // it holds a resource while that empties
	ReasonPreempting = ReasonKind(placement.Preempting) // it holds a resource whose claims must give way
	ReasonSetAside   = ReasonKind(placement.SetAside)   // it is set aside
	ReasonNotIdle    = ReasonKind(placement.NotIdle)    // its JobStatus is not 1, or its JobUniverse needs no slot
	ReasonInGang     = ReasonKind(placement.InGang)     // it is a gang's ad, or a member that its gang or intent has no claim for
	ReasonReserved   = ReasonKind(placement.Reserved)   // it holds a start time
	ReasonWouldDelay = ReasonKind(placement.WouldDelay) // the room that is free is reserved for another request, and it would not end in time
	ReasonWindow     = ReasonKind(placement.Window)     // the resource that is free has a window, and it would not end in time
)

func (k ReasonKind) String() string { return nameIn(k, placement.ReasonNames...) }

// A Reason says why a request waits. The zero Reason is that of one that does not.
type Reason struct {
	Kind ReasonKind
	// Subject names the account, group, limit or resource, where the kind has one.
	Subject string
	// Detail is for people.
	Detail string
}

func (r Reason) String() string {
	if r.Kind == 0 {
		return ""
	}
	return r.Kind.String() + ": " + r.Detail
}

func reasonOf(r placement.Reason) Reason { return Reason{ReasonKind(r.Kind), r.Subject, r.Detail} }
