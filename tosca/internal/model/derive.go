package model

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// A Definition is a type of any kind, with all that it inherits.
type Definition struct {
	Kind     Kind
	Name     string
	at, Body *Element
	parent   *Definition
	Ancestry []string // its own name first; nil until it is derived
	deriving bool
	// fault is why the type cannot be used, if it cannot.
	fault *Error

	Properties Table[*Property]

	// Of a node type.
	Capabilities Table[*capability]
	Requirements Table[*requirement]
	// FaultyCapabilities holds why each definition of a capability could not be read.
	FaultyCapabilities Table[*Error]

	// Of a capability type or a relationship type.
	ValidSources, ValidRelationships, ValidCapabilities, ValidTargets *TypeList

	// Of a data type.
	Form     Form
	entry    *Schema             // of a list or a map
	Units    map[string]*big.Rat // of a scalar
	foldCase bool                // whether units are keyed in lower case
	Checks   []*Element
}

// Is reports whether d is the type of that name or a descendant of it.
func (d *Definition) Is(name string) bool { return d != nil && slices.Contains(d.Ancestry, name) }

// Sound returns the type, which may be nil, and fails if it has a fault.
func (d *Definition) Sound() *Definition {
	if d != nil && d.fault != nil {
		panic(d.fault)
	}
	return d
}

// A Table is a map that keeps its order.
type Table[T any] struct {
	Names  []string
	byName map[string]T
}

// Get returns the value of a name, or the zero value.
func (t *Table[T]) Get(name string) T { return t.byName[name] }

// Set gives a name a value. A new name goes last.
func (t *Table[T]) Set(name string, value T) {
	if t.byName == nil {
		t.byName = map[string]T{}
	}
	if _, ok := t.byName[name]; !ok {
		t.Names = append(t.Names, name)
	}
	t.byName[name] = value
}

func (t *Table[T]) clone() Table[T] {
	var c Table[T]
	for _, name := range t.Names {
		c.Set(name, t.byName[name])
	}
	return c
}

// A Schema is a data type where it is used. A nil one is a type that is not known.
type Schema struct {
	Type  *Definition
	Entry *Schema
}

// A Property is the definition of a property, an attribute or an input.
type Property struct {
	Schema    *Schema
	Default   *Element
	Required  bool
	Attribute bool
	Checks    []*Element
	// fault is why the definition could not be read, if it could not.
	fault *Error
}

// Sound returns the property, and fails if its definition or its type has a fault.
func (p *Property) Sound() *Property {
	if p.fault != nil {
		panic(p.fault)
	}
	if p.Schema != nil {
		p.Schema.Type.Sound()
	}
	return p
}

type capability struct {
	Type                             *Definition
	refinements                      []*Element       // the definitions, oldest first
	Properties                       Table[*Property] // those of its type, as the definitions refine them
	ValidSources, ValidRelationships *TypeList
	Most                             int // incoming relationships
}

type requirement struct {
	At          *Element
	Narrowings  []*Element // the definitions, oldest first
	Least, Most int
	// Fault is why a definition could not be read, if one could not.
	Fault *Error
}

// Unbounded is a count that has no limit.
const Unbounded = math.MaxInt

// derive reads a type, after its ancestors. A fault is kept for whatever uses the type.
func (d *Definition) derive(depth int) {
	if d.Ancestry != nil {
		return
	}
	if d.deriving {
		d.at.Fail("the type %s derives from itself: derived_from makes a cycle", d.at)
	}
	d.deriving = true
	if d.fault == nil {
		d.fault = d.at.Source.tolerate(func() { d.read(depth) })
	}
	if d.Ancestry == nil {
		d.Ancestry = []string{d.Name}
	}
}

func (d *Definition) read(depth int) {
	d.Body.refuseSlips("a type", "derived_from", "properties", "capabilities", "requirements", "constraints", "validation",
		"valid_source_types", "valid_source_node_types", "valid_relationship_types", "valid_target_types", "valid_capability_types", "valid_target_node_types")
	var inherited []string
	if name := d.Body.Get("derived_from"); name != nil {
		parent := name.Source.Need(d.Kind, name)
		if depth < MaxNesting {
			parent.derive(depth + 1)
		}
		if inherited = parent.Ancestry; depth >= MaxNesting || len(inherited) > MaxNesting {
			name.FailLimit("MaxNesting", MaxNesting, "levels of derivation")
		}
		own := *d
		*d = *parent.Sound()
		d.Name, d.at, d.Body, d.parent = own.Name, own.at, own.Body, parent
	}
	d.Ancestry = append([]string{d.Name}, inherited...)
	d.Properties = refineProperties(d.Properties, d.Body)
	switch d.Kind {
	case DataKind:
		d.deriveData()
	case NodeKind:
		d.deriveCapabilities()
		d.deriveRequirements()
	case CapabilityKind, RelationshipKind:
		d.ValidSources = cmp.Or(readTypeList(NodeKind, d.Body.Get("valid_source_types", "valid_source_node_types")), d.ValidSources)
		d.ValidRelationships = cmp.Or(readTypeList(RelationshipKind, d.Body.Get("valid_relationship_types")), d.ValidRelationships)
		d.ValidCapabilities = cmp.Or(readTypeList(CapabilityKind, d.Body.Get("valid_target_types", "valid_capability_types")), d.ValidCapabilities)
		d.ValidTargets = cmp.Or(readTypeList(NodeKind, d.Body.Get("valid_target_node_types")), d.ValidTargets)
	}
}

