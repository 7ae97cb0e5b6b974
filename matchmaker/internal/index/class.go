package index

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// A Request is an ad to be matched by one searcher. It remembers its class there.
type Request struct {
	ad      *classad.Ad
	classes [modes]Class
	// Costly, once a query has set it, says why the request was given up.
	Costly string
	// ReadWatched says that an answer so far has depended on one of the [Options.Watched].
	ReadWatched bool
	readClock   bool
	// Conditions, in a mirrored searcher, may list more expressions that must be true in the ad.
	Conditions *classad.Expr
}

// NewRequest returns a request for an ad.
func NewRequest(ad *classad.Ad) Request { return Request{ad: ad} }

// Ad returns the request's ad.
func (r *Request) Ad() *classad.Ad { return r.ad }

// A Class stands for requests that a searcher has so far had no reason to tell
// apart. When it finds one, or forgets the class, the number is not used again.
type Class uint64

// A mode is which resources a query looks at.
type mode int

const (
	allRows mode = iota
	freeRows
	modes
)

type class struct {
	id      Class
	mode    mode
	matches bitmap // nil until it is worked out
	// partial says that matches has only some. The ranking is right as far as it goes.
	partial bool
	// frontMisses counts consecutive searches in which the best-ranked rows held too few matches.
	frontMisses int
	tests       []test // nil until its matches first need repair
	count       int    // of matches, if counted
	counted     bool
	ranking
	variants    variants
	cost        cost
	costly      string
	readWatched bool
}

// Clock returns the time that expressions read.
func (x *Searcher) Clock() int64 { return x.context.Now }

// renumber gives a class a new identity, as it now holds fewer requests.
func (x *Searcher) renumber(m *memo) {
	delete(x.memos.byID, m.class.id)
	x.memos.lastID++
	m.class.id, m.class.variants.tree = x.memos.lastID, nil
	x.memos.byID[m.class.id] = m
	x.request.classes[m.class.mode] = m.class.id
}

// open takes a request in hand, and returns its class.
func (x *Searcher) open(r *Request, mode mode) *memo {
	x.tidy()
	x.request, x.recording.forVariant = r, false
	m := x.recording.memos[classLevel]
	if m != nil && m.class.id == r.classes[mode] {
		return m
	}
	if m = x.memos.byID[r.classes[mode]]; m == nil {
		m = x.lookup(x.memos.classes[mode], classLevel)
	}
	if m.class == nil {
		m.class = &class{mode: mode}
		if mode == freeRows {
			m.topics |= availability
		}
		x.renumber(m)
	}
	r.classes[mode], r.ReadWatched = m.class.id, r.ReadWatched || m.class.readWatched
	r.readClock = r.readClock || m.readsClock
	if m != x.recording.memos[classLevel] {
		x.startRecording(m, classLevel)
	}
	return m
}

// current returns a request's class with its matches up to date, or nil if the
// request is too costly.
func (x *Searcher) current(r *Request, mode mode) *class {
	m := x.open(r, mode)
	// Evaluating may withhold a costly resource, which is one more change.
	for m.class.costly == "" {
		if x.refresh(m); m.seen == x.log.end() && m.class.costly == "" {
			return m.class
		}
	}
	r.Costly = m.class.costly
	return nil
}

func (x *Searcher) refresh(m *memo) {
	c, s := m.class, &x.scratch
	changes, ok := x.missed(m)
	if c.matches == nil {
		c.matches, ok = x.newBitmap(), false
		x.memos.bytes[classLevel] += x.capacity()/8 + 200
	}
	if !ok || len(changes) > 0 {
		c.counted = false
	}
	// The front is searched again in less time than a long stretch of the log is read.
	if !ok || c.partial && len(changes) > mostAdmitted+len(x.live) {
		c.reset()
		// Offers are left to [Searcher.refill], which may need only the front.
		c.partial, c.frontMisses = c.mode == freeRows, 0
		if !c.partial {
			x.findMatches(c, false)
		}
		return
	}
	if len(changes) == 0 || c.partial && !c.bounded {
		return
	}
	if s.marks == nil {
		s.marks, s.alive = x.newBitmap(), x.newBitmap()
	}
	changed := s.changed[:0]
	for _, change := range changes {
		if change.topics&m.topics != 0 && !s.marks.has(change.row) {
			s.marks.add(change.row)
			changed = append(changed, change.row)
		}
	}
	if len(changed) > 1 {
		c.best = slices.DeleteFunc(c.best, func(old Candidate) bool { return s.marks.has(old.Row) })
	} else if len(changed) == 1 && c.matches.has(changed[0]) {
		c.drop(changed[0])
	}
	for _, row := range changed {
		s.marks.remove(row)
		c.matches.remove(row)
	}
	s.changed = changed
	universe := x.universe(c.mode)
	changed = slices.DeleteFunc(changed, func(row Row) bool { return !universe.has(row) })
	if c.partial && len(changed) > mostAdmitted {
		c.reset()
		return
	}
	matched := x.matching(c, changed)
	for _, row := range matched {
		c.matches.add(row)
	}
	x.admit(&c.ranking, matched)
}

