package share

import (
	"cmp"
	"math"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// A stage is a part of the order in which groups are served, when they are ordered as HTCondor orders them.
type stage int

const (
	withinQuota stage = iota
	onSurplus
	// amongAll is that of the ungrouped and the regrouped, whose accounts compete as if there were no groups.
	amongAll
)

// A groupPlace is a group's place in that order.
type groupPlace struct {
	stage stage
	// sortKey is the value of the policy's GroupOrder.
	sortKey float64
	use     quotaUse
}

// nextOfAllGroups is [Turns.Next] for a policy with a GroupOrder, or a group that has Autoregroup.
// It compares all the groups that have a waiting account of their own, wherever they are in the tree.
func (t *Turns) nextOfAllGroups() string {
	var next *waiter
	var least groupPlace
	for _, g := range t.books.groups.all {
		w, ok := t.groups[g.number].own.Min()
		if !ok {
			continue
		}
		place := t.placeOf(g)
		order := cmp.Or(cmp.Compare(place.stage, least.stage), cmp.Compare(place.sortKey, least.sortKey),
			cmp.Compare(place.use.part, least.use.part), cmp.Compare(place.use.load, least.use.load))
		if next == nil || order < 0 || order == 0 && w.score < next.score {
			next, least = w, place
		}
	}
	return next.name
}

func (t *Turns) placeOf(g *Group) groupPlace {
	use := t.books.quotaUse(g, true)
	switch {
	case g.Parent == nil && t.books.groups.regroups, g.Autoregroup && use.part > 1 && !t.mayTakeSurplus(g):
		return groupPlace{stage: amongAll}
	case use.part > 1:
		return groupPlace{stage: onSurplus, use: use}
	}
	return groupPlace{withinQuota, t.sortKey(g), use}
}

// mayTakeSurplus reports whether no quota at or above a group keeps it from one more claim.
func (t *Turns) mayTakeSurplus(g *Group) bool {
	for ; g.Parent != nil; g = g.Parent {
		if totals := t.books.totalsOf(g, ByWeight); !g.AcceptSurplus && g.limited[ByWeight] && totals.load+1 > totals.quota {
			return false
		}
	}
	return true
}

// sortKey evaluates the GroupOrder, unless the group's figures are as they were the last time.
func (t *Turns) sortKey(g *Group) float64 {
	if t.books.groupOrder == nil {
		return 0
	}
	waiters, totals := &t.groups[g.number], *t.books.totalsOf(g, ByWeight)
	if waiters.sortedAt == nil || *waiters.sortedAt != totals {
		figures := classad.New(
			classad.Attr("AccountingGroup", classad.String(cmp.Or(g.Name, "<none>"))),
			classad.Attr("GroupQuota", classad.Real(totals.ownQuota)),
			classad.Attr("GroupResourcesAllocated", classad.Real(totals.ownQuota)),
			classad.Attr("GroupResourcesInUse", classad.Real(totals.ownLoad)))
		key, ok := eval.Still(t.books.groupOrder, figures).AsNumber()
		if !ok || math.IsNaN(key) {
			key = math.Inf(1)
		}
		waiters.sortKey, waiters.sortedAt = key, new(totals)
	}
	return waiters.sortKey
}
