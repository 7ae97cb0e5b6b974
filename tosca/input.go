package tosca

import "cmp"

func (v *env) getInput(_ *element, path []*element) operand {
	name := path[0].asName("an input")
	o, ok := v.inputs[name]
	if !ok {
		o = v.readInput(path[0])
		v.inputs[name] = o
	}
	return v.descend(o, path[1:])
}

func (l *level) readInput(name *element) operand {
	var p *property
	for _, f := range l.template.topology.get("inputs").asMap("inputs") {
		if f.key.text == name.text && f.value.isScalar() {
			p = &property{fallback: f.value}
		} else if f.key.text == name.text {
			p = refineProperty(nil, f)
		}
	}
	if p == nil {
		name.fail("there is no input %s", name)
	}
	v := &env{level: l, reading: asBound}
	o, given := l.given[name.text]
	switch {
	case given:
	case l.withheld[name.text] != nil:
		panic(l.withheld[name.text])
	case p.fallback != nil:
		o = v.operand(p.fallback)
	case !p.required:
		return operand{expr: undefined, schema: p.schema}
	default:
		name.failUnknown("the input %s has no default, and no value was given for it", name)
	}
	v.validate(o.as(p.schema, asValue), p, cmp.Or(o.literal, name), "the input "+name.String())
	if o.literal != nil {
		o.schema = p.schema
	}
	return o
}
