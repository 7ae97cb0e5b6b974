package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A subject is where a path such as [SELF, TARGET, CAPABILITY, host] has got to:
// a relationship, a node, or a capability of a node.
type subject struct {
	relation *relation
	// candidate marks the relationship that is being bound, whose target is other.
	candidate bool

	node *instance         // a node of the template, whose values are known
	ad   *classad.Expr     // or else a provider, whose values are read in matching
	typ  *model.Definition // what its type is known to be, if anything

	capability     string        // by name
	capabilityKey  *classad.Expr // or else as matching finds it
	capabilityType *model.Definition
}

func (n *instance) subject() subject {
	if n.selects {
		return subject{ad: chosenFor(n.member), typ: n.typ}
	}
	return subject{node: n, typ: n.typ}
}

func (s subject) isCapability() bool { return s.capability != "" || s.capabilityKey != nil }

// target goes from a relationship to its node.
func (s subject) target() subject {
	r := s.relation
	switch {
	case s.candidate:
		return subject{ad: other, typ: r.targetType()}
	case r.target != nil:
		return r.target.subject()
	}
	return subject{ad: chosenFor(r.member), typ: r.targetType()}
}

// bound goes from a relationship to its capability.
func (s subject) bound() subject {
	r, t := s.relation, s.target()
	t.capability, t.capabilityType = r.capabilityName, r.capabilityType()
	switch {
	case r.capabilityWord != "" && s.candidate:
		t.capabilityKey = choice
	case r.capabilityWord != "" && t.ad != nil:
		t.capabilityKey = classad.Subscript(capabilitiesCalled(t.ad, r.capabilityWord), num(0))
	case t.capability != "" || t.capabilityType == nil:
	case s.candidate:
		t.capabilityKey = choice
	case t.node != nil:
		t.capability = t.typ.FirstCapability(t.capabilityType.Name)
	default:
		t.capabilityKey = classad.Subscript(classad.Select(t.ad, offersAttr(t.capabilityType.Name)), num(0))
	}
	return t
}

func pathReader(remaining bool) func(*env, *model.Element, []*model.Element) operand {
	return func(v *env, at *model.Element, path []*model.Element) operand {
		var s subject
		if at.Source.Dialect == model.Tosca20 {
			s, path = v.walk(at, path)
		} else {
			s, path = v.walkSimple(path)
		}
		if len(path) == 0 {
			at.Fail("the path %s ends before it names a property", at.Fields[0].Value)
		}
		if remaining && (s.ad == nil || !s.isCapability()) {
			at.Fail("$available_allocation needs a path to a capability of the node that is being chosen")
		}
		return v.descend(v.read(s, path[0], remaining), path[1:])
	}
}

// start reads the head of a path: SELF, or a node and perhaps its index.
func (v *env) start(path []*model.Element) (subject, []*model.Element) {
	if path[0].Text == "SELF" {
		if v.self == (subject{}) {
			path[0].FailUnknown("SELF has no meaning here")
		}
		return v.self, path[1:]
	}
	index, rest := v.optionalIndex(path[1:])
	return v.instance(path[0], index).subject(), rest
}

func (v *env) optionalIndex(path []*model.Element) (int, []*model.Element) {
	if len(path) > 1 {
		if name, _ := callIn(path[0]); name != "" || path[0].Tag == "!!int" {
			return v.count(path[0]), path[1:]
		}
	}
	return 0, path
}

// walk follows a path of 2.0 as far as its property.
func (v *env) walk(at *model.Element, path []*model.Element) (subject, []*model.Element) {
	s, path := v.start(path)
	for len(path) > 0 && !s.isCapability() {
		switch step := path[0].Text; {
		case s.relation != nil && step == "SOURCE":
			s, path = s.relation.source.subject(), path[1:]
		case s.relation != nil && step == "TARGET":
			s, path = s.target(), path[1:]
		case s.relation != nil && step == "CAPABILITY":
			s, path = s.bound(), path[1:]
		case s.relation == nil && step == "CAPABILITY" && len(path) > 1:
			s.capability, path = path[1].AsName("a capability"), path[2:]
		case s.relation == nil && step == "RELATIONSHIP" && len(path) > 1:
			name := path[1]
			var index int
			index, path = v.optionalIndex(path[2:])
			s = s.follow(name, index)
		case step == "SOURCE" || step == "TARGET" || step == "RELATIONSHIP" || step == "CAPABILITY" || step == "ALL":
			path[0].FailUnknown("%s cannot stand here in the path %s", step, at.Fields[0].Value)
		default:
			return s, path
		}
	}
	return s, path
}

// follow goes from a node to one of its relationships.
func (s subject) follow(name *model.Element, index int) subject {
	if s.node == nil {
		name.FailUnknown("cannot follow the requirement %s of a provider: providers' own requirements are not resolved", name)
	}
	relations := s.node.relationsNamed(name.Text)
	if index >= len(relations) {
		name.FailUnknown("%s has no relationship %s with index %d", s.node.name, name, index)
	}
	return subject{relation: relations[index]}
}

