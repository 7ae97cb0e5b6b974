package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// How a batch finds names. It knows the usual ways, and leaves any name that the
// match context answers to, or a "my" or "other" that an ad redefines, to the
// scalar evaluator.

// An otherwise evaluates the positions whose ad lacks an attribute.
type otherwise func(lacking selection) result

func undefined(selection) result { return same(classad.Undefined()) }

// reference evaluates an unqualified name.
func (b *batch) reference(e *classad.Expr, side pairing.Side, sel selection, out *vector) result {
	if b.family != nil {
		for i := range b.family.params {
			if p := &b.family.params[i]; p.node == e {
				return p.values.gather(&b.variants, sel, out)
			}
		}
	}
	a := b.index.columns.namedIn(e)
	return b.of(side, a, sel, out, func(lacking selection) result {
		if a.reserved {
			return b.oneByOne(e, side, lacking, out)
		}
		return b.of(side.Opposite(), a, lacking, out, undefined)
	})
}

// A qualifier is a name that stands for one of the two ads.
type qualifier uint8

const (
	noAd qualifier = iota
	ownAd
	oppositeAd
)

var qualifiers = map[classad.Key]qualifier{
	classad.NewName("my").Key():     ownAd,
	classad.NewName("other").Key():  oppositeAd,
	classad.NewName("target").Key(): oppositeAd,
}

// qualified evaluates a selection, such as other.Cpus.
func (b *batch) qualified(e *classad.Expr, side pairing.Side, sel selection, out *vector) result {
	home, a := b.path(e, side, maxPath)
	switch {
	case a == nil:
		return b.oneByOne(e, side, sel, out)
	case a.within != nil && home == pairing.Left:
		if v, ok := b.index.fieldOfRequest(a); ok {
			return same(v)
		}
		return b.oneByOne(e, side, sel, out)
	case a.within != nil:
		return b.ofResource(a, sel, out, func(lacking selection) result { return b.oneByOne(e, side, lacking, out) })
	}
	return b.of(home, a, sel, out, func(lacking selection) result {
		if a.reserved {
			return b.oneByOne(e, side, lacking, out)
		}
		return undefined(lacking)
	})
}

// maxPath is how many selections in a row are followed.
const maxPath = 5

// path returns the ad and the attribute that a selection reads, or nil if that is
// not plain.
func (b *batch) path(e *classad.Expr, side pairing.Side, levels int) (pairing.Side, *attribute) {
	x, from := b.index, e.Operands()[0]
	home, record := side, (*attribute)(nil)
	if from.Op() == classad.OpSelect && levels > 1 {
		home, record = b.path(from, side, levels-1)
	} else if from.Op() == classad.OpReference {
		record = x.columns.namedIn(from)
	}
	switch {
	case record == nil:
		return home, nil
	case record.qualifier == noAd:
		return home, x.columns.field(record, e.Name())
	case from.Op() != classad.OpReference || b.mayDefine(side, record):
		return home, nil
	case record.qualifier == oppositeAd:
		return side.Opposite(), x.columns.namedIn(e)
	default:
		return side, x.columns.namedIn(e)
	}
}

// fieldOfRequest returns a field that is a constant in the request in hand. Requests
// that agree on it then share a memo, whatever else their records hold.
func (x *Searcher) fieldOfRequest(a *attribute) (classad.Value, bool) {
	v, ok := x.definition(a).Constant()
	if whole := a.whole(); ok && !whole.watched && !x.options.Mirrored {
		whole.fieldAsked = true
		x.noteRequest(a)
		return v, true
	}
	return v, false
}

func (b *batch) mayDefine(side pairing.Side, a *attribute) bool {
	x := b.index
	if side == pairing.Left {
		x.noteRequest(a)
		return x.definition(a) != nil
	}
	x.noteResource(a)
	return a.column == nil && b.single || !x.column(a).empty()
}

// of evaluates an attribute of the ad on one side.
func (b *batch) of(side pairing.Side, a *attribute, sel selection, out *vector, missing otherwise) result {
	if side == pairing.Right {
		return b.ofResource(a, sel, out, missing)
	}
	b.index.noteRequest(a)
	if def := b.index.definition(a); def != nil {
		return b.follow(def, side, sel, out)
	}
	return missing(sel)
}

func (b *batch) follow(def *classad.Expr, side pairing.Side, sel selection, out *vector) result {
	if b.depth == maxBatchDepth {
		return b.spill(sel...)
	}
	b.depth++
	r := b.eval(def, side, sel, out)
	b.depth--
	return r
}

func (b *batch) ofResource(a *attribute, sel selection, out *vector, missing otherwise) result {
	if a.column == nil && b.single {
		return b.spill(sel...)
	}
	b.index.noteResource(a)
	c := b.index.column(a)
	if c.empty() {
		return missing(sel)
	}
	if c.valued == b.index.count {
		return c.gather(&b.rows, sel, out)
	}
	var expressed selection
	buffer, rest := b.selections.push(), b.selections.push()
	valued, lacking := b.partition(sel, b.selections.push(), rest, func(row Row) bool { return c.hasValue.has(row) })
	defer b.selections.pop(3)
	if c.exprs != nil {
		expressed, lacking = b.partition(lacking, buffer, rest, func(row Row) bool { return c.exprs[row] != nil })
	}
	switch len(sel) {
	case len(valued):
		return c.gather(&b.rows, sel, out)
	case len(lacking):
		return missing(sel)
	case len(expressed):
		return b.byExpression(c, expressed, out)
	}
	out.fill(valued, c.gather(&b.rows, valued, out))
	out.fill(expressed, b.byExpression(c, expressed, out))
	if len(lacking) > 0 {
		out.fill(lacking, missing(lacking))
	}
	return result{}
}

// partition divides the positions by whether their rows pass a test. It takes no
// branch, which would be mispredicted, and is small enough to be inlined with the test.
func (b *batch) partition(sel selection, pass, fail *[batchSize]uint8, test func(Row) bool) (_, _ selection) {
	n := 0
	for done, i := range sel {
		pass[uint8(n)], fail[uint8(done-n)] = i, i
		n += int(bit(test(b.rows[i])))
	}
	return pass[:n], fail[:len(sel)-n]
}

// maxGroups is how many different expressions of one attribute a batch takes together.
const maxGroups = 12

// byExpression evaluates the rows whose attribute is an expression, those with
// the same one at once.
func (b *batch) byExpression(c *column, sel selection, out *vector) result {
	pass, fail := b.selections.push(), b.selections.push()
	defer b.selections.pop(2)
	for groups, rest := 0, sel; len(rest) > 0; groups++ {
		def := c.exprs[b.rows[rest[0]]]
		if groups >= maxGroups {
			b.oneByOne(def, pairing.Right, rest[:1], out)
			rest = rest[1:]
			continue
		}
		group, others := b.partition(rest, pass, fail, func(row Row) bool { return c.exprs[row] == def })
		r := b.follow(def, pairing.Right, group, out)
		if len(group) == len(sel) {
			return r
		}
		out.fill(group, r)
		rest = others
	}
	return result{}
}
