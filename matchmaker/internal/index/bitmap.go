package index

import "math/bits"

// A bitmap is a set of rows. All of an index's bitmaps are the same length.
type bitmap []uint64

func (b bitmap) has(r Row) bool { return b[r>>6]&(1<<(r&63)) != 0 }
func (b bitmap) add(r Row)      { b[r>>6] |= 1 << (r & 63) }
func (b bitmap) remove(r Row)   { b[r>>6] &^= 1 << (r & 63) }

// bit is [bitmap.has] as 1 or 0.
func (b bitmap) bit(r Row) uint64 { return b[r>>6] >> (r & 63) & 1 }

func (b bitmap) set(r Row, on bool) {
	if on {
		b.add(r)
	} else {
		b.remove(r)
	}
}

func (b bitmap) subtract(other bitmap) {
	other = other[:len(b)]
	for i := range b {
		b[i] &^= other[i]
	}
}

func (b bitmap) intersect(other bitmap) {
	other = other[:len(b)]
	for i := range b {
		b[i] &= other[i]
	}
}

func (b bitmap) intersects(other bitmap) bool {
	other = other[:len(b)]
	for i := range b {
		if b[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (b bitmap) count() int {
	n := 0
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// countWithin counts the rows that are also in within, which may be nil, and not in except.
func (b bitmap) countWithin(within, except bitmap) int {
	if within == nil {
		within = b
	}
	n, within, except := 0, within[:len(b)], except[:len(b)]
	for i, word := range b {
		n += bits.OnesCount64(word & within[i] &^ except[i])
	}
	return n
}

// appendRows appends the rows that are also in within, and not in except.
// Either may be nil.
func (b bitmap) appendRows(rows []Row, within, except bitmap) []Row {
	for i, word := range b {
		if within != nil {
			word &= within[i]
		}
		if except != nil {
			word &^= except[i]
		}
		for ; word != 0; word &= word - 1 {
			rows = append(rows, Row(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return rows
}
