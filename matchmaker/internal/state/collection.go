package state

import (
	"iter"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/cow"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A collection holds the ads of one kind. Each keeps its row for as long as it is in
// the pool, so that replacing it costs no search by name.
type collection[T Resource | Request] struct {
	rows  *btree.Map[string, index.Row]
	items cow.Vector[*T]
	// spare lists the rows that may be used again. Snapshots do not have it.
	spare []index.Row
}

func newCollection[T Resource | Request]() collection[T] {
	return collection[T]{rows: &btree.Map[string, index.Row]{}}
}

func (c *collection[T]) snapshot() collection[T] {
	return collection[T]{rows: c.rows.Copy(), items: c.items.Snapshot()}
}

func (c *collection[T]) get(name string) *T {
	if row, ok := c.rows.Get(name); ok {
		return c.items.At(int(row))
	}
	return nil
}

// add returns the row for a new name. The caller sets its item next.
func (c *collection[T]) add(name string) index.Row {
	row := index.Row(c.items.Len())
	if n := len(c.spare); n > 0 {
		row, c.spare = c.spare[n-1], c.spare[:n-1]
	}
	c.rows.Set(name, row)
	return row
}

func (c *collection[T]) remove(name string) {
	row, _ := c.rows.Delete(name)
	c.items.Set(int(row), nil)
	c.spare = append(c.spare, row)
}

func (c *collection[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, item := range c.items.All() {
			if !yield(item) {
				return
			}
		}
	}
}

// after yields the items whose names come after one, in order.
func (c *collection[T]) after(name string) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		c.rows.Ascend(name, func(key string, row index.Row) bool { return key == name || yield(c.items.At(int(row))) })
	}
}
