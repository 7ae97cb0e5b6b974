package server

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A state is the pool and all that the server knows beside it. Everything in it
// but the leases' deadlines comes from the store's records.
type state struct {
	revision store.Revision
	pool     *matchmaker.Pool

	// owners and claims lag behind the pool while a command's changes are noted, and
	// so still have what it removed.
	owners map[matchmaker.ID]string
	claims map[matchmaker.ClaimID]*matchmaker.Claim
	owned  map[string]int

	leases     leases
	operations memory[store.OperationKey, store.Operation]
	departures memory[matchmaker.ID, matchmaker.Removed]

	intentBook
	growth growth
}

func newState(policy matchmaker.Config) (*state, error) {
	pool, err := matchmaker.New(policy)
	if err != nil {
		return nil, err
	}
	s := &state{
		pool: pool, intentBook: newIntentBook(),
		owners: map[matchmaker.ID]string{}, claims: map[matchmaker.ClaimID]*matchmaker.Claim{}, owned: map[string]int{},
		leases:     newLeases(),
		operations: newMemory(func(op *store.Operation) (store.OperationKey, time.Time) { return op.Key, op.At }),
		departures: newMemory(func(gone *matchmaker.Removed) (matchmaker.ID, time.Time) { return gone.ID, gone.At }),
	}
	pool.Supervise(s.fireTriggers)
	return s, nil
}

// note brings the rest of the state up to a change that the pool has made.
func (s *state) note(what matchmaker.Change) store.Change {
	change := s.describe(what)
	s.noteIntent(what)
	switch c := what.(type) {
	case matchmaker.Advertised:
		if _, known := s.owners[c.Entry.ID]; !known {
			s.owners[c.Entry.ID] = c.Entry.Owner
			if s.counted(c.Entry.ID) {
				s.owned[c.Entry.Owner]++
			}
		}
		s.leases.set(c.Entry.ID, c.Entry.TTL)
	case matchmaker.Removed:
		if s.counted(c.ID) {
			s.owned[s.owners[c.ID]]--
		}
		delete(s.owners, c.ID)
		s.leases.set(c.ID, 0)
		s.departures.add(c)
	case matchmaker.Ended:
		delete(s.claims, c.Claim)
	case matchmaker.Granted, matchmaker.Accepted, matchmaker.Preempted:
		s.claims[change.Claim.ID] = change.Claim
	}
	return change
}

// describe adds to a change who and what it is about.
func (s *state) describe(what matchmaker.Change) store.Change {
	change := store.Change{What: what}
	switch c := what.(type) {
	case matchmaker.Advertised:
		change.Owners = []string{c.Entry.Owner}
	case matchmaker.Granted:
		change.Claim = &c.Claim
	case matchmaker.Accepted:
		change.Claim = new(*s.claims[c.Claim])
		change.Claim.AcceptBy = time.Time{}
	case matchmaker.Preempted:
		change.Claim = new(*s.claims[c.Claim])
		change.Claim.EndsAt, change.Claim.PreemptedFor = c.EndsAt, c.For
	case matchmaker.Ended:
		change.Claim = s.claims[c.Claim]
	}
	if change.Owners == nil {
		for _, id := range subjects(change) {
			change.Owners = append(change.Owners, s.owners[id])
		}
	}
	return change
}

// subjects returns the ads that a change is about. It is empty for one that
// watches do not show.
func subjects(change store.Change) []matchmaker.ID {
	switch c := change.What.(type) {
	case matchmaker.Advertised:
		return []matchmaker.ID{c.Entry.ID}
	case matchmaker.Patched:
		return []matchmaker.ID{c.ID}
	case matchmaker.Removed:
		return []matchmaker.ID{c.ID}
	case matchmaker.SetAside:
		return []matchmaker.ID{c.ID}
	case matchmaker.Cordoned:
		return []matchmaker.ID{resourceID(c.Resource)}
	}
	if change.Intent != nil {
		return []matchmaker.ID{intentID(change.Intent.Intent.Name)}
	}
	if change.Claim == nil {
		return nil
	}
	return []matchmaker.ID{requestID(change.Claim.Request), resourceID(change.Claim.Resource)}
}

