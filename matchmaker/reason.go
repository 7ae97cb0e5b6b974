package matchmaker

// A ReasonKind is one of the reasons for which a request waits.
type ReasonKind uint8

// The reasons. Later releases may add others.
const (
	ReasonPending    ReasonKind = iota + 1 // it can be granted, at the next negotiation
	ReasonNoMatch                          // no resource matches, with its claims or without
	ReasonTooLarge                         // some match, but it would not fit in any even if that were empty
	ReasonBusy                             // all that match are claimed, full, held or cordoned
	ReasonAtCeiling                        // its submitter may have no more
	ReasonAtQuota                          // its group, or one above, may have no more
	ReasonAtLimit                          // a concurrency limit is reached
	ReasonBackingOff                       // on all that are free, its last claim or hold came to nothing
	ReasonDraining                         // it holds a resource while that empties
	ReasonPreempting                       // it holds a resource whose claims must give way
	ReasonSetAside                         // it is set aside
	ReasonNotIdle                          // its JobStatus is not 1
	ReasonInGang                           // it is a gang's ad, or a member that its gang or intent has no claim for
)

func (k ReasonKind) String() string {
	return nameIn(k, "pending", "no match", "too large", "busy", "ceiling", "quota", "limit",
		"backing off", "draining", "preempting", "set aside", "not idle", "gang")
}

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
