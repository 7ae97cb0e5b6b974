package placement

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Readers lends planners to the questions about one pool's snapshots, so that each
// starts from what earlier ones have learnt. It is safe for any number of goroutines.
//
// It is no [sync.Pool], which would drop a large pool's columns at each collection.
type Readers struct {
	mutex sync.Mutex
	idle  []*Planner
}

// Ask runs a question with a planner of its own. If the context ends, that is the
// error, and whatever the question found is worthless. A planner that panics is not used again.
func (r *Readers) Ask(ctx context.Context, snapshot *state.State, now time.Time, question func(*Planner)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p := r.take()
	p.State, p.Now, p.ctx, p.books = snapshot, now, ctx, share.NewTentative(&snapshot.Books)
	for x := range p.searchers {
		x.BeginQuestion(ctx)
	}
	question(p)
	err := ctx.Err()
	tainted := err != nil
	for x := range p.searchers {
		tainted = x.EndQuestion() || tainted
	}
	if tainted {
		p.memo = memo{}
	}
	p.State, p.Proceed, p.ctx, p.blockers, p.books = nil, nil, nil, nil, share.Tentative{}
	r.put(p)
	return err
}

func (r *Readers) take() *Planner {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	n := len(r.idle)
	if n == 0 {
		return &Planner{}
	}
	p := r.idle[n-1]
	r.idle = r.idle[:n-1]
	return p
}

func (r *Readers) put(p *Planner) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.idle) < runtime.GOMAXPROCS(0) {
		r.idle = append(r.idle, p)
	}
}
