package table

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// A sortKey is an expression to order by.
type sortKey struct {
	expr       *classad.Expr
	descending bool
}

// sortKeyOf reads a minus sign as a direction, so that strings can have one too.
func sortKeyOf(e *classad.Expr) sortKey {
	if e = e.Unwrap(); e.Op() == classad.OpNegate {
		return sortKey{e.Operands()[0].Unwrap(), true}
	}
	return sortKey{expr: e}
}

// compare orders values as "<" does. In either direction, numbers come first, then strings,
// then times, and then what has no order.
func (k sortKey) compare(a, b classad.Value) int {
	class := classOf(a)
	if other := classOf(b); class != other || class == unordered {
		return cmp.Compare(class, other)
	}
	if k.descending {
		a, b = b, a
	}
	switch {
	case classad.OpLess.Apply(a, b).IsTrue():
		return -1
	case classad.OpLess.Apply(b, a).IsTrue():
		return 1
	}
	return 0
}

const unordered = classad.KindList

func classOf(v classad.Value) classad.Kind {
	if n, _ := v.AsNumber(); math.IsNaN(n) || v.IsUndefined() || v.IsError() || v.Kind() >= classad.KindList {
		return unordered
	}
	return max(v.Kind(), classad.KindReal)
}

// rows keeps the items that come first. It sorts them whenever it has twice as many as it needs, and drops the rest.
type rows struct {
	*Query
	keys []sortKey
	// needed is how many come up to the end of the page.
	needed int
	kept   []sortable
	// last is the last of those that were needed when some were dropped, or nil.
	last        *sortable
	seen, bytes int
	scratch     []classad.Value
}

type sortable struct {
	Item
	values []classad.Value
	// place breaks ties.
	place int
}

func (s sortable) size() (bytes int) {
	for _, v := range s.values {
		bytes += sizeOf(v)
	}
	return bytes
}

func newRows(q *Query) *rows {
	rs := &rows{Query: q, needed: math.MaxInt}
	if q.Limit > 0 && q.Offset < math.MaxInt-q.Limit {
		rs.needed = q.Offset + q.Limit
	}
	for _, e := range q.Sort {
		rs.keys = append(rs.keys, sortKeyOf(e))
	}
	return rs
}

func (rs *rows) compare(a, b sortable) int {
	for i, key := range rs.keys {
		if order := key.compare(a.values[i], b.values[i]); order != 0 {
			return order
		}
	}
	return a.place - b.place
}

func (rs *rows) add(r *reader) (more bool, err error) {
	rs.seen++
	if len(rs.keys) == 0 {
		if rs.seen <= rs.needed {
			rs.kept = append(rs.kept, sortable{Item: r.Item})
		}
		return rs.seen < rs.needed, nil
	}
	rs.scratch = rs.scratch[:0]
	for _, key := range rs.keys {
		v := r.eval(key.expr)
		if classOf(v) == unordered {
			v = classad.Undefined()
		}
		rs.scratch = append(rs.scratch, v)
	}
	if rs.last != nil && rs.compare(sortable{r.Item, rs.scratch, rs.seen}, *rs.last) > 0 {
		return true, nil
	}
	s := sortable{r.Item, slices.Clone(rs.scratch), rs.seen}
	rs.kept, rs.bytes = append(rs.kept, s), rs.bytes+s.size()
	if len(rs.kept)/2 >= rs.needed {
		slices.SortFunc(rs.kept, rs.compare)
		for _, dropped := range rs.kept[rs.needed:] {
			rs.bytes -= dropped.size()
		}
		rs.kept = slices.Delete(rs.kept, rs.needed, len(rs.kept))
		rs.last = new(rs.kept[rs.needed-1])
	}
	if rs.bytes > maxHeldBytes {
		return false, errTooLarge
	}
	return true, nil
}

func (rs *rows) fill(ctx context.Context, r *reader, t *Table) {
	if len(rs.keys) > 0 {
		slices.SortFunc(rs.kept, rs.compare)
	}
	bytes := 0
	for _, s := range pageOf(rs.Query, rs.kept) {
		if rs.full(bytes) || ctx.Err() != nil {
			return
		}
		r.moveTo(s.Item)
		row, size := r.row(rs.Query)
		t.Rows, bytes = append(t.Rows, row), bytes+size
	}
}
