package keeper

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
)

// A checkpoint writes a snapshot beside the keeper, and then drops the commits up
// to the snapshot before it. Those between the two stay for watches to resume from.
type checkpoint struct {
	cancel context.CancelFunc
	done   chan struct{}
	// bytes and items are the size of the snapshot. They may be read once done is closed.
	bytes, items int
}

func (k *Keeper) checkpointIfDue(ctx context.Context) {
	if k.checkpoint != nil {
		select {
		case <-k.checkpoint.done:
			k.state.EndSnapshot(k.checkpoint.bytes, k.checkpoint.items)
			k.checkpoint = nil
		default:
			return
		}
	}
	if !k.state.NeedsSnapshot(k.config.Store.History) {
		return
	}
	view := k.state.StartSnapshot()
	ctx, cancel := context.WithCancel(ctx)
	c := &checkpoint{cancel: cancel, done: make(chan struct{})}
	k.checkpoint = c
	go func() {
		defer close(c.done)
		defer cancel()
		start := time.Now()
		k.history.Save()
		if err := c.write(ctx, k.store, view); err == nil {
			k.metrics.Checkpoints.Observe(time.Since(start).Seconds())
			k.log.Debug("wrote a snapshot", "revision", view.Revision.String(), "bytes", c.bytes, "took", time.Since(start))
		} else if ctx.Err() == nil {
			k.log.Error("cannot write a snapshot, so the history stays untrimmed for now", "error", err)
		}
	}()
}

func (c *checkpoint) write(ctx context.Context, to store.Store, view *state.View) error {
	snapshot := view.Snapshot()
	c.items = state.ItemsIn(snapshot)
	before, err := to.Extent(ctx)
	if err != nil {
		return err
	}
	err = to.Checkpoint(ctx, snapshot.Revision, func(yield func([]byte, error) bool) {
		for part, err := range store.EncodeParts(snapshot) {
			c.bytes += len(part)
			if !yield(part, err) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return to.Trim(ctx, before.Snapshot.Counter)
}

func (k *Keeper) stopCheckpoint() {
	if k.checkpoint != nil {
		k.checkpoint.cancel()
		<-k.checkpoint.done
		k.checkpoint = nil
	}
}
