package compile

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A domain is what a policy spreads nodes over or keeps them within: a provider, or a value of a property.
type domain struct {
	policy      string
	at          model.Position
	name        string // as written
	attr        string
	requirement *model.Element // whose targets count, or nil for the host
	// leaders are the members that later ones must agree with: the first that is sure to be bound, and those before it.
	leaders []*member
	settled bool // whether the last leader is sure to be bound
}

// A spread holds the parts of the gang whose providers must differ, until the last copy of their node is compiled.
type spread struct {
	attrs []string
	parts []*classad.Expr
}

// readDomain reads Name, a property, or capability.property. It returns nil if nothing is written.
func (l *level) readDomain(policy *model.Element, key string, written, requirement *model.Element) *domain {
	if written == nil {
		return nil
	}
	d := &domain{policy: policy.String(), at: written.Position, name: (&env{level: l}).text(written), requirement: requirement}
	switch path := strings.Split(strings.TrimPrefix(d.name, "other."), "."); {
	case len(path) > 2 || slices.Contains(path, ""):
		written.Fail("%s takes Name, a property or capability.property, not %s", key, written)
	case len(path) == 2:
		d.attr = propertyAttr(path[0], path[1])
		l.noteTested(path[1])
	case path[0] == attrName:
		d.attr = attrName
	default:
		d.attr = propertyAttr("", path[0])
		l.noteTested(path[0])
	}
	l.policies = append(l.policies, policyExpr{classad.Select(other, d.attr), d.at, "the " + key + " of the policy " + d.policy, l})
	return d
}

// placedBy returns the requirement whose target is the node's place, or "" if the node is selected.
func (n *instance) placedBy(d *domain) string {
	if n.selects {
		return ""
	}
	if n.maySelect() {
		d.at.Fail("the policy %s cannot place %s, which may or may not be selected; give it one directive", d.policy, n.key)
	}
	var names []string
	for _, r := range n.relations() {
		if !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	wanted := "host"
	if d.requirement != nil {
		wanted = n.env().text(d.requirement)
	} else if len(names) == 1 {
		wanted = names[0]
	}
	if !slices.Contains(names, wanted) {
		d.at.Fail("the policy %s cannot place %s, which has no relationship %s; set the policy's requirement to one of [%s], or leave the node out of its targets",
			d.policy, n.key, model.Plain(wanted), model.Plain(strings.Join(names, ", ")))
	}
	return wanted
}

// placeInDomains adds the clauses of spread_by and together_by to one of the node's members.
func (n *instance) placeInDomains(m *member) {
	requirement := ""
	if m.relation != nil {
		requirement = m.relation.name
	}
	for _, p := range n.placements[n.key.Text] {
		for _, d := range []*domain{p.spread, p.together} {
			if d == nil || n.placedBy(d) != requirement {
				continue
			}
			value := classad.Select(other, d.attr)
			m.probes = append(m.probes, probe{name: d.name, in: value, value: value})
			if d.attr != attrName {
				m.require(isnt(value, undefined), d.at, "a value of %s, for the policy %s", model.Plain(d.name), d.policy)
			}
			if d == p.spread {
				m.spread = d
			} else {
				d.keepTogether(m, value)
			}
		}
	}
}

func (d *domain) keepTogether(m *member, value *classad.Expr) {
	for _, leader := range d.leaders {
		theirs := classad.Select(chosenFor(leader.name), d.attr)
		same := is(value, theirs)
		if leader.relation != nil && leader.relation.mayBeUnbound() {
			same = anyOf(is(theirs, undefined), same)
		}
		m.require(same, d.at, "the same %s as %s, for the policy %s", model.Plain(d.name), leader.label(), d.policy)
	}
	if !d.settled {
		d.leaders, d.settled = append(d.leaders, m), m.relation == nil || !m.relation.mayBeUnbound()
	}
}

// unlessSpread returns the part that binds a requirement, or nothing if it is kept for [instance.spreadParts].
func (n *instance) unlessSpread(requirement string, part *classad.Expr) []*classad.Expr {
	var attrs []string
	for _, p := range n.placements[n.key.Text] {
		if p.spread != nil && n.placedBy(p.spread) == requirement {
			attrs = append(attrs, p.spread.attr)
		}
	}
	if attrs == nil {
		return []*classad.Expr{part}
	}
	if n.spreads.Get(requirement) == nil {
		n.spreads.Set(requirement, &spread{attrs: attrs})
	}
	s := n.spreads.Get(requirement)
	s.parts = append(s.parts, part)
	return nil
}

// spreadParts returns, after the last copy of a node, the parts that hold its copies apart.
func (n *instance) spreadParts() []*classad.Expr {
	for _, p := range n.placements[n.key.Text] {
		for _, d := range []*domain{p.spread, p.together} {
			if d != nil {
				n.placedBy(d) // which fails if the policy found nothing to apply to
			}
		}
	}
	if n.index < len(n.copies(n.key.Text))-1 {
		return nil
	}
	var all []*classad.Expr
	for _, requirement := range n.spreads.Names {
		s := n.spreads.Get(requirement)
		for _, attr := range s.attrs {
			s.parts = []*classad.Expr{record(classad.Def("AllOf", classad.ListExpr(s.parts...)), classad.Def("Distinct", str(attr)))}
		}
		all = append(all, s.parts...)
	}
	n.spreads = model.Table[*spread]{}
	return all
}
