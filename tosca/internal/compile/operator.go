package compile

import (
	"cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// The tests here are all two-valued: see [holds].

var orderings = map[string]classad.Op{
	"greater_than": classad.OpGreater, "greater_or_equal": classad.OpGreaterEqual,
	"less_than": classad.OpLess, "less_or_equal": classad.OpLessEqual,
}

func commonForm(a, b operand) model.Form { return cmp.Or(a.schema, b.schema).Form() }

func equal(a, b operand) *classad.Expr {
	switch commonForm(b, a) {
	case model.FormInteger, model.FormFloat, model.FormScalar, model.FormTimestamp:
		test := holds(classad.Binary(classad.OpEqual, a.expr, b.expr))
		if a.schema == nil {
			return allOf(not(classad.Call("isBoolean", a.expr)), test) // to ClassAds, true is 1
		}
		return test
	case model.FormString, model.FormBoolean:
		if value, ok := b.expr.Constant(); ok && !value.IsUndefined() {
			return holds(is(a.expr, b.expr))
		}
		return allOf(present(a.expr), holds(is(a.expr, b.expr)))
	}
	// ClassAds cannot compare lists or records, but equal values are written alike.
	return allOf(present(a.expr), present(b.expr),
		is(classad.Call("isString", a.expr), classad.Call("isString", b.expr)),
		is(classad.Call("string", a.expr), classad.Call("string", b.expr)))
}

func present(e *classad.Expr) *classad.Expr {
	return not(anyOf(classad.Call("isUndefined", e), classad.Call("isError", e)))
}

func ordered(op classad.Op, at *model.Element) test {
	return func(a, b operand) *classad.Expr {
		strings := func() *classad.Expr {
			return allOf(classad.Call("isString", a.expr), classad.Call("isString", b.expr),
				holds(classad.Binary(op, classad.Call("strcmp", a.expr, b.expr), num(0))))
		}
		numbers := holds(classad.Binary(op, a.expr, b.expr))
		switch commonForm(a, b) {
		case model.FormInteger, model.FormFloat, model.FormScalar, model.FormTimestamp:
			return numbers
		case model.FormString:
			return strings()
		case model.FormVersion:
			return holds(classad.Binary(op, compareVersions(a.expr, b.expr), num(0)))
		case model.FormUnknown:
			return classad.Conditional(classad.Call("isString", a.expr), strings(),
				classad.Conditional(classad.Call("isList", a.expr), holds(classad.Binary(op, compareVersions(a.expr, b.expr), num(0))), numbers))
		}
		at.Fail("values of type %s have no order", cmp.Or(a.schema, b.schema).Type.Name)
		return nil
	}
}

// compareVersions is negative if a is older, and undefined between different qualifiers.
func compareVersions(a, b *classad.Expr) *classad.Expr {
	const qualifier, build = 3, 4
	part := func(version *classad.Expr, i int) *classad.Expr {
		e := classad.Subscript(version, num(i))
		if value, ok := Constant(e); ok {
			return classad.Literal(value)
		}
		return e
	}
	difference := func(i int) *classad.Expr { return classad.Binary(classad.OpSubtract, part(a, i), part(b, i)) }
	result := classad.Conditional(is(part(a, qualifier), part(b, qualifier)), difference(build),
		classad.Conditional(is(part(a, qualifier), str("")), num(1),
			classad.Conditional(is(part(b, qualifier), str("")), num(-1), undefined)))
	for i := qualifier - 1; i >= 0; i-- {
		result = classad.Conditional(classad.Binary(classad.OpNotEqual, part(a, i), part(b, i)), difference(i), result)
	}
	return result
}

func (v *env) inRange(a operand, bounds *model.Element) *classad.Expr {
	ends, _ := v.operand(bounds).items()
	if len(ends) != 2 {
		bounds.Fail("in_range takes [lowest, highest], not %s", bounds)
	}
	low, high := a, a
	end := func(i int64) *classad.Expr { return classad.Subscript(a.expr, classad.Literal(classad.Int(i))) }
	switch a.schema.Form() {
	case model.FormRange:
		low, high = operand{expr: end(0), schema: model.IntegerSchema}, operand{expr: end(1), schema: model.IntegerSchema}
	case model.FormUnknown:
		if a.literal == nil {
			// The provider's value decides: a range is a list of two, and a version one of five.
			isRange := allOf(classad.Call("isList", a.expr), classad.Binary(classad.OpIs, classad.Call("size", a.expr), num(2)))
			low.expr, high.expr = classad.Conditional(isRange, end(0), a.expr), classad.Conditional(isRange, end(1), a.expr)
		}
	}
	test := v.compare(low, ends[0], ordered(classad.OpGreaterEqual, bounds))
	if ends[1].literal != nil && ends[1].literal.Text == "UNBOUNDED" {
		return test
	}
	return allOf(test, v.compare(high, ends[1], ordered(classad.OpLessEqual, bounds)))
}

func (v *env) validValues(a, list operand, at *model.Element) *classad.Expr {
	if list.literal != nil && !list.literal.IsList() {
		at.Fail("valid_values takes a list, not %s", list.literal)
	}
	return v.hasEntry(list, a)
}

// length counts the characters of a string, or the entries of a list or a map.
func length(o operand) operand {
	const continuationBytes = `[\x80-\xbf]`
	o = o.natural()
	count := classad.Call("size", entriesOf(o))
	characters := classad.Call("size", classad.Call("replaceAll", str(continuationBytes), o.expr, str("")))
	switch o.schema.Form() {
	case model.FormString:
		count = characters
	case model.FormUnknown:
		count = classad.Conditional(classad.Call("isString", o.expr), characters, count)
	}
	return operand{expr: count, schema: model.IntegerSchema}
}

// entriesOf is a list's items or a map's values.
func entriesOf(o operand) *classad.Expr {
	values := classad.Subscript(o.expr, str("Values"))
	switch o.schema.Form() {
	case model.FormMap, model.FormComplex:
		return values
	case model.FormUnknown:
		return classad.Conditional(classad.Call("isClassAd", o.expr), values, o.expr)
	}
	return o.expr
}

func keysOf(o operand) operand {
	return operand{expr: classad.Subscript(o.natural().expr, str("Keys")), schema: &model.Schema{Type: model.ListSchema.Type, Entry: model.StringSchema}}
}

func (v *env) hasEntry(collection, item operand) *classad.Expr {
	if entries, ok := collection.items(); ok {
		tests := make([]*classad.Expr, len(entries))
		for i, entry := range entries {
			tests[i] = v.compare(item, entry, equal)
		}
		return anyOf(tests...)
	}
	collection = collection.natural()
	entries := entriesOf(collection)
	return v.compare(operand{expr: entries, schema: collection.schema.Inside("")}, item, func(_, item operand) *classad.Expr {
		switch item.schema.Form() {
		case model.FormString, model.FormBoolean, model.FormInteger, model.FormFloat, model.FormScalar, model.FormTimestamp:
			return allOf(present(item.expr), among(item.expr, entries))
		}
		return allOf(classad.Call("isList", entries), present(item.expr),
			search(quoted(classad.Call("strcat", str(separator), item.expr, str(separator))), spelledOut(entries)))
	})
}

// hasEntries tests a collection for all the items of a list, or for any.
func (v *env) hasEntries(collection, list operand, all bool) *classad.Expr {
	if items, ok := list.items(); ok {
		tests := make([]*classad.Expr, len(items))
		for i, item := range items {
			tests[i] = v.hasEntry(collection, item)
		}
		if all {
			return allOf(append(tests, present(collection.natural().expr))...)
		}
		return anyOf(tests...)
	}
	// ClassAds have no loop over a list, so one becomes a pattern and the other its subject.
	have, want := entriesOf(collection.as(list.schema, v.reading)), list.natural().expr
	alternatives := classad.Call("replaceAll", str(`\\`+separator), quoted(classad.Call("join", str(separator), have)), str("|"))
	pattern := classad.Call("strcat", str(separator+"(?:"), alternatives, str(")"+separator))
	if all {
		pattern = classad.Call("strcat", str("^"+separator+"(?:(?:"), alternatives, str(")"+separator+`)*\z`))
	}
	return allOf(classad.Call("isList", have), classad.Call("isList", want), search(pattern, spelledOut(want)))
}

// separator stands between the items of a list that is searched as text.
const separator = "\x1f"

func spelledOut(list *classad.Expr) *classad.Expr {
	return classad.Conditional(is(classad.Call("size", list), num(0)), str(separator),
		classad.Call("strcat", str(separator), classad.Call("join", str(separator), list), str(separator)))
}

// quoted is a pattern that matches just this text.
func quoted(text *classad.Expr) *classad.Expr {
	e := classad.Call("replaceAll", str(`[^A-Za-z0-9]`), text, str(`\\0`))
	if value, ok := Constant(e); ok {
		return classad.Literal(value)
	}
	return e
}

func search(pattern, subject *classad.Expr) *classad.Expr {
	return holds(classad.Call("regexp", pattern, subject))
}

// occurs tests for b inside a, between two anchors: a substring, or a run of a list.
func occurs(before, after string) test {
	return func(a, b operand) *classad.Expr {
		subject, part, guard := a.expr, b.expr, "isString"
		if commonForm(a, b) == model.FormList {
			subject, part, guard = spelledOut(subject), spelledOut(part), "isList"
		}
		return allOf(classad.Call(guard, a.expr), classad.Call(guard, b.expr),
			search(classad.Call("strcat", str(before), quoted(part), str(after)), subject))
	}
}
