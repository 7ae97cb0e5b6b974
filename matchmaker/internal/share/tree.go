// Package share says whose turn it is, and who may have no more.
//
// The next claim goes to the waiting account with the least (usage + 1) times
// effective priority. Above the accounts, each group serves the child that would
// then have used the least part of its quota. So no share is worked out ahead of
// time: what one leaves goes to the others pro rata, and nothing idles that
// someone may use.
package share

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/btree"
)

// A Tree holds the groups and accounts of a pool.
type Tree struct {
	halfLife   time.Duration
	configured map[string]Terms
	root       *Group
	groups     map[string]*Group // by lower-case name
	accounts   map[string]*Account
	// floored holds the waiting accounts that are below their floors.
	floored *btree.BTreeG[*Account]
	total   float64
	divided bool
	// cycle is the time of the priorities that order the waiting accounts.
	cycle time.Time
	// kept is how many accounts the last sweep left.
	kept int
}

// niceFactor is that of submitters who ask to go last, by a name that starts with nicePrefix.
const niceFactor, nicePrefix = 1e10, "nice-user."

// New returns a tree. Every group's parent must be among the groups.
func New(halfLife time.Duration, factor float64, specs []GroupSpec, configured map[string]Terms) *Tree {
	t := &Tree{
		halfLife: halfLife, configured: configured, floored: newLine(),
		root:   &Group{GroupSpec: GroupSpec{Factor: factor, AcceptSurplus: true}, waiting: newLine()},
		groups: map[string]*Group{}, accounts: map[string]*Account{},
	}
	byName := func(a, b GroupSpec) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	for _, spec := range slices.SortedFunc(slices.Values(specs), byName) {
		g := &Group{GroupSpec: spec, Parent: t.GroupOf(spec.Name), waiting: newLine()}
		g.Factor = cmp.Or(g.Factor, g.Parent.Factor)
		g.Parent.Children = append(g.Parent.Children, g)
		t.groups[strings.ToLower(spec.Name)] = g
	}
	return t
}

func newLine() *btree.BTreeG[*Account] {
	return btree.NewBTreeGOptions(func(a, b *Account) bool {
		return a.score < b.score || a.score == b.score && a.Name < b.Name
	}, btree.Options{NoLocks: true})
}

// Root returns the group of everyone.
func (t *Tree) Root() *Group { return t.root }

// Grow changes the pool's total weight, which fractional quotas are parts of.
func (t *Tree) Grow(weight float64) { t.total = Sum(t.total, weight) }

// Peek returns a submitter's account, or a newcomer's that is not kept.
func (t *Tree) Peek(name string) *Account {
	if a := t.accounts[name]; a != nil {
		return a
	}
	a := &Account{Name: name, Group: t.GroupOf(name), configured: t.configured[name], real: LeastReal}
	if strings.HasPrefix(name, nicePrefix) {
		a.configured.Factor = cmp.Or(a.configured.Factor, niceFactor)
	}
	a.configured.Factor = cmp.Or(a.configured.Factor, a.Group.Factor)
	return a
}

// Account returns a submitter's account, to be changed. It is good until the next [Tree.Begin].
func (t *Tree) Account(name string) *Account {
	a := t.accounts[name]
	if a == nil {
		a = t.Peek(name)
		t.accounts[name] = a
	}
	return a
}

// Names yields, in no order and some twice, the accounts that are configured or
// differ from a newcomer's.
func (t *Tree) Names(now time.Time) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, a := range t.accounts {
			if !t.blank(a, now) && !yield(name) {
				return
			}
		}
		maps.Keys(t.configured)(yield)
	}
}

// Stored returns every account that is kept, by name.
func (t *Tree) Stored() []*Account {
	return slices.SortedFunc(maps.Values(t.accounts), func(a, b *Account) int { return strings.Compare(a.Name, b.Name) })
}

// Begin starts a cycle, for which the priorities are those of now.
func (t *Tree) Begin(now time.Time) {
	if !now.Equal(t.cycle) {
		t.cycle = now
		for _, a := range t.root.appendWaiting(nil) {
			t.requeue(a, t.Priority(a, now))
		}
	}
	if len(t.accounts) > 2*t.kept+64 {
		maps.DeleteFunc(t.accounts, func(_ string, a *Account) bool { return t.blank(a, now) })
		t.kept = len(t.accounts)
	}
}

func (g *Group) appendWaiting(accounts []*Account) []*Account {
	if g.waitingBelow > 0 {
		accounts = append(accounts, g.waiting.Items()...)
		for _, child := range g.Children {
			accounts = child.appendWaiting(accounts)
		}
	}
	return accounts
}

// SetWaiting says whether an account wants a turn.
func (t *Tree) SetWaiting(a *Account, waiting bool) {
	if waiting == a.waiting {
		return
	}
	change := 1
	if a.waiting = waiting; waiting {
		t.enter(a, t.Priority(a, t.cycle))
	} else {
		t.leave(a)
		change = -1
	}
	for g := a.Group; g != nil; g = g.Parent {
		g.waitingBelow += change
	}
}

func (t *Tree) requeue(a *Account, priority float64) {
	if a.waiting {
		t.leave(a)
		t.enter(a, priority)
	}
}

func (t *Tree) enter(a *Account, priority float64) {
	a.priority, a.score = priority, (a.Usage+a.Promised+1)*priority
	a.Group.waiting.Set(a)
	if a.floored = a.Usage+a.Promised < a.Terms().Floor; a.floored {
		t.floored.Set(a)
	}
}

func (t *Tree) leave(a *Account) {
	a.Group.waiting.Delete(a)
	if a.floored {
		t.floored.Delete(a)
	}
}

// Next returns the account whose turn it is, or nil if none waits.
func (t *Tree) Next() *Account {
	if a, ok := t.floored.Min(); ok {
		return a
	}
	t.divide()
	for g := t.root; g.waitingBelow > 0; {
		var next *Group
		var least turn
		for _, child := range g.Children {
			if its := turnOf(child.load, child.quota); child.waitingBelow > 0 && (next == nil || its.before(least)) {
				next, least = child, its
			}
		}
		if a, ok := g.waiting.Min(); ok && (next == nil || turnOf(g.ownLoad, g.ownQuota).before(least)) {
			return a
		}
		g = next
	}
	return nil
}

// A turn places a group among its siblings. Those with no quota go last, and share equally.
type turn struct{ part, load float64 }

func turnOf(load, quota float64) turn {
	if quota == 0 {
		return turn{math.Inf(1), load}
	}
	return turn{(load + 1) / quota, load}
}

func (t turn) before(other turn) bool {
	return t.part < other.part || t.part == other.part && t.load < other.load
}
