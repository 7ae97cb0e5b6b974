package tosca

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/classad"
)

// Options are what a template is compiled with.
type Options struct {
	// Name is the gang's. By default it is the template's.
	Name string
	// Inputs holds the text of each input that is given. It is taken as it is
	// for a string, and read as YAML for any other type.
	Inputs map[string]string
	// Substitutes are the templates that may realise abstract nodes.
	Substitutes []*Template
}

// A Topology is a template compiled to ads. It depends on no provider.
//
// A member's name depends only on the names of its node and requirement, and of
// the substitutions around it. So it stays the same when the template is compiled
// again with other inputs, nodes or substituting templates.
type Topology struct {
	Gang     *classad.Ad // which brings the template's own nodes as its Resources
	Requests []*classad.Ad
	Triggers []Trigger
	Warnings []*Error

	members  map[string]*member
	ordered  []*member
	nodes    []*instance
	byAdName map[string]*instance
}

type compiler struct {
	substitutes []*Template
	warnings    warnings
	members     []*member
	nodesInUse  []*instance
	triggers    []Trigger

	nodeLimitName          string
	nodeLimit              int
	nodeCount, memberCount int
	depth                  int

	attrsOfType          map[typeUse][]classad.Attribute
	consumptions         map[string]classad.Attribute
	capabilityProperties map[*capability]table[*property]
}

func newCompiler(nodeLimitName string, nodeLimit int) *compiler {
	return &compiler{nodeLimitName: nodeLimitName, nodeLimit: nodeLimit, attrsOfType: map[typeUse][]classad.Attribute{},
		consumptions: map[string]classad.Attribute{}, capabilityProperties: map[*capability]table[*property]{}}
}

func (c *compiler) addNodes(n int, at *element) {
	if n > c.nodeLimit-c.nodeCount {
		at.failLimit(c.nodeLimitName, c.nodeLimit, "nodes")
	}
	c.nodeCount += n
}

func (c *compiler) addMembers(n int, at *element) {
	if n > MaxMembers-c.memberCount {
		at.failLimit("MaxMembers", MaxMembers, "relationships and substitutions")
	}
	c.memberCount += n
}

// add takes a member into the gang, and returns its name as a part of the tree.
func (c *compiler) add(m *member) *classad.Expr {
	c.members = append(c.members, m)
	return str(m.name)
}

// Compile turns the template into a gang. A fault is returned as an [*Error].
func (t *Template) Compile(options Options) (*Topology, error) {
	c := newCompiler("MaxMembers", MaxMembers)
	topology := &Topology{members: map[string]*member{}, byAdName: map[string]*instance{}}
	fault := try(func() {
		c.setSubstitutes(options.Substitutes)
		l := c.newLevel(t)
		l.setInputs(options.Inputs)
		l.checkCapabilityMappings(t.mappings().get("capabilities"))
		l.mapRequirements(t.mappings().get("requirements"))
		parts := l.compile()
		for _, m := range c.members {
			topology.members[m.name] = m
			topology.Requests = append(topology.Requests, m.request())
		}
		topology.refuseCycles(c.members)
		resources := make([]*classad.Expr, 0, len(c.nodesInUse))
		for _, n := range c.nodesInUse {
			if n.ad != nil {
				resources, topology.byAdName[n.adName()] = append(resources, classad.RecordExpr(n.ad)), n
			}
		}
		topology.Gang = classad.New(classad.Def(attrName, str(cmp.Or(options.Name, t.Name()))),
			classad.Def("AllOf", classad.ListExpr(parts...)), classad.Def("Resources", classad.ListExpr(resources...)))
	})
	if fault != nil {
		return nil, fault
	}
	topology.ordered, topology.nodes, topology.Warnings = c.members, c.nodesInUse, c.warnings.all()
	for _, trigger := range c.triggers {
		for _, m := range c.members {
			if m.node.within(trigger.target) {
				trigger.Members = append(trigger.Members, m.name)
			}
		}
		topology.Triggers = append(topology.Triggers, trigger)
	}
	return topology, nil
}

func (n *instance) within(outer *instance) bool {
	for n != nil && n != outer {
		n = n.outer
	}
	return n != nil
}

func (c *compiler) setSubstitutes(templates []*Template) {
	c.substitutes = slices.DeleteFunc(slices.Clone(templates), func(t *Template) bool { return !t.Substitutes() })
	slices.SortStableFunc(c.substitutes, func(a, b *Template) int { return strings.Compare(a.Name(), b.Name()) })
	c.substitutes = slices.CompactFunc(c.substitutes, func(a, b *Template) bool {
		if a.Name() == b.Name() && !maps.EqualFunc(a.bundle.Files, b.bundle.Files, slices.Equal) {
			a.mappings().fail("two substituting templates are named %s; the other is %s", plain(a.Name()), b.main.label)
		}
		return a.Name() == b.Name()
	})
}

