// Package reads bounds the processor time that questions take from writes.
//
// Whatever searches the pool or evaluates expressions over it runs on a worker. A call
// that only looks things up in a view needs none, and so never waits for a search.
package reads

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/fault"
)

// TimeSlice is how long a call with many searches keeps a worker before it lets others go first.
const TimeSlice = 50 * time.Millisecond

// Workers let a fixed number of searches run at once. The others wait, in the order
// that they came.
type Workers struct {
	busy chan struct{} // holds a token for each search that is running
	log  *slog.Logger
}

// DefaultCount is one worker for each core but one, which is left for writes.
func DefaultCount() int { return max(1, runtime.GOMAXPROCS(0)-1) }

// NewWorkers returns count workers, which log panics.
func NewWorkers(count int, log *slog.Logger) *Workers {
	return &Workers{busy: make(chan struct{}, count), log: log}
}

// Do waits for a free worker, and then runs search on the calling goroutine. It gives up
// waiting when the context ends, and search must stop then too. A panic in search
// becomes the error of this call.
func (w *Workers) Do(ctx context.Context, search func() error) (err error) {
	select {
	case w.busy <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-w.busy }()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	crash := fault.Recover(w.log, func() { err = search() })
	return cmp.Or(crash, err)
}

// Each runs n searches in order, as [Workers.Do] does one, and stops at the first error.
// It goes to the back of the line after each [TimeSlice].
func (w *Workers) Each(ctx context.Context, n int, search func(i int) error) error {
	for next := 0; next < n; {
		err := w.Do(ctx, func() error {
			for start := time.Now(); next < n && time.Since(start) < TimeSlice; next++ {
				if err := search(next); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
