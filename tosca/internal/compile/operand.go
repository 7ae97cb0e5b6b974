package compile

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// An operand is a TOSCA value on its way to being a ClassAd expression. A literal
// has no expression until it meets the property whose type it takes.
type operand struct {
	expr   *classad.Expr
	schema *model.Schema
	// hints are the types that a property of unknown type has elsewhere.
	hints []*model.Schema

	literal *model.Element
	env     *env // in which the functions inside the literal are read
}

// A reading says how strictly a literal is read.
type reading uint8

const (
	asValue       reading = iota // assigned to a property
	asBound                      // compared with one
	asDraftBound                 // likewise, in the 2014 draft, where a bare size is in GB
	asPossibility                // compared with a property whose type is a guess
)

// as gives a literal the wanted type, or else its own, or else the one it looks like.
func (o operand) as(want *model.Schema, how reading) operand {
	if o.literal == nil {
		if want != nil && want.Type == model.LowerCaseType && o.schema.Form() == model.FormString && o.schema.Type != model.LowerCaseType && how != asValue {
			o.expr = classad.Call("toLower", o.expr)
		}
		return o
	}
	if want.Form() == model.FormUnknown {
		if want = o.schema; want.Form() == model.FormUnknown {
			want = naturalSchema(o.literal)
		}
	}
	return operand{expr: o.env.convert(o.literal, want, how), schema: want}
}

// natural is as, where nothing gives a literal a type.
func (o operand) natural() operand { return o.as(nil, asBound) }

func naturalSchema(e *model.Element) *model.Schema {
	switch {
	case e.IsList():
		return model.ListSchema
	case e.IsMap():
		return model.MapSchema
	case e.Tag == "!!bool":
		return model.BooleanSchema
	case e.Tag == "!!int" && model.ParseNumber(e.Text) != nil:
		return model.IntegerSchema
	case e.Tag == "!!float" && !strings.Contains(e.Text, "_"):
		return model.FloatSchema
	}
	return model.StringSchema
}

func (v *env) convert(e *model.Element, s *model.Schema, how reading) *classad.Expr {
	s.Type.Sound()
	switch form := s.Form(); {
	case e.IsNull():
		return undefined
	case form == model.FormRange && len(e.Items) == 2, form == model.FormList && e.IsList():
		items := make([]*classad.Expr, len(e.Items))
		for i, item := range e.Items {
			if form == model.FormRange && item.Text == "UNBOUNDED" {
				items[i] = classad.Literal(classad.Int(math.MaxInt64))
			} else {
				items[i] = v.operand(item).as(s.Inside(""), how).expr
			}
		}
		return fold(classad.ListExpr(items...), e)
	case (form == model.FormMap || form == model.FormComplex) && e.IsMap():
		return v.convertMap(e, s, how)
	case e.IsScalar():
		if value, ok := v.parse(e, s, how); ok {
			return classad.Literal(value)
		}
	}
	if s.Form() == model.FormScalar {
		units := make([]string, 0, len(s.Type.Units))
		for unit := range s.Type.Units {
			units = append(units, unit)
		}
		slices.Sort(units)
		e.Fail("%s is not a %s: write a number, a space and one of %s", e, s.Type.Name, strings.Join(units, ", "))
	}
	e.Fail("%s is not of type %s", e, strings.Replace(s.Type.Name, model.LowerCaseType.Name, model.StringType.Name, 1))
	return nil
}

// convertMap gives [Keys = {...}; Values = {...}; 'key:k' = v...], in order of key.
func (v *env) convertMap(e *model.Element, s *model.Schema, how reading) *classad.Expr {
	entries := map[string]*classad.Expr{}
	var keys []string
	add := func(key string, value *model.Element) {
		if entries[key] == nil && value != nil {
			entries[key], keys = v.operand(value).as(s.Inside(key), how).expr, append(keys, key)
		}
	}
	for _, f := range e.AsMap("this value") {
		add(literalText(f.Key), f.Value)
	}
	for _, name := range s.Type.Properties.Names {
		if fallback := s.Type.Properties.Get(name).Default; fallback != nil {
			v.nested(e, func() { add(name, fallback) })
		}
	}
	slices.Sort(keys)
	attrs := []classad.Attribute{classad.Attr("Keys", stringList(keys))}
	values := make([]*classad.Expr, len(keys))
	for i, key := range keys {
		values[i] = entries[key]
		attrs = append(attrs, classad.Def(entryAttr(key), entries[key]))
	}
	return fold(classad.RecordExpr(classad.New(append(attrs, classad.Def("Values", classad.ListExpr(values...)))...)), e)
}

// literalText undoes the doubling by which 2.0 writes a leading dollar sign.
func literalText(e *model.Element) string {
	if e.Source.Dialect == model.Tosca20 && strings.HasPrefix(e.Text, "$$") {
		return e.Text[1:]
	}
	return e.Text
}

