package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// The kinds of [Finding].
const (
	kindUnknownName     = "unknown name"
	kindWrongAd         = "wrong ad"
	kindUnquoted        = "unquoted string"
	kindDoubledQuotes   = "doubled quotes"
	kindType            = "type"
	kindCase            = "case"
	kindUndefined       = "undefined"
	kindShadowed        = "shadowed name"
	kindUnknownFunction = "unknown function"
	kindCycle           = "cycle"
	kindNoRequirements  = "no requirements"
)

// A mistake is a finding with its correction, if one is known.
type mistake struct {
	Finding
	fix *edit
	// mixed says that values of two types or units were compared, which may be the fault of either ad.
	mixed bool
	// spoiled is the leaf that it was blamed for.
	spoiled leaf
}

func newMistake(kind string, attribute classad.Name, fix *edit, format string, args ...any) *mistake {
	if attribute.IsZero() && fix != nil {
		attribute = fix.attribute
	}
	return &mistake{Finding: Finding{kind, attribute.String(), fmt.Sprintf(format, args...)}, fix: fix}
}

func (m *mistake) sentence() string {
	if strings.HasSuffix(m.Message, "?") {
		return m.Message
	}
	return m.Message + "."
}

func (m *mistake) among(others []mistake) bool {
	return slices.ContainsFunc(others, func(o mistake) bool {
		return o.Finding == m.Finding || o.fix != nil && m.fix != nil && o.fix.summary == m.fix.summary
	})
}

func (p *probe) missingRequirements(own bool) []mistake {
	if !own {
		return nil
	}
	fix, message := assign(pairing.Requirements, classad.Literal(classad.Bool(true)), costMistake), "The ad has no Requirements, and so matches nothing"
	if typo := p.nearest(pairing.Requirements, p.Subject); !typo.IsZero() {
		fix, message = p.rename(typo, pairing.Requirements), message+"; did you mean it by "+label(typo)+"?"
	}
	return []mistake{*newMistake(kindNoRequirements, pairing.Requirements, fix, "%s", message)}
}

// nameMistake checks the names, the calls and the form of a leaf.
func (p *probe) nameMistake(l leaf) *mistake {
	if l.expr == absent {
		return nil
	}
	if l.home.IsZero() {
		if lacks := p.lacked(l); !lacks.IsZero() {
			typo := p.nearest(lacks, p.Subject)
			if !typo.IsZero() && wellKnown.Lookup(typo) != nil && !p.asksForConsumable(lacks) {
				return newMistake(kindUnknownName, typo, p.rename(typo, lacks),
					"The %s asks for %s, which the %s lacks; did it mean %s?", nouns[p.Side.Opposite()], label(lacks), nouns[p.Side], label(typo))
			}
			if !typo.IsZero() && wellKnown.Lookup(typo) == nil {
				return newMistake(kindUnknownName, typo, p.rename(typo, lacks),
					"The %s lacks %s, and has %s; did you mean %s?", nouns[p.Side], label(lacks), label(typo), label(lacks))
			}
		}
	} else if m := cmp.Or(p.unknownFunction(l), idiomMistake(l)); m != nil {
		return m
	}
	for _, ref := range p.mention(l.expr).refs {
		var m *mistake
		switch def, at := p.resolve(l.in, ref); {
		case def != nil && at == p.own():
			if m = p.unquotedValue(ref.Name(), def); m == nil && !l.home.IsZero() {
				m = p.shadowed(l, ref)
			}
		case def == nil && !l.home.IsZero():
			m = p.unknownName(l, ref, at)
		}
		if m != nil {
			return m
		}
	}
	return nil
}

// asksForConsumable reports whether a name is Request<R> for something that the others have, and so no typo.
func (p *probe) asksForConsumable(name classad.Name) bool {
	consumable, ok := strings.CutPrefix(name.Key().String(), "request")
	return ok && p.othersDefine(classad.NewName(consumable))
}

