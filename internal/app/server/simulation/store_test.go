package simulation

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
)

var errInjected = errors.New("an injected fault")

// A failure is how one write to the store goes wrong.
type failure struct {
	// stored says that the write takes effect, though it returns an error.
	stored bool
	// outage is how long the store then cannot be read either.
	outage time.Duration
}

// A faultyStore fails when it is told to, and keeps each commit that it has stored for the model.
type faultyStore struct {
	store.Store

	mu                       sync.Mutex
	nextCommit, nextSnapshot *failure
	downUntil                time.Time
	injected                 int
	commits                  [][]byte
}

// write runs one, unless the failure that is next says otherwise.
func (s *faultyStore) write(next **failure, write func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := *next
	if f == nil {
		return write()
	}
	*next, s.downUntil, s.injected = nil, time.Now().Add(f.outage), s.injected+1
	if f.stored {
		return errors.Join(write(), errInjected)
	}
	return errInjected
}

func (s *faultyStore) Append(ctx context.Context, at store.Revision, record []byte) error {
	return s.write(&s.nextCommit, func() error {
		err := s.Store.Append(ctx, at, record)
		if err == nil {
			s.commits = append(s.commits, record)
		}
		return err
	})
}

func (s *faultyStore) Checkpoint(ctx context.Context, at store.Revision, records iter.Seq2[[]byte, error]) error {
	return s.write(&s.nextSnapshot, func() error { return s.Store.Checkpoint(ctx, at, records) })
}

func (s *faultyStore) Extent(ctx context.Context) (store.Extent, error) {
	if s.outageLeft() > 0 {
		return store.Extent{}, errInjected
	}
	return s.Store.Extent(ctx)
}

func (s *faultyStore) outageLeft() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Until(s.downUntil)
}

func (s *faultyStore) arm(next **failure, f failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*next = &f
}

// takeNews returns the commits that were stored since the last call, and how many faults were injected.
func (s *faultyStore) takeNews() (commits [][]byte, injected int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	commits, injected = s.commits, s.injected
	s.commits, s.injected = nil, 0
	return commits, injected
}
