package matchmaker

import (
	"iter"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// GroupOf returns the group that a submitter is in, or "".
func (v *View) GroupOf(submitter string) string { return v.state.Books.Account(submitter).Group.Name }

// AmountsOf returns what a claim holds. For a claim on a whole resource, that is what the
// resource advertises of its MachineResources, or else of Cpus, Memory, Disk and GPUs.
func (v *View) AmountsOf(c Claim) []Amount {
	if r := v.state.Resource(c.Resource); c.Whole && r != nil {
		return convert(r.Ledger.Stock(), func(a capacity.Amount) Amount { return Amount(a) })
	}
	return c.Amounts
}

// A Capacity is how much there is of one named resource, such as GPUs.
type Capacity struct {
	Name string
	// Total is what is advertised. InUse is what claims hold, with the slots that an HTCondor pool shows as claimed.
	Total, InUse float64
	// Free is what is not in use and is on offer: not cordoned, kept for a request, offline or set aside.
	Free float64
}

func capacitiesOf(all []state.Capacity) []Capacity {
	return convert(all, func(c state.Capacity) Capacity { return Capacity{c.Name.String(), c.Total, c.InUse, c.Free} })
}

// Capacity sums each named resource over the pool: Cpus, Memory, Disk and GPUs, and then
// the others by name. It reads every resource.
func (v *View) Capacity(now time.Time) []Capacity {
	return capacitiesOf(v.state.TotalCapacity(v.state.AllResources(), now))
}

// Waiting yields the requests that want a claim, each with its submitter, in no order.
func (v *View) Waiting() iter.Seq2[Entry, string] {
	return func(yield func(Entry, string) bool) {
		for r := range v.state.AllRequests() {
			if r.WantsClaim() && !r.PassedOver && !r.IsGangAd && !yield(entryOf(Request, r.Entry()), r.Submitter) {
				return
			}
		}
	}
}
