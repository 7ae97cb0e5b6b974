package gang

import (
	"errors"
	"fmt"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// Gang is not an attribute that the evaluator finds. Each Gang.member.attribute
// is replaced by its value before the request is matched. So it cannot fall
// through to the other ad, and the index sees an ordinary comparison.

var (
	attrOther  = classad.NewName("other")
	attrTarget = classad.NewName("target")
)

func refersTo(e *classad.Expr, name classad.Name) bool {
	return e.Op() == classad.OpReference && e.Name().Is(name)
}

// selection takes apart from.name and from["name"].
func selection(e *classad.Expr) (from *classad.Expr, name string, ok bool) {
	switch e = e.Unwrap(); e.Op() {
	case classad.OpSelect:
		return e.Operands()[0].Unwrap(), e.Name().String(), true
	case classad.OpSubscript:
		index, _ := e.Operands()[1].Constant()
		name, ok = index.AsString()
		return e.Operands()[0].Unwrap(), name, ok
	}
	return nil, "", false
}

// ownAttribute returns n for n and for my.n.
func ownAttribute(e *classad.Expr) classad.Name {
	if e.Op() == classad.OpReference || e.Op() == classad.OpSelect && refersTo(e.Operands()[0], conjunct.My) {
		return e.Name()
	}
	return classad.Name{}
}

func isGang(e *classad.Expr) bool { return ownAttribute(e).Is(attrGang) }

// A reference is Gang.member.attr or, with no attribute, Gang.member. With no member it is Gang alone.
type reference struct {
	member string
	attr   classad.Name
}

func referenceIn(e *classad.Expr) (reference, bool) {
	from, name, ok := selection(e)
	if !ok {
		return reference{}, isGang(e)
	}
	if isGang(from) {
		return reference{member: name}, true
	}
	if outer, member, ok := selection(from); ok && isGang(outer) {
		return reference{member, classad.NewName(name)}, true
	}
	return reference{}, isGang(e)
}

// replace returns e with each reference to Gang replaced, or e itself if f changes none.
func replace(e *classad.Expr, f func(reference) *classad.Expr) *classad.Expr {
	if ref, ok := referenceIn(e); ok {
		if replacement := f(ref); replacement != nil {
			return replacement
		}
		return e
	}
	if text := evaluatedText(e); text != nil {
		if replaced := replace(text, f); replaced != text {
			return replaced
		}
		return e
	}
	if record := e.Record(); record != nil {
		var changed []classad.Attribute
		for name, def := range record.All() {
			if replaced := replace(def, f); replaced != def {
				changed = append(changed, classad.Attribute{Name: name, Expr: replaced})
			}
		}
		if changed != nil {
			return classad.RecordExpr(record.With(changed...))
		}
		return e
	}
	var operands []*classad.Expr
	for i, operand := range e.Operands() {
		if replaced := replace(operand, f); replaced != operand {
			if operands == nil {
				operands = slices.Clone(e.Operands())
			}
			operands[i] = replaced
		}
	}
	if operands != nil {
		return e.WithOperands(operands...)
	}
	return e
}

func referencesIn(e *classad.Expr) []reference {
	var refs []reference
	replace(e, func(ref reference) *classad.Expr {
		refs = append(refs, ref)
		return nil
	})
	return refs
}

// split returns the conjuncts of an ad's Requirements.
func split(ad *classad.Ad) []*classad.Expr {
	if requirements := ad.Lookup(pairing.Requirements); requirements != nil {
		return conjunct.All(requirements, ad.Lookup)
	}
	return []*classad.Expr{undefined}
}

func conjunction(terms []*classad.Expr) *classad.Expr {
	if len(terms) == 0 {
		return classad.Literal(classad.Bool(true))
	}
	result := terms[0]
	for _, term := range terms[1:] {
		result = classad.Binary(classad.OpAnd, result, term)
	}
	return result
}

// analyse finds what a member reads of the others.
func (t *Tree) analyse(m *Member) error {
	if m.Ad.Lookup(attrGang) != nil {
		return errors.New("the attribute Gang is reserved")
	}
	if findIn(classad.RecordExpr(m.Ad), evaluatesUnknownText) != nil {
		m.callsEval = len(t.Members) > 1
		if err := refuseBuiltText(m.Ad); err != nil {
			return err
		}
	}
	follows, reads := map[*Member]bool{}, map[*Member]bool{}
	note := func(ref reference, decides bool) error {
		other := t.find(ref.member)
		switch {
		case ref.member == "":
			return errors.New("a member's name must follow Gang, as in Gang.web.Region")
		case other == nil:
			return fmt.Errorf("it reads Gang.%s, but the gang has no such member", ref.member)
		case !follows[other]:
			follows[other], m.follows = true, append(m.follows, other)
		}
		if decides {
			other.show(ref.attr)
			if !reads[other] {
				reads[other], m.reads, other.readers = true, append(m.reads, other), append(other.readers, m)
			}
		}
		return nil
	}
	for name, def := range m.Ad.All() {
		refs := referencesIn(def)
		if len(refs) == 0 {
			continue
		}
		decides := !name.Is(attrPrefer) && !name.Is(pairing.Rank)
		if !name.Is(pairing.Requirements) {
			m.dynamic, m.opaque = append(m.dynamic, name), m.opaque || decides
		}
		for _, ref := range refs {
			if err := note(ref, decides); err != nil {
				return err
			}
		}
	}
	for _, c := range split(m.Ad) {
		if !t.addRule(m, c) {
			m.conjuncts = append(m.conjuncts, c)
		}
		if ref, ok := comparedWith(m, c, classad.OpEqual, classad.OpIs); ok {
			m.ties = append(m.ties, tie{ref.attr, t.find(ref.member)})
		}
	}
	return nil
}

func (m *Member) show(attr classad.Name) {
	if attr.IsZero() {
		m.shownWhole = true
	} else if !slices.ContainsFunc(m.shown, attr.Is) {
		m.shown = append(m.shown, attr)
	}
}

// comparedWith recognises other.A op Gang.member.A for some operators, with the operands in either order.
func comparedWith(m *Member, c *classad.Expr, ops ...classad.Op) (reference, bool) {
	// If the member defines one of these, the name may not mean the resource.
	if !slices.Contains(ops, c.Op()) || m.Ad.Lookup(attrOther) != nil || m.Ad.Lookup(attrTarget) != nil {
		return reference{}, false
	}
	for i, side := range c.Operands() {
		ref, _ := referenceIn(side.Unwrap())
		mine := c.Operands()[1-i].Unwrap()
		if !ref.attr.IsZero() && mine.Op() == classad.OpSelect && mine.Name().Is(ref.attr) &&
			(refersTo(mine.Operands()[0], attrOther) || refersTo(mine.Operands()[0], attrTarget)) {
			return ref, true
		}
	}
	return reference{}, false
}

// addRule recognises other.A != Gang.member.A, and the same with =!=.
func (t *Tree) addRule(m *Member, c *classad.Expr) bool {
	ref, ok := comparedWith(m, c, classad.OpNotEqual, classad.OpIsnt)
	if !ok {
		return false
	}
	at := slices.IndexFunc(m.rules, func(r *rule) bool { return r.clauses != nil && r.op == c.Op() && r.attr.Is(ref.attr) })
	if at < 0 {
		at, m.rules = len(m.rules), append(m.rules, &rule{attr: ref.attr, op: c.Op()})
	}
	r := m.rules[at]
	r.others, r.clauses = append(r.others, t.find(ref.member)), append(r.clauses, c)
	return true
}

// A query is a member's request, given the resources of the members that it reads.
type query struct {
	ad        *classad.Ad
	conjuncts []*classad.Expr // in step with the member's
}

var (
	undefined = classad.Literal(classad.Undefined())
	noGang    = classad.Attribute{Name: attrGang, Expr: undefined}
	// cyclicGang makes an error of any evaluation that reads it, which not even isError can catch.
	cyclicGang = classad.Attribute{Name: attrGang, Expr: classad.Reference("Gang")}
)

// overrides returns what the search changes in a member's ad, given the conjuncts that it is to meet.
// A member that reads no other stays as written, so that it matches as it would alone.
func (m *Member) overrides(conjuncts []*classad.Expr) []classad.Attribute {
	var attrs []classad.Attribute
	switch {
	case m.callsEval:
		attrs = append(attrs, cyclicGang)
	case len(m.follows) > 0:
		attrs = append(attrs, noGang)
	}
	if len(m.reads) > 0 || m.Ad.Lookup(pairing.Requirements) == nil {
		attrs = append(attrs, classad.Attribute{Name: pairing.Requirements, Expr: conjunction(conjuncts)})
	}
	return attrs
}

func (s *search) query(m *Member) query {
	value := func(ref reference) *classad.Expr {
		switch p := s.placed[s.tree.find(ref.member).id]; {
		case p == nil:
			return undefined
		case ref.attr.IsZero():
			return classad.RecordExpr(p.site.base.Advertised())
		default:
			return classad.Literal(s.advertised(p.site, ref.attr))
		}
	}
	q := query{conjuncts: m.conjuncts}
	if len(m.follows) > 0 {
		q.conjuncts = make([]*classad.Expr, len(m.conjuncts))
		for i, c := range m.conjuncts {
			q.conjuncts[i] = replace(c, value)
		}
	}
	attrs := m.overrides(q.conjuncts)
	for _, name := range m.dynamic {
		attrs = append(attrs, classad.Attribute{Name: name, Expr: replace(m.Ad.Lookup(name), value)})
	}
	q.ad = s.pool.Accounts.WithStanding(m.Ad.With(attrs...))
	return q
}

func (s *search) relaxed(m *Member) *classad.Ad {
	ad, _ := m.Relaxed()
	return s.pool.Accounts.WithStanding(ad)
}
