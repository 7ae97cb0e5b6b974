package matchmaker

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A ResourceUse is how much of one resource a group has, with the groups below it.
type ResourceUse struct {
	Group, Resource string
	// Quota is what the group is guaranteed. One that is not Limited may have the sum of its children's.
	Usage, Quota float64
	// Limited says that [Config.Quotas] gives the group a quota for the resource.
	Limited bool
}

func resourceUses(books *share.Books, g *share.Group) (uses []ResourceUse) {
	for d, name := range books.Resources {
		uses = append(uses, ResourceUse{g.Name, name.String(), books.UsageIn(g, d), books.QuotaIn(g, d), g.Limited(d)})
	}
	return uses
}

func (c Config) groupSpec(g Group) share.GroupSpec {
	return share.GroupSpec{
		Name: g.Name, Quota: g.Quota, Fraction: g.Fraction, AcceptSurplus: g.AcceptSurplus, Factor: g.Factor,
		Autoregroup: g.Autoregroup, Quotas: maps.Clone(c.Quotas[g.Name]),
	}
}

var resourceName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (k *checker) quotas(c Config) {
	for _, group := range slices.Sorted(maps.Keys(c.Quotas)) {
		k.require(slices.ContainsFunc(c.Groups, func(g Group) bool { return g.Name == group }), "is not the name of one of the groups", "Quotas", group)
		seen := map[string]bool{}
		for _, name := range slices.Sorted(maps.Keys(c.Quotas[group])) {
			k.require(resourceName.MatchString(name), "is not the name of a resource, such as GPUs", "Groups", group, "Quotas", name)
			k.require(!seen[strings.ToLower(name)], "is listed twice", "Groups", group, "Quotas", name)
			k.amount(c.Quotas[group][name], "Groups", group, "Quotas", name)
			seen[strings.ToLower(name)] = true
		}
	}
	if k.fault != nil || len(c.Quotas) == 0 {
		return
	}
	books := share.NewBooks(share.Rules{Groups: convert(c.Groups, c.groupSpec)})
	for _, listed := range c.Groups {
		g := books.Group(listed.Name)
		k.require(g.Fraction == 0 || g.Parent.Parent == nil || g.Parent.Limited(share.ByWeight),
			fmt.Sprintf("%s has no quota by weight to take a part of; give this group quotas instead", g.Parent.Name), "Groups", g.Name, "Fraction")
		for d, name := range books.Resources {
			var children float64
			for _, child := range g.Children {
				children = share.Sum(children, books.QuotaIn(child, d))
			}
			k.require(!g.Limited(d) || children <= books.QuotaIn(g, d),
				fmt.Sprintf("%v is less than the %v that the groups below it have together", books.QuotaIn(g, d), children), "Groups", g.Name, "Quotas", name.String())
		}
	}
}

// checkGroup refuses a request whose group is not listed, if the policy says so.
func (p *Pool) checkGroup(request *classad.Ad) error {
	if !p.state.Policy.RefuseUnknownGroups {
		return nil
	}
	submitter, _, _ := strings.Cut(p.state.Policy.SubmitterOf(request), "@")
	end := strings.LastIndexByte(submitter, '.')
	switch group := submitter[:max(end, 0)]; {
	case end < 0 && request.Get("AccountingGroup") != nil:
		return fmt.Errorf("its AccountingGroup %q is in no group; write it as GROUP.USER", submitter)
	case end < 0 || group == "nice-user" || p.state.Books.Group(group) != nil:
		return nil
	default:
		return fmt.Errorf("its submitter %q is in the group %q, which the policy does not list; correct its AccountingGroup, or add the group", submitter, group)
	}
}
