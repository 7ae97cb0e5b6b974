// Package replica lets several servers share one pool in etcd.
//
// They elect a leader, whose keeper runs as if it were alone. The others apply its commits,
// serve reads from their own views, and pass it the calls that only it can answer.
package replica

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/health"

	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/feed"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/server/keeper"
	"github.com/symmatch/symmatch/internal/app/server/metrics"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
)

const (
	// retryDelay is how long a replica waits before it tries etcd again.
	retryDelay           = 200 * time.Millisecond
	longestCampaignDelay = 2 * time.Second
)

// A Replica is one of the servers that share a pool in etcd.
type Replica struct {
	keeper    *keeper.Keeper
	etcd      *store.Etcd
	feed      *feed.Feed
	directory *auth.Live
	health    *health.Server
	metrics   *metrics.Metrics
	log       *slog.Logger
	history   *history.Log
	ownPolicy func() state.Policy
	self      candidateInfo

	// followed says that this process has known another as the leader, or has led before.
	followed atomic.Bool

	// term is nil unless this replica has been elected and has caught up.
	term   atomic.Pointer[store.Term]
	leader atomic.Pointer[leader] // nil if none is known
	// contact ends when etcd has been silent for so long that the state may be stale.
	contact atomic.Pointer[context.Context]
}

// Options are the parts of the server that a replica works with.
type Options struct {
	Keeper    *keeper.Keeper
	Etcd      *store.Etcd
	Feed      *feed.Feed
	Directory *auth.Live
	Health    *health.Server
	Metrics   *metrics.Metrics
	Log       *slog.Logger
	History   *history.Log
	// Policy returns the one in the server's file.
	Policy func() state.Policy
	// Address is where the other replicas reach this one, and TLS is nil if it serves without.
	Address string
	TLS     *tls.Config
}

// New returns a replica that [Replica.Run] starts.
func New(o Options) *Replica {
	r := &Replica{
		keeper: o.Keeper, etcd: o.Etcd, feed: o.Feed, directory: o.Directory, health: o.Health, metrics: o.Metrics, log: o.Log,
		history: o.History, ownPolicy: o.Policy,
		self: candidateInfo{Address: o.Address, Secret: rand.Text()},
	}
	if o.TLS != nil {
		r.self.Certificate = o.TLS.Certificates[0].Certificate[0]
	}
	o.Metrics.AddEtcd(o.Etcd.Space)
	r.contact.Store(new(context.Background()))
	return r
}

// Run runs the keeper, as a follower or as the leader, until the context ends.
func (r *Replica) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { r.trackLeader(ctx) })
	background.Go(func() { r.offerOwnPolicy(ctx) })
	background.Go(func() { r.history.FillGaps(ctx, r.withPeers) })
	// An earlier process at this address may still lead. If this fails, its lease runs out.
	background.Go(func() { _ = r.etcd.Evict(ctx, r.self.succeeds) })
	for ctx.Err() == nil {
		elected := make(chan *store.Term, 1)
		go r.campaign(ctx, elected)
		var term *store.Term
		for term == nil && ctx.Err() == nil {
			term = r.follow(ctx, elected)
		}
		if term != nil {
			r.lead(term)
			// It has lost its state with its term. Were it elected again at once, the pool would wait for it to load.
			_, _ = r.load(ctx) // after an error, following loads again
		}
	}
}

func (r *Replica) campaign(ctx context.Context, elected chan<- *store.Term) {
	complaints := rate.Sometimes{Interval: 10 * time.Second}
	// Each try writes to etcd, so one that keeps failing at once is made less and less often.
	for delay := retryDelay; ; delay = min(2*delay, longestCampaignDelay) {
		next := time.After(delay)
		term, err := r.etcd.Campaign(ctx, r.self.String())
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			elected <- term
			return
		}
		complaints.Do(func() { r.log.Warn("cannot stand for election, and will keep trying", "error", err) })
		<-next
	}
}

func (r *Replica) lead(term *store.Term) {
	defer term.Resign()
	revision, err := r.catchUp(term.Context())
	if err != nil {
		r.log.Error("was elected, but cannot lead", "error", err)
		time.Sleep(retryDelay)
		return
	}
	if !r.followed.Load() { // the first to start is like a server that is alone
		r.keeper.AdoptOwnPolicy()
	}
	r.log.Info("leading", "revision", revision.String())
	r.metrics.Leader.Set(1)
	r.term.Store(term)
	r.keeper.Lead(term.Context())

	r.followed.Store(true)
	r.term.Store(nil)
	r.metrics.Leader.Set(0)
	r.log.Info("no longer leading")
}
