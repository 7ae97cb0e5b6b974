package state

import (
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// growth measures what a restart would have to read.
type growth struct {
	snapshotBytes, commitBytes int
	commits                    uint64
	items                      int // in the snapshot and the commits
}

// ItemsIn counts the changes, operations and departures of a record.
func ItemsIn(r *store.Record) int { return len(r.Changes) + len(r.Operations) + len(r.Departures) }

func (g *growth) addSnapshot(r *store.Record, size int) {
	g.snapshotBytes += size
	g.items += ItemsIn(r)
}

func (g *growth) addCommit(r *store.Record, size int) {
	g.commitBytes += size
	g.commits++
	g.items += max(ItemsIn(r), 1)
}

const (
	// historyBytes caps the history that is kept for watches, however few commits that is.
	historyBytes = 4 << 20
	// slackBytes is how far the commits may exceed twice the size of the snapshot.
	slackBytes = 64 << 20
)

// needsSnapshot reports true once half of the stored items are out of date, so snapshots
// cost in proportion to the commits, and a pool that only grows needs none. Counting items
// misses a few large ads that keep changing, so the bytes of the commits are limited too.
func (g *growth) needsSnapshot(liveItems int, history uint64) bool {
	return g.items > 2*liveItems && (g.commits >= history || g.commitBytes >= historyBytes) ||
		g.commitBytes > 2*g.snapshotBytes+slackBytes
}

// NeedsSnapshot reports whether the store holds so much that is out of date that a new
// snapshot is worth writing. history is how many commits watches should be able to resume over.
func (s *State) NeedsSnapshot(history uint64) bool {
	live := s.pool.EntryCount(matchmaker.Resource) + s.pool.EntryCount(matchmaker.Request) + s.pool.ClaimCount() +
		2*s.intents.Len() + len(s.operations.all()) + len(s.departures.all())
	return s.growth.needsSnapshot(live, history)
}

// StartSnapshot returns the view to write as a snapshot, and counts growth from there.
func (s *State) StartSnapshot() *View {
	s.growth = growth{}
	return s.view
}

// EndSnapshot takes note of the snapshot's size: in bytes, and in the items of [ItemsIn].
func (s *State) EndSnapshot(bytes, items int) {
	s.growth.snapshotBytes = bytes
	s.growth.items += items
}
