package backend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Query is one of package matchmaker, whose answer comes whole and not in pages.
type Query struct {
	matchmaker.Query
	// Now is the time that expressions see.
	Now time.Time
	// WithAds says that the caller reads the rows' ads. Attributes, unless empty, are all that it reads of them.
	WithAds    bool
	Attributes []string
}

// claimNames are those of the names that the pool supplies to a query whose values a claim changes.
var claimNames = map[matchmaker.Kind][]classad.Name{
	matchmaker.Resource: {classad.NewName("ClaimCount"), classad.NewName("InUse"), classad.NewName("Free")},
	matchmaker.Request:  {classad.NewName("ClaimCount"), classad.NewName("Waiting")},
}

// readsClaims reports whether a negotiation could change the answer.
func (q Query) readsClaims() bool {
	reads := func(e *classad.Expr) bool { return conjunct.Mentions(e, claimNames[q.Kind]...) }
	return q.Remaining || q.Constraint != nil && reads(q.Constraint) || slices.ContainsFunc(slices.Concat(q.Columns, q.Sort, q.GroupBy, q.Sums), reads)
}

// Query implements [Pool]. If it asks what is claimed or what waits, that is after a negotiation. Otherwise it makes
// no pool and keeps only the ads that it returns, so that it can go through files that do not fit in memory.
func (l *Local) Query(ctx context.Context, q Query) (matchmaker.Table, error) {
	if q.NeedsReasons() || q.readsClaims() && len(l.RequestFiles) > 0 && len(l.ResourceFiles) > 0 {
		return l.queryAfterNegotiation(ctx, q)
	}
	files := l.ResourceFiles
	if q.Kind == matchmaker.Request {
		files = l.RequestFiles
	}
	var unread error
	t, err := matchmaker.Tabulate(ctx, q.Now, q.Query, func(yield func(string, *classad.Ad) bool) {
		unread = l.Loader.Each(files, func(ad input.Ad) error {
			if !yield(ad.Name, ad.Ad) {
				return errors.New("the query has ended") // with an error of its own
			}
			return nil
		})
	})
	return t, cmp.Or(err, unread)
}

func (l *Local) queryAfterNegotiation(ctx context.Context, q Query) (matchmaker.Table, error) {
	view, err := l.negotiated()
	if err != nil {
		return matchmaker.Table{}, err
	}
	t, err := view.Tabulate(ctx, q.Now, q.Query)
	for i := range t.Rows {
		row := &t.Rows[i]
		row.Name, row.Reason = withoutSuffixes(row.Name), reasonWithoutSuffixes(row.Reason)
		removeSuffixesFromValues(row.Values)
	}
	for _, g := range t.Groups {
		removeSuffixesFromValues(g.Values)
	}
	return t, err
}

func removeSuffixesFromValues(values []classad.Value) {
	for i, v := range values {
		if text, ok := v.AsString(); ok {
			values[i] = classad.String(withoutSuffixes(text))
		}
	}
}

// Query implements [Pool].
func (r *Remote) Query(ctx context.Context, q Query) (matchmaker.Table, error) {
	if len(q.Sort) == 0 || !q.WithAds || len(q.Attributes) > 0 {
		return r.allPages(ctx, q)
	}
	// Few whole ads fit in a page, and the server sorts the pool again for each. So they are fetched afterwards, by name.
	q.WithAds = false
	t, err := r.allPages(ctx, q)
	if err != nil {
		return t, err
	}
	ads := map[string]*classad.Ad{}
	for rows := range slices.Chunk(t.Rows, wire.MaxBatch) {
		named := Query{Query: matchmaker.Query{Kind: q.Kind, Remaining: q.Remaining}, Now: q.Now, WithAds: true}
		for _, row := range rows {
			named.Names = append(named.Names, row.Name)
		}
		fetched, err := r.allPages(ctx, named)
		if err != nil {
			return t, err
		}
		for _, row := range fetched.Rows {
			ads[row.Name] = row.Ad
		}
	}
	for i, row := range t.Rows {
		t.Rows[i].Ad = ads[row.Name]
	}
	t.Rows = slices.DeleteFunc(t.Rows, func(row matchmaker.Row) bool { return row.Ad == nil }) // it has left meanwhile
	return t, nil
}

func (q Query) request() *pb.TabulateRequest {
	texts := func(exprs []*classad.Expr) (all []string) {
		for _, e := range exprs {
			all = append(all, e.String())
		}
		return all
	}
	req := &pb.TabulateRequest{
		Kind: pb.Kind(q.Kind), Names: q.Names, Columns: texts(q.Columns), Sort: texts(q.Sort), GroupBy: texts(q.GroupBy), Sums: texts(q.Sums),
		Remaining: q.Remaining, Reasons: q.Reasons, Now: timestamppb.New(q.Now),
	}
	if q.Constraint != nil {
		req.Constraint = q.Constraint.String()
	}
	if q.WithAds {
		req.Format, req.Projection = pb.AdFormat_AD_FORMAT_TEXT, q.Attributes
	}
	return req
}

func (r *Remote) allPages(ctx context.Context, q Query) (t matchmaker.Table, err error) {
	req, listed := q.request(), map[string]bool{}
	for got, pageSize := 0, wire.MaxRows; ; req.RowsOnly = true {
		if q.Limit > 0 {
			pageSize = min(pageSize, q.Limit-got)
		}
		req.Limit = int32(pageSize)
		page, err := r.Client.Tabulate(ctx, req)
		if err != nil {
			return t, err
		}
		if !req.RowsOnly {
			t.Total, t.GroupCount, t.Warnings = int(page.Total), int(page.GroupCount), page.Warnings
		}
		if err := addPage(&t, page, listed); err != nil {
			return t, err
		}
		size := len(page.Rows) + len(page.Groups)
		got += size
		if size == 0 || got == q.Limit || !req.RowsOnly && size == cmp.Or(t.GroupCount, t.Total) {
			return t, nil
		}
		if len(page.Rows) > 0 && len(q.Sort) == 0 {
			req.After = t.Rows[len(t.Rows)-1].Name
		} else {
			req.Offset = int32(got)
		}
		pageSize = min(2*size, wire.MaxRows) // the server works out no more than may fit
	}
}

// addPage leaves out a row that is listed already, as a change to the pool may move it to the next page.
func addPage(t *matchmaker.Table, page *pb.TabulateResponse, listed map[string]bool) error {
	for _, in := range page.Rows {
		row, err := message.DecodeRow(in)
		if err != nil {
			return err
		}
		if !listed[row.Name] {
			listed[row.Name], t.Rows = true, append(t.Rows, row)
		}
	}
	for _, in := range page.Groups {
		group, err := message.DecodeRowGroup(in)
		if err != nil {
			return err
		}
		t.Groups = append(t.Groups, group)
	}
	return nil
}
