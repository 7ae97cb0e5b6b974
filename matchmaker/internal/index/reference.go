package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/pairing"
)

// How a batch finds names. It knows the usual ways, and leaves any name that the
// match context answers to, or a "my" or "other" that an ad redefines, to the
// scalar evaluator.

// An otherwise evaluates the positions whose ad lacks an attribute.
type otherwise func(lacking selection) (classad.Value, bool)

// reference evaluates an unqualified name.
func (b *batch) reference(e *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	if b.family != nil {
		for _, p := range b.family.params {
			if p.node == e {
				for _, i := range sel {
					out[i] = p.values[b.variants[i]]
				}
				return classad.Value{}, false
			}
		}
	}
	a := b.index.columns.named(e.Name())
	return b.of(side, a, sel, out, func(lacking selection) (classad.Value, bool) {
		if a.reserved {
			return b.oneByOne(e, side, lacking, out)
		}
		return b.of(side.Opposite(), a, lacking, out, func(selection) (classad.Value, bool) { return classad.Undefined(), true })
	})
}

var qualifiers = map[classad.Key]bool{ // whether each leads to the opposite ad
	classad.NewName("my").Key():     false,
	classad.NewName("other").Key():  true,
	classad.NewName("target").Key(): true,
}

// qualified evaluates a selection, such as other.Cpus.
func (b *batch) qualified(e *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	from := e.Operands()[0]
	opposite, known := qualifiers[from.Name().Key()]
	if !known || from.Op() != classad.OpReference || b.mayDefine(side, from.Name()) {
		return b.oneByOne(e, side, sel, out)
	}
	home, a := side, b.index.columns.named(e.Name())
	if opposite {
		home = side.Opposite()
	}
	return b.of(home, a, sel, out, func(lacking selection) (classad.Value, bool) {
		if a.reserved {
			return b.oneByOne(e, side, lacking, out)
		}
		return classad.Undefined(), true
	})
}

func (b *batch) mayDefine(side pairing.Side, name classad.Name) bool {
	x, a := b.index, b.index.columns.named(name)
	if side == pairing.Left {
		x.noteRequest(a)
		return x.definition(a) != nil
	}
	x.noteResource(a)
	return !x.column(a).empty()
}

// of evaluates an attribute of the ad on one side.
func (b *batch) of(side pairing.Side, a *attribute, sel selection, out *vector, missing otherwise) (classad.Value, bool) {
	if side == pairing.Right {
		return b.ofResource(a, sel, out, missing)
	}
	b.index.noteRequest(a)
	if def := b.index.definition(a); def != nil {
		return b.follow(def, side, sel, out)
	}
	return missing(sel)
}

func (b *batch) follow(def *classad.Expr, side pairing.Side, sel selection, out *vector) (classad.Value, bool) {
	if b.depth == maxBatchDepth {
		return b.spill(sel...)
	}
	b.depth++
	v, same := b.eval(def, side, sel, out)
	b.depth--
	return v, same
}

func (b *batch) ofResource(a *attribute, sel selection, out *vector, missing otherwise) (classad.Value, bool) {
	b.index.noteResource(a)
	c := b.index.column(a)
	if c.empty() {
		return missing(sel)
	}
	if c.valued == len(b.index.resources)-len(b.index.spare) {
		for _, i := range sel {
			out[i] = c.values[b.rows[i]]
		}
		return classad.Value{}, false
	}
	expressed, lacking := selection(b.selections.push()[:0]), selection(b.selections.push()[:0])
	defer b.selections.pop(2)
	for _, i := range sel {
		switch row := b.rows[i]; {
		case c.hasValue.has(row):
			out[i] = c.values[row]
		case c.exprs != nil && c.exprs[row] != nil:
			expressed = append(expressed, i)
		default:
			lacking = append(lacking, i)
		}
	}
	if len(lacking) == len(sel) {
		return missing(sel)
	}
	if len(lacking) > 0 {
		v, same := missing(lacking)
		out.fill(lacking, v, same)
	}
	b.byExpression(c, expressed, out)
	return classad.Value{}, false
}

// maxGroups is how many different expressions of one attribute a batch takes together.
const maxGroups = 12

// byExpression evaluates the rows whose attribute is an expression, those with
// the same one at once.
func (b *batch) byExpression(c *column, sel selection, out *vector) {
	buffer := b.selections.push()
	defer b.selections.pop(1)
	for groups := 0; len(sel) > 0; groups++ {
		def := c.exprs[b.rows[sel[0]]]
		if groups >= maxGroups {
			b.oneByOne(def, pairing.Right, sel[:1], out)
			sel = sel[1:]
			continue
		}
		group, rest := selection(buffer[:0]), sel[:0]
		for _, i := range sel {
			if c.exprs[b.rows[i]] == def {
				group = append(group, i)
			} else {
				rest = append(rest, i)
			}
		}
		v, same := b.follow(def, pairing.Right, group, out)
		out.fill(group, v, same)
		sel = rest
	}
}
