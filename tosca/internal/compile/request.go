package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A role is what a member of the gang stands for.
type role uint8

const (
	roleRelationship role = iota
	roleMapped            // checks an outer relationship's target from inside a substitution
	roleSelect
	roleSubstitute
	roleCreate
)

// A member is a request, and what it was compiled from.
type member struct {
	name     string
	role     role
	node     *instance
	relation *relation
	template string // of a substitution
	inner    *level // likewise
	ruledOut bool   // likewise: it lacks a capability that is sure to be used
	at       model.Position
	clauses  []clause
	attrs    []classad.Attribute
	aliases  []*instance // the selected nodes through which it may reach its provider
	// candidates are the nodes of the template that may be its target.
	candidates []*instance
	probes     []probe
	spread     *domain // over which the copies of its node are spread, if any
	ad         *classad.Ad
}

func (m *member) require(e *classad.Expr, at model.Position, format string, args ...any) {
	m.clauses = append(m.clauses, clause{e, at, fmt.Sprintf(format, args...)})
}

var (
	otherName  = classad.Select(other, attrName)
	otherScope = classad.Select(other, attrScope)
	external   = is(otherScope, undefined)
)

// anyProvider is the text of the clause that lets a target be anywhere in sight.
const anyProvider = "a provider"

// adName keeps a node of the template apart from a provider of the same name.
func (n *instance) adName() string { return "/" + n.member }

// isNode tests whether the candidate is this node, or the provider selected for it.
func (n *instance) isNode() *classad.Expr {
	name := str(n.adName())
	if selected := classad.Select(chosenFor(n.member), attrName); n.selects {
		name = selected
	} else if n.maySelect() {
		name = classad.Binary(classad.OpElvis, selected, name)
	}
	return is(otherName, name)
}

// selection returns the member that finds a provider for a node with the select directive.
func (n *instance) selection() *classad.Expr {
	m := &member{name: n.member, role: roleSelect, node: n, at: n.key.Position}
	m.require(external, m.at, "a provider from outside the template")
	m.require(hasType(classad.Select(other, attrNodeTypes), n.typ.Name), n.body.Get("type").Position, "a node of type %s", model.Plain(n.typ.Name))
	v := n.env()
	v.self, v.member = subject{ad: other, typ: n.typ}, m
	m.clauses = append(m.clauses, v.filter(n.body.Get("node_filter"), v.self)...)
	if pins := n.pins[pinKey{node: n.key.Text}]; len(pins) > 0 {
		m.clauses[0] = pins[min(n.index, len(pins)-1)].sameTarget(m.at)
	}
	n.place(m)
	n.addMembers(1, n.key)
	return n.add(m)
}

func (r *relation) sameTarget(at model.Position) clause {
	return clause{is(otherName, classad.Select(chosenFor(r.member), attrName)), at,
		fmt.Sprintf("the target of the requirement %s of %s", model.Plain(r.name), model.Plain(r.source.name))}
}

// requirements returns the parts of the gang that bind the node's relationships.
func (n *instance) requirements() []*classad.Expr {
	var parts []*classad.Expr
	for relations, done := n.relations(), 0; done < len(relations); {
		a := relations[done].assignment
		var members []*classad.Expr
		for _, r := range relations[done : done+a.count] {
			members = append(members, r.request(relations[:done]))
		}
		part := members[0]
		if a.count > 1 {
			part = record(classad.Def("AllOf", classad.ListExpr(members...)), classad.Def("Distinct", str(attrName)))
		}
		if a.optional && relations[done].pin == nil {
			part = record(classad.Def("Optional", part))
		}
		parts, done = append(parts, n.unlessSpread(a.name, part)...), done+a.count
	}
	return parts
}

