package replica

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
)

// A delivery is the leader's next commit, or why there will be no more.
type delivery struct {
	record *store.Record
	bytes  int
	err    error
}

func decoded(records iter.Seq2[[]byte, error]) iter.Seq[delivery] {
	return func(yield func(delivery) bool) {
		for data, err := range records {
			d := delivery{bytes: len(data), err: err}
			if err == nil {
				d.record, d.err = store.Decode(data)
			}
			if !yield(d) {
				return
			}
		}
	}
}

func (r *Replica) fetch(ctx context.Context, after store.Revision, to chan<- delivery) {
	for d := range decoded(r.etcd.Follow(ctx, after)) {
		select {
		case to <- d:
		case <-ctx.Done():
			return
		}
	}
}

// follow keeps the state up to date. It returns the term once the replica is elected,
// or nil if it must start over.
func (r *Replica) follow(ctx context.Context, elected <-chan *store.Term) *store.Term {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var startOver <-chan time.Time
	deliveries := make(chan delivery, 16)
	if revision, err := r.load(ctx); err == nil {
		go r.fetch(ctx, revision, deliveries)
	} else {
		startOver = time.After(retryDelay)
	}
	for {
		select {
		case d := <-deliveries:
			if err := r.receive(d); err != nil {
				r.log.Warn("lost track of the leader's commits", "error", err)
				deliveries, startOver = nil, time.After(retryDelay)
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

// load loads the state if there is none, and returns its revision. It logs only the first
// of a run of failures.
func (r *Replica) load(ctx context.Context) (store.Revision, error) {
	failedBefore := r.keeper.Failure() != nil
	err := r.keeper.Load(ctx)
	if err != nil && !failedBefore && ctx.Err() == nil && !errors.Is(err, store.ErrNotLeader) {
		r.log.Error("cannot serve reads, and will keep trying", "error", err)
	}
	revision, _ := r.keeper.Revision()
	return revision, err
}

// receive applies a commit. After an error it drops the state, unless later commits can
// still bring that up to date.
func (r *Replica) receive(d delivery) error {
	if d.err == nil {
		return r.keeper.Apply(d.record, d.bytes)
	}
	if errors.Is(d.err, store.ErrTrimmed) || errors.Is(d.err, store.ErrDamaged) || errors.Is(d.err, store.ErrNewer) {
		r.keeper.Drop(d.err)
	}
	return d.err
}

// catchUp applies the last commits of the previous leader. No more can come.
func (r *Replica) catchUp(ctx context.Context) (store.Revision, error) {
	if revision, loaded := r.keeper.Revision(); loaded {
		for d := range decoded(r.etcd.Commits(ctx, revision)) {
			if err := r.receive(d); err != nil {
				r.keeper.Drop(err)
				break
			}
		}
	}
	return r.load(ctx)
}
