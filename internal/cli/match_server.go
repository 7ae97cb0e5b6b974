package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/wire"
)

// match tries the requests in files against the server's pool.
func (r *remote) match(flags *poolFlags, top int) (results []matchResult, loaded time.Time, err error) {
	if err := flags.refuseOnServer("config"); err != nil {
		return nil, loaded, err
	}
	requests, err := flags.files.load(*flags.requests)
	if err != nil {
		return nil, loaded, err
	}
	loaded, results = time.Now(), []matchResult{}
	ads := make([]*classad.Ad, len(requests))
	for i, request := range requests {
		ads[i] = request.Ad
	}
	call := &pb.MatchRequest{Limit: int32(min(top, math.MaxInt32))}
	if flags.now.given {
		call.Now = timestamppb.New(flags.now.Time)
	}
	err = r.use(func(c *client.Client) error {
		for call.Requests = range wire.Batches(ads) {
			answer, err := c.Match(flags.cmd.Context(), call)
			if err != nil {
				return err
			}
			for _, m := range answer.Results {
				results = append(results, matchResultOf(requests[len(results)].Name, m))
			}
		}
		return nil
	})
	return results, loaded, err
}

func matchResultOf(request string, m *pb.Matches) matchResult {
	result := matchResult{Request: request, Matches: int(m.Count), SetAside: cmp.Or(m.SetAside, m.Failure.GetMessage()), Candidates: []candidate{}}
	for _, c := range m.Candidates {
		result.Candidates = append(result.Candidates, candidate{c.Resource, rank(c.PreRank), rank(c.RequestRank), rank(c.ResourceRank), rank(c.PostRank), c.Free})
	}
	return result
}

// negotiate runs a cycle in the server's pool.
func (r *remote) negotiate(flags *poolFlags, _ wanted) (negotiation, error) {
	n := negotiation{loaded: time.Now()}
	if err := flags.refuseOnServer("requests", "config", "order", "now"); err != nil {
		return n, err
	}
	err := r.use(func(c *client.Client) (err error) {
		if n.outcomes, err = fetchOutcomes(flags.cmd.Context(), c); err == nil {
			n.shares, err = fetchShares(flags.cmd.Context(), c)
		}
		return err
	})
	return n, err
}

// fetchOutcomes starts over if the server is lost in mid-cycle. The claims that were
// granted by then stay, and are among the outcomes.
func fetchOutcomes(ctx context.Context, c *client.Client) ([]outcome, error) {
	const mostAttempts = 3
	for attempt := 1; ; attempt++ {
		stream, err := c.Negotiate(ctx, &pb.NegotiateRequest{})
		if err != nil {
			return nil, err
		}
		outcomes := []outcome{}
		for err == nil {
			var part *pb.NegotiateResponse
			part, err = stream.Recv()
			for _, o := range part.GetOutcomes() {
				outcomes = append(outcomes, outcomeOf(o))
			}
		}
		if errors.Is(err, io.EOF) {
			return outcomes, nil
		}
		if status.Code(err) != codes.Unavailable || attempt == mostAttempts {
			return nil, err
		}
	}
}

func outcomeOf(from *pb.Outcome) outcome {
	o := outcome{Request: from.Request, Reason: from.Reason, Detail: from.Detail}
	if from.Claim != nil {
		o.Resource, o.holdings = &from.Claim.Resource, listClaim(from.Claim).holdings
	}
	return o
}
