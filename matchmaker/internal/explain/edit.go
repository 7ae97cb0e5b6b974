package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
)

// An edit's cost says how far it strays from what the user meant. That of a new
// value is raised by up to 1, by how far the value moves.
const (
	costMistake = 1
	costReorder = 1.5
	costAdd     = 2
	costValue   = 3
	costRemove  = 5
	// costIdentity is so high that another owner is suggested only if nothing else helps.
	costIdentity = 100
)

// An edit changes one attribute of the subject.
type edit struct {
	attribute classad.Name
	// old is the part of the definition that is replaced, or nil for all of it.
	// If to is nil, the part is a clause that is dropped.
	old, to *classad.Expr
	summary string
	// from follows the summary, and gives the value that the edit replaces. It may be empty.
	from string
	cost float64
	// mends says that it gives a string the spelling that was likely meant.
	mends bool
	// typo, if set, is a reference that meant replaces in the rest of the definition too.
	typo, meant *classad.Expr
}

func assign(attribute classad.Name, to *classad.Expr, cost float64) *edit {
	return &edit{attribute: attribute, to: to, cost: cost, summary: fmt.Sprintf("set %s = %s", label(attribute), show(to, maxQuoted))}
}

// rename gives the value of a misspelt attribute to the right one.
func (p *probe) rename(typo, meant classad.Name) *edit {
	return assign(meant, p.Subject.Lookup(typo), costMistake)
}

// rewrite replaces a part of a leaf of the subject's.
func rewrite(l leaf, part, with *classad.Expr, cost float64) *edit {
	to := replace(l.expr, part, with)
	return &edit{attribute: l.home, old: l.expr, to: to, summary: "write " + quote(to), cost: cost}
}

// respell replaces a reference in a leaf, and wherever else its attribute has it, unless that tells the two spellings apart.
func (p *probe) respell(l leaf, ref, to *classad.Expr) *edit {
	e := rewrite(l, ref, to, costMistake)
	typos, both := 0, false
	p.walk(p.Subject.Lookup(l.home), func(part *classad.Expr) bool {
		if both = both || part.Equal(to); part.Equal(ref) {
			typos++
		}
		return !isReference(part)
	})
	if typos > 1 && (!both || !ref.Name().Is(to.Name())) {
		e.typo, e.meant, e.summary = ref, to, fmt.Sprintf("write %s for each %s", quote(to), quote(ref))
	}
	return e
}

// swap puts first the side of an || that a leaf's error keeps from deciding.
func swap(l leaf) *edit {
	return rewrite(l.at(l.spoils), l.spoils, l.spoils.WithOperands(l.spoils.Operands()[1], l.spoils.Operands()[0]), costReorder)
}

// giveUp returns the least edit that does without a leaf of the subject's.
func (p *probe) giveUp(l leaf) *edit {
	var e *edit
	if l.spoils != nil {
		e = swap(l)
	} else if l.device != "" {
		e = &edit{attribute: l.home, old: l.expr, cost: costRemove, summary: "drop " + quote(l.expr)}
	}
	if e == nil || e.apply(p.Subject).Lookup(l.home) == p.Subject.Lookup(l.home) {
		return drop(l.clause)
	}
	return e
}

func drop(c *clause) *edit {
	return &edit{attribute: c.attribute(), old: c.expr, cost: costRemove, summary: "drop " + quote(c.expr)}
}

func (e *edit) apply(ad *classad.Ad) *classad.Ad {
	def := e.to
	if e.old != nil {
		def = cmp.Or(replace(ad.Lookup(e.attribute), e.old, e.to), classad.Literal(classad.Bool(true)))
	}
	if e.typo != nil {
		def = replaceAll(def, e.typo, e.meant)
	}
	return ad.With(classad.Attribute{Name: e.attribute, Expr: def})
}

// replaceAll returns e with every reference that is written like ref replaced.
func replaceAll(e, ref, to *classad.Expr) *classad.Expr {
	if isReference(e) && e.Equal(ref) {
		return to
	}
	operands := slices.Clone(e.Operands())
	for i, operand := range operands {
		operands[i] = replaceAll(operand, ref, to)
	}
	return e.WithOperands(operands...)
}

