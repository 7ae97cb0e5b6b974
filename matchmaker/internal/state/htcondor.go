package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// An ad that comes from an HTCondor pool says what it is and what it is doing there. One that
// HTCondor's negotiator would leave out is passed over, and the job that a slot runs counts as a foreign claim.

var (
	attrMyType                 = classad.NewName("MyType")
	attrState                  = classad.NewName("State")
	attrOffline                = classad.NewName("Offline")
	attrWantMatching           = classad.NewName("WantMatching")
	attrNegotiatorRequirements = classad.NewName("NegotiatorRequirements")
	attrNumDynamicSlots        = classad.NewName("NumDynamicSlots")
	attrRetirementTime         = classad.NewName("RetirementTimeRemaining")
	attrRemoteUser             = classad.NewName("RemoteUser")
	attrCurrentRank            = classad.NewName("CurrentRank")
	attrEnteredState           = classad.NewName("EnteredCurrentState")
	attrJobStart               = classad.NewName("JobStart")
	attrJobStatus              = classad.NewName("JobStatus")
	attrJobUniverse            = classad.NewName("JobUniverse")
	attrHoldReason             = classad.NewName("HoldReason")
)

// The values of JobStatus that the pool tells apart.
const jobIdle, jobHeld = 1, 5

// slotlessUniverses names, by JobUniverse, the jobs that a scheduler starts without a slot.
var slotlessUniverses = map[int64]string{7: "scheduler", 9: "grid", 12: "local"}

// WhyPassedOver says why HTCondor would not negotiate for a request, or is empty.
func (r *Request) WhyPassedOver() string {
	status := Own(r.Ad, attrJobStatus)
	switch number, _ := status.AsNumber(); {
	case number == jobHeld:
		return strings.TrimSuffix("it is held (JobStatus 5): "+strings.TrimRight(ownString(r.Ad, attrHoldReason), ". "), ": ")
	case !status.IsUndefined() && number != jobIdle:
		return "its JobStatus is " + status.String()
	}
	universe, _ := Own(r.Ad, attrJobUniverse).AsInt()
	if name := slotlessUniverses[universe]; name != "" {
		return fmt.Sprintf("it is in the %s universe, whose jobs do not run on a slot", name)
	}
	return ""
}

// WhyPassedOver says, after a subject, why HTCondor would give a resource no job. Otherwise it is empty.
func (r *Resource) WhyPassedOver() string {
	switch {
	case r.IsDaemon:
		return "is the ad of one of HTCondor's daemons, and no slot"
	case Own(r.Ad, attrOffline).IsTrue():
		return "is offline"
	case !r.inState("Claimed", "Matched", "Preempting", "Drained"), r.inState("Claimed") && r.dividesWhileClaimed():
		return ""
	}
	return "is not free, as its State is " + ownString(r.Ad, attrState)
}

// isHeld reports whether a job is on hold.
func (r *Request) isHeld() bool {
	status, _ := Own(r.Ad, attrJobStatus).AsNumber()
	return status == jobHeld
}

// takenInItsPool reports whether a slot says that a job of its HTCondor pool has all of it.
func (r *Resource) takenInItsPool() bool {
	return r.PassedOver && r.inState("Claimed", "Matched", "Preempting") && r.Ledger.Kind() != capacity.Partitionable
}

// dividesWhileClaimed reports whether what is left of a slot is on offer, though a scheduler has claimed the slot itself.
func (r *Resource) dividesWhileClaimed() bool {
	return r.Ledger.Kind() == capacity.Partitionable && !Own(r.Ad, attrWantMatching).Equal(classad.Bool(false))
}

func (r *Resource) inState(states ...string) bool {
	return containsFold(states, ownString(r.Ad, attrState))
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(word) && strings.EqualFold(w, word) })
}

var (
	// daemonTypes are the values of MyType that condor_status -any prints besides slots.
	daemonTypes = strings.Fields(`DaemonMaster StartD StartDaemon MachinePrivate Scheduler Submitter Negotiator Collector
		Accounting CredD Defrag HAD Replication CkptServer Job_Router`)
	// commonWordTypes are HTCondor's too, but users may well give them to resources, which have Requirements.
	commonWordTypes = strings.Fields("Generic Grid Storage License Database")
)

