package state

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A View is the state at one revision. It never changes, and any goroutine may read it.
type View struct {
	Revision store.Revision
	Pool     *matchmaker.View
	// Library holds the substituting templates among the pool's resources.
	Library *blueprint.Library

	policy         Policy
	policyIsStored bool

	intents    *btree.Map[string, *intentRecord]
	operations []store.Operation
	departures []matchmaker.Removed
	// departuresByID is shared with the state. Only its items before departuresEnd are of this view.
	departuresByID *recent[matchmaker.ID, matchmaker.Removed]
	departuresEnd  int
}

func (s *State) takeView() {
	s.view = &View{
		Revision: s.revision, Pool: s.pool.View(), Library: s.library, intents: s.intents.Copy(),
		policy: s.policy, policyIsStored: s.policyIsStored,
		operations: s.operations.all(), departures: s.departures.all(),
		departuresByID: s.departures, departuresEnd: s.departures.end(),
	}
}

// Owner returns who owns an ad, or false if the pool does not have it.
func (v *View) Owner(id matchmaker.ID) (string, bool) {
	entry, ok := v.Pool.Entry(id)
	return entry.Owner, ok
}

// WhyGone returns the cause for which an ad left the pool, or zero if that is not remembered.
func (v *View) WhyGone(id matchmaker.ID) matchmaker.Cause {
	gone, _ := v.departuresByID.get(id, v.departuresEnd)
	return gone.Cause
}

// Snapshot returns a record that rebuilds the state.
func (v *View) Snapshot() *store.Record {
	changes := v.Pool.Snapshot()
	r := &store.Record{
		Revision: v.Revision, Time: time.Now(), Changes: make([]store.Change, len(changes)),
		Operations: v.operations, Departures: v.departures,
	}
	if v.policyIsStored {
		r.Policy = v.policy.stored()
	}
	for i, change := range changes {
		switch c := change.(type) {
		case matchmaker.Granted:
			claim, _ := v.Pool.Claim(c.Claim.ID)
			r.Changes[i].Claim = &claim
		case matchmaker.IntentRepaired:
			r.Changes[i] = v.latestEvent(c.Intent)
		}
		r.Changes[i].What = change
	}
	return r
}

// AsEvents returns the changes that a new watch starts with: one for each selected ad and
// claim, and one for each intent.
func (v *View) AsEvents(selected Filter, claimsOnly bool) []store.Change {
	var changes []store.Change
	if !claimsOnly {
		for _, kind := range []matchmaker.Kind{matchmaker.Resource, matchmaker.Request} {
			for e := range selected.Entries(v, kind, "") {
				changes = append(changes, store.Change{What: matchmaker.Advertised{Entry: e}, Owners: []string{e.Owner}})
			}
		}
		for in := range v.Pool.Intents("") {
			changes = append(changes, v.latestEvent(in.Name))
		}
	}
	for c := range selected.Claims(v, 0) {
		change := store.Change{What: matchmaker.Granted{Claim: c}, Claim: &c}
		change.Owners = ownersOf(change, v.Owner)
		changes = append(changes, change)
	}
	return changes
}

// ownersOf returns the owner of each of a change's [Subjects].
func ownersOf(change store.Change, ownerOf func(matchmaker.ID) (string, bool)) []string {
	var owners []string
	for _, id := range Subjects(change) {
		owner, _ := ownerOf(id)
		owners = append(owners, owner)
	}
	return owners
}
