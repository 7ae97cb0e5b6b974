package simulation

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/feed"
	"github.com/symmatch/symmatch/internal/app/server/keeper"
	"github.com/symmatch/symmatch/internal/app/server/lease"
	"github.com/symmatch/symmatch/internal/app/server/metrics"
	"github.com/symmatch/symmatch/internal/app/server/service"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

const tick = 5 * time.Second

func defaultPolicy() state.Policy { return state.Policy{Config: matchmaker.Config{Tick: tick}} }

// A replica is a server without its network.
type replica struct {
	store  store.Store
	keeper *keeper.Keeper
	feed   *feed.Feed
	api    service.API
	// resign ends its term as the leader, if it has one.
	resign func()
}

func newReplica(ctx context.Context, shared store.Store, m mode, log *slog.Logger) *replica {
	cfg := config.Default()
	// A short history brings a snapshot every few commits.
	cfg.Manual, cfg.Tick, cfg.Store = m.manual, tick, config.Store{History: 8, Remember: 10 * time.Second}
	r := &replica{store: shared, feed: feed.New(shared), resign: func() {}}
	leases, series := new(lease.Table), metrics.New(shared.Size)
	options := keeper.Options{Config: &cfg, Policy: defaultPolicy, Store: shared, Feed: r.feed, Leases: leases, Metrics: series, Log: log}
	if m.overlapped {
		options.ManyChanges = 1
	}
	r.keeper = must(keeper.New(ctx, options))
	r.api = service.New(service.Options{Config: &cfg, Store: shared, Keeper: r.keeper, Feed: r.feed, Leases: leases, Metrics: series, Log: log})
	return r
}

func (r *replica) lead(ctx context.Context) {
	r.follow(ctx)
	term, end := context.WithCancel(ctx)
	var leading sync.WaitGroup
	leading.Go(func() { r.keeper.Lead(term) })
	r.resign = func() {
		end()
		leading.Wait()
	}
}

// follow applies the commits that the replica lacks, or loads the pool if it must.
func (r *replica) follow(ctx context.Context) {
	if revision, loaded := r.keeper.Revision(); loaded {
		for data, err := range r.store.Commits(ctx, revision) {
			if errors.Is(err, store.ErrTrimmed) {
				r.keeper.Drop(err)
				break
			}
			err = r.keeper.Apply(must(store.Decode(must(data, err))), len(data))
			rebuiltIsSame.require(err == nil, "a follower cannot apply a commit: %v", err)
		}
	}
	err := r.keeper.Load(ctx)
	rebuiltIsSame.require(err == nil, "a follower cannot load the pool: %v", err)
}

// An errorLog keeps the errors in a server's log that no injected fault accounts for.
type errorLog struct {
	mu    sync.Mutex
	lines string
}

func (l *errorLog) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelError}))
}

func (l *errorLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if text := string(line); strings.Contains(text, "level=ERROR") && !strings.Contains(text, errInjected.Error()) {
		l.lines += strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(text)
	}
	return len(line), nil
}

func (l *errorLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines
}
