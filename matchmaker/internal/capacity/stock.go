package capacity

import (
	"sync/atomic"

	"github.com/symmatch/symmatch/classad"
)

// Stock returns how much a resource advertises of each of its MachineResources. For a
// plain resource that lists none, those are Cpus, Memory, Disk and GPUs.
func (l *Ledger) Stock() []Amount {
	var stock []Amount
	for _, g := range l.stockedGoods() {
		if quantity := quantityIn(l.advertised, g.name); quantity > 0 {
			stock = append(stock, Amount{Name: g.name.String(), Quantity: quantity})
		}
	}
	return stock
}

var (
	usualGoods = newPlan(Plain, "Cpus Memory Disk GPUs", "").goods
	// lastPlainListing is as lastPlan, for the goods that a plain resource lists.
	lastPlainListing atomic.Pointer[plan]
)

func (l *Ledger) stockedGoods() []good {
	if l.plan.kind != Plain {
		return l.plan.goods
	}
	listing, ok := Alone(l.advertised, l.advertised.Lookup(machineResources)).AsString()
	if !ok {
		return usualGoods
	}
	p := lastPlainListing.Load()
	if p == nil || p.listing != listing {
		p = newPlan(Plain, listing, "")
		lastPlainListing.Store(p)
	}
	return p.goods
}

func quantityIn(ad *classad.Ad, name classad.Name) float64 {
	quantity, _ := Alone(ad, ad.Lookup(name)).AsNumber()
	return quantity
}
