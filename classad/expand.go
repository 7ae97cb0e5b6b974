package classad

import "errors"

// expanded returns v with every element of its lists and every attribute of its
// records evaluated where it was written, so that it depends on no scope.
// A cycle spoils only the element that has it. What nests deeper than
// [MaxNesting], as a list that contains itself does, becomes error there.
func (ev *evaluator) expanded(v Value) Value {
	if v.kind < KindList {
		return v
	}
	ev.begin()
	return ev.end(ev.expand(v, MaxNesting))
}

func (ev *evaluator) expand(v Value, levels int) Value {
	if v.closed() {
		ev.payFor(v)
		return v
	}
	if levels == 0 {
		return Error()
	}
	part := func(e *Expr, in *scope) Value {
		if !ev.spend(1) {
			return Error()
		}
		v := ev.descend(e, in)
		if errors.Is(ev.Abandoned, errReferenceDepth) {
			ev.Abandoned = nil
			return Error()
		}
		return ev.expand(v, levels-1)
	}
	if v.kind == KindList {
		elements := make([]Value, len(v.list().items))
		for i, item := range v.list().items {
			elements[i] = part(item, v.list().in)
		}
		return List(elements...)
	}
	in := v.scope()
	ev.readAll(in)
	attrs := make([]Attribute, 0, in.Ad.Len())
	for name, def := range in.Ad.All() {
		attrs = append(attrs, Attribute{name, Literal(part(def, in))})
	}
	return Record(New(attrs...))
}

// payFor counts the size of a closed value. It may hold one long list many times
// over, which costs nothing until the caller walks it.
func (ev *evaluator) payFor(v Value) {
	switch v.kind {
	case KindString:
		ev.spendBytes(len(v.str()))
	case KindList:
		for _, item := range v.list().items {
			if !ev.spend(1) {
				return
			}
			ev.payFor(item.value)
		}
	}
}
