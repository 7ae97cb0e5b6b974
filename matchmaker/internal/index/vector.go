package index

import (
	"math"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

const batchSize = 256

// A selection is some of the positions of a batch.
type selection []uint8

var everyPosition = func() (all [batchSize]uint8) {
	for i := range all {
		all[i] = uint8(i)
	}
	return all
}()

// A vector has room for a value at each position of a batch.
type vector struct {
	values [batchSize]classad.Value
	ints   [batchSize]int64 // or booleans, as 0 and 1
	reals  [batchSize]float64
}

// A form says where the values of a selection are.
type form uint8

const (
	asValues form = iota
	asOne         // they are all the same, and not in the vector
	asBools
	asInts
	asReals
)

// A result goes with a vector.
type result struct {
	form form
	one  classad.Value
	// column, unless nil, says that the values are that column's.
	column *column
}

func same(v classad.Value) result { return result{form: asOne, one: v} }

// box moves a result into the vector's values, unless it is one for all.
func (out *vector) box(sel selection, r result) result {
	switch r.form {
	case asOne:
		return r
	case asBools:
		for _, i := range sel {
			out.values[i] = classad.Bool(out.ints[i] != 0)
		}
	case asInts:
		for _, i := range sel {
			out.values[i] = classad.Int(out.ints[i])
		}
	case asReals:
		for _, i := range sel {
			out.values[i] = classad.Real(out.reals[i])
		}
	}
	return result{}
}

// fill moves any result into the vector's values.
func (out *vector) fill(sel selection, r result) {
	if out.box(sel, r).form == asOne {
		for _, i := range sel {
			out.values[i] = r.one
		}
	}
}

// narrow moves values into the vector's ints if they are all booleans, or all integers.
func (out *vector) narrow(sel selection, r result) result {
	if r.form != asValues {
		return r
	}
	f := formOf(out.values[sel[0]])
	if f != asBools && f != asInts {
		return r
	}
	for _, i := range sel {
		if formOf(out.values[i]) != f {
			return r
		}
		out.ints[i] = wholeOf(out.values[i])
	}
	return result{form: f}
}

// falseElsewhere extends the result for a part of a selection to all of it.
func (out *vector) falseElsewhere(sel, part selection, r result) result {
	if r.numeric() == asBools {
		out.unbox(part, r, asInts)
		var kept [batchSize]uint8
		for _, i := range part {
			kept[i] = uint8(out.ints[i])
		}
		for _, i := range sel {
			out.ints[i] = int64(kept[i])
		}
		return result{form: asBools}
	}
	out.fill(part, r)
	for _, i := range sel {
		if len(part) > 0 && part[0] == i {
			part = part[1:]
		} else {
			out.values[i] = classad.Bool(false)
		}
	}
	return result{}
}

// truths moves a result into the vector's ints: 1 where it counts as true, and otherwise 0.
func (out *vector) truths(sel selection, r result) {
	if r.form == asBools {
		return
	}
	out.fill(sel, r)
	for _, i := range sel {
		out.ints[i] = bit(out.values[i].IsTrue())
	}
}

// ranks moves a result into the vector's reals, as ranks.
func (out *vector) ranks(sel selection, r result) {
	if f := r.numeric(); f == asValues {
		out.fill(sel, r)
		for _, i := range sel {
			out.reals[i] = pairing.RankOf(out.values[i])
		}
		return
	}
	out.unbox(sel, r, asReals)
	for _, i := range sel {
		if math.IsNaN(out.reals[i]) {
			out.reals[i] = 0
		}
	}
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// formOf returns the form that a run of values like v can take.
func formOf(v classad.Value) form {
	switch v.Kind() {
	case classad.KindBool:
		return asBools
	case classad.KindInt:
		return asInts
	case classad.KindReal:
		return asReals
	default:
		return asValues
	}
}

// numeric returns the form that a result has or could take, which is asValues
// unless it is all numbers of one type.
func (r result) numeric() form {
	if r.form == asOne {
		return formOf(r.one)
	}
	return r.form
}

// unbox moves a numeric result into the vector's ints, or with asReals its reals.
func (out *vector) unbox(sel selection, r result, to form) {
	switch {
	case r.form == asOne && to == asReals:
		f, _ := r.one.AsNumber()
		for _, i := range sel {
			out.reals[i] = f
		}
	case r.form == asOne:
		n := wholeOf(r.one)
		for _, i := range sel {
			out.ints[i] = n
		}
	case r.form != asReals && to == asReals:
		for _, i := range sel {
			out.reals[i] = float64(out.ints[i])
		}
	}
}

func wholeOf(v classad.Value) int64 {
	if n, ok := v.AsInt(); ok {
		return n
	}
	return bit(v.IsTrue())
}

// cells are values by row or by variant. While they are all numbers of one type
// they take a third of the memory, and a batch computes with them as they are.
type cells struct {
	form   form
	words  []uint64
	values []classad.Value // instead, once the form is asValues
}

// set stores a value, and makes room for so many if there is not.
func (c *cells) set(i int, v classad.Value, room int) {
	if c.words == nil && c.values == nil {
		c.form = formOf(v)
	}
	if c.form != asValues && c.form != formOf(v) {
		c.values = make([]classad.Value, len(c.words))
		for i := range c.words {
			c.values[i] = c.at(i)
		}
		c.form, c.words = asValues, nil
	}
	if c.form == asValues {
		c.values = append(c.values, make([]classad.Value, max(room-len(c.values), 0))...)
		c.values[i] = v
		return
	}
	c.words = append(c.words, make([]uint64, max(room-len(c.words), 0))...)
	if f, _ := v.AsNumber(); c.form == asReals {
		c.words[i] = math.Float64bits(f)
	} else {
		c.words[i] = uint64(wholeOf(v))
	}
}

func (c *cells) at(i int) classad.Value {
	switch c.form {
	case asBools:
		return classad.Bool(c.words[i] != 0)
	case asInts:
		return classad.Int(int64(c.words[i]))
	case asReals:
		return classad.Real(math.Float64frombits(c.words[i]))
	default:
		return c.values[i]
	}
}

// gather reads the cell at each selected position's index.
func (c *cells) gather(indexes *[batchSize]int32, sel selection, out *vector) result {
	switch words, values := c.words, c.values; c.form {
	case asValues:
		for _, i := range sel {
			out.values[i] = values[indexes[i]]
		}
	case asReals:
		for _, i := range sel {
			out.reals[i] = math.Float64frombits(words[indexes[i]])
		}
	default:
		for _, i := range sel {
			out.ints[i] = int64(words[indexes[i]])
		}
	}
	return result{form: c.form}
}
