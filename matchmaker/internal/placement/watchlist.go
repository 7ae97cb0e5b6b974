package placement

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Watchlist goes from a resource to the waiting requests that it could serve. As
// matching is symmetric, it is an ordinary searcher with the requests in its rows.
type Watchlist[Owner comparable] struct {
	// searcher is nil until the first query, and unindexed lists the rows that it has yet to be shown.
	searcher  *index.Searcher
	unindexed []index.Row
	rows      []watched[Owner]
	spare     []index.Row
	matches   []index.Row
	// mentioned holds the names that were in the Unrecorded ads.
	mentioned index.Reads
}

type watched[Owner comparable] struct {
	owner   Owner
	ad      *classad.Ad // nil if the row is spare
	indexed bool
}

// Len returns how many ads are watched.
func (w *Watchlist[Owner]) Len() int { return len(w.rows) - len(w.spare) }

// Add watches the ads of a dependence, and returns the rows by which to remove them.
func (w *Watchlist[Owner]) Add(owner Owner, d Dependence) []index.Row {
	for _, ad := range d.Unrecorded {
		w.mention(classad.RecordExpr(ad))
	}
	rows := make([]index.Row, len(d.Ads))
	for i, ad := range d.Ads {
		if n := len(w.spare); n > 0 {
			rows[i], w.spare = w.spare[n-1], w.spare[:n-1]
		} else {
			rows[i], w.rows = index.Row(len(w.rows)), append(w.rows, watched[Owner]{})
		}
		w.rows[rows[i]] = watched[Owner]{owner: owner, ad: ad}
	}
	if len(w.unindexed) > 2*len(w.rows) {
		slices.Sort(w.unindexed)
		w.unindexed = slices.Compact(w.unindexed)
	}
	w.unindexed = append(w.unindexed, rows...)
	return rows
}

// mention notes every name and string in an expression, as any may name an attribute of the resources.
func (w *Watchlist[Owner]) mention(e *classad.Expr) {
	v, _ := e.Constant()
	if text, ok := v.AsString(); ok && text != "" {
		w.mentioned.Add(classad.NewName(text))
	}
	if !e.Name().IsZero() {
		w.mentioned.Add(e.Name())
	}
	for _, operand := range e.Operands() {
		w.mention(operand)
	}
	for _, def := range e.Record().All() {
		w.mention(def)
	}
}

// Remove stops watching some rows.
func (w *Watchlist[Owner]) Remove(rows []index.Row) {
	for _, row := range rows {
		if w.rows[row].indexed {
			w.searcher.Set(row, index.Resource{})
		}
		w.rows[row] = watched[Owner]{}
	}
	w.spare = append(w.spare, rows...)
}

// Notices reports whether a change to some attributes of a resource may bear on an earlier
// answer, or on what the Unrecorded ads name.
func (w *Watchlist[Owner]) Notices(resource *classad.Ad, changed []classad.Name) bool {
	if w.searcher != nil && w.searcher.RequestReads().HasAny(changed) {
		return true
	}
	if w.mentioned.Len() == 0 {
		return false
	}
	for name, def := range resource.All() {
		if _, constant := def.Constant(); !constant && w.mentioned.Has(name) {
			return true
		}
	}
	return w.mentioned.HasAny(changed)
}

// Reads returns the attributes of the requests that the answers so far have depended on.
// An ad stands for another only if they agree on those.
func (w *Watchlist[Owner]) Reads() *index.Reads {
	if w.searcher == nil {
		return &index.Reads{}
	}
	return w.searcher.ResourceReads()
}

// Served returns the owners of the ads that a resource matches and may have room for, and
// maybe more. One may come twice. Timed says that the answer depends on the clock.
func (w *Watchlist[Owner]) Served(r *state.Resource, clock int64) (owners []Owner, timed bool) {
	x := w.index()
	x.SetClock(clock)
	q := index.NewRequest(r.Ledger.Ad())
	q.Conditions = r.Ledger.MayFit()
	w.matches = x.AppendMatches(w.matches[:0], &q)
	timed = x.DependsOnClock(&q)
	// Whether an ad is too costly, and what the standing is, are for the search that follows to find.
	if len(x.TakeBlames()) > 0 || q.Costly != "" || x.ResourceReads().HasAny(submitterAttrs) {
		x.ForgetCosts()
		w.matches = w.matches[:0]
		for row := range w.rows {
			if w.rows[row].ad != nil {
				w.matches = append(w.matches, index.Row(row))
			}
		}
	}
	owners = make([]Owner, len(w.matches))
	for i, row := range w.matches {
		owners[i] = w.rows[row].owner
	}
	return owners, timed
}

// Work returns how much has been done, in the searcher's units.
func (w *Watchlist[Owner]) Work() int {
	if w.searcher == nil {
		return 0
	}
	return w.searcher.Work
}

func (w *Watchlist[Owner]) index() *index.Searcher {
	if w.searcher == nil {
		w.searcher = index.NewSearcher(index.Options{Mirrored: true})
	}
	// The last rows first, so that the searcher grows once.
	for _, row := range slices.Backward(w.unindexed) {
		if r := &w.rows[row]; r.ad != nil && !r.indexed {
			w.searcher.Set(row, index.Resource{Ledger: capacity.Undivided(r.ad)})
			r.indexed = true
		}
	}
	w.unindexed = nil
	return w.searcher
}
