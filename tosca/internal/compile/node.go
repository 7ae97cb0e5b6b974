package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A level is one use of a template: the outermost, or one inside a substitution.
type level struct {
	*compiler
	template *model.Template
	outer    *instance // the node that it realises, or nil

	prefix       string // of its nodes' names: "outer/"
	memberPrefix string // of its members' names, which also tell one substitution from another

	given              map[string]operand      // inputs
	inputs             map[string]operand      // those that have been read
	withheld           map[string]*model.Error // inputs that the outer node cannot give, and why
	overrides          map[[2]string]operand
	nodeTemplates      model.Table[*model.Element]
	instances          map[string][]*instance
	all                []*instance
	placements         map[string][]placement // by node template
	pins               map[pinKey][]*relation
	capabilityMappings map[string]capabilityMapping // by the outer node's capability
	spreads            model.Table[*spread]
	// tested holds the names of the properties that are read from the ad of any candidate or target.
	tested map[string]bool
}

// An instance is a node: a node template, or one of the copies that its count makes.
type instance struct {
	*level
	key, body *model.Element
	typ       *model.Definition
	index     int
	name      string // as users see it
	member    string // which starts the names of its members

	directives []string
	selects    bool
	values     map[[2]string]*outcome // by capability and property
	unknown    []unknownValue
	ad         *classad.Ad

	// substitutions are the members that stand for each template that might realise it.
	substitutions []*member

	related  []*relation
	relating bool
}

type outcome struct {
	operand
	fault *model.Error
}

// An unknownValue is a property that the node's ad lacks, and why.
type unknownValue struct {
	property string
	fault    *model.Error
}

func (c *compiler) newLevel(t *model.Template) *level {
	l := &level{compiler: c, template: t, given: map[string]operand{}, inputs: map[string]operand{},
		withheld: map[string]*model.Error{}, overrides: map[[2]string]operand{}, instances: map[string][]*instance{},
		placements: map[string][]placement{}, pins: map[pinKey][]*relation{}, tested: map[string]bool{}}
	nodes := t.Topology.Get("node_templates")
	for _, f := range nodes.AsMap("node_templates") {
		if !f.Value.IsMap() || f.Value.Get("type", "copy") == nil {
			f.Key.Fail("the node %s has no type; if it is not meant as a node, check the indentation", f.Key)
		}
		f.Value.Allow("the node "+f.Key.String(), "type", "description", "metadata", "directives", "properties", "attributes",
			"requirements", "capabilities", "interfaces", "artifacts", "node_filter", "copy", "count")
		var original *model.Element
		if name := f.Value.Get("copy"); name != nil {
			original = nodes.Get(name.AsName("copy"))
			if original == nil || original.Get("copy") != nil {
				name.Fail("copy must name another node, which is not itself a copy")
			}
		}
		l.nodeTemplates.Set(f.Key.AsName("a node"), f.Value.CopyOf(original, f.Key.Position))
	}
	return l
}

// copies returns the nodes that a node template makes.
func (l *level) copies(name string) []*instance {
	if made, ok := l.instances[name]; ok {
		return made
	}
	body, count := l.nodeTemplates.Get(name), 1
	typ := body.Source.Need(model.NodeKind, body.Need("type", "the node "+model.Plain(name)))
	if e := body.Get("count"); e != nil {
		count = (&env{level: l}).count(e)
	}
	l.addNodes(count, body)
	key := &model.Element{Position: body.Position, Source: body.Source, Kind: body.Get("type").Kind, Text: name}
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
	for _, name := range l.nodeTemplates.Names {
		all = append(all, l.copies(name)...)
	}
	return all
}

var directiveNames = map[string]string{
	"select": "select", "selectable": "select", "substitute": "substitute", "substitutable": "substitute", "create": "create",
}

