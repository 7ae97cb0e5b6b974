// Package feed holds what the keeper has published: the latest view, which reads are
// answered from, and the commits that led to it, which watches follow.
package feed

import (
	"context"
	"sync"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// The feed keeps in memory at most this many commits, of this stored size and with
// this many changes. Like changes take next to nothing stored, and a few hundred bytes each here.
const (
	maxCommits = 1024
	maxBytes   = 1 << 20
	maxChanges = 16 << 10
)

// A Feed holds the latest view, and gives out the commits in order. Each watch pulls at its
// own pace, from memory or else from the store, so none has a queue that could grow or block.
type Feed struct {
	store store.Store

	mu sync.Mutex
	// view is nil while the pool cannot be loaded, and viewErr then says why.
	view    *state.View
	viewErr error
	// head is the revision of the latest view.
	head   store.Revision
	recent []commit
	// bytes and changes are the totals of recent.
	bytes, changes int
	// changed is closed when the view is replaced. It is nil if no one waits for that.
	changed chan struct{}
	// A pool may have a watch for each of its workers, so a commit wakes only
	// those that named one of its ads, and those under everyAd.
	cursors map[matchmaker.ID]map[*Cursor]bool
}

var everyAd matchmaker.ID

type commit struct {
	record *store.Record
	bytes  int
}

// New returns a feed of a store's commits. It has no view until [Feed.Reset].
func New(s store.Store) *Feed {
	return &Feed{store: s, viewErr: fault.StoreFailed.Errorf("the pool is not loaded yet"), cursors: map[matchmaker.ID]map[*Cursor]bool{}}
}

// View returns the state as of the latest commit. It fails while the pool cannot be loaded.
func (f *Feed) View() (*state.View, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.view, f.viewErr
}

// Publish adds a commit, whose stored size is given, with the view that follows from it. The
// two appear at once, so a caller that has seen one never finds the other behind.
func (f *Feed) Publish(view *state.View, r *store.Record, size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.wake(everyAd)
	for i := 0; i < len(r.Changes) && len(f.cursors) > 0; i++ {
		for _, id := range state.Subjects(r.Changes[i]) {
			f.wake(id)
		}
	}
	f.setView(view, nil)
	f.recent, f.bytes, f.changes = append(f.recent, commit{r, size}), f.bytes+size, f.changes+len(r.Changes)
	for len(f.recent) > maxCommits || len(f.recent) > 1 && (f.bytes > maxBytes || f.changes > maxChanges) {
		f.bytes, f.changes = f.bytes-f.recent[0].bytes, f.changes-len(f.recent[0].record.Changes)
		f.recent[0], f.recent = commit{}, f.recent[1:]
	}
}

// Reset replaces the view with one that was loaded from the store.
func (f *Feed) Reset(view *state.View) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id := range f.cursors {
		f.wake(id)
	}
	f.setView(view, nil)
	f.recent, f.bytes, f.changes = nil, 0, 0
}

// Refresh replaces the view with another of the same revision.
func (f *Feed) Refresh(view *state.View) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.setView(view, nil)
}

// Fail drops the view. Until the next [Feed.Reset], [Feed.View] returns the error.
func (f *Feed) Fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.setView(nil, err)
}

func (f *Feed) setView(view *state.View, err error) {
	f.view, f.viewErr = view, err
	if view != nil {
		f.head = view.Revision
	}
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// Changed returns a channel that is closed when the view is next replaced.
func (f *Feed) Changed() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.changed == nil {
		f.changed = make(chan struct{})
	}
	return f.changed
}

// Reached reports whether the head is at or past a revision.
func (f *Feed) Reached(r store.Revision) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.head.Epoch > r.Epoch || f.head.Epoch == r.Epoch && f.head.Counter >= r.Counter
}

// Await waits until the head is at or past a revision.
func (f *Feed) Await(ctx context.Context, r store.Revision) error {
	for changed := f.Changed(); !f.Reached(r); changed = f.Changed() {
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
