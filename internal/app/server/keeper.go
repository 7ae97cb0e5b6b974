package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	// slice is how long the keeper stays with one kind of work before it turns to the next.
	slice = 4 * time.Millisecond
	// queueLength is how many reads, and how many writes, wait in line. More block.
	queueLength = 1024
	// stall is how long a turn must take to count as an outage, for the leases.
	stall = time.Second
)

// A keeper is the one goroutine that owns the state.
type keeper struct {
	config  *Config
	store   store.Store
	log     *slog.Logger
	metrics *metrics
	feed    *feed

	reads, writes chan *call
	wake          chan struct{}

	// state is nil while it cannot be loaded.
	state *state
	// failure is why writes are refused. The store is tried again at retryAt.
	failure error
	retryAt time.Time

	// unsettled says that negotiation may have more to do.
	unsettled bool
	// negotiations are the calls that wait for it to finish.
	negotiations []*call
	tickStarted  time.Time

	checkpoint *checkpoint // nil if none is being written
}

// A call is work that needs the state.
type call struct {
	ctx context.Context
	run func(*turn) error
	// negotiate, in place of run, waits until negotiation has nothing more to do.
	negotiate bool
	err       error
	done      chan struct{}
}

func (c *call) answer(err error) {
	c.err = err
	close(c.done)
}

// A turn is the keeper's work up to one commit.
type turn struct {
	*state
	now time.Time
	// record is nil for a read, which sees only what is committed.
	record *store.Record
	// dirty says that the record must be committed even if it is empty.
	dirty bool
	// noRoom, unless nil, is why the pool may get no more ads.
	noRoom error
}

// add puts in the record what the pool has done.
func (t *turn) add(changes []matchmaker.Change) {
	for _, c := range changes {
		t.record.Changes = append(t.record.Changes, t.note(c))
		if mended, ok := c.(matchmaker.IntentRepaired); ok && mended.Repair != nil {
			t.tellRepair(mended)
		}
	}
}

// do is add for a command that can fail, as it does only on what a caller gave it.
func (t *turn) do(changes []matchmaker.Change, err error) error {
	if t.add(changes); err != nil {
		return badAd.errorf("%v", err)
	}
	return nil
}

// sliceOver reports whether a read that has more to do should let others go first.
func (t *turn) sliceOver() bool { return time.Since(t.now) > slice }

// wallClock has no monotonic reading, so that a time equals its stored copy.
func wallClock() time.Time { return time.Now().Round(0) }

func newKeeper(ctx context.Context, config *Config, s store.Store, log *slog.Logger, m *metrics) (*keeper, error) {
	k := &keeper{
		config: config, store: s, log: log, metrics: m, feed: newFeed(s),
		reads: make(chan *call, queueLength), writes: make(chan *call, queueLength), wake: make(chan struct{}, 1),
	}
	m.storeHealthy.Set(1)
	// A new pool on etcd is started by its first leader.
	if err := k.load(ctx); err != nil && !errors.Is(err, store.ErrNotLeader) {
		return nil, err
	}
	return k, nil
}

func (k *keeper) load(ctx context.Context) error {
	start := time.Now()
	s, err := loadState(ctx, k.config.policy(), k.store)
	if err != nil {
		return fmt.Errorf("loading the pool: %w", err)
	}
	k.state, k.unsettled = s, true
	k.feed.reset(s.revision)
	k.metrics.describe(s.pool)
	k.log.Info("loaded the pool", "revision", s.revision.String(), "resources", s.pool.EntryCount(matchmaker.Resource),
		"requests", s.pool.EntryCount(matchmaker.Request), "claims", s.pool.ClaimCount(), "took", time.Since(start))
	return nil
}