func (l *level) directivesOf(body *model.Element) []string {
	var directives []string
	for _, e := range body.Get("directives").AsList("directives") {
		if name := directiveNames[e.Text]; name == "" {
			l.warnings.Add(e.Position, "the directive %s is ignored; the directives are select, substitute and create", e)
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
func (v *env) validate(o operand, p *model.Property, at *model.Element, what string) {
	checks := p.Checks
	if p.Schema != nil {
		checks = slices.Concat(checks, p.Schema.Type.Checks)
	}
	if value, known := o.expr.Constant(); len(checks) == 0 || !known || value.IsUndefined() {
		return
	}
	inner := *v
	inner.value = &o
	for _, check := range checks {
		var clauses []clause
		fault := model.Try(func() {
			if check.Source.Dialect == model.Tosca20 {
				clauses = inner.conjuncts(check)
			} else {
				clauses = inner.constraints(o, check)
			}
		})
		if fault != nil && fault.Fatal {
			panic(fault)
		} else if fault != nil {
			v.warnings.Add(fault.Position, "this constraint is not checked: %s", fault.Message)
		}
		for _, c := range clauses {
			if value, known := Constant(c.expr); known && !value.IsTrue() {
				at.Fail("%s breaks the constraint %s at %s", what, c.text, c.at)
			}
		}
	}
}

// definitions returns the properties of the node or of one of its capabilities,
// and the part of the node template that assigns them.
func (n *instance) definitions(capabilityName string) (model.Table[*model.Property], *model.Element) {
	if capabilityName == "" {
		return n.typ.Properties, n.body
	}
	c := n.typ.Capabilities.Get(capabilityName)
	if c == nil {
		return model.Table[*model.Property]{}, nil
	}
	return c.Properties, n.body.Get("capabilities").Get(capabilityName)
}

// property returns a value that a function reads.
func (n *instance) property(capability string, name *model.Element) operand {
	if fault := n.typ.FaultyCapabilities.Get(capability); fault != nil {
		panic(fault)
	}
	if all, _ := n.definitions(capability); all.Get(name.Text) == nil {
		name.FailUnknown("%s has no property %s", model.Plain(strings.TrimSuffix(n.name+"."+capability, ".")), name)
	}
	o := n.value(capability, name.Text)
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
	o := &outcome{fault: n.key.Errorf("the property %s of %s is defined by itself", model.Plain(name), n.key)}
	n.values[key] = o
	o.fault = model.Try(func() { o.operand = n.evaluate(capability, name, o.fault) })
	return o
}

// evaluate works out a property. It points circular at the place where the value is written.
func (n *instance) evaluate(capability, name string, circular *model.Error) operand {
	all, body := n.definitions(capability)
	p := all.Get(name)
	written := cmp.Or(body.Get("attributes").Get(name), body.Get("properties").Get(name), p.Default)
	if p.Attribute && written.Get("description", "value") != nil {
		written = written.Get("value") // the long form of an attribute assignment
	}
	o, overridden := n.overrides[[2]string{n.key.Text, name}]
	overridden = overridden && capability == ""
	p.Sound()
	if written == nil && !overridden {
		if p.Required && (name != "name" || !n.typ.Is(model.BlockType) || n.body.Source.Dialect > model.Simple11) {
			n.key.Fail("the node %s lacks the required property %s", n.key, model.Plain(strings.TrimPrefix(capability+"."+name, ".")))
		}
		return operand{expr: undefined, schema: p.Schema}
	}
	at, v := cmp.Or(written, n.key), n.env()
	circular.Position = at.Position
	if !overridden {
		o = v.operand(written)
	}
	o = o.as(p.Schema, asValue)
	v.validate(o, p, at, "the property "+model.Plain(name))
	return o
}

// checkAssignments finds values for what the node's type does not define. A name that is nearly
// right also spoils the property that was meant, which would otherwise keep its default.
func (n *instance) checkAssignments() {
	check := func(capability string, owner *model.Definition) {
		all, body := n.definitions(capability)
		for _, f := range body.Get("properties").AllFields("properties") {
			if all.Get(f.Key.Text) != nil {
				continue
			}
			fault := f.Key.Errorf("the type %s has no property %s", model.Plain(owner.Name), f.Key)
			if meant := model.Misspelt(f.Key.Text, all.Names); meant != "" {
				n.lack(meant, fault)
			}
			n.lack(f.Key.Text, fault)
		}
	}
	check("", n.typ)
	for _, f := range n.body.Get("capabilities").AsMap("capabilities") {
		f.Value.Allow("a capability assignment", "properties", "attributes", "directives", "occurrences", "description")
		if c := n.typ.Capabilities.Get(f.Key.Text); c != nil {
			check(f.Key.Text, c.Type)
			continue
		}
		fault := cmp.Or(n.typ.FaultyCapabilities.Get(f.Key.Text), f.Key.Errorf("the type %s has no capability %s", model.Plain(n.typ.Name), f.Key))
		n.lack(f.Key.Text, fault)
		for _, p := range f.Value.Get("properties").AllFields("properties") {
			n.lack(p.Key.Text, fault)
		}
	}
}

// lack notes a property that the node's ad cannot have.
func (n *instance) lack(property string, fault *model.Error) {
	if fault.Fatal {
		panic(fault)
	}
	n.unknown = append(n.unknown, unknownValue{property, fault})
}

// noteTested notes that matching reads a property from an ad, which may be that of a node here or further out.
func (l *level) noteTested(property string) {
	l.tested[property] = true
	if l.outer != nil {
		l.outer.noteTested(property)
	}
}

// judgeFaults fails on a faulty value that matching reads, and warns of the others.
func (l *level) judgeFaults() {
	for _, n := range l.all {
		for _, u := range n.unknown {
			switch {
			case u.fault.Unknown:
			case l.tested[u.property]:
				panic(u.fault)
			default:
				l.warnings.Add(u.fault.Position, "%s", u.fault.Message)
			}
		}
	}
}
