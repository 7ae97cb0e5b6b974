package tosca

import (
	"cmp"
	"fmt"
	"slices"
)

// An assignment is a requirement of a node, as its definitions and the node narrow it.
type assignment struct {
	source *instance
	name   string
	at     *element

	target           *instance   // nil if the requirement is dangling
	among            []*instance // the copies of a node that is named without an index
	nodeTypes        []typeAt
	capabilityTypes  []typeAt
	capabilityName   string
	capabilityAt     *element
	relationship     *definition
	relationshipBody *element
	filters          []*element
	draftFilters     []field
	allocation       *element
	directives       []string
	count            int
	optional         bool
}

// A typeAt is a type, and where it was asked for.
type typeAt struct {
	*definition
	at *element
}

// A relation is one relationship to be bound: an assignment has as many as its count.
type relation struct {
	*assignment
	member string
	// pin is the outer relationship that is mapped onto this one, and decides its target.
	pin *relation
}

type pinKey struct{ node, requirement string }

func (a *assignment) targetType() *definition {
	if a.target != nil {
		return a.target.typ
	}
	if len(a.among) > 0 {
		return a.among[0].typ
	}
	return narrowest(a.nodeTypes)
}

func (a *assignment) capabilityType() *definition { return narrowest(a.capabilityTypes) }

func narrowest(types []typeAt) *definition {
	if len(types) == 0 {
		return nil
	}
	return types[len(types)-1].definition
}

// narrowed adds a type to those that must all hold, and drops any that another implies.
func narrowed(types []typeAt, d *definition, at *element) []typeAt {
	if slices.ContainsFunc(types, func(t typeAt) bool { return t.is(d.name) }) {
		return types
	}
	return append(slices.DeleteFunc(types, func(t typeAt) bool { return d.is(t.name) }), typeAt{d, at})
}

// own returns the place to show for something that may be written in the normative types.
func (a *assignment) own(e *element) Position {
	if e.file == normative {
		return a.at.Position
	}
	return e.Position
}

func (n *instance) relationsNamed(name string) []*relation {
	return slices.DeleteFunc(slices.Clone(n.relations()), func(r *relation) bool { return r.name != name })
}

// relations returns the node's relationships: those it assigns, in order, and then those implied.
func (n *instance) relations() []*relation {
	if n.related != nil || n.selects {
		return n.related
	}
	if n.relating {
		n.key.fail("the requirements of %s are defined by themselves", n.key)
	}
	n.relating = true
	defer func() { n.relating = false }()

	var assignments []*assignment
	for _, item := range n.body.get("requirements").asList("requirements") {
		assignments = append(assignments, n.readAssignment(item))
	}
	for _, name := range n.typ.requirements.names {
		assignments = append(assignments, n.implied(name, assignments)...)
	}
	related := []*relation{}
	made, pinned := map[string]int{}, map[string]int{}
	for _, a := range assignments {
		n.addMembers(a.count, a.at)
		for range a.count {
			r := &relation{assignment: a, member: n.member + "." + memberPart(a.name)}
			if made[a.name]++; made[a.name] > 1 {
				r.member += fmt.Sprintf("#%d", made[a.name])
			}
			if pins := n.pins[pinKey{n.key.text, a.name}]; a.target == nil && pinned[a.name] < len(pins) {
				r.pin = pins[pinned[a.name]]
				pinned[a.name]++
			}
			related = append(related, r)
		}
	}
	n.related = related
	return related
}

// implied returns the assignments that a requirement's lower bound or an outer
// template adds to those written, and checks the total.
func (n *instance) implied(name string, written []*assignment) []*assignment {
	def := n.typ.requirements.get(name)
	least := def.least
	if def.at.file == normative && n.typ.is(applicationType) && name != "host" && n.body.file.dialect == simple10 {
		least = 0 // 1.0 asked only for a host
	}
	var added []*assignment
	var total, mandatory, dangling int
	at, assigned := n.key, false
	for _, a := range written {
		if a.name != name {
			continue
		}
		if total, assigned = total+a.count, true; total-a.count <= def.most {
			at = a.at
		}
		if !a.optional {
			mandatory += a.count
		}
		if a.target == nil {
			dangling += a.count
		}
	}
	add := func(count int) {
		a := n.newAssignment(name, n.key)
		a.count, total, mandatory = count, total+count, mandatory+count
		added = append(added, a)
	}
	for range len(n.pins[pinKey{n.key.text, name}]) - dangling {
		add(1)
	}
	if !assigned && total < least {
		add(least - total)
	}
	if total > def.most || mandatory < least {
		most := "UNBOUNDED"
		if def.most != unbounded {
			most = fmt.Sprint(def.most)
		}
		at.fail("%s has %d relationships for the requirement %s, %d of them mandatory, but its type allows [%d, %s]",
			n.key, total, plain(name), mandatory, least, most)
	}
	return added
}

