package service

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/wire"
	wiremessage "github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// maxExpressions is the most that one query may have, besides its constraint.
const maxExpressions = 100

func parseTabulate(req *pb.TabulateRequest) (q matchmaker.Query, err error) {
	q = matchmaker.Query{
		Names: req.Names, After: req.After, Remaining: req.Remaining, Reasons: req.Reasons, RowsOnly: req.RowsOnly,
		Offset: int(req.Offset), Limit: min(cmp.Or(int(req.Limit), wire.MaxBatch), wire.MaxRows), MaxBytes: wire.PageBytes,
	}
	if q.Kind, err = parseKind("kind", req.Kind); err != nil {
		return q, err
	}
	switch n := len(req.Columns) + len(req.Sort) + len(req.GroupBy) + len(req.Sums); {
	case req.Offset < 0:
		return q, fault.BadField.InField("offset", "it is negative")
	case req.Limit < 0:
		return q, fault.BadField.InField("limit", "it is negative")
	case n > maxExpressions:
		return q, fault.BadField.InField("columns", "%d expressions with those of sort, group_by and sums, and one call takes %d", n, maxExpressions)
	}
	if req.Constraint != "" {
		if q.Constraint, err = classad.ParseExpr(req.Constraint); err != nil {
			return q, fault.BadField.InExpression("constraint", err)
		}
	}
	return q, cmp.Or(
		checkBatch("names", len(req.Names)), checkFormat(req.Format),
		parseExpressions("columns", req.Columns, &q.Columns), parseExpressions("sort", req.Sort, &q.Sort),
		parseExpressions("group_by", req.GroupBy, &q.GroupBy), parseExpressions("sums", req.Sums, &q.Sums))
}

func parseExpressions(field string, texts []string, into *[]*classad.Expr) error {
	for i, text := range texts {
		e, err := classad.ParseExpr(text)
		if err != nil {
			return fault.BadField.InExpression(fmt.Sprintf("%s[%d]", field, i), err)
		}
		*into = append(*into, e)
	}
	return nil
}

func (s *service) Tabulate(ctx context.Context, req *pb.TabulateRequest) (*pb.TabulateResponse, error) {
	q, err := parseTabulate(req)
	if err != nil {
		return nil, err
	}
	var shown query
	if shown.projection, err = parseProjection(req.Projection); err != nil {
		return nil, err
	}
	now, err := s.parseNow(req.Now)
	if err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	var t matchmaker.Table
	search := func() (err error) {
		t, err = view.Pool.Tabulate(ctx, now, q)
		return err
	}
	evaluates := q.Constraint != nil || len(q.Columns)+len(q.Sort)+len(q.GroupBy)+len(q.Sums) > 0
	if evaluates && len(q.Names) == 0 || q.NeedsReasons() {
		err = s.workers.Do(ctx, search)
	} else {
		err = search()
	}
	if err != nil {
		return nil, invalidAsBadField(err)
	}

	resp := &pb.TabulateResponse{Revision: message.Revision(view.Revision), Total: int32(t.Total), GroupCount: int32(t.GroupCount)}
	for _, warning := range t.Warnings {
		resp.Warnings = append(resp.Warnings, message.Brief(warning))
	}
	size := 0
	for i := 0; i < len(t.Groups) && size < wire.PageBytes; i++ {
		group := wiremessage.EncodeRowGroup(t.Groups[i])
		resp.Groups, size = append(resp.Groups, group), size+proto.Size(group)
	}
	for i := 0; i < len(t.Rows) && size < wire.PageBytes; i++ {
		row, entry := wiremessage.EncodeRow(t.Rows[i]), t.Rows[i].Entry
		entry.Ad = shown.project(ctx, entry.Ad)
		row.Entry = message.Entry(entry, req.Format)
		resp.Rows, size = append(resp.Rows, row), size+proto.Size(row)
	}
	return resp, nil
}
