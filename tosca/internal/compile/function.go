package compile

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// An env is the place in which a value or a filter is written.
type env struct {
	*level
	node     *instance // the node that it is written on, if any
	relation *relation // the relationship that it is written on, if any
	self     subject   // what SELF means
	value    *operand  // what $value means
	reading  reading
	// reads collects the properties of the candidate that a filter reads.
	reads map[string]bool
	// member is the one whose filter it is, if any.
	member *member
}

// A function turns a call into an operand.
type function struct {
	least, most int
	apply       func(v *env, at *model.Element, args []*model.Element) operand
}

var functions map[string]function

// simpleFunctions are those of 1.x, which has no mark to tell a call from a map.
var simpleFunctions = []string{"get_input", "get_property", "get_attribute", "concat", "join", "token",
	"get_operation_output", "get_nodes_of_type", "get_artifact"}

func init() {
	binary := func(f func(v *env, at *model.Element, a, b operand) *classad.Expr) function {
		return function{2, 2, func(v *env, at *model.Element, args []*model.Element) operand {
			return boolean(f(v, at, v.operand(args[0]), v.operand(args[1])))
		}}
	}
	comparison := func(t test) function {
		return binary(func(v *env, _ *model.Element, a, b operand) *classad.Expr { return v.compare(a, b, t) })
	}
	entries := func(of func(operand) operand, all bool) function {
		return binary(func(v *env, _ *model.Element, a, b operand) *classad.Expr { return v.hasEntries(of(a), b, all) })
	}
	itself := func(o operand) operand { return o }
	functions = map[string]function{
		"get_input":            {1, model.Unbounded, (*env).getInput},
		"get_property":         {2, model.Unbounded, pathReader(false)},
		"get_attribute":        {2, model.Unbounded, pathReader(false)},
		"available_allocation": {2, model.Unbounded, pathReader(true)},
		"node_index":           {0, 0, (*env).nodeIndex},
		"relationship_index":   {0, 0, (*env).relationshipIndex},
		"value":                {0, model.Unbounded, (*env).ownValue},

		"and": logic(1, model.Unbounded, allOf),
		"or":  logic(1, model.Unbounded, anyOf),
		"not": logic(1, 1, func(terms ...*classad.Expr) *classad.Expr { return not(terms[0]) }),
		"xor": logic(2, 2, func(terms ...*classad.Expr) *classad.Expr { return isnt(terms[0], terms[1]) }),

		"equal":        comparison(equal),
		"has_prefix":   comparison(occurs("^", "")),
		"has_suffix":   comparison(occurs("", `\z`)),
		"contains":     comparison(occurs("", "")),
		"valid_values": binary(func(v *env, at *model.Element, a, b operand) *classad.Expr { return v.validValues(a, b, at) }),
		"matches": {2, 2, func(v *env, _ *model.Element, args []*model.Element) operand {
			return boolean(v.matches(v.operand(args[0]), args[1], false))
		}},
		"has_entry":       binary(func(v *env, _ *model.Element, a, b operand) *classad.Expr { return v.hasEntry(a, b) }),
		"has_key":         binary(func(v *env, _ *model.Element, a, b operand) *classad.Expr { return v.hasEntry(keysOf(a), b) }),
		"has_all_entries": entries(itself, true),
		"has_any_entry":   entries(itself, false),
		"has_all_keys":    entries(keysOf, true),
		"has_any_key":     entries(keysOf, false),

		"length":       {1, 1, func(v *env, _ *model.Element, args []*model.Element) operand { return length(v.operand(args[0])) }},
		"concat":       {1, model.Unbounded, (*env).concat},
		"join":         {1, 2, (*env).join},
		"token":        {3, 3, (*env).token},
		"union":        {1, model.Unbounded, (*env).union},
		"intersection": {1, model.Unbounded, (*env).intersection},

		"sum":        arithmetic(classad.OpAdd, 1, model.Unbounded, (*big.Rat).Add),
		"difference": arithmetic(classad.OpSubtract, 2, 2, (*big.Rat).Sub),
		"product":    arithmetic(classad.OpMultiply, 1, model.Unbounded, (*big.Rat).Mul),
		"quotient":   arithmetic(classad.OpDivide, 2, 2, (*big.Rat).Quo),
		"remainder":  arithmetic(classad.OpModulo, 2, 2, nil),
		"floor":      rounding("floor", 0),
		"ceil":       rounding("ceiling", 0),
		"round":      rounding("ceiling", -0.5), // a half goes down
	}
	for name, op := range orderings {
		functions[name] = binary(func(v *env, at *model.Element, a, b operand) *classad.Expr { return v.compare(a, b, ordered(op, at)) })
	}
}

var bareCall = regexp.MustCompile(`^\$[a-z_]+$`)

// callIn returns the function that e calls, or "".
func callIn(e *model.Element) (name string, args []*model.Element) {
	switch {
	case e.Source.Dialect == 0: // the value of an input
	case e.Source.Dialect != model.Tosca20:
		if len(e.Fields) == 1 && slices.Contains(simpleFunctions, e.Fields[0].Key.Text) {
			return e.Fields[0].Key.Text, e.Fields[0].Value.OneOrMany()
		}
	case e.IsScalar() && bareCall.MatchString(e.Text):
		return e.Text[1:], nil
	case e.IsMap():
		for _, f := range e.Fields {
			if name, ok := strings.CutPrefix(f.Key.Text, "$"); ok && name != "" && name[0] != '$' {
				if len(e.Fields) > 1 {
					f.Key.Fail("%s must be alone in its map; to join tests, use $and", f.Key)
				}
				return name, f.Value.OneOrMany()
			}
		}
	}
	return "", nil
}

