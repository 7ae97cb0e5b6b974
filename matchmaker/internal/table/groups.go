package table

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A Group is the items that agree on some values.
type Group struct {
	Values []classad.Value
	Count  int
	Sums   []float64
}

type group struct {
	Group
	// text is the values as they print, and bytes about how much they take.
	text  string
	bytes int
}

// groups counts and sums items by their values.
type groups struct {
	*Query
	keys   []groupKey
	byText map[string]*group
	bytes  int
	text   []byte
}

// A groupKey orders groups by one of their columns.
type groupKey struct {
	sortKey
	value func(*group) classad.Value
}

var countKey = classad.Reference("Count")

func newGroups(q *Query) (*groups, error) {
	gs := &groups{Query: q, byText: map[string]*group{}}
	for _, e := range q.Sort {
		key := groupKey{sortKey: sortKeyOf(e)}
		if key.value = q.columnOf(key.expr); key.value == nil {
			return nil, fmt.Errorf("groups cannot be sorted by %.80v, which is not Count, or something that they are grouped by or that is summed", key.expr)
		}
		gs.keys = append(gs.keys, key)
	}
	for i := range q.GroupBy {
		gs.keys = append(gs.keys, groupKey{value: func(g *group) classad.Value { return g.Values[i] }})
	}
	if len(q.GroupBy) == 0 {
		gs.byText[""] = &group{Group: Group{Sums: make([]float64, len(q.Sums))}} // even if nothing is selected
	}
	return gs, nil
}

// columnOf returns nil if groups have no column for an expression.
func (q *Query) columnOf(e *classad.Expr) func(*group) classad.Value {
	same := func(other *classad.Expr) bool {
		other = other.Unwrap()
		return e.Equal(other) || e.Op() == classad.OpReference && other.Op() == classad.OpReference && e.Name().Is(other.Name())
	}
	if i := slices.IndexFunc(q.GroupBy, same); i >= 0 {
		return func(g *group) classad.Value { return g.Values[i] }
	}
	if i := slices.IndexFunc(q.Sums, same); i >= 0 {
		return func(g *group) classad.Value { return classad.Real(g.Sums[i]) }
	}
	if same(countKey) {
		return func(g *group) classad.Value { return classad.Int(int64(g.Count)) }
	}
	return nil
}

func (gs *groups) add(r *reader) (more bool, err error) {
	values, bytes := r.values(gs.GroupBy)
	gs.text = gs.text[:0]
	for _, v := range values {
		gs.text = append(classad.Literal(v).Append(gs.text, classad.StyleNew), ',')
	}
	g := gs.byText[string(gs.text)]
	if g == nil {
		g = &group{Group{Values: values, Sums: make([]float64, len(gs.Sums))}, string(gs.text), bytes + 8*len(gs.Sums)}
		gs.byText[g.text], gs.bytes = g, gs.bytes+g.bytes+len(g.text)
		if gs.bytes > maxHeldBytes {
			return false, errTooLarge
		}
	}
	g.Count++
	for i, e := range gs.Sums {
		n, _ := r.eval(e).AsNumber()
		g.Sums[i] += n
	}
	return true, nil
}

func (gs *groups) compare(a, b *group) int {
	for _, key := range gs.keys {
		if order := key.compare(key.value(a), key.value(b)); order != 0 {
			return order
		}
	}
	return strings.Compare(a.text, b.text)
}

func (gs *groups) fill(_ context.Context, _ *reader, t *Table) {
	t.GroupCount = len(gs.byText)
	bytes := 0
	for _, g := range pageOf(gs.Query, slices.SortedFunc(maps.Values(gs.byText), gs.compare)) {
		if gs.full(bytes) {
			return
		}
		t.Groups, bytes = append(t.Groups, g.Group), bytes+g.bytes
	}
}
