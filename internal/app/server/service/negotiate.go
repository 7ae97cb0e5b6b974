package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/reads"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	wiremessage "github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Negotiate(req *pb.NegotiateRequest, stream pb.MatchmakerService_NegotiateServer) error {
	ctx := stream.Context()
	if err := stream.SendHeader(nil); err != nil { // the first outcome may be long in coming
		return err
	}
	if err := s.keeper.Negotiate(ctx); err != nil {
		return err
	}
	view, err := s.feed.View()
	if err != nil {
		return err
	}
	now, requests := s.config.Now(), requestsByArrival(view)
	var unsent []*pb.Outcome // of the latest request
	remain := func() bool { return len(requests)+len(unsent) > 0 }
	for more := true; more; more = remain() {
		part := &pb.NegotiateResponse{Revision: message.Revision(view.Revision)}
		fill := func() error {
			for start, size := time.Now(), 0; remain() && size < wire.PageBytes && time.Since(start) < reads.TimeSlice; {
				if len(unsent) == 0 {
					outcomes, err := outcomesOf(ctx, view, now, requests[0].name, req.OmitReasons)
					if err != nil {
						return err
					}
					unsent, requests = outcomes, requests[1:]
				}
				part.Outcomes, size = append(part.Outcomes, unsent[0]), size+proto.Size(unsent[0])
				unsent = unsent[1:]
			}
			return nil
		}
		if req.OmitReasons {
			err = fill()
		} else {
			err = s.workers.Do(ctx, fill)
		}
		if err != nil {
			return err
		}
		if err := stream.Send(part); err != nil {
			return err
		}
	}
	return nil
}

type arrival struct {
	name  string
	place uint64
}

func requestsByArrival(view *state.View) []arrival {
	var all []arrival
	for e := range view.Pool.Entries(matchmaker.Request, "") {
		all = append(all, arrival{e.Name, e.Place})
	}
	slices.SortStableFunc(all, func(a, b arrival) int { return cmp.Compare(a.place, b.place) })
	return all
}

// outcomesOf returns a request's claims, or else why it waits.
func outcomesOf(ctx context.Context, view *state.View, now time.Time, request string, omitReason bool) ([]*pb.Outcome, error) {
	if claims := view.Pool.ClaimsOf(state.RequestID(request)); len(claims) > 0 {
		outcomes := make([]*pb.Outcome, len(claims))
		for i := range claims {
			outcomes[i] = &pb.Outcome{Request: request, Claim: message.Claim(&claims[i])}
		}
		return outcomes, nil
	}
	if omitReason {
		return []*pb.Outcome{{Request: request}}, nil
	}
	why, err := view.Pool.Why(ctx, now, request)
	return []*pb.Outcome{{Request: request, Reason: wiremessage.EncodeReason(why)}}, err
}
