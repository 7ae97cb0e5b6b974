package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"path"
	"runtime/debug"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	alphapb "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// anyone is the role of a method that needs no credentials.
const anyone Role = 0

// leastRole says who may call each method. No one may call one that is not here.
var leastRole = map[string]Role{
	healthpb.Health_Check_FullMethodName: anyone,
	healthpb.Health_List_FullMethodName:  anyone,
	healthpb.Health_Watch_FullMethodName: anyone,

	reflectionpb.ServerReflection_ServerReflectionInfo_FullMethodName: Reader,
	alphapb.ServerReflection_ServerReflectionInfo_FullMethodName:      Reader,

	pb.MatchmakerService_Query_FullMethodName:        Reader,
	pb.MatchmakerService_Match_FullMethodName:        Reader,
	pb.MatchmakerService_Explain_FullMethodName:      Reader,
	pb.MatchmakerService_ListClaims_FullMethodName:   Reader,
	pb.MatchmakerService_ListAccounts_FullMethodName: Reader,
	pb.MatchmakerService_Watch_FullMethodName:        Reader,
	pb.MatchmakerService_Status_FullMethodName:       Reader,
	pb.MatchmakerService_Resolve_FullMethodName:      Reader,
	pb.MatchmakerService_GetIntent_FullMethodName:    Reader,
	pb.MatchmakerService_ListIntents_FullMethodName:  Reader,
	pb.MatchmakerService_ApplyIntent_FullMethodName:  Advertiser,
	pb.MatchmakerService_DeleteIntent_FullMethodName: Advertiser,
	pb.MatchmakerService_Advertise_FullMethodName:    Advertiser,
	pb.MatchmakerService_Patch_FullMethodName:        Advertiser,
	pb.MatchmakerService_Renew_FullMethodName:        Advertiser,
	pb.MatchmakerService_Withdraw_FullMethodName:     Advertiser,
	pb.MatchmakerService_Cordon_FullMethodName:       Advertiser,
	pb.MatchmakerService_AcceptClaim_FullMethodName:  Advertiser,
	pb.MatchmakerService_ReleaseClaim_FullMethodName: Advertiser,
	pb.MatchmakerService_RefuseClaim_FullMethodName:  Advertiser,
	pb.MatchmakerService_Negotiate_FullMethodName:    Scheduler,
	pb.MatchmakerService_SetAccount_FullMethodName:   Admin,
	pb.MatchmakerService_Backup_FullMethodName:       Admin,
}

// A guard stands before every call, whichever transport it came by. It checks the
// caller's role and the request's size, and logs and counts the outcome.
type guard struct {
	identify func(context.Context) (*Identity, error)
	log      *slog.Logger
	metrics  *metrics
}

type callerKey struct{}

// callerOf returns the identity that the guard let in.
func callerOf(ctx context.Context) *Identity { return ctx.Value(callerKey{}).(*Identity) }

// identifyPeer finds who is at the other end of a gRPC connection.
func (d *directory) identifyPeer(ctx context.Context) (*Identity, error) {
	var conn *tls.ConnectionState
	if p, ok := peer.FromContext(ctx); ok {
		if info, ok := p.AuthInfo.(credentials.TLSInfo); ok {
			conn = &info.State
		}
	}
	return d.authenticate(metadata.ValueFromIncomingContext(ctx, "authorization"), conn)
}

func (g *guard) options() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.UnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (resp any, err error) {
			err = g.pass(ctx, info.FullMethod, func(ctx context.Context) (err error) {
				if err = checkSize(ctx, req); err == nil {
					resp, err = handle(ctx, req)
				}
				return err
			})
			return resp, err
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			return g.pass(stream.Context(), info.FullMethod, func(ctx context.Context) error {
				return handle(service, &guardedStream{stream, ctx})
			})
		}),
	}
}

func (g *guard) pass(ctx context.Context, method string, handle func(context.Context) error) (err error) {
	start, caller := time.Now(), &Identity{Limits: Limits{MaxRequestBytes: 1 << 10}}
	defer func() { g.report(ctx, method, caller, time.Since(start), err) }()
	least, known := leastRole[method]
	if !known {
		return wrongRole.errorf("no role may call %s", method)
	}
	if least != anyone {
		id, err := g.identify(ctx)
		if err != nil {
			return err
		}
		if caller = id; caller.Role < least {
			return wrongRole.errorf("%s needs the role %s, and %q has the role %s", path.Base(method), least, caller.Name, caller.Role)
		}
	}
	if crash := guarded(g.log, func() { err = handle(context.WithValue(ctx, callerKey{}, caller)) }); crash != nil {
		return crash
	}
	return err
}

// guarded turns a panic into an error, so that one call cannot end the server.
func guarded(log *slog.Logger, f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Error("panic", "cause", p, "stack", string(debug.Stack()))
			err = internalError.errorf("a fault in the server; its log has more")
		}
	}()
	f()
	return nil
}

func (g *guard) report(ctx context.Context, method string, caller *Identity, took time.Duration, err error) {
	s, ok := status.FromError(err)
	if !ok {
		s = status.FromContextError(err)
	}
	method = path.Base(method)
	g.metrics.calls.WithLabelValues(method, s.Code().String()).Observe(took.Seconds())
	level := slog.LevelDebug
	if s.Code() == codes.Unauthenticated || s.Code() == codes.PermissionDenied {
		level = slog.LevelWarn
	}
	if g.log.Enabled(ctx, level) {
		g.log.Log(ctx, level, "call", "method", method, "identity", caller.Name, "code", s.Code().String(), "message", s.Message(), "took", took)
	}
}

func checkSize(ctx context.Context, req any) error {
	if size, most := proto.Size(req.(proto.Message)), callerOf(ctx).MaxRequestBytes; size > most {
		return requestTooLarge.errorf("the request has %d bytes, and yours may have %d (limit max_request_bytes)", size, most)
	}
	return nil
}

type guardedStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s *guardedStream) Context() context.Context { return s.ctx }

func (s *guardedStream) RecvMsg(req any) error {
	if err := s.ServerStream.RecvMsg(req); err != nil {
		return err
	}
	return checkSize(s.ctx, req)
}
