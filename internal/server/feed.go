package server

import (
	"context"
	"sync"

	"github.com/symmatch/symmatch/internal/store"
)

// The feed keeps in memory at most this many commits, of this stored size.
const (
	feedCommits = 1024
	feedBytes   = 1 << 20
)

// A feed gives out the commits in order. Each watch pulls at its own pace, from
// memory or else from the store, so none has a queue that could grow or block.
type feed struct {
	store store.Store

	mu     sync.Mutex
	head   store.Revision
	recent []fed
	bytes  int
	moved  chan struct{} // closed when the head moves
}

type fed struct {
	record *store.Record
	bytes  int
}

func newFeed(s store.Store) *feed { return &feed{store: s, moved: make(chan struct{})} }

// reset moves the head to where the store was found to be.
func (f *feed) reset(head store.Revision) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent, f.bytes = nil, 0
	f.move(head)
}

func (f *feed) publish(r *store.Record, size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent, f.bytes = append(f.recent, fed{r, size}), f.bytes+size
	for len(f.recent) > feedCommits || len(f.recent) > 1 && f.bytes > feedBytes {
		f.bytes -= f.recent[0].bytes
		f.recent[0], f.recent = fed{}, f.recent[1:]
	}
	f.move(r.Revision)
}

func (f *feed) move(head store.Revision) {
	close(f.moved)
	f.head, f.moved = head, make(chan struct{})
}

// drain visits every commit after a revision. The channel is closed once there are
// more. It fails with [store.ErrTrimmed] if the next is not to be had.
func (f *feed) drain(ctx context.Context, after store.Revision, visit func(*store.Record) error) (<-chan struct{}, error) {
	for {
		f.mu.Lock()
		head, moved := f.head, f.moved
		var next *store.Record
		if behind := head.Counter - after.Counter; behind > 0 && behind <= uint64(len(f.recent)) {
			next = f.recent[len(f.recent)-int(behind)].record
		}
		f.mu.Unlock()

		var err error
		switch {
		case after == head:
			return moved, nil
		case after.Epoch != head.Epoch || after.Counter > head.Counter:
			err = store.ErrTrimmed
		case next != nil:
			after, err = next.Revision, visit(next)
		default:
			after, err = head, f.replay(ctx, after, head, visit)
		}
		if err != nil {
			return nil, err
		}
	}
}

// replay stops at the head that was published, as a store may show a commit before
// it is sure to last.
func (f *feed) replay(ctx context.Context, after, head store.Revision, visit func(*store.Record) error) error {
	for data, err := range f.store.Commits(ctx, after) {
		if err != nil {
			return err
		}
		r, err := new(store.Decoder).Decode(data)
		if err != nil {
			return err
		}
		if err := visit(r); err != nil || r.Revision == head {
			return err
		}
	}
	return store.ErrTrimmed
}
