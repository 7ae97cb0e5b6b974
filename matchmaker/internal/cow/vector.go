// Package cow has a copy-on-write vector, whose versions can be compared in time
// that depends on how much they differ.
package cow

import (
	"iter"
	"slices"
)

const (
	chunkSize = 32
	pageSize  = 128 // chunks
)

// A Vector maps small integers to values. One that was never set has the zero
// value. The zero Vector is empty. It must be copied only by [Vector.Snapshot].
type Vector[T comparable] struct {
	// A page or chunk may be written in place only if it has the vector's generation.
	generation uint64
	pages      []*page[T]
	length     int
}

type page[T comparable] struct {
	generation uint64
	chunks     [pageSize]*chunk[T]
}

type chunk[T comparable] struct {
	generation uint64
	items      [chunkSize]T
}

// Len returns one more than the highest index that was ever set.
func (v *Vector[T]) Len() int { return v.length }

// At returns the value at an index.
func (v *Vector[T]) At(i int) T {
	return v.page(i / chunkSize / pageSize).chunk(i / chunkSize % pageSize).at(i % chunkSize)
}

func (v *Vector[T]) page(i int) *page[T] {
	if i < len(v.pages) {
		return v.pages[i]
	}
	return nil
}

func (p *page[T]) chunk(i int) *chunk[T] {
	if p == nil {
		return nil
	}
	return p.chunks[i]
}

func (c *chunk[T]) at(i int) (item T) {
	if c != nil {
		item = c.items[i]
	}
	return item
}

// Set stores a value. No snapshot sees it.
func (v *Vector[T]) Set(i int, item T) {
	v.length = max(v.length, i+1)
	for len(v.pages) <= i/chunkSize/pageSize {
		v.pages = append(v.pages, &page[T]{generation: v.generation})
	}
	p := &v.pages[i/chunkSize/pageSize]
	if (*p).generation != v.generation {
		*p = &page[T]{v.generation, (*p).chunks}
	}
	c := &(*p).chunks[i/chunkSize%pageSize]
	if *c == nil {
		*c = &chunk[T]{generation: v.generation}
	} else if (*c).generation != v.generation {
		*c = &chunk[T]{v.generation, (*c).items}
	}
	(*c).items[i%chunkSize] = item
}

// Snapshot returns the vector as it is now. Any goroutine may read the snapshot, and none may set it.
func (v *Vector[T]) Snapshot() Vector[T] {
	v.generation++
	return Vector[T]{pages: slices.Clone(v.pages), length: v.length}
}

// Differences yields, in order, each index at which a snapshot has another value, with this vector's own.
func (v *Vector[T]) Differences(snapshot *Vector[T]) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for p := range max(len(v.pages), len(snapshot.pages)) {
			myPage, itsPage := v.page(p), snapshot.page(p)
			for c := 0; c < pageSize && myPage != itsPage; c++ {
				mine, its := myPage.chunk(c), itsPage.chunk(c)
				for i := 0; i < chunkSize && mine != its; i++ {
					if item := mine.at(i); item != its.at(i) && !yield((p*pageSize+c)*chunkSize+i, item) {
						return
					}
				}
			}
		}
	}
}

// All yields, in order, the values that are not zero.
func (v *Vector[T]) All() iter.Seq2[int, T] { return v.Differences(&Vector[T]{}) }
