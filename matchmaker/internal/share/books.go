// Package share keeps the accounts: what each submitter and group uses, whose turn
// it is, and who may have no more.
//
// [Books] are part of a pool's state. A search counts the claims that it is only
// trying in a [Tentative], and the scheduler orders the waiting accounts in [Turns].
package share

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/classad"
)

// Rules are the part of a pool's policy that is about accounts.
type Rules struct {
	HalfLife time.Duration
	// Factor is the priority factor of accounts that have no other.
	Factor   float64
	Accounts map[string]Terms
	// Groups must hold the parent of each.
	Groups []GroupSpec
	// GroupOrder, if set, is least for the group to serve first.
	GroupOrder *classad.Expr
	// Limits holds the maxima by name. "set.*" is the default for a set, and "*" for all.
	Limits map[string]float64
	// Reclaim says that groups take back what others have borrowed.
	Reclaim bool
}

// Books hold the usage of accounts, groups and concurrency limits.
type Books struct {
	halfLife   time.Duration
	configured map[string]Terms
	maxima     map[string]float64 // by lower-case name
	groups     groupTree
	groupOrder *classad.Expr
	reclaim    bool

	accounts   *btree.Map[string, *Account]
	limitsUsed *btree.Map[string, float64]
	totals     []groupTotals // by the group's number, and then by dimension
	// poolWeight is what fractional quotas are parts of, and divided says that the quotas follow from it.
	poolWeight float64
	divided    bool
	// keptAccounts is how many accounts were left when the blank ones were last dropped.
	keptAccounts int
}

// NewBooks returns books in which nothing is used.
func NewBooks(rules Rules) Books {
	b := Books{
		halfLife: rules.HalfLife, configured: rules.Accounts, maxima: map[string]float64{}, groups: newGroupTree(rules.Factor, rules.Groups),
		accounts: &btree.Map[string, *Account]{}, limitsUsed: &btree.Map[string, float64]{}, reclaim: rules.Reclaim,
	}
	b.groupOrder = rules.GroupOrder
	b.totals = make([]groupTotals, len(b.groups.all)*len(b.groups.dimensions))
	b.setResourceQuotas()
	for name, maximum := range rules.Limits {
		b.maxima[strings.ToLower(name)] = maximum
	}
	return b
}

// Snapshot returns the books as they are now. Any goroutine may read the snapshot, and none may change it.
func (b *Books) Snapshot() Books {
	b.divide()
	snapshot := *b
	snapshot.accounts, snapshot.limitsUsed, snapshot.totals = b.accounts.Copy(), b.limitsUsed.Copy(), slices.Clone(b.totals)
	return snapshot
}

// niceFactor is that of submitters who ask to go last, by a name that starts with nicePrefix.
const niceFactor, nicePrefix = 1e10, "nice-user."

// Account returns a submitter's account, which is a newcomer's if the books have none.
func (b *Books) Account(name string) *Account {
	if a, ok := b.accounts.Get(name); ok {
		return a
	}
	user := WithoutDomain(name)
	a := &Account{Name: name, Group: b.groups.of(user), configured: cmp.Or(b.configured[name], b.configured[user]), real: LeastReal}
	if strings.HasPrefix(name, nicePrefix) {
		a.configured.Factor = cmp.Or(a.configured.Factor, niceFactor)
	}
	a.configured.Factor = cmp.Or(a.configured.Factor, a.Group.Factor)
	return a
}

// WithoutDomain returns a name up to its last @.
func WithoutDomain(name string) string {
	if at := strings.LastIndexByte(name, '@'); at >= 0 {
		return name[:at]
	}
	return name
}

// Names yields, in no order and some twice, the accounts that are configured or
// differ from a newcomer's.
func (b *Books) Names(now time.Time) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, a := range b.accounts.Scan {
			if !b.blank(a, now) && !yield(name) {
				return
			}
		}
		maps.Keys(b.configured)(yield)
	}
}

// Stored returns every account that is kept, by name.
func (b *Books) Stored() []*Account { return b.accounts.Values() }

// edit returns a copy of an account, which has taken its place and is yet to be changed.
func (b *Books) edit(name string) *Account {
	a := *b.Account(name)
	b.accounts.Set(name, &a)
	return &a
}

// dropBlank forgets the accounts that are no different from a newcomer's, whenever their number has doubled.
func (b *Books) dropBlank(now time.Time) {
	if b.accounts.Len() <= 2*b.keptAccounts+64 {
		return
	}
	for _, a := range b.Stored() {
		if b.blank(a, now) {
			b.accounts.Delete(a.Name)
		}
	}
	b.keptAccounts = b.accounts.Len()
}
