package server

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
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
	moved  chan struct{} // closed when the head moves; nil if no one waits for that
	// A pool may have a watch for each of its workers, so a commit wakes only
	// those that named one of its ads, and those under everyAd.
	cursors map[matchmaker.ID]map[*cursor]bool
}

var everyAd matchmaker.ID

type fed struct {
	record *store.Record
	bytes  int
}

// A cursor is one watch's place in the feed.
type cursor struct {
	// at is the revision that it has been through. The feed moves it only while it is idle.
	at  store.Revision
	ids []matchmaker.ID
	// idle says that no commit since at is of its concern. When that ends, wake is signalled.
	idle bool
	wake chan struct{}
}

func newFeed(s store.Store) *feed {
	return &feed{store: s, cursors: map[matchmaker.ID]map[*cursor]bool{}}
}

func (f *feed) open(after store.Revision, selected filter) *cursor {
	c := &cursor{at: after, ids: []matchmaker.ID{everyAd}, wake: make(chan struct{}, 1)}
	if selected.onlyNames() {
		c.ids = slices.Collect(maps.Keys(selected.ids))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range c.ids {
		if f.cursors[id] == nil {
			f.cursors[id] = map[*cursor]bool{}
		}
		f.cursors[id][c] = true
	}
	return c
}

func (f *feed) close(c *cursor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range c.ids {
		if delete(f.cursors[id], c); len(f.cursors[id]) == 0 {
			delete(f.cursors, id)
		}
	}
}

// rouse is called before the head moves.
func (f *feed) rouse(id matchmaker.ID) {
	for c := range f.cursors[id] {
		if c.idle {
			c.at, c.idle = f.head, false
			select {
			case c.wake <- struct{}{}:
			default:
			}
		}
	}
}

// reset moves the head to where the store was found to be.
func (f *feed) reset(head store.Revision) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id := range f.cursors {
		f.rouse(id)
	}
	f.move(head)
	f.recent, f.bytes = nil, 0
}

func (f *feed) move(head store.Revision) {
	if f.head = head; f.moved != nil {
		close(f.moved)
		f.moved = nil
	}
}

// reached reports whether the head is at or past a revision, and if not, when to ask again.
func (f *feed) reached(r store.Revision) (bool, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.head.Epoch > r.Epoch || f.head.Epoch == r.Epoch && f.head.Counter >= r.Counter {
		return true, nil
	}
	if f.moved == nil {
		f.moved = make(chan struct{})
	}
	return false, f.moved
}

func (f *feed) await(ctx context.Context, r store.Revision) error {
	for reached, moved := f.reached(r); !reached; reached, moved = f.reached(r) {
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (f *feed) publish(r *store.Record, size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rouse(everyAd)
	for _, change := range r.Changes {
		for _, id := range subjects(change) {
			f.rouse(id)
		}
	}
	f.move(r.Revision)
	f.recent, f.bytes = append(f.recent, fed{r, size}), f.bytes+size
	for len(f.recent) > feedCommits || len(f.recent) > 1 && f.bytes > feedBytes {
		f.bytes -= f.recent[0].bytes
		f.recent[0], f.recent = fed{}, f.recent[1:]
	}
}

// drain visits the commits that a cursor has yet to see, leaves it idle, and returns
// the head. It fails with [store.ErrTrimmed] if the next is not to be had.
func (f *feed) drain(ctx context.Context, c *cursor, visit func(*store.Record) error) (store.Revision, error) {
	for {
		f.mu.Lock()
		head, at := f.head, c.at
		c.idle = c.idle || at == head
		idle := c.idle
		var next *store.Record
		if behind := head.Counter - at.Counter; behind > 0 && behind <= uint64(len(f.recent)) {
			next = f.recent[len(f.recent)-int(behind)].record
		}
		f.mu.Unlock()

		var err error
		switch {
		case idle:
			return head, nil
		case at.Epoch != head.Epoch || at.Counter > head.Counter:
			err = store.ErrTrimmed
		case next != nil:
			c.at, err = next.Revision, visit(next)
		default:
			c.at, err = head, f.replay(ctx, at, head, visit)
		}
		if err != nil {
			return head, err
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
