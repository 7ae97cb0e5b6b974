package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Change is something that happened to a pool. It is an [Advertised], [Patched],
// [Removed], [Cordoned], [Overridden], [SetAside], [Granted], [Accepted], [Preempted], [Ended],
// [BackedOff], [Held], [AccountSet], [Configured], [Numbered], [Progressed], [Reserved], [IntentApplied], [IntentRepaired]
// or [IntentDeleted]. Later releases may add others.
type Change interface {
	// check says why apply would leave the pool unsound, if it would.
	check(*state.State) error
	apply(*state.Writer)
}

// A Cause says why an ad was removed or a claim ended.
type Cause uint8

// The causes.
const (
	CauseDone       = Cause(state.CauseDone)       // the claim was released, and its request with it
	CauseWithdrawn  = Cause(state.CauseWithdrawn)  // the ad, or one of the claim's two, was withdrawn
	CauseExpired    = Cause(state.CauseExpired)    // likewise, but its lease ran out
	CauseRefused    = Cause(state.CauseRefused)    // the claim was refused, or not accepted in time
	CausePreempted  = Cause(state.CausePreempted)  // the claim gave way to another request
	CauseMoved      = Cause(state.CauseMoved)      // its intent moved the member, or does without it
	CauseIncomplete = Cause(state.CauseIncomplete) // its job lost another claim that it cannot do without, and none could replace it
	CauseOverran    = Cause(state.CauseOverran)    // the claim outlasted its duration, and its request left with it
)

func (c Cause) String() string {
	return nameIn(c, "done", "withdrawn", "expired", "refused", "preempted", "moved", "incomplete", "overran")
}

// Advertised adds an ad, or replaces it. Its claims stay.
type Advertised struct {
	Entry Entry
	At    time.Time
}

// Patched sets some attributes of an ad, and removes those whose Expr is nil.
type Patched struct {
	ID  ID
	Set []classad.Attribute
	At  time.Time
}

// Removed takes an ad out. Its claims and holds have ended before. A resource that is withdrawn loses its [Override].
type Removed struct {
	ID    ID
	Cause Cause
	At    time.Time
}

// Cordoned closes a resource to new claims, or opens it again.
type Cordoned struct {
	Resource string
	On       bool
}

// Overridden replaces the override of a resource's name, or with an empty one removes it.
// What that does to the resource's entry is in the changes that follow.
type Overridden struct {
	Override Override
	// Covered holds the resource's own definitions of the override's attributes. It may be nil.
	Covered *classad.Ad
}

// SetAside stops an ad from being evaluated until it changes.
type SetAside struct {
	ID     ID
	Reason string
}

// Granted adds a claim.
type Granted struct {
	Claim Claim
}

// Accepted lifts a claim's deadline for being accepted.
type Accepted struct {
	Claim ClaimID
}

// Preempted gives notice that a claim will end, to make room for a request. With
// no request and no time, it takes the notice back. With only a time, the claim has overrun.
type Preempted struct {
	Claim  ClaimID
	For    string
	EndsAt time.Time
}

// Ended ends a claim. Unless its request is removed too, that waits again.
type Ended struct {
	Claim ClaimID
	Cause Cause
	At    time.Time
}

// BackedOff keeps a pair apart until a time, or until either ad changes.
type BackedOff struct {
	Request, Resource string
	Until             time.Time
}

// Held keeps a resource for one request while its claims end. With no request, it lifts the hold.
// A job may hold several resources.
type Held struct {
	Resource, Request string
	// Weight is that of the claims that preemption makes room for. It is zero if the
	// resource is only draining. With [Preemption.Reclaim], several requests may each hold
	// a resource with a weight, and a negative one lifts the hold of this request alone.
	Weight float64
}

// Reserved gives a request a reservation in place of any that it had, or with no claims cancels
// it. A reservation also ends when its request is granted a claim, or one of its ads is removed.
type Reserved struct {
	Reservation Reservation
}

// AccountSet sets the terms of an account, and its real priority as of a time.
type AccountSet struct {
	Name         string
	Terms        Terms
	RealPriority float64
	At           time.Time
}

// Numbered says which claim id and place were the last to be given out. Only a snapshot has it.
type Numbered struct {
	Claim ClaimID
	Place uint64
}

// Progressed says which parts of an array or a multi-host job have run. Only a snapshot has it, after the claims.
type Progressed struct {
	Request string
	// The parts below Next are done, unless they have a claim or are among the Retries, which are in order.
	Next    int
	Retries []int
}

// IntentApplied adds an intent, or replaces it. Its claims stay until it is repaired.
type IntentApplied struct {
	Intent Intent
	Place  uint64
	At     time.Time
}

// IntentRepaired gives an intent a new status. The changes just before it have ended and granted its claims.
type IntentRepaired struct {
	Intent string
	Status IntentStatus
	// Repair says what was done and why, if anything was. It is no part of the
	// pool's state, and need not be stored.
	Repair *Repair
}

// IntentDeleted takes an intent out. Its claims have ended before.
type IntentDeleted struct {
	Intent string
}
