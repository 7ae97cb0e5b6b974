package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/schedule"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Pool is resources, requests, claims and accounts that are negotiated together.
// It serves one goroutine at a time, even for reading. Other goroutines read a [View].
type Pool struct {
	state *state.Writer
	// scheduler is nil until the pool is first asked to negotiate, which a replica that only follows never is.
	scheduler  *schedule.Scheduler
	supervisor schedule.Supervisor
	readers    *placement.Readers
	// view is the latest that was made, or nil.
	view *View
	// costly holds the resources that the pool's own dry runs have found too costly, by name.
	costly map[string]costlyResource
	// changes are those of the command in progress.
	changes []Change
}

// New returns an empty pool. Its error is a [*ConfigError].
func New(config Config) (*Pool, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return newPool(config.policy()), nil
}

func newPool(policy *state.Policy) *Pool {
	return &Pool{state: state.NewWriter(policy), readers: placement.NewReaders(), costly: map[string]costlyResource{}}
}

// do makes a change as part of the command in progress.
func (p *Pool) do(c Change) {
	c.apply(p.state)
	p.changes = append(p.changes, c)
}

// done ends a command, and returns its changes.
func (p *Pool) done() []Change {
	changes := p.changes
	p.changes = nil
	if len(changes) > 0 {
		p.view = nil // so that the state which it shows can be collected
	}
	return changes
}

func (p *Pool) schedule() *schedule.Scheduler {
	if p.scheduler == nil {
		p.scheduler = schedule.New(p.state, proposals{p})
	}
	p.scheduler.Supervisor = p.supervisor
	return p.scheduler
}

// Step negotiates for a bounded amount of work, and reports whether there is more to do.
// Once there is not, no waiting request can be granted anything. Intents go first.
//
// A long search for a gang or an intent takes several steps. Commands may come between
// them, and what the search finds is checked against those before it is granted.
func (p *Pool) Step(now time.Time) (changes []Change, more bool) {
	more = p.schedule().Step(now)
	return p.done(), more
}

// Negotiate runs a whole cycle. In input order, that tries each waiting request
// once. In fair order, it goes on until no waiting request can be granted anything.
func (p *Pool) Negotiate(now time.Time) []Change {
	p.schedule().Negotiate(now)
	return p.done()
}

// Due returns when the pool next has something to do unasked, in [Pool.Advance]
// and then [Pool.Step]. It is zero if there is nothing.
func (p *Pool) Due() time.Time { return p.schedule().Due() }

// Advance ends the claims and back-offs whose time has come. It grants nothing.
// [Pool.Step] and [Pool.Negotiate] start with it.
func (p *Pool) Advance(now time.Time) []Change {
	p.schedule().Advance(now)
	return p.done()
}
