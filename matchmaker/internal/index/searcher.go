package index

import (
	"context"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

type resource struct {
	name   string
	ledger *capacity.Ledger // nil if the row is empty
	policy *policy          // nil until the row is filed
	free   bool
	cost   cost
}

// Options say how a searcher ranks and sees the resources.
type Options struct {
	// Either rank may be nil.
	PreRank, PostRank *classad.Expr
	// Unclaimed shows each resource as if it had no claims and were free.
	Unclaimed bool
	// Mirrored has requests in the rows, and resources ask about them.
	Mirrored bool
	// Watched are the attributes for which a [Request] says whether they were read.
	Watched []classad.Name
}

// A Searcher answers queries about the resources of a [Table]. All that it works out,
// and every claim that is only being tried, is its own. It serves one goroutine at a time.
type Searcher struct {
	options  Options
	followed *Table

	resources []resource
	ads       []*classad.Ad // as expressions see them
	count     int           // of the rows that are not empty
	// live rows can match, and those that are also free can be offered.
	live, free bitmap

	context           *pairing.Context
	log               changeLog
	columns           attributes
	reads, askerReads Reads
	plan              plan
	names             nameOrder
	memos             memos
	sorting           sorting
	batch             batch
	scratch           scratch
	costs

	// request and recording are the query in hand, and ctx is that of its question, or nil.
	request   *Request
	recording recording
	ctx       context.Context
	// Work counts the rows evaluated, with the scalar evaluator's weighted by their cost.
	Work int
}

// NewSearcher returns a searcher with no resources.
func NewSearcher(options Options) *Searcher {
	x := &Searcher{options: options, followed: &Table{}, context: pairing.New()}
	if options.Mirrored {
		x.context = pairing.NewMirrored()
	}
	x.context.Evaluator.Read = x.read
	x.context.Evaluator.Now = x.readClock
	x.context.Evaluated = x.account
	x.batch.index = x
	x.forget()
	return x
}

// SetClock sets the time that expressions read, in Unix seconds.
func (x *Searcher) SetClock(now int64) {
	if x.context.Now != now {
		x.context.Now = now
		x.period++
	}
}

// Add puts a resource that is not yet free in a new row.
func (x *Searcher) Add(name string, ledger *capacity.Ledger) Row {
	row := Row(len(x.resources))
	x.Set(row, Resource{Name: name, Ledger: ledger})
	return row
}

// Set shows the searcher what a row holds now.
func (x *Searcher) Set(row Row, r Resource) {
	x.reserve(int(row) + 1)
	old := &x.resources[row]
	if old.ledger != nil {
		// A resource that was withheld gets another chance with another ad.
		if r.Ledger == nil || r.Name != old.name || !x.live.has(row) && r.Ledger.Advertised() != old.ledger.Advertised() {
			x.remove(row)
		}
	}
	if r.Ledger == nil {
		return
	}
	if x.options.Unclaimed {
		if old.ledger != nil && old.ledger.Advertised() == r.Ledger.Advertised() {
			return
		}
		r.Ledger, r.Free = r.Ledger.Unclaimed(), true
	}
	if old.ledger == nil {
		x.insert(row, r)
	} else if old.ledger != r.Ledger {
		x.Update(row, r.Ledger)
	}
	x.SetFree(row, r.Free)
}

func (x *Searcher) insert(row Row, r Resource) {
	x.resources[row], x.ads[row] = resource{name: r.Name, ledger: r.Ledger}, r.Ledger.Ad()
	x.count++
	x.live.add(row)
	x.names = nameOrder{}
	x.columns.setRow(row, r.Ledger.Ad())
	x.file(row)
	x.log.append(row, wholeRow, x.capacity())
}

func (x *Searcher) remove(row Row) {
	x.withhold(row)
	x.unfile(row)
	x.columns.setRow(row, nil)
	x.resources[row], x.ads[row] = resource{}, nil
	x.count--
	x.withheld = slices.DeleteFunc(x.withheld, func(other Row) bool { return other == row })
}

// withhold makes a row match nothing.
func (x *Searcher) withhold(row Row) {
	x.live.remove(row)
	x.free.remove(row)
	x.log.append(row, wholeRow, x.capacity())
}

// Update replaces a resource's ledger.
func (x *Searcher) Update(row Row, ledger *capacity.Ledger) {
	r, before, after := &x.resources[row], x.ads[row], ledger.Ad()
	names, onlyClaims := ledger.Moved(r.ledger)
	if !onlyClaims {
		names = Differences(before, after)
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

// Differences returns the attributes that two ads define differently.
func Differences(before, after *classad.Ad) []classad.Name {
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
func (x *Searcher) SetFree(row Row, free bool) {
	x.resources[row].free = free
	if x.live.has(row) && x.free.has(row) != free {
		x.free.set(row, free)
		x.log.append(row, availability, x.capacity())
	}
}

// Name returns a resource's name.
func (x *Searcher) Name(row Row) string { return x.resources[row].name }

// Free reports whether a resource may be offered.
func (x *Searcher) Free(row Row) bool { return x.free.has(row) }

// Live reports whether a row has a resource that is not withheld for its cost.
func (x *Searcher) Live(row Row) bool { return int(row) < len(x.resources) && x.live.has(row) }

// Rows returns one more than the highest row that has been set.
func (x *Searcher) Rows() int { return len(x.resources) }

// Ledger returns a resource's ledger.
func (x *Searcher) Ledger(row Row) *capacity.Ledger { return x.resources[row].ledger }

func (x *Searcher) capacity() int { return 64 * len(x.live) }

func (x *Searcher) newBitmap() bitmap { return make(bitmap, len(x.live)) }

// reserve makes room for so many rows. If the bitmaps must grow, all that is sized by them is built again.
func (x *Searcher) reserve(rows int) {
	if more := rows - len(x.resources); more > 0 {
		x.resources, x.ads = append(x.resources, make([]resource, more)...), append(x.ads, make([]*classad.Ad, more)...)
	}
	if rows > x.capacity() {
		more := make(bitmap, max((rows-x.capacity()+63)/64, 1+len(x.live)/8))
		x.live, x.free = append(x.live, more...), append(x.free, more...)
		x.forget()
	}
}

// forget drops all that can be worked out again.
func (x *Searcher) forget() {
	x.columns, x.plan, x.scratch = attributes{watched: x.options.Watched}, plan{}, scratch{marks: x.newBitmap(), alive: x.newBitmap()}
	x.forgetVerdicts()
	x.forgetClasses()
}

// budget is the bytes that the verdicts may take. The other caches get multiples of it.
func (x *Searcher) budget() int { return 4<<20 + 512*x.capacity() }

// tidy keeps the caches within their budgets. No evaluation may be under way.
func (x *Searcher) tidy() {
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
	if x.memos.orderBytes > 2*x.budget() {
		x.forgetOrders()
	}
	if x.memos.bytes[classLevel] > 2*x.budget() {
		x.forgetClasses()
	}
}

// bind puts the request in hand beside a resource.
func (x *Searcher) bind(row Row) *pairing.Context {
	x.context.Bind(x.request.ad, x.ads[row])
	x.recording.row = row
	return x.context
}