// replace returns e with old replaced. If to is nil, old goes from the chain of && that it is in.
func replace(e, old, to *classad.Expr) *classad.Expr {
	if e == old {
		return to
	}
	if e == nil || len(e.Operands()) == 0 || to == nil && e.Op() != classad.OpAnd && e.Op() != classad.OpParens {
		return e
	}
	operands := slices.Clone(e.Operands())
	for i, operand := range operands {
		operands[i] = replace(operand, old, to)
	}
	if slices.Contains(operands, nil) {
		return cmp.Or(operands...)
	}
	return e.WithOperands(operands...)
}

// A changer makes the edit that gives an operand another value.
type changer func(to *classad.Expr, cost float64) *edit

var (
	// identifiers name the ad, and no suggestion changes them.
	identifiers = classad.MustParse(`[Name = 0; ClusterId = 0; ProcId = 0; GlobalJobId = 0]`)
	// identities say who asks. A suggestion may name someone whom a resource asks for, but makes no one up.
	identities = classad.MustParse(`[Owner = 0; User = 0; AccountingGroup = 0; AcctGroup = 0]`)
)

// changer returns nil unless an operand is an attribute of the subject, or a literal written in one.
func (p *probe) changer(l leaf, operand *classad.Expr) changer {
	if operand.Op() == classad.OpLiteral && !l.home.IsZero() {
		return func(to *classad.Expr, cost float64) *edit { return rewrite(l, operand, to, cost) }
	}
	if !isReference(operand) {
		return nil
	}
	name := operand.Name()
	key := name.Key().String()
	if identifiers.Lookup(name) != nil || wellKnown.Lookup(name) != nil && strings.HasPrefix(key, "submitt") {
		return nil
	}
	if record := p.lackedRecord(l, operand); !record.IsZero() {
		return func(to *classad.Expr, cost float64) *edit {
			return assign(record, classad.RecordExpr(classad.New(classad.Attribute{Name: name, Expr: to})), cost)
		}
	}
	def, at := p.resolve(l.in, operand)
	if at != nil && operand.Op() == classad.OpSelect && at.Parent == p.own() {
		return p.fieldChanger(l, operand, at.Ad)
	}
	unqualified := def == nil && operand.Op() == classad.OpReference && (l.home.IsZero() || strings.HasPrefix(key, "request"))
	if at != p.own() && (l.home.IsZero() || !p.meantAsOwn(operand)) && (!unqualified || p.othersDefine(name)) {
		return nil
	}
	return func(to *classad.Expr, cost float64) *edit { return assign(name, to, cost) }
}

// fieldChanger is for an attribute of a record that is itself an attribute of the subject.
func (p *probe) fieldChanger(l leaf, field *classad.Expr, record *classad.Ad) changer {
	outer := field.Operands()[0].Unwrap()
	if !isReference(outer) || p.Subject.Lookup(outer.Name()).Record() != record || p.changer(l, outer) == nil {
		return nil
	}
	return func(to *classad.Expr, cost float64) *edit {
		e := assign(outer.Name(), classad.RecordExpr(record.With(classad.Attribute{Name: field.Name(), Expr: to})), cost)
		e.summary = fmt.Sprintf("set %s.%s = %s", label(outer.Name()), label(field.Name()), show(to, maxQuoted))
		return e
	}
}