func (v *env) operand(e *model.Element) operand {
	name, args := callIn(e)
	if name == "" {
		return operand{literal: e, env: v}
	}
	written := e.Text
	if e.IsMap() {
		written = e.Fields[0].Key.Text
	}
	f, ok := functions[name]
	if !ok {
		e.FailUnknown("the function %s is not known in matching", model.Plain(written))
	}
	if len(args) < f.least || len(args) > f.most {
		e.Fail("%s cannot take %d arguments", written, len(args))
	}
	var result operand
	v.nested(e, func() { result = f.apply(v, e, args) })
	if result.expr != nil {
		result.expr = fold(result.expr, e)
	}
	return result
}

// nested bounds the depth of values that are defined by other values.
func (v *env) nested(at *model.Element, f func()) {
	defer func() { v.depth-- }()
	if v.depth++; v.depth > model.MaxNesting {
		at.FailLimit("MaxNesting", model.MaxNesting, "values are each defined by the next")
	}
	f()
}

func boolean(e *classad.Expr) operand { return operand{expr: e, schema: model.BooleanSchema} }

// condition reads a boolean expression of 2.0.
func (v *env) condition(e *model.Element) *classad.Expr {
	o := v.operand(e)
	if o.literal != nil && !o.literal.IsScalar() {
		e.Fail("%s is not a condition: in TOSCA 2.0, write one function such as $and or $equal", e)
	}
	if o = o.as(model.BooleanSchema, asBound); o.schema.Form() != model.FormBoolean && o.schema.Form() != model.FormUnknown {
		e.Fail("%s is not a condition: its value is of type %s", e, o.schema.Type.Name)
	}
	switch o.expr.Op() {
	case classad.OpIs, classad.OpIsnt, classad.OpAnd, classad.OpOr, classad.OpNot:
		return o.expr
	}
	return holds(o.expr)
}

func logic(least, most int, join func(...*classad.Expr) *classad.Expr) function {
	return function{least, most, func(v *env, _ *model.Element, args []*model.Element) operand {
		terms := make([]*classad.Expr, len(args))
		for i, arg := range args {
			terms[i] = v.condition(arg)
		}
		return boolean(join(terms...))
	}}
}

func (v *env) nodeIndex(at *model.Element, _ []*model.Element) operand {
	if v.node == nil {
		at.Fail("$node_index has no meaning outside a node")
	}
	return operand{expr: num(v.node.index), schema: model.IntegerSchema}
}

func (v *env) relationshipIndex(at *model.Element, _ []*model.Element) operand {
	if v.relation == nil {
		at.Fail("$relationship_index has no meaning outside a requirement")
	}
	return operand{expr: num(v.relation.index), schema: model.IntegerSchema}
}

func (v *env) ownValue(at *model.Element, keys []*model.Element) operand {
	if v.value == nil {
		at.Fail("$value has no meaning outside a validation clause")
	}
	return v.descend(*v.value, keys)
}

// descend follows keys and indexes into a value.
func (v *env) descend(o operand, keys []*model.Element) operand {
	for _, key := range keys {
		index := v.known(key, nil)
		text, isText := index.AsString()
		if !isText {
			text = index.String()
		}
		// An entry with no declared type stays a literal, to take the type of what it is compared with.
		if entry := o.literal.Entry(text); entry != nil && o.schema.Inside(text).Form() == model.FormUnknown {
			o = o.env.operand(entry)
			continue
		}
		o = o.natural()
		if form := o.schema.Form(); isText || form == model.FormMap || form == model.FormComplex {
			index = classad.String(entryAttr(text))
		}
		o = operand{expr: classad.Subscript(o.expr, classad.Literal(index)), schema: o.schema.Inside(text)}
	}
	return o
}

func (v *env) concat(at *model.Element, args []*model.Element) operand {
	if first := v.operand(args[0]).natural(); first.schema.Form() == model.FormList || slices.ContainsFunc(args, (*model.Element).IsList) {
		return listOf(slices.Concat(v.lists(at, args)...), first.schema)
	}
	parts := make([]*classad.Expr, len(args))
	for i, arg := range args {
		parts[i] = v.operand(arg).as(model.StringSchema, asBound).expr
	}
	return operand{expr: classad.Call("strcat", parts...), schema: model.StringSchema}
}

func (v *env) join(_ *model.Element, args []*model.Element) operand {
	between := str("")
	if len(args) == 2 {
		between = v.operand(args[1]).as(model.StringSchema, asBound).expr
	}
	list := v.operand(args[0]).as(&model.Schema{Type: model.ListSchema.Type, Entry: model.StringSchema}, asBound)
	return operand{expr: classad.Call("join", between, list.expr), schema: model.StringSchema}
}

func (v *env) token(_ *model.Element, args []*model.Element) operand {
	var class strings.Builder
	for _, c := range []byte(v.text(args[1])) {
		class.WriteString(byteText(c))
	}
	pattern := str(fmt.Sprintf(`^(?:[^%[1]s]*[%[1]s]){%[2]d}([^%[1]s]*)`, &class, v.count(args[2])))
	subject := v.operand(args[0]).as(model.StringSchema, asBound).expr
	return operand{
		expr:   classad.Conditional(search(pattern, subject), classad.Call("regexps", pattern, subject, str(`\1`)), undefined),
		schema: model.StringSchema,
	}
}
