package tosca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A level is one use of a template: the outermost, or one inside a substitution.
type level struct {
	*compiler
	template *Template
	outer    *instance // the node that it realises, or nil

	prefix       string // of its nodes' names: "outer/"
	memberPrefix string // of its members' names, which also tell one substitution from another

	given         map[string]operand // inputs
	inputs        map[string]operand // those that have been read
	withheld      map[string]*Error  // inputs that the outer node cannot give, and why
	overrides     map[[2]string]operand
	nodeTemplates table[*element]
	instances     map[string][]*instance
	all           []*instance
	placements    map[string][]placement // by node template
	pins          map[pinKey][]*relation
}

// An instance is a node: a node template, or one of the copies that its count makes.
type instance struct {
	*level
	key, body *element
	typ       *definition
	index     int
	name      string // as users see it
	member    string // which starts the names of its members

	directives []string
	selects    bool
	values     map[[2]string]*outcome // by capability and property
	unknown    []unknownValue
	ad         *classad.Ad

	related  []*relation
	relating bool
}

type outcome struct {
	operand
	fault *Error
}

// An unknownValue is a property that the node's ad lacks, and why.
type unknownValue struct {
	property string
	fault    *Error
}

func (c *compiler) newLevel(t *Template) *level {
	l := &level{compiler: c, template: t, given: map[string]operand{}, inputs: map[string]operand{},
		withheld: map[string]*Error{}, overrides: map[[2]string]operand{}, instances: map[string][]*instance{},
		placements: map[string][]placement{}, pins: map[pinKey][]*relation{}}
	nodes := t.topology.get("node_templates")
	for _, f := range nodes.asMap("node_templates") {
		if !f.value.isMap() || f.value.get("type", "copy") == nil {
			f.key.fail("the node %s has no type; if it is not meant as a node, check the indentation", f.key)
		}
		f.value.allow("the node "+f.key.String(), "type", "description", "metadata", "directives", "properties", "attributes",
			"requirements", "capabilities", "interfaces", "artifacts", "node_filter", "copy", "count")
		body := *f.value
		body.Position = f.key.Position
		if name := body.get("copy"); name != nil {
			original := nodes.get(name.asName("copy"))
			if original == nil || original.get("copy") != nil {
				name.fail("copy must name another node, which is not itself a copy")
			}
			body.fields, body.byKey = nil, nil
			body.inherit(f.value)
			body.inherit(original)
		}
		l.nodeTemplates.set(f.key.asName("a node"), &body)
	}
	return l
}

// copies returns the nodes that a node template makes.
func (l *level) copies(name string) []*instance {
	if made, ok := l.instances[name]; ok {
		return made
	}
	body, count := l.nodeTemplates.get(name), 1
	typ := body.file.need(nodeKind, body.need("type", "the node "+plain(name)))
	if e := body.get("count"); e != nil {
		count = (&env{level: l}).count(e)
	}
	l.addNodes(count, body)
	key := &element{Position: body.Position, file: body.file, kind: body.get("type").kind, text: name}
	directives := l.directivesOf(body)
	made := make([]*instance, count)
	for i := range made {
		suffix := ""
		if count != 1 {
			suffix = fmt.Sprintf("[%d]", i)
		}
		made[i] = &instance{level: l, key: key, body: body, typ: typ, index: i,
			name: l.prefix + name + suffix, member: l.memberPrefix + memberPart(name) + suffix,
			directives: directives, selects: slices.Equal(directives, []string{"select"}), values: map[[2]string]*outcome{}}
	}
	l.instances[name] = made
	return made
}

func (l *level) nodes() []*instance {
	var all []*instance
	for _, name := range l.nodeTemplates.names {
		all = append(all, l.copies(name)...)
	}
	return all
}

var directiveNames = map[string]string{
	"select": "select", "selectable": "select", "substitute": "substitute", "substitutable": "substitute", "create": "create",
}

func (l *level) directivesOf(body *element) []string {
	var directives []string
	for _, e := range body.get("directives").asList("directives") {
		if name := directiveNames[e.text]; name == "" {
			l.warnings.add(e.Position, "the directive %s is ignored; the directives are select, substitute and create", e)
		} else if !slices.Contains(directives, name) {
			directives = append(directives, name)
		}
	}
	if directives == nil {
		return []string{"create"}
	}
	return directives
}

func (n *instance) maySelect() bool { return slices.Contains(n.directives, "select") }

