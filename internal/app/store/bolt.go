package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"strings"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// The layout of the file:
//
//	meta/format                the format version
//	meta/index                 a boltIndex and its checksum
//	meta/rolled-back           present while the latest commit may have been lost
//	commits/COUNTER/record
//	snapshots/GENERATION/PART/record
//
// Each record has a bucket to itself. As a plain value, a large one would be
// written again with each of the next few that share its leaf.
var (
	metaBucket      = []byte("meta")
	commitsBucket   = []byte("commits")
	snapshotsBucket = []byte("snapshots")
	formatKey       = []byte("format")
	indexKey        = []byte("index")
	rolledBackKey   = []byte("rolled-back")
	recordKey       = []byte("record")
)

const (
	// A read transaction holds up a write that grows the file, so none reads more
	// than about this much.
	readPageBytes = 1 << 20
	// trimBatch bounds how long trimming holds up a commit.
	trimBatch = 500
)

// A boltIndex says which records are in force.
type boltIndex struct {
	Extent
	Generation uint64 // of the snapshot
	Parts      uint64 // of the snapshot
}

// Bolt is the embedded [Store]: one bbolt file, which one process may have open.
type Bolt struct {
	db   *bbolt.DB
	path string
}

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

func readIndex(tx *bbolt.Tx) (boltIndex, error) {
	var index boltIndex
	data := tx.Bucket(metaBucket).Get(indexKey)
	n, err := binary.Decode(data, binary.BigEndian, &index)
	if err != nil || !bytes.Equal(data[n:], number(uint64(crc32.ChecksumIEEE(data[:n])))) {
		return index, damaged("its index fails its checksum")
	}
	return index, nil
}

func writeIndex(tx *bbolt.Tx, index boltIndex) error {
	data, err := binary.Append(nil, binary.BigEndian, index)
	if err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Put(indexKey, append(data, number(uint64(crc32.ChecksumIEEE(data)))...))
}

func boltFormat(tx *bbolt.Tx) uint64 {
	return binary.BigEndian.Uint64(tx.Bucket(metaBucket).Get(formatKey))
}

// putRecord also raises the file's format to the record's.
func putRecord(in *bbolt.Bucket, n uint64, record []byte) error {
	if format := formatOf(record); format > boltFormat(in.Tx()) {
		if err := in.Tx().Bucket(metaBucket).Put(formatKey, number(format)); err != nil {
			return err
		}
	}
	in.FillPercent = 1 // keys only ascend
	b, err := in.CreateBucket(number(n))
	if err != nil {
		return err
	}
	return b.Put(recordKey, record)
}

// getRecords copies a page of the records from first to last.
func getRecords(in *bbolt.Bucket, first, last uint64) ([][]byte, error) {
	var page [][]byte
	for n, size := first, 0; n <= last && size < readPageBytes; n++ {
		var record []byte
		if b := in.Bucket(number(n)); b != nil {
			record = b.Get(recordKey)
		}
		if record == nil {
			return nil, damaged("record %d is missing", n)
		}
		page = append(page, bytes.Clone(record))
		size += len(record)
	}
	return page, nil
}

func (b *Bolt) view(ctx context.Context, read func(*bbolt.Tx, boltIndex) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.db.View(func(tx *bbolt.Tx) error {
		index, err := readIndex(tx)
		if err != nil {
			return err
		}
		return read(tx, index)
	})
}

func (b *Bolt) update(ctx context.Context, write func(*bbolt.Tx, *boltIndex) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := b.db.Update(func(tx *bbolt.Tx) error {
		index, err := readIndex(tx)
		if err != nil {
			return err
		}
		if err := write(tx, &index); err != nil {
			return err
		}
		return writeIndex(tx, index)
	})
	for _, full := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG} {
		// When bbolt cannot grow the file, it keeps only the text of the cause.
		if err != nil && strings.HasSuffix(err.Error(), full.Error()) {
			return fmt.Errorf("%w: %w", ErrFull, err)
		}
	}
	return err
}

// paged yields the records of one page after another, until a page is empty.
func (b *Bolt) paged(ctx context.Context, read func(tx *bbolt.Tx, index boltIndex, done uint64) ([][]byte, error)) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for done := uint64(0); ; {
			var page [][]byte
			err := b.view(ctx, func(tx *bbolt.Tx, index boltIndex) (err error) {
				page, err = read(tx, index, done)
				return err
			})
			if err != nil {
				yield(nil, err)
			}
			if len(page) == 0 {
				return
			}
			for _, record := range page {
				if !yield(record, nil) {
					return
				}
			}
			done += uint64(len(page))
		}
	}
}

// Extent implements [Store].
func (b *Bolt) Extent(ctx context.Context) (extent Extent, err error) {
	err = b.view(ctx, func(_ *bbolt.Tx, index boltIndex) error {
		extent = index.Extent
		return nil
	})
	return extent, err
}

