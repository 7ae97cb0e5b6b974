package share

import (
	"cmp"
	"strings"
)

// A Tentative is books with the claims that one search has, for now, added or taken
// away. It never changes the books.
type Tentative struct {
	books    *Books
	accounts map[string]float64
	groups   map[int]groupTotals // by their place in the books
	limits   map[string]float64
}

// NewTentative returns the books with nothing added.
func NewTentative(books *Books) Tentative {
	return Tentative{books: books}
}

// Book counts a cost or, with a sign of -1, takes it off.
func (t *Tentative) Book(c Cost, sign float64) {
	if t.accounts == nil { // most questions book nothing
		t.accounts, t.groups, t.limits = map[string]float64{}, map[int]groupTotals{}, map[string]float64{}
	}
	add(t.accounts, c.Submitter, sign*c.Weight)
	own := t.books.Account(c.Submitter).Group
	for d, amount := range c.Each {
		for g := own; g != nil; g = g.Parent {
			place := t.books.place(g, d)
			change := t.groups[place]
			change.add(sign*amount, c.Stage, g == own)
			t.groups[place] = change
		}
	}
	for _, charge := range c.Charges {
		add(t.limits, charge.Limit, sign*charge.Amount)
	}
}

func add[K comparable](sums map[K]float64, key K, amount float64) {
	if sum := Sum(sums[key], amount); sum != 0 {
		sums[key] = sum
	} else {
		delete(sums, key)
	}
}

// A BlockerKey names what can forbid a cost: a concurrency limit, a group's quota, or an account's ceiling. One field is set.
type BlockerKey struct {
	Limit   string
	Group   *Group
	Account string
}

// Compare orders keys, in no way that means anything.
func (k BlockerKey) Compare(other BlockerKey) int {
	number := func(g *Group) int {
		if g == nil {
			return -1
		}
		return g.number
	}
	return cmp.Or(strings.Compare(k.Limit, other.Limit), number(k.Group)-number(other.Group), strings.Compare(k.Account, other.Account))
}

// HasRoom is false only if a blocker forbids every cost that it applies to.
func (b *Books) HasRoom(k BlockerKey) bool {
	switch {
	case k.Limit != "":
		return b.LimitUsed(k.Limit) < b.LimitMax(k.Limit)
	case k.Group != nil:
		return !k.Group.limited[ByWeight] || Sum(b.used(k.Group, ByWeight, groupTotals{}), 1) <= b.Quota(k.Group)
	}
	a := b.Account(k.Account)
	return a.Terms().Ceiling == 0 || Sum(a.Usage+a.Promised, 1) <= a.Terms().Ceiling
}

// used returns what counts against a group's limit, after a change. With reclaim, a promise and the
// claims that give way to it count once. Otherwise a group that is full could take back only one claim at a time.
func (b *Books) used(g *Group, d Dimension, change groupTotals) float64 {
	totals := b.totalsOf(g, d)
	if b.reclaim {
		return max(Sum(totals.usage, change.usage), Sum(totals.staying, change.staying))
	}
	return Sum(totals.load, change.load)
}

// A Blocker is what forbids a cost.
type Blocker struct {
	BlockerKey
	// Dimension is that of the figures, if the blocker is a quota.
	Dimension          Dimension
	Used, Most, Needed float64
}

// Amount returns how much of a cost counts against the blocker.
func (b *Blocker) Amount(c Cost) (amount float64) {
	if b.Limit == "" {
		return c.In(b.Dimension)
	}
	for _, charge := range c.Charges {
		if charge.Limit == b.Limit {
			amount += charge.Amount
		}
	}
	return amount
}

// Blocker returns what forbids a cost, or nil.
func (t *Tentative) Blocker(c Cost) *Blocker {
	b := t.books
	for _, charge := range c.Charges {
		used, most := Sum(b.LimitUsed(charge.Limit), t.limits[charge.Limit]), b.LimitMax(charge.Limit)
		if Sum(used, charge.Amount) > most {
			return &Blocker{BlockerKey: BlockerKey{Limit: charge.Limit}, Used: used, Most: most, Needed: charge.Amount}
		}
	}
	a := b.Account(c.Submitter)
	if ceiling := a.Terms().Ceiling; ceiling > 0 {
		if used := Sum(a.Usage+a.Promised, t.accounts[a.Name]); Sum(used, c.Weight) > ceiling {
			return &Blocker{BlockerKey: BlockerKey{Account: a.Name}, Used: used, Most: ceiling, Needed: c.Weight}
		}
	}
	for g := a.Group; g.Parent != nil && !a.Group.Autoregroup; g = g.Parent {
		for d, amount := range c.Each {
			if g.AcceptSurplus || !g.limited[d] {
				continue
			}
			if used, most := b.used(g, d, t.groups[b.place(g, d)]), b.QuotaIn(g, d); Sum(used, amount) > most {
				return &Blocker{BlockerKey: BlockerKey{Group: g}, Dimension: d, Used: used, Most: most, Needed: amount}
			}
		}
	}
	return nil
}
