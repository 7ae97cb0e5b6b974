package classad

import (
	"math/bits"
	"slices"
)

// A nameTable is the names of an ad in order, and a hash table over them.
type nameTable struct {
	names []Name
	slots []int32 // open addressing: a position in names plus one, or 0 if empty
}

// newNameTable is shorter than the attributes if a name is repeated.
func newNameTable(attrs []Attribute) nameTable {
	t := nameTable{
		names: make([]Name, 0, len(attrs)),
		slots: make([]int32, 1<<bits.Len(uint(len(attrs)*3/2))),
	}
	for _, a := range attrs {
		if slot := t.slot(a.Name); *slot == 0 {
			t.names = append(t.names, a.Name)
			*slot = int32(len(t.names))
		}
	}
	return t
}

// slot returns the slot that holds a name, or else the empty one that would.
func (t *nameTable) slot(name Name) *int32 {
	mask := uint64(len(t.slots) - 1)
	for i := name.s.hash; ; i++ {
		if slot := &t.slots[i&mask]; *slot == 0 || t.names[*slot-1].s.key == name.s.key {
			return slot
		}
	}
}

// position returns where a name is, or -1.
func (t *nameTable) position(name Name) int { return int(*t.slot(name)) - 1 }

// lists reports whether the attributes have just these names, spelled and ordered alike.
func (t *nameTable) lists(attrs []Attribute) bool {
	return slices.EqualFunc(t.names, attrs, func(n Name, a Attribute) bool {
		return n.s == a.Name.s || n.s.text == a.Name.s.text
	})
}

func hashOfNames(attrs []Attribute) uint64 {
	var hash uint64
	for _, a := range attrs {
		hash = bits.RotateLeft64(hash, 5) ^ a.Name.s.hash
	}
	return hash
}