func (v *env) parse(e *model.Element, s *model.Schema, how reading) (classad.Value, bool) {
	switch s.Form() {
	case model.FormString:
		if s.Type == model.LowerCaseType && e.Source.Dialect != model.Tosca20 {
			return classad.String(strings.ToLower(e.Text)), true
		}
		return classad.String(literalText(e)), true
	case model.FormBoolean:
		b, ok := model.ParseBool(e.Text, cmp.Or(e.Source.Dialect, v.template.Main.Dialect))
		return classad.Bool(b), ok
	case model.FormVersion:
		return model.ParseVersion(e.Text)
	case model.FormTimestamp:
		return model.ParseTimestamp(e.Text)
	case model.FormInteger, model.FormFloat:
		anyNumber := s.Form() == model.FormFloat || how != asValue
		if r := model.ParseNumber(e.Text); r != nil {
			return model.NumberValue(r), anyNumber || r.IsInt()
		}
		f, ok := model.Infinities[strings.ToLower(e.Text)]
		return classad.Real(f), ok && anyNumber
	case model.FormScalar:
		if r := s.Type.ParseScalar(e.Text, e.Source.Dialect == model.Tosca20); r != nil {
			return model.NumberValue(r), true
		}
		r := model.ParseNumber(e.Text)
		if r == nil || how == asValue || how == asPossibility {
			break
		}
		if how == asDraftBound && s.Type.Is(model.SizeType.Name) {
			return model.NumberValue(new(big.Rat).Mul(r, model.SizeType.Units["gb"])), true
		}
		v.warnings.Add(e.Position, "%s has no unit, so it is taken in the base unit of %s", e, s.Type.Name)
		return model.NumberValue(r), true
	}
	return classad.Undefined(), false
}

// fold replaces an expression that reads no ad by its value, and bounds what functions build.
func fold(e *classad.Expr, at *model.Element) *classad.Expr {
	if value, ok := Constant(e); ok {
		e = classad.Literal(value)
	}
	if len(e.String()) > model.MaxValueBytes {
		at.FailLimit("MaxValueBytes", model.MaxValueBytes, "bytes in one value")
	}
	return e
}

// A test compares two operands that have their types.
type test func(a, b operand) *classad.Expr

// compare applies a test, once a literal has taken the type of the other operand.
//
// A provider may be of a subtype that the template never defines, so a property's
// type may be unknown. The literal is then read in every way that it can be, and
// the provider's value decides: a test between values of different forms is false.
func (v *env) compare(a, b operand, t test) *classad.Expr {
	switch {
	case a.literal != nil && b.literal != nil:
		s := cmp.Or(a.schema, b.schema)
		return t(a.as(s, v.reading), b.as(s, v.reading))
	case a.literal != nil:
		return v.compare(b, a, func(b, a operand) *classad.Expr { return t(a, b) })
	case b.literal == nil || a.schema.Form() != model.FormUnknown:
		return t(a.as(b.schema, v.reading), b.as(a.schema, v.reading))
	}
	possible := slices.Concat([]*model.Schema{cmp.Or(b.schema, naturalSchema(b.literal))}, a.hints)
	if b.literal.IsScalar() {
		possible = append(possible, model.StringSchema, model.VersionSchema, model.TimestampSchema)
		if b.literal.Source.Dialect != model.Tosca20 && b.literal.Tag != "!!bool" {
			possible = append(possible, model.BooleanSchema) // yes or no
		}
		for _, d := range slices.Concat(model.ScalarUnits, v.template.Known(model.DataKind)) {
			if d.Form == model.FormScalar {
				possible = append(possible, &model.Schema{Type: d})
			}
		}
	}
	var tests []*classad.Expr
	var firstFault *model.Error
	for _, s := range possible {
		fault := model.Try(func() {
			if e := t(a, b.as(s, asPossibility)); !slices.ContainsFunc(tests, e.Equal) {
				tests = append(tests, e)
			}
		})
		firstFault = cmp.Or(firstFault, fault)
	}
	if tests == nil {
		panic(firstFault)
	}
	return anyOf(tests...)
}

// items returns the entries of a list, if they are known before matching.
func (o operand) items() ([]operand, bool) {
	var items []operand
	if o.literal.IsList() {
		for _, e := range o.literal.Items {
			item := o.env.operand(e)
			item.schema = cmp.Or(item.schema, o.schema.Inside(""))
			items = append(items, item)
		}
		return items, true
	}
	value, _ := Constant(o.natural().expr)
	values, ok := value.AsList()
	for _, item := range values {
		items = append(items, operand{expr: classad.Literal(item), schema: o.schema.Inside("")})
	}
	return items, ok
}

// known returns the value of something that must not depend on a binding.
func (v *env) known(e *model.Element, s *model.Schema) classad.Value {
	value, ok := Constant(v.operand(e).as(s, asValue).expr)
	if !ok {
		e.FailUnknown("%s must be known before matching", e)
	}
	return value
}

func (v *env) count(e *model.Element) int {
	n, ok := v.known(e, model.IntegerSchema).AsInt()
	if !ok || n < 0 {
		e.Fail("%s is not a whole number from 0 up", e)
	}
	return int(n)
}

func (v *env) text(e *model.Element) string {
	s, ok := v.known(e, model.StringSchema).AsString()
	if !ok {
		e.Fail("%s is not a string", e)
	}
	return s
}
