package matchmaker

import (
	"iter"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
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

// Capacity sums the amounts of all resources by name, and those that are unclaimed on
// the resources that take new claims. It reads every resource.
func (v *View) Capacity() (total, free map[string]float64) {
	total, free = map[string]float64{}, map[string]float64{}
	for r := range v.state.AllResources() {
		open := r.Free() && r.SetAside == ""
		left := map[string]float64{}
		for c := range v.state.ClaimsOn(r) {
			for _, a := range c.Amounts {
				left[a.Name] -= a.Quantity
			}
		}
		for _, a := range r.Ledger.Stock() {
			total[a.Name] += a.Quantity
			if open {
				free[a.Name] += max(a.Quantity+left[a.Name], 0)
			}
		}
	}
	return total, free
}

// Waiting yields the requests that want a claim, each with its submitter, in no order.
func (v *View) Waiting() iter.Seq2[Entry, string] {
	return func(yield func(Entry, string) bool) {
		for r := range v.state.AllRequests() {
			if r.WantsClaim() && !r.PassedOver && !r.IsGangAd && !yield(entryOf(Request, &r.Entry), r.Submitter) {
				return
			}
		}
	}
}
