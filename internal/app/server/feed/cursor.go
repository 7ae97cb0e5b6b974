package feed

import (
	"context"

	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Cursor is one watch's place in the feed.
type Cursor struct {
	// at is the revision that it has been through. The feed moves it only while it is idle.
	at  store.Revision
	ids []matchmaker.ID
	// idle says that no commit since at concerns it. When that ends, wake is signalled.
	idle bool
	wake chan struct{}
}

// Ready is signalled when [Feed.Drain] has more for the cursor.
func (c *Cursor) Ready() <-chan struct{} { return c.wake }

// At returns the revision that the cursor has reached. Call it only after [Feed.Drain] has failed.
func (c *Cursor) At() store.Revision { return c.at }

// SkipTo moves the cursor to the revision of a view. Call it only after [Feed.Drain] has failed.
func (c *Cursor) SkipTo(r store.Revision) { c.at = r }

// Open returns a cursor for the commits after a revision that a filter may select. It must be closed.
func (f *Feed) Open(after store.Revision, selected state.Filter) *Cursor {
	c := &Cursor{at: after, ids: []matchmaker.ID{everyAd}, wake: make(chan struct{}, 1)}
	if names := selected.Names(); names != nil {
		c.ids = names
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range c.ids {
		if f.cursors[id] == nil {
			f.cursors[id] = map[*Cursor]bool{}
		}
		f.cursors[id][c] = true
	}
	return c
}

// Close frees a cursor.
func (f *Feed) Close(c *Cursor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range c.ids {
		delete(f.cursors[id], c)
		if len(f.cursors[id]) == 0 {
			delete(f.cursors, id)
		}
	}
}

// wake signals the idle cursors that named an ad. It is called before the head moves.
func (f *Feed) wake(id matchmaker.ID) {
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

// Drain visits the commits that a cursor has yet to see, leaves it idle, and returns
// the head. It fails with [store.ErrTrimmed] if the next is no longer kept.
func (f *Feed) Drain(ctx context.Context, c *Cursor, visit func(*store.Record) error) (store.Revision, error) {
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
func (f *Feed) replay(ctx context.Context, after, head store.Revision, visit func(*store.Record) error) error {
	for data, err := range f.store.Commits(ctx, after) {
		if err != nil {
			return err
		}
		r, err := store.Decode(data)
		if err != nil {
			return err
		}
		if err := visit(r); err != nil || r.Revision == head {
			return err
		}
	}
	return store.ErrTrimmed
}
