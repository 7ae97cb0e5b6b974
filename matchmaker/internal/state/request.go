package state

import (
	"iter"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A Request is an Entry with its claim, and all else that the pool knows about it.
type Request struct {
	Name  string
	Ad    *classad.Ad
	Place uint64
	// Row is its own for as long as it is in the pool, and is then used again.
	Row index.Row
	// PassedOver says that the HTCondor pool that it came from would not negotiate for it.
	PassedOver bool
	// IsGangAd says that it only arranges other requests.
	IsGangAd bool
	// InIntent says that it is a member of the intent that its name starts with.
	InIntent bool
	// Claim is 0 if it has none, and in a job. See [State.ClaimsOf].
	Claim ClaimID
	// Job is nil unless its ad has a [Shape] other than that of an ordinary request.
	Job *Job
	*details
}

// details are what like requests have in common, and share.
type details struct {
	comparableDetails
	BackOffs []BackOff
}

type comparableDetails struct {
	// These are the rest of the Entry.
	Owner             string
	TTL, AcceptWithin time.Duration
	Since             time.Time
	SetAside          string
	Cordoned          bool

	Submitter string
	// Duration is how long it may run. It is 0 if that is not known, and in a member of an intent.
	Duration time.Duration
	// Holds names one of the resources that are kept for it, if any is. See [State.AllHeldBy].
	Holds string
}

// Entry returns the request as it was put in the pool.
func (r *Request) Entry() Entry {
	return Entry{r.Name, r.Ad, r.Owner, r.TTL, r.AcceptWithin, r.Since, r.Place, r.SetAside, r.Cordoned}
}

func (d *details) setEntry(e *Entry) {
	d.Owner, d.TTL, d.AcceptWithin, d.Since, d.SetAside, d.Cordoned = e.Owner, e.TTL, e.AcceptWithin, e.Since, e.SetAside, e.Cordoned
}

// clone returns a copy whose details may be changed too.
func (r *Request) clone() *Request {
	copied := *r
	copied.details = new(*r.details)
	return &copied
}

// NewRequest returns a request that is in no pool, to ask questions about.
func NewRequest(policy *Policy, e Entry) *Request {
	r := &Request{Name: e.Name, Ad: e.Ad, Place: e.Place, details: &details{}}
	r.setEntry(&e)
	r.Submitter, r.Duration = policy.SubmitterOf(e.Ad), policy.DurationOf(e.Ad)
	r.PassedOver = r.WhyPassedOver() != ""
	if shape, _ := ShapeOf(e.Ad); !shape.IsSingle() {
		r.Job = &Job{Shape: new(shape)}
	}
	return r
}

// Waits reports whether negotiation should look for a resource for the request.
func (r *Request) Waits() bool {
	return r.WantsClaim() && !r.PassedOver && r.SetAside == "" && !r.InIntent && !r.IsGangAd
}

// Queued reports whether people would say that the request waits. Unlike [Request.Waits], it
// is true of one that is on hold or set aside.
func (r *Request) Queued() bool {
	return r.WantsClaim() && !r.InIntent && !r.IsGangAd && (!r.PassedOver || r.isHeld())
}

// WantsClaim reports whether a request has no claim or, if it is a job, could use another.
func (r *Request) WantsClaim() bool {
	if r.Job == nil {
		return r.Claim == 0
	}
	_, most := r.Job.Wants()
	return most > 0
}

// Request returns the request of a name, or nil.
func (s *State) Request(name string) *Request { return s.requests.get(name) }

// RequestAt returns the request in a row, or nil.
func (s *State) RequestAt(row index.Row) *Request { return s.requests.items.At(int(row)) }

// RequestCount returns how many requests there are.
func (s *State) RequestCount() int { return s.requests.rows.Len() }

// Requests yields the requests whose names come after one, in order.
func (s *State) Requests(after string) iter.Seq[*Request] { return s.requests.after(after) }

// AllRequests yields the requests by row, which is quicker than by name.
func (s *State) AllRequests() iter.Seq[*Request] { return s.requests.all() }

// PutRequest adds a request, or replaces its entry. Its claim and its hold stay.
func (w *Writer) PutRequest(e Entry) {
	before := w.Request(e.Name)
	var r Request
	var d details
	if before != nil {
		r, d = *before, *before.details
	} else {
		r.Row, r.InIntent = w.requests.add(e.Name), w.IntentOf(e.Name) != nil
	}
	w.LastPlace = max(w.LastPlace, e.Place)
	adChanged := r.Ad != e.Ad
	r.Name, r.Ad, r.Place = e.Name, e.Ad, e.Place
	d.setEntry(&e)
	if adChanged {
		w.unlistBackOffs(e.Name, d.BackOffs)
		d.Submitter, d.BackOffs = w.Policy.SubmitterOf(e.Ad), nil
		if !r.InIntent {
			d.Duration = w.Policy.DurationOf(e.Ad)
		}
	}
	r.details = w.sharedDetails(d)
	if adChanged {
		r.PassedOver, r.IsGangAd = r.WhyPassedOver() != "", !r.InIntent && gang.IsGang(e.Ad)
		w.readShape(&r)
	}
	w.updateGangs(e.Name, &r)
	w.setRequest(before, &r)
	if adChanged {
		// A new ad may have other amounts, or another submitter to whom the promise moves.
		for _, held := range w.AllHeldBy(&r) {
			w.SetHold(held.HoldFor(r.Name))
		}
	}
}

// RemoveRequest takes out a request that has no claim and no hold.
func (w *Writer) RemoveRequest(name string) {
	before := w.Request(name)
	w.cancelReservationsFor(name)
	w.unlistBackOffs(name, before.BackOffs)
	w.updateGangs(name, nil)
	for kind := range linkKinds {
		w.links.clear(before.Row, kind)
	}
	w.requests.remove(name)
	w.Version++
	w.observer.RequestChanged(before, nil)
}

func (w *Writer) setRequest(before, after *Request) {
	w.requests.items.Set(int(after.Row), after)
	w.Version++
	w.observer.RequestChanged(before, after)
}
