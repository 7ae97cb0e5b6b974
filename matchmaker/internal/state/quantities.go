package state

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// What a claim or a hold counts against the quotas for resources is never stored. It
// follows from the ads and the policy, so a new quota applies to the claims that stand.

// Quantities returns how much a share of a resource holds of each thing that some group has a quota for.
// A whole resource holds what its attributes of those names say.
func (s *State) Quantities(l *capacity.Ledger, taken capacity.Share) (quantities []float64) {
	for _, name := range s.Books.Resources {
		var quantity float64
		if taken.Whole {
			quantity, _ = Own(l.Advertised(), name).AsNumber()
		}
		for _, a := range taken.Amounts {
			if strings.EqualFold(a.Name, name.String()) {
				quantity = a.Quantity
			}
		}
		if !(quantity > 0) {
			quantity = 0
		}
		quantities = append(quantities, share.Sum(min(quantity, maxQuantity), 0))
	}
	return quantities
}

// maxQuantity keeps one claim from wiping out the others in a sum.
const maxQuantity = 1e15

// measureAgain brings the quantities of a resource's claims and holds up to its new ad.
func (w *Writer) measureAgain(r *Resource) {
	if !w.Books.CountsResources() {
		return
	}
	for _, id := range r.Claims {
		before := w.Claim(id)
		after := before.clone()
		after.Quantities = w.Quantities(r.Ledger, after.Share)
		if slices.Equal(before.Quantities, after.Quantities) {
			continue
		}
		w.Books.Recount(before.Cost, after.Cost)
		w.claims.Set(id, after)
		w.Version++
		w.observer.AccountChanged(after.Submitter, 0)
	}
	for _, h := range r.Holders {
		w.SetHold(r.HoldFor(h.Request))
	}
}