func resourceID(name string) matchmaker.ID {
	return matchmaker.ID{Kind: matchmaker.Resource, Name: name}
}
func requestID(name string) matchmaker.ID { return matchmaker.ID{Kind: matchmaker.Request, Name: name} }

// snapshot returns a record that rebuilds the state, and that later changes leave alone.
func (s *state) snapshot() *store.Record {
	changes := s.pool.Snapshot()
	r := &store.Record{
		Revision: s.revision, Time: time.Now(), Changes: make([]store.Change, len(changes)),
		Operations: s.operations.all(), Departures: s.departures.all(),
	}
	for i, c := range changes {
		r.Changes[i].What = c
		if granted, ok := c.(matchmaker.Granted); ok {
			r.Changes[i].Claim = s.claims[granted.Claim.ID]
		} else if mended, ok := c.(matchmaker.IntentRepaired); ok {
			r.Changes[i] = s.toldChange(c, mended.Intent)
		}
	}
	return r
}

// items returns about how many changes, operations and departures a snapshot would have.
func (s *state) items() int {
	return len(s.owners) + 2*len(s.intents) + len(s.claims) + len(s.operations.all()) + len(s.departures.all())
}

// apply replays a stored record.
func (s *state) apply(r *store.Record) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: record %v does not fit the pool before it: %v", store.ErrDamaged, r.Revision, p)
		}
	}()
	for _, gone := range r.Departures {
		s.departures.add(gone)
	}
	for _, op := range r.Operations {
		s.operations.add(op)
	}
	for _, c := range r.Changes {
		if err := s.pool.Apply(c.What); err != nil {
			return fmt.Errorf("%w: record %v does not fit the pool before it: %w", store.ErrDamaged, r.Revision, err)
		}
		s.note(c.What)
		s.hear(c.Intent)
	}
	s.revision = r.Revision
	return nil
}

// applyAll replays records. Each is first shown to check, with its stored size.
func (s *state) applyAll(d *store.Decoder, records iter.Seq2[[]byte, error], check func(*store.Record, int) error) error {
	for data, err := range records {
		if err != nil {
			return err
		}
		r, err := d.Decode(data)
		if err != nil {
			return err
		}
		if err := check(r, len(data)); err != nil {
			return err
		}
		if err := s.apply(r); err != nil {
			return err
		}
	}
	return nil
}

// loadState reads the state from a store, and starts an epoch in one that is new. It
// starts over if another replica replaces the snapshot meanwhile.
func loadState(ctx context.Context, policy matchmaker.Config, from store.Store) (*state, error) {
	extent, err := from.Extent(ctx)
	if err != nil {
		return nil, err
	}
	s, err := loadExtent(ctx, policy, from, extent)
	if err != nil {
		if now, _ := from.Extent(ctx); now.Snapshot != extent.Snapshot && now != (store.Extent{}) {
			return loadState(ctx, policy, from)
		}
	}
	return s, err
}

func loadExtent(ctx context.Context, policy matchmaker.Config, from store.Store, extent store.Extent) (*state, error) {
	s, err := newState(policy)
	if err != nil {
		return nil, err
	}
	if extent == (store.Extent{}) {
		return s, s.startEpoch(ctx, from)
	}
	expect := func(r *store.Record, want store.Revision) error {
		if r.Revision != want {
			return fmt.Errorf("%w: record %v is in the place of %v", store.ErrDamaged, r.Revision, want)
		}
		return nil
	}
	var decoder store.Decoder
	err = s.applyAll(&decoder, from.Snapshot(ctx), func(r *store.Record, size int) error {
		s.growth.addSnapshot(r, size)
		return expect(r, extent.Snapshot)
	})
	if err != nil {
		return nil, err
	}
	err = s.applyAll(&decoder, from.Commits(ctx, extent.Snapshot), func(r *store.Record, size int) error {
		s.growth.addCommit(r, size)
		return expect(r, s.revision.Next())
	})
	return s, err
}

// startEpoch writes the state to an empty store. An epoch is a time, so that no
// two histories have the same one even if neither knows of the other.
func (s *state) startEpoch(ctx context.Context, to store.Store) error {
	s.revision = store.Revision{Epoch: max(s.revision.Epoch+1, uint64(time.Now().UnixMilli()))}
	return to.Checkpoint(ctx, s.revision, store.EncodeParts(s.snapshot()))
}
