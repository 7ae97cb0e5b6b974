package simulation

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed to simulate")
	faults    = flag.Int("faults", 200, "go on to the next seed until this many faults have been injected")
	shrinks   = flag.Bool("shrink", true, "cut a script that fails down to the steps that matter")
	patience  = flag.Duration("patience", 2*time.Minute, "how long one script may take, in real time")
)

// An invariant is something that must hold after every step.
type invariant string

const (
	notOverdrawn     invariant = "nothing is overdrawn"
	nothingLost      invariant = "no acknowledged write is lost"
	matched          invariant = "each claim matched both ways when it was granted"
	jobsWhole        invariant = "no job holds fewer than its least"
	withinLimits     invariant = "no quota or limit is passed"
	nothingWaits     invariant = "nothing waits that could be granted"
	rebuiltIsSame    invariant = "a pool rebuilt from the store is the same"
	promisesKept     invariant = "no claim takes room that is closed or promised"
	deadlinesKept    invariant = "leases and notices end on time"
	serverKeepsGoing invariant = "the server fails only when its store does"
)

// A violation ends a run, as the value of a panic.
type violation struct {
	invariant  invariant
	detail     string
	transcript *transcript
}

func (i invariant) require(holds bool, format string, args ...any) {
	if !holds {
		panic(&violation{invariant: i, detail: fmt.Sprintf(format, args...)})
	}
}

func must[T any](value T, err error) T {
	serverKeepsGoing.require(err == nil, "%v", err)
	return value
}

// A tally counts what has happened, by name, to show that the scripts reach every feature.
type tally map[string]int

const injectedFaults = "faults"

func TestMain(m *testing.M) {
	// The compressor makes a channel on first use, which must not belong to one run's clock.
	must(store.Encode(&store.Record{}))
	os.Exit(m.Run())
}

func TestSimulation(t *testing.T) {
	seen := tally{}
	for seed := *firstSeed; seed == *firstSeed || seen[injectedFaults] < *faults; seed++ {
		passed := t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			s := newScript(seed)
			if ran, v := play(t, s, seen); v != nil {
				report(t, seed, ran, v)
			}
		})
		if !passed {
			return
		}
		seen["seeds"]++
	}
	t.Log(seen)
}

func report(t *testing.T, seed uint64, s script, v *violation) {
	if *shrinks {
		s, v = shrink(t, s, v)
	}
	t.Errorf("it is not true that %s: %s\nAfter these steps, in the mode %+v:\n%sTo repeat it: go test ./internal/app/server/simulation -seed %d -faults 0",
		v.invariant, v.detail, s.mode, v.transcript, seed)
}

// play runs a script. If that breaks an invariant, it returns the script up to that step.
func play(t *testing.T, s script, seen tally) (ran script, found *violation) {
	folder, taken, log := t.TempDir(), 0, new(transcript)
	// The virtual clock stands still while the keeper works, so only the real one can tell that it never stops.
	defer time.AfterFunc(*patience, func() { panic(fmt.Sprintf("%s is stuck in the last of these steps:\n%s", t.Name(), log)) }).Stop()
	synctest.Test(t, func(t *testing.T) {
		defer func() {
			if p := recover(); p != nil {
				if found, _ = p.(*violation); found == nil {
					panic(p)
				}
				found.transcript = log
			}
		}()
		r := newRun(t.Context(), folder, s.mode, seen, log)
		defer r.stop()
		for _, step := range s.steps {
			taken++
			log.add("%3d. %s", taken, step.text)
			r.take(step)
		}
	})
	s.steps = s.steps[:taken]
	return s, found
}

// shrink drops runs of steps, ever shorter ones, for as long as the same invariant fails.
func shrink(t *testing.T, s script, v *violation) (script, *violation) {
	for length := max(len(s.steps)/2, 1); length > 0; {
		before := len(s.steps)
		for end := before; end > 0; end = min(end-length, len(s.steps)) {
			shorter := script{s.mode, slices.Concat(s.steps[:max(end-length, 0)], s.steps[end:])}
			if ran, found := play(t, shorter, tally{}); found != nil && found.invariant == v.invariant {
				s, v = ran, found
			}
		}
		if length > 1 || len(s.steps) == before {
			length /= 2
		}
	}
	return s, v
}
