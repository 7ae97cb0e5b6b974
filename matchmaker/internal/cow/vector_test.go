package cow_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/symmatch/symmatch/matchmaker/internal/cow"
)

func TestSnapshotsAgreeWithMaps(t *testing.T) {
	for seed := range uint64(20) {
		random, size := rand.New(rand.NewPCG(seed, 0)), []int{10, 300, 20_000}[seed%3]
		var live cow.Vector[int]
		model := map[int]int{}
		var snapshots []cow.Vector[int]
		var models []map[int]int
		for range 20 {
			for range random.IntN(60) {
				i, value := random.IntN(size), random.IntN(3)
				live.Set(i, value)
				model[i] = value
			}
			maps.DeleteFunc(model, func(_, value int) bool { return value == 0 })
			snapshots, models = append(snapshots, live.Snapshot()), append(models, maps.Clone(model))
		}
		for a := range snapshots {
			b, want := random.IntN(len(snapshots)), map[int]int{}
			for i := range size {
				if got := snapshots[a].At(i); got != models[a][i] {
					t.Fatalf("seed %d: snapshot %d has %d at %d, want %d", seed, a, got, i, models[a][i])
				}
				if models[a][i] != models[b][i] {
					want[i] = models[a][i]
				}
			}
			if got := maps.Collect(snapshots[a].Differences(&snapshots[b])); !maps.Equal(got, want) {
				t.Fatalf("seed %d: snapshots %d and %d differ in %v, want %v", seed, a, b, got, want)
			}
		}
	}
}
