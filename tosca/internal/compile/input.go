package compile

import (
	"cmp"

	"github.com/symmatch/symmatch/tosca/internal/model"
)

func (v *env) getInput(_ *model.Element, path []*model.Element) operand {
	name := path[0].AsName("an input")
	o, ok := v.inputs[name]
	if !ok {
		o = v.readInput(path[0])
		v.inputs[name] = o
	}
	return v.descend(o, path[1:])
}

func (l *level) readInput(name *model.Element) operand {
	var p *model.Property
	declared := l.template.Topology.Get("inputs")
	declared.Get(name.Text) // which fails if it is written twice
	for _, f := range declared.AllFields("inputs") {
		if f.Key.Text == name.Text && f.Value.IsScalar() {
			p = &model.Property{Default: f.Value}
		} else if f.Key.Text == name.Text {
			p = model.RefineProperty(nil, f)
		}
	}
	if p == nil {
		name.Fail("there is no input %s", name)
	}
	v := &env{level: l, reading: asBound}
	o, given := l.given[name.Text]
	switch {
	case given:
	case l.withheld[name.Text] != nil:
		panic(l.withheld[name.Text])
	case p.Default != nil:
		o = v.operand(p.Default)
	case !p.Required:
		return operand{expr: undefined, schema: p.Schema}
	default:
		name.FailUnknown("the input %s has no default, and no value was given for it", name)
	}
	v.validate(o.as(p.Schema, asValue), p, cmp.Or(o.literal, name), "the input "+name.String())
	if o.literal != nil {
		o.schema = p.Schema
	}
	return o
}
