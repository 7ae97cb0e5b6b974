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

// An Account is one submitter's usage and priority.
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

	// While it waits, its place among the others.
	waiting  bool
	priority float64
	score    float64
	floored  bool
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
func (t *Tree) Real(a *Account, now time.Time) float64 {
	if a.at.IsZero() || !now.After(a.at) {
		return a.real
	}
	kept := math.Exp2(-now.Sub(a.at).Seconds() / t.halfLife.Seconds())
	// The conversions forbid fused instructions, which round differently on some processors.
	return max(LeastReal, float64(kept*a.real)+float64((1-kept)*a.Usage))
}

// Priority returns an account's effective priority. Lower is better.
func (t *Tree) Priority(a *Account, now time.Time) float64 { return t.Real(a, now) * a.Terms().Factor }

// Stored returns what [Tree.Restore] needs.
func (a *Account) Stored() (realPriority float64, at time.Time) { return a.real, a.at }

// Restore sets an account's terms, and its real priority as of a time.
func (t *Tree) Restore(a *Account, set Terms, realPriority float64, at time.Time) {
	a.Set, a.real, a.at = set, max(realPriority, LeastReal), at
	t.requeue(a, t.Priority(a, t.cycle))
}

// Use changes an account's usage by a weight, from a time on.
func (t *Tree) Use(a *Account, weight float64, now time.Time) {
	if a.real = t.Real(a, now); now.After(a.at) {
		a.at = now
	}
	a.Usage = Sum(a.Usage, weight)
	for g := a.Group; g != nil; g = g.Parent {
		g.Usage = Sum(g.Usage, weight)
	}
	t.load(a, weight)
}

// Promise counts a weight against an account's ceiling and quotas without its being used.
func (t *Tree) Promise(a *Account, weight float64) {
	a.Promised = Sum(a.Promised, weight)
	t.load(a, weight)
}

func (t *Tree) load(a *Account, weight float64) {
	a.Group.ownLoad = Sum(a.Group.ownLoad, weight)
	for g := a.Group; g != nil; g = g.Parent {
		g.load = Sum(g.load, weight)
	}
	t.requeue(a, a.priority)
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
func (t *Tree) blank(a *Account, now time.Time) bool {
	return !a.waiting && a.Usage == 0 && a.Promised == 0 && a.Set == Terms{} && t.Real(a, now) == LeastReal
}
