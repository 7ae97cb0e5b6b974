package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// idiomMistake checks a test of the subject's for forms that mean something else in
// ClassAds than in other languages, whatever the values are.
func idiomMistake(l leaf) *mistake {
	op, operands := l.expr.Op(), l.expr.Operands()
	switch {
	case isOrdering(op) && isOrdering(operands[0].Op()):
		to := classad.Binary(classad.OpAnd, operands[0], classad.Binary(op, operands[0].Operands()[1], operands[1]))
		return reworded(kindType, l, to, "Comparisons do not chain: the second sees only whether the first is true")
	case (op == classad.OpEqual || op == classad.OpNotEqual) && slices.ContainsFunc(operands, isUndefinedLiteral):
		strict := classad.OpIs
		if op == classad.OpNotEqual {
			strict = classad.OpIsnt
		}
		return reworded(kindUndefined, l, classad.Binary(strict, operands[0], operands[1]), op.String()+" undefined is always undefined")
	}
	return nil
}

// bareAlternative checks for other.Site == "a" || "b", where the leaf is "b".
func (p *probe) bareAlternative(l leaf) (m *mistake) {
	if l.home.IsZero() || l.expr.Op() != classad.OpLiteral {
		return nil
	}
	p.walk(p.Subject.Lookup(l.home), func(e *classad.Expr) bool {
		if e.Op() == classad.OpOr && e.Operands()[1] == l.expr && e.Operands()[0].Op() == classad.OpEqual {
			first := e.Operands()[0]
			to := e.WithOperands(first, first.WithOperands(first.Operands()[0], l.expr))
			m = reworded(kindType, l.at(e), to, "Each side of || needs a comparison of its own")
		}
		return m == nil
	})
	return m
}

// A rewording is another way to write a leaf, which its author may have meant.
type rewording struct {
	to        *classad.Expr
	kind, why string
}

// rewordings each return one for the leaves and values that they know, and else the zero one.
var rewordings = []func(p *probe, l leaf) rewording{
	(*probe).stringAsCondition, (*probe).listAsValue, (*probe).wrongListFunction, (*probe).missingIsNotUnequal,
	(*probe).wholeDivision, (*probe).versionsAsText, (*probe).functionMindsCase, (*probe).numberAsText,
}

// rewordingMistake finds a leaf that fails as it is written, and holds in the present pair as it was likely meant.
func (p *probe) rewordingMistake(l leaf) *mistake {
	if l.home.IsZero() {
		return p.shadowedInOther(l)
	}
	for _, reword := range rewordings {
		if r := reword(p, l); r.to != nil && p.holds(l.at(r.to)) {
			return reworded(r.kind, l, r.to, r.why)
		}
	}
	return nil
}

func reworded(kind string, l leaf, to *classad.Expr, why string) *mistake {
	return newMistake(kind, l.home, rewrite(l, l.expr, to, costMistake), "%s; write %s", why, quote(to))
}

// stringAsCondition is for other.HasDocker, where that is "true".
func (p *probe) stringAsCondition(l leaf) rewording {
	if !isReference(l.expr) {
		return rewording{}
	}
	text, _ := p.eval(l.in, l.expr).AsString()
	if v, ok := numberIn(text, ""); !ok || v.Kind() != classad.KindBool {
		return rewording{}
	}
	to := classad.Binary(classad.OpEqual, l.expr, classad.Literal(classad.String("true")))
	return rewording{to, kindType, quote(l.expr) + " is a string, where a condition is needed"}
}

// listAsValue is for other.Features == "avx".
func (p *probe) listAsValue(l leaf) rewording {
	op, operands := l.expr.Op(), l.expr.Operands()
	if op != classad.OpEqual && op != classad.OpNotEqual {
		return rewording{}
	}
	i := slices.IndexFunc(operands, func(e *classad.Expr) bool { return p.eval(l.in, e).Kind() == classad.KindList })
	if i < 0 {
		return rewording{}
	}
	to := classad.Call("member", operands[1-i], operands[i])
	if op == classad.OpNotEqual {
		to = classad.Unary(classad.OpNot, to)
	}
	return rewording{to, kindType, quote(operands[i]) + " is a list, and comparing one is error"}
}

// wrongListFunction is for member on a string of items, and stringListMember on a list.
func (p *probe) wrongListFunction(l leaf) rewording {
	args := l.expr.Operands()
	if l.expr.Op() != classad.OpCall || len(args) != 2 {
		return rewording{}
	}
	switch name := l.expr.Name().Key().String(); {
	case name == "member" && p.eval(l.in, args[1]).Kind() == classad.KindString:
		return rewording{classad.Call("stringListIMember", args...), kindType, quote(args[1]) + " is a string, and member needs a list"}
	case (name == "stringlistmember" || name == "stringlistimember") && p.eval(l.in, args[1]).Kind() == classad.KindList:
		return rewording{classad.Call("member", args...), kindType, quote(args[1]) + " is a list, and " + label(l.expr.Name()) + " needs a string"}
	}
	return rewording{}
}

