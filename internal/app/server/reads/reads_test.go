package reads

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/symmatch/symmatch/internal/app/wire"
)

func TestAPanicFailsOnlyItsOwnCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workers := NewWorkers(1, slog.New(slog.DiscardHandler))
		if err := workers.Do(t.Context(), func() error { panic("a bug") }); wire.Reason(err) != "INTERNAL" {
			t.Errorf("the call that panicked got %v", err)
		}
		if err := workers.Do(t.Context(), func() error { return nil }); err != nil {
			t.Errorf("the next call got %v", err)
		}
	})
}

func TestSearchesWaitForAWorkerUntilTheirCallersLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workers := NewWorkers(2, slog.New(slog.DiscardHandler))
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		var started, abandoned atomic.Int32
		var calls sync.WaitGroup
		for range 10 {
			calls.Go(func() {
				err := workers.Do(ctx, func() error {
					started.Add(1)
					time.Sleep(time.Second)
					return nil
				})
				if errors.Is(err, context.DeadlineExceeded) {
					abandoned.Add(1)
				}
			})
		}
		calls.Wait()
		if started.Load() != 6 || abandoned.Load() != 4 {
			t.Errorf("%d searches started and %d were abandoned, want 6 and 4", started.Load(), abandoned.Load())
		}
	})
}

func TestABatchLetsOthersInAfterEachTimeSlice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workers := NewWorkers(1, slog.New(slog.DiscardHandler))
		var order []string
		var calls sync.WaitGroup
		for _, name := range []string{"a", "b"} {
			calls.Go(func() {
				err := workers.Each(t.Context(), 3, func(i int) error {
					order = append(order, fmt.Sprint(name, i))
					time.Sleep(TimeSlice / 2)
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		calls.Wait()
		if got := strings.Join(order, " "); got != "a0 a1 b0 b1 a2 b2" {
			t.Errorf("the searches ran as %s", got)
		}
	})
}
