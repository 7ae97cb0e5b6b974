// Package server is the matchmaker service: a durable pool behind gRPC and HTTP.
//
// A call passes the guard, which knows the caller's role, and then its method of
// the service, which parses and checks whatever it can without the pool. The rest
// it hands to the keeper, the one goroutine that owns the pool. The keeper runs
// what is waiting, negotiates for a bounded time, commits all the changes as one
// record, and only then answers, and publishes them to the feed that watches read.
//
// On etcd, a router comes after the guard and passes writes to the replica that leads,
// and the keepers of the others apply its commits.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// shutdownGrace is how long calls in progress get to finish.
const shutdownGrace = 5 * time.Second

// A Server has loaded its pool and bound its addresses. [Server.Serve] runs it.
type Server struct {
	config    Config
	log       *slog.Logger
	tls       *tls.Config // nil if TLS is off
	directory *directory
	metrics   *metrics
	health    *health.Server
	store     store.Store
	service   *service
	router    *router // nil unless the store is shared

	grpcListener, httpListener net.Listener // the second may be nil
}

// New checks a config, opens the store that it names, and loads the pool.
func New(ctx context.Context, config Config, log *slog.Logger) (*Server, error) {
	return NewWith(ctx, config, log, StandIns{})
}

// StandIns take the place of what a config names, for tests. Either may be nil.
type StandIns struct {
	Store    store.Store
	Listener net.Listener // for gRPC
}

// NewWith is [New] with stand-ins, which the server closes as it would its own.
func NewWith(ctx context.Context, config Config, log *slog.Logger, given StandIns) (_ *Server, err error) {
	s := &Server{config: config, log: log, health: health.NewServer(), store: given.Store, grpcListener: given.Listener}
	if err := config.validate(); err != nil {
		return nil, err
	}
	if s.tls, err = config.TLS.load(); err != nil {
		return nil, err
	}
	if s.directory, err = newDirectory(&config); err != nil {
		return nil, err
	}
	if s.store == nil {
		opened, err := config.openStore(ctx, log)
		if err != nil {
			return nil, err
		}
		s.store = opened
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.store.Close())
		}
	}()
	s.metrics = newMetrics(s.store.Size)
	k, err := newKeeper(ctx, &s.config, s.store, log, s.metrics)
	if err != nil {
		return nil, err
	}
	if s.grpcListener == nil {
		if s.grpcListener, err = net.Listen("tcp", config.Listen); err != nil {
			return nil, err
		}
	}
	if config.HTTP != "" {
		if s.httpListener, err = net.Listen("tcp", config.HTTP); err != nil {
			return nil, errors.Join(err, s.grpcListener.Close())
		}
	}
	s.service = &service{keeper: k, leader: s.Addr, started: time.Now(), closing: make(chan struct{}), watches: watchCounts{of: map[*Identity]int{}}}
	if etcd, shared := s.store.(*store.Etcd); shared {
		s.router = s.newRouter(k, etcd)
		s.service.leader = s.router.leaderAddress
	} else {
		s.metrics.leader.Set(1)
	}
	s.health.SetServingStatus(pb.MatchmakerService_ServiceDesc.ServiceName, healthpb.HealthCheckResponse_SERVING)
	return s, nil
}

// Addr returns the address that gRPC is served on.
func (s *Server) Addr() string { return s.grpcListener.Addr().String() }

// HTTPAddr returns the address that HTTP is served on, or "".
func (s *Server) HTTPAddr() string {
	if s.httpListener == nil {
		return ""
	}
	return s.httpListener.Addr().String()
}

func (s *Server) newGRPC(identify func(context.Context) (*Identity, error), options ...grpc.ServerOption) *grpc.Server {
	g := &guard{identify: identify, log: s.log, metrics: s.metrics}
	if s.router != nil {
		options = append(options, s.router.options()...)
	}
	server := grpc.NewServer(append(append(options, g.options()...),
		grpc.MaxRecvMsgSize(wire.MaxMessageBytes),
		grpc.WaitForHandlers(true),
		// Pings are how either side finds that a quiet watch has lost its peer.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	)...)
	pb.RegisterMatchmakerServiceServer(server, s.service)
	healthpb.RegisterHealthServer(server, s.health)
	reflection.Register(server)
	return server
}

// Serve answers calls until the context ends. It then lets those in progress
// finish, and closes the store.
func (s *Server) Serve(ctx context.Context) error {
	var options []grpc.ServerOption
	if s.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.tls)))
	}
	server := s.newGRPC(s.identify, options...)
	failed := make(chan error, 2)
	stops := []func(context.Context){func(grace context.Context) {
		defer context.AfterFunc(grace, server.Stop)()
		server.GracefulStop()
	}}
	go func() { failed <- server.Serve(s.grpcListener) }()
	if s.httpListener != nil {
		if f, err := s.newFront(); err != nil {
			failed <- err
		} else {
			stops = append(stops, f.stop)
			go func() { failed <- f.serve(s.httpListener) }()
		}
	}
	keeping, stopKeeping := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	if s.router != nil {
		keeper.Go(func() { s.router.run(keeping) })
	} else {
		keeper.Go(func() { s.service.keeper.run(keeping) })
	}
	s.log.Info("serving", "grpc", s.Addr(), "http", s.HTTPAddr(), "tls", s.tls != nil, "identities", len(s.config.Identities))

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.log.Info("shutting down")
	s.health.Shutdown()
	close(s.service.closing)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	var stopping sync.WaitGroup
	for _, stop := range stops {
		stopping.Go(func() { stop(grace) })
	}
	stopping.Wait()
	stopKeeping()
	keeper.Wait()
	return errors.Join(err, s.store.Close())
}
