package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A capabilityMapping is the inner capability that stands for one of a substituted node.
type capabilityMapping struct {
	at         model.Position
	node, name string
	typ        *model.Definition
}

func (l *level) readCapabilityMappings(mappings *model.Element) {
	l.capabilityMappings = map[string]capabilityMapping{}
	for _, f := range mappings.AsMap("the capabilities of substitution_mappings") {
		node, name, typ := l.mapped(f.Value)
		if fault := typ.FaultyCapabilities.Get(name.Text); fault != nil {
			panic(fault)
		}
		c := typ.Capabilities.Get(name.Text)
		if c == nil {
			name.Fail("the node %s has no capability %s", node, name)
		}
		l.capabilityMappings[f.Key.Text] = capabilityMapping{f.Key.Position, node.Text, name.Text, c.Type}
	}
}

// unmapped says why a substitution cannot serve a capability of its outer node, or returns nil if it can.
func (l *level) unmapped(capability string) *model.Error {
	want := l.outer.typ.Capabilities.Get(capability).Type
	to, ok := l.capabilityMappings[capability]
	switch {
	case !ok && want.Name == model.FeatureType:
		return nil // every node has this one, so a dependency is on the template as a whole
	case !ok:
		return l.template.Mappings().Errorf("it does not map the capability %s", model.Plain(capability))
	case !to.typ.Is(want.Name):
		return to.at.Errorf("it maps the capability %s to %s.%s, which is of type %s and not %s",
			model.Plain(capability), model.Plain(to.node), model.Plain(to.name), model.Plain(to.typ.Name), model.Plain(want.Name))
	case len(l.copies(to.node)) == 0:
		return to.at.Errorf("it maps the capability %s to %s, whose count is 0", model.Plain(capability), model.Plain(to.node))
	}
	return nil
}

// requireMappings keeps each relationship of the level off a substitution that does not map its capability.
func (l *level) requireMappings(members []*member) {
	for _, m := range members {
		if m.role != roleRelationship || m.node.level != l {
			continue
		}
		for _, target := range m.candidates {
			if len(target.substitutions) == 0 {
				continue
			}
			r, usable := m.relation, m.relation.usableCapabilities(target.typ)
			if r.target != nil && !r.optional && !r.source.maySelect() {
				target.ruleOut(usable, m)
			}
			for _, capability := range usable {
				if lacking := target.lacking(capability); len(lacking) > 0 {
					m.require(anyOf(isnt(otherName, str(target.adName())), isnt(choice, str(capabilityKey(capability))), allOf(lacking...)),
						m.at, "a substitute for %s that maps the capability %s", model.Plain(target.name), model.Plain(capability))
				}
			}
		}
	}
}

// ruleOut refuses each substitution that maps none of the capabilities of which a member is sure to use one.
func (n *instance) ruleOut(capabilities []string, user *member) {
	if len(capabilities) == 0 {
		return
	}
	for _, s := range n.substitutions {
		mapped := slices.DeleteFunc(slices.Clone(capabilities), func(name string) bool { return s.inner.unmapped(name) != nil })
		switch {
		case s.ruledOut:
		case len(mapped) == 0:
			why := s.inner.unmapped(capabilities[0])
			s.require(never, why.Position, "%s, and %s uses that capability", why.Message, user.label())
			s.ruledOut = true
		case len(mapped) == 1:
			if to, ok := s.inner.capabilityMappings[mapped[0]]; ok {
				for _, inner := range s.inner.copies(to.node) {
					inner.ruleOut([]string{to.name}, user)
				}
			}
		}
	}
}

// lacking returns a test that it is not in use for each substitution, nested ones too, that cannot serve a capability.
func (n *instance) lacking(capability string) []*classad.Expr {
	var tests []*classad.Expr
	for _, s := range n.substitutions {
		to, mapped := s.inner.capabilityMappings[capability]
		switch {
		case s.ruledOut:
		case s.inner.unmapped(capability) != nil:
			tests = append(tests, is(classad.Select(chosenFor(s.name), attrName), undefined))
		case mapped:
			for _, inner := range s.inner.copies(to.node) {
				tests = append(tests, inner.lacking(to.name)...)
			}
		}
	}
	return tests
}

// reportMapping follows a relationship into the substitutions of its target, and notes those that it keeps out.
func (n *instance) reportMapping(out *answer.Report, b *answer.Binding, bound map[string]matchmaker.Binding) {
	for capability := b.Capability; n.typ.Capabilities.Get(capability) != nil; {
		var inUse *level
		for _, s := range n.substitutions {
			if _, ok := bound[s.name]; ok {
				inUse = s.inner
			} else if why := s.inner.unmapped(capability); why != nil {
				passOver(out, s, why, b)
			}
		}
		if inUse == nil {
			return
		}
		to, ok := inUse.capabilityMappings[capability]
		if !ok || len(inUse.instances[to.node]) == 0 {
			return
		}
		n, capability = inUse.instances[to.node][0], to.name
		b.MappedTo, b.MappedCapability = n.name, capability
	}
}

// passOver gives the first reason for which a substitution is not used.
func passOver(out *answer.Report, s *member, why *model.Error, user *answer.Binding) {
	who := s.label() + ": "
	if !slices.ContainsFunc(out.PassedOver, func(p *answer.Shortfall) bool { return strings.HasPrefix(p.Message, who) }) {
		out.PassedOver = append(out.PassedOver, &answer.Shortfall{Node: s.node.name, Place: place(why.Position),
			Message: fmt.Sprintf("%s%s, and %s.%s uses that capability", who, why.Message, model.Plain(user.Node), model.Plain(user.Requirement))})
	}
}
