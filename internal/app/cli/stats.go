package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/input"
)

// A stopwatch is the value of --stats.
type stopwatch struct {
	on              bool
	started, loaded time.Time
}

func addStatsFlag(cmd *cobra.Command) *stopwatch {
	s := &stopwatch{started: time.Now()}
	cmd.Flags().BoolVar(&s.on, "stats", false, "end standard error with the seconds spent loading and matching, as JSON")
	return s
}

// load calls [backend.Pool.Load]. The time after it counts as matching.
func (s *stopwatch) load(pool backend.Pool) (requests []input.Ad, err error) {
	requests, err = pool.Load()
	s.loaded = time.Now()
	return requests, err
}

func (s *stopwatch) print(cmd *cobra.Command) {
	if s.on {
		warn(cmd, `{"load_seconds":%.6f,"match_seconds":%.6f}`, s.loaded.Sub(s.started).Seconds(), time.Since(s.loaded).Seconds())
	}
}