func isDaemon(ad *classad.Ad) bool {
	myType := ownString(ad, attrMyType)
	return myType != "" && (containsFold(daemonTypes, myType) || containsFold(commonWordTypes, myType) && ad.Lookup(pairing.Requirements) == nil)
}

// asNegotiated returns a resource's ad with the Requirements that HTCondor's negotiator would use.
func (r *Resource) asNegotiated() *classad.Ad {
	switch {
	case r.IsDaemon:
		return r.Ad.With(classad.Attribute{Name: pairing.Requirements, Expr: classad.Literal(classad.Bool(false))})
	case r.Ad.Lookup(attrNegotiatorRequirements) != nil:
		return r.Ad.With(classad.Attribute{Name: pairing.Requirements, Expr: classad.Reference(attrNegotiatorRequirements.String())})
	}
	return r.Ad
}

// ForeignJobs returns how many jobs a partitionable slot says that it runs in its HTCondor pool.
func (r *Resource) ForeignJobs() int {
	if !r.Ledger.PartlyTaken() {
		return 0
	}
	count, _ := Own(r.Ad, attrNumDynamicSlots).AsInt()
	return int(min(max(count, 1), 1<<20))
}

// Preemptible reports whether a resource's foreign claim may be preempted. HTCondor lets a job use up its retirement time.
func (r *Resource) Preemptible() bool {
	retirement, _ := Own(r.Ad, attrRetirementTime).AsNumber()
	return r.Foreign != nil && retirement <= 0 && !Own(r.Ad, attrOffline).IsTrue()
}

// ForeignJobStart returns when the job of a resource's foreign claim started, if the slot says.
func (r *Resource) ForeignJobStart() (start time.Time, known bool) {
	for _, attr := range []classad.Name{attrJobStart, attrEnteredState} {
		if seconds, ok := Own(r.Ad, attr).AsInt(); ok {
			return time.Unix(seconds, 0), true
		}
	}
	return time.Time{}, false
}

// addForeignClaim charges for the claim that a resource says it has. If it has one of ours, that
// is taken to be the same. The jobs of a partitionable slot are charged through their dynamic slots.
func (w *Writer) addForeignClaim(r *Resource, now time.Time) {
	if !r.PassedOver || len(r.Claims) > 0 || !r.inState("Claimed", "Preempting") || r.Ledger.Kind() == capacity.Partitionable || r.IsDaemon {
		return
	}
	if user := w.Policy.accountIn(r.Ad, attrAccountingGroup, attrRemoteUser); user != "" {
		rank, _ := Own(r.Ad, attrCurrentRank).AsNumber()
		since, _ := Own(r.Ad, attrEnteredState).AsInt()
		r.Foreign = &Claim{Resource: r.Name, Terms: &Terms{
			Share: capacity.Share{Whole: true}, Rank: rank, Granted: time.Unix(since, 0),
			Cost: share.Cost{Submitter: user, Weight: max(w.Policy.Size(r.Ad), 1), Charges: ChargesIn(Own(r.Ad, AttrConcurrencyLimits))},
		}}
		r.Foreign.Quantities = w.Quantities(r.Ledger, r.Foreign.Share)
		w.foreignClaims++
		w.charge(r.Foreign.Cost, 1, now)
	}
}

// stageForeignClaim counts a foreign claim as leaving while its slot is kept for another request.
// It gets no notice, since it is not ours to end.
func (w *Writer) stageForeignClaim(r *Resource) {
	stage := share.InUse
	if r.Hold.Weight > 0 {
		stage = share.Leaving
	}
	if r.Foreign != nil && r.Foreign.Stage != stage {
		staged := r.Foreign.clone()
		staged.Stage = stage
		w.Books.Recount(r.Foreign.Cost, staged.Cost)
		r.Foreign = staged
	}
}

func (w *Writer) dropForeignClaim(r *Resource, now time.Time) {
	if r.Foreign != nil {
		w.charge(r.Foreign.Cost, -1, now)
		w.foreignClaims--
		r.Foreign = nil
	}
}
