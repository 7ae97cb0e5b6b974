package keeper

import (
	"context"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/store"
)

// Revision returns the revision of the state, or false if none is loaded.
func (k *Keeper) Revision() (store.Revision, bool) {
	if k.state == nil {
		return store.Revision{}, false
	}
	return k.state.View().Revision, true
}

// Load loads the state, unless there is one. If it fails, so do reads.
func (k *Keeper) Load(ctx context.Context) error {
	if k.state == nil {
		if err := k.load(ctx); err != nil {
			k.Drop(err)
			return err
		}
	}
	if k.Failure() != nil {
		k.setFailure(nil)
		k.metrics.StoreHealthy.Set(1)
	}
	return nil
}

// Drop discards a state that cannot be brought up to date. Reads fail until the next [Keeper.Load].
func (k *Keeper) Drop(cause error) {
	k.state = nil
	k.setFailure(fault.StoreFailed.Errorf("%v", cause))
	k.feed.Fail(k.Failure())
	k.metrics.StoreHealthy.Set(0)
}

// Apply applies and publishes the leader's next commit, whose stored size is given.
// If the commit does not fit, it drops the state.
func (k *Keeper) Apply(r *store.Record, size int) error {
	k.state.Forget(r.Time.Add(-k.config.Store.Remember))
	before := k.state.View()
	if err := k.state.Apply(r, size); err != nil {
		k.Drop(err)
		return err
	}
	k.publish(r, size, before, k.state.View())
	return nil
}
