package matchmaker

import (
	"context"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An IdleKind is one of the causes for which a resource's capacity is not in use.
type IdleKind uint8

// The causes. Later releases may add others.
const (
	IdlePending     = IdleKind(explain.IdlePending)     // a waiting request can have it, at the next negotiation
	IdleNoRequests  = IdleKind(explain.IdleNoRequests)  // no request waits
	IdleStranded    = IdleKind(explain.IdleStranded)    // its Cpus, Memory or Disk have run out, and the rest is of no use without them
	IdleTooSmall    = IdleKind(explain.IdleTooSmall)    // waiting requests match it, and none fits in what is left
	IdlePolicy      = IdleKind(explain.IdlePolicy)      // its own Requirements turn away every waiting request that would take it
	IdleUnwanted    = IdleKind(explain.IdleUnwanted)    // the Requirements of every waiting request turn it away
	IdleHeldBack    = IdleKind(explain.IdleHeldBack)    // the requests that fit are at a ceiling, a quota or a limit, are backing off, or need more beside it
	IdleReserved    = IdleKind(explain.IdleReserved)    // it is kept or reserved for a request
	IdleCordoned    = IdleKind(explain.IdleCordoned)    // it is cordoned, or the requests that fit would not end before its window
	IdleUnavailable = IdleKind(explain.IdleUnavailable) // it is offline, drained or set aside, or has shrunk below its claims
)

func (k IdleKind) String() string {
	return nameIn(k, "pending", "no requests", "stranded", "too small", "policy", "unwanted", "held back", "reserved", "cordoned", "unavailable")
}

// An IdleSummary puts all the capacity that nothing uses under a few causes.
// Its texts are for people, and their wording may change.
type IdleSummary struct {
	// Capacity is what the resources that were explained have and use.
	Capacity []Capacity
	// Causes has those of the most resources first. Their amounts add up to all that is not in use.
	Causes []IdleCause
}

// An IdleCause is the resources whose unused capacity has one cause.
type IdleCause struct {
	Kind IdleKind
	// Subject is what they have in common, such as the named resource that ran out, or a cordon's reason. It may be empty.
	Subject string
	Summary string
	// Count is how many they are, and Amounts what they leave unused.
	Count   int
	Amounts []Amount
	// Example names one of them, and Detail may say more about it.
	Example, Detail string
}

// ExplainIdle says why capacity is not in use: that of one resource, or of all if the name is empty.
func (v *View) ExplainIdle(ctx context.Context, now time.Time, resource string) (IdleSummary, error) {
	resources := []*state.Resource{v.state.Resource(resource)}
	if resource == "" {
		resources = slices.Collect(v.state.Resources(""))
	} else if resources[0] == nil {
		return IdleSummary{}, notFound(ID{Resource, resource})
	}
	return ask(ctx, v, now, func(p *placement.Planner) IdleSummary {
		return IdleSummary{capacitiesOf(v.state.TotalCapacity(slices.Values(resources), now)), convert(explain.Idle(p, resources), idleCauseOf)}
	})
}

func idleCauseOf(c explain.IdleCause) IdleCause {
	cause := IdleCause{Kind: IdleKind(c.Kind), Subject: c.Subject, Summary: c.Summary, Count: c.Count, Example: c.Example, Detail: c.Detail}
	for _, a := range c.Capacity {
		if a.Unused() > 0 {
			cause.Amounts = append(cause.Amounts, Amount{Name: a.Name.String(), Quantity: a.Unused()})
		}
	}
	return cause
}
