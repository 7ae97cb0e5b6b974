package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"iter"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// scanLength is how many ads one page of a query with a constraint looks at.
const scanLength = 4 * wire.MaxBatch

// A query is a QueryRequest that has been checked.
type query struct {
	kind       matchmaker.Kind
	after      string
	pageSize   int
	constraint *classad.Expr        // nil for all ads
	projection map[classad.Key]bool // empty for all attributes
	evaluate   bool
	format     pb.AdFormat
	now        time.Time
}

func (s *service) parseQuery(req *pb.QueryRequest) (q query, err error) {
	if q.kind, err = parseKind("kind", req.Kind); err != nil {
		return q, err
	}
	if q.pageSize, err = parsePageSize(req.PageSize); err != nil {
		return q, err
	}
	if q.now, err = s.parseNow(req.Now); err != nil {
		return q, err
	}
	after, err := base64.RawURLEncoding.DecodeString(req.PageToken)
	if err != nil {
		return q, errPageToken
	}
	if req.Constraint != "" {
		if q.constraint, err = classad.ParseExpr(req.Constraint); err != nil {
			return q, fault.BadField.InExpression("constraint", err)
		}
	}
	if q.projection, err = parseProjection(req.Projection); err != nil {
		return q, err
	}
	q.after, q.evaluate = string(after), req.Evaluate
	q.format = cmp.Or(req.Format, pb.AdFormat_AD_FORMAT_ATTRIBUTES)
	return q, checkFormat(req.Format)
}

func parseProjection(names []string) (map[classad.Key]bool, error) {
	if len(names) > classad.MaxAttributes {
		return nil, fault.BadField.InField("projection", "%v", classad.ErrAttributes)
	}
	projection := map[classad.Key]bool{}
	for _, name := range names {
		projection[classad.NewName(name).Key()] = true
	}
	return projection, nil
}

func (s *service) Query(ctx context.Context, req *pb.QueryRequest) (*pb.QueryResponse, error) {
	q, err := s.parseQuery(req)
	if err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	selected := state.NewFilter(req.Filter).WithMembers(view)
	resp := &pb.QueryResponse{Revision: message.Revision(view.Revision)}
	fill := func() error { return q.fillPage(ctx, selected.Entries(view, q.kind, q.after), resp) }
	// Only a query that evaluates expressions over the whole pool is a search.
	if (q.constraint != nil || q.evaluate) && selected.Names() == nil {
		err = s.workers.Do(ctx, fill)
	} else {
		err = fill()
	}
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func (q *query) fillPage(ctx context.Context, entries iter.Seq[matchmaker.Entry], page *pb.QueryResponse) error {
	scanned, size, last := 0, 0, ""
	for e := range entries {
		if scanned == scanLength || len(page.Entries) == q.pageSize || size >= wire.PageBytes {
			page.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(last))
			break
		}
		scanned, last = scanned+1, e.Name
		if q.constraint == nil || q.eval(e.Ad, q.constraint).IsTrue() {
			e.Ad = q.project(ctx, e.Ad)
			entry := message.Entry(e, q.format)
			page.Entries, size = append(page.Entries, entry), size+proto.Size(entry)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (q *query) eval(ad *classad.Ad, e *classad.Expr) classad.Value {
	return scope.Pair{Left: ad, Now: q.now}.Eval(scope.Left, e)
}

// project gives up when the context ends.
func (q *query) project(ctx context.Context, ad *classad.Ad) *classad.Ad {
	if len(q.projection) == 0 && !q.evaluate {
		return ad
	}
	var attrs []classad.Attribute
	built := 0
	for name, def := range ad.All() {
		if len(q.projection) > 0 && !q.projection[name.Key()] {
			continue
		}
		if _, constant := def.Constant(); q.evaluate && !constant && ctx.Err() == nil {
			// Values can be far larger than the ad that they come from.
			def = classad.Literal(q.eval(ad, def))
			built += len(def.String())
			if built > classad.MaxAdBytes/2 {
				def = classad.Literal(classad.Error())
			}
		}
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return classad.New(attrs...)
}