// missingIsNotUnequal is for other.State != "down", where the other ad has no State.
func (p *probe) missingIsNotUnequal(l leaf) rewording {
	if l.expr.Op() != classad.OpNotEqual || !l.want {
		return rewording{}
	}
	ref, beside := l.expr.Operands()[0].Unwrap(), l.expr.Operands()[1]
	if !isReference(ref) || !p.othersDefine(ref.Name()) || p.eval(l.in, beside).IsUndefined() {
		return rewording{}
	}
	to := classad.Binary(classad.OpOr, classad.Call("isUndefined", ref), l.expr)
	return rewording{to, kindUndefined, "Where " + quote(ref) + " is missing, != is undefined and not true"}
}

// wholeDivision is for other.Free / other.Total > 0.5.
func (p *probe) wholeDivision(l leaf) rewording {
	if !isOrdering(l.expr.Op()) {
		return rewording{}
	}
	for _, operand := range l.expr.Operands() {
		if e := operand.Unwrap(); e.Op() == classad.OpDivide && p.eval(l.in, e).Kind() == classad.KindInt {
			exact := e.WithOperands(classad.Call("real", e.Operands()[0]), e.Operands()[1])
			return rewording{replace(l.expr, e, exact), kindType, quote(e) + " divides integers, and so drops the fraction"}
		}
	}
	return rewording{}
}

var (
	versionText  = regexp.MustCompile(`^[0-9]+(\.[0-9]+)+`)
	versionTests = map[classad.Op]string{
		classad.OpLess: "versionLT", classad.OpLessEqual: "versionLE", classad.OpGreater: "versionGT", classad.OpGreaterEqual: "versionGE",
	}
)

// versionsAsText is for other.Driver >= "9.1", where that is "10.2".
func (p *probe) versionsAsText(l leaf) rewording {
	if !isOrdering(l.expr.Op()) {
		return rewording{}
	}
	for _, operand := range l.expr.Operands() {
		if text, _ := p.eval(l.in, operand).AsString(); !versionText.MatchString(clip(text, maxValue)) {
			return rewording{}
		}
	}
	return rewording{classad.Call(versionTests[l.expr.Op()], l.expr.Operands()...), kindType, `Strings compare letter by letter, so "10.0" comes before "9.0"`}
}

// functionMindsCase is for regexp("^GPU", other.Name), where that is "gpu-7".
func (p *probe) functionMindsCase(l leaf) rewording {
	args := l.expr.Operands()
	if l.expr.Op() != classad.OpCall || len(args) != 2 || !l.want {
		return rewording{}
	}
	switch l.expr.Name().Key().String() {
	case "regexp":
		return rewording{classad.Call("regexp", args[0], args[1], classad.Literal(classad.String("i"))), kindCase, "regexp minds case"}
	case "stringlistmember":
		return rewording{classad.Call("stringListIMember", args...), kindCase, "stringListMember minds case"}
	}
	return rewording{}
}

// numberAsText is for member(other.Major, {"8", "9"}), where that is a number.
func (p *probe) numberAsText(l leaf) rewording {
	args := l.expr.Operands()
	if l.expr.Op() != classad.OpCall {
		return rewording{}
	}
	for _, arg := range args[:min(len(args), maxTerms)] {
		if isReference(arg) && p.eval(l.in, arg).Kind() == classad.KindInt {
			return rewording{replace(l.expr, arg, classad.Call("string", arg)), kindType, quote(arg) + " is a number, where a string is needed"}
		}
	}
	return rewording{}
}

// shadowedInOther checks a test of the other ad's that never looks at the subject, and would hold if it did.
func (p *probe) shadowedInOther(l leaf) *mistake {
	for _, ref := range p.mention(l.expr).refs {
		name := ref.Name()
		// A running job leaves its Request<R> in the slot.
		if ref.Op() != classad.OpReference || p.Subject.Lookup(name) == nil || strings.HasPrefix(name.Key().String(), "request") {
			continue
		}
		to := classad.Reference("TARGET", name.String())
		if l.in == p.theirs() && !p.reads(p.Side, l.in, l.expr) && p.holds(l.at(replace(l.expr, ref, to))) {
			return newMistake(kindShadowed, name, nil, "Both ads define %s, and in the %s's %s it is its own (%s); did it mean %s?",
				label(name), nouns[p.Side.Opposite()], quote(l.expr), showValue(p.eval(l.in, ref)), quote(to))
		}
	}
	return nil
}

func isOrdering(op classad.Op) bool { return isComparison(op) && !isEquality(op) }

func isUndefinedLiteral(e *classad.Expr) bool {
	v, ok := e.Unwrap().Constant()
	return ok && v.IsUndefined()
}
