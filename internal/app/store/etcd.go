package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// The keys of a pool, under /symmatch/POOL/:
//
//	election/LEASE                    a candidate; the oldest leads
//	index                             an etcdIndex
//	head                              the revision of the latest commit
//	commits/EPOCH/COUNTER/CHUNK
//	commits/format                    written when the index's format rises
//	snapshots/GENERATION/PART/CHUNK
//
// A record is cut into chunks, each of which starts with a byte that says whether it
// is the last. The last chunk of a commit is written together with the head, and a
// snapshot counts once the index names it. Which commits were trimmed is not written
// down, because a full etcd takes deletions but no puts.
const (
	electionKeys = "election/"
	indexName    = "index"
	headName     = "head"
	formatNotice = "commits/format"
	snapshotKeys = "snapshots/"

	moreChunks, lastChunk = '+', '.'
	// chunkBytes is far below etcd's 1.5 MiB, so that a page of chunks is of a modest size.
	chunkBytes = 256 << 10
	pageKeys   = 128
)

// An etcdIndex says which snapshot is in force.
type etcdIndex struct {
	Format     uint64
	Snapshot   Revision
	Generation uint64
	Parts      uint64
	// Drafts counts the snapshots that were begun. Each has a generation of its own, so
	// a late write to one that was given up harms no other.
	Drafts uint64
}

// fixed encodes a struct of numbers. A key that is absent stands for the zero value.
func fixed[T etcdIndex | Revision](value T) string {
	if value == *new(T) {
		return ""
	}
	data, _ := binary.Append(nil, binary.BigEndian, value) // it fails only for other types
	return string(data)
}

func unfixed[T etcdIndex | Revision](found *clientv3.GetResponse, key string) (value T, _ error) {
	for _, kv := range found.Kvs {
		if string(kv.Key) != key {
			continue
		}
		if _, err := binary.Decode(kv.Value, binary.BigEndian, &value); err != nil {
			return value, damaged("the key %s is cut short", kv.Key)
		}
	}
	return value, nil
}

// A series is the prefix of records that are numbered from 1.
type series string

func (e *Etcd) commits(epoch uint64) series {
	return series(fmt.Sprintf("%scommits/%016x/", e.root, epoch))
}

func (e *Etcd) snapshot(generation uint64) series {
	return series(fmt.Sprintf("%s%s%016x/", e.root, snapshotKeys, generation))
}

func (s series) key(n uint64, chunk int) string { return fmt.Sprintf("%s%016x/%08x", s, n, chunk) }

// put writes a record, and makes a swap together with its last chunk.
func (e *Etcd) put(ctx context.Context, s series, n uint64, record []byte, last swap) error {
	chunk := 0
	for ; len(record) > chunkBytes; chunk, record = chunk+1, record[chunkBytes:] {
		op := clientv3.OpPut(s.key(n, chunk), string(moreChunks)+string(record[:chunkBytes]))
		if err := e.write(ctx, swap{last.key, last.from, last.from}, op); err != nil {
			return err
		}
	}
	return e.write(ctx, last, clientv3.OpPut(s.key(n, chunk), string(lastChunk)+string(record)))
}

// get yields records a page at a time. It fails with ErrTrimmed if one is missing.
// It passes over chunks that an unfinished, longer record left behind the last.
func (e *Etcd) get(ctx context.Context, s series, first, last uint64, yield func([]byte, error) bool) (more bool) {
	var record []byte
	for n, chunk := first, 0; n <= last; {
		next := s.key(n, chunk)
		page, err := e.members.get(ctx, next, clientv3.WithRange(s.key(min(last+1, n+pageKeys), 0)), clientv3.WithLimit(pageKeys))
		if err == nil && (len(page.Kvs) == 0 || string(page.Kvs[0].Key) != next) {
			err = ErrTrimmed
		}
		if err != nil {
			yield(nil, err)
			return false
		}
		for _, kv := range page.Kvs {
			if string(kv.Key) != s.key(n, chunk) {
				continue
			}
			data, unfinished := bytes.CutPrefix(kv.Value, []byte{moreChunks})
			if unfinished {
				record, chunk = append(record, data...), chunk+1
				continue
			}
			if !yield(append(record, bytes.TrimPrefix(data, []byte{lastChunk})...), nil) {
				return false
			}
			record, n, chunk = nil, n+1, 0
		}
	}
	return true
}

// A position is the index and the head, as of one of etcd's own revisions.
type position struct {
	etcdIndex
	head Revision
	asOf int64
}