func (n *instance) newAssignment(name string, at *element) *assignment {
	a := &assignment{source: n, name: name, at: at, count: 1, directives: []string{"internal", "external"}}
	for _, def := range n.typ.requirements.get(name).narrowings {
		if node := def.get("node"); node != nil {
			a.nodeTypes = narrowed(a.nodeTypes, node.file.need(nodeKind, node), node)
		}
		a.narrow(capabilityIn(def), def)
	}
	return a
}

// narrow reads the keys that a definition and an assignment have in common.
func (a *assignment) narrow(capability, body *element) {
	if capability != nil {
		name, target := capability.asName("a capability"), a.targetType()
		typ := capability.file.lookup(capabilityKind, name)
		if typ == nil || target != nil && target.capabilities.get(name) != nil {
			a.capabilityName, a.capabilityAt = name, capability
		} else {
			a.capabilityTypes = narrowed(a.capabilityTypes, typ, capability)
		}
	}
	if filter := body.get("node_filter"); filter != nil {
		a.filters = append(a.filters, filter)
	}
	relationship := body.get("relationship")
	if relationship.isScalar() && relationship.file.lookup(relationshipKind, relationship.text) == nil {
		relationship = cmp.Or(a.source.template.topology.get("relationship_templates").get(relationship.text), relationship)
	}
	if relationship.isMap() {
		a.relationshipBody, relationship = relationship, relationship.get("type")
	}
	if relationship != nil {
		if d := relationship.file.need(relationshipKind, relationship); !a.relationship.is(d.name) {
			a.relationship = d
		}
	}
}

func (n *instance) readAssignment(item *element) *assignment {
	var named, drafts []field
	for _, f := range item.asMap("each entry of requirements") {
		if len(item.fields) > 1 && item.file.dialect != tosca20 && (f.key.text == "constraints" || f.key.text == "target_filter") {
			drafts = append(drafts, f)
		} else {
			named = append(named, f)
		}
	}
	if len(named) != 1 {
		item.fail("each entry of requirements must name one requirement; check the indentation")
	}
	key, body := named[0].key, named[0].value
	if n.typ.requirements.get(key.text) == nil {
		key.fail("the type %s has no requirement %s", plain(n.typ.name), key)
	}
	a, v := n.newAssignment(key.text, key), n.env()
	a.draftFilters = drafts
	if name, _ := callIn(body); !body.isMap() || name != "" {
		a.readTarget(body)
		return a
	}
	body.allow("a requirement assignment", "node", "capability", "relationship", "node_filter", "count", "occurrences",
		"optional", "allocation", "directives", "description", "metadata")
	a.readTarget(body.get("node"))
	a.narrow(body.get("capability"), body)
	a.allocation = body.get("allocation")
	if count := body.get("count"); count != nil {
		a.count = v.count(count)
	}
	if occurrences := body.get("occurrences"); occurrences != nil {
		least, most := readRange(occurrences)
		a.count, a.optional = min(max(least, 1), most), least == 0
	}
	if optional := body.get("optional"); optional != nil {
		a.optional = v.known(optional, booleanSchema).IsTrue()
	}
	if directives := body.get("directives").asList("directives"); len(directives) > 0 {
		a.directives = nil
		for _, e := range directives {
			if e.text != "internal" && e.text != "external" {
				e.fail("the directive of a requirement is internal or external, not %s", e)
			}
			a.directives = append(a.directives, e.text)
		}
	}
	return a
}

// readTarget reads a node, a node and its index, or a node type.
func (a *assignment) readTarget(e *element) {
	n := a.source
	switch {
	case e.isNull():
		return
	case e.isList() && len(e.items) == 2:
		a.target = n.instance(e.items[0], n.env().count(e.items[1]))
		return
	}
	name := n.env().text(e)
	if n.nodeTemplates.get(name) != nil {
		if copies := n.copies(name); len(copies) == 1 {
			a.target = copies[0]
		} else {
			a.among = copies
		}
		return
	}
	d := e.file.lookup(nodeKind, name)
	if d == nil {
		e.fail("%s is neither a node of this template nor a node type", plain(name))
	}
	a.nodeTypes = narrowed(a.nodeTypes, d, e)
}

// property returns a property of the relationship itself.
func (r *relation) property(name *element) operand {
	var p *property
	if r.relationship != nil {
		p = r.relationship.properties.get(name.text)
	}
	if p == nil {
		name.fail("the relationship has no property %s; in a requirement, the candidate is [SELF, TARGET, ...], "+
			"its capability [SELF, CAPABILITY, ...] and the consumer [SELF, SOURCE, ...]", name)
	}
	written := cmp.Or(r.relationshipBody.get("properties").get(name.text), p.fallback)
	if written == nil {
		return operand{expr: undefined, schema: p.schema}
	}
	v := r.source.env()
	v.self = subject{relation: r}
	return v.operand(written).as(p.schema, asValue)
}
