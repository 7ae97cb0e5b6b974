package history

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/klauspost/compress/snappy"
	"go.etcd.io/bbolt"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// The layout of the file, in which a KEY is an entry's end, commit and position:
//
//	meta/coverage      a coverage, in JSON
//	entries/KEY        a HistoryEntry without its ad
//	ads/KEY            the text of the ad, compressed
//	index/PREFIX KEY   nothing; each entry is under the prefixes of indexKeys
var (
	metaBucket    = []byte("meta")
	entriesBucket = []byte("entries")
	adsBucket     = []byte("ads")
	indexBucket   = []byte("index")
	coverageKey   = []byte("coverage")
)

const (
	fileFormat = 1
	keyBytes   = 20
	// A transaction writes at most batchEntries, and drops at most trimEntries.
	batchEntries = 2000
	trimEntries  = 500
)

// guarded turns into errors the panics by which bbolt reports a damaged page.
func guarded(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v", store.ErrDamaged, p)
		}
	}()
	return f()
}

func (l *Log) openFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	err := guarded(func() (err error) {
		if l.db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second, FreelistType: bbolt.FreelistMapType}); err != nil {
			return err
		}
		l.db.AllocSize = int(min(l.bounds.MaxBytes/32, 16<<20))
		return l.db.Update(l.readCoverage)
	})
	if err != nil && l.db != nil {
		err = errors.Join(err, l.db.Close())
	}
	return err
}

func (l *Log) readCoverage(tx *bbolt.Tx) error {
	for _, name := range [][]byte{metaBucket, entriesBucket, adsBucket, indexBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	l.coverage.Format = fileFormat
	if text := tx.Bucket(metaBucket).Get(coverageKey); text != nil {
		if err := json.Unmarshal(text, &l.coverage); err != nil {
			return err
		}
	}
	if l.coverage.Format > fileFormat {
		return store.ErrNewer
	}
	l.coverage.Dropped = droppedUntil(tx)
	return nil
}

// droppedUntil returns the time before which entries have been dropped, which is the sequence of their bucket.
func droppedUntil(tx *bbolt.Tx) time.Time {
	if nanos := tx.Bucket(entriesBucket).Sequence(); nanos > 0 {
		return time.Unix(0, int64(nanos))
	}
	return time.Time{}
}

// endless stands for the end of a period that has none.
var endless = time.Unix(0, math.MaxInt64)

// timeKey sorts before the keys of the entries that end at or after a time.
func timeKey(t time.Time) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, keyBytes), uint64(earlier(later(t, time.Unix(0, 0)), endless).UnixNano()))
}

func keyOf(e *pb.HistoryEntry) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(timeKey(e.Ended.AsTime()), e.Revision.GetCounter()), e.Position)
}

// The kinds of index.
const (
	byRequest   = 'q'
	byResource  = 'r'
	bySubmitter = 's'
	byLength    = 't'
)

// namePrefix cuts a long name short, so a query must check what it finds.
func namePrefix(kind byte, name string) []byte {
	name = name[:min(len(name), math.MaxUint8)]
	return append([]byte{kind, byte(len(name))}, name...)
}

// lengthClass returns the least n for which a claim lasted less than 2^n seconds. A claim that
// overlaps a period ended within that time after it, so a query of usage need look no further.
func lengthClass(e *pb.HistoryEntry) int {
	return bits.Len64(uint64(max(e.Ended.AsTime().Sub(e.Claim.Granted.AsTime()), 0) / time.Second))
}

func indexKeys(e *pb.HistoryEntry, key []byte) [][]byte {
	keys := [][]byte{namePrefix(byRequest, e.Request), namePrefix(bySubmitter, e.Submitter)}
	if e.Claim != nil {
		keys = append(keys, namePrefix(byResource, e.Claim.Resource), []byte{byLength, byte(lengthClass(e))})
	}
	for i := range keys {
		keys[i] = append(keys[i], key...)
	}
	return keys
}

func getEntry(entries *bbolt.Bucket, key []byte) (*pb.HistoryEntry, error) {
	e, data := &pb.HistoryEntry{}, entries.Get(key)
	if data == nil || proto.Unmarshal(data, e) != nil {
		return nil, fmt.Errorf("%w: the entry %x cannot be read", store.ErrDamaged, key)
	}
	return e, nil
}

