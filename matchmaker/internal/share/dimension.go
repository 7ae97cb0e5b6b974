package share

import (
	"maps"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A Dimension is what a quota is counted in: weight, or one resource such as GPUs.
type Dimension int

// ByWeight is the first dimension. The resources follow it, in the order of [Books.Resources].
const ByWeight Dimension = 0

type dimension struct {
	resource classad.Name
	// device is false for weight, and for the resources that nearly every claim takes some of.
	device bool
}

// Resources yields the resources that some group has a quota for, by name.
func (b *Books) Resources(yield func(Dimension, classad.Name) bool) {
	for i, d := range b.groups.dimensions[1:] {
		if !yield(Dimension(i+1), d.resource) {
			return
		}
	}
}

// CountsResources reports whether any group has a quota for a resource.
func (b *Books) CountsResources() bool { return len(b.groups.dimensions) > 1 }

// Unit returns the words that follow an amount in a dimension, such as " GPUs". Weight has none.
func (b *Books) Unit(d Dimension) string {
	if d == ByWeight {
		return ""
	}
	return " " + b.groups.dimensions[d].resource.String()
}

// findDimensions lists the dimensions, and works out in which of them each group is limited.
func (t *groupTree) findDimensions() {
	spellings := map[string]string{}
	for _, g := range slices.Backward(t.all) {
		for name := range g.Quotas {
			spellings[strings.ToLower(name)] = name
		}
	}
	t.dimensions = []dimension{ByWeight: {}}
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		t.dimensions = append(t.dimensions, dimension{classad.NewName(spellings[name]), name != "cpus" && name != "memory" && name != "disk"})
	}
	// A child comes after its parent, so this goes from the leaves up.
	namesResources := map[*Group]bool{}
	for _, g := range slices.Backward(t.all) {
		namesResources[g] = namesResources[g] || len(g.Quotas) > 0
		namesResources[g.Parent] = namesResources[g.Parent] || namesResources[g]
		g.limited = make([]bool, len(t.dimensions))
		g.limited[ByWeight] = g.Quota > 0 || g.Fraction > 0 || !namesResources[g]
		for i, d := range t.dimensions[1:] {
			_, g.limited[i+1] = g.quotaFor(d.resource)
		}
		if g.onlyGathers() {
			for _, child := range g.Children {
				g.Quota += child.Quota
			}
		}
	}
}

func (g *Group) quotaFor(resource classad.Name) (quota float64, named bool) {
	for name, quota := range g.Quotas {
		if strings.EqualFold(name, resource.String()) {
			return quota, true
		}
	}
	return 0, false
}

// onlyGathers reports whether a group has no quota of its own, and stands for those of its children together.
func (g *Group) onlyGathers() bool { return g.Parent != nil && !slices.Contains(g.limited, true) }

// setResourceQuotas sets the quotas that do not depend on the size of the pool.
func (b *Books) setResourceQuotas() {
	for d, resource := range b.Resources {
		for _, g := range slices.Backward(b.groups.all) {
			var children float64
			for _, child := range g.Children {
				children = Sum(children, b.totalsOf(child, d).quota)
			}
			quota, named := g.quotaFor(resource)
			if !named && (g.onlyGathers() || b.groups.dimensions[d].device) {
				quota = children
			}
			totals := b.totalsOf(g, d)
			totals.quota, totals.ownQuota = quota, max(0, Sum(quota, -children))
		}
	}
}
