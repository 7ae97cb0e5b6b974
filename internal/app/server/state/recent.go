package state

import (
	"sync"
	"time"
)

// recent holds what happened lately, by key and in the order it happened. One goroutine
// changes it, and others may call get.
type recent[K comparable, V any] struct {
	keyOf func(*V) (K, time.Time)

	mu    sync.Mutex
	items []V
	// latest has the position of each key's latest item. Positions count from the
	// first item that was ever added.
	latest    map[K]int
	forgotten int
}

func newRecent[K comparable, V any](keyOf func(*V) (K, time.Time)) *recent[K, V] {
	return &recent[K, V]{keyOf: keyOf, latest: map[K]int{}}
}

func (r *recent[K, V]) add(item V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key, _ := r.keyOf(&item)
	r.latest[key] = r.end()
	r.items = append(r.items, item)
}

// end returns the position of the next item to be added.
func (r *recent[K, V]) end() int { return r.forgotten + len(r.items) }

// get returns a key's latest item, if its position is before end.
func (r *recent[K, V]) get(key K, end int) (item V, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i, ok := r.latest[key]
	if !ok || i >= end {
		return item, false
	}
	return r.items[i-r.forgotten], true
}

// all returns a slice that nothing will write to, so another goroutine may read it.
func (r *recent[K, V]) all() []V { return r.items[:len(r.items):len(r.items)] }

func (r *recent[K, V]) forget(before time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.items) > 0 {
		key, at := r.keyOf(&r.items[0])
		if !at.Before(before) {
			return
		}
		if r.latest[key] == r.forgotten {
			delete(r.latest, key)
		}
		r.items, r.forgotten = r.items[1:], r.forgotten+1
	}
	r.items = nil
}
