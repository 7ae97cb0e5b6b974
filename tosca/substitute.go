package tosca

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

// marker returns a member that is bound to the node's own ad, and so records
// which way of realising the node was taken.
func (n *instance) marker(r role, template string) *member {
	m := &member{name: n.member + "=" + memberPart(template), role: r, node: n, template: template, at: n.key.Position}
	m.require(is(otherName, str(n.adName())), m.at, "the node %s", plain(n.name))
	n.addMembers(1, n.key)
	return m
}

// substitutions returns a part of the gang for each template that might realise the node.
func (n *instance) substitutions() []*classad.Expr {
	var parts []*classad.Expr
	for _, t := range n.substitutes {
		if t.main.need(nodeKind, t.mappings().get("node_type")).is(n.typ.name) {
			parts = append(parts, n.substitution(t))
		}
	}
	if parts == nil {
		m := n.marker(roleSubstitute, "")
		m.name += "=" // apart from the marker of create
		m.require(never, m.at, "no template in the inventory substitutes for the type %s", plain(n.typ.name))
		parts = append(parts, n.add(m))
	}
	return parts
}

// substitution compiles a template in the place of the node. One that cannot be
// used there becomes a member that cannot be bound, and says why.
func (n *instance) substitution(t *Template) *classad.Expr {
	m, mappings := n.marker(roleSubstitute, t.Name()), t.mappings()
	depth := 0
	for l := n.level; ; l = l.outer.level {
		if l.template == t || l.template.Substitutes() && l.template.Name() == t.Name() {
			m.require(never, mappings.Position, "it would be used inside itself, which is a cycle of substitutions")
			return n.add(m)
		}
		if depth++; depth > MaxNesting {
			n.key.failLimit("MaxNesting", MaxNesting, "levels of substitution")
		}
		if l.outer == nil {
			break
		}
	}

	var parts []*classad.Expr
	members, nodes, triggers := len(n.members), len(n.nodesInUse), len(n.triggers)
	fault := try(func() {
		inner := n.newLevel(t)
		m.inner = inner
		inner.outer, inner.prefix, inner.memberPrefix = n, n.name+"/", m.name+"/"
		inner.mapProperties(mappings.get("properties"))
		v := &env{level: inner, self: subject{ad: other, typ: n.typ}, reading: asBound, reads: map[string]bool{}}
		filter := v.filter(mappings.get("substitution_filter"), v.self)
		for _, u := range n.unknown {
			if v.reads[u.property] {
				needed := *u.fault
				needed.fatal = true
				panic(&needed)
			}
		}
		m.clauses = append(m.clauses, filter...)
		pair := scope.Pair{Left: classad.New(), Right: n.ad}
		if slices.ContainsFunc(filter, func(c clause) bool { return len(membersRead(c.expr)) == 0 && !pair.Eval(scope.Left, c.expr).IsTrue() }) {
			return // the rest could never be used, and may need inputs that this node cannot give
		}
		inner.checkCapabilityMappings(mappings.get("capabilities"))
		inner.mapRequirements(mappings.get("requirements"))
		parts = inner.compile()
	})
	if fault != nil {
		if fault.fatal {
			panic(fault)
		}
		n.members, n.nodesInUse, n.triggers = n.members[:members], n.nodesInUse[:nodes], n.triggers[:triggers]
		n.warnings.add(fault.Position, "the template %s cannot realise %s: %s", plain(t.Name()), plain(n.name), fault.Message)
		m.require(never, fault.Position, "%s", fault.Message)
	}
	return group("AllOf", append([]*classad.Expr{n.add(m)}, parts...))
}

// mapProperties passes the outer node's values in, as inputs or as properties of inner nodes.
func (l *level) mapProperties(mappings *element) {
	for _, f := range mappings.asMap("the properties of substitution_mappings") {
		capability, name, to := "", f.key, f.value
		if len(f.key.items) == 3 && f.key.items[0].text == "CAPABILITY" {
			capability, name = f.key.items[1].text, f.key.items[2]
		}
		if to.isMap() {
			if to = to.get("mapping"); to == nil {
				l.warnings.add(f.key.Position, "the fixed value of %s is ignored; to test it, use substitution_filter", f.key)
				continue
			}
		}
		if all, _ := l.outer.definitions(capability); all.get(name.asName("a property")) == nil {
			continue // it belongs to a subtype of the outer node's type
		}
		o := l.outer.value(capability, name.text)
		if o.fault != nil || o.expr.Equal(undefined) {
			if o.fault != nil {
				l.withheld[to.oneOrMany()[0].text] = o.fault
			}
			continue
		}
		switch path := to.oneOrMany(); {
		case len(path) == 1 && l.template.topology.get("inputs").has(path[0].text):
			l.given[path[0].text] = o.operand
		case len(path) == 2 && l.nodeTemplates.get(path[0].text) != nil:
			l.overrides[[2]string{path[0].text, path[1].text}] = o.operand
		default:
			f.key.fail("the property %s must be mapped to an input of this template, or to [node, property]", f.key)
		}
	}
}

// mapped reads [node, name], and returns the node's type.
func (l *level) mapped(pair *element) (node, name *element, typ *definition) {
	if pair.isMap() {
		pair = pair.need("mapping", "this mapping")
	}
	if len(pair.items) != 2 {
		pair.fail("%s is not a mapping such as [node, name]", pair)
	}
	node, name = pair.items[0], pair.items[1]
	body := l.nodeTemplates.get(node.text)
	if body == nil {
		node.fail("there is no node %s", node)
	}
	return node, name, body.file.need(nodeKind, body.get("type"))
}

func (l *level) checkCapabilityMappings(mappings *element) {
	for _, f := range mappings.asMap("the capabilities of substitution_mappings") {
		if node, name, typ := l.mapped(f.value); typ.capabilities.get(name.text) == nil {
			name.fail("the node %s has no capability %s", node, name)
		}
	}
}

// mapRequirements hands the outer node's relationships, in order, to inner requirements.
func (l *level) mapRequirements(mappings *element) {
	entries := mappings.entries("requirements")
	nameOf := func(f field) string {
		if len(f.key.items) == 2 {
			return f.key.items[0].text
		}
		return f.key.asName("a requirement")
	}
	mentions, taken := map[string]int{}, map[string]int{}
	for _, f := range entries {
		mentions[nameOf(f)]++
	}
	for _, f := range entries {
		name, count := nameOf(f), 1
		if f.key.isList() {
			count = readCount(f.key.items[1])
		} else if mentions[name] == 1 {
			count = unbounded
		}
		var relations []*relation
		if l.outer != nil {
			relations = l.outer.relationsNamed(name)[taken[name]:]
			relations = relations[:min(count, len(relations))]
			taken[name] += len(relations)
		}
		targets := []*element{f.value}
		if len(f.value.items) > 0 && f.value.items[0].isList() {
			targets = f.value.items
		}
		for _, target := range targets {
			key := l.pinKeyOf(target)
			l.pins[key] = append(l.pins[key], relations...)
		}
	}
}

func (l *level) pinKeyOf(target *element) pinKey {
	if path := target.oneOrMany(); len(path) == 1 && path[0].isScalar() {
		if body := l.nodeTemplates.get(path[0].text); body == nil || !slices.Contains(l.directivesOf(body), "select") {
			target.fail("%s is not a node with the select directive", target)
		}
		return pinKey{node: path[0].text}
	}
	node, name, typ := l.mapped(target)
	if typ.requirements.get(name.text) == nil {
		name.fail("the node %s has no requirement %s", node, name)
	}
	return pinKey{node.text, name.text}
}
