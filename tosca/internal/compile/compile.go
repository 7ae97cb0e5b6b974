package compile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// Options are those of package tosca, which describes them.
type Options struct {
	Name        string
	Inputs      map[string]string
	Substitutes []*model.Template
}

// A Topology is a template compiled to ads, with what is needed to report on it.
type Topology struct {
	Gang     *classad.Ad // which brings the template's own nodes as its Resources
	Requests []*classad.Ad
	Triggers []Trigger
	Warnings []*model.Error

	members  map[string]*member
	ordered  []*member
	nodes    []*instance
	byAdName map[string]*instance
	policies []policyExpr
}

type compiler struct {
	substitutes []*model.Template
	warnings    model.Warnings
	members     []*member
	nodesInUse  []*instance
	triggers    []Trigger
	policies    []policyExpr

	nodeLimitName          string
	nodeLimit              int
	nodeCount, memberCount int
	depth                  int

	attrsOfType  map[typeUse][]classad.Attribute
	consumptions map[string]classad.Attribute
}

func newCompiler(t *model.Template, nodeLimitName string, nodeLimit int) *compiler {
	c := &compiler{nodeLimitName: nodeLimitName, nodeLimit: nodeLimit, attrsOfType: map[typeUse][]classad.Attribute{},
		consumptions: map[string]classad.Attribute{}}
	for _, w := range t.Warnings.All() {
		c.warnings.Add(w.Position, "%s", w.Message)
	}
	return c
}

func (c *compiler) addNodes(n int, at *model.Element) {
	if n > c.nodeLimit-c.nodeCount {
		at.FailLimit(c.nodeLimitName, c.nodeLimit, "nodes")
	}
	c.nodeCount += n
}

func (c *compiler) addMembers(n int, at *model.Element) {
	if n > model.MaxMembers-c.memberCount {
		at.FailLimit("MaxMembers", model.MaxMembers, "relationships and substitutions")
	}
	c.memberCount += n
}

// add takes a member into the gang, and returns its name as a part of the tree.
func (c *compiler) add(m *member) *classad.Expr {
	c.members = append(c.members, m)
	return str(m.name)
}

// Compile turns a template into a gang.
func Compile(t *model.Template, options Options) *Topology {
	c := newCompiler(t, "MaxMembers", model.MaxMembers)
	topology := &Topology{members: map[string]*member{}, byAdName: map[string]*instance{}}
	c.setSubstitutes(slices.Concat(options.Substitutes, t.Others))
	l := c.newLevel(t)
	l.setInputs(options.Inputs)
	l.readCapabilityMappings(t.Mappings().Get("capabilities"))
	l.mapRequirements(t.Mappings().Get("requirements"))
	parts := l.compile()
	for _, m := range c.members {
		m.ad = m.request()
		topology.members[m.name] = m
		topology.Requests = append(topology.Requests, m.ad)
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
	topology.ordered, topology.nodes, topology.policies, topology.Warnings = c.members, c.nodesInUse, c.policies, c.warnings.All()
	for _, trigger := range c.triggers {
		for _, m := range c.members {
			if m.node.within(trigger.target) {
				trigger.Members = append(trigger.Members, m.name)
			}
		}
		topology.Triggers = append(topology.Triggers, trigger)
	}
	return topology
}

func (n *instance) within(outer *instance) bool {
	for n != nil && n != outer {
		n = n.outer
	}
	return n != nil
}

func (c *compiler) setSubstitutes(templates []*model.Template) {
	c.substitutes = slices.DeleteFunc(slices.Clone(templates), func(t *model.Template) bool { return !t.Substitutes() })
	slices.SortStableFunc(c.substitutes, func(a, b *model.Template) int { return strings.Compare(a.Name(), b.Name()) })
	c.substitutes = slices.CompactFunc(c.substitutes, func(a, b *model.Template) bool {
		if a.Name() == b.Name() && !maps.EqualFunc(a.Texts, b.Texts, slices.Equal) {
			a.Mappings().Fail("two substituting templates are named %s; the other is %s", model.Plain(a.Name()), b.Main.Label)
		}
		return a.Name() == b.Name()
	})
}

func (l *level) setInputs(given map[string]string) {
	declared := l.template.Topology.Get("inputs")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !declared.Has(name) {
			cmp.Or(declared, l.template.Main.Root).Fail("a value is given for %s, but the template has no such input", model.Plain(name))
		}
		// A value is data, so no dialect's functions are read in it.
		source := &model.File{Label: "input " + model.Plain(name)}
		value := &model.Element{Position: model.Position{File: source.Label, Line: 1, Column: 1}, Source: source, Kind: yaml.ScalarNode, Tag: "!!str", Text: given[name]}
		if body := declared.Get(name); body.Get("type") == nil || model.ReadSchema(body).Form() != model.FormString {
			value = cmp.Or(model.ParseYAML(source, []byte(given[name])), value)
		}
		l.given[name] = operand{literal: value, env: &env{level: l}}
		l.readInput(&model.Element{Position: value.Position, Kind: yaml.ScalarNode, Text: name})
	}
}

// compile returns the parts of the gang that the level's nodes need, all of them.
func (l *level) compile() []*classad.Expr {
	l.all = l.nodes()
	l.nodesInUse = append(l.nodesInUse, l.all...)
	for _, n := range l.all {
		if filter := n.body.Get("node_filter"); filter != nil && !n.maySelect() {
			l.warnings.Add(filter.Position, "the node_filter of %s is ignored, since the node has no select directive", n.key)
		}
		if !n.selects {
			n.ad = n.advertise(classad.Def(attrName, str(n.adName())),
				classad.Def(attrScope, str(l.memberPrefix)), classad.Def(attrTemplate, str(n.key.Text)))
		}
	}
	l.readPolicies()
	var parts []*classad.Expr
	first := len(l.members)
	for _, n := range l.all {
		parts = append(parts, n.realise()...)
		parts = append(parts, n.spreadParts()...)
	}
	l.requireMappings(l.members[first:])
	l.judgeFaults()
	return parts
}

// realise tries the node's directives in order.
func (n *instance) realise() []*classad.Expr {
	if n.selects {
		return n.unlessSpread("", n.selection())
	}
	parts := n.requirements()
	var ways []*classad.Expr
	for _, directive := range n.directives {
		if directive == "substitute" {
			ways = append(ways, n.substituteParts()...)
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
		m.at.Fail("this is too large for an ad: %v", err)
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
					c.at.Fail("%s is not a binding of this template", model.Plain(name))
				}
				if finished, seen := done[next]; !seen {
					visit(next)
				} else if !finished {
					c.at.Fail("%s needs a value from the target of %s, which needs its own in turn: the bindings make a cycle", m, next)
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
		return "the requirement " + model.Plain(m.relation.name) + " of " + model.Plain(m.node.name)
	}
	return "the node " + model.Plain(m.node.name)
}

// Abstract reports whether the topology has a node to be substituted.
func (t *Topology) Abstract() bool {
	return slices.ContainsFunc(t.ordered, func(m *member) bool { return m.role == roleSubstitute })
}
