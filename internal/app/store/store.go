// Package store keeps a pool on disk or in etcd, as a snapshot and the commits that follow it.
//
// A [Store] holds records as opaque bytes, so that every kind of store has the
// same ones. [Encode] and [Decode] turn them to and from the pool's changes.
package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
)

// The faults that callers tell apart, with [errors.Is].
var (
	ErrDamaged = errors.New("the data is damaged")
	ErrNewer   = errors.New("the data was written by a newer version of Symmatch")
	ErrFull    = errors.New("the store is full")
	ErrTrimmed = errors.New("that part of the history is no longer kept")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// A Revision is a point in a pool's history. The counter counts commits. A new
// store, a restore and a store that is rolled back each start an epoch.
type Revision struct {
	Epoch, Counter uint64
}

// Next returns the revision of the following commit.
func (r Revision) Next() Revision { return Revision{r.Epoch, r.Counter + 1} }

func (r Revision) String() string { return fmt.Sprintf("%d.%d", r.Epoch, r.Counter) }

// An Extent says which part of the history a store has. It is zero for a store
// that has never had a snapshot.
type Extent struct {
	Trimmed  uint64   // the commits up to this counter are gone
	Snapshot Revision // never before Trimmed
	Head     Revision // the latest commit, or the snapshot if none follows it
}

// A Store is a durable log. Its methods may be called at the same time, but only
// one Append and one Checkpoint at once. Whatever succeeds survives a crash. The caller
// may keep the records that it yields, as [DecodeAll] does.
type Store interface {
	// Extent settles any write whose outcome was unknown, and says what is stored.
	Extent(ctx context.Context) (Extent, error)
	// Append adds the commit that follows the head, whole or not at all. After an
	// error it may be either, until Extent has told which.
	Append(ctx context.Context, at Revision, record []byte) error
	// Commits yields in order the records after a revision, up to the head. It
	// fails with ErrTrimmed if one is gone, or the revision is not in this history.
	Commits(ctx context.Context, after Revision) iter.Seq2[[]byte, error]
	// Snapshot yields the records of the latest snapshot. It must not be called
	// during a Checkpoint.
	Snapshot(ctx context.Context) iter.Seq2[[]byte, error]
	// Checkpoint replaces the snapshot, whole or not at all, without holding up
	// Append. In a store without commits, or one that is rolled back, it may start a new epoch.
	Checkpoint(ctx context.Context, at Revision, records iter.Seq2[[]byte, error]) error
	// Trim drops the commits up to a counter, but none after the snapshot.
	Trim(ctx context.Context, through uint64) error
	// RolledBack reports that the latest commit may have been lost after it was acknowledged.
	// It does so until a checkpoint starts a new epoch.
	RolledBack() bool
	// Size returns the bytes that the store takes up.
	Size() int64
	// Room fails with ErrFull if the store is so nearly full that the pool should not grow.
	Room() error
	Close() error
}
