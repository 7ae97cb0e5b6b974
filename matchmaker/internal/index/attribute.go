package index

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// An attribute is a name that something has read, on either side.
type attribute struct {
	name     classad.Name
	reserved bool
	watched  bool
	asked    bool    // it is in the askerReads
	topic    topics  // 0 until it is read from a resource
	column   *column // nil until a batch reads it from the resources
	// noted holds, for each level, the last recording that has it from the request.
	noted [levels]uint64
	// bundle, unless nil, is asked of requests in its place.
	bundle   *attribute
	isBundle bool
	// rounded stands for its value rounded down, and has it as roundedFrom. Either may be nil.
	rounded, roundedFrom *attribute
	tellsVariants        bool
	// The fields of a record, as in other.Hardware.Cpu, have columns too.
	within *attribute
	fields []*attribute
	// fieldAsked says that some field has been read from a request.
	fieldAsked bool
	qualifier  qualifier
}

// whole returns the attribute of an ad that a field is in, or else the attribute itself.
func (a *attribute) whole() *attribute {
	for a.within != nil {
		a = a.within
	}
	return a
}

// in returns an attribute's definition in an ad. For a field, that is nil
// unless it is a constant, in records that are written out in place.
func (a *attribute) in(ad *classad.Ad) *classad.Expr {
	def := a.written(ad)
	if a.within != nil && !isConstant(def) {
		return nil
	}
	return def
}

func (a *attribute) written(ad *classad.Ad) *classad.Expr {
	if a.within == nil {
		return ad.Lookup(a.name)
	}
	if record := a.within.written(ad); record != nil {
		return record.Record().Lookup(a.name)
	}
	return nil
}

// field returns the attribute for a field of a record.
func (t *attributes) field(of *attribute, name classad.Name) *attribute {
	for _, f := range of.fields {
		if f.name.Is(name) {
			return f
		}
	}
	f := &attribute{name: name, within: of}
	of.fields = append(of.fields, f)
	t.bytes += 1024 * len(of.fields) // so that no record's list grows long
	return f
}

// A column is one attribute of every resource.
type column struct {
	// Each row has a value, has an expression, or lacks the attribute.
	hasValue bitmap
	values   cells
	exprs    []*classad.Expr // nil while no row has one
	// How many rows have either.
	valued, expressed int
	signatures        signatures
}

// gather reads the values of the selected rows, which all have one.
func (c *column) gather(rows *[batchSize]Row, sel selection, out *vector) result {
	r := c.values.gather(rows, sel, out)
	if r.form == asValues {
		r.column = c
	}
	return r
}

func (c *column) empty() bool { return c.valued+c.expressed == 0 }

type attributes struct {
	watched []classad.Name
	byKey   map[classad.Key]*attribute
	recent  [256]*attribute // by the hash of an expression that names it
	stored  []*attribute    // those with a column
	topical int             // how many have a topic
	// readWhole says that some resource has been read other than by name.
	readWhole bool
	// twins lets equal expressions be one pointer, so that a batch takes them together.
	twins   [256]*classad.Expr
	bytes   int
	bundles bundles
	// roundedAmounts makes equal ones one pointer.
	roundedAmounts map[uint64]*classad.Expr
	// conditions stands for a request's [Request.Conditions], as if that were one of its attributes.
	conditions attribute
}

func (t *attributes) named(name classad.Name) *attribute {
	a := t.byKey[name.Key()]
	if a == nil {
		if t.byKey == nil {
			t.byKey = map[classad.Key]*attribute{}
		}
		a = &attribute{name: name, reserved: pairing.Reserved(name), watched: slices.ContainsFunc(t.watched, name.Is)}
		a.qualifier = qualifiers[name.Key()]
		t.byKey[name.Key()] = a
		t.bytes += int(unsafe.Sizeof(*a)) + 200 + len(name.String())
	}
	return a
}

// namedIn is [attributes.named] for the name that a reference or a selection reads.
func (t *attributes) namedIn(e *classad.Expr) *attribute {
	a := &t.recent[e.Hash()%uint64(len(t.recent))]
	if *a == nil || !(*a).name.Is(e.Name()) {
		*a = t.named(e.Name())
	}
	return *a
}

