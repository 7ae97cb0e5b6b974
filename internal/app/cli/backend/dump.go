package backend

import (
	"context"
	"fmt"

	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
)

// Negotiated returns the policy, and a snapshot of the pool as [Local.Negotiate] leaves it.
// People must be able to tell its ads apart, so one that repeats a name has its position after it.
func (l *Local) Negotiated(ctx context.Context) (matchmaker.Config, []matchmaker.Change, error) {
	if _, err := l.Load(); err != nil {
		return matchmaker.Config{}, nil, err
	}
	for _, ads := range [][]input.Ad{l.resources, l.requests} {
		for i := range ads {
			if ads[i].Repeated {
				ads[i].Name, ads[i].Repeated = fmt.Sprintf("%s #%d", ads[i].Name, i+1), false
			}
		}
	}
	if _, err := l.Negotiate(ctx, false); err != nil {
		return matchmaker.Config{}, nil, err
	}
	return l.config, l.pool.View().Snapshot(), nil
}