// put writes entries, and with the last of them a coverage, unless that is nil. The caller holds l.writing.
func (l *Log) put(entries []entry, covered *coverage) error {
	for more := true; more; more = len(entries) > 0 {
		err := l.db.Update(func(tx *bbolt.Tx) error {
			n, err := l.putBatch(tx, entries)
			if entries = entries[n:]; err != nil || len(entries) > 0 || covered == nil {
				return err
			}
			text, err := json.Marshal(covered)
			if err != nil {
				return err
			}
			return tx.Bucket(metaBucket).Put(coverageKey, text)
		})
		if err == nil {
			err = l.trim()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// putBatch writes as many entries as suit one transaction, and returns their number.
func (l *Log) putBatch(tx *bbolt.Tx, entries []entry) (n int, _ error) {
	messages, ads := tx.Bucket(entriesBucket), tx.Bucket(adsBucket)
	messages.FillPercent, ads.FillPercent = 1, 1 // their keys ascend
	var indexed [][]byte
	var ad []byte
	for size := int64(0); n < min(len(entries), batchEntries) && size < l.bounds.MaxBytes/64; n++ {
		e := entries[n]
		if n == 0 || e.ad != entries[n-1].ad { // an array's tasks share theirs
			ad = slices.Clone(snappy.Encode(nil, []byte(wire.EncodeAd(e.ad, pb.AdFormat_AD_FORMAT_TEXT).Text)))
		}
		data, err := proto.Marshal(e.HistoryEntry)
		if err != nil {
			return n, err
		}
		key := keyOf(e.HistoryEntry)
		if err := errors.Join(messages.Put(key, data), ads.Put(key, ad)); err != nil {
			return n, err
		}
		indexed, size = append(indexed, indexKeys(e.HistoryEntry, key)...), size+int64(len(data)+len(ad))
	}
	// bbolt splits no page until the commit, so keys in any other order would take quadratic time.
	slices.SortFunc(indexed, bytes.Compare)
	for _, key := range indexed {
		if err := tx.Bucket(indexBucket).Put(key, nil); err != nil {
			return n, err
		}
	}
	return n, nil
}

// trim drops the oldest entries until the rest are within the bounds. The caller holds l.writing.
func (l *Log) trim() error {
	for {
		until, count, due := timeKey(time.Now().Add(-l.bounds.MaxAge)), trimEntries, false
		err := l.db.View(func(tx *bbolt.Tx) error {
			// The last quarter is for the pages that a transaction copies.
			if used := tx.Size() - int64(l.db.Stats().FreeAlloc); used > l.bounds.MaxBytes/4*3 {
				until, count = timeKey(endless), int(min(trimEntries, 1+l.bounds.MaxBytes>>16))
			}
			oldest, _ := tx.Bucket(entriesBucket).Cursor().First()
			due = oldest != nil && bytes.Compare(oldest, until) < 0
			return nil
		})
		if err != nil || !due {
			return err
		}
		if err := l.db.Update(func(tx *bbolt.Tx) error { return l.dropOldest(tx, until, count) }); err != nil {
			return err
		}
	}
}

func (l *Log) dropOldest(tx *bbolt.Tx, until []byte, count int) error {
	entries := tx.Bucket(entriesBucket)
	var keys [][]byte
	cursor := entries.Cursor()
	for key, _ := cursor.First(); key != nil && len(keys) < count && bytes.Compare(key, until) < 0; key, _ = cursor.Next() {
		keys = append(keys, bytes.Clone(key))
	}
	for _, key := range keys {
		e, err := getEntry(entries, key)
		if err != nil {
			return err
		}
		err = errors.Join(entries.Delete(key), tx.Bucket(adsBucket).Delete(key), entries.SetSequence(max(entries.Sequence(), binary.BigEndian.Uint64(key)+1)))
		for _, indexed := range indexKeys(e, key) {
			err = errors.Join(err, tx.Bucket(indexBucket).Delete(indexed))
		}
		if err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.coverage.Dropped = droppedUntil(tx)
	return nil
}
