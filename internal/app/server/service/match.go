package service

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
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
		return nil, fault.BadField.InField("limit", "it is negative")
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	resp, size := &pb.MatchResponse{Revision: message.Revision(view.Revision)}, 0
	err = s.workers.Each(ctx, len(req.Ads)+len(req.Requests), func(i int) error {
		result, ad := requestToMatch(view, req, i)
		if result.Failure == nil {
			found, err := view.Pool.Match(ctx, now, ad, int(cmp.Or(req.Limit, defaultCandidates)))
			if err != nil {
				return err
			}
			fillMatches(result, found)
		}
		resp.Results, size = append(resp.Results, result), size+proto.Size(result)
		if size > maxMatchBytes {
			return fault.AnswerTooLarge.Errorf("the candidates do not fit in one message: lower the limit, or send fewer requests")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func fillMatches(out *pb.Matches, m matchmaker.Matches) {
	out.Count, out.SetAside = int32(m.Count), message.Brief(m.SetAside)
	for _, c := range m.Best {
		out.Candidates = append(out.Candidates, &pb.Candidate{
			Resource: c.Resource, Free: c.Free,
			PreRank: c.PreRank, RequestRank: c.RequestRank, ResourceRank: c.ResourceRank, PostRank: c.PostRank,
		})
	}
}

// requestToMatch returns the ad of a call's ith request, counting its ads and then its
// names. The result has the request's name, and a failure if there is no ad.
func requestToMatch(view *state.View, req *pb.MatchRequest, i int) (*pb.Matches, *classad.Ad) {
	if i < len(req.Ads) {
		ad, err := wire.DecodeAd(req.Ads[i])
		if err != nil {
			return &pb.Matches{Failure: fault.AsFailure(fault.BadAd.Errorf("%v", err))}, nil
		}
		return &pb.Matches{Request: message.Brief(matchmaker.NameOf(ad))}, ad
	}
	id := state.RequestID(req.Requests[i-len(req.Ads)])
	entry, ok := view.Pool.Entry(id)
	if !ok {
		return &pb.Matches{Request: id.Name, Failure: fault.AsFailure(errNoSuchAd(id))}, nil
	}
	return &pb.Matches{Request: id.Name}, entry.Ad
}