// refineProperties returns the inherited properties with those of a definition laid over them.
func refineProperties(inherited Table[*Property], body *Element) Table[*Property] {
	properties, attributes := body.Get("properties"), body.Get("attributes")
	if properties == nil && attributes == nil {
		return inherited
	}
	all := inherited.clone()
	refine := func(section *Element, f Field) *Property {
		p := &Property{}
		if fault := body.Source.tolerate(func() {
			section.Get(f.Key.Text) // which fails if it is written twice
			p = RefineProperty(all.Get(f.Key.Text), f)
		}); fault != nil {
			p.fault = fault
		}
		all.Set(f.Key.Text, p)
		return p
	}
	for _, f := range properties.AllFields("properties") {
		f.Key.AsName("a property")
		refine(properties, f)
	}
	for _, f := range attributes.AllFields("attributes") {
		if old := all.Get(f.Key.AsName("an attribute")); old == nil || old.Attribute {
			p := refine(attributes, f)
			p.Required, p.Attribute = false, true
		}
	}
	return all
}

var propertyKeys = []string{"type", "description", "metadata", "required", "default", "value", "status",
	"constraints", "validation", "key_schema", "entry_schema", "external-schema", "mapping"}

// RefineProperty lays a definition over the inherited one, which may be nil.
func RefineProperty(old *Property, f Field) *Property {
	p := Property{Required: true}
	if old != nil {
		p = *old
		isDefinition := f.Value.IsMap() && !slices.ContainsFunc(f.Value.Fields, func(f Field) bool {
			return !slices.Contains(propertyKeys, f.Key.Text)
		})
		if !isDefinition {
			p.Default = f.Value // the short form of a refinement
			return &p
		}
	}
	body := f.Value
	body.refuseSlips("the definition of "+f.Key.String(), "default", "constraints", "validation")
	if body.Get("type") != nil {
		if s := ReadSchema(body); p.Schema == nil || p.Schema.Type != LowerCaseType || s.Type != StringType {
			p.Schema = s
		}
	}
	p.Default = cmp.Or(body.Get("value", "default"), p.Default)
	if required := body.Get("required"); required != nil {
		p.Required = readBool(required)
	}
	p.Checks = slices.Concat(p.Checks, checksOf(body))
	return &p
}

func checksOf(body *Element) []*Element {
	return slices.Concat(body.Get("constraints").OneOrMany(), body.Get("validation").OneOrMany())
}

// ReadSchema reads a type's name, or a map with type and entry_schema.
func ReadSchema(e *Element) *Schema {
	switch {
	case e == nil:
		return nil
	case e.IsScalar():
		return &Schema{Type: e.Source.Need(DataKind, e)}
	case e.Has("type") && e.Get("type") == nil:
		return &Schema{Type: nullType}
	}
	return &Schema{Type: e.Source.Need(DataKind, e.Need("type", "this schema")), Entry: ReadSchema(e.Get("entry_schema"))}
}

func (d *Definition) deriveCapabilities() {
	d.Capabilities, d.FaultyCapabilities = d.Capabilities.clone(), d.FaultyCapabilities.clone()
	section := d.Body.Get("capabilities")
	for _, f := range section.AllFields("capabilities") {
		if fault := d.at.Source.tolerate(func() {
			section.Get(f.Key.AsName("a capability")) // which fails if it is written twice
			d.deriveCapability(f)
		}); fault != nil {
			d.FaultyCapabilities.Set(f.Key.Text, fault)
		}
	}
}

var capabilityKeys = []string{"type", "description", "metadata", "properties", "attributes",
	"valid_source_types", "valid_source_node_types", "valid_relationship_types", "occurrences"}

var requirementKeys = []string{"description", "metadata", "capability", "node", "relationship", "node_filter", "occurrences", "count_range"}

