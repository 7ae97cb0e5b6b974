package compile

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// marker returns a member that is bound to the node's own ad, and so records
// which way of realising the node was taken.
func (n *instance) marker(r role, template string) *member {
	m := &member{name: n.member + "=" + memberPart(template), role: r, node: n, template: template, at: n.key.Position}
	m.require(is(otherName, str(n.adName())), m.at, "the node %s", model.Plain(n.name))
	n.addMembers(1, n.key)
	return m
}

// substituteParts returns a part of the gang for each template that might realise the node.
func (n *instance) substituteParts() []*classad.Expr {
	var parts []*classad.Expr
	for _, t := range n.substitutes {
		if t.Main.Need(model.NodeKind, t.Mappings().Get("node_type")).Is(n.typ.Name) {
			parts = append(parts, n.substitution(t))
		}
	}
	if parts == nil {
		m := n.marker(roleSubstitute, "")
		m.name += "=" // apart from the marker of create
		m.require(never, m.at, "no template in the inventory substitutes for the type %s", model.Plain(n.typ.Name))
		parts = append(parts, n.add(m))
	}
	return parts
}

// substitution compiles a template in the place of the node. One that cannot be
// used there becomes a member that cannot be bound, and says why.
func (n *instance) substitution(t *model.Template) *classad.Expr {
	m, mappings := n.marker(roleSubstitute, t.Name()), t.Mappings()
	depth := 0
	for l := n.level; ; l = l.outer.level {
		if l.template == t || l.template.Substitutes() && l.template.Name() == t.Name() {
			m.require(never, mappings.Position, "it would be used inside itself, which is a cycle of substitutions")
			return n.add(m)
		}
		if depth++; depth > model.MaxNesting {
			n.key.FailLimit("MaxNesting", model.MaxNesting, "levels of substitution")
		}
		if l.outer == nil {
			break
		}
	}

	var parts []*classad.Expr
	members, nodes, triggers, policies := len(n.members), len(n.nodesInUse), len(n.triggers), len(n.policies)
	fault := model.Try(func() {
		inner := n.newLevel(t)
		m.inner = inner
		inner.outer, inner.prefix, inner.memberPrefix = n, n.name+"/", m.name+"/"
		inner.mapProperties(mappings.Get("properties"))
		v := &env{level: inner, self: subject{ad: other, typ: n.typ}, reading: asBound, reads: map[string]bool{}, member: m}
		filter := v.filter(mappings.Get("substitution_filter"), v.self)
		for _, u := range n.unknown {
			if v.reads[u.property] {
				needed := *u.fault
				needed.Fatal = true
				panic(&needed)
			}
		}
		m.clauses = append(m.clauses, filter...)
		pair := scope.Pair{Left: classad.New(), Right: n.ad}
		if slices.ContainsFunc(filter, func(c clause) bool { return len(membersRead(c.expr)) == 0 && !pair.Eval(scope.Left, c.expr).IsTrue() }) {
			return // the rest could never be used, and may need inputs that this node cannot give
		}
		inner.readCapabilityMappings(mappings.Get("capabilities"))
		inner.mapRequirements(mappings.Get("requirements"))
		parts = inner.compile()
		n.substitutions = append(n.substitutions, m)
	})
	if fault != nil {
		if fault.Fatal {
			panic(fault)
		}
		n.members, n.nodesInUse, n.triggers = n.members[:members], n.nodesInUse[:nodes], n.triggers[:triggers]
		n.policies = n.policies[:policies]
		n.warnings.Add(fault.Position, "the template %s cannot realise %s: %s", model.Plain(t.Name()), model.Plain(n.name), fault.Message)
		m.require(never, fault.Position, "%s", fault.Message)
	}
	return group("AllOf", append([]*classad.Expr{n.add(m)}, parts...))
}

// mapProperties passes the outer node's values in, as inputs or as properties of inner nodes.
func (l *level) mapProperties(mappings *model.Element) {
	for _, f := range mappings.AsMap("the properties of substitution_mappings") {
		to := f.Value
		if to.IsMap() {
			if to = to.Get("mapping"); to == nil {
				l.warnings.Add(f.Key.Position, "the fixed value of %s is ignored; to test it, use substitution_filter", f.Key)
				continue
			}
		}
		o := l.outer.mappedValue(f.Key)
		if o == nil {
			continue // it belongs to a subtype of the outer node's type
		}
		if o.fault != nil || o.expr.Equal(undefined) {
			if o.fault != nil && len(to.OneOrMany()) > 0 {
				l.withheld[to.OneOrMany()[0].Text] = o.fault
			}
			continue
		}
		switch path := to.OneOrMany(); {
		case len(path) == 1 && l.template.Topology.Get("inputs").Has(path[0].Text):
			l.given[path[0].Text] = o.operand
		case len(path) == 2 && l.nodeTemplates.Get(path[0].Text) != nil:
			l.overrides[[2]string{path[0].Text, path[1].Text}] = o.operand
		default:
			f.Key.Fail("the property %s must be mapped to an input of this template, or to [node, property]", f.Key)
		}
	}
}

