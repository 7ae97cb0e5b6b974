package server

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A filter selects ads by name or by owner, and claims by their ads. An empty one
// selects all.
type filter struct {
	ids    map[matchmaker.ID]bool
	owners map[string]bool
}

func newFilter(in *pb.Filter) filter {
	f := filter{map[matchmaker.ID]bool{}, map[string]bool{}}
	for _, name := range in.GetResources() {
		f.ids[resourceID(name)] = true
	}
	for _, name := range in.GetRequests() {
		f.ids[requestID(name)] = true
	}
	for _, name := range in.GetIntents() {
		f.ids[intentID(name)] = true
	}
	for _, owner := range in.GetOwners() {
		f.owners[owner] = true
	}
	return f
}

// withMembers returns a filter that also names the requests of the intents that f names.
func (f filter) withMembers(s *state) filter {
	ids := maps.Clone(f.ids)
	for id := range f.ids {
		if intent, _, ok := s.pool.Intent(id.Name); ok && id.Kind == kindIntent {
			for _, member := range intent.Gang.Members() {
				ids[requestID(id.Name+"/"+member)] = true
			}
		}
	}
	return filter{ids, f.owners}
}

func (f filter) has(id matchmaker.ID, owner string) bool {
	return len(f.ids)+len(f.owners) == 0 || f.ids[id] || f.owners[owner]
}

// onlyNames says that what it selects can be looked up, without a pass over the pool.
func (f filter) onlyNames() bool { return len(f.ids) > 0 && len(f.owners) == 0 }

func (f filter) selects(change store.Change) bool {
	for i, id := range subjects(change) {
		if f.has(id, change.Owners[i]) {
			return true
		}
	}
	return false
}

// entries yields in order the selected ads whose names come after one.
func (f filter) entries(s *state, kind matchmaker.Kind, after string) iter.Seq[matchmaker.Entry] {
	if f.onlyNames() {
		var found []matchmaker.Entry
		for id := range f.ids {
			if e, ok := s.pool.Entry(id); ok && id.Kind == kind && id.Name > after {
				found = append(found, e)
			}
		}
		slices.SortFunc(found, func(a, b matchmaker.Entry) int { return cmp.Compare(a.Name, b.Name) })
		return slices.Values(found)
	}
	return func(yield func(matchmaker.Entry) bool) {
		for e := range s.pool.Entries(kind, after) {
			if f.has(e.ID, e.Owner) && !yield(e) {
				return
			}
		}
	}
}

// claims yields in order the selected claims after one.
func (f filter) claims(s *state, after matchmaker.ClaimID) iter.Seq[matchmaker.Claim] {
	if f.onlyNames() {
		found := map[matchmaker.ClaimID]matchmaker.Claim{}
		for id := range f.ids {
			for _, c := range s.pool.ClaimsOf(id) {
				if c.ID > after {
					found[c.ID] = c
				}
			}
		}
		return slices.Values(slices.SortedFunc(maps.Values(found), func(a, b matchmaker.Claim) int { return cmp.Compare(a.ID, b.ID) }))
	}
	has := func(id matchmaker.ID) bool { return f.has(id, s.owners[id]) }
	return func(yield func(matchmaker.Claim) bool) {
		for c := range s.pool.Claims(after) {
			if (has(requestID(c.Request)) || has(resourceID(c.Resource))) && !yield(c) {
				return
			}
		}
	}
}
