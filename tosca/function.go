package tosca

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// An env is the place in which a value or a filter is written.
type env struct {
	*level
	node    *instance // the node that it is written on, if any
	self    subject   // what SELF means
	value   *operand  // what $value means
	reading reading
	// reads collects the properties of the candidate that a filter reads.
	reads map[string]bool
}

// A function turns a call into an operand.
type function struct {
	least, most int
	apply       func(v *env, at *element, args []*element) operand
}

var functions map[string]function

// simpleFunctions are those of 1.x, which has no mark to tell a call from a map.
var simpleFunctions = []string{"get_input", "get_property", "get_attribute", "concat", "join", "token",
	"get_operation_output", "get_nodes_of_type", "get_artifact"}

func init() {
	binary := func(f func(v *env, at *element, a, b operand) *classad.Expr) function {
		return function{2, 2, func(v *env, at *element, args []*element) operand {
			return boolean(f(v, at, v.operand(args[0]), v.operand(args[1])))
		}}
	}
	comparison := func(t test) function {
		return binary(func(v *env, _ *element, a, b operand) *classad.Expr { return v.compare(a, b, t) })
	}
	entries := func(of func(operand) operand, all bool) function {
		return binary(func(v *env, _ *element, a, b operand) *classad.Expr { return v.hasEntries(of(a), b, all) })
	}
	itself := func(o operand) operand { return o }
	functions = map[string]function{
		"get_input":            {1, unbounded, (*env).getInput},
		"get_property":         {2, unbounded, pathReader(false)},
		"get_attribute":        {2, unbounded, pathReader(false)},
		"available_allocation": {2, unbounded, pathReader(true)},
		"node_index":           {0, 0, (*env).nodeIndex},
		"value":                {0, unbounded, (*env).ownValue},

		"and": logic(1, unbounded, allOf),
		"or":  logic(1, unbounded, anyOf),
		"not": logic(1, 1, func(terms ...*classad.Expr) *classad.Expr { return not(terms[0]) }),
		"xor": logic(2, 2, func(terms ...*classad.Expr) *classad.Expr { return isnt(terms[0], terms[1]) }),

		"equal":        comparison(equal),
		"has_prefix":   comparison(occurs("^", "")),
		"has_suffix":   comparison(occurs("", `\z`)),
		"contains":     comparison(occurs("", "")),
		"valid_values": binary(func(v *env, at *element, a, b operand) *classad.Expr { return v.validValues(a, b, at) }),
		"matches": {2, 2, func(v *env, _ *element, args []*element) operand {
			return boolean(v.matches(v.operand(args[0]), args[1], false))
		}},
		"has_entry":       binary(func(v *env, _ *element, a, b operand) *classad.Expr { return v.hasEntry(a, b) }),
		"has_key":         binary(func(v *env, _ *element, a, b operand) *classad.Expr { return v.hasEntry(keysOf(a), b) }),
		"has_all_entries": entries(itself, true),
		"has_any_entry":   entries(itself, false),
		"has_all_keys":    entries(keysOf, true),
		"has_any_key":     entries(keysOf, false),

		"length":       {1, 1, func(v *env, _ *element, args []*element) operand { return length(v.operand(args[0])) }},
		"concat":       {1, unbounded, (*env).concat},
		"join":         {1, 2, (*env).join},
		"token":        {3, 3, (*env).token},
		"union":        {1, unbounded, (*env).union},
		"intersection": {1, unbounded, (*env).intersection},

		"sum":        arithmetic(classad.OpAdd, 1, unbounded, (*big.Rat).Add),
		"difference": arithmetic(classad.OpSubtract, 2, 2, (*big.Rat).Sub),
		"product":    arithmetic(classad.OpMultiply, 1, unbounded, (*big.Rat).Mul),
		"quotient":   arithmetic(classad.OpDivide, 2, 2, (*big.Rat).Quo),
		"remainder":  arithmetic(classad.OpModulo, 2, 2, nil),
		"floor":      rounding("floor", 0),
		"ceil":       rounding("ceiling", 0),
		"round":      rounding("ceiling", -0.5), // a half goes down
	}
	for name, op := range orderings {
		functions[name] = binary(func(v *env, at *element, a, b operand) *classad.Expr { return v.compare(a, b, ordered(op, at)) })
	}
}

var bareCall = regexp.MustCompile(`^\$[a-z_]+$`)

// callIn returns the function that e calls, or "".
func callIn(e *element) (name string, args []*element) {
	switch {
	case e.file.dialect == 0: // the value of an input
	case e.file.dialect != tosca20:
		if len(e.fields) == 1 && slices.Contains(simpleFunctions, e.fields[0].key.text) {
			return e.fields[0].key.text, e.fields[0].value.oneOrMany()
		}
	case e.isScalar() && bareCall.MatchString(e.text):
		return e.text[1:], nil
	case e.isMap():
		for _, f := range e.fields {
			if name, ok := strings.CutPrefix(f.key.text, "$"); ok && name != "" && name[0] != '$' {
				if len(e.fields) > 1 {
					f.key.fail("%s must be alone in its map; to join tests, use $and", f.key)
				}
				return name, f.value.oneOrMany()
			}
		}
	}
	return "", nil
}

