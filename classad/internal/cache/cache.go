// Package cache is a lossy intern table of fixed size, which goroutines may
// share without a lock.
package cache

import "sync/atomic"

// A Table holds at most two items for each of its buckets. An item that has
// been found again is safe from the stream of items that are seen only once.
type Table[T any] struct {
	buckets []bucket[T]
}

type bucket[T any] struct {
	proven, recent atomic.Pointer[T]
}

// New returns a table of 2^bits buckets.
func New[T any](bits int) *Table[T] {
	return &Table[T]{buckets: make([]bucket[T], 1<<bits)}
}

// Find returns an item with this hash that is wanted, or nil.
func (t *Table[T]) Find(hash uint64, wanted func(*T) bool) *T {
	b := t.bucket(hash)
	proven := b.proven.Load()
	if proven != nil && wanted(proven) {
		return proven
	}
	recent := b.recent.Load()
	if recent == nil || !wanted(recent) {
		return nil
	}
	b.proven.Store(recent)
	b.recent.Store(proven)
	return recent
}

// Add stores an item and returns it.
func (t *Table[T]) Add(hash uint64, item *T) *T {
	t.bucket(hash).recent.Store(item)
	return item
}

func (t *Table[T]) bucket(hash uint64) *bucket[T] {
	return &t.buckets[hash&uint64(len(t.buckets)-1)]
}
