package pcre

import (
	"errors"
	"testing"
	"time"
)

func TestAPauseDoesNotFailASearch(t *testing.T) {
	const quick = time.Microsecond
	for name, c := range map[string]struct {
		runs []time.Duration
		want error
	}{
		"quick":                 {[]time.Duration{quick}, nil},
		"paused":                {[]time.Duration{TimeLimit / 2, quick}, nil},
		"paused past the limit": {[]time.Duration{2 * TimeLimit, quick}, nil},
		"always past the limit": {[]time.Duration{2 * TimeLimit, 2 * TimeLimit}, ErrTimeLimit},
	} {
		runs := 0
		_, cost, err := repeatedIfSlow(func() ([][]int, Cost, error) {
			took := c.runs[runs]
			runs++
			if took > TimeLimit {
				return nil, Cost{}, ErrTimeLimit
			}
			return nil, Cost{Time: took}, nil
		})
		if !errors.Is(err, c.want) || runs != len(c.runs) || cost.Time > quick {
			t.Errorf("%s: %d runs, a cost of %v and the error %v", name, runs, cost.Time, err)
		}
	}
}
