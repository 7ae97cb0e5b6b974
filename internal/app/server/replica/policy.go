package replica

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
)

// SetPolicy puts a policy in force through whichever replica leads. It returns once this one answers by it.
func (r *Replica) SetPolicy(ctx context.Context, p state.Policy) error {
	if term := r.term.Load(); term != nil {
		return during(ctx, term.Context(), errNoLeader, func(ctx context.Context) error { return r.keeper.SetPolicy(ctx, p) })
	}
	leader := r.leader.Load()
	if leader == nil || leader.conn == nil {
		return errNoLeader
	}
	return during(ctx, leader.ctx, errNoLeader, func(ctx context.Context) error {
		req := &pb.SetPolicyRequest{Policy: cmp.Or(string(p.Text), "{}"), Origin: p.Origin}
		resp, err := pb.NewOperatorServiceClient(leader.conn).SetPolicy(metadata.AppendToOutgoingContext(ctx, secretHeader, leader.Secret), req)
		if status.Code(err) == codes.Unimplemented {
			return fault.BadConfig.Errorf("the leader at %s is too old to take a policy; upgrade it first", leader.Address)
		} else if err != nil {
			return err
		}
		return r.feed.Await(ctx, store.Revision{Epoch: resp.Revision.GetEpoch(), Counter: resp.Revision.GetCounter()})
	})
}

// offerOwnPolicy runs at the start. A replica that joins a pool follows the policy in force,
// unless that came from its own file, which must then have been edited since.
func (r *Replica) offerOwnPolicy(ctx context.Context) {
	for ctx.Err() == nil {
		if view, err := r.feed.View(); err == nil && r.LeaderAddress() != "" {
			own := r.ownPolicy()
			inForce, _ := view.Policy()
			switch {
			case inForce.SameAs(own) || !r.followed.Load() && r.term.Load() != nil:
				return
			case inForce.Origin == own.Origin:
				if r.SetPolicy(ctx, own) == nil {
					return
				}
			case r.followed.Load():
				r.log.Warn("the policy in force differs from the one in this replica's file; a reload would put the file's in force")
				return
			}
		}
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
		}
	}
}
