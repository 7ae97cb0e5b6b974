package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/tosca/internal/model"
)

// An assignment is a requirement of a node, as its definitions and the node narrow it.
type assignment struct {
	source *instance
	name   string
	at     *model.Element

	target          *instance      // nil if the requirement is dangling
	among           []*instance    // the copies of a node that is named without an index
	indexed         *model.Element // [node, index], which is read for each relationship
	provider        string         // the node of a parent template that a fragment names, which the inventory must have
	absent          string         // the copy that an optional requirement names, if there is none such
	nodeTypes       []typeAt
	capabilityTypes []typeAt
	capabilityName  string
	// capabilityWord is a name or a type that only the inventory knows.
	capabilityWord   string
	capabilityAt     *model.Element
	relationship     *model.Definition
	relationshipBody *model.Element
	filters          []*model.Element
	draftFilters     []model.Field
	allocation       *model.Element
	directives       []string
	count            int
	optional         bool
}

// A typeAt is a type, and where it was asked for.
type typeAt struct {
	*model.Definition
	at *model.Element
}

// A relation is one relationship to be bound: an assignment has as many as its count.
type relation struct {
	*assignment
	member string
	index  int // among the node's relationships for this requirement
	// pin is the outer relationship that is mapped onto this one, and decides its target.
	pin *relation
}

type pinKey struct{ node, requirement string }

func (a *assignment) targetType() *model.Definition {
	if a.target != nil {
		return a.target.typ
	}
	if len(a.among) > 0 {
		return a.among[0].typ
	}
	return narrowest(a.nodeTypes)
}

func (a *assignment) capabilityType() *model.Definition { return narrowest(a.capabilityTypes) }

func narrowest(types []typeAt) *model.Definition {
	if len(types) == 0 {
		return nil
	}
	return types[len(types)-1].Definition
}

// narrowed adds a type to those that must all hold, and drops any that another implies.
func narrowed(types []typeAt, d *model.Definition, at *model.Element) []typeAt {
	if slices.ContainsFunc(types, func(t typeAt) bool { return t.Is(d.Name) }) {
		return types
	}
	return append(slices.DeleteFunc(types, func(t typeAt) bool { return d.Is(t.Name) }), typeAt{d, at})
}

