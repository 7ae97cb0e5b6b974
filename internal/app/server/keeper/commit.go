package keeper

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/lease"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A commit is a record on its way to the store. The keeper may negotiate meanwhile, but does nothing else.
type commit struct {
	record *store.Record
	// before and after are the state on either side of the record.
	before, after *state.View
	// calls are answered as soon as the record is published, or else by the keeper.
	calls []*call

	done chan struct{}
	// size and err may be read once done is closed.
	size int
	err  error
}

// commit stores a record, and then publishes it. After an error the keeper must [Keeper.fail].
func (k *Keeper) commit(ctx context.Context, r *store.Record, calls ...*call) error {
	k.storeAndPublish(ctx, k.beginCommit(r, calls))
	return k.endCommit(ctx)
}

// beginCommit moves the state past a record, which must go to [Keeper.storeAndPublish] next.
func (k *Keeper) beginCommit(r *store.Record, calls []*call) *commit {
	before := k.state.View()
	k.state.Advance(r)
	k.pending = &commit{record: r, before: before, after: k.state.View(), calls: calls, done: make(chan struct{})}
	return k.pending
}

// storeAndPublish leaves the state alone, so it may run on another goroutine.
func (k *Keeper) storeAndPublish(ctx context.Context, c *commit) {
	defer close(c.done)
	if c.size, c.err = k.storeRecord(ctx, c.record); c.err != nil {
		return
	}
	for _, change := range c.record.Changes {
		k.leases.Apply(change.What)
	}
	k.publish(c.record, c.size, c.before, c.after)
	k.metrics.Count(c.record.Changes)
	for _, call := range c.calls {
		call.answer(call.err)
	}
}

// storeRecord adds a record to the store, and returns its size there.
func (k *Keeper) storeRecord(ctx context.Context, r *store.Record) (size int, _ error) {
	start := time.Now()
	data, err := store.Encode(r)
	if err != nil {
		return 0, err
	}
	encoded := time.Now()
	if err := k.store.Append(ctx, r.Revision, data); err != nil {
		return 0, err
	}
	// A store that hangs is an outage: callers that renew by writing were kept waiting.
	if waited := time.Since(encoded); waited > lease.Stall {
		k.leases.Extend(waited)
	}
	k.metrics.Commits.Observe(time.Since(start).Seconds())
	return len(data), nil
}

// endCommit waits for the pending commit, if there is one. After an error the keeper must [Keeper.fail].
func (k *Keeper) endCommit(ctx context.Context) error {
	c := k.pending
	if c == nil {
		return nil
	}
	<-c.done
	if c.err != nil {
		return c.err
	}
	k.pending = nil
	k.state.Stored(c.record, c.size)
	k.checkpointIfDue(ctx)
	return nil
}

// dropCommit waits for the pending commit of a state that is being dropped, and returns the calls that it has not answered.
func (k *Keeper) dropCommit() []*call {
	c := k.pending
	if c == nil {
		return nil
	}
	<-c.done
	k.pending = nil
	if c.err != nil {
		return c.calls
	}
	return nil
}

func (k *Keeper) publish(r *store.Record, size int, before, after *state.View) {
	k.history.Add(r, func() *matchmaker.View { return before.Pool })
	k.feed.Publish(after, r, size)
	k.metrics.Describe(after.Pool)
}
