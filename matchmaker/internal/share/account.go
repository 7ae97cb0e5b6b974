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

// Use adds a cost to the usage of an account and its groups from a time on or, with a sign of -1, takes it off.
func (b *Books) Use(c Cost, sign float64, now time.Time) {
	a := b.edit(c.Submitter)
	a.real = b.Real(a, now)
	if now.After(a.at) {
		a.at = now
	}
	a.Usage = Sum(a.Usage, sign*c.Weight)
	b.count(a.Group, c, sign)
	b.dropBlank(now)
}

// Promise is [Books.Use] for a cost that is [Promised]. It counts against ceilings and quotas, and not in a priority.
func (b *Books) Promise(c Cost, sign float64) {
	a := b.edit(c.Submitter)
	a.Promised = Sum(a.Promised, sign*c.Weight)
	b.count(a.Group, c, sign)
}

// Recount replaces a cost that is in use by one that differs in its stage or its quantities.
func (b *Books) Recount(before, after Cost) {
	g := b.Account(before.Submitter).Group
	b.count(g, before, -1)
	b.count(g, after, 1)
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
