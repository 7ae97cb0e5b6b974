package tosca

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// A definition is a type of any kind, with all that it inherits.
type definition struct {
	kind     kind
	name     string
	at, body *element
	parent   *definition
	ancestry []string // its own name first; nil until it is derived
	deriving bool

	properties table[*property]

	// Of a node type.
	capabilities table[*capability]
	requirements table[*requirement]

	// Of a capability type or a relationship type.
	validSources, validRelationships, validCapabilities, validTargets *typeList

	// Of a data type.
	form     form
	entry    *schema             // of a list or a map
	units    map[string]*big.Rat // of a scalar
	foldCase bool                // whether units are keyed in lower case
	checks   []*element
}

// is reports whether d is the type of that name or a descendant of it.
func (d *definition) is(name string) bool { return d != nil && slices.Contains(d.ancestry, name) }

// A table is a map that keeps its order.
type table[T any] struct {
	names  []string
	byName map[string]T
}

func (t *table[T]) get(name string) T { return t.byName[name] }

func (t *table[T]) set(name string, value T) {
	if t.byName == nil {
		t.byName = map[string]T{}
	}
	if _, ok := t.byName[name]; !ok {
		t.names = append(t.names, name)
	}
	t.byName[name] = value
}

func (t *table[T]) clone() table[T] {
	var c table[T]
	for _, name := range t.names {
		c.set(name, t.byName[name])
	}
	return c
}

// A schema is a data type where it is used. A nil one is a type that is not known.
type schema struct {
	typ   *definition
	entry *schema
}

// A property is the definition of a property, an attribute or an input.
type property struct {
	schema    *schema
	fallback  *element
	required  bool
	attribute bool
	checks    []*element
}

type capability struct {
	typ                              *definition
	refinements                      []*element // the definitions, oldest first
	validSources, validRelationships *typeList
	most                             int // incoming relationships
}

type requirement struct {
	at          *element
	narrowings  []*element // the definitions, oldest first
	least, most int
}

const unbounded = math.MaxInt

// derive reads a type, after its ancestors.
func (d *definition) derive(depth int) {
	if d.ancestry != nil {
		return
	}
	if d.deriving {
		d.at.fail("the type %s derives from itself: derived_from makes a cycle", d.at)
	}
	d.deriving = true
	d.body.refuseSlips("a type", "derived_from", "properties", "capabilities", "requirements", "constraints", "validation",
		"valid_source_types", "valid_source_node_types", "valid_relationship_types", "valid_target_types", "valid_capability_types", "valid_target_node_types")
	var inherited []string
	if name := d.body.get("derived_from"); name != nil {
		parent := name.file.need(d.kind, name)
		if depth < MaxNesting {
			parent.derive(depth + 1)
		}
		if inherited = parent.ancestry; depth >= MaxNesting || len(inherited) > MaxNesting {
			name.failLimit("MaxNesting", MaxNesting, "levels of derivation")
		}
		own := *d
		*d = *parent
		d.name, d.at, d.body, d.parent = own.name, own.at, own.body, parent
	}
	d.ancestry = append([]string{d.name}, inherited...)
	d.properties = refineProperties(d.properties, d.body)
	switch d.kind {
	case dataKind:
		d.deriveData()
	case nodeKind:
		d.deriveCapabilities()
		d.deriveRequirements()
	case capabilityKind, relationshipKind:
		d.validSources = cmp.Or(readTypeList(nodeKind, d.body.get("valid_source_types", "valid_source_node_types")), d.validSources)
		d.validRelationships = cmp.Or(readTypeList(relationshipKind, d.body.get("valid_relationship_types")), d.validRelationships)
		d.validCapabilities = cmp.Or(readTypeList(capabilityKind, d.body.get("valid_target_types", "valid_capability_types")), d.validCapabilities)
		d.validTargets = cmp.Or(readTypeList(nodeKind, d.body.get("valid_target_node_types")), d.validTargets)
	}
}

// refineProperties returns the inherited properties with those of a definition laid over them.
func refineProperties(inherited table[*property], body *element) table[*property] {
	properties, attributes := body.get("properties").asMap("properties"), body.get("attributes").asMap("attributes")
	if len(properties)+len(attributes) == 0 {
		return inherited
	}
	all := inherited.clone()
	for _, f := range properties {
		all.set(f.key.asName("a property"), refineProperty(all.get(f.key.text), f))
	}
	for _, f := range attributes {
		if old := all.get(f.key.asName("an attribute")); old == nil || old.attribute {
			p := refineProperty(old, f)
			p.required, p.attribute = false, true
			all.set(f.key.text, p)
		}
	}
	return all
}

var propertyKeys = []string{"type", "description", "metadata", "required", "default", "value", "status",
	"constraints", "validation", "key_schema", "entry_schema", "external-schema", "mapping"}