func (e *Etcd) position(ctx context.Context) (p position, err error) {
	// No other key lies between these two.
	found, err := e.members.get(ctx, e.root+headName, clientv3.WithRange(e.root+indexName+"\x00"))
	if err != nil {
		return p, err
	}
	if p.etcdIndex, err = unfixed[etcdIndex](found, e.root+indexName); err != nil {
		return p, err
	}
	p.asOf = found.Header.Revision
	p.head, err = unfixed[Revision](found, e.root+headName)
	return p, errors.Join(checkFormat(p.Format), err)
}

// Head returns the revision of the latest commit, whichever replica made it.
func (e *Etcd) Head(ctx context.Context) (Revision, error) {
	p, err := e.position(ctx)
	return p.head, err
}

// Extent implements [Store].
func (e *Etcd) Extent(ctx context.Context) (Extent, error) {
	if err := e.settle(ctx); err != nil {
		return Extent{}, err
	}
	p, err := e.position(ctx)
	if err != nil {
		return Extent{}, err
	}
	s := e.commits(p.head.Epoch)
	oldest, err := e.members.get(ctx, s.key(0, 0), clientv3.WithRange(s.key(p.Snapshot.Counter+1, 0)), clientv3.WithLimit(1), clientv3.WithKeysOnly())
	if err != nil {
		return Extent{}, err
	}
	extent := Extent{Trimmed: p.Snapshot.Counter, Snapshot: p.Snapshot, Head: p.head}
	for _, kv := range oldest.Kvs {
		digits, _, _ := bytes.Cut(kv.Key[len(s):], []byte("/"))
		n, err := strconv.ParseUint(string(digits), 16, 64)
		if err != nil {
			return Extent{}, damaged("the key %s is not a commit's", kv.Key)
		}
		extent.Trimmed = n - 1
	}
	return extent, nil
}

// Append implements [Store]. It tries until it knows the outcome, or the term ends.
func (e *Etcd) Append(ctx context.Context, at Revision, record []byte) error {
	before := Revision{at.Epoch, at.Counter - 1}
	term := e.term.Load()
	err := e.raiseFormat(ctx, formatOf(record))
	if err == nil {
		err = e.put(ctx, e.commits(at.Epoch), at.Counter, record, swap{e.root + headName, fixed(before), fixed(at)})
	}
	if errors.Is(err, errInDoubt) {
		// The write may yet arrive. Only the end of its term can make sure that it fails.
		term.end()
	}
	return err
}

// Commits implements [Store].
func (e *Etcd) Commits(ctx context.Context, after Revision) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) { e.catchUp(ctx, after, yield) }
}

func (e *Etcd) catchUp(ctx context.Context, after Revision, yield func([]byte, error) bool) (p position, more bool) {
	p, err := e.position(ctx)
	if err == nil && (after.Epoch != p.head.Epoch || after.Counter > p.head.Counter) {
		err = ErrTrimmed
	}
	if err != nil {
		yield(nil, err)
		return p, false
	}
	return p, e.get(ctx, e.commits(after.Epoch), after.Counter+1, p.head.Counter, yield)
}

// Follow is Commits without an end: it goes on to yield each commit as it is made.
func (e *Etcd) Follow(ctx context.Context, after Revision) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for at := after; ; {
			p, more := e.catchUp(ctx, at, yield)
			if !more {
				return
			}
			if at, more = e.watch(ctx, p, yield); !more {
				return
			}
		}
	}
}

// watch yields the commits that come whole in an event, and returns at whatever needs
// a fresh look: a commit in chunks, a new epoch or format, or a watch that etcd has ended,
// as it does one that falls behind compaction.
func (e *Etcd) watch(ctx context.Context, p position, yield func([]byte, error) bool) (at Revision, more bool) {
	at, more = p.head, true
	ended := true
	e.members.watch(ctx, func(batch clientv3.WatchResponse) bool {
		for _, event := range batch.Events {
			record, last := bytes.CutPrefix(event.Kv.Value, []byte{lastChunk})
			if !last {
				continue
			}
			if string(event.Kv.Key) != e.commits(at.Epoch).key(at.Counter+1, 0) {
				ended = false
				return false
			}
			at = at.Next()
			if more = yield(record, nil); !more {
				return false
			}
		}
		return true
	}, e.root+"commits/", clientv3.WithPrefix(), clientv3.WithRev(p.asOf+1), clientv3.WithFilterDelete())
	if ended && more {
		sleep(ctx, retryPause)
	}
	return at, more
}

