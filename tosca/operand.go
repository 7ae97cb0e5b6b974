package tosca

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// An operand is a TOSCA value on its way to being a ClassAd expression. A literal
// has no expression until it meets the property whose type it takes.
type operand struct {
	expr   *classad.Expr
	schema *schema
	// hints are the types that a property of unknown type has elsewhere.
	hints []*schema

	literal *element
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
func (o operand) as(want *schema, how reading) operand {
	if o.literal == nil {
		if want != nil && want.typ == lowerCaseType && o.schema.form() == formString && o.schema.typ != lowerCaseType && how != asValue {
			o.expr = classad.Call("toLower", o.expr)
		}
		return o
	}
	if want.form() == formUnknown {
		if want = o.schema; want.form() == formUnknown {
			want = naturalSchema(o.literal)
		}
	}
	return operand{expr: o.env.convert(o.literal, want, how), schema: want}
}

// natural is as, where nothing gives a literal a type.
func (o operand) natural() operand { return o.as(nil, asBound) }

func naturalSchema(e *element) *schema {
	switch {
	case e.isList():
		return listSchema
	case e.isMap():
		return mapSchema
	case e.tag == "!!bool":
		return booleanSchema
	case e.tag == "!!int" && parseNumber(e.text) != nil:
		return integerSchema
	case e.tag == "!!float" && !strings.Contains(e.text, "_"):
		return floatSchema
	}
	return stringSchema
}

func (v *env) convert(e *element, s *schema, how reading) *classad.Expr {
	switch form := s.form(); {
	case e.isNull():
		return undefined
	case form == formRange && len(e.items) == 2, form == formList && e.isList():
		items := make([]*classad.Expr, len(e.items))
		for i, item := range e.items {
			if form == formRange && item.text == "UNBOUNDED" {
				items[i] = classad.Literal(classad.Int(math.MaxInt64))
			} else {
				items[i] = v.operand(item).as(s.inside(""), how).expr
			}
		}
		return fold(classad.ListExpr(items...), e)
	case (form == formMap || form == formComplex) && e.isMap():
		return v.convertMap(e, s, how)
	case e.isScalar():
		if value, ok := v.parse(e, s, how); ok {
			return classad.Literal(value)
		}
	}
	if s.form() == formScalar {
		units := make([]string, 0, len(s.typ.units))
		for unit := range s.typ.units {
			units = append(units, unit)
		}
		slices.Sort(units)
		e.fail("%s is not a %s: write a number, a space and one of %s", e, s.typ.name, strings.Join(units, ", "))
	}
	e.fail("%s is not of type %s", e, strings.Replace(s.typ.name, lowerCaseType.name, stringType.name, 1))
	return nil
}

// convertMap gives [Keys = {...}; Values = {...}; 'key:k' = v...], in order of key.
func (v *env) convertMap(e *element, s *schema, how reading) *classad.Expr {
	entries := map[string]*classad.Expr{}
	var keys []string
	add := func(key string, value *element) {
		if entries[key] == nil && value != nil {
			entries[key], keys = v.operand(value).as(s.inside(key), how).expr, append(keys, key)
		}
	}
	for _, f := range e.fields {
		add(literalText(f.key), f.value)
	}
	for _, name := range s.typ.properties.names {
		if fallback := s.typ.properties.get(name).fallback; fallback != nil {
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
func literalText(e *element) string {
	if e.file.dialect == tosca20 && strings.HasPrefix(e.text, "$$") {
		return e.text[1:]
	}
	return e.text
}

func (v *env) parse(e *element, s *schema, how reading) (classad.Value, bool) {
	switch s.form() {
	case formString:
		if s.typ == lowerCaseType && e.file.dialect != tosca20 {
			return classad.String(strings.ToLower(e.text)), true
		}
		return classad.String(literalText(e)), true
	case formBoolean:
		b, ok := parseBool(e.text)
		return classad.Bool(b), ok
	case formVersion:
		return parseVersion(e.text)
	case formTimestamp:
		return parseTimestamp(e.text)
	case formInteger, formFloat:
		anyNumber := s.form() == formFloat || how != asValue
		if r := parseNumber(e.text); r != nil {
			return numberValue(r), anyNumber || r.IsInt()
		}
		f, ok := infinities[strings.ToLower(e.text)]
		return classad.Real(f), ok && anyNumber
	case formScalar:
		if r := s.typ.parseScalar(e.text, e.file.dialect == tosca20); r != nil {
			return numberValue(r), true
		}
		r := parseNumber(e.text)
		if r == nil || how == asValue || how == asPossibility {
			break
		}
		if how == asDraftBound && s.typ.is(sizeType.name) {
			return numberValue(new(big.Rat).Mul(r, sizeType.units["gb"])), true
		}
		v.warnings.add(e.Position, "%s has no unit, so it is taken in the base unit of %s", e, s.typ.name)
		return numberValue(r), true
	}
	return classad.Undefined(), false
}

// fold replaces an expression that reads no ad by its value, and bounds what functions build.
func fold(e *classad.Expr, at *element) *classad.Expr {
	if value, ok := constant(e); ok {
		e = classad.Literal(value)
	}
	if len(e.String()) > MaxValueBytes {
		at.failLimit("MaxValueBytes", MaxValueBytes, "bytes in one value")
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
	case b.literal == nil || a.schema.form() != formUnknown:
		return t(a.as(b.schema, v.reading), b.as(a.schema, v.reading))
	}
	possible := slices.Concat([]*schema{cmp.Or(b.schema, naturalSchema(b.literal))}, a.hints)
	if b.literal.isScalar() {
		possible = append(possible, stringSchema, versionSchema, timestampSchema)
		for _, d := range slices.Concat(scalarUnits, v.template.known(dataKind)) {
			if d.form == formScalar {
				possible = append(possible, &schema{typ: d})
			}
		}
	}
	var tests []*classad.Expr
	var firstFault *Error
	for _, s := range possible {
		fault := try(func() {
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
	if o.literal.isList() {
		for _, e := range o.literal.items {
			item := o.env.operand(e)
			item.schema = cmp.Or(item.schema, o.schema.inside(""))
			items = append(items, item)
		}
		return items, true
	}
	value, _ := constant(o.natural().expr)
	values, ok := value.AsList()
	for _, item := range values {
		items = append(items, operand{expr: classad.Literal(item), schema: o.schema.inside("")})
	}
	return items, ok
}

// known returns the value of something that must not depend on a binding.
func (v *env) known(e *element, s *schema) classad.Value {
	value, ok := constant(v.operand(e).as(s, asValue).expr)
	if !ok {
		e.failUnknown("%s must be known before matching", e)
	}
	return value
}

func (v *env) count(e *element) int {
	n, ok := v.known(e, integerSchema).AsInt()
	if !ok || n < 0 {
		e.fail("%s is not a whole number from 0 up", e)
	}
	return int(n)
}

func (v *env) text(e *element) string {
	s, ok := v.known(e, stringSchema).AsString()
	if !ok {
		e.fail("%s is not a string", e)
	}
	return s
}