func refineProperty(old *property, f field) *property {
	p := property{required: true}
	if old != nil {
		p = *old
		isDefinition := f.value.isMap() && !slices.ContainsFunc(f.value.fields, func(f field) bool {
			return !slices.Contains(propertyKeys, f.key.text)
		})
		if !isDefinition {
			p.fallback = f.value // the short form of a refinement
			return &p
		}
	}
	body := f.value
	body.refuseSlips("the definition of "+f.key.String(), "default", "constraints", "validation")
	if body.get("type") != nil {
		if s := readSchema(body); p.schema == nil || p.schema.typ != lowerCaseType || s.typ != stringType {
			p.schema = s
		}
	}
	p.fallback = cmp.Or(body.get("value", "default"), p.fallback)
	if required := body.get("required"); required != nil {
		p.required = readBool(required)
	}
	p.checks = slices.Concat(p.checks, checksOf(body))
	return &p
}

func checksOf(body *element) []*element {
	return slices.Concat(body.get("constraints").oneOrMany(), body.get("validation").oneOrMany())
}

func readSchema(e *element) *schema {
	switch {
	case e == nil:
		return nil
	case e.isScalar():
		return &schema{typ: e.file.need(dataKind, e)}
	}
	return &schema{typ: e.file.need(dataKind, e.need("type", "this schema")), entry: readSchema(e.get("entry_schema"))}
}

func (d *definition) deriveCapabilities() {
	d.capabilities = d.capabilities.clone()
	for _, f := range d.body.get("capabilities").asMap("capabilities") {
		c := capability{most: unbounded}
		if old := d.capabilities.get(f.key.asName("a capability")); old != nil {
			c = *old
		}
		typeName := f.value
		if !f.value.isScalar() {
			f.value.allow("a capability definition", "type", "description", "metadata", "properties", "attributes",
				"valid_source_types", "valid_source_node_types", "valid_relationship_types", "occurrences")
			typeName = f.value.get("type")
			c.refinements = append(slices.Clip(c.refinements), f.value)
		}
		if typeName != nil {
			c.typ = typeName.file.need(capabilityKind, typeName)
		} else if c.typ == nil {
			f.key.fail("the capability %s has no type", f.key)
		}
		c.validSources = cmp.Or(readTypeList(nodeKind, f.value.get("valid_source_types", "valid_source_node_types")), c.validSources)
		c.validRelationships = cmp.Or(readTypeList(relationshipKind, f.value.get("valid_relationship_types")), c.validRelationships)
		if occurrences := f.value.get("occurrences"); occurrences != nil {
			_, c.most = readRange(occurrences)
		}
		d.capabilities.set(f.key.text, &c)
	}
}

// properties returns those of the capability's type, as its definitions refine them.
func (c *capability) properties() table[*property] {
	all := c.typ.properties
	for _, body := range c.refinements {
		all = refineProperties(all, body)
	}
	return all
}

func (d *definition) deriveRequirements() {
	d.requirements = d.requirements.clone()
	for _, f := range d.body.get("requirements").asPairs("requirements") {
		r := requirement{least: 1, most: 1}
		if old := d.requirements.get(f.key.asName("a requirement")); old != nil {
			r = *old
		} else if f.key.file.dialect == tosca20 {
			r.least, r.most = 0, unbounded
		}
		if !f.value.isScalar() {
			f.value.allow("a requirement definition", "description", "metadata", "capability", "node", "relationship",
				"node_filter", "occurrences", "count_range")
		}
		if node := f.value.get("node"); node != nil {
			node.file.need(nodeKind, node)
		} else if name := capabilityIn(f.value); name != nil && len(r.narrowings) == 0 {
			name.file.need(capabilityKind, name)
		}
		if counts := f.value.get("occurrences", "count_range"); counts != nil {
			r.least, r.most = readRange(counts)
		}
		r.at, r.narrowings = f.key, append(slices.Clip(r.narrowings), f.value)
		d.requirements.set(f.key.text, &r)
	}
}

// capabilityIn returns the capability that a requirement definition names.
func capabilityIn(definition *element) *element {
	if definition.isScalar() {
		return definition
	}
	return definition.get("capability")
}

func readRange(e *element) (least, most int) {
	if len(e.items) != 2 {
		e.fail("%s is not a range such as [1, 4] or [0, UNBOUNDED]", e)
	}
	if least, most = readCount(e.items[0]), readCount(e.items[1]); least > most || least == unbounded {
		e.fail("the range %s is empty", e)
	}
	return least, most
}

func readCount(e *element) int {
	if e.text == "UNBOUNDED" {
		return unbounded
	}
	n, err := strconv.Atoi(e.text)
	if err != nil || n < 0 {
		e.fail("%s is not a whole number from 0 up, or UNBOUNDED", e)
	}
	return n
}
