package server

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
)

// growth measures what a restart would have to read.
type growth struct {
	snapshotBytes, commitBytes int
	commits                    uint64
	items                      int // in the snapshot and the commits
}

func itemsIn(r *store.Record) int { return len(r.Changes) + len(r.Operations) + len(r.Departures) }

func (g *growth) addSnapshot(r *store.Record, size int) {
	g.snapshotBytes += size
	g.items += itemsIn(r)
}

func (g *growth) addCommit(r *store.Record, size int) {
	g.commitBytes += size
	g.commits++
	g.items += max(itemsIn(r), 1)
}

const (
	// historyBytes of commits are kept for watches, if store.history commits are more.
	historyBytes = 4 << 20
	// slackBytes of commits are allowed whatever their items say.
	slackBytes = 64 << 20
)

// needsSnapshot says yes once half of what is stored is dead, so the cost of
// snapshots is in proportion to that of the commits. A pool that only grows needs
// none. Items tell that well unless a few large ads keep changing, which bytes tell.
func (g *growth) needsSnapshot(liveItems int, history uint64) bool {
	return g.items > 2*liveItems && (g.commits >= history || g.commitBytes >= historyBytes) ||
		g.commitBytes > 2*g.snapshotBytes+slackBytes
}

// A checkpoint writes a snapshot beside the keeper, and then drops the commits up
// to the snapshot before it. Those between the two stay for watches to resume from.
type checkpoint struct {
	cancel context.CancelFunc
	done   chan struct{}
	bytes  int
}

func (k *keeper) tendCheckpoint(ctx context.Context) {
	g := &k.state.growth
	if k.checkpoint != nil {
		select {
		case <-k.checkpoint.done:
			g.snapshotBytes, k.checkpoint = k.checkpoint.bytes, nil
		default:
			return
		}
	}
	if !g.needsSnapshot(k.state.items(), k.config.Store.History) {
		return
	}
	snapshot := k.state.snapshot()
	*g = growth{items: itemsIn(snapshot)}
	ctx, cancel := context.WithCancel(ctx)
	c := &checkpoint{cancel: cancel, done: make(chan struct{})}
	k.checkpoint = c
	go func() {
		defer close(c.done)
		defer cancel()
		start := time.Now()
		if err := c.write(ctx, k.store, snapshot); err == nil {
			k.metrics.checkpoints.Observe(time.Since(start).Seconds())
			k.log.Debug("wrote a snapshot", "revision", snapshot.Revision.String(), "bytes", c.bytes, "took", time.Since(start))
		} else if ctx.Err() == nil {
			k.log.Error("cannot write a snapshot, so the history stays untrimmed for now", "error", err)
		}
	}()
}

func (c *checkpoint) write(ctx context.Context, to store.Store, snapshot *store.Record) error {
	before, err := to.Extent(ctx)
	if err != nil {
		return err
	}
	err = to.Checkpoint(ctx, snapshot.Revision, func(yield func([]byte, error) bool) {
		for part, err := range store.EncodeParts(snapshot) {
			if c.bytes += len(part); !yield(part, err) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return to.Trim(ctx, before.Snapshot.Counter)
}

func (k *keeper) stopCheckpoint() {
	if k.checkpoint != nil {
		k.checkpoint.cancel()
		<-k.checkpoint.done
		k.checkpoint = nil
	}
}
