package placement

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Readers lends planners to the questions about one pool's snapshots, so that each
// starts from what earlier ones have learnt. It is safe for any number of goroutines.
type Readers struct {
	// slots own the idle planners. A [sync.Pool] would drop a large pool's columns at each collection.
	slots []slot
	// lastUsed tells each core which slot it used last, as that planner is still in the core's cache.
	lastUsed sync.Pool
}

type slot struct {
	idle atomic.Pointer[Planner]
	_    cpu.CacheLinePad
}

// NewReaders returns readers that keep at most one planner for each core.
func NewReaders() *Readers {
	return &Readers{slots: make([]slot, runtime.GOMAXPROCS(0))}
}

// Ask runs a question with a planner of its own. If the context ends, that is the
// error, and whatever the question found is worthless. A planner that panics is not used again.
func (r *Readers) Ask(ctx context.Context, snapshot *state.State, now time.Time, question func(*Planner)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, from := r.take()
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
	r.put(p, from)
	return err
}

// take returns a planner, and the slot that it came from unless it is new.
func (r *Readers) take() (*Planner, *slot) {
	if s, ok := r.lastUsed.Get().(*slot); ok {
		if p := s.idle.Swap(nil); p != nil {
			return p, s
		}
	}
	for i := range r.slots {
		if p := r.slots[i].idle.Swap(nil); p != nil {
			return p, &r.slots[i]
		}
	}
	return &Planner{}, nil
}

// put keeps a planner in the slot that it came from, or else in any that is empty.
func (r *Readers) put(p *Planner, from *slot) {
	if from != nil && r.keep(p, from) {
		return
	}
	for i := range r.slots {
		if r.keep(p, &r.slots[i]) {
			return
		}
	}
}

func (r *Readers) keep(p *Planner, s *slot) bool {
	if !s.idle.CompareAndSwap(nil, p) {
		return false
	}
	r.lastUsed.Put(s)
	return true
}