func (l *level) setInputs(given map[string]string) {
	declared := l.template.topology.get("inputs")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !declared.has(name) {
			cmp.Or(declared, l.template.main.root).fail("a value is given for %s, but the template has no such input", plain(name))
		}
		// A value is data, so no dialect's functions are read in it.
		source := &file{label: "input " + plain(name)}
		value := &element{Position: Position{source.label, 1, 1}, file: source, kind: yaml.ScalarNode, tag: "!!str", text: given[name]}
		if body := declared.get(name); body.get("type") == nil || readSchema(body).form() != formString {
			value = cmp.Or(parseYAML(source, []byte(given[name])), value)
		}
		l.given[name] = operand{literal: value, env: &env{level: l}}
		l.readInput(&element{Position: value.Position, kind: yaml.ScalarNode, text: name})
	}
}

// compile returns the parts of the gang that the level's nodes need, all of them.
func (l *level) compile() []*classad.Expr {
	l.all = l.nodes()
	l.nodesInUse = append(l.nodesInUse, l.all...)
	for _, n := range l.all {
		if filter := n.body.get("node_filter"); filter != nil && !n.maySelect() {
			l.warnings.add(filter.Position, "the node_filter of %s is ignored, since the node has no select directive", n.key)
		}
		if !n.selects {
			n.ad = n.advertise(classad.Def(attrName, str(n.adName())),
				classad.Def(attrScope, str(l.memberPrefix)), classad.Def(attrTemplate, str(n.key.text)))
		}
	}
	l.readPolicies()
	var parts []*classad.Expr
	for _, n := range l.all {
		parts = append(parts, n.realise()...)
	}
	return parts
}

// realise tries the node's directives in order.
func (n *instance) realise() []*classad.Expr {
	if n.selects {
		return []*classad.Expr{n.selection()}
	}
	parts := n.requirements()
	var ways []*classad.Expr
	for _, directive := range n.directives {
		if directive == "substitute" {
			ways = append(ways, n.substitutions()...)
		} else if directive == "create" && len(n.directives) > 1 {
			ways = append(ways, n.add(n.marker(roleCreate, "")))
		}
	}
	if ways != nil {
		parts = append(parts, group("OneOf", ways))
	}
	switch {
	case !n.maySelect():
		return parts
	case n.directives[0] == "select":
		return []*classad.Expr{group("OneOf", []*classad.Expr{n.selection(), group("AllOf", parts)})}
	}
	return []*classad.Expr{group("OneOf", []*classad.Expr{group("AllOf", parts), n.selection()})}
}

func group(how string, parts []*classad.Expr) *classad.Expr {
	if len(parts) == 1 {
		return parts[0]
	}
	return record(classad.Def(how, classad.ListExpr(parts...)))
}

func (m *member) request() *classad.Ad {
	terms := make([]*classad.Expr, len(m.clauses))
	for i, c := range m.clauses {
		terms[i] = c.expr
	}
	ad := classad.New(slices.Concat([]classad.Attribute{classad.Def(attrName, str(m.name))}, m.attrs,
		[]classad.Attribute{classad.Def("Requirements", allOf(terms...))})...)
	if err := ad.Validate(); err != nil {
		m.at.fail("this is too large for an ad: %v", err)
	}
	return ad
}

// memberIn returns m if e is Gang.m.
func memberIn(e *classad.Expr) (string, bool) {
	if e.Op() != classad.OpSelect || !refersTo(e.Operands()[0], "Gang") {
		return "", false
	}
	return e.Name().String(), true
}

func membersRead(e *classad.Expr) []string {
	var names []string
	contains(e, func(e *classad.Expr) bool {
		if name, ok := memberIn(e); ok {
			names = append(names, name)
		}
		return false
	})
	return names
}

// refuseCycles finds filters that wait for each other's bindings. The matchmaker
// would refuse them too, but could not say where they are written.
func (t *Topology) refuseCycles(members []*member) {
	done := map[*member]bool{} // false while it is being visited
	var visit func(m *member)
	visit = func(m *member) {
		done[m] = false
		clauses := slices.Clone(m.clauses)
		for _, attr := range m.attrs {
			clauses = append(clauses, clause{expr: attr.Expr, at: m.at})
		}
		for _, c := range clauses {
			for _, name := range membersRead(c.expr) {
				next := t.members[name]
				if next == nil {
					c.at.fail("%s is not a binding of this template", plain(name))
				}
				if finished, seen := done[next]; !seen {
					visit(next)
				} else if !finished {
					c.at.fail("%s needs a value from the target of %s, which needs its own in turn: the bindings make a cycle", m, next)
				}
			}
		}
		done[m] = true
	}
	for _, m := range members {
		if !done[m] {
			visit(m)
		}
	}
}

// String names the member as the template would.
func (m *member) String() string {
	if m.relation != nil {
		return "the requirement " + plain(m.relation.name) + " of " + plain(m.node.name)
	}
	return "the node " + plain(m.node.name)
}
