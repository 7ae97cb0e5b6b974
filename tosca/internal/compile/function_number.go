package compile

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// arithmetic is exact where every argument is known before matching.
func arithmetic(op classad.Op, least, most int, exactly func(z, x, y *big.Rat) *big.Rat) function {
	return function{least, most, func(v *env, at *model.Element, args []*model.Element) operand {
		operands := make([]operand, len(args))
		unit := model.FloatSchema
		for i, arg := range args {
			if operands[i] = v.operand(arg); operands[i].schema.Form() == model.FormScalar {
				unit = operands[i].schema
			}
		}
		var result *classad.Expr
		for i, o := range operands {
			if o.literal != nil && model.ParseNumber(o.literal.Text) != nil {
				o = o.as(model.FloatSchema, asBound)
			} else if o.literal != nil && unit == model.FloatSchema {
				unit = v.unitOf(o.literal)
			}
			if o = o.as(unit, asBound); o.schema != nil && !o.schema.IsAmount() {
				args[i].Fail("%s is not a number", args[i])
			}
			x, y := exactValue(result), exactValue(o.expr)
			switch {
			case i == 0:
				result = o.expr
			case y != nil && y.Sign() == 0 && (op == classad.OpDivide || op == classad.OpModulo):
				at.Fail("division by zero")
			case x != nil && y != nil && exactly != nil:
				result = classad.Literal(model.NumberValue(exactly(x, x, y)))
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
func (v *env) unitOf(e *model.Element) *model.Schema {
	for _, d := range slices.Concat(v.template.Known(model.DataKind), model.ScalarUnits) {
		if d.ParseScalar(e.Text, false) != nil {
			return &model.Schema{Type: d}
		}
	}
	return model.FloatSchema
}

// exactValue returns the decimal that a constant number was written as, or nil.
func exactValue(e *classad.Expr) *big.Rat {
	value, _ := e.Constant()
	if n, ok := value.AsInt(); ok {
		return big.NewRat(n, 1)
	}
	if f, ok := value.AsNumber(); ok {
		return model.ParseNumber(fmt.Sprint(f))
	}
	return nil
}

func rounding(name string, offset float64) function {
	return function{1, 1, func(v *env, _ *model.Element, args []*model.Element) operand {
		x := v.operand(args[0]).as(model.FloatSchema, asBound).expr
		if offset != 0 {
			x = classad.Binary(classad.OpAdd, x, classad.Literal(classad.Real(offset)))
		}
		return operand{expr: classad.Call(name, x), schema: model.IntegerSchema}
	}}
}