// Snapshot implements [Store]. It fails with ErrTrimmed if the leader replaces the
// snapshot meanwhile.
func (e *Etcd) Snapshot(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if p, err := e.position(ctx); err != nil {
			yield(nil, err)
		} else {
			e.get(ctx, e.snapshot(p.Generation), 1, p.Parts, yield)
		}
	}
}

// Checkpoint implements [Store].
func (e *Etcd) Checkpoint(ctx context.Context, at Revision, records iter.Seq2[[]byte, error]) error {
	extent, err := e.Extent(ctx)
	if err != nil {
		return err
	}
	var moveHead []clientv3.Op
	switch {
	case at.Epoch > extent.Head.Epoch && extent.Head.Counter == extent.Trimmed:
		moveHead = append(moveHead, clientv3.OpPut(e.root+headName, fixed(at)))
	case at.Epoch != extent.Head.Epoch || at.Counter < extent.Snapshot.Counter || at.Counter > extent.Head.Counter:
		return fmt.Errorf("a snapshot at %v does not lie between %v and %v", at, extent.Snapshot, extent.Head)
	}
	generation, dropDrafts, err := e.beginDraft(ctx)
	if err != nil {
		return err
	}
	var parts uint64
	for record, err := range records {
		if parts++; err == nil {
			err = e.putPart(ctx, generation, parts, record)
		}
		if err != nil {
			// Commits may need the room. If this fails, the next checkpoint tries again.
			_ = e.changeIndex(ctx, func(*etcdIndex) {}, dropDrafts)
			return err
		}
	}
	dropOlder := clientv3.OpDelete(e.root+snapshotKeys, clientv3.WithRange(string(e.snapshot(generation))))
	return e.changeIndex(ctx, func(index *etcdIndex) {
		index.Snapshot, index.Generation, index.Parts = at, generation, parts
	}, append(moveHead, dropOlder)...)
}

// beginDraft returns the generation for a new snapshot, and the deletion of all unfinished ones.
func (e *Etcd) beginDraft(ctx context.Context) (generation uint64, dropDrafts clientv3.Op, err error) {
	p, err := e.position(ctx)
	if err != nil {
		return 0, dropDrafts, err
	}
	dropDrafts = clientv3.OpDelete(string(e.snapshot(p.Generation+1)), clientv3.WithRange(string(e.snapshot(math.MaxUint64))))
	err = e.changeIndex(ctx, func(index *etcdIndex) {
		index.Format = max(index.Format, firstFormat)
		index.Drafts++
		generation = index.Drafts
	}, dropDrafts)
	return generation, dropDrafts, err
}

// putPart writes a record of a snapshot. If it arrives after another snapshot has begun, it fails.
func (e *Etcd) putPart(ctx context.Context, generation, n uint64, record []byte) error {
	if err := e.raiseFormat(ctx, formatOf(record)); err != nil {
		return err
	}
	e.indexing.Lock()
	defer e.indexing.Unlock()
	return e.put(ctx, e.snapshot(generation), n, record, swap{e.root + indexName, fixed(e.index), fixed(e.index)})
}

// changeIndex writes an edit of the index together with other operations.
func (e *Etcd) changeIndex(ctx context.Context, edit func(*etcdIndex), ops ...clientv3.Op) error {
	e.indexing.Lock()
	defer e.indexing.Unlock()
	p, err := e.position(ctx)
	if err != nil {
		return err
	}
	next := p.etcdIndex
	edit(&next)
	if err := e.write(ctx, swap{e.root + indexName, fixed(p.etcdIndex), fixed(next)}, ops...); err != nil {
		return err
	}
	e.index = next
	e.format.Store(next.Format)
	return nil
}

// raiseFormat comes before the write of a record. A follower's watch stops at the notice,
// which is no commit, and so it reads the index again before it sees the record.
func (e *Etcd) raiseFormat(ctx context.Context, format uint64) error {
	if format <= max(e.format.Load(), firstFormat) {
		return nil
	}
	notice := clientv3.OpPut(e.root+formatNotice, string(lastChunk))
	return e.changeIndex(ctx, func(index *etcdIndex) { index.Format = max(index.Format, format) }, notice)
}

// Trim implements [Store].
func (e *Etcd) Trim(ctx context.Context, through uint64) error {
	extent, err := e.Extent(ctx)
	s, through := e.commits(extent.Head.Epoch), min(through, extent.Snapshot.Counter)
	for done := extent.Trimmed; done < through && err == nil; {
		done = min(through, done+trimBatch)
		err = e.write(ctx, swap{}, clientv3.OpDelete(s.key(0, 0), clientv3.WithRange(s.key(done+1, 0))))
	}
	return err
}