// Append implements [Store].
func (b *Bolt) Append(ctx context.Context, at Revision, record []byte) error {
	return b.update(ctx, func(tx *bbolt.Tx, index *boltIndex) error {
		if at != index.Head.Next() {
			return fmt.Errorf("commit %v does not follow %v", at, index.Head)
		}
		index.Head = at
		return putRecord(tx.Bucket(commitsBucket), at.Counter, record)
	})
}

// Commits implements [Store].
func (b *Bolt) Commits(ctx context.Context, after Revision) iter.Seq2[[]byte, error] {
	return b.paged(ctx, func(tx *bbolt.Tx, index boltIndex, done uint64) ([][]byte, error) {
		last := after.Counter + done
		if after.Epoch != index.Head.Epoch || last < index.Trimmed || last > index.Head.Counter {
			return nil, ErrTrimmed
		}
		return getRecords(tx.Bucket(commitsBucket), last+1, index.Head.Counter)
	})
}

// Snapshot implements [Store].
func (b *Bolt) Snapshot(ctx context.Context) iter.Seq2[[]byte, error] {
	return b.paged(ctx, func(tx *bbolt.Tx, index boltIndex, done uint64) ([][]byte, error) {
		if done == index.Parts {
			return nil, nil
		}
		parts := tx.Bucket(snapshotsBucket).Bucket(number(index.Generation))
		if parts == nil {
			return nil, damaged("its snapshot is missing")
		}
		return getRecords(parts, done+1, index.Parts)
	})
}

// Checkpoint implements [Store].
func (b *Bolt) Checkpoint(ctx context.Context, at Revision, records iter.Seq2[[]byte, error]) error {
	err := b.writeSnapshot(ctx, at, records)
	if err != nil {
		// On a full disk, commits need the room. The next checkpoint tries again.
		_ = b.update(ctx, dropUnusedSnapshots)
	}
	return err
}

func (b *Bolt) writeSnapshot(ctx context.Context, at Revision, records iter.Seq2[[]byte, error]) error {
	err := b.update(ctx, func(tx *bbolt.Tx, index *boltIndex) error {
		if err := dropUnusedSnapshots(tx, index); err != nil {
			return err
		}
		_, err := tx.Bucket(snapshotsBucket).CreateBucket(number(index.Generation + 1))
		return err
	})
	if err != nil {
		return err
	}
	var parts uint64
	for record, err := range records {
		if err != nil {
			return err
		}
		parts++
		err = b.update(ctx, func(tx *bbolt.Tx, index *boltIndex) error {
			return putRecord(tx.Bucket(snapshotsBucket).Bucket(number(index.Generation+1)), parts, record)
		})
		if err != nil {
			return err
		}
	}
	return b.update(ctx, func(tx *bbolt.Tx, index *boltIndex) error {
		switch {
		case at.Epoch > index.Head.Epoch && (index.Head.Counter == index.Trimmed || isRolledBack(tx)):
			if err := dropHistory(tx); err != nil {
				return err
			}
			index.Head, index.Trimmed = at, at.Counter
		case at.Epoch != index.Head.Epoch || at.Counter < index.Snapshot.Counter || at.Counter > index.Head.Counter:
			return fmt.Errorf("a snapshot at %v does not lie between %v and %v", at, index.Snapshot, index.Head)
		}
		index.Snapshot, index.Parts = at, parts
		index.Generation++
		return dropUnusedSnapshots(tx, index)
	})
}

// dropUnusedSnapshots drops the one that was replaced, and one that was never finished.
func dropUnusedSnapshots(tx *bbolt.Tx, index *boltIndex) error {
	for _, generation := range []uint64{index.Generation - 1, index.Generation + 1} {
		err := tx.Bucket(snapshotsBucket).DeleteBucket(number(generation))
		if err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
	}
	return nil
}

// Trim implements [Store].
func (b *Bolt) Trim(ctx context.Context, through uint64) error {
	for more := true; more; {
		err := b.update(ctx, func(tx *bbolt.Tx, index *boltIndex) error {
			through = min(through, index.Snapshot.Counter)
			for end := min(through, index.Trimmed+trimBatch); index.Trimmed < end; {
				index.Trimmed++
				if err := tx.Bucket(commitsBucket).DeleteBucket(number(index.Trimmed)); err != nil {
					return err
				}
			}
			more = index.Trimmed < through
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Size implements [Store].
func (b *Bolt) Size() int64 {
	info, err := os.Stat(b.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Room implements [Store]. A file has no quota.
func (b *Bolt) Room() error { return nil }

// Close implements [Store].
func (b *Bolt) Close() error { return b.db.Close() }
