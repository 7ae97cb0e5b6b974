package tosca

import (
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A clause is one conjunct of a request's Requirements, and what it was written as.
type clause struct {
	expr *classad.Expr
	at   Position
	text string
}

// filter reads a node_filter or a substitution_filter about the node s.
func (v *env) filter(filter *element, s subject) []clause {
	switch {
	case filter == nil:
		return nil
	case filter.file.dialect == tosca20:
		return v.conjuncts(filter)
	}
	filter.allow("a filter", "properties", "capabilities")
	return append(v.propertyFilters(filter.get("properties"), s, ""), v.capabilityFilters(filter.get("capabilities"), s)...)
}

// conjuncts splits a condition at $and, so that a failure can name one part.
func (v *env) conjuncts(e *element) []clause {
	name, args := callIn(e)
	if name != "and" || len(args) == 0 {
		return []clause{{v.condition(e), e.Position, e.String()}}
	}
	var clauses []clause
	for _, arg := range args {
		clauses = append(clauses, v.conjuncts(arg)...)
	}
	return clauses
}

// draftFilter reads constraints or target_filter, as the 2014 draft wrote them.
func (v *env) draftFilter(f field, s subject) []clause {
	draft := *v
	draft.reading = asDraftBound
	if f.key.text == "constraints" {
		return draft.propertyFilters(f.value, s, "")
	}
	f.value.allow("a target_filter", "properties", "capability", "capabilities")
	clauses := draft.propertyFilters(f.value.get("properties"), s, "")
	clauses = append(clauses, draft.capabilityFilters(f.value.get("capability"), s)...)
	return append(clauses, draft.capabilityFilters(f.value.get("capabilities"), s)...)
}

// draftNames are the properties that the draft had on a node, and that later moved to a capability.
var draftNames = map[string]struct{ capability, property string }{
	"num_cpus": {"host", "num_cpus"}, "mem_size": {"host", "mem_size"},
	"disk_size": {"host", "disk_size"}, "cpu_frequency": {"host", "cpu_frequency"},
	"os_arch": {"os", "architecture"}, "os_type": {"os", "type"},
	"os_distribution": {"os", "distribution"}, "os_version": {"os", "version"},
}

func (v *env) propertyFilters(filters *element, s subject, label string) []clause {
	var clauses []clause
	for _, f := range filters.entries("properties") {
		of, name := s, *f.key
		moved, ok := draftNames[name.text]
		if ok && v.reading == asDraftBound && !s.isCapability() && (s.typ == nil || s.typ.properties.get(name.text) == nil) {
			of.capability, name.text = moved.capability, moved.property
			if s.typ == nil || s.typ.capabilities.get(moved.capability) == nil {
				of.typ = normative.types[nodeKind]["Compute"]
			}
		}
		for _, c := range v.constraints(v.read(of, &name, false), f.value) {
			c.text = fmt.Sprintf("%s%s: %s", label, f.key, c.text)
			clauses = append(clauses, c)
		}
	}
	return clauses
}

// constraints reads the clauses of 1.x on one value: one, a list of them, or a bare value.
func (v *env) constraints(value operand, e *element) []clause {
	isClause := func(e *element) bool {
		name, _ := callIn(e)
		return len(e.fields) > 0 && name == ""
	}
	if e.isNull() {
		e.fail("a filter needs a value or a clause such as {equal: 1} here")
	}
	var clauses []clause
	switch {
	case isClause(e):
		for _, f := range e.fields {
			clauses = append(clauses, clause{v.constraint(value, f), f.key.Position, fmt.Sprintf("{%s: %s}", f.key, f.value)})
		}
	case len(e.items) > 0 && (isClause(e.items[0]) || len(e.items) == 1 && value.schema != nil && value.schema.form() < formRange):
		for _, item := range e.items {
			clauses = append(clauses, v.constraints(value, item)...)
		}
	default:
		clauses = []clause{{v.compare(value, v.operand(e), equal), e.Position, e.String()}}
	}
	return clauses
}

var lengthTests = map[string]classad.Op{"length": classad.OpEqual, "min_length": classad.OpGreaterEqual, "max_length": classad.OpLessEqual}

func (v *env) constraint(value operand, f field) *classad.Expr {
	name, arg := f.key.text, f.value
	if op, ok := orderings[name]; ok {
		return v.compare(value, v.operand(arg), ordered(op, f.key))
	}
	if op, ok := lengthTests[name]; ok {
		return holds(classad.Binary(op, length(value).expr, v.operand(arg).as(integerSchema, asValue).expr))
	}
	switch name {
	case "equal":
		return v.compare(value, v.operand(arg), equal)
	case "in_range":
		return v.inRange(value, arg)
	case "valid_values":
		return v.validValues(value, v.operand(arg), arg)
	case "pattern":
		if form := value.schema.form(); form != formString && form != formUnknown {
			f.key.fail("a pattern needs a string, not a value of type %s", value.schema.typ.name)
		}
		return v.matches(value, arg, true)
	}
	f.key.failUnknown("the operator %s is not known in matching; the operators are equal, greater_than, greater_or_equal, "+
		"less_than, less_or_equal, in_range, valid_values, length, min_length, max_length and pattern", f.key)
	return nil
}

func (v *env) capabilityFilters(filters *element, s subject) []clause {
	var clauses []clause
	for _, item := range filters.oneOrMany() {
		if item.isScalar() {
			clauses = append(clauses, v.capabilityFilter(field{key: item}, s)...)
			continue
		}
		for _, f := range item.asMap("each entry of capabilities") {
			clauses = append(clauses, v.capabilityFilter(f, s)...)
		}
	}
	return clauses
}

func (v *env) capabilityFilter(f field, s subject) []clause {
	name, properties := f.key.asName("a capability"), f.value.get("properties")
	f.value.allow("a capability filter", "properties")
	typ := f.key.file.lookup(capabilityKind, name)
	if typ == nil || s.typ != nil && s.typ.capabilities.get(name) != nil {
		s.capability = name
		exists := clause{hasCapability(name), f.key.Position, "a capability named " + f.key.String()}
		return append([]clause{exists}, v.propertyFilters(properties, s, f.key.String()+".")...)
	}
	// The condition is evaluated inside each of the provider's capabilities,
	// where RIGHT is still the provider, and other is not.
	s.capabilityKey, s.capabilityType = classad.Reference("Key"), typ
	tests, texts := []*classad.Expr{hasType(classad.Reference("Types"), typ.name)}, []string(nil)
	for _, c := range v.propertyFilters(properties, s, "") {
		tests, texts = append(tests, c.expr), append(texts, c.text)
	}
	clauses := []clause{{offers(typ.name), f.key.Position, "a capability of type " + f.key.String()}}
	if texts == nil {
		return clauses
	}
	inside := rewrite(allOf(tests...), func(e *classad.Expr) *classad.Expr {
		if e == other {
			return classad.Reference("RIGHT")
		}
		return nil
	})
	found := classad.Call("countMatches", inside, classad.Select(other, attrCapabilities))
	return append(clauses, clause{holds(classad.Binary(classad.OpGreater, found, num(0))), f.key.Position,
		fmt.Sprintf("one %s with %s", f.key, strings.Join(texts, " and "))})
}

func hasCapability(name string) *classad.Expr {
	return among(str(capabilityKey(name)), classad.Select(other, offersAttr("")))
}

func offers(typeName string) *classad.Expr {
	return classad.Call("isList", classad.Select(other, offersAttr(typeName)))
}
