package keeper

import (
	"context"
	"slices"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/lease"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
)

// timeSlice is how long a turn stays with one kind of work before it goes on to the next.
const timeSlice = 4 * time.Millisecond

// takeTurn does the work of one commit.
func (k *Keeper) takeTurn(ctx context.Context) {
	tx := k.state.Begin(k.config.Now(), k.store.Room())
	var calls []*call
	err := fault.Recover(k.log, func() {
		k.state.Forget(tx.Now.Add(-k.config.Store.Remember))
		k.advance(tx)
		k.expireLeases(tx)
		k.runWrites(tx, &calls)
		k.negotiate(tx)
	})
	switch {
	case err != nil:
	case tx.Empty():
		k.state.Unchanged()
		k.feed.Refresh(k.state.View())
	default:
		err = k.commit(ctx, tx.Record)
	}
	if err != nil {
		k.fail(ctx, err)
		for _, c := range calls {
			c.answer(k.Failure())
		}
		return
	}
	for _, c := range calls {
		c.answer(c.err)
	}
	if !k.moreToNegotiate {
		k.endNegotiations(nil)
	}
	k.checkpointIfDue(ctx)
}

// advance handles the pool's own deadlines, and the ticks of its clock.
func (k *Keeper) advance(tx *state.Tx) {
	due := tx.Pool.Due()
	if due.IsZero() || due.After(tx.Now) {
		return
	}
	tx.Add(tx.Pool.Advance(tx.Now))
	k.moreToNegotiate = true
	if due.Equal(k.config.Clock(due)) && k.mayNegotiate() {
		k.tickStarted = tx.Now
	}
}

func (k *Keeper) expireLeases(tx *state.Tx) {
	for start := time.Now(); time.Since(start) < timeSlice; {
		id, ok := k.leases.TakeExpired()
		if !ok {
			return
		}
		// The ad may have left earlier in this turn, as a gang's members do with its ad.
		if changes, err := tx.Pool.Expire(tx.Now, id); err == nil {
			tx.Add(changes)
		}
	}
}

// runWrites adds each call to taken before it runs, so that one that panics is answered too.
func (k *Keeper) runWrites(tx *state.Tx, taken *[]*call) {
	for start := time.Now(); len(k.writes) > 0 && time.Since(start) < timeSlice; {
		c := <-k.writes
		if c.run == nil {
			k.negotiations, k.moreToNegotiate = append(k.negotiations, c), true
			continue
		}
		*taken = append(*taken, c)
		c.err = c.ctx.Err()
		if c.err == nil {
			c.err = c.run(tx)
		}
	}
}

func (k *Keeper) mayNegotiate() bool { return !k.config.Manual || len(k.negotiations) > 0 }

// negotiate negotiates for one time slice. What it grants is committed with the writes
// that made it possible, so a request costs one commit up to its claim.
func (k *Keeper) negotiate(tx *state.Tx) {
	k.negotiations = slices.DeleteFunc(k.negotiations, func(c *call) bool { return c.ctx.Err() != nil })
	if k.mayNegotiate() && !k.recompileIntents(tx) {
		k.moreToNegotiate = true
		return
	}
	k.moreToNegotiate = k.moreToNegotiate || len(tx.Record.Changes) > 0
	for start := time.Now(); k.moreToNegotiate && k.mayNegotiate() && time.Since(start) < timeSlice; {
		changes, more := tx.Pool.Step(tx.Now)
		tx.Add(changes)
		k.moreToNegotiate = more
	}
	if !k.moreToNegotiate && !k.tickStarted.IsZero() {
		k.metrics.Ticks.Observe(time.Since(k.tickStarted).Seconds())
		k.tickStarted = time.Time{}
	}
}

// recompileIntents applies again the intents whose templates have changed. It reports whether
// it got to the end, before which a repair could choose a template that has gone.
func (k *Keeper) recompileIntents(tx *state.Tx) bool {
	start := time.Now()
	for _, name := range tx.StaleIntents() {
		if time.Since(start) > timeSlice {
			return false
		}
		if err := tx.Recompile(name); err != nil {
			k.log.Warn("an intent does not compile with the pool's templates, and stays as it was", "intent", name, "error", err)
		}
	}
	return true
}

func (k *Keeper) endNegotiations(err error) {
	for _, c := range k.negotiations {
		c.answer(err)
	}
	k.negotiations = nil
}

// commit stores a record, and then publishes it.
func (k *Keeper) commit(ctx context.Context, r *store.Record) error {
	start := time.Now()
	data, err := store.Encode(r)
	if err != nil {
		return err
	}
	encoded := time.Now()
	if err := k.store.Append(ctx, r.Revision, data); err != nil {
		return err
	}
	// A store that hangs is an outage: callers that renew by writing were kept waiting.
	if waited := time.Since(encoded); waited > lease.Stall {
		k.leases.Extend(waited)
	}
	k.metrics.Commits.Observe(time.Since(start).Seconds())
	for _, change := range r.Changes {
		k.leases.Apply(change.What)
	}
	k.state.Committed(r, len(data))
	k.publish(r, len(data))
	k.metrics.Count(r.Changes)
	return nil
}

func (k *Keeper) publish(r *store.Record, size int) {
	k.feed.Publish(k.state.View(), r, size)
	k.metrics.Describe(k.state.View().Pool)
}