// request compiles one relationship, given those of the node's earlier assignments.
func (r *relation) request(earlier []*relation) *classad.Expr {
	n := r.source
	m := &member{name: r.member, node: n, relation: r, at: r.at.Position}
	m.attrs = append(m.attrs, classad.Attr(attrNodeTypes, stringList(n.typ.Ancestry)))
	v := n.env()
	v.self, v.reads = subject{relation: r, candidate: true}, map[string]bool{}
	v.relation, v.member = r, m

	m.candidates = r.requireTarget(m, earlier)
	for _, t := range r.nodeTypes {
		m.require(hasType(classad.Select(other, attrNodeTypes), t.Name), r.own(t.at), "a node of type %s", model.Plain(t.Name))
	}
	r.requireCapability(m)
	r.requireRelationship(m)
	for _, filter := range r.filters {
		m.clauses = append(m.clauses, v.filter(filter, v.self.target())...)
	}
	for _, f := range r.draftFilters {
		m.clauses = append(m.clauses, v.draftFilter(f, v.self.target())...)
	}
	r.allocate(m, v)
	n.place(m)
	for _, candidate := range m.candidates {
		r.checkCapabilities(candidate.typ)
		for _, u := range candidate.unknown {
			if v.reads[u.property] {
				panic(u.fault)
			}
		}
	}
	if r.capabilityName == "" {
		// Where a provider has several capabilities of the type, Choice is
		// undefined until the search tries each.
		for i, c := range m.clauses {
			if contains(c.expr, func(e *classad.Expr) bool { return e == choice }) {
				m.clauses[i].expr = anyOf(is(choice, undefined), c.expr)
			}
		}
	}
	if r.pin != nil {
		r.followPin(m)
	}
	return n.add(m)
}

// followPin makes the member a mere check on the target of an outer relationship.
func (r *relation) followPin(m *member) {
	m.role = roleMapped
	m.attrs = append(m.attrs, classad.Def(attrMapped, always))
	if !r.pin.mayBeUnbound() || !r.optional && r.source.typ.Requirements.Get(r.name).Least > 0 {
		return
	}
	// With no outer target there is nothing to check, and the member rests on its own node.
	outermost := r.pin
	for outermost.pin != nil {
		outermost = outermost.pin
	}
	unbound := is(classad.Select(chosenFor(outermost.member), attrName), undefined)
	for i, c := range m.clauses {
		otherwise := always
		if i == 0 {
			otherwise = is(otherName, str(r.source.adName()))
		}
		m.clauses[i].expr = classad.Conditional(unbound, otherwise, c.expr)
	}
	for i, attr := range m.attrs {
		if strings.HasPrefix(attr.Name.String(), attrChoice) {
			m.attrs[i].Expr = classad.Conditional(unbound, undefined, attr.Expr)
		}
	}
}

func (r *relation) mayBeUnbound() bool { return r.optional || r.pin != nil && r.pin.mayBeUnbound() }

// requireTarget says where the target may be, and which of those places come first.
// It returns the nodes of the template that could be it.
func (r *relation) requireTarget(m *member, earlier []*relation) []*instance {
	n := r.source
	switch {
	case r.pin != nil:
		m.clauses = append(m.clauses, r.pin.sameTarget(m.at))
		return nil
	case r.provider != "":
		m.require(is(otherName, str(r.provider)), m.at, "the node %s of a parent template (give that as an inventory)", model.Plain(r.provider))
		return nil
	case r.absent != "":
		m.require(never, m.at, "the node %s", r.absent)
		return nil
	case r.target == n:
		m.require(never, m.at, "a node other than itself")
		return nil
	case r.target != nil:
		m.require(r.target.isNode(), m.at, "the node %s", model.Plain(r.target.name))
		m.aliases = []*instance{r.target}
		return m.aliases
	}

	candidates, places := r.internalCandidates(m)
	switch {
	case r.among != nil:
		m.require(anyOf(places...), m.at, "a copy of the node that it names")
	case !slices.Contains(r.directives, "external"):
		m.require(anyOf(places...), m.at, "a suitable node of this template")
	case !slices.Contains(r.directives, "internal"):
		candidates, places, m.aliases = nil, []*classad.Expr{external}, nil
		m.require(external, m.at, "a provider from outside the template")
	default:
		if places = append(places, external); r.directives[0] == "external" {
			places, m.aliases = slices.Concat([]*classad.Expr{external}, places[:len(places)-1]), nil
		}
		m.require(anyOf(places...), m.at, anyProvider)
	}

	var unused, preferences []*classad.Expr
	for _, e := range earlier {
		if e.name == r.name {
			unused = append(unused, isnt(otherName, classad.Select(chosenFor(e.member), attrName)))
		}
	}
	if unused != nil {
		for _, place := range places {
			preferences = append(preferences, allOf(append([]*classad.Expr{place}, unused...)...))
		}
	}
	if len(places) > 1 {
		preferences = append(preferences, places[:len(places)-1]...)
	}
	if preferences != nil {
		m.attrs = append(m.attrs, classad.Def("Prefer", classad.ListExpr(preferences...)))
	}
	return candidates
}