func (t *attributes) topicOf(a *attribute) topics {
	if a.name.IsZero() {
		t.readWhole = true
		return anyAttribute
	}
	if a.topic == 0 {
		a.topic = 1 << (fixedTopics + t.topical%(64-fixedTopics))
		t.topical++
	}
	return a.topic
}

// column returns an attribute's column, which is built at its first use.
func (x *Searcher) column(a *attribute) *column {
	if a.column == nil {
		a.column = &column{hasValue: x.newBitmap()}
		x.columns.stored = append(x.columns.stored, a)
		x.columns.bytes += x.capacity() / 8
		for row, def := range x.definitions(a) {
			if def != nil {
				x.columns.store(a.column, Row(row), def)
			}
		}
	}
	return a.column
}

// definitions looks an attribute up in every resource. That is all waiting for memory,
// so a large pool's second half is done on another core.
func (x *Searcher) definitions(a *attribute) []*classad.Expr {
	defs := slices.Grow(x.scratch.defs[:0], len(x.ads))[:len(x.ads)]
	x.scratch.defs = defs
	lookUp := func(from, to int) {
		for row := from; row < to; row++ {
			defs[row] = a.in(x.ads[row])
		}
	}
	var other sync.WaitGroup
	half := len(defs)
	if half > 4096 {
		half /= 2
		other.Go(func() { lookUp(half, len(defs)) })
	}
	lookUp(0, half)
	other.Wait()
	return defs
}

func (t *attributes) store(c *column, row Row, def *classad.Expr) {
	if c.hasValue.has(row) {
		c.hasValue.remove(row)
		if c.values.form == asValues {
			c.values.values[row] = classad.Value{}
		}
		c.valued--
	} else if c.exprs != nil && c.exprs[row] != nil {
		c.exprs[row] = nil
		c.expressed--
	}
	rows := 64 * len(c.hasValue)
	if v, ok := def.Constant(); ok {
		if c.values.words == nil && c.values.values == nil {
			t.bytes += rows * int(unsafe.Sizeof(v))
		}
		c.hasValue.add(row)
		c.values.set(int(row), v, rows)
		c.valued++
		if s := c.signatures; s.byRow != nil {
			s.byRow[row] = signatureOf(v, s.kind)
		}
	} else if def != nil {
		if c.exprs == nil {
			c.exprs = make([]*classad.Expr, rows)
			t.bytes += rows * int(unsafe.Sizeof(def))
		}
		twin := &t.twins[def.Hash()%uint64(len(t.twins))]
		if !identical(def, *twin) {
			*twin = def
		}
		c.exprs[row] = *twin
		c.expressed++
	}
}

func (t *attributes) setRow(row Row, ad *classad.Ad) {
	for _, a := range t.stored {
		t.store(a.column, row, a.in(ad))
	}
}

// update stores those of the names that changed, and returns the topics that did.
func (t *attributes) update(row Row, names []classad.Name, before, after *classad.Ad) topics {
	var changed topics
	if t.readWhole {
		changed = anyAttribute
	}
	for _, name := range names {
		a := t.byKey[name.Key()]
		if a == nil {
			continue
		}
		if after.Lookup(name) != before.Lookup(name) {
			changed |= a.topic
			t.storeAll(a, row, after)
		}
	}
	return changed
}

func (t *attributes) storeAll(a *attribute, row Row, ad *classad.Ad) {
	if a.column != nil {
		t.store(a.column, row, a.in(ad))
	}
	for _, f := range a.fields {
		t.storeAll(f, row, ad)
	}
}

// identical reports whether one expression can stand for another. Equal ones may
// spell their names differently, which unparse() and string() would show.
func identical(a, b *classad.Expr) bool { return a == b || a.Equal(b) && spelledAlike(a, b) }

func spelledAlike(a, b *classad.Expr) bool {
	if a == b {
		return true
	}
	for i, operand := range a.Operands() {
		if !spelledAlike(operand, b.Operands()[i]) {
			return false
		}
	}
	if a.Op() == classad.OpRecord {
		return a.String() == b.String()
	}
	return a.Name().String() == b.Name().String()
}
