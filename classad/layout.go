package classad

import (
	"math/bits"
	"slices"

	"github.com/symmatch/symmatch/classad/internal/cache"
)

// A layout is the names of an ad in order, and a hash table over them. The ads
// of a pool mostly have the same names, and then share one.
type layout struct {
	names []Name
	slots []int32 // open addressing: a position in names plus one, or 0 if empty
	bytes uint32  // the bulk of the names
}

var (
	layouts = cache.New[layout](9)
)

// maxInternedNames bounds what one entry of the table of layouts keeps alive.
const maxInternedNames = 2048

// layoutFor returns the layout of these attributes. It is shorter than they are
// if a name is repeated.
func layoutFor(attrs []Attribute) *layout {
	var hash uint64
	for _, a := range attrs {
		hash = bits.RotateLeft64(hash, 5) ^ a.Name.s.hash
	}
	same := func(l *layout) bool {
		return slices.EqualFunc(l.names, attrs, func(n Name, a Attribute) bool {
			return n.s == a.Name.s || n.s.text == a.Name.s.text
		})
	}
	if l := layouts.Find(hash, same); l != nil {
		return l
	}
	l := newLayout(attrs)
	if len(l.names) == len(attrs) && len(attrs) <= maxInternedNames && l.bytes <= MaxAdBytes/4 {
		layouts.Add(hash, l)
	}
	return l
}

func newLayout(attrs []Attribute) *layout {
	l := &layout{
		names: make([]Name, 0, len(attrs)),
		slots: make([]int32, 1<<bits.Len(uint(len(attrs)*3/2))),
	}
	for _, a := range attrs {
		if slot := l.slot(a.Name); *slot == 0 {
			l.names = append(l.names, a.Name)
			*slot = int32(len(l.names))
			l.bytes = saturate(uint64(l.bytes) + uint64(bulkOfName(a.Name).bytes))
		}
	}
	return l
}

// slot returns the slot that holds a name, or else the empty one that would.
func (l *layout) slot(name Name) *int32 {
	mask := uint64(len(l.slots) - 1)
	for i := name.s.hash; ; i++ {
		if slot := &l.slots[i&mask]; *slot == 0 || l.names[*slot-1].s.key == name.s.key {
			return slot
		}
	}
}

// position returns where a name is, or -1.
func (l *layout) position(name Name) int { return int(*l.slot(name)) - 1 }