// flip returns the least edit that gives a leaf the truth that is wanted, or nil.
func (p *probe) flip(l leaf) *edit {
	var best *edit
	try := func(e *edit, leafAfter *classad.Expr) (holds bool) {
		if p.spent() {
			return false
		}
		before, other := p.Subject, p.theirs().Ad
		p.budget -= before.Len()
		p.Subject = e.apply(before)
		p.bindAd(other)
		if holds = p.holds(l.at(leafAfter)); holds && (best == nil || e.cost < best.cost) {
			best = e
		}
		p.Subject = before
		p.bindAd(other)
		return holds
	}
	// An own test that does not look at the other ad would pass everywhere, and so mean nothing.
	if !l.home.IsZero() && l.device == "" && !p.reads(p.Side.Opposite(), l.in, l.expr) {
		return nil
	}
	if e := p.mendItem(l); e != nil {
		e.mends = true
		if e.old != nil {
			try(e, e.to)
		} else {
			try(e, l.expr)
		}
	}
	guessing := false
	offer := func(at leaf, operand *classad.Expr, to classad.Value) bool {
		change := p.changer(at, operand)
		if change == nil || testsDevices(at.expr, operand) {
			return false
		}
		from := p.eval(at.in, operand)
		cost, ok := costOf(from, to, operand.Op() == classad.OpLiteral)
		identity := isReference(operand) && identities.Lookup(operand.Name()) != nil
		if identity {
			cost, ok = costIdentity, to.Kind() == classad.KindString && !to.Equal(anyString) && asksFor(l)
		}
		if !at.home.IsZero() && p.meantAsOwn(operand) {
			cost, identity = costAdd, false
		}
		if !ok || !guessing && best != nil && best.cost <= cost {
			return false
		}
		e := change(classad.Literal(to), cost)
		e.mends = to.Kind() == classad.KindString && distance(from, to) < 1
		if e.old != nil {
			if op, strict := inclusive[e.to.Op()]; strict && l.want {
				e = rewrite(l, l.expr, classad.Binary(op, e.to.Operands()[0], e.to.Operands()[1]), cost)
			}
			return try(e, e.to)
		}
		switch {
		case identity:
			e.summary = fmt.Sprintf("have it submitted with %s = %s", label(e.attribute), showValue(to))
		case to.Equal(anyString):
			e.summary += ", or a value of your own"
		case !from.IsUndefined() && !from.Equal(anyString) && !p.meantAsOwn(operand):
			e.from = " (from " + showValue(from) + ")"
		}
		return try(e, l.expr)
	}
	p.candidates(l, offer)
	if guessing = best == nil || best.cost >= costRemove; guessing {
		p.guess(l, offer)
	}
	return best
}

// testsDevices reports whether an operand is the test of a countMatches in e. It is undefined outside
// a device, but not missing.
func testsDevices(e, operand *classad.Expr) bool {
	return slices.ContainsFunc(e.Operands(), func(part *classad.Expr) bool {
		return isCount(part.Unwrap()) && part.Unwrap().Operands()[0].Unwrap().Equal(operand)
	})
}

// asksFor reports whether a leaf admits those whom it names, where a ban keeps them out.
func asksFor(l leaf) bool {
	op := l.expr.Op()
	return l.want != (op == classad.OpNotEqual || op == classad.OpIsnt) && (!isComparison(op) || isEquality(op))
}

// inclusive lets a bound be a value that is on offer: Memory >= 4096 and not Memory > 4095.
var inclusive = map[classad.Op]classad.Op{classad.OpLess: classad.OpLessEqual, classad.OpGreater: classad.OpGreaterEqual}

// costOf reports false for a change that is no better than dropping the test.
func costOf(from, to classad.Value, literal bool) (float64, bool) {
	x, wasNumber := number(from)
	y, isNumber := number(to)
	gap := distance(from, to)
	switch {
	case wasNumber && isNumber && (x > 0 || x == 0 && literal) && y <= 0, to.IsUndefined():
		return costRemove, !literal && y == 0
	case literal:
		return costValue + gap + 0.01, gap < 1
	case from.IsUndefined():
		return costAdd, true
	default:
		return costValue + gap, true
	}
}

// anyString is tried for an attribute that need only be defined.
var anyString = classad.String("default")

// firstValues returns what to try for an undefined reference in a leaf, of the type that its name or its use suggests.
func (p *probe) firstValues(l leaf, ref *classad.Expr) []classad.Value {
	numeric := amounts.Lookup(ref.Name()) != nil || p.asksForConsumable(ref.Name())
	p.walk(l.expr, func(e *classad.Expr) bool {
		ordered := isArithmetic(e.Op()) || isComparison(e.Op()) && !isEquality(e.Op())
		numeric = numeric || ordered && slices.ContainsFunc(e.Operands(), func(operand *classad.Expr) bool {
			if operand = operand.Unwrap(); operand.Op() == classad.OpElvis {
				operand = operand.Operands()[0].Unwrap()
			}
			return operand.Equal(ref)
		})
		return !numeric
	})
	if numeric {
		return []classad.Value{classad.Int(1)}
	}
	if first := wordsOf(ref.Name()); len(first) > 0 && slices.Contains([]string{"want", "wants", "is", "use", "need", "needs"}, first[0]) {
		return []classad.Value{classad.Bool(l.want), anyString, classad.Int(1)}
	}
	return []classad.Value{anyString, classad.Bool(l.want), classad.Int(1)}
}