// walkSimple follows a path of 1.x as far as its property.
func (v *env) walkSimple(path []*model.Element) (subject, []*model.Element) {
	var s subject
	switch who := path[0].Text; {
	case (who == "SELF" || who == "SOURCE") && v.self.relation != nil:
		s, path = v.self.relation.source.subject(), path[1:]
	case who == "TARGET" && v.self.relation != nil:
		s, path = v.self.target(), path[1:]
	case who == "HOST" && v.node != nil:
		s, path = v.node.hostWith(path[1]), path[1:]
	default:
		s, path = v.start(path)
	}
	if len(path) < 2 || s.typ == nil || s.typ.Properties.Get(path[0].Text) != nil {
		return s, path
	}
	if s.typ.Capabilities.Get(path[0].Text) != nil && (s.node == nil || len(s.node.relationsNamed(path[0].Text)) == 0) {
		s.capability = path[0].Text
		return s, path[1:]
	}
	if s.typ.Requirements.Get(path[0].Text) == nil {
		return s, path
	}
	r := s.follow(path[0], 0)
	if c := r.bound(); c.capabilityType != nil && c.capabilityType.Properties.Get(path[1].Text) != nil {
		return c, path[1:]
	}
	return r.target(), path[1:]
}

// hostWith climbs the chain of hosts to the first that has a property or capability.
func (n *instance) hostWith(name *model.Element) subject {
	for range model.MaxNesting {
		relations := n.relations()
		i := slices.IndexFunc(relations, func(r *relation) bool { return r.relationship.Is(model.HostedOnType) })
		if i < 0 {
			break
		}
		host := subject{relation: relations[i]}.target()
		if host.node == nil || host.typ.Properties.Get(name.Text) != nil || host.typ.Capabilities.Get(name.Text) != nil {
			return host
		}
		n = host.node
	}
	name.FailUnknown("no HOST has %s", name)
	return subject{}
}

// read returns a property of a subject, or what is left of it to allocate.
func (v *env) read(s subject, name *model.Element, remaining bool) operand {
	property := name.AsName("a property")
	switch {
	case s.relation != nil:
		return s.relation.property(name)
	case s.node != nil:
		return s.node.property(s.capability, name)
	}
	if v.reads != nil && s.ad == other {
		v.reads[property] = true
	}
	v.noteTested(property)
	o := v.readAd(s, property, remaining)
	if v.member != nil && s.ad == other {
		v.member.noteProbe(s, property, o)
	}
	return o
}

// readAd returns a property of a provider, as matching finds it in the ad.
func (v *env) readAd(s subject, property string, remaining bool) operand {
	prefix := ""
	if remaining {
		prefix = "Remaining"
	}
	var o operand
	o.schema, o.hints = v.schemaOf(s, property)
	named := func(capability string) *classad.Expr {
		return classad.Select(s.ad, prefix+propertyAttr(capability, property))
	}
	if s.capabilityKey == nil {
		o.expr = named(s.capability)
		return o
	}
	o.expr = classad.Subscript(s.ad, classad.Call("strcat", str(prefix), s.capabilityKey, str("."+escape(property))))
	// The index can read a fixed name far faster than a computed one, so the
	// name that the template's own types give the capability is tried first.
	if s.capabilityType == nil || s.capabilityKey != choice {
		return o
	}
	for _, d := range v.subtypes(model.NodeKind, s.typ) {
		if usual := d.FirstCapability(s.capabilityType.Name); usual != "" {
			o.expr = classad.Conditional(is(choice, str(capabilityKey(usual))), named(usual), o.expr)
			break
		}
	}
	return o
}

// subtypes returns the known types that a provider of type d, which may be nil, could have.
func (v *env) subtypes(k model.Kind, d *model.Definition) []*model.Definition {
	return slices.DeleteFunc(v.template.Known(k), func(sub *model.Definition) bool { return d != nil && !sub.Is(d.Name) })
}

// schemaOf returns the type of a provider's property, or else the types that it may have.
func (v *env) schemaOf(s subject, name string) (*model.Schema, []*model.Schema) {
	in := func(d *model.Definition) *model.Schema {
		if d != nil && d.Kind == model.NodeKind && s.capability != "" {
			c := d.Capabilities.Get(s.capability)
			if c == nil {
				return nil
			}
			d = c.Type
		}
		if d == nil || d.Properties.Get(name) == nil {
			return nil
		}
		return d.Properties.Get(name).Sound().Schema
	}
	k, declared := model.NodeKind, s.typ
	if s.capabilityKey != nil {
		k, declared = model.CapabilityKind, s.capabilityType
	}
	if firm := cmp.Or(in(declared), in(s.capabilityType)); firm != nil {
		return firm, nil
	}
	var hints []*model.Schema
	var fault *model.Error
	for _, d := range v.subtypes(k, declared) {
		fault = cmp.Or(model.Try(func() {
			if hint := in(d); hint != nil && !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}), fault)
	}
	if hints == nil && fault != nil {
		panic(fault)
	}
	return nil, hints
}

// copiesOf is copies for a name that must be a node of this template.
func (l *level) copiesOf(name *model.Element) []*instance {
	if l.nodeTemplates.Get(name.Text) == nil {
		name.Fail("there is no node %s; the nodes are %s", name, strings.Join(l.nodeTemplates.Names, ", "))
	}
	return l.copies(name.Text)
}

// instance returns one copy of a node of this template.
func (l *level) instance(name *model.Element, index int) *instance {
	copies := l.copiesOf(name)
	if index >= len(copies) {
		name.Fail("the node %s has a count of %d, so it has no index %d", name, len(copies), index)
	}
	return copies[index]
}
