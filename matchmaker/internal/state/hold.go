package state

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Hold keeps a resource for one request while its claims end. All of a request's
// holds together are the room that is promised to it, and they are lifted together.
type Hold struct {
	Resource, Request string
	// Weight is that of the claims that preemption makes room for here. It is zero if the resource is only draining.
	Weight float64
}

func (h Hold) drains() bool { return h.Request != "" && h.Weight == 0 }

// HeldBy returns one of the resources that are kept for a request, or nil. Only a job may have more.
func (s *State) HeldBy(r *Request) *Resource {
	if r.Holds == "" {
		return nil
	}
	return s.Resource(r.Holds)
}

// AllHeldBy returns the resources that are kept for a request, by name.
func (s *State) AllHeldBy(r *Request) []*Resource {
	if r.Holds == "" {
		return nil
	}
	var held []*Resource
	for row := range s.links.from(r.Row, holdLink) {
		held = append(held, s.resources.items.At(int(row)))
	}
	slices.SortFunc(held, func(a, b *Resource) int { return strings.Compare(a.Name, b.Name) })
	return held
}

// VictimsOf returns the claims that have had notice to give way to a request, in order.
// Those of a job that is evicted whole need not be on the resources that the request holds.
func (s *State) VictimsOf(r *Request) []*Claim {
	if r.Holds == "" {
		return nil
	}
	var victims []*Claim
	for id := range s.links.from(r.Row, noticeLink) {
		victims = append(victims, s.Claim(ClaimID(id)))
	}
	return victims
}

// linkNotice enters a claim among the victims of the request that it gives way to, or takes it out.
func (w *Writer) linkNotice(c *Claim, linked bool) {
	r := w.Request(c.PreemptedFor)
	switch {
	case r == nil:
	case linked:
		w.links.Set(link{r.Row, noticeLink, uint64(c.ID)})
	default:
		w.links.Delete(link{r.Row, noticeLink, uint64(c.ID)})
	}
}

// Promised returns what counts against a request's account for the claims that
// preemption is making room for. Its Weight is zero if there are none.
func (s *State) Promised(r *Request) share.Cost {
	promised := share.Cost{}
	for _, held := range s.AllHeldBy(r) {
		promised.Submitter, promised.Weight = r.Submitter, share.Sum(promised.Weight, held.Hold.Weight)
	}
	return promised
}

// SetHold replaces a resource's hold. One with no request lifts it.
func (w *Writer) SetHold(h Hold) {
	resource := w.Resource(h.Resource)
	if old := resource.Hold; old.Request != "" {
		holder := w.Request(old.Request)
		w.promise(holder.Submitter, -old.Weight)
		w.links.Delete(link{holder.Row, holdLink, uint64(resource.Row)})
		w.updateHolds(holder)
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
		holder := w.Request(h.Request)
		w.links.Set(link{holder.Row, holdLink, uint64(resource.Row)})
		w.updateHolds(holder)
		w.promise(holder.Submitter, h.Weight)
	}
}

func (w *Writer) updateHolds(r *Request) {
	after := *r
	after.Holds = ""
	for row := range w.links.from(r.Row, holdLink) {
		after.Holds = w.resources.items.At(int(row)).Name
		break
	}
	w.setRequest(r, &after)
}

// promise counts a weight against an account, or stops counting it if it is negative.
func (w *Writer) promise(submitter string, weight float64) {
	if weight != 0 {
		w.Books.Promise(submitter, weight)
		w.observer.AccountChanged(submitter, weight)
	}
}
