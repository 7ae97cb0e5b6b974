package backend

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// A Query selects ads of one kind.
type Query struct {
	Kind matchmaker.Kind
	// Constraint is nil for all ads.
	Constraint *classad.Expr
	// Now is the time that expressions see.
	Now time.Time
	// Limit is the most ads to return, or 0 for all.
	Limit int
	// Attributes, unless empty, are all that the caller reads, so the others may be left out.
	Attributes []string
	// OnlyValues says that the caller reads no definitions, so they may be replaced by their values.
	OnlyValues bool
}

// Query implements [Pool]. It makes no pool and keeps only the ads that are selected,
// so that it can go through files that do not fit in memory.
func (l *Local) Query(_ context.Context, q Query) ([]input.Ad, error) {
	files := l.ResourceFiles
	if q.Kind == matchmaker.Request {
		files = l.RequestFiles
	}
	var ads []input.Ad
	err := l.Loader.Each(files, func(ad input.Ad) error {
		full := q.Limit > 0 && len(ads) == q.Limit
		if !full && (q.Constraint == nil || (scope.Pair{Left: ad.Ad, Now: q.Now}).Eval(scope.Left, q.Constraint).IsTrue()) {
			ads = append(ads, ad)
		}
		return nil
	})
	return ads, err
}

// Query implements [Pool].
func (r *Remote) Query(ctx context.Context, q Query) ([]input.Ad, error) {
	req := &pb.QueryRequest{
		Kind: pb.Kind(q.Kind), Format: pb.AdFormat_AD_FORMAT_TEXT, Now: timestamppb.New(q.Now),
		PageSize: int32(min(q.Limit, wire.MaxBatch)), Projection: q.Attributes, Evaluate: q.OnlyValues,
	}
	if q.Constraint != nil {
		req.Constraint = q.Constraint.String()
	}
	var ads []input.Ad
	for entry, err := range r.Client.QueryAll(ctx, req) {
		if err != nil {
			return nil, err
		}
		ad, err := client.DecodeAd(entry.Ad)
		if err != nil {
			return nil, fmt.Errorf("the server's ad %q: %w", entry.Id.Name, err)
		}
		ads = append(ads, input.Ad{Entry: adfile.Entry{Ad: ad}, Name: entry.Id.Name})
		if len(ads) == q.Limit {
			break
		}
	}
	return ads, nil
}
