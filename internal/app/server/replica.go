package server

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
)

// A replica runs a keeper on a store that it shares. While another leads, it applies
// that one's commits and serves reads. While it leads, the keeper runs as if alone.
type replica struct {
	*keeper
	etcd *store.Etcd
	// term is nil unless the keeper has caught up, and takes writes.
	term atomic.Pointer[store.Term]
}

// run takes part in elections under a card, until the context ends.
func (r *replica) run(ctx context.Context, card string) {
	for ctx.Err() == nil {
		elected := make(chan *store.Term, 1)
		go r.campaign(ctx, card, elected)
		var term *store.Term
		for term == nil && ctx.Err() == nil {
			term = r.follow(ctx, elected)
		}
		if term != nil {
			r.lead(term)
		}
	}
}

func (r *replica) campaign(ctx context.Context, card string, elected chan<- *store.Term) {
	for complaint := ""; ; time.Sleep(leastRest) {
		term, err := r.etcd.Campaign(ctx, card)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			elected <- term
			return
		case err.Error() != complaint:
			complaint = err.Error()
			r.log.Warn("cannot stand for election, and will keep trying", "error", err)
		}
	}
}

// A delivery is the leader's next commit, or why there will be no more.
type delivery struct {
	record *store.Record
	bytes  int
	err    error
}

func decoded(records iter.Seq2[[]byte, error]) iter.Seq[delivery] {
	return func(yield func(delivery) bool) {
		var decoder store.Decoder
		for data, err := range records {
			d := delivery{bytes: len(data), err: err}
			if err == nil {
				d.record, d.err = decoder.Decode(data)
			}
			if !yield(d) {
				return
			}
		}
	}
}

// follow keeps the state up to date and serves reads. It returns the term once the
// replica is elected, or nil if it must start over.
func (r *replica) follow(ctx context.Context, elected <-chan *store.Term) *store.Term {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var startOver <-chan time.Time
	deliveries := make(chan delivery, 16)
	if r.reload(ctx) {
		go r.fetch(ctx, r.state.revision, deliveries)
	} else {
		startOver = time.After(leastRest)
	}
	for {
		select {
		case d := <-deliveries:
			if err := r.receive(d); err != nil {
				r.log.Warn("lost track of the leader's commits", "error", err)
				deliveries, startOver = nil, time.After(leastRest)
			}
		case <-r.wake:
			for range len(r.reads) {
				r.serveRead(ctx, <-r.reads)
			}
			r.refuseWrites(errNoLeader)
			if r.failure != nil && startOver == nil { // a read has crashed, and replaced the state
				return nil
			}
		case <-startOver:
			return nil
		case term := <-elected:
			return term
		case <-ctx.Done():
			return nil
		}
	}
}

// reload loads the state if there is none, and reports whether there now is one.
func (r *replica) reload(ctx context.Context) bool {
	if r.state == nil {
		if err := r.load(ctx); err != nil {
			if r.failure == nil && ctx.Err() == nil && !errors.Is(err, store.ErrNotLeader) {
				r.log.Error("cannot serve reads, and will keep trying", "error", err)
			}
			r.drop(err)
			return false
		}
	}
	if r.failure != nil {
		r.failure = nil
		r.metrics.storeHealthy.Set(1)
	}
	return true
}

func (r *replica) drop(cause error) {
	r.state, r.failure = nil, storeFailed.errorf("%v", cause)
	r.metrics.storeHealthy.Set(0)
}

func (r *replica) fetch(ctx context.Context, after store.Revision, to chan<- delivery) {
	for d := range decoded(r.etcd.Follow(ctx, after)) {
		select {
		case to <- d:
		case <-ctx.Done():
			return
		}
	}
}

// receive drops the state unless later commits can still bring it up to date.
func (r *replica) receive(d delivery) error {
	err := d.err
	if err == nil {
		err = r.apply(d.record, d.bytes)
	}
	if errors.Is(err, store.ErrTrimmed) || errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNewer) {
		r.drop(err)
	}
	return err
}

func (r *replica) apply(record *store.Record, size int) error {
	s := r.state
	if record.Revision != s.revision.Next() {
		return fmt.Errorf("%w: record %v is in the place of %v", store.ErrDamaged, record.Revision, s.revision.Next())
	}
	if err := s.apply(record); err != nil {
		return err
	}
	s.operations.forget(record.Time.Add(-r.config.Store.Remember))
	s.departures.forget(record.Time.Add(-r.config.Store.Remember))
	s.growth.addCommit(record, size)
	r.feed.publish(record, size)
	r.metrics.describe(s.pool)
	return nil
}

// catchUp applies the last commits of the leader before. No more can come.
func (r *replica) catchUp(ctx context.Context) error {
	if r.state != nil {
		for d := range decoded(r.etcd.Commits(ctx, r.state.revision)) {
			if err := r.receive(d); err != nil {
				r.drop(err)
				break
			}
		}
	}
	r.reload(ctx)
	return r.failure
}

func (r *replica) lead(term *store.Term) {
	defer term.Resign()
	if err := r.catchUp(term.Context()); err != nil {
		r.log.Error("was elected, but cannot lead", "error", err)
		time.Sleep(leastRest)
		return
	}
	r.log.Info("leading", "revision", r.state.revision.String())
	r.metrics.leader.Set(1)
	r.term.Store(term)
	r.unsettled = true
	r.keeper.run(term.Context())

	r.term.Store(nil)
	r.metrics.leader.Set(0)
	r.log.Info("no longer leading")
	r.refuseWrites(errNoLeader)
	// What the pool has worked out while negotiating is of no use to a follower.
	r.state = nil
	r.rouse()
}
