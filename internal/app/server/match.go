package server

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	defaultCandidates = 10
	// maxMatchBytes leaves room in a message for what is around the results.
	maxMatchBytes = wire.MaxMessageBytes - 64<<10
)

func (s *service) Match(ctx context.Context, req *pb.MatchRequest) (*pb.MatchResponse, error) {
	now, err := s.parseNow(req.Now)
	if err := cmp.Or(err, checkBatch("ads", len(req.Ads)+len(req.Requests))); err != nil {
		return nil, err
	}
	if req.Limit < 0 {
		return nil, badField.inField("limit", "it is negative")
	}
	resp := &pb.MatchResponse{}
	ads := make([]*classad.Ad, len(req.Ads)+len(req.Requests))
	for i, in := range req.Ads {
		result := &pb.Matches{}
		if ads[i], err = wire.DecodeAd(in); err != nil {
			result.Failure = failure(badAd.errorf("%v", err))
		} else {
			result.Request = brief(matchmaker.NameOf(ads[i]))
		}
		if resp.Results = append(resp.Results, result); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for _, name := range req.Requests {
		resp.Results = append(resp.Results, &pb.Matches{Request: name})
	}
	done, size := 0, 0
	matchSome := func(t *turn) error {
		resp.Revision = revisionMessage(t.revision)
		for first := done; done < len(ads) && (done == first || !t.sliceOver()); done++ {
			result, ad := resp.Results[done], ads[done]
			if done >= len(req.Ads) {
				entry, ok := t.pool.Entry(requestID(result.Request))
				if ad = entry.Ad; !ok {
					result.Failure = failure(errNoSuchAd(requestID(result.Request)))
				}
			}
			if result.Failure == nil {
				fillMatches(result, t.pool.Match(now, ad, int(cmp.Or(req.Limit, defaultCandidates))))
			}
			if size += proto.Size(result); size > maxMatchBytes {
				return answerTooLarge.errorf("the candidates do not fit in one message: lower the limit, or send fewer requests")
			}
		}
		return nil
	}
	for resp.Revision == nil || done < len(ads) {
		if err := s.keeper.read(ctx, matchSome); err != nil {
			return nil, err
		}
	}
	return resp, nil
}

func fillMatches(out *pb.Matches, m matchmaker.Matches) {
	out.Count, out.SetAside = int32(m.Count), brief(m.SetAside)
	for _, c := range m.Best {
		out.Candidates = append(out.Candidates, &pb.Candidate{
			Resource: c.Resource, Free: c.Free,
			PreRank: c.PreRank, RequestRank: c.RequestRank, ResourceRank: c.ResourceRank, PostRank: c.PostRank,
		})
	}
}
