package capacity

import "github.com/symmatch/symmatch/classad"

// Stock returns how much a resource advertises of each of its MachineResources. For a
// plain resource that lists none, those are Cpus, Memory, Disk and GPUs.
func (l *Ledger) Stock() []Amount {
	goods := l.plan.goods
	if l.plan.kind == Plain {
		goods = usualGoods
		if listing, ok := Alone(l.advertised, l.advertised.Lookup(machineResources)).AsString(); ok {
			goods = newPlan(Plain, listing, "").goods
		}
	}
	var stock []Amount
	for _, g := range goods {
		if quantity := quantityIn(l.advertised, g.name); quantity > 0 {
			stock = append(stock, Amount{Name: g.name.String(), Quantity: quantity})
		}
	}
	return stock
}

var usualGoods = newPlan(Plain, "Cpus Memory Disk GPUs", "").goods

func quantityIn(ad *classad.Ad, name classad.Name) float64 {
	quantity, _ := Alone(ad, ad.Lookup(name)).AsNumber()
	return quantity
}
