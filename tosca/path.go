package tosca

import (
	"cmp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A subject is where a path such as [SELF, TARGET, CAPABILITY, host] has got to:
// a relationship, a node, or a capability of a node.
type subject struct {
	relation *relation
	// candidate marks the relationship that is being bound, whose target is other.
	candidate bool

	node *instance     // a node of the template, whose values are known
	ad   *classad.Expr // or else a provider, whose values are read in matching
	typ  *definition   // what its type is known to be, if anything

	capability     string        // by name
	capabilityKey  *classad.Expr // or else as matching finds it
	capabilityType *definition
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
	case t.capability != "" || t.capabilityType == nil:
	case s.candidate:
		t.capabilityKey = choice
	case t.node != nil:
		t.capability = t.typ.firstCapability(t.capabilityType.name)
	default:
		t.capabilityKey = classad.Subscript(classad.Select(t.ad, offersAttr(t.capabilityType.name)), num(0))
	}
	return t
}

// firstCapability returns the least name of a capability of that type, or "".
func (d *definition) firstCapability(typeName string) string {
	for _, name := range slices.Sorted(slices.Values(d.capabilities.names)) {
		if d.capabilities.get(name).typ.is(typeName) {
			return name
		}
	}
	return ""
}

func pathReader(remaining bool) func(*env, *element, []*element) operand {
	return func(v *env, at *element, path []*element) operand {
		var s subject
		if at.file.dialect == tosca20 {
			s, path = v.walk(at, path)
		} else {
			s, path = v.walkSimple(path)
		}
		if len(path) == 0 {
			at.fail("the path %s ends before it names a property", at.fields[0].value)
		}
		if remaining && (s.ad == nil || !s.isCapability()) {
			at.fail("$available_allocation needs a path to a capability of the node that is being chosen")
		}
		return v.descend(v.read(s, path[0], remaining), path[1:])
	}
}

// start reads the head of a path: SELF, or a node and perhaps its index.
func (v *env) start(path []*element) (subject, []*element) {
	if path[0].text == "SELF" {
		if v.self == (subject{}) {
			path[0].failUnknown("SELF has no meaning here")
		}
		return v.self, path[1:]
	}
	index, rest := v.optionalIndex(path[1:])
	return v.instance(path[0], index).subject(), rest
}

func (v *env) optionalIndex(path []*element) (int, []*element) {
	if len(path) > 1 {
		if name, _ := callIn(path[0]); name != "" || path[0].tag == "!!int" {
			return v.count(path[0]), path[1:]
		}
	}
	return 0, path
}

// walk follows a path of 2.0 as far as its property.
func (v *env) walk(at *element, path []*element) (subject, []*element) {
	s, path := v.start(path)
	for len(path) > 0 && !s.isCapability() {
		switch step := path[0].text; {
		case s.relation != nil && step == "SOURCE":
			s, path = s.relation.source.subject(), path[1:]
		case s.relation != nil && step == "TARGET":
			s, path = s.target(), path[1:]
		case s.relation != nil && step == "CAPABILITY":
			s, path = s.bound(), path[1:]
		case s.relation == nil && step == "CAPABILITY" && len(path) > 1:
			s.capability, path = path[1].asName("a capability"), path[2:]
		case s.relation == nil && step == "RELATIONSHIP" && len(path) > 1:
			name := path[1]
			var index int
			index, path = v.optionalIndex(path[2:])
			s = s.follow(name, index)
		case step == "SOURCE" || step == "TARGET" || step == "RELATIONSHIP" || step == "CAPABILITY" || step == "ALL":
			path[0].failUnknown("%s cannot stand here in the path %s", step, at.fields[0].value)
		default:
			return s, path
		}
	}
	return s, path
}

// follow goes from a node to one of its relationships.
func (s subject) follow(name *element, index int) subject {
	if s.node == nil {
		name.failUnknown("cannot follow the requirement %s of a provider: providers' own requirements are not resolved", name)
	}
	relations := s.node.relationsNamed(name.text)
	if index >= len(relations) {
		name.failUnknown("%s has no relationship %s with index %d", s.node.name, name, index)
	}
	return subject{relation: relations[index]}
}

