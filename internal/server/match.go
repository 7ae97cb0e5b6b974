package server

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	defaultCandidates = 10
	// maxMatchBytes leaves room in a message for what is around the results.
	maxMatchBytes = wire.MaxMessageBytes - 64<<10
)

func (s *service) Match(ctx context.Context, req *pb.MatchRequest) (*pb.MatchResponse, error) {
	now, err := s.parseNow(req.Now)
	if err := cmp.Or(err, checkBatch("requests", len(req.Requests)+len(req.Names))); err != nil {
		return nil, err
	}
	if req.Limit < 0 {
		return nil, badField.inField("limit", "it is negative")
	}
	resp := &pb.MatchResponse{}
	ads := make([]*classad.Ad, len(req.Requests)+len(req.Names))
	for i, in := range req.Requests {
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
	for _, name := range req.Names {
		resp.Results = append(resp.Results, &pb.Matches{Request: name})
	}
	done, size := 0, 0
	matchSome := func(t *turn) error {
		resp.Revision = revisionMessage(t.revision)
		for first := done; done < len(ads) && (done == first || !t.sliceOver()); done++ {
			result, ad := resp.Results[done], ads[done]
			if done >= len(req.Requests) {
				entry, ok := t.pool.Get(requestID(result.Request))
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

func (s *service) Negotiate(_ *pb.NegotiateRequest, stream pb.MatchmakerService_NegotiateServer) error {
	ctx := stream.Context()
	if err := stream.SendHeader(nil); err != nil { // the first outcome may be long in coming
		return err
	}
	if err := s.keeper.negotiate(ctx); err != nil {
		return err
	}
	queue, err := s.queue(ctx)
	if err != nil {
		return err
	}
	for next, more := 0, true; more; more = next < len(queue) {
		part := &pb.NegotiateResponse{}
		err := s.keeper.read(ctx, func(t *turn) error {
			part.Revision = revisionMessage(t.revision)
			for size := 0; next < len(queue) && size < wire.PageBytes && (size == 0 || !t.sliceOver()); next++ {
				if _, stays := t.owners[requestID(queue[next].name)]; stays {
					outcome := t.outcome(queue[next].name)
					part.Outcomes, size = append(part.Outcomes, outcome), size+proto.Size(outcome)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := stream.Send(part); err != nil {
			return err
		}
	}
	return nil
}

type queued struct {
	name  string
	place uint64
}

// queue returns the pool's requests in the order that they arrived.
func (s *service) queue(ctx context.Context) ([]queued, error) {
	var all []queued
	err := s.keeper.read(ctx, func(t *turn) error {
		for e := range t.pool.Entries(matchmaker.Request, "") {
			all = append(all, queued{e.Name, e.Place})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b queued) int { return cmp.Compare(a.place, b.place) })
	return all, nil
}

// outcome takes the name of a request that is in the pool.
func (t *turn) outcome(request string) *pb.Outcome {
	if claims := t.pool.ClaimsOf(requestID(request)); len(claims) > 0 {
		return &pb.Outcome{Request: request, Claim: claimMessage(&claims[0])}
	}
	why, _ := t.pool.Why(t.now, request) // it fails only for one that is not
	return &pb.Outcome{Request: request, Reason: why.Kind.String(), Detail: brief(why.Detail), Subject: brief(why.Subject)}
}
