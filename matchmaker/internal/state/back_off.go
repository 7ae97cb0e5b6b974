package state

import (
	"slices"
	"time"
)

// A BackOff keeps a request off a resource until a time, or until either ad changes.
// The passing of time is no change, so one that is over may still be listed.
type BackOff struct {
	Resource string
	Until    time.Time
}

// Avoids returns the resources that a request backs off from at a time.
func (r *Request) Avoids(now time.Time) []string {
	var resources []string
	for _, b := range r.BackOffs {
		if now.Before(b.Until) {
			resources = append(resources, b.Resource)
		}
	}
	return resources
}

// BackOff adds a back-off to a request, in place of any from the same resource.
func (w *Writer) BackOff(request string, b BackOff) {
	before := w.Request(request)
	after, started := before.clone(), b.Until.Add(-w.Policy.BackOff)
	after.BackOffs = nil
	for _, old := range before.BackOffs {
		if old.Resource != b.Resource && started.Before(old.Until) {
			after.BackOffs = append(after.BackOffs, old)
		} else {
			w.listBackOff(old.Resource, request, false)
		}
	}
	after.BackOffs = append(after.BackOffs, b)
	w.listBackOff(b.Resource, request, true)
	w.setRequest(before, after)
}

// listBackOff adds a request to those that back off from a resource, or takes it out.
func (w *Writer) listBackOff(resource, request string, listed bool) {
	r := *w.Resource(resource)
	if listed {
		r.backedOff = append(r.backedOff, request)
	} else {
		r.backedOff = slices.DeleteFunc(slices.Clone(r.backedOff), func(name string) bool { return name == request })
	}
	w.resources.items.Set(int(r.Row), &r)
}

// unlistBackOffs takes a request out of the lists of the resources that it backed off from.
func (w *Writer) unlistBackOffs(request string, all []BackOff) {
	for _, b := range all {
		w.listBackOff(b.Resource, request, false)
	}
}

// endBackOffsFrom takes a resource as it was before its ad changed or left.
func (w *Writer) endBackOffsFrom(r *Resource) {
	for _, name := range r.backedOff {
		before := w.Request(name)
		after := before.clone()
		after.BackOffs = slices.DeleteFunc(slices.Clone(after.BackOffs), func(b BackOff) bool { return b.Resource == r.Name })
		w.setRequest(before, after)
	}
}
