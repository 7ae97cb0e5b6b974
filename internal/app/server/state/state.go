// Package state holds the pool together with what the server keeps beside it: the
// operation ids and departures of late, and each intent's source and latest event.
//
// One goroutine owns a [State], and changes it in a [Tx] or by applying stored records.
// All others read a [View].
package state

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A State is the pool and all that the server knows beside it. Everything in it comes
// from the store's records. It serves one goroutine.
type State struct {
	revision store.Revision
	pool     *matchmaker.Pool
	// view is the state as of the latest record, and lastChanges is how many changes that had.
	view        *View
	lastChanges int

	// adCounts is what each owner has against its limit max_ads.
	adCounts   map[string]int
	operations *recent[store.OperationKey, store.Operation]
	departures *recent[matchmaker.ID, matchmaker.Removed]

	intents btree.Map[string, *intentRecord]
	library *blueprint.Library
	// stale holds the intents to compile again, each with the template whose change calls for it.
	stale map[string]string

	policy         Policy
	policyIsStored bool
	history        *history.Log

	growth growth
}

func newState(policy Policy, ended *history.Log) (*State, error) {
	pool, err := matchmaker.New(policy.Config)
	if err != nil {
		return nil, err
	}
	s := &State{
		policy: policy, history: ended,
		pool: pool, adCounts: map[string]int{}, library: &blueprint.Library{}, stale: map[string]string{},
		operations: newRecent(func(op *store.Operation) (store.OperationKey, time.Time) { return op.Key, op.At }),
		departures: newRecent(func(gone *matchmaker.Removed) (matchmaker.ID, time.Time) { return gone.ID, gone.At }),
	}
	pool.Supervise(func(now time.Time, intent string, bindings []matchmaker.Binding, incidents []matchmaker.Incident) []matchmaker.Reaction {
		return s.blueprintOf(intent).FireTriggers(now, bindings, incidents)
	})
	return s, nil
}

// View returns the state as of the latest record.
func (s *State) View() *View { return s.view }

// Due returns when the pool next has something to do unasked, or the zero time.
func (s *State) Due() time.Time { return s.pool.Due() }

// Owner returns who owns an ad, or false if the pool does not have it.
func (s *State) Owner(id matchmaker.ID) (string, bool) {
	entry, ok := s.pool.Entry(id)
	return entry.Owner, ok
}

// Forget drops the operation ids and the departures from before a time.
func (s *State) Forget(before time.Time) {
	s.operations.forget(before)
	s.departures.forget(before)
}

// Advance moves the state to the revision of a record that holds its latest changes, and takes a new view.
func (s *State) Advance(r *store.Record) {
	s.revision, s.lastChanges = r.Revision, len(r.Changes)
	s.takeView()
}

// Stored takes note of a record that the store has taken, and of its size there.
func (s *State) Stored(r *store.Record, size int) { s.growth.addCommit(r, size) }

// Unchanged takes a new view after a transaction that was empty. The pool may have learned
// more about why requests wait.
func (s *State) Unchanged() {
	s.lastChanges = 0
	s.takeView()
}

// countAds updates adCounts for a change. ownerBefore describes the pool before that change.
func (s *State) countAds(change matchmaker.Change, ownerBefore func(matchmaker.ID) (string, bool)) {
	switch c := change.(type) {
	case matchmaker.Advertised:
		if _, replaced := ownerBefore(c.Entry.ID); !replaced && !s.isIntentMember(c.Entry.ID) {
			s.adCounts[c.Entry.Owner]++
		}
	case matchmaker.Removed:
		if owner, _ := ownerBefore(c.ID); !s.isIntentMember(c.ID) {
			s.adCounts[owner]--
		}
	}
}

// track updates the departures, the templates and the intents for a change that the pool has made.
func (s *State) track(change matchmaker.Change) {
	switch c := change.(type) {
	case matchmaker.Advertised:
		s.updateLibrary(c.Entry.ID)
	case matchmaker.Patched:
		s.updateLibrary(c.ID)
	case matchmaker.Removed:
		s.updateLibrary(c.ID)
		s.departures.add(c)
	case matchmaker.IntentApplied:
		s.addIntent(c.Intent)
	case matchmaker.IntentDeleted:
		s.removeIntent(c.Intent)
	}
}
