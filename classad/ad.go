package classad

import (
	"iter"
	"slices"
)

// An Ad is an immutable record of named expressions, in the order they were
// given. A nil or zero Ad reads as empty.
type Ad struct {
	layout *layout
	own    []*Expr // by the layout's owned
	// edits replace a few definitions, so that changing an attribute of a large ad
	// does not copy the rest.
	edits []edit
	bulk  bulk
}

type edit struct {
	position int
	def      *Expr
}

const maxEdits = 8

// An Attribute is a name and its definition.
type Attribute struct {
	Name Name
	Expr *Expr
}

// Attr returns an attribute that holds a value. A string stays a string whatever
// it holds.
func Attr(name string, v Value) Attribute { return Attribute{NewName(name), Literal(v)} }

// Def returns an attribute that holds an expression.
func Def(name string, e *Expr) Attribute { return Attribute{NewName(name), e} }

// New returns an ad. A repeated name keeps its first place and its last
// definition. An attribute with no name or no expression is left out.
func New(attrs ...Attribute) *Ad {
	incomplete := func(a Attribute) bool { return a.Expr == nil || a.Name.IsZero() }
	if slices.ContainsFunc(attrs, incomplete) {
		attrs = slices.DeleteFunc(slices.Clone(attrs), incomplete)
	}
	l := layoutFor(attrs)
	ad := &Ad{layout: l, own: make([]*Expr, len(l.owned)), bulk: l.bulk}
	for i, position := range l.owned {
		ad.own[i] = attrs[position].Expr
		ad.bulk.include(ad.own[i].bulk())
	}
	return ad
}

// With returns a copy of the ad with these attributes set. An attribute whose
// Expr is nil is removed.
func (ad *Ad) With(attrs ...Attribute) *Ad {
	if edited := ad.edited(attrs); edited != nil {
		return edited
	}
	all := make([]Attribute, 0, ad.Len()+len(attrs))
	for name, def := range ad.All() {
		all = append(all, Attribute{name, def})
	}
	added := map[Key]int{}
	for _, a := range attrs {
		if i := ad.position(a.Name); i >= 0 {
			all[i].Expr = a.Expr
		} else if i, again := added[a.Name.Key()]; again {
			all[i].Expr = a.Expr
		} else {
			added[a.Name.Key()] = len(all)
			all = append(all, a)
		}
	}
	return New(all...)
}

// edited does the work of With if a few edits will do, and otherwise returns nil.
func (ad *Ad) edited(attrs []Attribute) *Ad {
	if ad.Len() == 0 || len(attrs) > maxEdits {
		return nil
	}
	out := *ad
	out.edits = append(make([]edit, 0, len(ad.edits)+len(attrs)), ad.edits...)
	for _, a := range attrs {
		position := ad.position(a.Name)
		if position < 0 || a.Expr == nil {
			return nil
		}
		out.edits = slices.DeleteFunc(out.edits, func(e edit) bool { return e.position == position })
		out.edits = append(out.edits, edit{position, a.Expr})
		out.bulk.include(a.Expr.bulk())
	}
	if len(out.edits) > maxEdits || out.bulk.bytes > MaxAdBytes {
		return nil
	}
	return &out
}

// Len returns the number of attributes.
func (ad *Ad) Len() int {
	if ad == nil || ad.layout == nil {
		return 0
	}
	return len(ad.layout.names)
}

// Lookup returns the definition of an attribute, or nil.
func (ad *Ad) Lookup(name Name) *Expr {
	if i := ad.position(name); i >= 0 {
		return ad.at(i)
	}
	return nil
}

// Get is [Ad.Lookup] for a name that is used once.
func (ad *Ad) Get(name string) *Expr { return ad.Lookup(NewName(name)) }

// All iterates over the attributes in order.
func (ad *Ad) All() iter.Seq2[Name, *Expr] {
	return func(yield func(Name, *Expr) bool) {
		for i := range ad.Len() {
			if !yield(ad.layout.names[i], ad.at(i)) {
				return
			}
		}
	}
}

// Equal reports whether two ads define the same names by [Expr.Equal]
// expressions, in any order.
func (ad *Ad) Equal(other *Ad) bool {
	if ad == other {
		return true
	}
	if ad.Len() != other.Len() {
		return false
	}
	for name, def := range ad.All() {
		if !def.Equal(other.Lookup(name)) {
			return false
		}
	}
	return true
}

// Eval evaluates an expression as if it were an attribute of the ad, with no
// other ad in scope and the clock at the present. Lists and records come back
// with their contents evaluated.
func (ad *Ad) Eval(e *Expr) Value {
	if v, ok := e.Constant(); ok {
		return v
	}
	var ev evaluator
	return ev.expanded(ev.evaluate(e, &scope{Ad: ad}))
}

// Value evaluates an attribute, as [Ad.Eval] does. The Value's methods give it as
// a Go type: ad.Value("Cpus").AsInt().
func (ad *Ad) Value(name string) Value { return ad.Eval(ad.Get(name)) }

func (ad *Ad) position(name Name) int {
	if ad == nil || ad.layout == nil || name.s == nil {
		return -1
	}
	return ad.layout.position(name)
}

func (ad *Ad) at(position int) *Expr {
	for _, e := range ad.edits {
		if e.position == position {
			return e.def
		}
	}
	if l := ad.layout; l.owns(position) {
		return ad.own[l.ownAt[position]-1]
	}
	return ad.layout.model[position]
}
