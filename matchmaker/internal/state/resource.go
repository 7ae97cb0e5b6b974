package state

import (
	"iter"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A Resource is an Entry with its claims, and all else that the pool knows about it.
type Resource struct {
	Entry
	Row index.Row
	// PassedOver says that the HTCondor pool that it came from would give it no job.
	PassedOver bool
	// IsDaemon says that it describes one of HTCondor's daemons. It matches nothing and weighs nothing.
	IsDaemon bool
	Ledger   *capacity.Ledger
	Claims   []ClaimID // in order
	// Foreign is the claim that its ad says it has in an HTCondor pool, or nil.
	Foreign *Claim
	// Holders are the requests that it is kept for, by name. Hold is that of the first, or has no Request.
	Holders []Holder
	Hold    Hold
	// backedOff names the requests that have a back-off from it.
	backedOff []string
}

// NewResource returns a resource that is in no pool, to ask questions about.
func NewResource(policy *Policy, e Entry) *Resource {
	r := &Resource{Entry: e}
	r.readAd(policy)
	return r
}

// readAd leaves the ledger with no claims.
func (r *Resource) readAd(policy *Policy) {
	r.IsDaemon = isDaemon(r.Ad)
	r.Ledger, r.backedOff = policy.ledgerFor(r.asNegotiated()), nil
	r.PassedOver = r.WhyPassedOver() != ""
}

// Available reports whether the resource takes new claims, if it has room.
func (r *Resource) Available() bool { return !r.Cordoned && !r.PassedOver && r.Hold.Request == "" }

// Free reports whether the resource may be offered to any request.
func (r *Resource) Free() bool { return r.Available() && r.Ledger.Open() }

// Resource returns the resource of a name, or nil.
func (s *State) Resource(name string) *Resource { return s.resources.get(name) }

// ResourceAt returns the resource in a row, or nil.
func (s *State) ResourceAt(row index.Row) *Resource { return s.resources.items.At(int(row)) }

// ResourceCount returns how many resources there are.
func (s *State) ResourceCount() int { return s.resources.rows.Len() }

// Resources yields the resources whose names come after one, in order.
func (s *State) Resources(after string) iter.Seq[*Resource] { return s.resources.after(after) }

// AllResources yields the resources by row, which is quicker than by name.
func (s *State) AllResources() iter.Seq[*Resource] { return s.resources.all() }

// PutResource adds a resource, or replaces its entry. Its claims stay.
func (w *Writer) PutResource(e Entry, now time.Time) {
	before := w.Resource(e.Name)
	var r Resource
	if before != nil {
		r = *before
	} else {
		r.Row = w.resources.add(e.Name)
	}
	w.LastPlace = max(w.LastPlace, e.Place)
	adChanged, setAsideChanged := r.Ad != e.Ad, r.SetAside != e.SetAside
	if adChanged && before != nil {
		w.unweigh(&r, now)
	}
	r.Entry = e
	if adChanged {
		r.readAd(w.Policy)
		for c := range w.ClaimsOn(&r) {
			r.Ledger = r.Ledger.Take(c.Share)
		}
		w.weigh(&r, now)
	}
	w.setResource(before, &r)
	if adChanged && before != nil {
		w.endBackOffsFrom(before)
		w.measureAgain(w.Resource(e.Name))
	}
	if adChanged || setAsideChanged {
		w.tellIntentsOn(e.Name)
	}
}

// RemoveResource takes out a resource that has no claims and no hold.
func (w *Writer) RemoveResource(name string, now time.Time) {
	before := w.Resource(name)
	w.cancelReservations(func(v *Reservation) bool { return v.On(name) != nil })
	w.unweigh(new(*before), now)
	w.resources.remove(name)
	w.Table.Set(before.Row, index.Resource{})
	w.Version++
	w.observer.ResourceChanged(before, nil)
	w.endBackOffsFrom(before)
}

func (w *Writer) setResource(before, after *Resource) {
	w.stageForeignClaim(after)
	w.resources.items.Set(int(after.Row), after)
	var indexed index.Resource
	if after.SetAside == "" {
		indexed = index.Resource{Name: after.Name, Ledger: after.Ledger, Free: after.Free()}
	}
	w.Table.Set(after.Row, indexed)
	w.Version++
	w.observer.ResourceChanged(before, after)
}

// weigh adds a resource to the pool's weight, and what it says it runs to the accounts.
func (w *Writer) weigh(r *Resource, now time.Time) {
	if len(w.Policy.Shares.Groups) > 0 {
		w.Books.Grow(w.Policy.SizeOf(r))
	}
	w.addForeignClaim(r, now)
}

func (w *Writer) unweigh(r *Resource, now time.Time) {
	if len(w.Policy.Shares.Groups) > 0 {
		w.Books.Grow(-w.Policy.SizeOf(r))
	}
	w.dropForeignClaim(r, now)
}
