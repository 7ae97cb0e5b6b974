package index

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// A request needs only the best of its matches, and most have one among the first few
// resources in the order of their rank. An order is kept in a memo, so all requests that
// rank alike share it, and it follows changes to the pool.
type order struct {
	rows []Row // the live ones, best first; nil until they are sorted
	// keys has, by row, the [sortKey] of each key that the rows are sorted by.
	keys [][]uint64
	// A total order goes by all the keys and then the name. Any other goes by the
	// leading bits of the first key that varies, and so leaves ties.
	total bool
	// coarse says that one tie holds a large part of the rows.
	coarse bool
	// costly says that a rank took extraordinary steps for some row, and so has no order.
	costly bool
}

// Sorting takes the ranks of rows that may not match, for which no ad is to blame.
// So their extraordinary steps are charged to the searcher's own cost. Once that is over the
// limit, it does without orders until the clock moves.
type sorting struct {
	inHand *order
	cost   cost
	// changed and radix are memory that one sort after another uses.
	changed, radix []Row
}

func (s *sorting) abandon(steps, period int) {
	s.inHand.costly = true
	s.cost.charge(steps, period)
}

func (s *sorting) abandoned() bool { return s.inHand != nil && s.inHand.costly }

// bestOrder returns the rows in the order of the request in hand, or nil if no other request has wanted that.
func (x *Searcher) bestOrder() *order {
	o := x.currentOrder(x.memos.roughOrders, false)
	if o != nil && o.coarse {
		// The later keys may read more of the request, so fewer requests share a total order.
		return cmp.Or(x.currentOrder(x.memos.totalOrders, true), o)
	}
	return o
}

func (x *Searcher) currentOrder(tree *node, total bool) *order {
	m := x.lookupForClass(tree)
	if !m.wanted || x.sorting.cost.charge(0, x.period) {
		m.wanted = true
		return nil
	}
	if m.order == nil {
		m.order = &order{total: total}
	}
	o := m.order
	changes, ok := x.missed(m)
	if !o.costly && (!ok || o.rows == nil || len(changes) > 0) {
		x.startRecording(m, verdictLevel)
		x.sorting.inHand = o
		if ok && o.rows != nil {
			x.reorder(o, x.changedRows(x.sorting.changed[:0], changes, m.topics))
		} else {
			x.sortAll(o)
		}
		if x.halted() {
			o.rows = nil
		}
		x.sorting.inHand, x.recording.memos[verdictLevel] = nil, nil
	}
	if o.rows == nil {
		return nil
	}
	x.dependOn(m)
	return o
}

// sortAll works out an order afresh.
func (x *Searcher) sortAll(o *order) {
	if o.rows == nil {
		o.rows = make([]Row, 0, x.count)
		x.memos.orderBytes += 4 * x.capacity()
	}
	o.rows = x.live.appendRows(o.rows[:0], nil, nil)
	x.evaluateKeys(o, o.rows)
	x.sortRows(o, o.rows)
	const share = 16
	span := len(o.rows) / share
	o.coarse = false
	for i := 0; !o.total && !o.coarse && i+span < len(o.rows); i += 1 + span/2 {
		o.coarse = o.tied(o.rows[i], o.rows[i+span])
	}
}

// reorder moves the rows that have changed to their new places.
func (x *Searcher) reorder(o *order, changed []Row) {
	s, marks := &x.sorting, x.scratch.marks
	if s.changed = changed; len(changed) == 0 {
		return
	}
	for _, row := range changed {
		marks.add(row)
	}
	kept := slices.DeleteFunc(o.rows, marks.has)
	for _, row := range changed {
		marks.remove(row)
	}
	changed = slices.DeleteFunc(changed, func(row Row) bool { return !x.live.has(row) })
	x.evaluateKeys(o, changed)
	x.sortRows(o, changed)
	// The two are merged in place, from the end.
	o.rows = append(o.rows[:len(kept)], changed...)
	end := len(kept)
	for i, row := range slices.Backward(changed) {
		place, _ := slices.BinarySearchFunc(o.rows[:end], row, func(a, b Row) int { return x.compareIn(o, a, b) })
		copy(o.rows[place+i+1:], o.rows[place:end])
		o.rows[place+i], end = row, place
	}
}

