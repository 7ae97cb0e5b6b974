package matchmaker

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
	"github.com/symmatch/symmatch/matchmaker/internal/table"
)

// A Query selects ads of one kind, and lists them as rows, or else groups, counts and sums them.
//
// Its expressions are evaluated in each ad alone. Where the ad lacks these names, the pool supplies them:
//
//	In any ad:     ClaimCount
//	In a resource: Cordoned, Cordon (as in a Row), and Capacity.R, InUse.R and Free.R for a named resource R
//	In a request:  Submitter, Waiting, and if it waits, WaitReason (such as "busy") and WaitDetail
type Query struct {
	Kind Kind
	// Constraint, unless nil, selects the ads in which it is true.
	Constraint *classad.Expr
	// Names, unless empty, selects only the ads of those names, and After only those whose names come after it.
	Names []string
	After string
	// Columns are evaluated in each row.
	Columns []*classad.Expr
	// Sort orders by each key in turn: the least first, or the greatest if the key is negated. Undefined comes
	// last either way. For groups, each key is one of GroupBy, one of Sums, or Count.
	Sort []*classad.Expr
	// If there is any of GroupBy or Sums, the answer has groups and no rows. Without GroupBy there is one group.
	GroupBy, Sums []*classad.Expr
	// Remaining shows each resource less what is in use.
	Remaining bool
	// Reasons gives the row of each waiting request its reason.
	Reasons bool
	// The page starts after Offset rows or groups. It ends after Limit of them, or once their values
	// take about MaxBytes. Either of those is 0 for no limit.
	Offset, Limit, MaxBytes int
	// RowsOnly leaves out the total and the warnings, so that a page which is not sorted costs only its own rows.
	RowsOnly bool
}

// A Table is the answer to a [Query].
type Table struct {
	// Total is how many ads were selected, and GroupCount how many groups they form, on all pages together.
	Total, GroupCount int
	// Rows that tie are in the order of their names, and Groups in that of their values.
	Rows   []Row
	Groups []RowGroup
	// Warnings are of names in the expressions that no ad has, each with what may have been meant.
	Warnings []string
}

// A Row is one ad in a [Table].
type Row struct {
	// Entry has the ad as the expressions saw it.
	Entry
	// Values are those of the columns. Any past half of [classad.MaxAdBytes] in all are error.
	Values []classad.Value
	Claims int
	// Capacity and Cordon are a resource's. Cordon is for people: the window that it is in, or else its next, if any.
	Capacity []Capacity
	Cordon   string
	// Submitter and Reason are a request's.
	Submitter string
	Reason    Reason
}

// A RowGroup is the ads whose values of GroupBy are identical, in type and case too.
type RowGroup struct {
	Values []classad.Value
	Count  int
	// In Sums, true adds 1, and any other value that is no number adds nothing.
	Sums []float64
}

func (q Query) internal() *table.Query {
	return &table.Query{
		Constraint: q.Constraint, Columns: q.Columns, Sort: q.Sort, GroupBy: q.GroupBy, Sums: q.Sums,
		Remaining: q.Remaining, Reasons: q.Reasons, RowsOnly: q.RowsOnly, Offset: q.Offset, Limit: q.Limit, MaxBytes: q.MaxBytes,
	}
}

func (q Query) check() error {
	switch {
	case q.Kind != Resource && q.Kind != Request:
		return errors.New("it needs a kind")
	case q.Offset < 0 || q.Limit < 0:
		return errors.New("its offset or its limit is negative")
	case slices.Contains(slices.Concat(q.Columns, q.Sort, q.GroupBy, q.Sums), nil):
		return errors.New("one of its expressions is nil")
	}
	return nil
}

func invalidQuery(err error) error { return fmt.Errorf("%w query: %w", ErrInvalid, err) }

// NeedsReasons reports whether the query asks why requests wait, which only a pool can say.
func (q Query) NeedsReasons() bool {
	return q.Kind == Request && q.check() == nil && q.internal().NeedsReasons()
}

