package share

import (
	"cmp"
	"slices"
	"strings"
)

// A GroupSpec describes a group. Its parent is named by all but its last dotted part.
type GroupSpec struct {
	Name string
	// Quota is a weight. If it is zero, the group has Fraction of what its parent's
	// static quotas leave.
	Quota, Fraction float64
	AcceptSurplus   bool
	// Factor is the priority factor of its submitters, or zero for its parent's.
	Factor float64
	// Autoregroup lets its submitters pass every quota, in competition with those in no group.
	Autoregroup bool
}

// A Group is a node of the tree of groups. The root has no name. It is immutable.
type Group struct {
	GroupSpec
	Parent   *Group
	Children []*Group
	number   int
}

type groupTree struct {
	all    []*Group          // by number, the root first
	byName map[string]*Group // in lower case
	// regroups says that some group has Autoregroup.
	regroups bool
}

func newGroupTree(factor float64, specs []GroupSpec) groupTree {
	t := groupTree{all: []*Group{{GroupSpec: GroupSpec{Factor: factor, AcceptSurplus: true}}}, byName: map[string]*Group{}}
	byName := func(a, b GroupSpec) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
	for _, spec := range slices.SortedFunc(slices.Values(specs), byName) {
		g := &Group{GroupSpec: spec, Parent: t.of(spec.Name), number: len(t.all)}
		g.Factor = cmp.Or(g.Factor, g.Parent.Factor)
		t.regroups = t.regroups || g.Autoregroup
		g.Parent.Children = append(g.Parent.Children, g)
		t.all, t.byName[strings.ToLower(spec.Name)] = append(t.all, g), g
	}
	return t
}

// of returns the deepest group that a submitter's name, less its last part, starts with.
func (t groupTree) of(submitter string) *Group {
	for name := strings.ToLower(submitter); len(t.byName) > 0; {
		end := strings.LastIndexByte(name, '.')
		if end < 0 {
			break
		}
		name = name[:end]
		if g := t.byName[name]; g != nil {
			return g
		}
	}
	return t.all[0]
}

// groupTotals are the figures of one group. The own ones leave out the groups below it.
type groupTotals struct {
	usage float64
	// A load is usage and promises together.
	load, ownLoad   float64
	quota, ownQuota float64
}

// Root returns the group of everyone.
func (b *Books) Root() *Group { return b.groups.all[0] }

// Usage returns that of all the accounts in and below a group.
func (b *Books) Usage(g *Group) float64 { return b.totals[g.number].usage }

// Quota returns a group's quota in the pool as it is now.
func (b *Books) Quota(g *Group) float64 {
	b.divide()
	return b.totals[g.number].quota
}

// Grow changes the pool's total weight, which fractional quotas are parts of.
func (b *Books) Grow(weight float64) { b.poolWeight, b.divided = Sum(b.poolWeight, weight), false }

func (b *Books) addLoad(g *Group, weight float64) {
	b.totals[g.number].ownLoad = Sum(b.totals[g.number].ownLoad, weight)
	for ; g != nil; g = g.Parent {
		b.totals[g.number].load = Sum(b.totals[g.number].load, weight)
	}
}

func (b *Books) divide() {
	if !b.divided {
		b.setQuota(b.Root(), b.poolWeight)
		b.divided = true
	}
}

// setQuota sets a group's quota, and those below it.
func (b *Books) setQuota(g *Group, quota float64) {
	var static, fractions float64
	for _, child := range g.Children {
		static += child.Quota
		fractions += child.Fraction
	}
	rest := max(0, quota-static)
	b.totals[g.number].quota, b.totals[g.number].ownQuota = quota, max(0, Sum(rest, -rest*fractions))
	for _, child := range g.Children {
		b.setQuota(child, Sum(child.Quota, child.Fraction*rest/max(1, fractions)))
	}
}