// evaluateKeys stores the keys that an order goes by, for some rows.
func (x *Searcher) evaluateKeys(o *order, rows []Row) {
	const leadingBits = ^uint64(math.MaxUint32)
	n, kept := 0, leadingBits
	if o.total {
		kept = math.MaxUint64
	}
	for key := 0; key < keys && (o.total || n == 0); key++ {
		rank, varies := x.keySource(key)
		if !varies {
			continue
		}
		if n == len(o.keys) {
			o.keys = append(o.keys, make([]uint64, x.capacity()))
			x.memos.orderBytes += 8 * x.capacity()
		}
		byRow := o.keys[n]
		x.evaluate(rank, rows, func(rows []Row, out *vector, r result) {
			out.ranks(everyPosition[:len(rows)], r)
			for i, row := range rows {
				byRow[row] = sortKey(out.reals[uint8(i)]) & kept
			}
		})
		n++
	}
}

// sortKey returns a number that is less for a higher rank. Both zeros get the same.
func sortKey(rank float64) uint64 {
	if rank < 0 {
		return math.Float64bits(rank)
	}
	return ^math.Float64bits(rank) &^ (1 << 63)
}

func (x *Searcher) compareIn(o *order, a, b Row) int {
	for _, byRow := range o.keys {
		if byRow[a] != byRow[b] {
			return cmp.Compare(byRow[a], byRow[b])
		}
	}
	if o.total {
		return strings.Compare(x.Name(a), x.Name(b))
	}
	return 0
}

func (o *order) tied(a, b Row) bool { return !o.total && o.keys[0][a] == o.keys[0][b] }

// sortRows sorts rows whose keys are stored.
func (x *Searcher) sortRows(o *order, rows []Row) {
	const fewForRadix = 256
	if len(rows) <= fewForRadix {
		slices.SortFunc(rows, func(a, b Row) int { return x.compareIn(o, a, b) })
		return
	}
	if o.total {
		slices.SortFunc(rows, func(a, b Row) int { return strings.Compare(x.Name(a), x.Name(b)) })
	}
	buffer := slices.Grow(x.sorting.radix[:0], len(rows))[:len(rows)]
	for _, byRow := range slices.Backward(o.keys) {
		radixSort(rows, buffer, byRow)
	}
	x.sorting.radix = buffer
}

// radixSort is a stable sort of rows by their keys. It is several times as fast as one by comparisons.
func radixSort(rows, buffer []Row, byRow []uint64) {
	const digits = 1 << 11
	var differing uint64
	for _, row := range rows {
		differing |= byRow[row] ^ byRow[rows[0]]
	}
	for differing != 0 {
		shift := bits.TrailingZeros64(differing)
		differing &^= (digits - 1) << shift
		var next [digits]int32
		for _, row := range rows {
			next[byRow[row]>>shift%digits]++
		}
		var start int32
		for digit, count := range &next {
			next[digit], start = start, start+count
		}
		for _, row := range rows {
			place := &next[byRow[row]>>shift%digits]
			buffer[*place] = row
			*place++
		}
		copy(rows, buffer)
	}
}

// take appends the first n rows of a set from a place in the order on, and those that tie
// with the last. It also returns the place after them.
func (o *order) take(rows []Row, of bitmap, place, n int) ([]Row, int) {
	end := len(rows)
	rows = slices.Grow(rows, n)[:end+n]
	// This loop takes no branch on the set, which would be mispredicted.
	for all := o.rows; place < len(all) && end < len(rows); place++ {
		rows[end] = all[place]
		end += int(of.bit(all[place]))
	}
	for rows = rows[:end]; place < len(o.rows) && o.tied(o.rows[place], o.rows[place-1]); place++ {
		if of.has(o.rows[place]) {
			rows = append(rows, o.rows[place])
		}
	}
	return rows, place
}