// internalCandidates returns the nodes of the template whose types suit a dangling
// requirement, with a test for those that it creates and then one for those that it selects.
func (r *relation) internalCandidates(m *member) (candidates []*instance, tests []*classad.Expr) {
	n := r.source
	pool := r.among
	if pool == nil {
		pool = n.all
	}
	var created bool
	var conditions, selected []*classad.Expr
	for _, c := range pool {
		switch {
		case !r.suits(c.typ):
			r.checkCapabilities(c.typ)
			continue
		case c == n:
			conditions = append(conditions, isnt(otherName, str(n.adName())))
			continue
		case c.maySelect():
			selected, m.aliases = append(selected, c.isNode()), append(m.aliases, c)
			if !c.selects {
				conditions = append(conditions, isnt(otherName, str(c.adName())))
			}
		default:
			created = true
		}
		candidates = append(candidates, c)
	}
	if created {
		conditions = append(conditions, is(otherScope, str(n.memberPrefix)))
		if r.among != nil {
			conditions = append(conditions, is(classad.Select(other, attrTemplate), str(pool[0].key.Text)))
		}
		tests = append(tests, allOf(conditions...))
	}
	if selected != nil {
		tests = append(tests, anyOf(selected...))
	}
	return candidates, tests
}

func (a *assignment) suits(d *model.Definition) bool {
	return !slices.ContainsFunc(a.nodeTypes, func(t typeAt) bool { return !d.Is(t.Name) }) &&
		!slices.ContainsFunc(a.capabilityTypes, func(t typeAt) bool { return !d.Offers(t.Name) })
}

// checkCapabilities fails if the choice of a node of this type could turn on a capability whose definition has a fault.
func (a *assignment) checkCapabilities(d *model.Definition) {
	if len(d.FaultyCapabilities.Names) == 0 || slices.ContainsFunc(a.nodeTypes, func(t typeAt) bool { return !d.Is(t.Name) }) {
		return
	}
	usable := a.usableCapabilities(d)
	for _, name := range d.FaultyCapabilities.Names {
		if len(usable) == 0 || slices.Contains(usable, name) || len(a.filters)+len(a.draftFilters) > 0 {
			panic(d.FaultyCapabilities.Get(name))
		}
	}
}

// usableCapabilities returns the capabilities of a node type that have the name and the types asked for.
func (a *assignment) usableCapabilities(d *model.Definition) []string {
	return slices.DeleteFunc(slices.Clone(d.Capabilities.Names), func(name string) bool {
		typ := d.Capabilities.Get(name).Type
		return a.capabilityName != "" && name != a.capabilityName ||
			a.capabilityWord != "" && name != a.capabilityWord && !typ.Is(a.capabilityWord) ||
			a.relationship != nil && !a.relationship.ValidCapabilities.Allows(typ) ||
			slices.ContainsFunc(a.capabilityTypes, func(t typeAt) bool { return !typ.Is(t.Name) })
	})
}

func chosenIs(typeName string) *classad.Expr {
	return among(choice, classad.Select(other, offersAttr(typeName)))
}

