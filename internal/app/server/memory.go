package server

import "time"

// A memory holds what happened lately, by key and in the order it happened.
type memory[K comparable, V any] struct {
	describe func(*V) (K, time.Time)
	items    []V
	// latest has the position of each key's latest item, counting those forgotten.
	latest    map[K]int
	forgotten int
}

func newMemory[K comparable, V any](describe func(*V) (K, time.Time)) memory[K, V] {
	return memory[K, V]{describe: describe, latest: map[K]int{}}
}

func (m *memory[K, V]) add(item V) {
	key, _ := m.describe(&item)
	m.latest[key] = m.forgotten + len(m.items)
	m.items = append(m.items, item)
}

func (m *memory[K, V]) get(key K) (item V, ok bool) {
	i, ok := m.latest[key]
	if !ok {
		return item, false
	}
	return m.items[i-m.forgotten], true
}

// all returns a slice that nothing will write to, so another goroutine may read it.
func (m *memory[K, V]) all() []V { return m.items[:len(m.items):len(m.items)] }

func (m *memory[K, V]) forget(before time.Time) {
	for len(m.items) > 0 {
		key, at := m.describe(&m.items[0])
		if !at.Before(before) {
			return
		}
		if m.latest[key] == m.forgotten {
			delete(m.latest, key)
		}
		m.items, m.forgotten = m.items[1:], m.forgotten+1
	}
	m.items = nil
}
