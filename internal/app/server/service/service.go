// Package service implements the calls of the API, in a file for each subject.
//
// A method first parses and checks its request. To change the pool, it passes a command to
// write, which has the keeper run it. To read, it takes the feed's latest view, and runs
// any search of that view on the workers. Package guard lists the role that each needs.
package service

import (
	"log/slog"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/feed"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/server/keeper"
	"github.com/symmatch/symmatch/internal/app/server/lease"
	"github.com/symmatch/symmatch/internal/app/server/metrics"
	"github.com/symmatch/symmatch/internal/app/server/reads"
	"github.com/symmatch/symmatch/internal/app/store"
)

// An API answers the calls of both gRPC services.
type API interface {
	pb.MatchmakerServiceServer
	pb.OperatorServiceServer
}

// A service is the methods of the API.
type service struct {
	pb.UnimplementedMatchmakerServiceServer
	pb.UnimplementedOperatorServiceServer
	config   *config.Config
	store    store.Store
	keeper   *keeper.Keeper
	feed     *feed.Feed
	leases   *lease.Table
	history  *history.Log
	settings Settings
	workers  *reads.Workers
	metrics  *metrics.Metrics
	log      *slog.Logger
	leader   func() string
	closing  <-chan struct{}

	version string
	started time.Time
	watches watchCounts
}

// Options are the parts of the server that calls are answered from.
type Options struct {
	Config   *config.Config
	Store    store.Store
	Keeper   *keeper.Keeper
	Feed     *feed.Feed
	Leases   *lease.Table
	History  *history.Log // nil if the server keeps none
	Settings Settings
	Workers  *reads.Workers
	Metrics  *metrics.Metrics
	Log      *slog.Logger
	// Leader returns the leader's address, or "" if none is known.
	Leader func() string
	// Closing is closed when streams should end.
	Closing <-chan struct{}
	// Version is that of the program.
	Version string
}

// New returns the service. Its methods expect a context that the guard has put the caller in.
func New(o Options) API {
	return &service{
		config: o.Config, store: o.Store, keeper: o.Keeper, feed: o.Feed, leases: o.Leases, workers: o.Workers,
		history: o.History, settings: o.Settings,
		metrics: o.Metrics, log: o.Log, leader: o.Leader, closing: o.Closing,
		version: o.Version, started: time.Now(), watches: watchCounts{of: map[string]int{}},
	}
}
