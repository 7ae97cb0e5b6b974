package index

import (
	"slices"
	"unsafe"
)

// refresh brings a class's matches up to date with the log. Offers are tested only when
// they come up for the ranking, as most never do.
func (x *Searcher) refresh(m *memo) {
	c := m.class
	changes, ok := x.missed(m)
	if c.matches == nil {
		c.matches, ok = x.newBitmap(), false
		x.memos.bytes[classLevel] += x.capacity()/8 + 200
	}
	if ok && len(changes) == 0 {
		return
	}
	c.counted = false
	universe := x.universe(c.mode)
	switch {
	case !ok || c.unverified && len(changes) > x.mostAdmitted()+x.capacity()/4:
		copy(c.matches, universe)
		if c.doubt(); c.mode == allRows {
			x.verifyAll(c)
		}
	case c.mode == freeRows && len(changes) > x.mostAdmitted()+len(x.live) && (c.unverified || c.matches.count() <= len(changes)):
		for _, change := range changes {
			c.matches[change.row>>6] |= uint64(bit(change.topics&m.topics != 0)) << (change.row & 63)
		}
		c.matches.intersect(universe)
		c.doubt()
	default:
		x.scratch.changed = x.changedRows(x.scratch.changed[:0], changes, m.topics)
		x.retest(c, x.scratch.changed)
	}
}

// doubt marks a class's matches as yet to be tested.
func (c *class) doubt() {
	c.reset()
	c.unverified = true
}

func (x *Searcher) universe(mode mode) bitmap {
	if mode == freeRows {
		return x.free
	}
	return x.live
}

// changedRows appends, once each, the rows in a stretch of the log in which some topics have changed.
func (x *Searcher) changedRows(rows []Row, changes []change, of topics) []Row {
	marks := x.scratch.marks
	for _, change := range changes {
		if change.topics&of != 0 && !marks.has(change.row) {
			marks.add(change.row)
			rows = append(rows, change.row)
		}
	}
	for _, row := range rows {
		marks.remove(row)
	}
	return rows
}

// retest tests and ranks rows that have changed.
func (x *Searcher) retest(c *class, changed []Row) {
	for _, row := range changed {
		c.matches.remove(row)
	}
	if len(changed) == 1 {
		c.drop(changed[0])
	} else {
		c.dropChanged(changed, c.matches)
	}
	universe := x.universe(c.mode)
	changed = slices.DeleteFunc(changed, func(row Row) bool { return !universe.has(row) })
	if c.unverified && len(changed) > x.mostAdmitted() {
		c.reset()
	} else if len(changed) > 0 {
		changed = x.keep(changed, func(alive *survivors) {
			x.recallAll(x.testsOf(c), alive)
			x.applyAll(alive)
		})
	}
	for _, row := range changed {
		c.matches.add(row)
	}
	x.admit(&c.ranking, changed)
}

// testsOf returns the tests of the class in hand. One that is tested a second time will most likely be again, so it then keeps them.
func (x *Searcher) testsOf(c *class) []test {
	if !c.tested {
		c.tested, x.scratch.tests = true, x.appendTests(x.scratch.tests[:0])
		return x.scratch.tests
	}
	if c.tests == nil {
		c.tests = x.appendTests(nil)
		x.memos.bytes[classLevel] += len(c.tests) * int(unsafe.Sizeof(test{}))
	}
	return c.tests
}

// keep returns the rows that a filter leaves.
func (x *Searcher) keep(rows []Row, filter func(*survivors)) []Row {
	s := &x.scratch
	s.survivors = survivors{bitmap: s.alive, some: true, few: len(rows) <= len(s.alive), rows: append(s.survivors.rows[:0], rows...)}
	for _, row := range rows {
		s.alive.add(row)
	}
	filter(&s.survivors)
	kept := rows[:0]
	for _, row := range rows {
		if s.alive.has(row) {
			kept = append(kept, row)
			s.alive.remove(row)
		}
	}
	return kept
}

// verifyAll tests all that may match a class.
func (x *Searcher) verifyAll(c *class) {
	alive := survivors{bitmap: c.matches}
	x.recallAll(x.testsOf(c), &alive)
	x.applyAll(&alive)
	c.unverified = false
}

// firstTested is how many rows are tested at first in seeking the best. No more than that need no order.
const firstTested = 24

// leading returns matches of a class among which its best n are, and whether they are all that it has.
func (x *Searcher) leading(c *class, n int) (rows []Row, all bool) {
	s, alive := &x.scratch, survivors{bitmap: c.matches}
	if c.unverified {
		x.recallAll(x.testsOf(c), &alive)
	}
	var o *order
	left := c.matches.count()
	if left > max(firstTested, 2*n) {
		o = x.bestOrder()
	}
	if c.ordered = o != nil; o == nil {
		if c.unverified && left > 0 {
			x.applyAll(&alive)
		}
		c.unverified, s.leading = false, c.matches.appendRows(s.leading[:0], nil, nil)
		return s.leading, true
	}
	if rows = s.leading[:0]; c.unverified {
		x.applyAhead(&alive)
		left = c.matches.count()
	}
	for place, step := 0, firstTested+n; len(rows) < n && left > 0 && place < len(o.rows) && !x.halted(); step *= 3 {
		found := len(rows)
		rows, place = o.take(rows, c.matches, place, step)
		if left -= len(rows) - found; c.unverified {
			rows = rows[:found+len(x.verify(c, rows[found:]))]
		}
	}
	all = len(rows) < n || left == 0
	c.unverified, s.leading = c.unverified && !all, rows
	return rows, all
}

// verify tests some rows that may match a class, and returns those that do.
func (x *Searcher) verify(c *class, rows []Row) []Row {
	for _, row := range rows {
		c.matches.remove(row)
	}
	rows = x.keep(rows, x.applyAll)
	for _, row := range rows {
		c.matches.add(row)
	}
	return rows
}
