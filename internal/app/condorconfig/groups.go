package condorconfig

import (
	"regexp"
	"slices"
	"strings"
)

// A Group is an entry of the policy's key groups.
type Group struct {
	Quota         *float64 `yaml:"quota,omitempty"`
	Fraction      *float64 `yaml:"fraction,omitempty"`
	Factor        float64  `yaml:"factor,omitempty"`
	AcceptSurplus *bool    `yaml:"accept_surplus,omitempty"`
	Autoregroup   *bool    `yaml:"autoregroup,omitempty"`
}

var groupName = regexp.MustCompile(`^[^.@]+(\.[^.@]+)*$`)

func (t translation) groups(p *Policy) {
	p.AcceptSurplus, p.Autoregroup = t.boolean("GROUP_ACCEPT_SURPLUS", false), t.boolean("GROUP_AUTOREGROUP", false)
	if !t.isDefault("GROUP_SORT_EXPR") {
		p.GroupOrder = t.expression("GROUP_SORT_EXPR")
	}
	names := strings.Fields(strings.ReplaceAll(t.text("GROUP_NAMES"), ",", " "))
	// Each parent then comes before its children.
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	p.Groups = map[string]*Group{}
	byLowerName := map[string]*Group{"": {}}
	for _, name := range names {
		lower := strings.ToLower(name)
		parent := byLowerName[lower[:max(strings.LastIndexByte(lower, '.'), 0)]]
		switch {
		case byLowerName[lower] != nil:
		case !groupName.MatchString(name):
			t.leaveOut("GROUP_NAMES", "%q is not a name such as physics.hep", name)
		case parent == nil:
			t.leaveOut("GROUP_NAMES", "the parent of %s is not listed, so HTCondor drops it too", name)
		default:
			g := t.group(p, name)
			if g.Factor == 0 && parent.Factor != 0 {
				g.Factor = p.Factor // in HTCondor a group does not inherit its parent's
			}
			p.Groups[name], byLowerName[lower] = g, g
		}
	}
}

func (t translation) group(p *Policy, name string) *Group {
	g := &Group{}
	quota, isStatic := t.number("GROUP_QUOTA_"+name, 0, maxNumber)
	fraction, isDynamic := t.number("GROUP_QUOTA_DYNAMIC_"+name, 0, 1)
	if isDynamic && !isStatic {
		g.Fraction = &fraction
	} else {
		g.Quota = &quota
	}
	if isDynamic && isStatic {
		t.leaveOut("GROUP_QUOTA_DYNAMIC_"+name, "the group's static quota wins, as in HTCondor")
	}
	g.Factor, _ = t.number("GROUP_PRIO_FACTOR_"+name, 1, maxNumber)
	if own := t.boolean("GROUP_ACCEPT_SURPLUS_"+name, p.AcceptSurplus); own != p.AcceptSurplus {
		g.AcceptSurplus = &own
	}
	if own := t.boolean("GROUP_AUTOREGROUP_"+name, p.Autoregroup); own != p.Autoregroup {
		g.Autoregroup = &own
	}
	return g
}
