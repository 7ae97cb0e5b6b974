package backend

import (
	"context"
	"math"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// Match implements [Pool].
func (l *Local) Match(ctx context.Context, requests []*classad.Ad, limit int) ([]matchmaker.Matches, error) {
	if err := l.open(); err != nil {
		return nil, err
	}
	matches, costly, err := l.pool.View().MatchAll(ctx, l.Now, requests, limit)
	if err != nil {
		return nil, err
	}
	l.reportSetAside(costly...)
	for i := range matches {
		m := &matches[i]
		m.SetAside = withoutSuffixes(m.SetAside)
		for j := range m.Best {
			m.Best[j].Resource = withoutSuffixes(m.Best[j].Resource)
		}
	}
	return matches, nil
}

// Match implements [Pool].
func (r *Remote) Match(ctx context.Context, requests []*classad.Ad, limit int) ([]matchmaker.Matches, error) {
	matches := make([]matchmaker.Matches, 0, len(requests))
	for batch := range wire.Batches(requests) {
		resp, err := r.Client.Match(ctx, &pb.MatchRequest{Ads: batch, Limit: int32(min(limit, math.MaxInt32)), Now: r.Now})
		if err != nil {
			return nil, err
		}
		for _, result := range resp.Results {
			matches = append(matches, message.DecodeMatches(result))
		}
	}
	return matches, nil
}
