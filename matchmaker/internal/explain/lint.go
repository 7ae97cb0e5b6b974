package explain

import (
	"cmp"
	"errors"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// maxMistakes is the most that are reported for one ad.
const maxMistakes = 100

// Lint returns the likely mistakes in the subject. There need be no others.
func Lint(c Case) []Finding {
	if c.isGangAd() {
		return nil
	}
	p := newProbe(c)
	var names []classad.Name
	for name := range c.Subject.All() {
		names = append(names, name)
	}
	mistakes := p.lint(names)
	if c.Subject.Lookup(pairing.Requirements) == nil {
		mistakes = append(p.missingRequirements(true), mistakes...)
	}
	findings := make([]Finding, len(mistakes))
	for i, m := range mistakes {
		findings[i] = m.Finding
	}
	return findings
}

// reachable returns the subject's attributes that its Requirements mentions, at any remove.
func (p *probe) reachable() []classad.Name {
	var names []classad.Name
	seen := map[classad.Key]bool{}
	add := func(name classad.Name) {
		if !seen[name.Key()] && p.Subject.Lookup(name) != nil {
			seen[name.Key()], names = true, append(names, name)
		}
	}
	add(pairing.Requirements)
	for done := 0; done < len(names); {
		done++
		p.walk(p.Subject.Lookup(names[done-1]), func(e *classad.Expr) bool {
			if isReference(e) {
				add(e.Name())
			}
			return true
		})
	}
	return names
}

var nobody = classad.New()

// lint checks some of the subject's attributes.
func (p *probe) lint(names []classad.Name) []mistake {
	var mistakes []mistake
	report := func(m *mistake) {
		if m != nil && !p.spent() && len(mistakes) < maxMistakes && !m.among(mistakes) {
			mistakes = append(mistakes, *m)
		}
	}
	for _, name := range names {
		if p.spent() {
			break
		}
		def := p.Subject.Lookup(name)
		p.bindAd(nobody)
		if v, constant := def.Constant(); constant && !name.Is(pairing.Requirements) {
			report(p.lintValue(name, v))
			continue
		}
		if m := p.cycle(name, leaf{expr: def, in: p.own()}); m != nil {
			report(m)
			continue
		}
		if m := p.unquotedValue(name, def); m != nil {
			report(m)
			continue
		}
		report(p.lintFallThrough(name, def))
		devices := p.deviceList(name)
		p.tests(def, name.Is(pairing.Requirements), func(e *classad.Expr, essential bool) {
			l := leaf{expr: e, in: p.own(), want: e.Op() != classad.OpIsnt, home: name}
			if essential {
				l.clause = &clause{expr: e}
			}
			m := p.lintLeaf(l)
			if m == nil && devices != nil {
				m = p.lintOnDevices(l, devices)
			}
			// An attribute that tests for a name is ready for it to be missing.
			guarded := m != nil && m.Kind == kindUnknownName && m.fix == nil && slices.ContainsFunc(p.mention(e).refs, func(ref *classad.Expr) bool {
				return p.optional(def, ref)
			})
			if !guarded {
				report(m)
			}
		})
	}
	return mistakes
}

// cycle checks the definition of one of the subject's attributes.
func (p *probe) cycle(name classad.Name, def leaf) *mistake {
	if _, constant := def.expr.Constant(); constant || name.IsZero() {
		return nil
	}
	p.eval(def.in, def.expr)
	if !errors.Is(p.pair.Evaluator.Err(), eval.ErrReferenceDepth) {
		return nil
	}
	return newMistake(kindCycle, name, nil, "%s leads to a cycle of references, and so is error", label(name))
}

// amounts are the attributes that must be numbers.
var amounts = classad.MustParse(`[RequestCpus = 0; RequestMemory = 0; RequestDisk = 0; RequestGPUs = 0; Cpus = 0; Memory = 0; Disk = 0; Rank = 0]`)

func (p *probe) lintValue(name classad.Name, v classad.Value) *mistake {
	text, isString := v.AsString()
	if isString && amounts.Lookup(name) != nil {
		var fix *edit
		if n, ok := numberIn(text, name.Key().String()); ok {
			fix = assign(name, classad.Literal(n), costMistake)
		}
		return newMistake(kindType, name, fix, "%s is a string (%s), where a number is needed", label(name), showValue(v))
	}
	if inner, doubled := unwrapQuotes(text); doubled && text[0] == '"' {
		to := classad.String(inner)
		return newMistake(kindDoubledQuotes, name, assign(name, classad.Literal(to), costMistake),
			"%s has quotes inside its quotes; write %s", showValue(v), showValue(to))
	}
	if wellKnown.Lookup(name) == nil && !p.othersDefine(name) {
		if meant := p.nearest(name, amounts); len(meant.String()) > len("Request") && p.Subject.Lookup(meant) == nil && !p.readsInRequirements(name) {
			return newMistake(kindUnknownName, name, p.rename(name, meant), "The ad lacks %s, and has %s; did you mean %s?", label(meant), label(name), label(meant))
		}
	}
	return nil
}

// readsInRequirements reports whether the subject's Requirements reads an attribute, as it would RequestTPUs.
func (p *probe) readsInRequirements(name classad.Name) bool {
	return slices.ContainsFunc(p.reachable(), name.Is)
}

// tests visits the parts of an expression that have no logic in them, and the
// comparisons inside those. An essential one must hold for the whole to.
func (p *probe) tests(e *classad.Expr, essential bool, visit func(e *classad.Expr, essential bool)) {
	if e = e.Unwrap(); p.spent() {
		return
	}
	op := e.Op()
	if op == classad.OpAnd || op == classad.OpOr || op == classad.OpNot || isConditional(e) {
		for _, operand := range e.Operands() {
			p.tests(operand, essential && op == classad.OpAnd, visit)
		}
		return
	}
	if op != classad.OpLiteral || essential {
		visit(e, essential)
	}
	p.walk(e, func(part *classad.Expr) bool {
		if part != e && isComparison(part.Op()) {
			p.tests(part, false, visit)
			return false
		}
		return true
	})
}

// lintLeaf returns a mistake in a leaf's names, or one in its values that no pair gets past.
func (p *probe) lintLeaf(l leaf) *mistake {
	p.bindAd(nobody)
	checkValues := isComparison(l.expr.Op()) || l.essential()
	var inValues *mistake
	if checkValues {
		inValues = p.valueMistake(l)
	}
	for row := 0; row < len(p.Others) && !p.spent(); row++ {
		p.bind(row)
		v := p.eval(l.in, l.expr)
		if truth, ok := v.AsBool(); !checkValues || ok && (truth == l.want && l.expr.Op() != classad.OpNotEqual || !isEquality(l.expr.Op())) {
			inValues = nil
			break
		}
		if inValues == nil && !v.IsUndefined() {
			inValues = p.valueMistake(l)
		}
	}
	return cmp.Or(p.nameMistake(l), inValues)
}

func isEquality(op classad.Op) bool { return classad.OpIs <= op && op <= classad.OpNotEqual }
