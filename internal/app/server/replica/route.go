package replica

import (
	"cmp"
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// forLeader says which calls only the leader can answer: every write, which is known
// by its operation id, and what depends on leases or on negotiation.
func forLeader(req proto.Message) bool {
	switch req := req.(type) {
	case wire.Write, *pb.RenewRequest, *pb.NegotiateRequest, *pb.SetPolicyRequest:
		return true
	case *pb.ExplainRequest:
		return req.Request != "" && req.Ad == nil && req.Resource == ""
	}
	return false
}

var (
	errNoLeader = fault.NoLeader.Errorf("the pool has no leader at the moment")
	errCutOff   = fault.CutOff.Errorf("this replica cannot reach etcd, or etcd has no quorum")
)

// ServerOptions returns the interceptors that route calls, which go after the guard. They pass
// to the leader what only it can answer, and hold a read until the view is as new as it asks.
func (r *Replica) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(r.unary), grpc.ChainStreamInterceptor(r.stream)}
}

func (r *Replica) unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (resp any, err error) {
	method := methodOf(info.FullMethod)
	if method == nil {
		return handle(ctx, req)
	}
	here := func(ctx context.Context) (err error) {
		resp, err = handle(ctx, req)
		return err
	}
	there := func(ctx context.Context, conn *grpc.ClientConn) error {
		resp = newMessage(method.Output())
		return conn.Invoke(ctx, info.FullMethod, req, resp)
	}
	_, renews := req.(*pb.RenewRequest)
	for start := time.Now(); ; time.Sleep(handOverTime / 50) {
		err = r.route(ctx, req.(proto.Message), here, there)
		if err == nil || !renews || wasForwarded(ctx) || wire.Reason(err) != wire.Reason(errNoLeader) || time.Since(start) > handOverTime {
			return resp, err
		}
	}
}

// handOverTime is how long a renewal waits for a leader. A term can end while every replica is well, as when etcd's
// own leader wakes from a freeze and revokes the leases that it takes for expired. The next then begins within moments.
const handOverTime = time.Second

func (r *Replica) stream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	method := methodOf(info.FullMethod)
	if method == nil {
		return handle(service, stream)
	}
	req := newMessage(method.Input())
	if err := stream.RecvMsg(req); err != nil {
		return err
	}
	return r.route(stream.Context(), req,
		func(ctx context.Context) error { return handle(service, &routedStream{stream, ctx, req}) },
		func(ctx context.Context, conn *grpc.ClientConn) error {
			return relay(ctx, conn, info.FullMethod, req, method.Output(), stream)
		})
}

// A routedStream gives again the one request that was read to route the call.
type routedStream struct {
	grpc.ServerStream
	ctx context.Context
	req proto.Message
}

func (s *routedStream) Context() context.Context { return s.ctx }

func (s *routedStream) RecvMsg(req any) error {
	proto.Merge(req.(proto.Message), s.req)
	return nil
}

func (r *Replica) route(ctx context.Context, req proto.Message, here func(context.Context) error, there func(context.Context, *grpc.ClientConn) error) error {
	return during(ctx, *r.contact.Load(), errCutOff, func(ctx context.Context) error {
		term, leader := r.term.Load(), r.leader.Load()
		switch {
		case !forLeader(req):
			if err := r.awaitRevision(ctx, req); err != nil {
				return err
			}
			return here(ctx)
		case term != nil:
			return during(ctx, term.Context(), errNoLeader, func(ctx context.Context) error { return r.asLeader(ctx, term, req, here) })
		case leader == nil || leader.conn == nil || wasForwarded(ctx):
			return errNoLeader
		}
		return during(ctx, leader.ctx, errNoLeader, func(ctx context.Context) error { return leader.forward(ctx, there) })
	})
}

// during runs a call, but fails it with a given error if a period ends first.
func during(ctx, period context.Context, ended error, call func(context.Context) error) error {
	if period.Err() != nil {
		return ended
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(period, cancel)()
	err := call(ctx)
	if err != nil && period.Err() != nil {
		return ended
	}
	return err
}

// asLeader answers only if this replica still led after the call came. A write that succeeds has
// shown that by its commit. Any other answer could be that of a leader that has been
// replaced and does not know it yet.
func (r *Replica) asLeader(ctx context.Context, term *store.Term, req proto.Message, call func(context.Context) error) error {
	switch req.(type) {
	case *pb.RenewRequest, *pb.ExplainRequest:
		// These are answered from a view, and a follower may show a commit before the leader has heard that etcd took it.
		// The two reads are no transaction, as early releases of etcd 3.5 refuse all of those at the quota.
		checks, checking := errgroup.WithContext(ctx)
		checks.Go(func() error { return confirm(checking, term) })
		checks.Go(func() error { return r.awaitHead(checking) })
		if err := checks.Wait(); err != nil {
			return err
		}
		return call(ctx)
	}
	err := call(ctx)
	_, committed := req.(wire.Write)
	if committed && err == nil || status.Code(err) == codes.Unavailable {
		return err
	}
	return cmp.Or(confirm(ctx, term), err)
}

func confirm(ctx context.Context, term *store.Term) error {
	if doubt := term.Confirm(ctx); doubt != nil {
		return fault.NoLeader.Errorf("this replica cannot confirm that it leads: %v", doubt)
	}
	return nil
}

// latest is newer than any revision that a store has.
var latest = store.Revision{Epoch: math.MaxUint64}

// awaitRevision waits until the state is as new as a read needs.
func (r *Replica) awaitRevision(ctx context.Context, req proto.Message) error {
	var needs []store.Revision
	for _, text := range metadata.ValueFromIncomingContext(ctx, wire.AtLeastHeader) {
		if text == wire.Latest {
			needs = append(needs, latest)
		} else if epoch, counter, ok := wire.ParseRevision(text); ok {
			needs = append(needs, store.Revision{Epoch: epoch, Counter: counter})
		} else {
			return fault.BadField.InField(wire.AtLeastHeader, "%.40q is neither EPOCH.COUNTER nor %q", text, wire.Latest)
		}
	}
	switch req := req.(type) {
	case *pb.BackupRequest:
		needs = append(needs, latest)
	case *pb.WatchRequest:
		// It may resume from a replica that was further on.
		needs = append(needs, store.Revision{Epoch: req.After.GetEpoch(), Counter: req.After.GetCounter()})
	}
	for _, need := range needs {
		if r.feed.Reached(need) {
			continue
		}
		// Whatever a caller can have seen is in the store, so it never waits for more.
		return r.awaitHead(ctx)
	}
	return nil
}

// awaitHead waits until the state has every commit that etcd has now.
func (r *Replica) awaitHead(ctx context.Context) error {
	head, err := r.etcd.Head(ctx)
	if err != nil {
		return fault.StoreFailed.Errorf("finding the latest revision: %v", err)
	}
	return r.feed.Await(ctx, head)
}
