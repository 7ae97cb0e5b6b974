package capacity

import (
	"math"

	"github.com/symmatch/symmatch/classad"
)

// A Use is how much a resource has of one named resource, and how much of that is held.
type Use struct {
	Name        classad.Name
	Total, Held float64
}

// AppendUse appends a Use for each good of which the resource advertises a finite amount, even if that is 0.
// Held is at most Total.
func (l *Ledger) AppendUse(uses []Use) []Use {
	for i, g := range l.stockedGoods() {
		total, ok := Alone(l.advertised, l.advertised.Lookup(g.name)).AsNumber()
		if !ok || !(total >= 0) || math.IsInf(total, 0) {
			continue
		}
		use := Use{Name: g.name, Total: total}
		switch {
		case l.wholeClaims > 0 || l.plan.kind == Plain && l.claims > 0:
			use.Held = total
		case l.claims > 0:
			use.Held = total - max(l.left(i), 0)
		}
		uses = append(uses, use)
	}
	return uses
}