// mappedValue returns what the key of a property mapping names: a property of the node, of one of its
// capabilities or of one of its relationships. It returns nil if the node's type has no such thing.
func (n *instance) mappedValue(key *model.Element) *outcome {
	capability, name, path := "", key, key.Items
	if len(path) > 1 && path[0].Text == "SELF" {
		name, path = path[1], path[1:]
	}
	switch {
	case len(path) == 3 && path[0].Text == "CAPABILITY":
		capability, name = path[1].Text, path[2]
	case len(path) >= 3 && path[0].Text == "RELATIONSHIP":
		return n.relationshipValue(path[1], path[2:])
	case len(path) > 1:
		key.Fail("%s is not a property, [CAPABILITY, name, property] or [RELATIONSHIP, requirement, index, property]", key)
	}
	if all, _ := n.definitions(capability); all.Get(name.AsName("a property")) == nil {
		return nil
	}
	return n.value(capability, name.Text)
}

// relationshipValue reads a path of an optional index and a property, from one of the node's requirements.
func (n *instance) relationshipValue(requirement *model.Element, path []*model.Element) *outcome {
	v, o := n.env(), &outcome{}
	index, path := v.optionalIndex(path)
	relations := n.relationsNamed(requirement.Text)
	if index >= len(relations) {
		return nil
	}
	o.fault = model.Try(func() { o.operand = v.descend(relations[index].property(path[0]), path[1:]) })
	return o
}

// mapped reads [node, name], and returns the node's type.
func (l *level) mapped(pair *model.Element) (node, name *model.Element, typ *model.Definition) {
	if pair.IsMap() {
		pair = pair.Need("mapping", "this mapping")
	}
	if len(pair.Items) != 2 {
		pair.Fail("%s is not a mapping such as [node, name]", pair)
	}
	node, name = pair.Items[0], pair.Items[1]
	body := l.nodeTemplates.Get(node.Text)
	if body == nil {
		node.Fail("there is no node %s", node)
	}
	return node, name, body.Source.Need(model.NodeKind, body.Get("type"))
}

// mapRequirements hands the outer node's relationships, in order, to inner requirements.
func (l *level) mapRequirements(mappings *model.Element) {
	entries := mappings.Entries("requirements")
	nameOf := func(f model.Field) string {
		if len(f.Key.Items) == 2 {
			return f.Key.Items[0].Text
		}
		return f.Key.AsName("a requirement")
	}
	mentions, taken := map[string]int{}, map[string]int{}
	for _, f := range entries {
		mentions[nameOf(f)]++
	}
	for _, f := range entries {
		name, count := nameOf(f), 1
		if f.Key.IsList() {
			count = model.ReadCount(f.Key.Items[1])
		} else if mentions[name] == 1 {
			count = model.Unbounded
		}
		var relations []*relation
		if l.outer != nil {
			relations = l.outer.relationsNamed(name)[taken[name]:]
			relations = relations[:min(count, len(relations))]
			taken[name] += len(relations)
		}
		targets := []*model.Element{f.Value}
		if len(f.Value.Items) > 0 && f.Value.Items[0].IsList() {
			targets = f.Value.Items
		}
		for _, target := range targets {
			key := l.pinKeyOf(target)
			l.pins[key] = append(l.pins[key], relations...)
		}
	}
}

func (l *level) pinKeyOf(target *model.Element) pinKey {
	if path := target.OneOrMany(); len(path) == 1 && path[0].IsScalar() {
		if body := l.nodeTemplates.Get(path[0].Text); body == nil || !slices.Contains(l.directivesOf(body), "select") {
			target.Fail("%s is not a node with the select directive", target)
		}
		return pinKey{node: path[0].Text}
	}
	node, name, typ := l.mapped(target)
	if typ.Requirements.Get(name.Text) == nil {
		name.Fail("the node %s has no requirement %s", node, name)
	}
	return pinKey{node.Text, name.Text}
}
