package explain

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// valueMistake checks the values that a leaf compares.
func (p *probe) valueMistake(l leaf) *mistake {
	operands := l.expr.Operands()
	if l.expr.Op() == classad.OpCall {
		for _, argument := range operands[:min(len(operands), maxTerms)] {
			// A literal may well be a pattern or a delimiter.
			if argument = argument.Unwrap(); isReference(argument) {
				if m := p.operandMistake(l, argument, p.eval(l.in, argument), classad.Undefined()); m != nil {
					return m
				}
			}
		}
	}
	if !isComparison(l.expr.Op()) {
		return p.quotedCondition(l)
	}
	values := [2]classad.Value{p.eval(l.in, operands[0]), p.eval(l.in, operands[1])}
	for i, v := range values {
		if m := p.operandMistake(l, operands[i].Unwrap(), v, values[1-i]); m != nil {
			return m
		}
	}
	if !values[0].IsError() && !values[1].IsError() {
		return nil
	}
	if left := operands[0]; left.Op() == classad.OpNot && !l.home.IsZero() && p.eval(l.in, left.Operands()[0]).Kind() == classad.KindString {
		to := classad.Unary(classad.OpNot, l.expr.WithOperands(left.Operands()[0], operands[1]))
		return newMistake(kindType, l.home, rewrite(l, l.expr, to, costMistake), "! applies only to %s, which is a string; write %s", quote(left.Operands()[0]), quote(to))
	}
	return p.quotedNumber(l)
}

// quotedNumber checks for Hours * 60, where Hours = "3".
func (p *probe) quotedNumber(l leaf) (m *mistake) {
	p.walk(l.expr, func(e *classad.Expr) bool {
		for _, operand := range e.Operands() {
			if operand = operand.Unwrap(); m != nil || !isArithmetic(e.Op()) || !isReference(operand) {
				continue
			}
			v := p.eval(l.in, operand)
			text, _ := v.AsString()
			if n, ok := numberIn(text, operand.Name().Key().String()); ok {
				if change := p.changer(l, operand); change != nil {
					m = newMistake(kindType, operand.Name(), change(classad.Literal(n), costMistake),
						"%s is a string (%s), where a number is needed", label(operand.Name()), showValue(v))
				}
			}
		}
		return m == nil && !p.spent()
	})
	return m
}

// quotedCondition checks for Requirements = "Memory > 1024".
func (p *probe) quotedCondition(l leaf) *mistake {
	if op := l.expr.Op(); op != classad.OpLiteral && !isReference(l.expr) {
		return nil
	}
	text, ok := p.eval(l.in, l.expr).AsString()
	if !ok {
		return nil
	}
	change := p.changer(l, l.expr)
	if change == nil {
		return nil
	}
	if m := p.bareAlternative(l); m != nil {
		return m
	}
	holder := l.home
	if isReference(l.expr) {
		holder = l.expr.Name()
	}
	var fix *edit
	if p.budget -= 20 * len(text); !p.spent() {
		if e, err := classad.ParseExpr(text); err == nil {
			fix = change(e, costMistake)
		}
	}
	return newMistake(kindType, l.home, fix, "%s has the string %s, where a condition is needed; remove the quotes", label(holder), showValue(classad.String(text)))
}

// operandMistake checks one operand, whose value is v, against the value beside it.
func (p *probe) operandMistake(l leaf, operand *classad.Expr, v, beside classad.Value) *mistake {
	if m := p.unitMistake(l, operand, v, beside); m != nil {
		return m
	}
	op := l.expr.Op()
	text, isString := v.AsString()
	_, besideNumber := beside.AsNumber()
	strict := op == classad.OpIs && l.want || op == classad.OpIsnt && !l.want
	unwrapped, doubled := unwrapQuotes(text)
	besideText, _ := beside.AsString()
	mixed := isString && besideNumber
	cased := strict && isString && text != besideText && len(text) <= maxClause && strings.EqualFold(text, besideText)
	rounded := strict && v.Kind() != beside.Kind() && classad.OpEqual.Apply(v, beside).IsTrue()
	if !doubled && !mixed && !cased && !rounded {
		return nil
	}
	change := p.changer(l, operand)
	switch {
	case mixed:
		return p.mixedTypes(l, operand, text, beside, change)
	case change == nil:
		return nil
	case doubled:
		to := classad.String(unwrapped)
		return newMistake(kindDoubledQuotes, l.home, change(classad.Literal(to), costMistake),
			"%s has quotes inside its quotes; write %s", showValue(v), showValue(to))
	}
	fix := change(classad.Literal(beside), costMistake)
	if cased {
		return newMistake(kindCase, l.home, fix, "%v minds case, so %s is not %s; == does not", op, showValue(v), showValue(beside))
	}
	return newMistake(kindType, l.home, fix, "%v minds types, so %s is not %s; == does not", op, showValue(v), showValue(beside))
}

func (p *probe) mixedTypes(l leaf, operand *classad.Expr, text string, beside classad.Value, change changer) *mistake {
	var fix *edit
	switch v, ok := numberIn(text, p.mention(l.expr).topic); {
	case ok && change != nil:
		fix = change(classad.Literal(v), costMistake)
	case change == nil && l.home.IsZero():
		for _, e := range l.expr.Operands() {
			if change := p.changer(l, e.Unwrap()); change != nil {
				fix = change(classad.Literal(classad.String(beside.String())), costMistake)
			}
		}
	case ok:
		fix = rewrite(l, operand, classad.Call("real", operand), costMistake)
	}
	result := "error"
	if op := l.expr.Op(); op == classad.OpIs || op == classad.OpIsnt {
		result = "never the same"
	}
	what := "number"
	if beside.Kind() == classad.KindBool {
		what = "boolean"
	}
	m := newMistake(kindType, l.home, fix, "%s compares a string (%s) with a %s (%s), which is %s",
		quote(l.expr), showValue(classad.String(text)), what, showValue(beside), result)
	m.mixed = true
	return m
}

func unwrapQuotes(text string) (string, bool) {
	if last := len(text) - 1; last > 1 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') && last < maxClause &&
		!strings.Contains(text[1:last], text[:1]) {
		return text[1:last], true
	}
	return text, false
}

var withUnit = regexp.MustCompile(`^(?i)([0-9]{1,6}) ?([MGT])i?B?$`)

// numberIn reads a string as the number or boolean that it spells. A size is
// put in the unit that HTCondor has for the topic: MiB of memory, or KiB of disk.
func numberIn(text, topic string) (classad.Value, bool) {
	if len(text) > maxValue {
		return classad.Value{}, false
	}
	if size := withUnit.FindStringSubmatch(text); size != nil && (strings.Contains(topic, "memory") || strings.Contains(topic, "disk")) {
		n, _ := strconv.ParseInt(size[1], 10, 64) // the pattern allows only what parses
		if n <<= 10 * strings.Index("MGT", strings.ToUpper(size[2])); !strings.Contains(topic, "memory") {
			n <<= 10
		}
		return classad.Int(n), true
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return classad.Int(n), true
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return classad.Real(f), true
	}
	truth := strings.EqualFold(text, "true")
	return classad.Bool(truth), truth || strings.EqualFold(text, "false")
}
