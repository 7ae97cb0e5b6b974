package state

import (
	"context"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// Load reads the state from a store, and starts an epoch in one that is new or rolled
// back. It starts over if another replica replaces the snapshot meanwhile. The policy is
// for a store that has none. The history, which may be nil, gets each commit that it lacks.
func Load(ctx context.Context, policy Policy, from store.Store, ended *history.Log) (*State, error) {
	extent, err := from.Extent(ctx)
	if err != nil {
		return nil, err
	}
	s, err := loadExtent(ctx, policy, from, ended, extent)
	if err != nil {
		if now, _ := from.Extent(ctx); now.Snapshot != extent.Snapshot && now != (store.Extent{}) {
			return Load(ctx, policy, from, ended)
		}
	}
	return s, err
}

func loadExtent(ctx context.Context, policy Policy, from store.Store, ended *history.Log, extent store.Extent) (*State, error) {
	s, err := newState(policy, ended)
	if err != nil {
		return nil, err
	}
	if extent == (store.Extent{}) {
		return s, s.StartEpoch(ctx, from)
	}
	expect := func(r *store.Record, want store.Revision) error {
		if r.Revision != want {
			return fmt.Errorf("%w: record %v is in the place of %v", store.ErrDamaged, r.Revision, want)
		}
		return nil
	}
	err = s.replayAll(from.Snapshot(ctx), func(r *store.Record, size int) error {
		s.growth.addSnapshot(r, size)
		s.history.Resume(extent.Snapshot, extent.Head, r.Time)
		return expect(r, extent.Snapshot)
	})
	if err != nil {
		return nil, err
	}
	err = s.replayAll(from.Commits(ctx, extent.Snapshot), func(r *store.Record, size int) error {
		s.growth.addCommit(r, size)
		s.history.Add(r, s.pool.View)
		return expect(r, s.revision.Next())
	})
	if err != nil {
		return nil, err
	}
	if from.RolledBack() {
		if err := s.skipClaimIDs(); err != nil {
			return nil, err
		}
		return s, s.StartEpoch(ctx, from)
	}
	s.takeView()
	return s, nil
}

// replayAll replays records. Each is first shown to check, with its stored size.
func (s *State) replayAll(records iter.Seq2[[]byte, error], check func(*store.Record, int) error) error {
	for next, err := range store.DecodeAll(records) {
		if err != nil {
			return err
		}
		if err := check(next.Record, next.Size); err != nil {
			return err
		}
		if err := s.replay(next.Record); err != nil {
			return err
		}
	}
	return nil
}

// StartEpoch writes the state to a store that is empty or rolled back. An epoch is a time,
// so that no two histories have the same one even if neither knows of the other.
func (s *State) StartEpoch(ctx context.Context, to store.Store) error {
	s.revision = store.Revision{Epoch: max(s.revision.Epoch+1, uint64(time.Now().UnixMilli()))}
	s.policyIsStored = true
	s.takeView()
	if err := to.Checkpoint(ctx, s.revision, store.EncodeParts(s.view.Snapshot())); err != nil {
		return err
	}
	s.history.Resume(s.revision, s.revision, time.Now())
	return nil
}

// FromBackup reads the state in a backup. [State.StartEpoch] then writes it to a store.
func FromBackup(policy Policy, backup io.Reader) (*State, error) {
	s, err := newState(policy, nil)
	if err != nil {
		return nil, err
	}
	if err := s.replayAll(store.ReadBackup(backup), func(*store.Record, int) error { return nil }); err != nil {
		return nil, fmt.Errorf("reading the backup: %w", err)
	}
	return s, s.skipClaimIDs()
}

// FromSnapshot makes the state of a pool that has no intents. [State.StartEpoch] then writes it to a store.
func FromSnapshot(policy Policy, snapshot []matchmaker.Change) (*State, error) {
	s, err := newState(policy, nil)
	if err != nil {
		return nil, err
	}
	r := &store.Record{Changes: make([]store.Change, len(snapshot))}
	for i, change := range snapshot {
		r.Changes[i].What = change
	}
	return s, s.replay(r)
}

// skipClaimIDs makes new claim ids greater than any that were given out in a part of the history
// that is lost. No pool grants a million claims a second, so the time in microseconds is great enough.
func (s *State) skipClaimIDs() error {
	return s.pool.Apply(matchmaker.Numbered{Claim: matchmaker.ClaimID(time.Now().UnixMicro())})
}

// Apply applies a commit that another replica made, whose stored size is given.
// After an error the state is of no more use.
func (s *State) Apply(r *store.Record, size int) error {
	if r.Revision != s.revision.Next() {
		return fmt.Errorf("%w: record %v is in the place of %v", store.ErrDamaged, r.Revision, s.revision.Next())
	}
	if err := s.replay(r); err != nil {
		return err
	}
	s.Advance(r)
	s.Stored(r, size)
	return nil
}

// replay makes the changes of a stored record.
func (s *State) replay(r *store.Record) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: record %v does not fit the pool before it: %v", store.ErrDamaged, r.Revision, p)
		}
	}()
	if r.Policy != nil {
		if err := s.replayPolicy(r); err != nil {
			return err
		}
	}
	for _, gone := range r.Departures {
		s.departures.add(gone)
	}
	for _, op := range r.Operations {
		s.operations.add(op)
	}
	for _, c := range r.Changes {
		s.countAds(c.What, s.Owner)
		if err := s.pool.Apply(c.What); err != nil {
			return fmt.Errorf("%w: record %v does not fit the pool before it: %w", store.ErrDamaged, r.Revision, err)
		}
		s.track(c.What)
		s.keepEvent(c.Intent)
	}
	s.revision = r.Revision
	return nil
}
