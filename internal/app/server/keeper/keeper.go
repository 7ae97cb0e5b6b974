// Package keeper is the one goroutine that changes the pool.
//
// It works in turns. In each it expires leases, runs the writes that wait, negotiates for a
// bounded time, commits all the changes as one record, publishes the record and a view to
// the feed, and only then answers. While there is more to negotiate, another goroutine stores
// and publishes each record, and the next turn negotiates meanwhile. It serves no reads.
//
// On a replica that follows, it applies the leader's commits and publishes those.
package keeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/feed"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/server/lease"
	"github.com/symmatch/symmatch/internal/app/server/metrics"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// queueLength is how many writes wait in line. More block.
const queueLength = 1024

// A Keeper owns the state. Any goroutine may call [Keeper.Write], [Keeper.Negotiate] and
// [Keeper.Failure]. The other methods are for the one goroutine that runs the keeper.
type Keeper struct {
	config  *config.Config
	store   store.Store
	feed    *feed.Feed
	leases  *lease.Table
	history *history.Log
	log     *slog.Logger
	metrics *metrics.Metrics

	manyChanges int

	// ownPolicy returns the policy in the server's file.
	ownPolicy      func() state.Policy
	adoptOwnPolicy bool

	writes, policies chan *call
	wake             chan struct{}

	// state is nil while it cannot be loaded.
	state *state.State
	// failure, unless nil, is why writes are refused. The store is tried again at retryAt.
	failure atomic.Pointer[error]
	retryAt time.Time

	// moreToNegotiate says that negotiation may have more to do.
	moreToNegotiate bool
	// negotiations are the calls that wait for it to finish.
	negotiations []*call
	tickStarted  time.Time

	pending    *commit     // nil if the store has all that the state has
	checkpoint *checkpoint // nil if none is being written
}

// A call is a write that waits for its turn.
type call struct {
	ctx context.Context
	// run is nil for a call that waits until negotiation has nothing more to do.
	run  func(*state.Tx) error
	err  error
	done chan struct{}
}

func (c *call) answer(err error) {
	c.err = err
	close(c.done)
}

// Options are the parts of the server that a keeper works with.
type Options struct {
	Config *config.Config
	// Policy returns the one in the server's file.
	Policy  func() state.Policy
	Store   store.Store
	History *history.Log // nil if the server keeps none
	Feed    *feed.Feed
	Leases  *lease.Table
	Metrics *metrics.Metrics
	Log     *slog.Logger
	// ManyChanges is how many changes the writes of a turn must make to be committed without
	// the claims that they allow, which then go in the next commit. Zero chooses the default.
	ManyChanges int
}

// New loads the pool from a store, and publishes its first view to the feed.
func New(ctx context.Context, o Options) (*Keeper, error) {
	k := &Keeper{
		config: o.Config, ownPolicy: o.Policy, store: o.Store, history: o.History, feed: o.Feed, leases: o.Leases, log: o.Log, metrics: o.Metrics,
		writes: make(chan *call, queueLength), policies: make(chan *call, 1), wake: make(chan struct{}, 1),
		manyChanges: cmp.Or(o.ManyChanges, defaultManyChanges),
	}
	k.metrics.StoreHealthy.Set(1)
	// A new pool on etcd is started by its first leader.
	if err := k.load(ctx); err != nil && !errors.Is(err, store.ErrNotLeader) {
		return nil, err
	}
	return k, nil
}

// load replaces the state with what the store holds. After an error there is no state.
func (k *Keeper) load(ctx context.Context) error {
	start := time.Now()
	k.state = nil
	if k.store.RolledBack() {
		k.log.Error("the store's last write was torn by a crash or damaged since, so the latest commit may be lost: " +
			"starting a new epoch and skipping claim ids; check the disk")
	}
	s, err := state.Load(ctx, k.ownPolicy(), k.store, k.history)
	if err != nil {
		return fmt.Errorf("loading the pool: %w", err)
	}
	k.state, k.moreToNegotiate = s, true
	view := s.View()
	k.feed.Reset(view)
	k.metrics.Describe(view.Pool)
	k.log.Info("loaded the pool", "revision", view.Revision.String(), "resources", view.Pool.EntryCount(matchmaker.Resource),
		"requests", view.Pool.EntryCount(matchmaker.Request), "claims", view.Pool.ClaimCount(), "took", time.Since(start))
	return nil
}

// Write runs a command in the next transaction, and returns once that is committed and
// published. A command that fails must have changed nothing. If the context ends first
// the command may still run, so the caller must not touch what it shares with it.
func (k *Keeper) Write(ctx context.Context, command func(*state.Tx) error) error {
	return k.await(ctx, k.writes, &call{ctx: ctx, run: command, done: make(chan struct{})})
}

// await puts a call in a queue, and waits for its answer.
func (k *Keeper) await(ctx context.Context, queue chan<- *call, c *call) error {
	select {
	case queue <- c:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case k.wake <- struct{}{}:
	default:
	}
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Negotiate returns once every claim that can be granted has been.
func (k *Keeper) Negotiate(ctx context.Context) error { return k.Write(ctx, nil) }

// Lead takes writes, expires leases and negotiates until the context ends. The state must
// be loaded. Afterwards it is not, as a commit may have been cut short.
func (k *Keeper) Lead(ctx context.Context) {
	var pauses sync.WaitGroup
	pauses.Go(func() { k.leases.WatchForPauses(ctx) })
	k.restartLeases()
	k.moreToNegotiate = true
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-k.wake:
		case <-timer.C:
		case <-ctx.Done():
			if err := k.endCommit(ctx); err != nil {
				k.fail(ctx, err)
			}
			k.refuseWrites(fault.NoLeader.Errorf("this server no longer leads the pool"))
			k.stopCheckpoint()
			k.state = nil
			pauses.Wait()
			return
		}
		if k.Failure() != nil && !time.Now().Before(k.retryAt) {
			k.retryStore(ctx)
		}
		if k.Failure() == nil && k.settlePolicy(ctx) {
			k.takeTurn(ctx)
		}
		if err := k.Failure(); err != nil {
			k.refuseWrites(err)
		}
		timer.Reset(k.idleTime())
	}
}

// restartLeases gives every ad its whole TTL, and wakes the renewals that found no lease.
func (k *Keeper) restartLeases() {
	k.leases.Restart(k.state.View().Pool)
	k.feed.Refresh(k.state.View())
}

// idleTime returns how long the keeper may sleep if no call comes.
func (k *Keeper) idleTime() time.Duration {
	switch {
	case k.Failure() != nil:
		return time.Until(k.retryAt)
	case len(k.writes) > 0 || k.pending != nil || k.moreToNegotiate && k.mayNegotiate():
		return 0
	}
	idle := time.Second // in case the machine's clock is set
	if due := k.state.Due(); !due.IsZero() {
		idle = min(idle, due.Sub(k.config.Now()))
	}
	if deadline, ok := k.leases.NextDeadline(); ok {
		idle = min(idle, time.Until(deadline))
	}
	return idle
}