func (v *env) operand(e *element) operand {
	name, args := callIn(e)
	if name == "" {
		return operand{literal: e, env: v}
	}
	written := e.text
	if e.isMap() {
		written = e.fields[0].key.text
	}
	f, ok := functions[name]
	if !ok {
		e.failUnknown("the function %s is not known in matching", plain(written))
	}
	if len(args) < f.least || len(args) > f.most {
		e.fail("%s cannot take %d arguments", written, len(args))
	}
	var result operand
	v.nested(e, func() { result = f.apply(v, e, args) })
	if result.expr != nil {
		result.expr = fold(result.expr, e)
	}
	return result
}

// nested bounds the depth of values that are defined by other values.
func (v *env) nested(at *element, f func()) {
	defer func() { v.depth-- }()
	if v.depth++; v.depth > MaxNesting {
		at.failLimit("MaxNesting", MaxNesting, "values are each defined by the next")
	}
	f()
}

func boolean(e *classad.Expr) operand { return operand{expr: e, schema: booleanSchema} }

// condition reads a boolean expression of 2.0.
func (v *env) condition(e *element) *classad.Expr {
	o := v.operand(e)
	if o.literal != nil && !o.literal.isScalar() {
		e.fail("%s is not a condition: in TOSCA 2.0, write one function such as $and or $equal", e)
	}
	if o = o.as(booleanSchema, asBound); o.schema.form() != formBoolean && o.schema.form() != formUnknown {
		e.fail("%s is not a condition: its value is of type %s", e, o.schema.typ.name)
	}
	switch o.expr.Op() {
	case classad.OpIs, classad.OpIsnt, classad.OpAnd, classad.OpOr, classad.OpNot:
		return o.expr
	}
	return holds(o.expr)
}

func logic(least, most int, join func(...*classad.Expr) *classad.Expr) function {
	return function{least, most, func(v *env, _ *element, args []*element) operand {
		terms := make([]*classad.Expr, len(args))
		for i, arg := range args {
			terms[i] = v.condition(arg)
		}
		return boolean(join(terms...))
	}}
}

func (v *env) nodeIndex(at *element, _ []*element) operand {
	if v.node == nil {
		at.fail("$node_index has no meaning outside a node")
	}
	return operand{expr: num(v.node.index), schema: integerSchema}
}

func (v *env) ownValue(at *element, keys []*element) operand {
	if v.value == nil {
		at.fail("$value has no meaning outside a validation clause")
	}
	return v.descend(*v.value, keys)
}

// descend follows keys and indexes into a value.
func (v *env) descend(o operand, keys []*element) operand {
	for _, key := range keys {
		index := v.known(key, nil)
		text, isText := index.AsString()
		if !isText {
			text = index.String()
		}
		// An entry with no declared type stays a literal, to take the type of what it is compared with.
		if entry := o.literal.entry(text); entry != nil && o.schema.inside(text).form() == formUnknown {
			o = o.env.operand(entry)
			continue
		}
		o = o.natural()
		if form := o.schema.form(); isText || form == formMap || form == formComplex {
			index = classad.String(entryAttr(text))
		}
		o = operand{expr: classad.Subscript(o.expr, classad.Literal(index)), schema: o.schema.inside(text)}
	}
	return o
}

func (v *env) concat(at *element, args []*element) operand {
	if first := v.operand(args[0]).natural(); first.schema.form() == formList || slices.ContainsFunc(args, (*element).isList) {
		return listOf(slices.Concat(v.lists(at, args)...), first.schema)
	}
	parts := make([]*classad.Expr, len(args))
	for i, arg := range args {
		parts[i] = v.operand(arg).as(stringSchema, asBound).expr
	}
	return operand{expr: classad.Call("strcat", parts...), schema: stringSchema}
}

func (v *env) join(_ *element, args []*element) operand {
	between := str("")
	if len(args) == 2 {
		between = v.operand(args[1]).as(stringSchema, asBound).expr
	}
	list := v.operand(args[0]).as(&schema{typ: listSchema.typ, entry: stringSchema}, asBound)
	return operand{expr: classad.Call("join", between, list.expr), schema: stringSchema}
}

func (v *env) token(_ *element, args []*element) operand {
	var class strings.Builder
	for _, c := range []byte(v.text(args[1])) {
		class.WriteString(byteText(c))
	}
	pattern := str(fmt.Sprintf(`^(?:[^%[1]s]*[%[1]s]){%[2]d}([^%[1]s]*)`, &class, v.count(args[2])))
	subject := v.operand(args[0]).as(stringSchema, asBound).expr
	return operand{
		expr:   classad.Conditional(search(pattern, subject), classad.Call("regexps", pattern, subject, str(`\1`)), undefined),
		schema: stringSchema,
	}
}