func (d *Definition) deriveCapability(f Field) {
	c := capability{Most: Unbounded}
	if old := d.Capabilities.Get(f.Key.Text); old != nil {
		c = *old
	}
	typeName := f.Value
	if !f.Value.IsScalar() {
		f.Value.refuseSlips("a capability definition", capabilityKeys...)
		_ = f.Key.Source.tolerate(func() { f.Value.Allow("a capability definition", capabilityKeys...) })
		typeName = f.Value.Get("type")
		c.refinements = append(slices.Clip(c.refinements), f.Value)
	}
	if typeName != nil {
		c.Type = typeName.Source.Need(CapabilityKind, typeName)
		c.Type.derive(0)
	} else if c.Type == nil {
		f.Key.Fail("the capability %s has no type", f.Key)
	}
	c.Type.Sound()
	c.Properties = c.Type.Properties
	for _, body := range c.refinements {
		c.Properties = refineProperties(c.Properties, body)
	}
	c.ValidSources = cmp.Or(readTypeList(NodeKind, f.Value.Get("valid_source_types", "valid_source_node_types")), c.ValidSources)
	c.ValidRelationships = cmp.Or(readTypeList(RelationshipKind, f.Value.Get("valid_relationship_types")), c.ValidRelationships)
	if occurrences := f.Value.Get("occurrences"); occurrences != nil {
		_, c.Most = ReadRange(occurrences)
	}
	d.Capabilities.Set(f.Key.Text, &c)
}

func (d *Definition) deriveRequirements() {
	d.Requirements = d.Requirements.clone()
	for _, f := range d.Body.Get("requirements").asPairs("requirements") {
		r := requirement{Least: 1, Most: 1}
		if old := d.Requirements.Get(f.Key.AsName("a requirement")); old != nil {
			r = *old
		} else if f.Key.Source.Dialect == Tosca20 {
			r.Least, r.Most = 0, Unbounded
		}
		if counts := f.Value.Get("occurrences", "count_range"); counts != nil {
			r.Least, r.Most = ReadRange(counts)
		}
		if !f.Value.IsScalar() {
			f.Value.refuseSlips("a requirement definition", requirementKeys...)
		}
		r.Fault = cmp.Or(r.Fault, d.at.Source.tolerate(func() {
			if !f.Value.IsScalar() {
				f.Value.Allow("a requirement definition", requirementKeys...)
			}
			k, name := NodeKind, f.Value.Get("node")
			if name == nil && len(r.Narrowings) == 0 {
				k, name = CapabilityKind, CapabilityIn(f.Value)
			}
			if name != nil && name.Source.Wanted(k, name).at == nil {
				name.Source.faults = append(name.Source.faults,
					name.Errorf("unknown %s type %s; only a provider that brings the type can meet the requirement %s", k, name, f.Key))
			}
		}))
		r.At, r.Narrowings = f.Key, append(slices.Clip(r.Narrowings), f.Value)
		d.Requirements.Set(f.Key.Text, &r)
	}
}

// CapabilityIn returns the capability that a requirement definition names.
func CapabilityIn(definition *Element) *Element {
	if definition.IsScalar() {
		return definition
	}
	return definition.Get("capability")
}

// ReadRange reads a range of counts, such as [0, UNBOUNDED].
func ReadRange(e *Element) (least, most int) {
	if len(e.Items) != 2 {
		e.Fail("%s is not a range such as [1, 4] or [0, UNBOUNDED]", e)
	}
	if least, most = ReadCount(e.Items[0]), ReadCount(e.Items[1]); least > most || least == Unbounded {
		e.Fail("the range %s is empty", e)
	}
	return least, most
}

// ReadCount reads a whole number or UNBOUNDED.
func ReadCount(e *Element) int {
	if e.Text == "UNBOUNDED" {
		return Unbounded
	}
	n, err := strconv.Atoi(e.Text)
	if err != nil || n < 0 {
		e.Fail("%s is not a whole number from 0 up, or UNBOUNDED", e)
	}
	return n
}

// FirstCapability returns the least name of a capability of that type, or "".
func (d *Definition) FirstCapability(typeName string) string {
	for _, name := range slices.Sorted(slices.Values(d.Capabilities.Names)) {
		if d.Capabilities.Get(name).Type.Is(typeName) {
			return name
		}
	}
	return ""
}

// Offers reports whether a node type has a capability of that type.
func (d *Definition) Offers(typeName string) bool {
	return slices.ContainsFunc(d.Capabilities.Names, func(name string) bool { return d.Capabilities.Get(name).Type.Is(typeName) })
}
