package share

import (
	"math"
	"time"
)

// LeastReal is a newcomer's real priority, and the least there is.
const LeastReal = 0.5

// Terms are what an admin sets for an account. A zero field is unset.
type Terms struct {
	Factor, Floor, Ceiling float64
}

// An Account is one submitter's usage and priority. It is immutable.
type Account struct {
	Name  string
	Group *Group
	// Set overrides what the configuration says.
	Set Terms
	// Usage is the weight of its claims. Promised is that of claims that
	// preemption is making room for, and Leaving that of its claims being preempted.
	Usage, Promised, Leaving float64

	configured Terms
	// The real priority at a time since which the usage has not changed.
	real float64
	at   time.Time
}

// Terms returns the terms that apply.
func (a *Account) Terms() Terms {
	either := func(set, configured float64) float64 {
		if set != 0 {
			return set
		}
		return configured
	}
	return Terms{
		Factor:  either(a.Set.Factor, a.configured.Factor),
		Floor:   either(a.Set.Floor, a.configured.Floor),
		Ceiling: either(a.Set.Ceiling, a.configured.Ceiling),
	}
}

// Real returns an account's real priority: its usage, averaged over the half-life.
func (b *Books) Real(a *Account, now time.Time) float64 {
	if a.at.IsZero() || !now.After(a.at) {
		return a.real
	}
	kept := math.Exp2(-now.Sub(a.at).Seconds() / b.halfLife.Seconds())
	// The conversions forbid fused instructions, which round differently on some processors.
	return max(LeastReal, float64(kept*a.real)+float64((1-kept)*a.Usage))
}

// Priority returns an account's effective priority. Lower is better.
func (b *Books) Priority(a *Account, now time.Time) float64 { return b.Real(a, now) * a.Terms().Factor }

// Stored returns what [Books.Restore] needs.
func (a *Account) Stored() (realPriority float64, at time.Time) { return a.real, a.at }

// Restore sets an account's terms, and its real priority as of a time.
func (b *Books) Restore(name string, set Terms, realPriority float64, at time.Time) {
	a := b.edit(name)
	a.Set, a.real, a.at = set, max(realPriority, LeastReal), at
}

// Use changes an account's usage by a weight, from a time on.
func (b *Books) Use(name string, weight float64, now time.Time) {
	a := b.edit(name)
	a.real = b.Real(a, now)
	if now.After(a.at) {
		a.at = now
	}
	a.Usage = Sum(a.Usage, weight)
	for g := a.Group; g != nil; g = g.Parent {
		b.totals[g.number].usage = Sum(b.totals[g.number].usage, weight)
	}
	b.addLoad(a.Group, weight)
	b.dropBlank(now)
}

// Promise counts a weight against an account's ceiling and quotas without its being used.
func (b *Books) Promise(name string, weight float64) {
	a := b.edit(name)
	a.Promised = Sum(a.Promised, weight)
	b.addLoad(a.Group, weight)
}

// Leave changes the weight of an account's claims that are being preempted.
func (b *Books) Leave(name string, weight float64) {
	a := b.edit(name)
	a.Leaving = Sum(a.Leaving, weight)
}

// Sum adds two weights so that taking one away again leaves no error behind.
func Sum(a, b float64) float64 {
	sum := a + b
	if sum == math.Trunc(sum) {
		return sum
	}
	return math.Round(sum*1e6) / 1e6
}

// blank reports whether an account is no different from a newcomer's.
func (b *Books) blank(a *Account, now time.Time) bool {
	return a.Usage == 0 && a.Promised == 0 && a.Set == Terms{} && b.Real(a, now) == LeastReal
}
