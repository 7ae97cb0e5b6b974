package index

import (
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// Requests that differ only in their amounts, or in what else is read once a match is
// found, have the same matches in the same order. So such reads do not split a class.
// They tell apart its variants, which have nothing of their own but a number.
//
// A resource that is too small leaves a class's matches, so that it is not looked at again. It
// does so if it is too small for the request's amount even when that is rounded down,
// and the class is then split by the rounded amount.

// maxVariantReads is how many attributes may tell a class's variants apart. Any more split it.
const maxVariantReads = 16

type variants struct {
	reads []*attribute
	tree  *node
	// nearMisses counts the resources that were too small but could not leave, less a few for each query.
	nearMisses int
	// exact says that the class is split by all that fitting reads, as there were too many of those.
	exact bool
}

const (
	missesPerQuery = 2
	maxNearMisses  = 32
)

// ClassOf returns a number that requests share only if they agree on all that has been
// read of them in seeking offers, and through [Searcher.Pair].
func (x *Searcher) ClassOf(r *Request) Class {
	c := x.open(r, freeRows).class
	if len(c.variants.reads) == 0 {
		return c.id
	}
	if c.variants.tree == nil {
		c.variants.tree = &node{}
	}
	n := c.variants.tree
	for _, a := range c.variants.reads {
		var added bool
		if n, added = n.answers.find(x.definition(a), n); added {
			x.memos.bytes[classLevel] += nodeBytes
		}
	}
	if n.variant == 0 {
		x.memos.lastID++
		n.variant = x.memos.lastID
	}
	return n.variant
}

// noteVariant is [Searcher.noteRequest] for a read that has no bearing on the matches.
func (x *Searcher) noteVariant(a *attribute) {
	v := &x.recording.memos[classLevel].class.variants
	switch {
	case a.watched: // even if the class was found by it, the request must learn that it was read
		x.noteRequest(a)
	case a.noted[classLevel] == x.recording.number[classLevel] || slices.Contains(v.reads, a):
	case len(v.reads) == maxVariantReads:
		x.noteRequest(a)
	default:
		v.reads, a.tellsVariants = append(v.reads, a), true
	}
}

// fit returns what the request in hand would take of a resource. If it does not fit,
// forAll says that no other request of its class does either.
func (x *Searcher) fit(row Row) (share capacity.Share, fits, forAll bool) {
	ledger, v := x.resources[row].ledger, &x.recording.memos[classLevel].class.variants
	x.recording.forVariant = !v.exact
	share, short := ledger.Fit(x.bind(row))
	x.recording.forVariant = false
	if short == nil || v.exact {
		return share, short == nil, true
	}
	if name, unasked, left, ok := ledger.Supply(short.Name); ok {
		amount := x.columns.rounded(x.columns.named(name))
		least, isAmount := amountIn(x.definition(amount), unasked)
		if isAmount && least > max(left, 0) {
			x.noteRequest(amount)
			return share, false, true
		}
		if isAmount && v.nearMisses < maxNearMisses {
			v.nearMisses++
			return share, false, false
		}
	}
	v.exact = true
	return x.fit(row)
}

func amountIn(def *classad.Expr, unasked float64) (float64, bool) {
	if def == nil {
		return unasked, true
	}
	v, _ := def.Constant()
	return v.AsNumber()
}

// rounded returns the attribute that stands for another's value, rounded down.
func (t *attributes) rounded(a *attribute) *attribute {
	if a.rounded == nil {
		a.rounded = &attribute{roundedFrom: a}
	}
	return a.rounded
}

// roundDown keeps the first three bits of a positive number, and leaves any other definition as it is.
func (t *attributes) roundDown(def *classad.Expr) *classad.Expr {
	amount, ok := amountIn(def, 0)
	if !ok || !(amount > 0) {
		return def
	}
	const dropped = 50 // of the 52 bits after the first
	bits := math.Float64bits(amount) >> dropped
	if t.roundedAmounts[bits] == nil {
		if t.roundedAmounts == nil {
			t.roundedAmounts = map[uint64]*classad.Expr{}
		}
		t.roundedAmounts[bits] = classad.Literal(classad.Real(math.Float64frombits(bits << dropped)))
	}
	return t.roundedAmounts[bits]
}
