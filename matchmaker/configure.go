package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Configured puts another Config in force, and weighs the standing claims again by it.
// A snapshot does not have it: apply that to a pool that was made with the Config in force.
type Configured struct {
	Config Config
	At     time.Time
}

// Configure puts another Config in force. It ends no claim, even one that a new quota
// would not allow. It takes about as long as loading the pool. Its error is a [*ConfigError].
func (p *Pool) Configure(now time.Time, config Config) ([]Change, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	weight, reclaimed := p.state.Policy.Weight.String(), p.state.Policy.Preemption.Reclaim
	p.do(Configured{config, now})
	p.forgetSearches()
	if p.state.Policy.Weight.String() != weight || reclaimed && !config.Preemption.Reclaim {
		p.proposer().CancelPreemptions() // they were counted in the old unit, or are no longer wanted
	}
	return p.done(), nil
}

// forgetSearches drops all that was worked out from a state that has been rebuilt.
func (p *Pool) forgetSearches() {
	p.scheduler, p.readers, p.view = nil, placement.NewReaders(), nil
	clear(p.costly)
}

func (c Configured) check(*state.State) error { return c.Config.Validate() }

// apply rebuilds the state from its own snapshot, so that nothing that depends on the policy can be missed.
func (c Configured) apply(w *state.Writer) {
	rebuilt := state.NewWriter(c.Config.policy())
	for _, change := range (&View{state: &w.State}).Snapshot() {
		switch old := change.(type) {
		case Granted:
			old.Claim.Weight = rebuilt.Policy.Weigh(rebuilt.Resource(old.Claim.Resource).Ledger, old.Claim.internal().Share)
			old.apply(rebuilt)
		case AccountSet:
			// Usage up to now counts by the old weights and the old half-life.
			old.RealPriority, old.At = w.Books.Real(w.Books.Account(old.Name), c.At), c.At
			old.apply(rebuilt)
		case Reserved:
			for i := range old.Reservation.Claims {
				planned := &old.Reservation.Claims[i]
				planned.Weight = rebuilt.Policy.Weigh(rebuilt.Resource(planned.Resource).Ledger, planned.internal().Share)
			}
			old.apply(rebuilt)
		default:
			change.apply(rebuilt)
		}
	}
	rebuilt.Version += w.Version + 1
	*w = *rebuilt
}
