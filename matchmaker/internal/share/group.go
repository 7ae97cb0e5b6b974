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
	// Quotas is by the name of a resource, such as GPUs.
	Quotas map[string]float64
}

// A Group is a node of the tree of groups. The root has no name. It is immutable.
type Group struct {
	GroupSpec
	Parent   *Group
	Children []*Group
	number   int
	// limited says, by dimension, whether its quota is also the most that it may have without surplus.
	limited []bool
}

// Limited reports whether a group has a quota of its own in a dimension.
func (g *Group) Limited(d Dimension) bool { return g.limited[d] }

// Contains reports whether a group is this one or is below it.
func (g *Group) Contains(other *Group) bool {
	for other != nil && other != g {
		other = other.Parent
	}
	return other == g
}

type groupTree struct {
	all    []*Group          // by number, the root first
	byName map[string]*Group // in lower case
	// regroups says that some group has Autoregroup.
	regroups bool
	// dimensions holds the weight, and then each resource that some group has a quota for.
	dimensions []dimension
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
	t.findDimensions()
	return t
}

// Group returns the group of a name, or nil.
func (b *Books) Group(name string) *Group { return b.groups.byName[strings.ToLower(name)] }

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

// groupTotals are the figures of one group in one dimension. The own ones leave out the groups below it.
type groupTotals struct {
	usage float64
	// A load is usage and promises together, and staying is that less the claims that have had notice.
	load, ownLoad       float64
	staying, ownStaying float64
	quota, ownQuota     float64
}

func (t *groupTotals) add(amount float64, stage Stage, own bool) {
	if stage != Promised {
		t.usage = Sum(t.usage, amount)
	}
	staying := amount
	if stage == Leaving {
		staying = 0
	}
	t.load, t.staying = Sum(t.load, amount), Sum(t.staying, staying)
	if own {
		t.ownLoad, t.ownStaying = Sum(t.ownLoad, amount), Sum(t.ownStaying, staying)
	}
}

// place returns where a group's totals in a dimension are kept.
func (b *Books) place(g *Group, d Dimension) int { return g.number*len(b.groups.dimensions) + int(d) }

func (b *Books) totalsOf(g *Group, d Dimension) *groupTotals { return &b.totals[b.place(g, d)] }

// Root returns the group of everyone.
func (b *Books) Root() *Group { return b.groups.all[0] }

// Usage returns the weight of all the accounts in and below a group.
func (b *Books) Usage(g *Group) float64 { return b.UsageIn(g, ByWeight) }

// UsageIn is [Books.Usage] in any dimension.
func (b *Books) UsageIn(g *Group, d Dimension) float64 { return b.totalsOf(g, d).usage }

// Quota returns a group's quota by weight, in the pool as it is now.
func (b *Books) Quota(g *Group) float64 { return b.QuotaIn(g, ByWeight) }

// QuotaIn is [Books.Quota] in any dimension.
func (b *Books) QuotaIn(g *Group, d Dimension) float64 {
	b.divide()
	return b.totalsOf(g, d).quota
}

// Grow changes the pool's total weight, which fractional quotas are parts of.
func (b *Books) Grow(weight float64) { b.poolWeight, b.divided = Sum(b.poolWeight, weight), false }

// count adds a cost to the totals of a group and those above it.
func (b *Books) count(own *Group, c Cost, sign float64) {
	for d, amount := range c.Each {
		for g := own; g != nil; g = g.Parent {
			b.totalsOf(g, d).add(sign*amount, c.Stage, g == own)
		}
	}
}

func (b *Books) divide() {
	if !b.divided {
		b.setQuota(b.Root(), b.poolWeight)
		b.divided = true
	}
}

// setQuota sets a group's quota by weight, and those below it.
func (b *Books) setQuota(g *Group, quota float64) {
	var static, fractions float64
	for _, child := range g.Children {
		static += child.Quota
		fractions += child.Fraction
	}
	rest := max(0, quota-static)
	totals := b.totalsOf(g, ByWeight)
	totals.quota, totals.ownQuota = quota, max(0, Sum(rest, -rest*fractions))
	for _, child := range g.Children {
		b.setQuota(child, Sum(child.Quota, child.Fraction*rest/max(1, fractions)))
	}
}
