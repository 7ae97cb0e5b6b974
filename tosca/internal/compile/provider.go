package compile

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// Providers returns a resource ad for each node of an inventory, and any warnings.
// Any filter may read a provider, so a fault in what the node itself says is an error.
func Providers(t *model.Template) (ads []*classad.Ad, warnings []*model.Error) {
	c := newCompiler(t, "MaxProviders", model.MaxProviders)
	for _, n := range c.newLevel(t).nodes() {
		if faulty := n.typ.FaultyCapabilities; len(faulty.Names) > 0 {
			panic(faulty.Get(faulty.Names[0]))
		}
		ads = append(ads, n.advertise(classad.Attr(attrName, classad.String(n.name))))
		for _, u := range n.unknown {
			switch {
			case u.fault.Unknown:
				c.warnings.Add(u.fault.Position, "the property %s is not advertised: %s", model.Plain(u.property), u.fault.Message)
			case !t.Warnings.Has(u.fault) || n.assigns(u.property):
				panic(u.fault)
			}
		}
		n.values, n.unknown = map[[2]string]*outcome{}, nil // they are seldom read again, and inventories are large
	}
	return ads, c.warnings.All()
}

// assigns reports whether the node gives a value to a property of that name, its own or a capability's.
func (n *instance) assigns(property string) bool {
	has := func(body *model.Element) bool {
		return body.Get("properties").Has(property) || body.Get("attributes").Has(property)
	}
	return has(n.body) || slices.ContainsFunc(n.body.Get("capabilities").AsMap("capabilities"), func(f model.Field) bool { return has(f.Value) })
}

// advertise returns the node as a Shared resource.
func (n *instance) advertise(identity ...classad.Attribute) *classad.Ad {
	n.checkAssignments()
	attrs := slices.Concat(identity, n.typeAttrs(n.typ, n.body.Source.Dialect))
	var amounts []string
	for _, capability := range slices.Concat([]string{""}, n.typ.Capabilities.Names) {
		all, body := n.definitions(capability)
		for _, name := range all.Names {
			value := n.advertised(capability, name)
			if value.IsUndefined() {
				continue
			}
			attr := propertyAttr(capability, name)
			attrs = append(attrs, classad.Attr(attr, value))
			if amount, _ := value.AsNumber(); capability != "" && all.Get(name).Schema.IsAmount() && amount >= 0 {
				asked := classad.Binary(classad.OpElvis, classad.Select(other, allocateAttr(name)), num(0))
				amounts, attrs = append(amounts, attr), append(attrs, n.consumption(attr, capability, asked))
			}
		}
		for _, f := range body.Get("attributes").AllFields("attributes") {
			if all.Get(f.Key.Text) == nil {
				n.warnings.Add(f.Key.Position, "the attribute %s is not advertised, since its type does not define it", f.Key)
			}
		}
		if capability == "" {
			continue
		}
		most := n.typ.Capabilities.Get(capability).Most
		if occurrences := body.Get("occurrences"); occurrences.IsList() {
			_, most = model.ReadRange(occurrences)
		} else if occurrences != nil {
			most = model.ReadCount(occurrences)
		}
		if attr := linksAttr(capability); most != model.Unbounded {
			asked := classad.Conditional(holds(classad.Select(other, attrMapped)), num(0), num(1))
			amounts, attrs = append(amounts, attr), append(attrs, classad.Def(attr, num(most)), n.consumption(attr, capability, asked))
		}
	}
	ad := classad.New(append(attrs, classad.Attr("MachineResources", classad.String(strings.Join(amounts, " "))))...)
	if err := ad.Validate(); err != nil {
		n.key.Fail("the node %s is too large for an ad: %v", n.key, err)
	}
	return ad
}

// advertised returns the value of a property, and notes one that cannot be had.
func (n *instance) advertised(capability, name string) classad.Value {
	o := n.value(capability, name)
	fault := o.fault
	if fault == nil {
		value, known := Constant(o.expr)
		if known {
			return value
		}
		fault = n.key.Errorf("the property %s of %s depends on a binding, so no filter can test it", model.Plain(name), n.key)
		fault.Unknown = true
	}
	n.lack(name, fault)
	return classad.Undefined()
}

// consumption has a request draw an amount only from the capability that it binds.
func (c *compiler) consumption(attr, capability string, asked *classad.Expr) classad.Attribute {
	def, ok := c.consumptions[attr]
	if !ok {
		binds := is(classad.Select(other, attrChoice), str(capabilityKey(capability)))
		def = classad.Def("Consumption"+attr, classad.Conditional(binds, asked, num(0)))
		c.consumptions[attr] = def
	}
	return def
}

type typeUse struct {
	typ *model.Definition
	in  model.Dialect
}

// typeAttrs returns the attributes that all nodes of a type share.
func (c *compiler) typeAttrs(d *model.Definition, in model.Dialect) []classad.Attribute {
	if attrs, ok := c.attrsOfType[typeUse{d, in}]; ok {
		return attrs
	}
	var keysByType model.Table[[]string]
	var records, conditions []*classad.Expr
	for _, name := range slices.Sorted(slices.Values(d.Capabilities.Names)) {
		capability, key := d.Capabilities.Get(name), capabilityKey(name)
		for _, typeName := range slices.Concat([]string{""}, capability.Type.Ancestry) {
			if keys := keysByType.Get(typeName); !slices.Contains(keys, key) {
				keysByType.Set(typeName, append(keys, key))
			}
		}
		records = append(records, classad.RecordExpr(classad.New(
			classad.Def("Key", str(key)), classad.Attr("Types", stringList(capability.Type.Ancestry)))))
		accept := func(attr string, lists ...*model.TypeList) {
			for _, list := range lists {
				if list != nil {
					conditions = append(conditions, anyOf(
						isnt(classad.Select(other, attrChoice), str(key)), hasType(classad.Select(other, attr), list.Names...)))
				}
			}
		}
		sources := capability.ValidSources
		if sources != nil && sources.At.Source == model.Normative && sources.Names[0] == model.ApplicationType && in <= model.Simple11 {
			sources = nil // before 1.2, a container runtime took any source
		}
		accept(attrNodeTypes, capability.Type.ValidSources, sources)
		accept(attrRelationshipTypes, capability.Type.ValidRelationships, capability.ValidRelationships)
	}
	attrs := []classad.Attribute{
		classad.Def("Shared", always),
		classad.Attr(attrNodeTypes, stringList(d.Ancestry)),
		classad.Def(attrCapabilities, classad.ListExpr(records...)),
		classad.Def("Requirements", allOf(conditions...)),
	}
	for _, typeName := range keysByType.Names {
		attrs = append(attrs, classad.Attr(offersAttr(typeName), stringList(keysByType.Get(typeName))))
	}
	c.attrsOfType[typeUse{d, in}] = attrs
	return attrs
}