// walkSimple follows a path of 1.x as far as its property.
func (v *env) walkSimple(path []*element) (subject, []*element) {
	var s subject
	switch who := path[0].text; {
	case (who == "SELF" || who == "SOURCE") && v.self.relation != nil:
		s, path = v.self.relation.source.subject(), path[1:]
	case who == "TARGET" && v.self.relation != nil:
		s, path = v.self.target(), path[1:]
	case who == "HOST" && v.node != nil:
		s, path = v.node.hostWith(path[1]), path[1:]
	default:
		s, path = v.start(path)
	}
	if len(path) < 2 || s.typ == nil || s.typ.properties.get(path[0].text) != nil {
		return s, path
	}
	if s.typ.capabilities.get(path[0].text) != nil && (s.node == nil || len(s.node.relationsNamed(path[0].text)) == 0) {
		s.capability = path[0].text
		return s, path[1:]
	}
	if s.typ.requirements.get(path[0].text) == nil {
		return s, path
	}
	r := s.follow(path[0], 0)
	if c := r.bound(); c.capabilityType != nil && c.capabilityType.properties.get(path[1].text) != nil {
		return c, path[1:]
	}
	return r.target(), path[1:]
}

// hostWith climbs the chain of hosts to the first that has a property or capability.
func (n *instance) hostWith(name *element) subject {
	for range MaxNesting {
		relations := n.relations()
		i := slices.IndexFunc(relations, func(r *relation) bool { return r.relationship.is(hostedOnType) })
		if i < 0 {
			break
		}
		host := subject{relation: relations[i]}.target()
		if host.node == nil || host.typ.properties.get(name.text) != nil || host.typ.capabilities.get(name.text) != nil {
			return host
		}
		n = host.node
	}
	name.failUnknown("no HOST has %s", name)
	return subject{}
}

// read returns a property of a subject, or what is left of it to allocate.
func (v *env) read(s subject, name *element, remaining bool) operand {
	property := name.asName("a property")
	switch {
	case s.relation != nil:
		return s.relation.property(name)
	case s.node != nil:
		return s.node.property(s.capability, name)
	}
	if v.reads != nil && s.ad == other {
		v.reads[property] = true
	}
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
	for _, d := range v.subtypes(nodeKind, s.typ) {
		if usual := d.firstCapability(s.capabilityType.name); usual != "" && s.capabilityKey == choice {
			o.expr = classad.Conditional(is(choice, str(capabilityKey(usual))), named(usual), o.expr)
			break
		}
	}
	return o
}

// subtypes returns the known types that a provider of type d, which may be nil, could have.
func (v *env) subtypes(k kind, d *definition) []*definition {
	return slices.DeleteFunc(v.template.known(k), func(sub *definition) bool { return d != nil && !sub.is(d.name) })
}

// schemaOf returns the type of a provider's property, or else the types that it may have.
func (v *env) schemaOf(s subject, name string) (*schema, []*schema) {
	in := func(d *definition) *schema {
		if d != nil && d.kind == nodeKind && s.capability != "" {
			c := d.capabilities.get(s.capability)
			if c == nil {
				return nil
			}
			d = c.typ
		}
		if d == nil || d.properties.get(name) == nil {
			return nil
		}
		return d.properties.get(name).schema
	}
	k, declared := nodeKind, s.typ
	if s.capabilityKey != nil {
		k, declared = capabilityKind, s.capabilityType
	}
	if firm := cmp.Or(in(declared), in(s.capabilityType)); firm != nil {
		return firm, nil
	}
	var hints []*schema
	for _, d := range v.subtypes(k, declared) {
		if hint := in(d); hint != nil && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	return nil, hints
}

// instance returns one copy of a node of this template.
func (l *level) instance(name *element, index int) *instance {
	if l.nodeTemplates.get(name.text) == nil {
		name.fail("there is no node %s; the nodes are %s", name, strings.Join(l.nodeTemplates.names, ", "))
	}
	copies := l.copies(name.text)
	if index >= len(copies) {
		name.fail("the node %s has a count of %d, so it has no index %d", name, len(copies), index)
	}
	return copies[index]
}
