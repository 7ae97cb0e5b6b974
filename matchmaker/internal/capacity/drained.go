package capacity

import (
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A partitionable slot of an HTCondor pool advertises only what its jobs there have left.
// It has the whole of each R as TotalSlot<R>, and names all of its devices in Assigned<R>.

// PartlyTaken reports whether the resource advertises less than its whole.
func (l *Ledger) PartlyTaken() bool { return len(l.wholes()) > 0 }

// wholes returns the attributes that would differ if the resource advertised its whole.
func (l *Ledger) wholes() []classad.Attribute {
	if l.plan.kind != Partitionable {
		return nil
	}
	var wholes []classad.Attribute
	for i := range l.plan.goods {
		g := &l.plan.goods[i]
		total, _ := l.advertised.Lookup(g.total).Constant()
		if left, _ := l.advertised.Lookup(g.name).Constant(); !classad.OpGreater.Apply(total, left).IsTrue() {
			continue
		}
		wholes = append(wholes, classad.Attribute{Name: g.name, Expr: l.advertised.Lookup(g.total)})
		if devices := l.assignedDevices(g); len(devices) > 0 {
			wholes = append(wholes, classad.Attribute{Name: g.available, Expr: classad.ListExpr(devices...)})
		}
	}
	return wholes
}

// assignedDevices returns a reference to the record of each device: GPUs_GPU_a1 for "GPU-a1" in AssignedGPUs.
func (l *Ledger) assignedDevices(g *good) []*classad.Expr {
	ids, _ := l.advertised.Lookup(classad.NewName("Assigned" + g.name.String())).Constant()
	list, _ := ids.AsString()
	var devices []*classad.Expr
	for id := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		name := g.name.String() + "_" + strings.Map(asIdentifier, id)
		if l.advertised.Lookup(classad.NewName(name)) != nil {
			devices = append(devices, classad.Reference(name))
		}
	}
	return devices
}

func asIdentifier(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// Unclaimed returns the ledger that the resource would have if it ran nothing, here or in an HTCondor pool.
func (l *Ledger) Unclaimed() *Ledger {
	if wholes := l.wholes(); len(wholes) > 0 {
		drained := New(l.advertised.With(wholes...))
		drained.drainedFrom = l.advertised
		return drained
	}
	if l.claims == 0 {
		return l
	}
	return New(l.advertised)
}

// Drained returns a partitionable resource as expressions would see it if it ran
// nothing, or nil if they see it so now.
func (l *Ledger) Drained() *classad.Ad {
	if l.plan.kind != Partitionable || l.held == nil && !l.PartlyTaken() {
		return nil
	}
	return l.Unclaimed().visible
}
