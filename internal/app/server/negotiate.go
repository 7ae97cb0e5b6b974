package server

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Negotiate(req *pb.NegotiateRequest, stream pb.MatchmakerService_NegotiateServer) error {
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
					outcome := t.outcome(queue[next].name, req.OmitReasons)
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
func (t *turn) outcome(request string, omitReason bool) *pb.Outcome {
	if claims := t.pool.ClaimsOf(requestID(request)); len(claims) > 0 {
		return &pb.Outcome{Request: request, Claim: claimMessage(&claims[0])}
	}
	if omitReason {
		return &pb.Outcome{Request: request}
	}
	why, _ := t.pool.Why(t.now, request) // it fails only for one that is not
	return &pb.Outcome{Request: request, Reason: reasonMessage(why)}
}
