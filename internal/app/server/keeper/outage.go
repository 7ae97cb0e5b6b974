package keeper

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/store"
)

// retryDelay is the least time for which writes are refused after a commit has failed.
const retryDelay = 200 * time.Millisecond

// Failure returns why writes are refused, or nil if they are not.
func (k *Keeper) Failure() error {
	if err := k.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (k *Keeper) setFailure(err error) { k.failure.Store(&err) }

// fail drops a state that is ahead of the store, and loads what was committed. Reads and
// renewals go on meanwhile, on the last view that was published. It then refuses the calls
// that were waiting for that state: these, and those of a commit that failed.
func (k *Keeper) fail(ctx context.Context, cause error, calls ...*call) {
	calls = append(k.dropCommit(), calls...)
	defer func() {
		for _, c := range calls {
			c.answer(k.Failure())
		}
	}()
	k.state = nil
	k.setFailure(fault.StoreFailed.Errorf("the write may not have been stored: %v", cause))
	if ctx.Err() != nil { // the server is stopping, or its term as the leader is over
		return
	}
	k.log.Error("reloading the pool, and refusing writes until the store takes one", "error", cause)
	k.metrics.StoreHealthy.Set(0)
	k.stopCheckpoint()
	if errors.Is(cause, store.ErrFull) {
		k.setFailure(fault.StoreFull.Errorf("%v", cause))
		// Watches can do without the history. This fails if there is no room at all.
		_ = k.store.Trim(ctx, math.MaxUint64)
	}
	start := time.Now()
	if err := k.reload(ctx); err != nil {
		k.log.Error("cannot serve reads either", "error", err)
	}
	// A store that keeps failing should not have the keeper spend all its time on loading.
	k.retryAt = time.Now().Add(max(retryDelay, 2*time.Since(start)))
}

// reload loads the state during an outage. If it cannot, reads fail as writes do, since
// the last view may lack a commit whose outcome is unknown.
func (k *Keeper) reload(ctx context.Context) error {
	if err := k.load(ctx); err != nil {
		k.feed.Fail(k.Failure())
		return err
	}
	k.restartLeases()
	return nil
}

// retryStore ends an outage if the store takes an empty commit.
func (k *Keeper) retryStore(ctx context.Context) {
	defer func() { k.retryAt = time.Now().Add(retryDelay) }()
	extent, err := k.store.Extent(ctx)
	if err != nil {
		return
	}
	if k.state == nil || k.state.View().Revision != extent.Head {
		if k.reload(ctx) != nil {
			return
		}
	}
	// The state moves past this record only if the store takes it, so that a failure costs no load.
	r := &store.Record{Revision: extent.Head.Next(), Time: k.config.Now()}
	size, err := k.storeRecord(ctx, r)
	if err != nil || k.Apply(r, size) != nil {
		return
	}
	k.setFailure(nil)
	k.restartLeases()
	k.metrics.StoreHealthy.Set(1)
	k.log.Info("the store takes writes again")
}

func (k *Keeper) refuseWrites(why error) {
	k.endNegotiations(why)
	for range len(k.writes) {
		(<-k.writes).answer(why)
	}
	for range len(k.policies) {
		(<-k.policies).answer(why)
	}
}
