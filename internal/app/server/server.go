// Package server is the matchmaker service: a durable pool behind gRPC and HTTP. It puts
// together the packages below it, which docs/architecture.md describes.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/feed"
	"github.com/symmatch/symmatch/internal/app/server/guard"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/server/httpapi"
	"github.com/symmatch/symmatch/internal/app/server/keeper"
	"github.com/symmatch/symmatch/internal/app/server/lease"
	"github.com/symmatch/symmatch/internal/app/server/metrics"
	"github.com/symmatch/symmatch/internal/app/server/reads"
	"github.com/symmatch/symmatch/internal/app/server/replica"
	"github.com/symmatch/symmatch/internal/app/server/service"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// shutdownGrace is how long calls in progress get to finish.
const shutdownGrace = 5 * time.Second

// A Server has loaded its pool and bound its addresses. [Server.Serve] runs it.
type Server struct {
	// config is as it was at the start, and live has the keys that reloads have changed.
	config    config.Config
	live      atomic.Pointer[config.Checked]
	reloading sync.Mutex

	log       *slog.Logger
	tls       *tls.Config // nil if TLS is off
	directory auth.Live
	metrics   *metrics.Metrics
	health    *health.Server
	store     store.Store
	history   *history.Log // nil if none is kept
	feed      *feed.Feed
	keeper    *keeper.Keeper
	replica   *replica.Replica // nil unless the store is shared
	service   service.API
	closing   chan struct{} // closed when streams should end

	grpcListener, httpListener net.Listener // the second may be nil
	replicaAddress             string       // "" unless the store is shared
}

// New checks a config, opens the store that it names, and loads the pool.
func New(ctx context.Context, cfg config.Config, log *slog.Logger) (*Server, error) {
	return NewWith(ctx, cfg, log, StandIns{})
}

// StandIns take the place of what a config names, for tests. Any may be nil.
type StandIns struct {
	Store    store.Store
	Listener net.Listener // for gRPC
	Workers  *reads.Workers
}

// NewWith is [New] with stand-ins, which the server closes as it would its own.
func NewWith(ctx context.Context, cfg config.Config, log *slog.Logger, given StandIns) (_ *Server, err error) {
	s := &Server{config: cfg, log: log, health: health.NewServer(), store: given.Store, grpcListener: given.Listener, closing: make(chan struct{})}
	checked, err := cfg.Check()
	if err != nil {
		return nil, err
	}
	s.live.Store(checked)
	s.directory.Replace(checked.Directory)
	s.tls = s.liveTLS()
	if s.store == nil {
		opened, err := openStore(ctx, &cfg, log)
		if err != nil {
			return nil, err
		}
		s.store = opened
	}
	defer func() {
		if err != nil {
			for _, l := range []net.Listener{s.grpcListener, s.httpListener} {
				if l != nil {
					err = errors.Join(err, l.Close())
				}
			}
			err = errors.Join(err, s.history.Close(), s.store.Close())
		}
	}()
	s.metrics = metrics.New(s.store.Size)
	published, leases := feed.New(s.store), new(lease.Table)
	s.feed = published
	s.metrics.Observe(s.poolView, func() bool { return cfg.History.Enabled && !s.history.Healthy() })
	if s.grpcListener == nil {
		if s.grpcListener, err = net.Listen("tcp", cfg.Listen); err != nil {
			return nil, err
		}
	}
	if cfg.HTTP != "" {
		if s.httpListener, err = net.Listen("tcp", cfg.HTTP); err != nil {
			return nil, err
		}
	}
	if cfg.Etcd.On() {
		s.replicaAddress = cfg.Etcd.ReachedAt(s.Addr(), cfg.Listen)
	}
	s.history = openHistory(&cfg, log)
	ownPolicy := func() state.Policy { return s.policyOf(s.live.Load()) }
	s.keeper, err = keeper.New(ctx, keeper.Options{
		Config: &s.config, Policy: ownPolicy, Store: s.store, History: s.history, Feed: published, Leases: leases, Metrics: s.metrics, Log: log,
	})
	if err != nil {
		return nil, err
	}
	leader := s.Addr
	if etcd, shared := s.store.(*store.Etcd); shared {
		s.replica = replica.New(replica.Options{
			Keeper: s.keeper, Etcd: etcd, Feed: published, Directory: &s.directory, Health: s.health, Metrics: s.metrics, Log: log,
			History: s.history, Policy: ownPolicy, Address: cmp.Or(s.replicaAddress, s.Addr()), TLS: checked.Certificates,
		})
		leader = s.replica.LeaderAddress
	} else {
		s.metrics.Leader.Set(1)
		s.keeper.AdoptOwnPolicy()
	}
	s.service = service.New(service.Options{
		Config: &s.config, Store: s.store, Keeper: s.keeper, Feed: published, Leases: leases,
		History: s.history, Settings: s,
		Workers: cmp.Or(given.Workers, reads.NewWorkers(reads.DefaultCount(), log)),
		Metrics: s.metrics, Log: log, Leader: leader, Closing: s.closing, Version: Version(),
	})
	s.health.SetServingStatus(pb.MatchmakerService_ServiceDesc.ServiceName, healthpb.HealthCheckResponse_SERVING)
	return s, nil
}

