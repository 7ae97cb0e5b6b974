package index

import (
	"iter"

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
	// unverified says that matches also has rows that are yet to be tested. None of those is as good as any in the ranking.
	unverified bool
	tested     bool
	tests      []test // nil until it is tested a second time
	count      int    // of matches, if counted
	counted    bool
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
