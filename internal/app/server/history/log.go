// Package history keeps the claims that have ended and the requests that have left, in a
// bbolt file of its own.
//
// Every server works the entries out from the pool's commits, so none of this is in the
// store, and a write waits for none of it. An entry's key follows from its commit, so writing
// one again changes nothing. What a crash loses is made again when the pool is loaded. What
// a replica misses while it is down is a gap, which it fills from the others.
package history

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.etcd.io/bbolt"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

const (
	// writeEvery is how long entries wait in memory, unless a query needs them.
	writeEvery = time.Second
	// maxPending bounds the memory that a failing disk can cost. Further entries become a gap.
	maxPending = 500_000
)

// Bounds say how much is kept.
type Bounds struct {
	MaxAge   time.Duration
	MaxBytes int64
}

// A Log is an open history. Any goroutine may use it. A nil Log keeps nothing, and takes no queries.
type Log struct {
	db     *bbolt.DB
	bounds Bounds
	log    *slog.Logger

	// writing is held throughout a write to the file, and is taken before mu.
	writing sync.Mutex

	mu       sync.Mutex
	pending  []entry
	coverage coverage // including what is pending
	unsaved  bool     // the file's coverage is out of date
	failure  error    // of the latest write

	stop    chan struct{}
	writer  sync.WaitGroup
	newGaps chan struct{}
}

// Open opens or creates the file.
func Open(path string, bounds Bounds, log *slog.Logger) (*Log, error) {
	l := &Log{bounds: bounds, log: log, stop: make(chan struct{}), newGaps: make(chan struct{}, 1)}
	if err := l.openFile(path); err != nil {
		return nil, err
	}
	l.writer.Go(l.writeRegularly)
	return l, nil
}

// Close writes what is pending, and closes the file.
func (l *Log) Close() error {
	if l == nil {
		return nil
	}
	close(l.stop)
	l.writer.Wait()
	l.Save()
	return l.db.Close()
}

// Add takes the next commit, unless the log has it. Only if the commit ends something
// does it ask for the pool as it was before.
func (l *Log) Add(r *store.Record, before func() *matchmaker.View) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.coverage.includes(r.Revision) {
		return
	}
	if l.coverage.Revision.Next() != r.Revision || len(l.pending) >= maxPending {
		l.addGap(r.Time)
	}
	if len(l.pending) < maxPending && slices.ContainsFunc(r.Changes, endsSomething) {
		l.pending = append(l.pending, entriesOf(r, before())...)
	}
	l.coverage.Revision, l.coverage.Time, l.unsaved = r.Revision, r.Time, true
}

// Resume says that the next commits follow a snapshot, and lead to a head.
func (l *Log) Resume(snapshot, head store.Revision, written time.Time) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.coverage.includes(head.Next()) { // the store was replaced by an older copy
		l.coverage.Revision = snapshot
	}
	if l.coverage.includes(snapshot) {
		return
	}
	if snapshot.Counter > 0 {
		l.addGap(written)
	}
	l.coverage.Revision, l.coverage.Time, l.unsaved = snapshot, written, true
}

// Save writes all that has been added. It must come before a snapshot of the pool, as
// entries cannot be made again from the commits that this replaces. A failure is logged.
func (l *Log) Save() {
	if l != nil {
		_ = l.write(true)
	}
}

func (l *Log) writeRegularly() {
	ticker := time.NewTicker(writeEvery)
	defer ticker.Stop()
	for ticks := 0; ; ticks++ {
		select {
		case <-ticker.C:
			_ = l.write(ticks%60 == 0)
		case <-l.stop:
			return
		}
	}
}

// write stores the pending entries and drops the oldest. If none are pending, it does that only if thorough.
func (l *Log) write(thorough bool) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	if len(l.pending) == 0 && !thorough {
		l.mu.Unlock()
		return nil
	}
	entries, covered, unsaved := l.pending, l.coverage.clone(), l.unsaved
	l.pending, l.unsaved = nil, false
	l.mu.Unlock()

	err := guarded(func() error {
		if len(entries) == 0 && !unsaved {
			return l.trim()
		}
		return l.put(entries, &covered)
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.pending, l.unsaved = append(entries, l.pending...), true
		if l.failure == nil {
			l.log.Error("cannot write the history, and will keep trying", "file", l.db.Path(), "error", err)
		}
	}
	l.failure = err
	return err
}

// Healthy reports whether the latest write succeeded.
func (l *Log) Healthy() bool {
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure == nil
}

// ErrNone is the fault of a query of a nil [Log].
var ErrNone = errors.New("this server keeps no history: history.enabled is false, or its log says why the file cannot be opened")

// read runs a query on all that has been added.
func (l *Log) read(query func(*bbolt.Tx) error) error {
	if l == nil {
		return ErrNone
	}
	if err := l.write(false); err != nil {
		return err
	}
	return guarded(func() error { return l.db.View(query) })
}