func (r *relation) requireCapability(m *member) {
	listed := "" // the type whose capabilities are the choices; all are of the empty one
	if r.capabilityName != "" {
		m.attrs = append(m.attrs, classad.Def(attrChoice, str(capabilityKey(r.capabilityName))))
		m.require(hasCapability(r.capabilityName), r.own(r.capabilityAt), "a capability named %s", model.Plain(r.capabilityName))
	} else {
		keys := classad.Select(other, offersAttr(listed))
		switch d := r.capabilityType(); {
		case r.capabilityWord != "":
			keys = capabilitiesCalled(other, r.capabilityWord)
			m.require(classad.Call("isList", keys), r.own(r.capabilityAt), "a capability named %s, or of that type", model.Plain(r.capabilityWord))
		case d != nil:
			listed, keys = d.Name, classad.Select(other, offersAttr(d.Name))
		default:
			m.require(offers(listed), m.at, "a capability")
		}
		choices := classad.Reference("Choices")
		m.attrs = append(m.attrs, classad.Def("Choices", keys), classad.Def(attrChoice,
			classad.Conditional(is(classad.Call("size", choices), num(1)), classad.Subscript(choices, num(0)), undefined)))
	}
	for _, t := range r.capabilityTypes {
		test := chosenIs(t.Name)
		if t.Name == listed {
			test = offers(t.Name)
		}
		m.require(test, r.own(t.at), "a capability of type %s", model.Plain(t.Name))
	}
}

func (r *relation) requireRelationship(m *member) {
	d := r.relationship
	if d == nil {
		return
	}
	m.attrs = append(m.attrs, classad.Attr(attrRelationshipTypes, stringList(d.Ancestry)))
	if list := d.ValidCapabilities; !list.Allows(r.capabilityType()) {
		var tests []*classad.Expr
		for _, name := range list.Names {
			tests = append(tests, chosenIs(name))
		}
		m.require(anyOf(tests...), r.own(list.At), "a capability that the relationship %s allows: %s", model.Plain(d.Name), list.At)
	}
	if list := d.ValidTargets; list != nil {
		m.require(hasType(classad.Select(other, attrNodeTypes), list.Names...), r.own(list.At),
			"a node that the relationship %s allows: %s", model.Plain(d.Name), list.At)
	}
	if list := d.ValidSources; !list.Allows(r.source.typ) {
		m.require(never, r.own(list.At), "a source that the relationship %s allows: %s", model.Plain(d.Name), list.At)
	}
}

func (r *relation) allocate(m *member, v *env) {
	for _, f := range r.allocation.AsMap("allocation") {
		capacity := v.read(v.self.bound(), f.Key, false)
		if capacity.schema != nil && !capacity.schema.IsAmount() {
			f.Key.Fail("cannot allocate %s, which is of type %s", f.Key, capacity.schema.Type.Name)
		}
		amount, s := v.operand(f.Value), capacity.schema
		if s == nil && amount.literal != nil {
			s = v.unitOf(amount.literal)
		}
		amount = amount.as(s, asValue)
		if value, known := amount.expr.Constant(); known {
			if n, ok := value.AsNumber(); !ok || n < 0 {
				f.Value.Fail("cannot allocate %s: an amount is a number from 0 up", f.Value)
			}
		}
		m.require(holds(classad.Binary(classad.OpGreaterEqual, capacity.expr, amount.expr)), f.Key.Position,
			"a capability with enough %s to allocate %s", f.Key, f.Value)
		if r.pin == nil || !r.pin.allocates(f.Key.Text) {
			m.attrs = append(m.attrs, classad.Def(allocateAttr(f.Key.Text), amount.expr))
		}
	}
}

// allocates reports whether the relationship, or an outer one that it follows, draws on a property.
func (r *relation) allocates(property string) bool {
	return r.allocation.Get(property) != nil || r.pin != nil && r.pin.allocates(property)
}

func record(attrs ...classad.Attribute) *classad.Expr {
	return classad.RecordExpr(classad.New(attrs...))
}