// submit has the keeper run a call, and waits for the answer. If the context ends
// first the call may still run, so the caller must not touch what it shares with it.
func (k *keeper) submit(queue chan<- *call, c *call) error {
	c.done = make(chan struct{})
	select {
	case queue <- c:
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
	k.rouse()
	select {
	case <-c.done:
		return c.err
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func (k *keeper) rouse() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (k *keeper) read(ctx context.Context, run func(*turn) error) error {
	return k.submit(k.reads, &call{ctx: ctx, run: run})
}

func (k *keeper) write(ctx context.Context, run func(*turn) error) error {
	return k.submit(k.writes, &call{ctx: ctx, run: run})
}

// negotiate returns once every claim that can be granted has been.
func (k *keeper) negotiate(ctx context.Context) error {
	return k.submit(k.writes, &call{ctx: ctx, negotiate: true})
}

func (k *keeper) run(ctx context.Context) {
	defer k.stopCheckpoint()
	k.state.leases.restart()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for wakeBy := time.Now(); ; {
		select {
		case <-k.wake:
		case <-timer.C:
		case <-ctx.Done():
			return
		}
		if late := time.Since(wakeBy); late > stall && k.state != nil { // the process was paused
			k.state.leases.extend(late)
		}
		if k.failure != nil && !time.Now().Before(k.retryAt) {
			k.probe(ctx)
		}
		// A lease that was renewed in time is in this queue by now, or has been served.
		asOf := time.Now()
		for range len(k.reads) {
			k.serveRead(ctx, <-k.reads)
		}
		if k.failure == nil {
			k.takeTurn(ctx, asOf)
		}
		if k.failure != nil {
			k.refuseWrites(k.failure)
		}
		idle := max(k.idle(), 0)
		wakeBy = time.Now().Add(idle)
		timer.Reset(idle)
	}
}

// idle returns how long the keeper may sleep if no call comes.
func (k *keeper) idle() time.Duration {
	switch {
	case k.failure != nil:
		return time.Until(k.retryAt)
	case len(k.writes) > 0 || k.unsettled && k.negotiating():
		return 0
	}
	idle := time.Second // in case the machine's clock is set
	if due := k.state.pool.Due(); !due.IsZero() {
		idle = min(idle, time.Until(due))
	}
	if l := k.state.leases.first(); l != nil {
		idle = min(idle, time.Until(l.deadline))
	}
	return idle
}

func (k *keeper) negotiating() bool { return !k.config.Manual || len(k.negotiations) > 0 }

func (k *keeper) serveRead(ctx context.Context, c *call) {
	err := c.ctx.Err()
	if err == nil && k.state == nil {
		err = k.failure
	}
	if err == nil {
		if crash := guarded(k.log, func() { err = c.run(&turn{state: k.state, now: wallClock()}) }); crash != nil {
			err = crash
			k.fail(ctx, crash)
		}
	}
	c.answer(err)
}

func (k *keeper) takeTurn(ctx context.Context, asOf time.Time) {
	t := &turn{state: k.state, now: wallClock(), noRoom: k.store.Room()}
	t.record = &store.Record{Revision: t.revision.Next(), Time: t.now}
	var calls []*call
	err := guarded(k.log, func() {
		t.operations.forget(t.now.Add(-k.config.Store.Remember))
		t.departures.forget(t.now.Add(-k.config.Store.Remember))
		k.advance(t, asOf)
		for start := time.Now(); len(k.writes) > 0 && time.Since(start) < slice; {
			c := <-k.writes
			if c.negotiate {
				k.negotiations, k.unsettled = append(k.negotiations, c), true
				continue
			}
			if calls = append(calls, c); c.ctx.Err() != nil {
				c.err = c.ctx.Err()
			} else {
				c.err = c.run(t)
			}
		}
		k.step(t)
	})
	if err == nil && (t.dirty || len(t.record.Changes) > 0) {
		err = k.commit(ctx, t.record)
	}
	if err != nil {
		k.fail(ctx, err)
		for _, c := range calls {
			c.answer(k.failure)
		}
		return
	}
	for _, c := range calls {
		c.answer(c.err)
	}
	if !k.unsettled {
		k.endNegotiations(nil)
	}
	k.tendCheckpoint(ctx)
	if took := time.Since(asOf); took > stall {
		k.state.leases.extend(took)
	}
}

// advance does what has come due: the pool's own deadlines, and leases.
func (k *keeper) advance(t *turn, asOf time.Time) {
	if due := t.pool.Due(); !due.IsZero() && !due.After(t.now) {
		t.add(t.pool.Advance(t.now))
		if k.unsettled = true; due.Equal(k.config.clock(due)) && k.negotiating() {
			k.tickStarted = t.now
		}
	}
	for l := t.leases.first(); l != nil && !l.deadline.After(asOf) && !t.sliceOver(); l = t.leases.first() {
		if err := t.do(t.pool.Expire(t.now, l.id)); err != nil {
			panic(fmt.Errorf("a lease has no ad: %w", err))
		}
	}
}

// step negotiates for a while. What it grants is committed with the writes that
// made it possible, so a request costs one commit up to its claim.
func (k *keeper) step(t *turn) {
	k.negotiations = slices.DeleteFunc(k.negotiations, func(c *call) bool { return c.ctx.Err() != nil })
	if k.negotiating() && !k.recompile(t) {
		k.unsettled = true
		return
	}
	k.unsettled = k.unsettled || len(t.record.Changes) > 0
	for start := time.Now(); k.unsettled && k.negotiating() && time.Since(start) < slice; {
		changes, more := t.pool.Step(t.now)
		t.add(changes)
		k.unsettled = more
	}
	if !k.unsettled && !k.tickStarted.IsZero() {
		k.metrics.ticks.Observe(time.Since(k.tickStarted).Seconds())
		k.tickStarted = time.Time{}
	}
}

func (k *keeper) endNegotiations(err error) {
	for _, c := range k.negotiations {
		c.answer(err)
	}
	k.negotiations = nil
}

func (k *keeper) commit(ctx context.Context, r *store.Record) error {
	start := time.Now()
	data, err := store.Encode(r)
	if err != nil {
		return err
	}
	if err := k.store.Append(ctx, r.Revision, data); err != nil {
		return err
	}
	k.state.revision = r.Revision
	k.state.growth.addCommit(r, len(data))
	k.feed.publish(r, len(data))
	k.metrics.commits.Observe(time.Since(start).Seconds())
	k.metrics.count(r.Changes)
	k.metrics.describe(k.state.pool)
	return nil
}
