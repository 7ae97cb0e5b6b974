package state

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Hold keeps a resource for one request while its claims end. All of a request's
// holds together are the room that is promised to it, and they are lifted together.
type Hold struct {
	Resource, Request string
	// Weight is that of the claims that preemption makes room for here. It is zero if the resource is only draining.
	// Holds with a weight may share a resource. A negative weight lifts only this request's.
	Weight float64
}

// A Holder is a request that a resource is kept for, and what is promised to it there.
type Holder struct {
	Request string
	share.Cost
}

// HoldFor returns a request's hold on the resource, which has no Request if there is none.
func (r *Resource) HoldFor(request string) Hold {
	for _, h := range r.Holders {
		if h.Request == request {
			return Hold{r.Name, request, h.Weight}
		}
	}
	return Hold{}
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
	promised := share.Cost{Stage: share.Promised}
	for _, held := range s.AllHeldBy(r) {
		for _, h := range held.Holders {
			if h.Request == r.Name {
				promised.Submitter = h.Submitter
				promised = promised.Plus(h.Cost, 1)
			}
		}
	}
	return promised
}

// SetHold replaces a resource's holds, apart from those that the new one may share it with. One with no request lifts them all.
func (w *Writer) SetHold(h Hold) {
	resource := w.Resource(h.Resource)
	held := *resource
	held.Holders, held.Hold = nil, Hold{}
	for _, old := range resource.Holders {
		if h.Request != "" && h.Weight != 0 && old.Weight > 0 && old.Request != h.Request {
			held.Holders = append(held.Holders, old)
			continue
		}
		holder := w.Request(old.Request)
		w.promise(old.Cost, -1)
		w.links.Delete(link{holder.Row, holdLink, uint64(resource.Row)})
		w.updateHolds(holder)
	}
	var promised share.Cost
	adds := h.Request != "" && h.Weight >= 0
	if adds {
		promised = w.costOfHold(resource, h)
		held.Holders = append(held.Holders, Holder{h.Request, promised})
		slices.SortFunc(held.Holders, func(a, b Holder) int { return strings.Compare(a.Request, b.Request) })
	}
	if len(held.Holders) > 0 {
		held.Hold = held.HoldFor(held.Holders[0].Request)
	}
	if resource.Hold.drains() {
		w.Draining--
	}
	if held.Hold.drains() {
		w.Draining++
	}
	w.setResource(resource, &held)
	if adds {
		holder := w.Request(h.Request)
		w.links.Set(link{holder.Row, holdLink, uint64(resource.Row)})
		w.updateHolds(holder)
		w.promise(promised, 1)
	}
}

// costOfHold takes a hold to be for as many claims like the request's as make up its weight.
func (s *State) costOfHold(resource *Resource, h Hold) share.Cost {
	r := s.Request(h.Request)
	cost := share.Cost{Submitter: r.Submitter, Weight: h.Weight, Stage: share.Promised}
	if h.Weight == 0 || !s.Books.CountsResources() {
		return cost
	}
	l, pair := resource.Ledger.Unclaimed(), pairing.New()
	pair.Bind(r.Ad, l.Ad())
	taken, _ := l.Fit(pair)
	one, all := share.Cost{Quantities: s.Quantities(l, taken)}, share.Cost{Weight: h.Weight, Quantities: s.Quantities(l, capacity.Share{Whole: true})}
	return cost.Plus(one, h.Weight/s.Policy.Weigh(l, taken)).Least(all)
}

func (w *Writer) updateHolds(r *Request) {
	after := r.clone()
	after.Holds = ""
	for row := range w.links.from(r.Row, holdLink) {
		after.Holds = w.resources.items.At(int(row)).Name
		break
	}
	w.setRequest(r, after)
}

// promise counts a cost against an account or, with a sign of -1, stops counting it.
func (w *Writer) promise(c share.Cost, sign float64) {
	if c.Weight != 0 {
		w.Books.Promise(c, sign)
		w.observer.AccountChanged(c.Submitter, sign*c.Weight)
	}
}