// Tabulate answers a query. It goes through the ads once, and keeps only those that may be on the page.
func (v *View) Tabulate(ctx context.Context, now time.Time, q Query) (t Table, err error) {
	if err := q.check(); err != nil {
		return Table{}, invalidQuery(err)
	}
	pool := table.Pool{State: v.state, Now: now, All: v.items(Query{Kind: q.Kind})}
	if !q.NeedsReasons() {
		return tabulate(ctx, pool, q, v.items(q))
	}
	if cancelled := v.readers.Ask(ctx, v.state, now, func(p *placement.Planner) {
		pool.Why = p.Why
		t, err = tabulate(ctx, pool, q, v.items(q))
	}); cancelled != nil {
		return Table{}, cancelled
	}
	return t, err
}

// items yields the ads that a query's kind and names select, by name.
func (v *View) items(q Query) iter.Seq[table.Item] {
	return func(yield func(table.Item) bool) {
		switch {
		case len(q.Names) > 0:
			for _, name := range slices.Compact(slices.Sorted(slices.Values(q.Names))) {
				item := table.Item{Resource: v.state.Resource(name)}
				if q.Kind == Request {
					item = table.Item{Request: v.state.Request(name)}
				}
				if item != (table.Item{}) && name > q.After && !yield(item) {
					return
				}
			}
		case q.Kind == Request:
			v.state.Requests(q.After)(func(r *state.Request) bool { return yield(table.Item{Request: r}) })
		default:
			v.state.Resources(q.After)(func(r *state.Resource) bool { return yield(table.Item{Resource: r}) })
		}
	}
}

// Tabulate is [View.Tabulate] for ads that are in no pool, each with its name. They need not
// fit in memory. Rows that tie are in the order of the ads. It refuses a query that [Query.NeedsReasons].
func Tabulate(ctx context.Context, now time.Time, q Query, ads iter.Seq2[string, *classad.Ad]) (Table, error) {
	if err := q.check(); err != nil {
		return Table{}, invalidQuery(err)
	}
	if q.NeedsReasons() {
		return Table{}, invalidQuery(errors.New("only a pool can say why a request waits"))
	}
	var defaults Config
	empty := state.NewWriter(defaults.policy())
	return tabulate(ctx, table.Pool{State: &empty.State, Now: now}, q, func(yield func(table.Item) bool) {
		for name, ad := range ads {
			if q.After != "" && name <= q.After || len(q.Names) > 0 && !slices.Contains(q.Names, name) {
				continue
			}
			var item table.Item
			if e := (state.Entry{Name: name, Ad: ad}); q.Kind == Request {
				item.Request = state.NewRequest(empty.Policy, e)
				item.Request.IsGangAd = IsGangAd(ad)
			} else {
				item.Resource = state.NewResource(empty.Policy, e)
			}
			if !yield(item) {
				return
			}
		}
	})
}

func tabulate(ctx context.Context, pool table.Pool, q Query, items iter.Seq[table.Item]) (Table, error) {
	pool.OfRequests = q.Kind == Request
	t, err := table.Make(ctx, pool, q.internal(), items)
	if ctx.Err() != nil {
		return Table{}, ctx.Err()
	}
	if err != nil {
		return Table{}, invalidQuery(err)
	}
	return Table{
		Total: t.Total, GroupCount: t.GroupCount, Warnings: t.Warnings,
		Groups: convert(t.Groups, func(g table.Group) RowGroup { return RowGroup(g) }),
		Rows: convert(t.Rows, func(r table.Row) Row {
			row := Row{Entry: entryOf(q.Kind, r.Entry()), Values: r.Values, Claims: r.Claims, Capacity: capacitiesOf(r.Capacity), Cordon: r.Cordon, Reason: reasonOf(r.Reason)}
			row.Ad = r.Ad
			if r.Request != nil {
				row.Submitter = r.Request.Submitter
			}
			return row
		}),
	}, nil
}
