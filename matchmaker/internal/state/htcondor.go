package state

import (
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// An ad that comes from an HTCondor pool says what it is doing there. One that is
// busy is passed over, and the job that a slot runs counts as a foreign claim.

var (
	attrState        = classad.NewName("State")
	attrJobStatus    = classad.NewName("JobStatus")
	attrRemoteUser   = classad.NewName("RemoteUser")
	attrCurrentRank  = classad.NewName("CurrentRank")
	attrEnteredState = classad.NewName("EnteredCurrentState")
)

// JobStatus returns a request's status in its HTCondor pool, which is 1 if it is idle.
func (r *Request) JobStatus() classad.Value { return Own(r.Ad, attrJobStatus) }

// SlotState returns a resource's State in its HTCondor pool, or "".
func (r *Resource) SlotState() string { return ownString(r.Ad, attrState) }

func (r *Request) isBusyElsewhere() bool {
	status := r.JobStatus()
	number, _ := status.AsNumber()
	return !status.IsUndefined() && number != 1
}

func (r *Resource) isBusyElsewhere() bool {
	return r.inState("Claimed", "Matched", "Preempting", "Drained")
}

func (r *Resource) inState(states ...string) bool {
	state := r.SlotState()
	for _, s := range states {
		if len(s) == len(state) && strings.EqualFold(s, state) {
			return true
		}
	}
	return false
}

// addForeignClaim charges for the claim that a resource says it has. If it has one
// of ours, that is taken to be the same.
func (w *Writer) addForeignClaim(r *Resource, now time.Time) {
	if !r.PassedOver || len(r.Claims) > 0 || !r.inState("Claimed", "Preempting") {
		return
	}
	if user := firstUser(r.Ad, attrAccountingGroup, attrRemoteUser); user != "" {
		rank, _ := Own(r.Ad, attrCurrentRank).AsNumber()
		since, _ := Own(r.Ad, attrEnteredState).AsInt()
		r.Foreign = &Claim{
			Resource: r.Name, Share: capacity.Share{Whole: true}, Rank: rank, Granted: time.Unix(since, 0),
			Cost: share.Cost{Submitter: user, Weight: max(w.Policy.Size(r.Ad), 1), Charges: ChargesIn(Own(r.Ad, AttrConcurrencyLimits))},
		}
		w.foreignClaims++
		w.charge(r.Foreign.Cost, 1, now)
	}
}

func (w *Writer) dropForeignClaim(r *Resource, now time.Time) {
	if r.Foreign != nil {
		w.charge(r.Foreign.Cost, -1, now)
		w.foreignClaims--
		r.Foreign = nil
	}
}
