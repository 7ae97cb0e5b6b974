package index

import (
	"unsafe"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A memo holds what was worked out for one request, and serves every request
// that has the same definitions of the attributes that were read.
type memo struct {
	leaf *node
	// What was read of the resources, and of the clock.
	topics     topics
	readsClock bool
	// The log's position and the time when it was last brought up to date.
	seen int
	now  int64

	wanted   bool      // at verdictLevel: it has been looked up before
	verdicts *verdicts // and these are nil until then
	order    *order    // in place of verdicts, in a memo of ranks
	class    *class    // at classLevel
}

// A node is a step in a decision tree over requests. It asks for an attribute,
// or else it is a leaf with a memo. When work for a memo reads one more
// attribute, its leaf becomes a question and the memo moves down.
type node struct {
	parent  *node
	asks    *attribute
	answers branches
	memo    *memo
	// variant numbers a leaf in a tree of a class's variants.
	variant Class
}

// branches maps definitions, nil among them, to nodes. Most have a single one.
type branches struct {
	first branch
	// latest was last found, under the very expression that was sought.
	latest branch
	rest   map[uint64][]branch
}

type branch struct {
	def *classad.Expr
	to  *node
}

// find returns the node for a definition, and reports whether it is new.
func (b *branches) find(def *classad.Expr, parent *node) (to *node, added bool) {
	if b.latest.def != def || b.latest.to == nil {
		b.latest.def = def
		b.latest.to, added = b.search(def, parent)
	}
	return b.latest.to, added
}

func (b *branches) search(def *classad.Expr, parent *node) (*node, bool) {
	if b.first.to == nil {
		b.first = branch{def, &node{parent: parent}}
		return b.first.to, true
	}
	if identical(b.first.def, def) {
		return b.first.to, false
	}
	var hash uint64
	if def != nil {
		hash = def.Hash()
	}
	for _, other := range b.rest[hash] {
		if identical(other.def, def) {
			return other.to, false
		}
	}
	if b.rest == nil {
		b.rest = map[uint64][]branch{}
	}
	to := &node{parent: parent}
	b.rest[hash] = append(b.rest[hash], branch{def, to})
	return to, true
}

// A level is one of the two kinds of memo. Work is done for one of each at a time.
type level int

const (
	classLevel level = iota
	verdictLevel
	levels
)

type memos struct {
	conjuncts branches // the trees of the requests' own conjuncts
	classes   [modes]*node
	byID      map[Class]*memo
	lastID    Class
	bytes     [levels]int
	// The trees of the two kinds of [order], and the memory that their orders take.
	roughOrders, totalOrders *node
	orderBytes               int
}

// nodeBytes counts a little for the definition that a node keeps alive.
const nodeBytes = int(unsafe.Sizeof(node{})) + 48

func (x *Searcher) forgetVerdicts() {
	x.memos.conjuncts, x.memos.bytes[verdictLevel] = branches{}, 0
	x.forgetOrders()
	for _, m := range x.memos.byID {
		m.class.tests = nil
	}
	for _, f := range x.plan.families {
		f.memos = &node{}
	}
}

func (x *Searcher) forgetOrders() {
	x.memos.roughOrders, x.memos.totalOrders, x.memos.orderBytes = &node{}, &node{}, 0
}

func (x *Searcher) forgetClasses() {
	x.memos.classes, x.memos.bytes[classLevel] = [modes]*node{{}, {}}, 0
	x.memos.byID = map[Class]*memo{}
	x.recording.memos = [levels]*memo{}
}

// definition returns the request's side of a question. The zero name asks for all of it.
func (x *Searcher) definition(a *attribute) *classad.Expr {
	switch {
	case a == &x.columns.conditions:
		return x.request.Conditions
	case a.roundedFrom != nil:
		return x.columns.roundDown(x.definition(a.roundedFrom))
	case a.within != nil:
		return a.in(x.request.ad)
	case a.isBundle:
		return x.bundleDefinition(a)
	case a.name.IsZero():
		return classad.RecordExpr(x.request.ad)
	default:
		return x.request.ad.Lookup(a.name)
	}
}

// lookup returns the memo that serves the request in hand, which may be blank.
func (x *Searcher) lookup(n *node, l level) *memo {
	for n.asks != nil {
		var added bool
		if n, added = n.answers.find(x.definition(n.asks), n); added {
			x.memos.bytes[l] += nodeBytes
		}
	}
	if n.memo == nil {
		n.memo = &memo{leaf: n, topics: wholeRow, seen: x.log.end(), now: x.context.Now}
		x.memos.bytes[l] += int(unsafe.Sizeof(*n.memo)) + nodeBytes
	}
	return n.memo
}

// lookupForClass is [Searcher.lookup] at verdictLevel, for the class in hand. That is split by all that was asked on the way.
func (x *Searcher) lookupForClass(from *node) *memo {
	m := x.lookup(from, verdictLevel)
	for n := m.leaf.parent; n != nil; n = n.parent {
		x.noteRequest(n.asks)
	}
	return m
}

// dependOn has the class in hand depend on all that a memo has read of the resources and the clock.
func (x *Searcher) dependOn(m *memo) {
	class := x.recording.memos[classLevel]
	class.topics |= m.topics
	if m.readsClock {
		class.readsClock, x.request.readClock = true, true
	}
}

// missed brings a memo's position up to date, and returns a stretch of the log
// to be applied to it. It reports false if nothing that it knows still holds.
func (x *Searcher) missed(m *memo) ([]change, bool) {
	changes, ok := x.log.since(m.seen, m.topics)
	ok = ok && (!m.readsClock || m.now == x.context.Now)
	m.seen, m.now = x.log.end(), x.context.Now
	return changes, ok
}

// A recording notes what evaluations read, in the memos that they work for.
type recording struct {
	memos  [levels]*memo
	number [levels]uint64
	depth  [levels]int // of each memo's leaf
	row    Row         // the resource in the context
	// varies is set by a read of something that is not the same for every row.
	varies bool
	// forVariant says that what is read of the request has no bearing on its matches.
	forVariant bool
	// probing says that varies is wanted exactly, which may cost a column.
	probing bool
	// everReadClock is set for good by the first read of the clock.
	everReadClock bool
}

func (x *Searcher) startRecording(m *memo, l level) {
	r := &x.recording
	r.memos[l], r.depth[l], r.forVariant = m, 0, false
	r.number[l]++
	for n := m.leaf.parent; n != nil; n = n.parent {
		n.asks.noted[l] = r.number[l]
		r.depth[l]++
	}
}

// read is told of each name that the scalar evaluator seeks. A nested record is
// part of a definition that has been noted already.
func (x *Searcher) read(in *eval.Scope, name classad.Name) {
	switch in {
	case x.context.Scope(pairing.Left):
		if a := x.columns.named(name); x.recording.forVariant {
			x.noteVariant(a)
		} else {
			x.noteRequest(a)
		}
	case x.context.Scope(pairing.Right):
		a, r := x.columns.named(name), &x.recording
		x.noteResource(a)
		if r.probing && !r.varies {
			r.varies = name.IsZero() || !x.column(a).empty()
		}
	}
}

func (x *Searcher) noteResource(a *attribute) {
	a = a.whole()
	topic := a.topic
	if topic == 0 {
		topic = x.columns.topicOf(a)
		x.reads.Add(a.name)
	}
	for _, m := range x.recording.memos {
		if m != nil {
			m.topics |= topic
		}
	}
}

func (x *Searcher) noteRequest(a *attribute) {
	r := &x.recording
	if a.watched {
		r.memos[classLevel].class.readWatched, x.request.ReadWatched = true, true
	}
	if x.options.Mirrored && !a.asked && !a.isBundle && a != &x.columns.conditions {
		a.asked = true
		x.askerReads.Add(a.name)
	}
	a = x.questionFor(a)
	for l, m := range r.memos {
		if m == nil || a.noted[l] == r.number[l] {
			continue
		}
		a.noted[l] = r.number[l]
		r.depth[l]++
		question := m.leaf
		question.asks, question.memo = a, nil
		m.leaf, _ = question.answers.find(x.definition(a), question)
		m.leaf.memo = m
		x.memos.bytes[l] += nodeBytes
		if m.class != nil {
			x.renumber(m)
		}
	}
}

func (x *Searcher) readClock() int64 {
	x.recording.everReadClock, x.request.readClock = true, true
	for _, m := range x.recording.memos {
		if m != nil {
			m.readsClock = true
		}
	}
	return x.context.Now
}

// ReadsClock reports whether any answer so far has depended on the time.
func (x *Searcher) ReadsClock() bool { return x.recording.everReadClock }

// DependsOnClock reports whether an answer about a request so far has depended on the time.
func (x *Searcher) DependsOnClock(r *Request) bool {
	return r.readClock
}

// ReadsRequest reports whether an answer that is remembered may depend on an
// attribute of the requests.
func (x *Searcher) ReadsRequest(name classad.Name) bool {
	a := x.columns.byKey[name.Key()]
	return a != nil && (a.noted[classLevel] != 0 || a.bundle != nil || a.tellsVariants || a.fieldAsked)
}
