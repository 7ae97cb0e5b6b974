package server

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
)

// leastRest is how long writes are refused after a commit has failed.
const leastRest = 200 * time.Millisecond

// fail drops a state that is ahead of the store, and loads what was committed.
// Reads go on. Writes rest for a while, or reloading would leave no time for reads.
func (k *keeper) fail(ctx context.Context, cause error) {
	if ctx.Err() != nil { // the server is stopping, or its term as the leader is over
		k.state, k.failure = nil, storeFailed.errorf("the write may not have been stored: %v", cause)
		return
	}
	k.log.Error("reloading the pool, and refusing writes until the store takes one", "error", cause)
	k.metrics.storeHealthy.Set(0)
	k.stopCheckpoint()
	k.state, k.failure = nil, storeFailed.errorf("the write may not have been stored: %v", cause)
	if errors.Is(cause, store.ErrFull) {
		k.failure = storeFull.errorf("%v", cause)
		// Watches can do without the history. This fails if there is no room at all.
		_ = k.store.Trim(ctx, math.MaxUint64)
	}
	start := time.Now()
	if err := k.load(ctx); err != nil {
		k.log.Error("cannot serve reads either", "error", err)
	}
	k.retryAt = time.Now().Add(max(leastRest, 2*time.Since(start)))
}

// probe ends a failure if the store takes an empty commit.
func (k *keeper) probe(ctx context.Context) {
	defer func() { k.retryAt = time.Now().Add(leastRest) }()
	extent, err := k.store.Extent(ctx)
	if err != nil {
		return
	}
	if k.state == nil || k.state.revision != extent.Head {
		if k.state = nil; k.load(ctx) != nil {
			return
		}
	}
	if k.commit(ctx, &store.Record{Revision: extent.Head.Next(), Time: wallClock()}) != nil {
		return
	}
	k.failure = nil
	k.state.leases.restart()
	k.metrics.storeHealthy.Set(1)
	k.log.Info("the store takes writes again")
}

func (k *keeper) refuseWrites(why error) {
	k.endNegotiations(why)
	for range len(k.writes) {
		(<-k.writes).answer(why)
	}
}
