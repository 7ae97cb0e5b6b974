// Package guard stands before every call, whichever transport it came by. It checks the
// caller's role and the request's size, and logs and counts the outcome.
package guard

import (
	"context"
	"log/slog"
	"path"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	alphapb "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/metrics"
)

// anyone is the role of a method that needs no credentials.
const anyone auth.Role = 0

// leastRole says who may call each method. No one may call one that is not here.
var leastRole = map[string]auth.Role{
	healthpb.Health_Check_FullMethodName: anyone,
	healthpb.Health_List_FullMethodName:  anyone,
	healthpb.Health_Watch_FullMethodName: anyone,

	reflectionpb.ServerReflection_ServerReflectionInfo_FullMethodName: auth.Reader,
	alphapb.ServerReflection_ServerReflectionInfo_FullMethodName:      auth.Reader,

	pb.MatchmakerService_Query_FullMethodName:        auth.Reader,
	pb.MatchmakerService_Match_FullMethodName:        auth.Reader,
	pb.MatchmakerService_Explain_FullMethodName:      auth.Reader,
	pb.MatchmakerService_ListClaims_FullMethodName:   auth.Reader,
	pb.MatchmakerService_ListAccounts_FullMethodName: auth.Reader,
	pb.OperatorService_ListOverrides_FullMethodName:  auth.Reader,
	pb.MatchmakerService_Watch_FullMethodName:        auth.Reader,
	pb.MatchmakerService_Status_FullMethodName:       auth.Reader,
	pb.MatchmakerService_Resolve_FullMethodName:      auth.Reader,
	pb.MatchmakerService_GetIntent_FullMethodName:    auth.Reader,
	pb.MatchmakerService_ListIntents_FullMethodName:  auth.Reader,
	pb.OperatorService_ListHistory_FullMethodName:    auth.Reader,
	pb.OperatorService_GetUsage_FullMethodName:       auth.Reader,
	pb.OperatorService_Tabulate_FullMethodName:       auth.Reader,
	pb.OperatorService_GetCapacity_FullMethodName:    auth.Reader,
	pb.OperatorService_ExplainQueue_FullMethodName:   auth.Reader,
	pb.OperatorService_ExplainIdle_FullMethodName:    auth.Reader,
	pb.OperatorService_EstimateDemand_FullMethodName: auth.Reader,
	pb.MatchmakerService_ApplyIntent_FullMethodName:  auth.Advertiser,
	pb.MatchmakerService_DeleteIntent_FullMethodName: auth.Advertiser,
	pb.MatchmakerService_Advertise_FullMethodName:    auth.Advertiser,
	pb.MatchmakerService_Patch_FullMethodName:        auth.Advertiser,
	pb.MatchmakerService_Renew_FullMethodName:        auth.Advertiser,
	pb.MatchmakerService_Withdraw_FullMethodName:     auth.Advertiser,
	pb.MatchmakerService_Cordon_FullMethodName:       auth.Advertiser,
	pb.MatchmakerService_AcceptClaim_FullMethodName:  auth.Advertiser,
	pb.MatchmakerService_ReleaseClaim_FullMethodName: auth.Advertiser,
	pb.MatchmakerService_RefuseClaim_FullMethodName:  auth.Advertiser,
	pb.MatchmakerService_Negotiate_FullMethodName:    auth.Scheduler,
	pb.MatchmakerService_SetAccount_FullMethodName:   auth.Admin,
	pb.OperatorService_Annotate_FullMethodName:       auth.Admin,
	pb.OperatorService_GetConfig_FullMethodName:      auth.Admin,
	pb.OperatorService_ReloadConfig_FullMethodName:   auth.Admin,
	pb.OperatorService_SetPolicy_FullMethodName:      auth.Admin,
	pb.MatchmakerService_Backup_FullMethodName:       auth.Admin,

	pb.OperatorService_ListReservations_FullMethodName: auth.Reader,
	pb.OperatorService_Evaluate_FullMethodName:         auth.Reader,
}

type guard struct {
	identify func(context.Context) (*auth.Identity, error)
	log      *slog.Logger
	metrics  *metrics.Metrics
}

// Options returns the interceptors that guard a gRPC server. identify finds who is calling.
func Options(directory *auth.Live, identify func(context.Context) (*auth.Identity, error), log *slog.Logger, m *metrics.Metrics) []grpc.ServerOption {
	g := &guard{identify: identify, log: log, metrics: m}
	return []grpc.ServerOption{
		grpc.UnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (resp any, err error) {
			err = g.pass(ctx, info.FullMethod, func(ctx context.Context) (err error) {
				if err = checkSize(ctx, req); err == nil {
					resp, err = handle(ctx, req)
				}
				g.audit(ctx, info.FullMethod, req, err)
				return err
			})
			return resp, err
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			return g.pass(stream.Context(), info.FullMethod, func(ctx context.Context) error {
				if leastRole[info.FullMethod] == anyone {
					return handle(service, &guardedStream{stream, ctx})
				}
				known, stop := directory.WhileKnown(ctx, func() (*auth.Identity, error) { return identify(ctx) })
				defer stop()
				err := handle(service, &guardedStream{stream, known})
				if err != nil && known.Err() != nil && ctx.Err() == nil {
					err = context.Cause(known)
				}
				g.audit(ctx, info.FullMethod, nil, err)
				return err
			})
		}),
	}
}

func (g *guard) pass(ctx context.Context, method string, handle func(context.Context) error) (err error) {
	start, caller := time.Now(), &auth.Identity{Limits: auth.Limits{MaxRequestBytes: 1 << 10}}
	defer func() { g.report(ctx, method, caller, time.Since(start), err) }()
	least, known := leastRole[method]
	if !known {
		return fault.WrongRole.Errorf("no role may call %s", method)
	}
	if least != anyone {
		id, err := g.identify(ctx)
		if err != nil {
			return err
		}
		if caller = id; caller.Role < least {
			return fault.WrongRole.Errorf("%s needs the role %s, and %q has the role %s", path.Base(method), least, caller.Name, caller.Role)
		}
	}
	if crash := fault.Recover(g.log, func() { err = handle(auth.WithCaller(ctx, caller)) }); crash != nil {
		return crash
	}
	return err
}

func (g *guard) report(ctx context.Context, method string, caller *auth.Identity, took time.Duration, err error) {
	s, ok := status.FromError(err)
	if !ok {
		s = status.FromContextError(err)
	}
	method = path.Base(method)
	g.metrics.Calls.WithLabelValues(method, s.Code().String()).Observe(took.Seconds())
	level := slog.LevelDebug
	if s.Code() == codes.Unauthenticated || s.Code() == codes.PermissionDenied {
		level = slog.LevelWarn
	}
	if g.log.Enabled(ctx, level) {
		g.log.Log(ctx, level, "call", "method", method, "identity", caller.Name, "code", s.Code().String(), "message", s.Message(), "took", took)
	}
}

func checkSize(ctx context.Context, req any) error {
	if size, most := proto.Size(req.(proto.Message)), auth.Caller(ctx).MaxRequestBytes; size > most {
		return fault.RequestTooLarge.Errorf("the request has %d bytes, and yours may have %d (limit max_request_bytes)", size, most)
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