func (x *Searcher) universe(mode mode) bitmap {
	if mode == freeRows {
		return x.free
	}
	return x.live
}

// findMatches works out a class's matches afresh. If the best will do, it tries the front first.
func (x *Searcher) findMatches(c *class, bestWillDo bool) {
	s, alive := &x.scratch, &survivors{bitmap: c.matches}
	copy(c.matches, x.universe(c.mode))
	c.partial = bestWillDo && x.keepFront(alive)
	s.tests = x.appendTests(s.tests[:0])
	if x.filter(s.tests, alive); c.partial && c.matches.count() == 0 {
		x.findMatches(c, false)
	}
}

// matching keeps the rows that match the request in hand.
func (x *Searcher) matching(c *class, rows []Row) []Row {
	if len(rows) == 0 {
		return nil
	}
	// A class that is asked about a second time will most likely be asked again.
	if c.tests == nil {
		c.tests = x.appendTests(nil)
		x.memos.bytes[classLevel] += len(c.tests) * int(unsafe.Sizeof(test{}))
	}
	s := &x.scratch
	alive := survivors{bitmap: s.alive, few: len(rows) <= len(s.alive), rows: append(s.few[:0], rows...)}
	for _, row := range rows {
		alive.add(row)
	}
	s.few = alive.rows
	x.filter(c.tests, &alive)
	return slices.DeleteFunc(rows, func(row Row) bool {
		defer alive.remove(row)
		return !alive.has(row)
	})
}

// Count returns how many resources match a request, free or not.
func (x *Searcher) Count(r *Request) int {
	c := x.current(r, allRows)
	if c == nil {
		return 0
	}
	if !c.counted {
		c.count, c.counted = c.matches.count(), true
	}
	return c.count
}

// AppendMatches appends the rows that match a request, free or not, in no order.
func (x *Searcher) AppendMatches(rows []Row, r *Request) []Row {
	if c := x.current(r, allRows); c != nil {
		return c.matches.appendRows(rows, nil, nil)
	}
	return rows
}

// Matches yields the resources that match a request, free or not, best first.
// The searcher may be used and changed meanwhile: each is the best after the last.
func (x *Searcher) Matches(r *Request) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		for c, ok := x.next(r, allRows, nil); ok && yield(c); {
			c, ok = x.next(r, allRows, &c)
		}
	}
}

// Offers is [Searcher.Matches] for the resources that are free and that the request
// fits in, each with what the request would take.
func (x *Searcher) Offers(r *Request) iter.Seq2[Candidate, capacity.Share] {
	return func(yield func(Candidate, capacity.Share) bool) {
		v := &x.open(r, freeRows).class.variants
		v.nearMisses = max(v.nearMisses-missesPerQuery, 0)
		for c, ok := x.next(r, freeRows, nil); ok; c, ok = x.next(r, freeRows, &c) {
			share, fits, forAll := x.fit(c.Row)
			class := x.recording.memos[classLevel].class
			if !fits && forAll || x.halted() || !x.live.has(c.Row) {
				class.matches.remove(c.Row)
				class.drop(c.Row)
			} else if fits && !yield(c, share) {
				return
			}
		}
	}
}

// Fits reports whether a request fits in what is left of a resource that
// [Searcher.Matches] has just yielded.
func (x *Searcher) Fits(r *Request, c Candidate) bool {
	if !c.fitKnown {
		class := x.open(r, allRows).class
		_, short := x.resources[c.Row].ledger.Fit(x.bind(c.Row))
		c.fitKnown, c.fits = true, short == nil
		if i, found := class.place(c); found {
			class.best[i] = c
		}
	}
	return c.fits
}

// Pair returns a context with a request and a resource. What is read through it,
// until the searcher is next used, counts towards [Searcher.ClassOf].
func (x *Searcher) Pair(r *Request, resource *classad.Ad) *pairing.Context {
	x.open(r, freeRows)
	x.context.Bind(r.ad, resource)
	x.recording.row, x.recording.forVariant = noRow, true
	return x.context
}

// next returns the best match that is worse than after.
func (x *Searcher) next(r *Request, mode mode, after *Candidate) (Candidate, bool) {
	for {
		c := x.current(r, mode)
		if c == nil {
			return Candidate{}, false
		}
		worse := len(c.best)
		if after != nil {
			worse, _ = c.place(*after)
		}
		if worse > 0 {
			return c.best[worse-1], true
		}
		if c.complete {
			return Candidate{}, false
		}
		x.refill(c)
	}
}
