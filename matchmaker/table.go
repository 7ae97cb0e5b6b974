package matchmaker

import (
	"iter"

	"github.com/tidwall/btree"
)

// A table holds the ads of one kind by name. It sorts them only once it is asked
// for them in order, which a single negotiation never does.
type table[T resource | request | intent] struct {
	byName map[string]*T
	sorted *btree.Map[string, *T]
}

func (t *table[T]) len() int { return len(t.byName) }

func (t *table[T]) get(name string) *T { return t.byName[name] }

func (t *table[T]) put(name string, item *T) {
	if t.byName == nil {
		t.byName = map[string]*T{}
	}
	t.byName[name] = item
	if t.sorted != nil {
		t.sorted.Set(name, item)
	}
}

func (t *table[T]) delete(name string) {
	delete(t.byName, name)
	if t.sorted != nil {
		t.sorted.Delete(name)
	}
}

// after yields the items whose names come after one, in order.
func (t *table[T]) after(name string) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		if t.sorted == nil {
			t.sorted = &btree.Map[string, *T]{}
			for name, item := range t.byName {
				t.sorted.Set(name, item)
			}
		}
		t.sorted.Ascend(name, func(key string, item *T) bool { return key == name || yield(item) })
	}
}
