package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

var kills = flag.Int("kills", 8, "how many times TestKill kills the server")

// capacities are the Cpus of the resources. The one with a single Cpu is plain.
var capacities = map[string]float64{"large": 6, "medium": 4, "single": 1}

// A witness knows the pool from one watch, and checks each event against what it knows.
type witness struct {
	t  *testing.T
	mu sync.Mutex
	// isEmpty, unless nil, says whether the store holds a commit without changes at a revision.
	isEmpty func(counter uint64) bool

	at        uint64
	happened  map[uint64][]string // by revision
	ever      map[string]bool     // the requests that were advertised
	requests  map[string]uint64   // those in the pool, with their claims
	used      map[string]float64
	lastClaim uint64
}

func newWitness(t *testing.T, first *pb.Revision) *witness {
	return &witness{t: t, at: first.Counter, happened: map[uint64][]string{}, ever: map[string]bool{}, requests: map[string]uint64{}, used: map[string]float64{}}
}

func cpus(c *pb.Claim) float64 {
	for _, a := range c.Amounts {
		if a.Name == "Cpus" {
			return a.Quantity
		}
	}
	return capacities[c.Resource]
}

func (w *witness) see(resp *pb.WatchResponse) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A commit with changes has an event in this test, so only an empty one may be passed over.
	for w.isEmpty != nil && w.at+uint64(min(len(resp.Events), 1)) < resp.Revision.Counter && w.isEmpty(w.at+1) {
		w.at++
	}
	if want := w.at + uint64(min(len(resp.Events), 1)); resp.Snapshot || resp.Revision.Counter != want {
		w.t.Errorf("after revision %d came %v", w.at, resp)
	}
	w.at = resp.Revision.Counter
	for _, event := range resp.Events {
		what, sound := w.apply(event)
		if w.happened[w.at] = append(w.happened[w.at], what); !sound {
			w.t.Errorf("revision %d cannot have %v", w.at, event)
		}
	}
}

func (w *witness) apply(event *pb.Event) (what string, sound bool) {
	switch e := event.Kind.(type) {
	case *pb.Event_Advertised:
		name := e.Advertised.Id.Name
		sound, w.ever[name], w.requests[name] = !w.ever[name], true, 0
		return "advertised " + name, sound
	case *pb.Event_Patched:
		return "patched " + e.Patched.Id.Name, true
	case *pb.Event_Granted:
		c := e.Granted
		held, waiting := w.requests[c.Request]
		w.used[c.Resource] += cpus(c)
		sound = waiting && held == 0 && c.Id > w.lastClaim && w.used[c.Resource] <= capacities[c.Resource]
		w.requests[c.Request], w.lastClaim = c.Id, c.Id
		return "granted", sound
	case *pb.Event_Ended:
		c := e.Ended.Claim
		w.used[c.Resource] -= cpus(c)
		sound, w.requests[c.Request] = w.requests[c.Request] == c.Id, 0
		return fmt.Sprint("ended ", c.Id), sound
	case *pb.Event_Removed:
		name := e.Removed.Id.Name
		held, present := w.requests[name]
		delete(w.requests, name)
		return "removed " + name, present && held == 0
	}
	return "", false
}

func (w *witness) await(holds func() bool) bool {
	for start := time.Now(); time.Since(start) < 2*st.Patience && !w.t.Failed(); time.Sleep(time.Millisecond) {
		w.mu.Lock()
		ok := holds()
		w.mu.Unlock()
		if ok {
			return true
		}
	}
	return false
}

// confirm checks that an acknowledged write is in the history, where its answer says.
func (w *witness) confirm(what string) func(interface{ GetRevision() *pb.Revision }, error) bool {
	return func(answer interface{ GetRevision() *pb.Revision }, err error) bool {
		at, found := answer.GetRevision().GetCounter(), false
		if err == nil {
			w.await(func() bool {
				found = slices.Contains(w.happened[at], what)
				return w.at >= at
			})
		}
		if !found {
			w.t.Errorf("%q is not in revision %d (%v)", what, at, err)
		}
		return found
	}
}

// submit takes one request through its life, or leaves it waiting for good.
func (w *witness) submit(ctx context.Context, c st.Client, name string) {
	fate := rand.IntN(20)
	ad := st.Plain(name, fmt.Sprintf("RequestCpus = %d; Requirements = %v", 1+rand.IntN(3), fate != 0))
	if !w.confirm("advertised "+name)(c.Advertise(ctx, st.Ads(st.Request, ad))) || fate == 0 {
		return
	}
	ids := st.IDs(st.Request, name)
	if fate < 5 {
		w.confirm("patched " + name)(c.Patch(ctx, &pb.PatchRequest{Id: ids[0], Set: &pb.Ad{Text: "[Patched = true]"}}))
		w.confirm("removed " + name)(c.Withdraw(ctx, &pb.WithdrawRequest{Ids: ids}))
		return
	}
	var claim uint64
	granted := func() bool { claim = w.requests[name]; return claim != 0 }
	if fate < 10 && w.await(granted) {
		w.confirm(fmt.Sprint("ended ", claim))(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: claim}))
	}
	if !w.await(granted) {
		w.t.Errorf("%s got no claim", name)
		return
	}
	w.confirm("removed " + name)(c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: claim}))
}

func TestKill(t *testing.T) {
	// With so short a history and memory, some kills fall in a snapshot or a trim.
	args := configure(t, t.TempDir(), "store: {history: 100, remember: 20s}\npolicy: {back_off: 5ms}")
	p := start(t, args...)
	args = append(args, "--listen", p.GRPC)
	c := st.Dial(t, p.GRPC, client.Options{RetryFor: 20 * time.Second})
	var first *pb.Revision
	for name, n := range capacities {
		first = c.Put(st.Ads(st.Resource, st.Plain(name, fmt.Sprintf("Cpus = %v; Memory = 1; Disk = 1; PartitionableSlot = %v", n, n > 1))))
	}
	w := newWitness(t, first)
	var watching, working sync.WaitGroup
	t.Cleanup(func() { watching.Wait(); working.Wait() })
	watching.Go(func() {
		for resp, err := range c.Follow(t.Context(), &pb.WatchRequest{After: first}) {
			if err == nil {
				w.see(resp)
			}
		}
	})
	var enough atomic.Bool
	for worker := range 12 {
		working.Go(func() {
			for n := 0; !enough.Load() && !t.Failed(); n++ {
				w.submit(t.Context(), c, fmt.Sprint(worker, ".", n))
			}
		})
	}

	for range *kills {
		if rand.IntN(5) == 0 {
			time.Sleep(rand.N(30 * time.Millisecond)) // while it starts
		} else {
			var before uint64
			w.await(func() bool { before = w.at; return true })
			p.ready()
			w.await(func() bool { return w.at > before+5 })
			time.Sleep(rand.N(400 * time.Millisecond))
		}
		p.kill()
		p = launch(t, matchmaker(t, args...))
	}
	enough.Store(true)
	working.Wait()
	p.ready().kill()
	start(t, args...)

	stored := map[string]uint64{}
	for _, name := range c.Names(st.Request) {
		stored[name] = 0
	}
	for _, claim := range c.Claims() {
		stored[claim.Request] = claim.Id
	}
	w.await(func() bool {
		if diff := cmp.Diff(w.requests, stored); diff != "" {
			t.Errorf("the pool is not what the watch told (-watch +pool):\n%s", diff)
		}
		t.Logf("%d kills, %d commits, %d requests, %d claims", *kills, w.at, len(w.ever), w.lastClaim)
		return true
	})
}
