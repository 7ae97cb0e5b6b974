package state

import (
	"math"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// maxWeight keeps one resource from wiping out the others in a sum.
const maxWeight = 1e9

// SizeOf returns what a resource adds to the pool's weight.
func (p *Policy) SizeOf(r *Resource) float64 {
	if r.IsDaemon {
		return 0
	}
	return p.Size(r.Ad)
}

// Size returns the weight of a resource or a portion of one. A partitionable slot
// of HTCondor's that has nothing left weighs nothing.
func (p *Policy) Size(ad *classad.Ad) float64 {
	formula := p.Weight
	if formula.Op() == classad.OpReference {
		if def := ad.Lookup(formula.Name()); def != nil && def.Op() == classad.OpLiteral {
			formula = def // which needs no evaluator
		}
	}
	weight, ok := capacity.Alone(ad, formula).AsNumber()
	if !ok || math.IsNaN(weight) || weight < 0 {
		return 1
	}
	if weight == 0 && capacity.New(ad).Kind() == capacity.Partitionable {
		return 0
	}
	return share.Sum(min(max(weight, 1), maxWeight), 0)
}

// Weigh returns the weight of a claim on a resource.
func (p *Policy) Weigh(l *capacity.Ledger, s capacity.Share) float64 {
	if p.Weight.Op() == classad.OpReference {
		for _, a := range s.Amounts {
			if a.Name == p.Weight.Name().String() {
				return share.Sum(min(max(a.Quantity, 1), maxWeight), 0)
			}
		}
	}
	return max(p.Size(l.Portion(s)), 1)
}

// ChargesIn reads the value of a ConcurrencyLimits.
func ChargesIn(concurrencyLimits classad.Value) []share.Charge {
	if list, _ := concurrencyLimits.AsString(); list != "" {
		return share.ParseCharges(list)
	}
	return nil
}

// charge books a cost to its account and limits, or with a sign of -1 takes it off.
func (w *Writer) charge(c share.Cost, sign float64, now time.Time) {
	w.Books.Use(c, sign, now)
	for _, charge := range c.Charges {
		w.Books.UseLimit(charge.Limit, sign*charge.Amount)
	}
	w.observer.AccountChanged(c.Submitter, sign*c.Weight)
}

// SetAccount sets the terms of an account, and its real priority as of a time.
func (w *Writer) SetAccount(name string, terms share.Terms, realPriority float64, at time.Time) {
	w.Books.Restore(name, terms, realPriority, at)
	w.Version++
	w.observer.AccountChanged(name, 0)
}
