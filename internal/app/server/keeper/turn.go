package keeper

import (
	"context"
	"slices"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/state"
)

// timeSlice is how long a turn stays with one kind of work before it goes on to the next.
const timeSlice = 4 * time.Millisecond

// defaultManyChanges is the number of changes that take long enough to store for the keeper to negotiate meanwhile.
const defaultManyChanges = 256

// takeTurn does the work of one commit. If it leaves more to negotiate, it also leaves the commit pending.
func (k *Keeper) takeTurn(ctx context.Context) {
	tx := k.state.Begin(k.config.Now(), k.store.Room())
	var calls []*call
	var err error
	if crash := fault.Recover(k.log, func() { err = k.fill(ctx, tx, &calls) }); crash != nil {
		err = crash
	}
	switch {
	case err != nil:
		k.fail(ctx, err, calls...)
		return
	case tx.Empty():
		k.state.Unchanged()
		k.feed.Refresh(k.state.View())
		for _, c := range calls {
			c.answer(c.err)
		}
		k.checkpointIfDue(ctx)
	case k.moreToNegotiate && k.mayNegotiate():
		go k.storeAndPublish(ctx, k.beginCommit(tx.Record, calls))
	default:
		if err := k.commit(ctx, tx.Record, calls...); err != nil {
			k.fail(ctx, err)
			return
		}
	}
	if !k.moreToNegotiate {
		k.endNegotiations(nil)
	}
}

// fill makes the changes of a turn. Only the pool's own deadlines and negotiation go ahead of a pending
// commit, so leases and writes never meet a state that may yet be lost. The error is that commit's.
func (k *Keeper) fill(ctx context.Context, tx *state.Tx, taken *[]*call) error {
	k.state.Forget(tx.Now.Add(-k.config.Store.Remember))
	k.advance(tx)
	usedSlice := false
	if k.pending != nil {
		k.negotiate(tx)
		usedSlice = k.moreToNegotiate
		if err := k.endCommit(ctx); err != nil {
			return err
		}
		tx.Resume(k.config.Now(), k.store.Room())
		k.advance(tx)
	}
	before := len(tx.Record.Changes)
	k.expireLeases(tx)
	k.runWrites(tx, taken)
	k.moreToNegotiate = k.moreToNegotiate || len(tx.Record.Changes) > before
	if !usedSlice && len(tx.Record.Changes)-before < k.manyChanges {
		k.negotiate(tx)
	}
	return nil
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

// negotiate negotiates for one time slice. What it grants is usually committed with the writes
// that made it possible, so a request costs one commit up to its claim.
func (k *Keeper) negotiate(tx *state.Tx) {
	k.negotiations = slices.DeleteFunc(k.negotiations, func(c *call) bool { return c.ctx.Err() != nil })
	before := len(tx.Record.Changes)
	if k.mayNegotiate() && !k.recompileIntents(tx) {
		k.moreToNegotiate = true
		return
	}
	k.moreToNegotiate = k.moreToNegotiate || len(tx.Record.Changes) > before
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