func (n *instance) env() *env {
	return &env{level: n.level, node: n, self: subject{node: n, typ: n.typ}, reading: asBound}
}

// validate checks a value against the constraints of its definition and of its type.
func (v *env) validate(o operand, p *property, at *element, what string) {
	checks := p.checks
	if p.schema != nil {
		checks = slices.Concat(checks, p.schema.typ.checks)
	}
	if value, known := o.expr.Constant(); len(checks) == 0 || !known || value.IsUndefined() {
		return
	}
	inner := *v
	inner.value = &o
	for _, check := range checks {
		var clauses []clause
		fault := try(func() {
			if check.file.dialect == tosca20 {
				clauses = inner.conjuncts(check)
			} else {
				clauses = inner.constraints(o, check)
			}
		})
		if fault != nil && fault.fatal {
			panic(fault)
		} else if fault != nil {
			v.warnings.add(fault.Position, "this constraint is not checked: %s", fault.Message)
		}
		for _, c := range clauses {
			if value, known := constant(c.expr); known && !value.IsTrue() {
				at.fail("%s breaks the constraint %s at %s", what, c.text, c.at)
			}
		}
	}
}

// definitions returns the properties of the node or of one of its capabilities,
// and the part of the node template that assigns them.
func (n *instance) definitions(capabilityName string) (table[*property], *element) {
	if capabilityName == "" {
		return n.typ.properties, n.body
	}
	c := n.typ.capabilities.get(capabilityName)
	if c == nil {
		return table[*property]{}, nil
	}
	all, ok := n.capabilityProperties[c]
	if !ok {
		all = c.properties()
		n.capabilityProperties[c] = all
	}
	return all, n.body.get("capabilities").get(capabilityName)
}

// property returns a value that a function reads.
func (n *instance) property(capability string, name *element) operand {
	if all, _ := n.definitions(capability); all.get(name.text) == nil {
		name.failUnknown("%s has no property %s", plain(strings.TrimSuffix(n.name+"."+capability, ".")), name)
	}
	o := n.value(capability, name.text)
	if o.fault != nil {
		panic(o.fault)
	}
	return o.operand
}

// value works out a property once: the node's assignment, or else the nearest default.
func (n *instance) value(capability, name string) *outcome {
	key := [2]string{capability, name}
	if o := n.values[key]; o != nil {
		return o
	}
	all, body := n.definitions(capability)
	p := all.get(name)
	written := cmp.Or(body.get("attributes").get(name), body.get("properties").get(name), p.fallback)
	if p.attribute && written.get("description", "value") != nil {
		written = written.get("value") // the long form of an attribute assignment
	}
	override, overridden := n.overrides[[2]string{n.key.text, name}]
	if overridden = overridden && capability == ""; written == nil && !overridden {
		if p.required && (name != "name" || !n.typ.is(blockType) || n.body.file.dialect > simple11) {
			n.key.fail("the node %s lacks the required property %s", n.key, plain(strings.TrimPrefix(capability+"."+name, ".")))
		}
		return &outcome{operand: operand{expr: undefined, schema: p.schema}}
	}
	at := cmp.Or(written, n.key)
	o := &outcome{fault: at.errorf("the property %s of %s is defined by itself", plain(name), n.key)}
	n.values[key] = o
	o.fault = try(func() {
		v := n.env()
		if !overridden {
			override = v.operand(written)
		}
		o.operand = override.as(p.schema, asValue)
	})
	if o.fault == nil {
		n.env().validate(o.operand, p, at, "the property "+plain(name))
	}
	return o
}

// checkAssignments refuses values for what the node's type does not define.
func (n *instance) checkAssignments() {
	check := func(capability string) {
		all, body := n.definitions(capability)
		for _, f := range body.get("properties").asMap("properties") {
			if all.get(f.key.text) == nil {
				owner := n.typ
				if capability != "" {
					owner = n.typ.capabilities.get(capability).typ
				}
				f.key.fail("the type %s has no property %s", plain(owner.name), f.key)
			}
		}
	}
	check("")
	for _, f := range n.body.get("capabilities").asMap("capabilities") {
		if n.typ.capabilities.get(f.key.text) == nil {
			f.key.fail("the type %s has no capability %s", plain(n.typ.name), f.key)
		}
		f.value.allow("a capability assignment", "properties", "attributes", "directives", "occurrences", "description")
		check(f.key.text)
	}
}
