package capacity

import "slices"

// Overdrawn reports whether the resource has shrunk below its claims in anything that a share holds.
func (l *Ledger) Overdrawn(s Share) bool {
	return l.held != nil && slices.ContainsFunc(s.Amounts, func(a Amount) bool {
		i := l.plan.find(a.Name)
		return i >= 0 && l.left(i) < 0
	})
}