// candidates offers values for the parts of a leaf, the likeliest first.
func (p *probe) candidates(l leaf, try attempt) {
	offer := func(operand *classad.Expr, to classad.Value) { try(l, operand, to) }
	operands, refs := l.expr.Operands(), p.mention(l.expr).refs
	refs = refs[:min(len(refs), maxTerms)]
	if op := l.expr.Op(); isComparison(op) {
		for i, operand := range operands {
			operand = operand.Unwrap()
			beside := p.eval(l.in, operands[1-i])
			if bound, ok := number(beside); ok {
				if p.eval(l.in, operand).IsUndefined() && !isEquality(op) {
					offer(operand, classad.Int(1))
				}
				p.solve(l, operand, bound, conjunct.MaxDepth, try)
			} else if beside.Kind() < classad.KindList && !beside.IsError() {
				offer(operand, beside)
			}
		}
	}
	// A list in a string gains the item that is sought in it, and keeps its others.
	if len(operands) == 2 && l.want && l.expr.Op() == classad.OpCall && strings.HasPrefix(l.expr.Name().Key().String(), "stringlist") {
		item, _ := p.eval(l.in, operands[0]).AsString()
		if list, _ := p.eval(l.in, operands[1]).AsString(); item != "" && list != "" && len(list)+len(item) < maxClause {
			offer(operands[1].Unwrap(), classad.String(list+","+item))
		}
	}
	var nearby []classad.Value
	p.walk(l.expr, func(e *classad.Expr) bool {
		if len(nearby) < 2*maxGuesses && (isReference(e) || e.Op() == classad.OpLiteral) {
			v := p.eval(l.in, e)
			if v.Kind() == classad.KindList {
				v = p.eval(l.in, classad.Subscript(e, classad.Literal(classad.Int(0))))
			}
			if s, ok := v.AsString(); ok && len(s) <= maxClause {
				items := strings.SplitN(s, ",", maxGuesses+1)
				for _, item := range items[:min(len(items), maxGuesses)] {
					nearby = append(nearby, classad.String(strings.TrimSpace(item)))
				}
			}
		}
		return !isReference(e)
	})
	for _, ref := range refs {
		switch v := p.eval(l.in, ref); v.Kind() {
		case classad.KindBool:
			offer(ref, classad.Bool(!v.IsTrue()))
		case classad.KindUndefined:
			for _, to := range p.firstValues(l, ref) {
				offer(ref, to)
			}
			fallthrough
		case classad.KindString:
			for _, to := range nearby {
				if !to.Equal(classad.String("")) {
					offer(ref, to)
				}
			}
		}
		if l.home.IsZero() {
			offer(ref, classad.Undefined())
		}
	}
}

// solve offers values for the names in e that would bring it to a bound, or just past it.
func (p *probe) solve(l leaf, e *classad.Expr, bound float64, depth int, offer attempt) {
	if math.IsNaN(bound) || math.Abs(bound) > 1<<53 || depth == 0 || p.spent() {
		return
	}
	if !isArithmetic(e.Op()) {
		if isReference(e) || depth == conjunct.MaxDepth {
			for _, to := range around(bound, p.eval(l.in, e).Kind() == classad.KindReal) {
				offer(l, e, to)
			}
		}
		// The subject's own attribute is changed where it stands, but the other ad's only through what it reads.
		if isReference(e) && p.changer(l, e) == nil {
			if inner, ok := p.enter(l.at(e)); ok {
				p.solve(inner, inner.expr, bound, depth/2, offer)
			}
		}
		return
	}
	a, b := e.Operands()[0].Unwrap(), e.Operands()[1].Unwrap()
	if y, ok := number(p.eval(l.in, b)); ok {
		p.solve(l, a, [...]float64{bound - y, bound + y, bound / y, bound * y}[e.Op()-classad.OpAdd], depth-1, offer)
	}
	if x, ok := number(p.eval(l.in, a)); ok {
		p.solve(l, b, [...]float64{bound - x, x - bound, bound / x, x / bound}[e.Op()-classad.OpAdd], depth-1, offer)
	}
}

// around returns the values nearest to a bound, on both sides, that a person would write.
func around(bound float64, fractions bool) []classad.Value {
	whole := int64(math.Floor(bound))
	if !fractions && (math.Abs(bound) >= 1 || bound == 0) {
		return []classad.Value{classad.Int(whole), classad.Int(whole + 1), classad.Int(whole - 1)}
	}
	short := func(f float64) classad.Value {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 6, 64), 64) // what was printed parses
		return classad.Real(rounded)
	}
	step := max(math.Abs(bound), 1e-3) * 1e-5
	return []classad.Value{short(bound), short(bound - step), short(bound + step)}
}
