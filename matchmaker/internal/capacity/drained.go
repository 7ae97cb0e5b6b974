package capacity

import "github.com/symmatch/symmatch/classad"

// Drained returns a partitionable resource as expressions would see it if it ran
// nothing, or nil if they see it so now. A slot of an HTCondor pool advertises only
// what is left, and has the whole of each R as TotalSlot<R>.
func (l *Ledger) Drained() *classad.Ad {
	if l.plan.kind != Partitionable {
		return nil
	}
	var wholes []classad.Attribute
	for i := range l.plan.goods {
		g := &l.plan.goods[i]
		total, _ := l.advertised.Lookup(g.total).Constant()
		if left, _ := l.advertised.Lookup(g.name).Constant(); classad.OpGreater.Apply(total, left).IsTrue() {
			wholes = append(wholes, classad.Attribute{Name: g.name, Expr: l.advertised.Lookup(g.total)})
		}
	}
	switch {
	case len(wholes) > 0:
		return l.Unclaimed().visible.With(wholes...)
	case l.held != nil:
		return l.Unclaimed().visible
	default:
		return nil
	}
}
