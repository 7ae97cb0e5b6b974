package placement

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A memo holds answers that are good for one version of the state at one tick.
type memo struct {
	version uint64
	clock   int64
	// failures spares a request the search that one like it has made in vain.
	failures map[EquivalenceKey]failure
	// gangs holds the search that gives a gang's members their reasons.
	gangs map[*state.GangAd]Resolution
	// units is by the name of the job or the gang.
	units map[string]*unit
	// worstEvictable is [Planner.worstEvictablePriority] at one instant.
	worstEvictable float64
	evictableAt    time.Time
}

type failure struct {
	reason              Reason
	blockers            []share.BlockerKey
	forbiddenEverywhere bool
}

// maxFailures bounds the memory of a pool that is asked much and never changes.
const maxFailures = 1 << 16

func (p *Planner) currentMemo() *memo {
	m, clock := &p.memo, p.State.Policy.Clock(p.Now)
	if m.version != p.State.Version || m.clock != clock || len(m.failures) == maxFailures {
		*m = memo{version: p.State.Version, clock: clock}
	}
	return m
}

// unlessFailed returns the reason that a request like this one has just failed for,
// or else searches. The key is taken again afterwards, as a search may refine it.
func (p *Planner) unlessFailed(q *Query, like func() EquivalenceKey, search func() Reason) Reason {
	if p.HasNoEquivalent(q.Request) {
		return search()
	}
	key := func() EquivalenceKey {
		key := like()
		key.Duration = q.Duration
		return key
	}
	m := p.currentMemo()
	if len(m.failures) > 0 {
		if f, failed := m.failures[key()]; failed {
			p.noteBlockers(f.blockers...)
			q.forbiddenEverywhere = f.forbiddenEverywhere
			return f.reason
		}
	}
	reason := search()
	if reason.Kind != 0 && q.Costly() == "" {
		if m.failures == nil {
			m.failures = map[EquivalenceKey]failure{}
		}
		m.failures[key()] = failure{reason, slices.Clone(p.blockers), q.forbiddenEverywhere}
	}
	return reason
}