// unknownName checks a reference of the subject's that leads nowhere in this pair.
func (p *probe) unknownName(l leaf, ref *classad.Expr, asked *eval.Scope) *mistake {
	name, bare, pooled := ref.Name(), ref.Op() == classad.OpReference, len(p.Others) > 0
	own, other := nouns[p.Side], nouns[p.Side.Opposite()]
	if !pooled {
		own, other = "ad", "other ad"
	}
	change := func(to *classad.Expr) *edit { return p.respell(l, ref, to) }
	switch {
	case asked != p.theirs() && p.setBySearch(name):
		return nil
	case !bare && l.device != "" && l.in.Ad.Lookup(name) != nil:
		to := classad.Reference(name.String())
		return newMistake(kindWrongAd, l.home, change(to), "%s is not the device's %s; write %s", quote(ref), label(name), quote(to))
	case !bare && asked != p.own() && asked != p.theirs():
		return p.unknownField(l, ref, asked)
	case asked == p.own() && p.othersDefine(name) && !p.optional(l.expr, ref):
		to := classad.Reference("TARGET", name.String())
		return newMistake(kindWrongAd, l.home, change(to), "The %s has no %s, but %ss do; write %s", own, label(name), other, quote(to))
	case asked != p.own() && (p.othersDefine(name) || bare && p.othersNames().Lookup(name) != nil):
		return nil
	case asked == p.theirs() && pooled && p.Subject.Lookup(name) != nil && len(p.mention(l.expr).refs) > 1 && !slices.ContainsFunc(p.mention(l.expr).refs, func(r *classad.Expr) bool {
		return r != ref && r.Name().Is(name)
	}):
		to := classad.Reference("MY", name.String())
		return newMistake(kindWrongAd, l.home, change(to), "No %s has %s, but the %s does; did you mean %s?", other, label(name), own, quote(to))
	}
	if m := p.oldGPUName(l, ref); m != nil {
		return m
	}
	if bare && p.meantAsString(l, ref) {
		return p.unquoted(l.home, name, change)
	}
	var known []*classad.Ad
	if asked != p.theirs() {
		known = append(known, p.Subject)
	}
	if asked != p.own() {
		if known = append(known, p.othersNames()); !pooled {
			known = append(known, wellKnown)
		}
	}
	lack := "No ad defines " + label(name)
	switch {
	case asked == p.own() || !pooled && bare:
		lack = fmt.Sprintf("The %s does not define %s", own, label(name))
	case !pooled:
		lack = label(name) + " is not a usual attribute"
	case !bare:
		lack = fmt.Sprintf("No %s defines %s", other, label(name))
	}
	meant := p.nearest(name, known...)
	if !pooled && (asked == p.theirs() || p.Subject.Lookup(meant) == nil) && anotherWord(name, meant) {
		meant = classad.Name{}
	}
	if meant.IsZero() && pooled && asked != p.own() && wellKnown.Lookup(name) == nil && !p.optional(l.expr, ref) {
		meant = p.withSameWords(name, p.othersNames())
	}
	if !meant.IsZero() && !meant.Is(l.home) && (pooled || wellKnown.Lookup(name) == nil) {
		to := classad.Reference(meant.String())
		if !bare {
			to = classad.Select(ref.Operands()[0], meant.String())
		}
		return newMistake(kindUnknownName, l.home, change(to), "%s; did you mean %s?", lack, label(meant))
	}
	if p.optional(l.expr, ref) || !pooled && asked != p.own() || wellKnown.Lookup(name) != nil && !l.essential() {
		return nil
	}
	return newMistake(kindUnknownName, l.home, nil, "%s, so it is undefined", lack)
}

// unknownField checks a name that a nested record lacks.
func (p *probe) unknownField(l leaf, ref *classad.Expr, record *eval.Scope) *mistake {
	if record == nil || p.othersNames().Lookup(ref.Name()) != nil {
		return nil
	}
	meant, from := p.nearest(ref.Name(), record.Ad), ref.Operands()[0]
	if meant.IsZero() {
		return nil
	}
	return newMistake(kindUnknownName, l.home, rewrite(l, ref, classad.Select(from, meant.String()), costMistake),
		"%s has no %s; did you mean %s?", show(from, maxValue), label(ref.Name()), label(meant))
}

// essential reports whether a leaf is a clause by itself.
func (l leaf) essential() bool { return l.clause != nil && l.clause.expr == l.expr }

var nameIsUndefined = classad.NewName("isUndefined")

// optional reports whether an expression is ready for a reference to be undefined.
func (p *probe) optional(e, ref *classad.Expr) (ready bool) {
	p.walk(e, func(part *classad.Expr) bool {
		if op := part.Op(); op == classad.OpIs || op == classad.OpIsnt || op == classad.OpElvis || op == classad.OpCall && part.Name().Is(nameIsUndefined) {
			ready = ready || slices.ContainsFunc(part.Operands(), func(o *classad.Expr) bool { return o.Unwrap().Name().Is(ref.Name()) })
		}
		return !ready
	})
	return ready
}

