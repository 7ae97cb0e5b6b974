package tosca

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// arithmetic is exact where every argument is known before matching.
func arithmetic(op classad.Op, least, most int, exactly func(z, x, y *big.Rat) *big.Rat) function {
	return function{least, most, func(v *env, at *element, args []*element) operand {
		operands := make([]operand, len(args))
		unit := floatSchema
		for i, arg := range args {
			if operands[i] = v.operand(arg); operands[i].schema.form() == formScalar {
				unit = operands[i].schema
			}
		}
		var result *classad.Expr
		for i, o := range operands {
			if o.literal != nil && parseNumber(o.literal.text) != nil {
				o = o.as(floatSchema, asBound)
			} else if o.literal != nil && unit == floatSchema {
				unit = v.unitOf(o.literal)
			}
			if o = o.as(unit, asBound); o.schema != nil && !o.schema.isAmount() {
				args[i].fail("%s is not a number", args[i])
			}
			x, y := exactValue(result), exactValue(o.expr)
			switch {
			case i == 0:
				result = o.expr
			case y != nil && y.Sign() == 0 && (op == classad.OpDivide || op == classad.OpModulo):
				at.fail("division by zero")
			case x != nil && y != nil && exactly != nil:
				result = classad.Literal(numberValue(exactly(x, x, y)))
			case op == classad.OpDivide:
				result = classad.Binary(op, classad.Call("real", result), o.expr)
			default:
				result = classad.Binary(op, result, o.expr)
			}
		}
		return operand{expr: result, schema: unit}
	}}
}

// unitOf returns the scalar type that has the unit of a literal.
func (v *env) unitOf(e *element) *schema {
	for _, d := range slices.Concat(v.template.known(dataKind), scalarUnits) {
		if d.parseScalar(e.text, false) != nil {
			return &schema{typ: d}
		}
	}
	return floatSchema
}

// exactValue returns the decimal that a constant number was written as, or nil.
func exactValue(e *classad.Expr) *big.Rat {
	value, _ := e.Constant()
	if n, ok := value.AsInt(); ok {
		return big.NewRat(n, 1)
	}
	if f, ok := value.AsNumber(); ok {
		return parseNumber(fmt.Sprint(f))
	}
	return nil
}

func rounding(name string, offset float64) function {
	return function{1, 1, func(v *env, _ *element, args []*element) operand {
		x := v.operand(args[0]).as(floatSchema, asBound).expr
		if offset != 0 {
			x = classad.Binary(classad.OpAdd, x, classad.Literal(classad.Real(offset)))
		}
		return operand{expr: classad.Call(name, x), schema: integerSchema}
	}}
}
