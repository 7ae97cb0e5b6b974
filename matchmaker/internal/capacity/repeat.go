package capacity

import (
	"math"
	"slices"
	"strings"
)

// SameAmounts reports whether two shares hold as much of each good, on whatever devices.
func (s Share) SameAmounts(other Share) bool {
	return s.Whole == other.Whole &&
		slices.EqualFunc(s.Amounts, other.Amounts, func(a, b Amount) bool { return a.Name == b.Name && a.Quantity == b.Quantity })
}

// Empty reports whether a share holds nothing.
func (s Share) Empty() bool { return !s.Whole && len(s.Amounts) == 0 }

// HasDevices reports whether a share names any device.
func (s Share) HasDevices() bool {
	return slices.ContainsFunc(s.Amounts, func(a Amount) bool { return len(a.Devices) > 0 })
}

// Times returns what n claims of a share hold together. The share must name no devices.
func (s Share) Times(n int) Share {
	s.Amounts = slices.Clone(s.Amounts)
	for i := range s.Amounts {
		s.Amounts[i].Quantity = tidy(s.Amounts[i].Quantity * float64(n))
	}
	return s
}

// Holds returns how many claims of a share the amounts that are left would hold, up to most.
func (l *Ledger) Holds(s Share, most int) int {
	if s.Whole {
		return min(1, most)
	}
	n := float64(most)
	for _, a := range s.Amounts {
		n = min(n, math.Floor(l.left(l.plan.find(a.Name))/a.Quantity*(1+1e-14)))
	}
	return int(max(n, 0))
}

// find returns the place of a good, or -1.
func (p *plan) find(name string) int {
	return slices.IndexFunc(p.goods, func(g good) bool { return strings.EqualFold(g.name.String(), name) })
}