// meantAsString reports whether a name that no ad has stands where a string would.
// The tree does not keep single quotes, and a bare word is the same mistake.
func (p *probe) meantAsString(l leaf, ref *classad.Expr) bool {
	if name := ref.Name(); name.Quoted() != name.String() {
		return true
	}
	operands := l.expr.Operands()
	i := slices.IndexFunc(operands, func(o *classad.Expr) bool { return o.Unwrap() == ref })
	if op := l.expr.Op(); i < 0 || op < classad.OpIs || op > classad.OpNotEqual || wellKnown.Lookup(ref.Name()) != nil {
		return false
	}
	beside := operands[1-i].Unwrap()
	if !isReference(beside) {
		return false
	}
	s, isString := p.eval(l.in, beside).AsString()
	if strings.EqualFold(s, ref.Name().String()) {
		return true
	}
	unseen := len(p.Others) == 0 && i == 1 && (beside.Op() == classad.OpSelect || wellKnown.Lookup(beside.Name()) != nil)
	return (isString && i == 1 || unseen) && p.nearest(ref.Name(), p.Subject, p.othersNames()).IsZero()
}

func (p *probe) unquoted(home, name classad.Name, change func(*classad.Expr) *edit) *mistake {
	to := classad.Literal(classad.String(name.String()))
	return newMistake(kindUnquoted, home, change(to),
		"%s is read as an attribute, bare or in single quotes; for a string, write %s", label(name), show(to, maxValue))
}

// unquotedValue checks for Project = 'tides'.
func (p *probe) unquotedValue(attribute classad.Name, def *classad.Expr) *mistake {
	name := def.Name()
	if def.Op() != classad.OpReference || attribute.Is(pairing.Requirements) || attribute.Is(pairing.Rank) || pairing.Reserved(name) ||
		wellKnown.Lookup(name) != nil || p.Subject.Lookup(name) != nil || p.othersDefine(name) ||
		!p.nearest(name, p.Subject, p.othersNames(), wellKnown).IsZero() {
		return nil
	}
	return p.unquoted(attribute, name, func(to *classad.Expr) *edit { return assign(attribute, to, costMistake) })
}

// shadowed checks a name that the subject answers itself, where the other ad was meant to.
func (p *probe) shadowed(l leaf, ref *classad.Expr) *mistake {
	name := ref.Name()
	if ref.Op() != classad.OpReference || l.clause == nil || l.in != p.own() || !p.othersDefine(name) {
		return nil
	}
	// A resource's policy commonly tests the resource itself, and a running job leaves its Request<R> in the slot.
	if p.Side == pairing.Right || strings.HasPrefix(name.Key().String(), "request") {
		return nil
	}
	to := classad.Reference("TARGET", name.String())
	// In a test that does look, it is suspect only where the other's attribute usually stands, and would pass.
	if p.reads(p.Side.Opposite(), l.in, l.expr) && (!isComparison(l.expr.Op()) || l.expr.Operands()[0] != ref ||
		isReference(l.expr.Operands()[1].Unwrap()) || p.holds(l) || !p.holds(l.at(replace(l.expr, ref, to)))) {
		return nil
	}
	return newMistake(kindShadowed, l.home, p.respell(l, ref, to), "Both ads define %s, and unqualified it is the request's own (%s); write %s",
		label(name), showValue(p.eval(l.in, ref)), quote(to))
}

// unknownFunction finds a call with a wrong name or number of arguments.
func (p *probe) unknownFunction(l leaf) (m *mistake) {
	p.walk(l.expr, func(e *classad.Expr) bool {
		if _, constant := e.Constant(); e.Op() == classad.OpCall && !constant && m == nil {
			if arguments := len(e.Operands()); !isFunction(e.Name().String(), arguments) {
				m = newMistake(kindUnknownFunction, l.home, nil, "There is no function %s that takes %s", label(e.Name()), Counted(arguments, "argument"))
				if meant := p.nearestFunction(e.Name().String(), arguments); meant != "" {
					m.fix = rewrite(l, e, classad.Call(meant, e.Operands()...), costMistake)
					m.Message += "; did you mean " + meant + "?"
				}
			}
		}
		return m == nil
	})
	return m
}
