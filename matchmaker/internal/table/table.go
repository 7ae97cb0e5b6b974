// Package table selects ads by a constraint, and then sorts and pages them, or groups, counts and sums them.
//
// It goes through the ads once, and keeps only those that may be on the page.
package table

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Item is a resource or a request. The other is nil.
type Item struct {
	Resource *state.Resource
	Request  *state.Request
}

// Entry returns that of the resource or the request.
func (it Item) Entry() state.Entry {
	if it.Resource != nil {
		return it.Resource.Entry
	}
	return it.Request.Entry()
}

// A Query says what to make of some items. Package matchmaker describes the fields.
type Query struct {
	Constraint                   *classad.Expr
	Columns, Sort, GroupBy, Sums []*classad.Expr
	Remaining, Reasons, RowsOnly bool
	Offset, Limit, MaxBytes      int
}

func (q *Query) expressions() []*classad.Expr {
	all := slices.Concat(q.Columns, q.GroupBy, q.Sums)
	if !q.grouped() {
		all = append(all, q.Sort...) // the keys of groups are among the others, or are Count
	}
	if q.Constraint != nil {
		all = append(all, q.Constraint)
	}
	return all
}

func (q *Query) grouped() bool { return len(q.GroupBy)+len(q.Sums) > 0 }

// NeedsReasons reports whether answering takes a planner.
func (q *Query) NeedsReasons() bool {
	return q.Reasons || slices.ContainsFunc(suppliedTo(q.expressions(), requestAttributes), func(a poolAttribute) bool { return a.needsReason })
}

// A Pool is where the items are from.
type Pool struct {
	State *state.State
	Now   time.Time
	// Why returns the reason that a request waits.
	Why func(*state.Request) placement.Reason
	// OfRequests says that the items are requests.
	OfRequests bool
	// All, if set, yields every item of that kind. Otherwise those that are given are all.
	All iter.Seq[Item]
}

// A Table is the answer to a query. Package matchmaker describes the fields, and those of the other types here.
type Table struct {
	Total, GroupCount int
	Rows              []Row
	Groups            []Group
	Warnings          []string
}

// A Row is an item on the page.
type Row struct {
	Item
	Ad       *classad.Ad
	Values   []classad.Value
	Claims   int
	Capacity []state.Capacity
	Cordon   string
	Reason   placement.Reason
}

// maxHeldBytes bounds the values that are kept to sort or group by.
const maxHeldBytes = 256 << 20

var errTooLarge = fmt.Errorf("the values to sort or group by take more than %d MB; select fewer ads, or use shorter values", maxHeldBytes>>20)

// A collector takes the items that are selected, and makes the page of them.
type collector interface {
	// add takes the item that the reader is at, and reports whether a later one could be on the page.
	add(*reader) (more bool, err error)
	fill(context.Context, *reader, *Table)
}

// Make answers a query about some items, which are in the order that ties keep. If the context ends, the answer is worthless.
func Make(ctx context.Context, pool Pool, q *Query, items iter.Seq[Item]) (t Table, err error) {
	var page collector = newRows(q)
	if q.grouped() {
		if page, err = newGroups(q); err != nil {
			return t, err
		}
	}
	r := newReader(pool, q)
	names := explain.NewNameCheck(q.expressions(), r.suppliedNames())
	for item := range items {
		if ctx.Err() != nil {
			return t, ctx.Err()
		}
		r.moveTo(item)
		if pool.All == nil {
			names.See(item.visibleAd())
		}
		if q.Constraint != nil && !r.eval(q.Constraint).IsTrue() {
			continue
		}
		t.Total++
		if more, err := page.add(r); err != nil {
			return t, err
		} else if !more && q.RowsOnly {
			break
		}
	}
	page.fill(ctx, r, &t)
	if q.RowsOnly {
		t.Total = 0
		return t, nil
	}
	if pool.All != nil {
		pool.All(func(item Item) bool { return names.See(item.visibleAd()) })
	}
	t.Warnings = names.Warnings(pool.Now)
	return t, nil
}

// visibleAd has every name that the item has, with those that its ledger adds.
func (it Item) visibleAd() *classad.Ad {
	if it.Resource != nil {
		return it.Resource.Ledger.Ad()
	}
	return it.Request.Ad
}

// pageOf returns the part of a sorted list that a query asks for.
func pageOf[T any](q *Query, all []T) []T {
	page := all[min(q.Offset, len(all)):]
	if q.Limit > 0 {
		page = page[:min(q.Limit, len(page))]
	}
	return page
}

// full reports whether a page whose values have some size can take no more.
func (q *Query) full(bytes int) bool { return q.MaxBytes > 0 && bytes >= q.MaxBytes }
