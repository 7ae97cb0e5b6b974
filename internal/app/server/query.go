package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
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
			return q, badField.inField("constraint", "%v", err)
		}
	}
	if len(req.Projection) > classad.MaxAttributes {
		return q, badField.inField("projection", "%v", classad.ErrAttributes)
	}
	q.after, q.evaluate, q.projection = string(after), req.Evaluate, map[classad.Key]bool{}
	for _, name := range req.Projection {
		q.projection[classad.NewName(name).Key()] = true
	}
	return q, checkFormat(req.Format)
}

// Query evaluates outside the keeper, so a costly constraint holds up no one else.
func (s *service) Query(ctx context.Context, req *pb.QueryRequest) (*pb.QueryResponse, error) {
	q, err := s.parseQuery(req)
	if err != nil {
		return nil, err
	}
	most := q.pageSize
	if q.constraint != nil {
		most = scanLength
	}
	selected, resp := newFilter(req.Filter), &pb.QueryResponse{}
	var entries []matchmaker.Entry // one more than is looked at, to tell that there are more
	err = s.keeper.read(ctx, func(t *turn) error {
		resp.Revision = revisionMessage(t.revision)
		for e := range selected.withMembers(t.state).entries(t.state, q.kind, q.after) {
			if entries = append(entries, e); len(entries) > most {
				break
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	size := 0
	for i, e := range entries {
		if i == most || len(resp.Entries) == q.pageSize || size >= wire.PageBytes {
			resp.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(entries[i-1].Name))
			break
		}
		if q.constraint == nil || q.eval(e.Ad, q.constraint).IsTrue() {
			e.Ad = q.project(ctx, e.Ad)
			entry := entryMessage(e, cmp.Or(req.Format, pb.AdFormat_AD_FORMAT_ATTRIBUTES))
			resp.Entries, size = append(resp.Entries, entry), size+proto.Size(entry)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return resp, nil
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
			if built += len(def.String()); built > classad.MaxAdBytes/2 {
				def = classad.Literal(classad.Error())
			}
		}
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return classad.New(attrs...)
}
