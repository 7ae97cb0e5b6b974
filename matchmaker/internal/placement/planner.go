// Package placement works out what a request or a gang could have in one state of
// a pool, and why not. It changes nothing.
//
// The scheduler acts on its answers, and a view reports them. As both ask the same
// code, a reason never disagrees with a negotiation.
package placement

import (
	"context"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Planner answers for one state at a time, and keeps what it has learnt for the
// next. It serves one goroutine at a time.
type Planner struct {
	State *state.State
	Now   time.Time
	// Proceed, if set, is told of the steps of a gang's search. Once it reports false, that search ends with no answer.
	Proceed func(steps int) bool

	// remaining searches what is left of each resource, and unclaimed each as if it
	// had no claims. Either is nil until it is needed.
	remaining, unclaimed *index.Searcher
	books                share.Tentative
	memo                 memo
	// unheld holds the resources whose holds the search in hand may ignore.
	unheld map[index.Row]bool
	// reclaiming says that the search in hand evicts what was borrowed, and not by rank or priority.
	reclaiming bool
	// blockers are those that have refused a claim since they were last taken.
	blockers []share.BlockerKey
	// supposedTime, unless zero, is when the claims being sought would start, and supposedEnded holds those that have ended by then.
	supposedTime  time.Time
	supposedEnded map[state.ClaimID]bool
	// delayReadClock says that whether a claim would delay a reservation has depended on the time.
	delayReadClock bool
	// ctx is that of the question in hand. The scheduler's planner has none.
	ctx context.Context
}

// NewPlanner returns a planner for a state that changes. It must be told of each
// changed resource through [Planner.Refresh].
func NewPlanner(live *state.State) *Planner {
	return &Planner{State: live, books: share.NewTentative(&live.Books)}
}

// Refresh takes note of a resource that has come, changed or gone.
func (p *Planner) Refresh(row index.Row) {
	for _, x := range [...]*index.Searcher{p.remaining, p.unclaimed} {
		if x != nil {
			x.Set(row, p.State.Table.At(row))
		}
	}
}

// Remaining returns the searcher of what is left of each resource, with its clock at the tick.
func (p *Planner) Remaining() *index.Searcher { return p.searcher(&p.remaining, false) }

// Unclaimed is [Planner.Remaining] for the resources as if they had no claims.
func (p *Planner) Unclaimed() *index.Searcher { return p.searcher(&p.unclaimed, true) }

// RemainingNow is [Planner.Remaining] for a dry run, whose expressions see the time itself.
func (p *Planner) RemainingNow() *index.Searcher {
	x := p.follow(&p.remaining, false)
	x.SetClock(p.Now.Unix())
	return x
}

func (p *Planner) searcher(x **index.Searcher, unclaimed bool) *index.Searcher {
	p.follow(x, unclaimed).SetClock(p.State.Policy.Clock(p.Now))
	return *x
}

func (p *Planner) follow(x **index.Searcher, unclaimed bool) *index.Searcher {
	if *x == nil {
		*x = newSearcher(p.State.Policy, unclaimed)
		(*x).BeginQuestion(p.ctx)
	}
	(*x).Follow(p.State.Table)
	return *x
}

func newSearcher(policy *state.Policy, unclaimed bool) *index.Searcher {
	return index.NewSearcher(index.Options{PreRank: policy.PreRank, PostRank: policy.PostRank, Unclaimed: unclaimed, Watched: submitterAttrs})
}

// searchers returns those that have been made.
func (p *Planner) searchers(yield func(*index.Searcher) bool) {
	for _, x := range [...]*index.Searcher{p.remaining, p.unclaimed} {
		if x != nil && !yield(x) {
			return
		}
	}
}

// Work returns how much the searchers have done, in their own units.
func (p *Planner) Work() (work int) {
	for x := range p.searchers {
		work += x.Work
	}
	return work
}

// TakeBlames returns the resources that were found too costly since it was last called.
func (p *Planner) TakeBlames() (blames []index.Blame) {
	for x := range p.searchers {
		blames = append(blames, x.TakeBlames()...)
	}
	return blames
}

// Cancelled reports whether the caller of the question in hand is gone.
func (p *Planner) Cancelled() bool { return p.ctx != nil && p.ctx.Err() != nil }
