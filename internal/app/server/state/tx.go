package state

import (
	"cmp"
	"slices"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Tx is the changes to a state that will be committed as one record. It cannot be
// rolled back: if the commit fails, the state must be loaded again.
type Tx struct {
	// Pool takes the commands. Give the changes that each returns to [Tx.Add] or [Tx.Do].
	Pool *matchmaker.Pool
	// Now is the time to give each command.
	Now    time.Time
	Record *store.Record
	// NoRoom, unless nil, is why the pool may get no more ads.
	NoRoom error

	state *State
	// acknowledged says that a caller will be told the record's revision.
	acknowledged bool

	// A record describes what a command removed, which the pool no longer has. It is
	// in the state's view, unless this transaction has changed it, and then it is here.
	owners map[matchmaker.ID]ownership
	claims map[matchmaker.ClaimID]*matchmaker.Claim
	// granted holds the new claims in order, which is cheaper than a map.
	granted []*matchmaker.Claim
}

type ownership struct {
	owner   string
	removed bool
}

// Begin starts a transaction. The one before must have gone to [State.Advance], or have been empty.
func (s *State) Begin(now time.Time, noRoom error) *Tx {
	return &Tx{
		Pool: s.pool, Now: now, Record: &store.Record{Revision: s.revision.Next(), Time: now, Changes: make([]store.Change, 0, s.lastChanges)}, NoRoom: noRoom,
		state: s, owners: map[matchmaker.ID]ownership{}, claims: map[matchmaker.ClaimID]*matchmaker.Claim{},
	}
}

// Resume brings up to date a transaction that has waited.
func (tx *Tx) Resume(now time.Time, noRoom error) {
	tx.Now, tx.Record.Time, tx.NoRoom = now, now, noRoom
}

// Empty reports whether there is nothing to commit.
func (tx *Tx) Empty() bool { return !tx.acknowledged && len(tx.Record.Changes) == 0 }

// Acknowledge returns the revision to answer a write with. The transaction will be
// committed even if it changes nothing.
func (tx *Tx) Acknowledge() store.Revision {
	tx.acknowledged = true
	return tx.Record.Revision
}

// Operation returns the earlier write that had an operation id, if it is remembered.
func (tx *Tx) Operation(key store.OperationKey) (store.Operation, bool) {
	return tx.state.operations.get(key, tx.state.operations.end())
}

// Remember stores a write's answer under its operation id.
func (tx *Tx) Remember(op store.Operation) {
	op.At = tx.Now
	tx.state.operations.add(op)
	tx.Record.Operations = append(tx.Record.Operations, op)
}

// Owner returns who owns an ad, or false if the pool does not have it.
func (tx *Tx) Owner(id matchmaker.ID) (string, bool) { return tx.state.Owner(id) }

// AdCount returns what an owner has against its limit max_ads.
func (tx *Tx) AdCount(owner string) int { return tx.state.adCounts[owner] }

// Do is [Tx.Add] for a command that can fail, which it does only on what a caller gave it.
func (tx *Tx) Do(changes []matchmaker.Change, err error) error {
	tx.Add(changes)
	if err != nil {
		return fault.BadAd.Errorf("%v", err)
	}
	return nil
}

// EndClaim ends a claim with one of the pool's commands, and records what was reported about it, which may be nil.
func (tx *Tx) EndClaim(id matchmaker.ClaimID, result *pb.ClaimResult, end func(time.Time, matchmaker.ClaimID) ([]matchmaker.Change, error)) error {
	first := len(tx.Record.Changes)
	err := tx.Do(end(tx.Now, id))
	for i := first; i < len(tx.Record.Changes); i++ {
		if ended, ok := tx.Record.Changes[i].What.(matchmaker.Ended); ok && ended.Claim == id {
			tx.Record.Changes[i].Result = result
		}
	}
	return err
}

// Add puts in the record what the pool has done.
func (tx *Tx) Add(changes []matchmaker.Change) {
	for _, what := range changes {
		change := tx.describe(what)
		tx.Record.Changes = append(tx.Record.Changes, change)
		tx.state.countAds(what, tx.recordedOwner)
		tx.state.track(what)
		switch c := what.(type) {
		case matchmaker.Advertised:
			tx.owners[c.Entry.ID] = ownership{owner: c.Entry.Owner}
		case matchmaker.Removed:
			tx.owners[c.ID] = ownership{removed: true}
		case matchmaker.Granted:
			tx.granted = append(tx.granted, change.Claim)
		case matchmaker.Accepted, matchmaker.Preempted:
			tx.claims[change.Claim.ID] = change.Claim
		case matchmaker.IntentRepaired:
			if c.Repair != nil {
				tx.announceRepair(c)
			}
		}
	}
}

// describe adds to a change who and what it is about.
func (tx *Tx) describe(what matchmaker.Change) store.Change {
	change := store.Change{What: what}
	switch c := what.(type) {
	case matchmaker.Advertised:
		change.Owners = []string{c.Entry.Owner}
		return change
	case matchmaker.Granted:
		change.Claim = new(c.Claim)
	case matchmaker.Accepted:
		change.Claim = tx.recordedClaim(c.Claim)
		change.Claim.AcceptBy = time.Time{}
	case matchmaker.Preempted:
		change.Claim = tx.recordedClaim(c.Claim)
		change.Claim.EndsAt, change.Claim.PreemptedFor = c.EndsAt, c.For
	case matchmaker.Ended:
		change.Claim = tx.recordedClaim(c.Claim)
	}
	change.Owners = ownersOf(change, tx.recordedOwner)
	return change
}

// recordedOwner is [Tx.Owner] as of the last change in the record, which the pool may be ahead of.
func (tx *Tx) recordedOwner(id matchmaker.ID) (string, bool) {
	if o, changed := tx.owners[id]; changed {
		return o.owner, !o.removed
	}
	return tx.state.view.Owner(id)
}

// recordedClaim returns a copy of a claim as of the last change in the record.
func (tx *Tx) recordedClaim(id matchmaker.ClaimID) *matchmaker.Claim {
	if c := tx.claims[id]; c != nil {
		return new(*c)
	}
	if i, ok := slices.BinarySearchFunc(tx.granted, id, func(c *matchmaker.Claim, id matchmaker.ClaimID) int { return cmp.Compare(c.ID, id) }); ok {
		return new(*tx.granted[i])
	}
	c, _ := tx.state.view.Pool.Claim(id)
	return &c
}
