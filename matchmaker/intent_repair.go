package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/schedule"
)

// A Repair is what one negotiation did about an intent.
type Repair struct {
	// Occasion is the first thing that called for it, which happened At that time.
	// With a loss it has a Cause, and with a loss or a change a Resource.
	Occasion Occasion
	Cause    Cause
	Resource string
	At       time.Time

	Moves     []Move
	Reactions []Reaction
	// Resolution has the bindings that the intent is left with, and why it lacks any.
	Resolution Resolution
}

// An Occasion is something that happens to an intent.
type Occasion uint8

// The occasions.
const (
	OccasionApplied  = Occasion(schedule.OccasionApplied)  // it was applied
	OccasionLost     = Occasion(schedule.OccasionLost)     // a member lost its claim
	OccasionChanged  = Occasion(schedule.OccasionChanged)  // a resource on which it has a claim changed
	OccasionFreed    = Occasion(schedule.OccasionFreed)    // something that it lacked came free
	OccasionDegraded = Occasion(schedule.OccasionDegraded) // it could not be repaired
)

func (o Occasion) String() string {
	return nameIn(o, "applied", "lost", "changed", "freed", "degraded")
}

// A Move is a member's change of claim. From is empty if it had none, and To if it has none.
type Move struct {
	Member, From, To string
	Claim            ClaimID // the new one
}

func repairOf(r *schedule.Repair) *Repair {
	if r == nil {
		return nil
	}
	return &Repair{
		Occasion: Occasion(r.Occasion), Cause: Cause(r.Cause), Resource: r.Resource, At: r.At,
		Moves:      convert(r.Moves, func(m schedule.Move) Move { return Move{m.Member, m.From, m.To, ClaimID(m.Claim)} }),
		Reactions:  convert(r.Reactions, func(r schedule.Reaction) Reaction { return Reaction{incidentOf(r.Incident), r.Rule, r.Moves} }),
		Resolution: resolutionOf(r.Resolution),
	}
}
