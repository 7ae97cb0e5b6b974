package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// negotiate runs a cycle in the server's pool.
func (r *remote) negotiate(flags *poolFlags, want wanted) (negotiation, error) {
	n := negotiation{loaded: time.Now()}
	if err := flags.refuseOnServer("requests", "config", "order", "now"); err != nil {
		return n, err
	}
	err := r.use(func(c *client.Client) (err error) {
		if n.outcomes, err = fetchOutcomes(flags.cmd.Context(), c, want); err == nil && want.shares {
			n.shares, err = fetchShares(flags.cmd.Context(), c)
		}
		return err
	})
	return n, err
}

// fetchOutcomes starts over if the server is lost in mid-cycle. The claims that were
// granted by then stay, and are among the outcomes.
func fetchOutcomes(ctx context.Context, c *client.Client, want wanted) ([]outcome, error) {
	const mostAttempts = 3
	for attempt := 1; ; attempt++ {
		stream, err := c.Negotiate(ctx, &pb.NegotiateRequest{OmitReasons: !want.details})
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
	o := outcome{Request: from.Request, Reason: wire.Word(from.Reason.GetKind()), Detail: from.Reason.GetDetail()}
	if from.Claim != nil {
		o.Resource, o.holdings = &from.Claim.Resource, listClaim(from.Claim).holdings
	}
	return o
}
