package placement

import "github.com/symmatch/symmatch/matchmaker/internal/state"

// A memo holds answers that are good for one version of the state at one tick.
type memo struct {
	version uint64
	clock   int64
	// failures spares a request the search that one like it has made in vain.
	failures map[Likeness]Reason
	// gangs holds the search that gives a gang's members their reasons.
	gangs map[*state.GangAd]Resolution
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
// or else searches. The likeness is taken again afterwards, as a search may refine it.
func (p *Planner) unlessFailed(q *Query, like func() Likeness, search func() Reason) Reason {
	if p.Singular(q.Request) {
		return search()
	}
	m := p.currentMemo()
	if len(m.failures) > 0 {
		if reason, failed := m.failures[like()]; failed {
			return reason
		}
	}
	reason := search()
	if reason.Kind != 0 && q.Costly() == "" {
		if m.failures == nil {
			m.failures = map[Likeness]Reason{}
		}
		m.failures[like()] = reason
	}
	return reason
}