// own returns the place to show for something that may be written in the normative types.
func (a *assignment) own(e *model.Element) model.Position {
	if e.Source.BuiltIn() {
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
		n.key.Fail("the requirements of %s are defined by themselves", n.key)
	}
	n.relating = true
	defer func() { n.relating = false }()

	var assignments []*assignment
	for _, item := range n.body.Get("requirements").AsList("requirements") {
		assignments = append(assignments, n.readAssignment(item))
	}
	for _, name := range n.typ.Requirements.Names {
		assignments = append(assignments, n.implied(name, assignments)...)
	}
	related := []*relation{}
	made, pinned := map[string]int{}, map[string]int{}
	for _, a := range assignments {
		n.addMembers(a.count, a.at)
		for range a.count {
			r := &relation{assignment: a, member: n.member + "." + memberPart(a.name), index: made[a.name]}
			r.readIndexedTarget()
			if made[a.name]++; made[a.name] > 1 {
				r.member += fmt.Sprintf("#%d", made[a.name])
			}
			if pins := n.pins[pinKey{n.key.Text, a.name}]; a.target == nil && a.indexed == nil && pinned[a.name] < len(pins) {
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
	def := n.typ.Requirements.Get(name)
	least := def.Least
	if def.At.Source == model.Normative && n.typ.Is(model.ApplicationType) && name != "host" && n.body.Source.Dialect == model.Simple10 {
		least = 0 // 1.0 asked only for a host
	}
	var added []*assignment
	var total, mandatory, dangling int
	at, assigned := n.key, false
	for _, a := range written {
		if a.name != name {
			continue
		}
		if total, assigned = total+a.count, true; total-a.count <= def.Most {
			at = a.at
		}
		if !a.optional {
			mandatory += a.count
		}
		if a.target == nil && a.indexed == nil {
			dangling += a.count
		}
	}
	add := func(count int) {
		a := n.newAssignment(name, n.key)
		a.count, total, mandatory = count, total+count, mandatory+count
		added = append(added, a)
	}
	for range len(n.pins[pinKey{n.key.Text, name}]) - dangling {
		add(1)
	}
	if !assigned && total < least {
		add(least - total)
	}
	if total > def.Most || mandatory < least {
		most := "UNBOUNDED"
		if def.Most != model.Unbounded {
			most = fmt.Sprint(def.Most)
		}
		at.Fail("%s has %d relationships for the requirement %s, %d of them mandatory, but its type allows [%d, %s]",
			n.key, total, model.Plain(name), mandatory, least, most)
	}
	return added
}

func (n *instance) newAssignment(name string, at *model.Element) *assignment {
	a := &assignment{source: n, name: name, at: at, count: 1, directives: []string{"internal", "external"}}
	if fault := n.typ.Requirements.Get(name).Fault; fault != nil {
		panic(fault)
	}
	for _, def := range n.typ.Requirements.Get(name).Narrowings {
		if node := def.Get("node"); node != nil {
			a.nodeTypes = narrowed(a.nodeTypes, node.Source.Wanted(model.NodeKind, node), node)
		}
		capability := model.CapabilityIn(def)
		if capability != nil && strings.Contains(capability.Text, ":") && capability.Source.Lookup(model.CapabilityKind, capability.Text) == nil {
			a.capabilityTypes = narrowed(a.capabilityTypes, capability.Source.Wanted(model.CapabilityKind, capability), capability)
			capability = nil
		}
		a.narrow(capability, def)
	}
	return a
}

// narrow reads the keys that a definition and an assignment have in common.
func (a *assignment) narrow(capability, body *model.Element) {
	if capability != nil {
		name, target := capability.AsName("a capability"), a.targetType()
		typ := capability.Source.Lookup(model.CapabilityKind, name)
		switch {
		case typ == nil && a.capabilityName == "" && a.target == nil && a.among == nil && !a.source.namesCapability(name):
			a.capabilityWord, a.capabilityAt = name, capability
		case typ == nil || target != nil && target.Capabilities.Get(name) != nil:
			a.capabilityName, a.capabilityWord, a.capabilityAt = name, "", capability
		default:
			a.capabilityTypes = narrowed(a.capabilityTypes, typ.Sound(), capability)
		}
	}
	if filter := body.Get("node_filter"); filter != nil {
		a.filters = append(a.filters, filter)
	}
	relationship := body.Get("relationship")
	if relationship.IsScalar() && relationship.Source.Lookup(model.RelationshipKind, relationship.Text) == nil {
		relationship = cmp.Or(a.source.template.Topology.Get("relationship_templates").Get(relationship.Text), relationship)
	}
	if relationship.IsMap() {
		a.relationshipBody, relationship = relationship, relationship.Get("type")
	}
	if relationship != nil {
		if d := relationship.Source.Need(model.RelationshipKind, relationship); !a.relationship.Is(d.Name) {
			a.relationship = d
		}
	}
}

func (n *instance) readAssignment(item *model.Element) *assignment {
	var named, drafts []model.Field
	for _, f := range item.AsMap("each entry of requirements") {
		if len(item.Fields) > 1 && item.Source.Dialect != model.Tosca20 && (f.Key.Text == "constraints" || f.Key.Text == "target_filter") {
			drafts = append(drafts, f)
		} else {
			named = append(named, f)
		}
	}
	if len(named) != 1 {
		item.Fail("each entry of requirements must name one requirement; check the indentation")
	}
	key, body := named[0].Key, named[0].Value
	if n.typ.Requirements.Get(key.Text) == nil {
		key.Fail("the type %s has no requirement %s", model.Plain(n.typ.Name), key)
	}
	a, v := n.newAssignment(key.Text, key), n.env()
	a.draftFilters = drafts
	if name, _ := callIn(body); !body.IsMap() || name != "" {
		a.readTarget(body)
		return a
	}
	body.Allow("a requirement assignment", "node", "capability", "relationship", "node_filter", "count", "occurrences",
		"optional", "allocation", "directives", "description", "metadata")
	a.readTarget(body.Get("node"))
	a.narrow(body.Get("capability"), body)
	a.allocation = body.Get("allocation")
	if count := body.Get("count"); count != nil {
		a.count = v.count(count)
	}
	if occurrences := body.Get("occurrences"); occurrences != nil {
		least, most := model.ReadRange(occurrences)
		a.count, a.optional = min(max(least, 1), most), least == 0
	}
	if optional := body.Get("optional"); optional != nil {
		a.optional = v.known(optional, model.BooleanSchema).IsTrue()
	}
	if directives := body.Get("directives").AsList("directives"); len(directives) > 0 {
		a.directives = nil
		for _, e := range directives {
			if e.Text != "internal" && e.Text != "external" {
				e.Fail("the directive of a requirement is internal or external, not %s", e)
			}
			a.directives = append(a.directives, e.Text)
		}
	}
	return a
}

// readTarget reads a node, a node and its index, or a node type.
func (a *assignment) readTarget(e *model.Element) {
	n := a.source
	switch {
	case e.IsNull():
		return
	case e.IsList() && len(e.Items) == 2:
		a.indexed, a.among = e, n.copiesOf(e.Items[0])
		return
	}
	name := n.env().text(e)
	if n.nodeTemplates.Get(name) != nil {
		if copies := n.copies(name); len(copies) == 1 {
			a.target = copies[0]
		} else {
			a.among = copies
		}
		return
	}
	d := e.Source.Lookup(model.NodeKind, name)
	if d == nil && n.template.IsFragment() {
		a.provider = name
		return
	}
	if d == nil {
		e.Fail("%s is neither a node of this template nor a node type", model.Plain(name))
	}
	a.nodeTypes = narrowed(a.nodeTypes, d.Sound(), e)
}

// readIndexedTarget finds the copy that [node, index] names. The index may differ from one relationship to the next.
func (r *relation) readIndexedTarget() {
	if r.indexed == nil {
		return
	}
	own, v := *r.assignment, r.source.env()
	r.assignment, v.relation = &own, r
	name, index := r.indexed.Items[0], v.count(r.indexed.Items[1])
	if r.optional && index >= len(r.among) {
		r.absent = fmt.Sprintf("%s[%d]", name, index)
	} else {
		r.target, r.among = r.source.instance(name, index), nil
	}
}

// namesCapability reports whether any node type that the template knows has a capability of this name.
func (l *level) namesCapability(name string) bool {
	return slices.ContainsFunc(l.template.Known(model.NodeKind), func(d *model.Definition) bool {
		return d.Capabilities.Get(name) != nil || d.FaultyCapabilities.Get(name) != nil
	})
}

// property returns a property of the relationship itself.
func (r *relation) property(name *model.Element) operand {
	var p *model.Property
	if r.relationship != nil {
		p = r.relationship.Properties.Get(name.Text)
	}
	if p == nil {
		name.Fail("the relationship has no property %s; in a requirement, the candidate is [SELF, TARGET, ...], "+
			"its capability [SELF, CAPABILITY, ...] and the consumer [SELF, SOURCE, ...]", name)
	}
	written := cmp.Or(r.relationshipBody.Get("properties").Get(name.Text), p.Sound().Default)
	if written == nil {
		return operand{expr: undefined, schema: p.Schema}
	}
	v := r.source.env()
	v.self, v.relation = subject{relation: r}, r
	return v.operand(written).as(p.Schema, asValue)
}
