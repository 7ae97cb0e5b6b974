package share

import (
	"math"
	"time"

	"github.com/tidwall/btree"
)

// Turns says which of the waiting accounts is served next.
//
// The next claim goes to the account with the least (usage + 1) times effective
// priority. Above the accounts, each group serves the child that would then have
// used the least part of its quota. So no share is worked out ahead of time: what
// one leaves goes to the others pro rata, and nothing idles that someone may use.
type Turns struct {
	books   *Books
	waiting map[string]*waiter
	groups  []groupWaiters // by the group's number
	// belowFloor holds the waiting accounts that go before all others.
	belowFloor *btree.BTreeG[*waiter]
	// now is the time of the priorities that order the accounts.
	now time.Time
}

type waiter struct {
	name       string
	group      *Group
	score      float64
	belowFloor bool
}

type groupWaiters struct {
	own *btree.BTreeG[*waiter]
	// count includes the waiters of the groups below.
	count int
	// sortKey is the value of the GroupOrder when the group had the totals in sortedAt.
	sortKey  float64
	sortedAt *groupTotals
}

func newWaiterSet() *btree.BTreeG[*waiter] {
	return btree.NewBTreeGOptions(func(a, b *waiter) bool {
		return a.score < b.score || a.score == b.score && a.name < b.name
	}, btree.Options{NoLocks: true})
}

// NewTurns returns the turns of books in which no account waits.
func NewTurns(books *Books) *Turns {
	t := &Turns{books: books, waiting: map[string]*waiter{}, groups: make([]groupWaiters, len(books.groups.all)), belowFloor: newWaiterSet()}
	for i := range t.groups {
		t.groups[i].own = newWaiterSet()
	}
	return t
}

// SetTime orders the accounts by their priorities at a time.
func (t *Turns) SetTime(now time.Time) {
	if !now.Equal(t.now) {
		t.now = now
		for name := range t.waiting {
			t.Update(name)
		}
	}
}

// Add makes an account wait for a turn. It must not be waiting already.
func (t *Turns) Add(name string) {
	w := &waiter{name: name}
	t.waiting[name] = w
	t.insert(w)
	t.count(w.group, 1)
}

// Remove ends the wait of an account.
func (t *Turns) Remove(name string) {
	w := t.waiting[name]
	delete(t.waiting, name)
	t.delete(w)
	t.count(w.group, -1)
}

// Update must be called when an account has changed in the books.
func (t *Turns) Update(name string) {
	if w := t.waiting[name]; w != nil {
		t.delete(w)
		t.insert(w)
	}
}

func (t *Turns) count(g *Group, change int) {
	for ; g != nil; g = g.Parent {
		t.groups[g.number].count += change
	}
}

func (t *Turns) insert(w *waiter) {
	a := t.books.Account(w.name)
	w.group, w.score = a.Group, (a.Usage+a.Promised+1)*t.books.Priority(a, t.now)
	w.belowFloor = a.Usage+a.Promised < a.Terms().Floor
	t.groups[w.group.number].own.Set(w)
	if w.belowFloor {
		t.belowFloor.Set(w)
	}
}

func (t *Turns) delete(w *waiter) {
	t.groups[w.group.number].own.Delete(w)
	if w.belowFloor {
		t.belowFloor.Delete(w)
	}
}

// Next returns the account whose turn it is. Some account must be waiting.
func (t *Turns) Next() string {
	if w, ok := t.belowFloor.Min(); ok {
		return w.name
	}
	t.books.divide()
	if t.books.groupOrder != nil || t.books.groups.regroups {
		return t.nextOfAllGroups()
	}
	for g := t.books.Root(); ; {
		var next *Group
		var least quotaUse
		for _, child := range g.Children {
			if use := t.books.quotaUse(child, false); t.groups[child.number].count > 0 && (next == nil || use.less(least)) {
				next, least = child, use
			}
		}
		if w, ok := t.groups[g.number].own.Min(); ok && (next == nil || t.books.quotaUse(g, true).less(least)) {
			return w.name
		}
		g = next
	}
}

// A quotaUse orders a group among its siblings. Those with no quota go last, and share equally.
type quotaUse struct{ part, load float64 }

// quotaUse is that of the quota which a group, or else its own submitters, would have used the most of.
func (b *Books) quotaUse(g *Group, own bool) quotaUse {
	var use quotaUse
	for d := range Dimension(len(b.groups.dimensions)) {
		totals := b.totalsOf(g, d)
		load, quota := totals.load, totals.quota
		if own {
			load, quota = totals.ownLoad, totals.ownQuota
		}
		if d == ByWeight {
			use.load = load
		}
		if quota > 0 {
			use.part = max(use.part, (load+1)/quota)
		}
	}
	if use.part == 0 {
		use.part = math.Inf(1)
	}
	return use
}

func (u quotaUse) less(other quotaUse) bool {
	return u.part < other.part || u.part == other.part && u.load < other.load
}
