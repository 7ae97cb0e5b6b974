package classad

import (
	"slices"
	"sync/atomic"
	"weak"

	"github.com/symmatch/symmatch/classad/internal/cache"
)

// A layout is what ads share. The ads of a pool mostly have the same names, and
// for nine in ten of them the same definitions. So the first ad with some names is
// their model, and later ones hold only the attributes in which any has differed.
type layout struct {
	nameTable
	model []*Expr // may be nil where it is owned
	// owned lists the positions for which each ad has its own definition. ownAt has,
	// by position, the index in owned plus one, or 0. It is nil if owned is empty.
	owned, ownAt []uint16
	// bulk is that of the names, and of the definitions that are not owned.
	bulk bulk
	// lineage is where the next ad with these names finds its layout.
	lineage *lineage
}

// A lineage holds the latest layout of one model. Each owns more than the one before.
type lineage struct{ latest atomic.Pointer[layout] }

// lineages refers to them weakly, so that a model goes with the last of its ads.
var lineages = cache.New[weak.Pointer[lineage]](12)

// maxSharedNames is the most attributes that an ad may have and be a model.
const maxSharedNames = 1<<16 - 1

// layoutFor returns a layout whose model agrees with the attributes wherever it is not owned.
func layoutFor(attrs []Attribute) *layout {
	var l *layout
	hash := hashOfNames(attrs)
	known := lineages.Find(hash, func(p *weak.Pointer[lineage]) bool {
		if found := p.Value(); found != nil {
			l = found.latest.Load()
			return l.lists(attrs)
		}
		return false
	})
	switch {
	case known == nil:
		if l = newLayout(attrs); len(l.names) == len(attrs) && len(attrs) <= maxSharedNames {
			l.lineage = &lineage{}
			l.lineage.latest.Store(l)
			lineages.Add(hash, new(weak.Make(l.lineage)))
		}
	case !l.serves(attrs):
		l = l.widened(attrs)
		l.lineage.latest.Store(l)
	}
	return l
}

func newLayout(attrs []Attribute) *layout {
	l := &layout{nameTable: newNameTable(attrs)}
	l.model = make([]*Expr, len(l.names))
	for i, a := range attrs {
		if len(attrs) != len(l.names) {
			i = l.position(a.Name)
		}
		l.model[i] = a.Expr
	}
	l.measure()
	return l
}

func (l *layout) measure() {
	l.bulk = bulk{}
	for i, name := range l.names {
		l.bulk.bytes = saturate(uint64(l.bulk.bytes) + uint64(bulkOfName(name).bytes))
		if !l.owns(i) {
			l.bulk.include(l.model[i].bulk())
		}
	}
}

func (l *layout) owns(position int) bool { return l.ownAt != nil && l.ownAt[position] != 0 }

func (l *layout) serves(attrs []Attribute) bool {
	for i, def := range l.model {
		if def != attrs[i].Expr && !l.owns(i) && !sameLiteral(def, attrs[i].Expr) {
			return false
		}
	}
	return true
}

// widened returns a layout that also owns where the attributes differ from the model.
func (l *layout) widened(attrs []Attribute) *layout {
	wider := *l
	wider.owned, wider.ownAt = nil, make([]uint16, len(attrs))
	for i, def := range l.model {
		if l.owns(i) || def != attrs[i].Expr && !sameLiteral(def, attrs[i].Expr) {
			wider.owned = append(wider.owned, uint16(i))
			wider.ownAt[i] = uint16(len(wider.owned))
		}
	}
	wider.measure()
	wider.shed()
	return &wider
}

// shed lets go of the model's definitions that are owned, once they outweigh a copy
// of the model. Otherwise small ads could keep a large one alive.
func (l *layout) shed() {
	const bytesPerName = 64
	var unused bulk
	for _, position := range l.owned {
		if def := l.model[position]; def != nil {
			unused.include(def.bulk())
		}
	}
	if int(unused.bytes) > bytesPerName*len(l.model) {
		l.model = slices.Clone(l.model)
		for _, position := range l.owned {
			l.model[position] = nil
		}
	}
}

func sameLiteral(a, b *Expr) bool {
	return a.node == nil && b.node == nil &&
		(a.value == b.value || a.value.kind == KindString && b.value.kind == KindString && a.value.str() == b.value.str())
}