func (s *Server) poolView() (*matchmaker.View, error) {
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	return view.Pool, nil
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

func (s *Server) newGRPC(identify func(context.Context) (*auth.Identity, error), options ...grpc.ServerOption) *grpc.Server {
	if s.replica != nil {
		options = append(options, s.replica.ServerOptions()...)
	}
	server := grpc.NewServer(append(append(options, guard.Options(&s.directory, identify, s.log, s.metrics)...),
		grpc.MaxRecvMsgSize(wire.MaxMessageBytes),
		grpc.WaitForHandlers(true),
		// Pings are how either side finds that a quiet watch has lost its peer.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	)...)
	pb.RegisterMatchmakerServiceServer(server, s.service)
	pb.RegisterOperatorServiceServer(server, s.service)
	healthpb.RegisterHealthServer(server, s.health)
	reflection.Register(server)
	return server
}

func (s *Server) newHTTP() (*httpapi.Server, error) {
	return httpapi.New(httpapi.Options{
		NewGRPC:   func(identify func(context.Context) (*auth.Identity, error)) *grpc.Server { return s.newGRPC(identify) },
		Directory: &s.directory, Metrics: s.metrics.Registry, TLS: s.tls, Log: s.log,
		OnlyLoopback: !s.config.Insecure,
	})
}

// Serve answers calls until the context ends. It then lets those in progress
// finish, and closes the store.
func (s *Server) Serve(ctx context.Context) error {
	var options []grpc.ServerOption
	if s.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.tls)))
	}
	identify := s.directory.IdentifyPeer
	if s.replica != nil {
		identify = s.replica.Identify
	}
	server := s.newGRPC(identify, options...)
	failed := make(chan error, 2)
	stops := []func(context.Context){func(grace context.Context) {
		defer context.AfterFunc(grace, server.Stop)()
		server.GracefulStop()
	}}
	go func() { failed <- server.Serve(s.grpcListener) }()
	if s.httpListener != nil {
		if f, err := s.newHTTP(); err != nil {
			failed <- err
		} else {
			stops = append(stops, f.Stop)
			go func() { failed <- f.Serve(s.httpListener) }()
		}
	}
	keeping, stopKeeping := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	if s.replica != nil {
		running.Go(func() { s.replica.Run(keeping) })
	} else {
		running.Go(func() { s.keeper.Lead(keeping) })
	}
	s.log.Info("serving", "grpc", s.Addr(), "http", s.HTTPAddr(), "tls", s.tls != nil, "identities", len(s.config.Identities))

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.log.Info("shutting down")
	s.health.Shutdown()
	close(s.closing)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	var stopping sync.WaitGroup
	for _, stop := range stops {
		stopping.Go(func() { stop(grace) })
	}
	stopping.Wait()
	stopKeeping()
	running.Wait()
	return errors.Join(err, s.history.Close(), s.store.Close())
}

// Version returns the version of this program.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "unknown"
}
