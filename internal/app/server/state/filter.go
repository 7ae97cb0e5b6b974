package state

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Filter selects ads by name or by owner, and claims by their ads. An empty one
// selects all.
type Filter struct {
	ids    map[matchmaker.ID]bool
	owners map[string]bool
}

// NewFilter reads the API's filter, which may be nil.
func NewFilter(in *pb.Filter) Filter {
	f := Filter{map[matchmaker.ID]bool{}, map[string]bool{}}
	for _, name := range in.GetResources() {
		f.ids[ResourceID(name)] = true
	}
	for _, name := range in.GetRequests() {
		f.ids[RequestID(name)] = true
	}
	for _, name := range in.GetIntents() {
		f.ids[IntentID(name)] = true
	}
	for _, owner := range in.GetOwners() {
		f.owners[owner] = true
	}
	return f
}

// WithMembers returns a filter that also names the requests of the intents that f names.
func (f Filter) WithMembers(v *View) Filter {
	ids := maps.Clone(f.ids)
	for id := range f.ids {
		if intent, _, ok := v.Pool.Intent(id.Name); ok && id.Kind == kindIntent {
			for _, member := range intent.Gang.Members() {
				ids[RequestID(id.Name+"/"+member)] = true
			}
		}
	}
	return Filter{ids, f.owners}
}

// Has reports whether the filter selects an ad or an intent.
func (f Filter) Has(id matchmaker.ID, owner string) bool {
	return len(f.ids)+len(f.owners) == 0 || f.ids[id] || f.owners[owner]
}

// onlyNames reports whether what the filter selects can be looked up, without a pass over the pool.
func (f Filter) onlyNames() bool { return len(f.ids) > 0 && len(f.owners) == 0 }

// Selects reports whether the filter selects one of a change's [Subjects].
func (f Filter) Selects(change store.Change) bool {
	for i, id := range Subjects(change) {
		if f.Has(id, change.Owners[i]) {
			return true
		}
	}
	return false
}

// Entries yields in order the selected ads whose names come after one.
func (f Filter) Entries(v *View, kind matchmaker.Kind, after string) iter.Seq[matchmaker.Entry] {
	if f.onlyNames() {
		var found []matchmaker.Entry
		for id := range f.ids {
			if e, ok := v.Pool.Entry(id); ok && id.Kind == kind && id.Name > after {
				found = append(found, e)
			}
		}
		slices.SortFunc(found, func(a, b matchmaker.Entry) int { return cmp.Compare(a.Name, b.Name) })
		return slices.Values(found)
	}
	return func(yield func(matchmaker.Entry) bool) {
		for e := range v.Pool.Entries(kind, after) {
			if f.Has(e.ID, e.Owner) && !yield(e) {
				return
			}
		}
	}
}

// Claims yields in order the selected claims after one.
func (f Filter) Claims(v *View, after matchmaker.ClaimID) iter.Seq[matchmaker.Claim] {
	if f.onlyNames() {
		found := map[matchmaker.ClaimID]matchmaker.Claim{}
		for id := range f.ids {
			for _, c := range v.Pool.ClaimsOf(id) {
				if c.ID > after {
					found[c.ID] = c
				}
			}
		}
		return slices.Values(slices.SortedFunc(maps.Values(found), func(a, b matchmaker.Claim) int { return cmp.Compare(a.ID, b.ID) }))
	}
	has := func(id matchmaker.ID) bool {
		if len(f.owners) == 0 {
			return true // the filter is empty
		}
		owner, _ := v.Owner(id)
		return f.Has(id, owner)
	}
	return func(yield func(matchmaker.Claim) bool) {
		for c := range v.Pool.Claims(after) {
			if (has(RequestID(c.Request)) || has(ResourceID(c.Resource))) && !yield(c) {
				return
			}
		}
	}
}

// Names returns the ids that the filter selects, or nil if it selects by anything else.
func (f Filter) Names() []matchmaker.ID {
	if !f.onlyNames() {
		return nil
	}
	return slices.Collect(maps.Keys(f.ids))
}
