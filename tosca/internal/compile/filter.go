package compile

import (
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A clause is one conjunct of a request's Requirements, and what it was written as.
type clause struct {
	expr *classad.Expr
	at   model.Position
	text string
}

// filter reads a node_filter or a substitution_filter about the node s.
func (v *env) filter(filter *model.Element, s subject) []clause {
	switch {
	case filter == nil:
		return nil
	case filter.Source.Dialect == model.Tosca20:
		return v.conjuncts(filter)
	}
	filter.Allow("a filter", "properties", "capabilities")
	return append(v.propertyFilters(filter.Get("properties"), s, ""), v.capabilityFilters(filter.Get("capabilities"), s)...)
}

// conjuncts splits a condition at $and, so that a failure can name one part.
func (v *env) conjuncts(e *model.Element) []clause {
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
func (v *env) draftFilter(f model.Field, s subject) []clause {
	draft := *v
	draft.reading = asDraftBound
	if f.Key.Text == "constraints" {
		return draft.propertyFilters(f.Value, s, "")
	}
	f.Value.Allow("a target_filter", "properties", "capability", "capabilities")
	clauses := draft.propertyFilters(f.Value.Get("properties"), s, "")
	clauses = append(clauses, draft.capabilityFilters(f.Value.Get("capability"), s)...)
	return append(clauses, draft.capabilityFilters(f.Value.Get("capabilities"), s)...)
}

// draftNames are the properties that the draft had on a node, and that later moved to a capability.
var draftNames = map[string]struct{ capability, property string }{
	"num_cpus": {"host", "num_cpus"}, "mem_size": {"host", "mem_size"},
	"disk_size": {"host", "disk_size"}, "cpu_frequency": {"host", "cpu_frequency"},
	"os_arch": {"os", "architecture"}, "os_type": {"os", "type"},
	"os_distribution": {"os", "distribution"}, "os_version": {"os", "version"},
}

func (v *env) propertyFilters(filters *model.Element, s subject, label string) []clause {
	var clauses []clause
	for _, f := range filters.Entries("properties") {
		of, name := s, *f.Key
		moved, ok := draftNames[name.Text]
		if ok && v.reading == asDraftBound && !s.isCapability() && (s.typ == nil || s.typ.Properties.Get(name.Text) == nil) {
			of.capability, name.Text = moved.capability, moved.property
			if s.typ == nil || s.typ.Capabilities.Get(moved.capability) == nil {
				of.typ = model.Normative.Types[model.NodeKind]["Compute"]
			}
		}
		for _, c := range v.constraints(v.read(of, &name, false), f.Value) {
			c.text = fmt.Sprintf("%s%s: %s", label, f.Key, c.text)
			clauses = append(clauses, c)
		}
	}
	return clauses
}

// constraints reads the clauses of 1.x on one value: one, a list of them, or a bare value.
func (v *env) constraints(value operand, e *model.Element) []clause {
	isClause := func(e *model.Element) bool {
		name, _ := callIn(e)
		return len(e.Fields) > 0 && name == ""
	}
	if e.IsNull() {
		e.Fail("a filter needs a value or a clause such as {equal: 1} here")
	}
	var clauses []clause
	switch {
	case isClause(e):
		for _, f := range e.AsMap("a clause") {
			clauses = append(clauses, clause{v.constraint(value, f), f.Key.Position, fmt.Sprintf("{%s: %s}", f.Key, f.Value)})
		}
	case len(e.Items) > 0 && (isClause(e.Items[0]) || len(e.Items) == 1 && value.schema != nil && value.schema.Form() < model.FormRange):
		for _, item := range e.Items {
			clauses = append(clauses, v.constraints(value, item)...)
		}
	default:
		clauses = []clause{{v.compare(value, v.operand(e), equal), e.Position, e.String()}}
	}
	return clauses
}

var lengthTests = map[string]classad.Op{"length": classad.OpEqual, "min_length": classad.OpGreaterEqual, "max_length": classad.OpLessEqual}

func (v *env) constraint(value operand, f model.Field) *classad.Expr {
	name, arg := f.Key.Text, f.Value
	if op, ok := orderings[name]; ok {
		return v.compare(value, v.operand(arg), ordered(op, f.Key))
	}
	if op, ok := lengthTests[name]; ok {
		return holds(classad.Binary(op, length(value).expr, v.operand(arg).as(model.IntegerSchema, asValue).expr))
	}
	switch name {
	case "equal":
		return v.compare(value, v.operand(arg), equal)
	case "in_range":
		return v.inRange(value, arg)
	case "valid_values":
		return v.validValues(value, v.operand(arg), arg)
	case "pattern":
		if form := value.schema.Form(); form != model.FormString && form != model.FormUnknown {
			f.Key.Fail("a pattern needs a string, not a value of type %s", value.schema.Type.Name)
		}
		return v.matches(value, arg, true)
	}
	f.Key.FailUnknown("the operator %s is not known in matching; the operators are equal, greater_than, greater_or_equal, "+
		"less_than, less_or_equal, in_range, valid_values, length, min_length, max_length and pattern", f.Key)
	return nil
}

func (v *env) capabilityFilters(filters *model.Element, s subject) []clause {
	var clauses []clause
	for _, item := range filters.OneOrMany() {
		if item.IsScalar() {
			clauses = append(clauses, v.capabilityFilter(model.Field{Key: item}, s)...)
			continue
		}
		for _, f := range item.AsMap("each entry of capabilities") {
			clauses = append(clauses, v.capabilityFilter(f, s)...)
		}
	}
	return clauses
}

func (v *env) capabilityFilter(f model.Field, s subject) []clause {
	name, properties := f.Key.AsName("a capability"), f.Value.Get("properties")
	f.Value.Allow("a capability filter", "properties")
	typ := f.Key.Source.Lookup(model.CapabilityKind, name)
	if typ != nil && (s.typ == nil || s.typ.Capabilities.Get(name) == nil) {
		return v.capabilityTypeFilter(f, s, typ.Sound())
	}
	v.noteTested(name)
	named := s
	named.capability = name
	exists := clause{hasCapability(name), f.Key.Position, "a capability named " + f.Key.String()}
	clauses := append([]clause{exists}, v.propertyFilters(properties, named, f.Key.String()+".")...)
	if typ != nil || v.namesCapability(name) {
		return clauses
	}
	// Only the provider knows whether the word is a name or a type.
	byType := v.capabilityTypeFilter(f, s, &model.Definition{Kind: model.CapabilityKind, Name: name})
	clauses[0].expr, clauses[0].text = anyOf(exists.expr, byType[0].expr), exists.text+", or of that type"
	for i := 1; i < len(clauses); i++ {
		clauses[i].expr = anyOf(not(exists.expr), clauses[i].expr)
	}
	for _, c := range byType[1:] {
		clauses = append(clauses, clause{anyOf(exists.expr, c.expr), c.at, c.text})
	}
	return clauses
}

// capabilityTypeFilter asks for a capability of a type, and then for one that passes all the clauses.
func (v *env) capabilityTypeFilter(f model.Field, s subject, typ *model.Definition) []clause {
	properties := f.Value.Get("properties")
	// The condition is evaluated inside each of the provider's capabilities,
	// where RIGHT is still the provider, and other is not.
	s.capabilityKey, s.capabilityType = eachKey, typ
	tests, texts := []*classad.Expr{hasType(classad.Reference("Types"), typ.Name)}, []string(nil)
	for _, c := range v.propertyFilters(properties, s, "") {
		tests, texts = append(tests, c.expr), append(texts, c.text)
	}
	clauses := []clause{{offers(typ.Name), f.Key.Position, "a capability of type " + f.Key.String()}}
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
	return append(clauses, clause{holds(classad.Binary(classad.OpGreater, found, num(0))), f.Key.Position,
		fmt.Sprintf("one %s with %s", f.Key, strings.Join(texts, " and "))})
}

func hasCapability(name string) *classad.Expr {
	return among(str(capabilityKey(name)), classad.Select(other, offersAttr("")))
}

func offers(typeName string) *classad.Expr {
	return classad.Call("isList", classad.Select(other, offersAttr(typeName)))
}

// eachKey is the key of the capability that a filter by type is looking at.
var eachKey = classad.Reference("Key")

// capabilitiesCalled lists the key of a provider's capability with this name, or else those of this type.
func capabilitiesCalled(ad *classad.Expr, word string) *classad.Expr {
	key := str(capabilityKey(word))
	return classad.Conditional(among(key, classad.Select(ad, offersAttr(""))), classad.ListExpr(key), classad.Select(ad, offersAttr(word)))
}
