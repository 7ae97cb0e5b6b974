package state

import "github.com/symmatch/symmatch/matchmaker/internal/share"

// A Hold keeps a resource for one request while its claims end.
type Hold struct {
	Resource, Request string
	// Weight is that of the claim that preemption makes room for. It is zero if the resource is only draining.
	Weight float64
}

func (h Hold) drains() bool { return h.Request != "" && h.Weight == 0 }

// HeldBy returns the resource that is kept for a request, or nil.
func (s *State) HeldBy(r *Request) *Resource {
	if r.Holds == "" {
		return nil
	}
	return s.Resource(r.Holds)
}

// Promised returns what counts against a request's account for the claim that
// preemption is making room for. Its Weight is zero if there is none.
func (s *State) Promised(r *Request) share.Cost {
	if held := s.HeldBy(r); held != nil {
		return share.Cost{Submitter: r.Submitter, Weight: held.Hold.Weight}
	}
	return share.Cost{}
}

// SetHold replaces a resource's hold. One with no request lifts it.
func (w *Writer) SetHold(h Hold) {
	resource := w.Resource(h.Resource)
	if old := resource.Hold; old.Request != "" {
		holder := w.Request(old.Request)
		w.promise(holder, -1)
		w.setHolds(holder, "")
	}
	if resource.Hold.drains() {
		w.Draining--
	}
	if h.drains() {
		w.Draining++
	}
	held := *resource
	held.Hold = h
	w.setResource(resource, &held)
	if h.Request != "" {
		w.promise(w.setHolds(w.Request(h.Request), h.Resource), 1)
	}
}

func (w *Writer) setHolds(r *Request, resource string) *Request {
	after := *r
	after.Holds = resource
	w.setRequest(r, &after)
	return &after
}

// promise counts what is promised to a request against its account, or with a sign of -1 stops counting it.
func (w *Writer) promise(r *Request, sign float64) {
	if c := w.Promised(r); c.Weight > 0 {
		w.Books.Promise(c.Submitter, sign*c.Weight)
		w.observer.AccountChanged(c.Submitter, sign*c.Weight)
	}
}
