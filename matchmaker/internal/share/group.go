package share

import (
	"strings"

	"github.com/tidwall/btree"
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
}

// A Group is a node of the tree. The root has no name.
type Group struct {
	GroupSpec
	Parent   *Group
	Children []*Group
	// Usage is that of all the accounts in and below it.
	Usage float64

	quota, ownQuota float64
	// A load is usage and promises. The own ones leave out the children's.
	load, ownLoad float64
	waiting       *btree.BTreeG[*Account]
	waitingBelow  int // in and below it
}

// divide sets a group's quota, and those below it.
func (g *Group) divide(quota float64) {
	g.quota = quota
	var static, fractions float64
	for _, child := range g.Children {
		static += child.Quota
		fractions += child.Fraction
	}
	rest := max(0, quota-static)
	g.ownQuota = max(0, Sum(rest, -rest*fractions))
	for _, child := range g.Children {
		child.divide(Sum(child.Quota, child.Fraction*rest/max(1, fractions)))
	}
}

// Quota returns a group's quota in the pool as it is now.
func (t *Tree) Quota(g *Group) float64 {
	t.divide()
	return g.quota
}

func (t *Tree) divide() {
	if t.root.quota != t.total || !t.divided {
		t.root.divide(t.total)
		t.divided = true
	}
}

// GroupOf returns the deepest group that a submitter's name, less its last part, starts with.
func (t *Tree) GroupOf(submitter string) *Group {
	for name := strings.ToLower(submitter); len(t.groups) > 0; {
		end := strings.LastIndexByte(name, '.')
		if end < 0 {
			break
		}
		if name = name[:end]; t.groups[name] != nil {
			return t.groups[name]
		}
	}
	return t.root
}

// A Bar is what forbids an account more weight: its ceiling, or a group's quota.
type Bar struct {
	Group       *Group // nil for the ceiling
	Used, Limit float64
}

// Bar returns what forbids an account a claim of some weight, or nil.
func (t *Tree) Bar(a *Account, weight float64) *Bar {
	if ceiling := a.Terms().Ceiling; ceiling > 0 && Sum(a.Usage+a.Promised, weight) > ceiling {
		return &Bar{Used: a.Usage + a.Promised, Limit: ceiling}
	}
	for g := a.Group; g.Parent != nil; g = g.Parent {
		if !g.AcceptSurplus && Sum(g.load, weight) > t.Quota(g) {
			return &Bar{Group: g, Used: g.load, Limit: g.quota}
		}
	}
	return nil
}
