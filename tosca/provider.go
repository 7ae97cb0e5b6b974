package tosca

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// Providers returns a resource ad for each node of an inventory, named as the
// node is, and any warnings. The nodes' own requirements are not resolved.
func (t *Template) Providers() (ads []*classad.Ad, warnings []*Error, err error) {
	c := newCompiler("MaxProviders", MaxProviders)
	fault := try(func() {
		for _, n := range c.newLevel(t).nodes() {
			ads = append(ads, n.advertise(classad.Attr(attrName, classad.String(n.name))))
			for _, u := range n.unknown {
				c.warnings.add(u.fault.Position, "the property %s is not advertised: %s", plain(u.property), u.fault.Message)
			}
			n.values = map[[2]string]*outcome{} // they are seldom read again, and inventories are large
		}
	})
	if fault != nil {
		return nil, nil, fault
	}
	return ads, c.warnings.all(), nil
}

// advertise returns the node as a Shared resource.
func (n *instance) advertise(identity ...classad.Attribute) *classad.Ad {
	n.checkAssignments()
	attrs := slices.Concat(identity, n.typeAttrs(n.typ, n.body.file.dialect))
	var amounts []string
	for _, capability := range slices.Concat([]string{""}, n.typ.capabilities.names) {
		all, body := n.definitions(capability)
		for _, name := range all.names {
			value := n.advertised(capability, name)
			if value.IsUndefined() {
				continue
			}
			attr := propertyAttr(capability, name)
			attrs = append(attrs, classad.Attr(attr, value))
			if amount, _ := value.AsNumber(); capability != "" && all.get(name).schema.isAmount() && amount >= 0 {
				asked := classad.Binary(classad.OpElvis, classad.Select(other, allocateAttr(name)), num(0))
				amounts, attrs = append(amounts, attr), append(attrs, n.consumption(attr, capability, asked))
			}
		}
		for _, f := range body.get("attributes").asMap("attributes") {
			if all.get(f.key.text) == nil {
				n.warnings.add(f.key.Position, "the attribute %s is not advertised, since its type does not define it", f.key)
			}
		}
		if capability == "" {
			continue
		}
		most := n.typ.capabilities.get(capability).most
		if occurrences := body.get("occurrences"); occurrences.isList() {
			_, most = readRange(occurrences)
		} else if occurrences != nil {
			most = readCount(occurrences)
		}
		if attr := linksAttr(capability); most != unbounded {
			asked := classad.Conditional(holds(classad.Select(other, attrMapped)), num(0), num(1))
			amounts, attrs = append(amounts, attr), append(attrs, classad.Def(attr, num(most)), n.consumption(attr, capability, asked))
		}
	}
	ad := classad.New(append(attrs, classad.Attr("MachineResources", classad.String(strings.Join(amounts, " "))))...)
	if err := ad.Validate(); err != nil {
		n.key.fail("the node %s is too large for an ad: %v", n.key, err)
	}
	return ad
}

// advertised returns the value of a property, and notes one that cannot be had.
func (n *instance) advertised(capability, name string) classad.Value {
	o := n.value(capability, name)
	fault := o.fault
	if fault == nil {
		value, known := constant(o.expr)
		if known {
			return value
		}
		fault = n.key.errorf("the property %s of %s depends on a binding, so no filter can test it", plain(name), n.key)
	} else if !fault.unknown {
		panic(fault)
	}
	n.unknown = append(n.unknown, unknownValue{name, fault})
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
	typ *definition
	in  dialect
}

// typeAttrs returns the attributes that all nodes of a type share.
func (c *compiler) typeAttrs(d *definition, in dialect) []classad.Attribute {
	if attrs, ok := c.attrsOfType[typeUse{d, in}]; ok {
		return attrs
	}
	var keysByType table[[]string]
	var records, conditions []*classad.Expr
	for _, name := range slices.Sorted(slices.Values(d.capabilities.names)) {
		capability, key := d.capabilities.get(name), capabilityKey(name)
		for _, typeName := range slices.Concat([]string{""}, capability.typ.ancestry) {
			if keys := keysByType.get(typeName); !slices.Contains(keys, key) {
				keysByType.set(typeName, append(keys, key))
			}
		}
		records = append(records, classad.RecordExpr(classad.New(
			classad.Def("Key", str(key)), classad.Attr("Types", stringList(capability.typ.ancestry)))))
		accept := func(attr string, lists ...*typeList) {
			for _, list := range lists {
				if list != nil {
					conditions = append(conditions, anyOf(
						isnt(classad.Select(other, attrChoice), str(key)), hasType(classad.Select(other, attr), list.names...)))
				}
			}
		}
		sources := capability.validSources
		if sources != nil && sources.at.file == normative && sources.names[0] == applicationType && in <= simple11 {
			sources = nil // before 1.2, a container runtime took any source
		}
		accept(attrNodeTypes, capability.typ.validSources, sources)
		accept(attrRelationshipTypes, capability.typ.validRelationships, capability.validRelationships)
	}
	attrs := []classad.Attribute{
		classad.Def("Shared", always),
		classad.Attr(attrNodeTypes, stringList(d.ancestry)),
		classad.Def(attrCapabilities, classad.ListExpr(records...)),
		classad.Def("Requirements", allOf(conditions...)),
	}
	for _, typeName := range keysByType.names {
		attrs = append(attrs, classad.Attr(offersAttr(typeName), stringList(keysByType.get(typeName))))
	}
	c.attrsOfType[typeUse{d, in}] = attrs
	return attrs
}
