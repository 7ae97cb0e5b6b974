package index

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// A Row is a resource's place in an index. Once removed, it is used again.
type Row = int32

type resource struct {
	name   string
	ledger *capacity.Ledger
	policy *policy // nil until the row is filed
	tab    tab
}

// An Index holds resources. It serves one goroutine at a time.
type Index struct {
	preRank, postRank *classad.Expr

	resources []resource
	ads       []*classad.Ad // as expressions see them
	spare     []Row
	// live rows can match, and those that are also free can be offered.
	live, free bitmap

	context *pairing.Context
	log     changeLog
	columns attributes
	plan    plan
	names   nameOrder
	memos   memos
	fronts  frontWork
	batch   batch
	scratch scratch
	costly  []Blame
	// deeper is above zero while classes tend to want more than their very best.
	deeper [modes]int

	// request and recording are the query in hand.
	request   *Request
	recording recording
	// Work counts the rows evaluated, with the scalar evaluator's weighted by their cost.
	Work int
}

// New returns an empty index. Either rank may be nil.
func New(preRank, postRank *classad.Expr) *Index {
	x := &Index{preRank: preRank, postRank: postRank, context: pairing.New()}
	x.context.Evaluator.Read = x.read
	x.context.Evaluator.Now = x.readClock
	x.context.Evaluated = x.account
	x.batch.index = x
	x.forget()
	return x
}

// SetClock sets the time that expressions read, in Unix seconds.
func (x *Index) SetClock(now int64) { x.context.Now = now }

// Add adds a resource, which is not yet free.
func (x *Index) Add(name string, ledger *capacity.Ledger) Row {
	row := Row(len(x.resources))
	if n := len(x.spare); n > 0 {
		row, x.spare = x.spare[n-1], x.spare[:n-1]
	} else {
		x.resources, x.ads = append(x.resources, resource{}), append(x.ads, nil)
		if int(row) == x.capacity() {
			x.grow()
		}
	}
	x.resources[row], x.ads[row] = resource{name: name, ledger: ledger}, ledger.Ad()
	x.live.add(row)
	x.names = nameOrder{}
	x.columns.setRow(row, ledger.Ad())
	x.file(row)
	x.log.append(row, wholeRow, x.capacity())
	return row
}

// Remove removes a resource.
func (x *Index) Remove(row Row) {
	x.withhold(row)
	x.unfile(row)
	x.columns.setRow(row, nil)
	x.resources[row], x.ads[row] = resource{}, nil
	x.spare = append(x.spare, row)
}

// withhold makes a row match nothing.
func (x *Index) withhold(row Row) {
	x.live.remove(row)
	x.free.remove(row)
	x.log.append(row, wholeRow, x.capacity())
}

// Update replaces a resource's ledger.
func (x *Index) Update(row Row, ledger *capacity.Ledger) {
	r, before, after := &x.resources[row], x.ads[row], ledger.Ad()
	names, onlyClaims := ledger.Moved(r.ledger)
	if !onlyClaims {
		names = differences(before, after)
	}
	var changed topics
	if !ledger.DividedLike(r.ledger) {
		changed = wholeRow
	}
	r.ledger, x.ads[row] = ledger, after
	if before != after {
		changed |= x.columns.update(row, names, before, after)
		if r.policy != nil && r.policy.cutFrom(names) && !r.policy.isThatOf(after) {
			x.unfile(row)
			x.file(row)
			changed = wholeRow
		}
	}
	if changed != 0 {
		x.log.append(row, changed, x.capacity())
	}
}

func differences(before, after *classad.Ad) []classad.Name {
	var names []classad.Name
	kept := 0
	for name, def := range after.All() {
		old := before.Lookup(name)
		if old != nil {
			kept++
		}
		if !identical(def, old) {
			names = append(names, name)
		}
	}
	if kept < before.Len() {
		for name := range before.All() {
			if after.Lookup(name) == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

// SetFree says whether a resource may be offered.
func (x *Index) SetFree(row Row, free bool) {
	if x.live.has(row) && x.free.has(row) != free {
		x.free.set(row, free)
		x.log.append(row, availability, x.capacity())
	}
}

// Name returns a resource's name.
func (x *Index) Name(row Row) string { return x.resources[row].name }

// Ledger returns a resource's ledger.
func (x *Index) Ledger(row Row) *capacity.Ledger { return x.resources[row].ledger }

func (x *Index) capacity() int { return 64 * len(x.live) }

func (x *Index) newBitmap() bitmap { return make(bitmap, len(x.live)) }

// grow makes room for more rows. All that is sized by them is built again.
func (x *Index) grow() {
	more := make(bitmap, 1+len(x.live)/8)
	x.live, x.free = append(x.live, more...), append(x.free, more...)
	x.forget()
}

// forget drops all that can be worked out again.
func (x *Index) forget() {
	x.columns, x.plan, x.scratch = attributes{}, plan{}, scratch{}
	x.forgetVerdicts()
	x.forgetClasses()
}

// budget is the bytes that the verdicts may take. The other caches get multiples of it.
func (x *Index) budget() int { return 4<<20 + 512*x.capacity() }

// tidy keeps the caches within their budgets. No evaluation may be under way.
func (x *Index) tidy() {
	if x.columns.bytes > 8*x.budget() {
		x.forget()
	}
	if x.plan.stale(len(x.resources)) {
		x.replan()
		x.forgetVerdicts()
	}
	if x.memos.bytes[verdictLevel] > x.budget() {
		x.forgetVerdicts()
	}
	if x.memos.bytes[classLevel] > 2*x.budget() {
		x.forgetClasses()
	}
}

// bind puts the request in hand beside a resource.
func (x *Index) bind(row Row) *pairing.Context {
	x.context.Bind(x.request.ad, x.ads[row])
	x.recording.row = row
	return x.context
}
