//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
)

var (
	faults     = flag.Int("faults", 0, "how many faults TestFaults causes")
	onlyFaults = flag.String("only-faults", "", "a regular expression for the kinds of fault that it causes")
	etcdAuth   = flag.Bool("etcd-auth", false, "give its replicas an etcd user, whose tokens soon expire")
)

// A trial is a cluster under load.
type trial struct {
	*cluster
	*history
	enough atomic.Bool
	// flowed is when the latest request that has got its claim was sent.
	flowed atomic.Int64
	// renewed counts the successes of keepRenewing, and failedRenewal is its latest failure.
	renewed       atomic.Int64
	failedRenewal atomic.Pointer[failure]
}

// work takes one request through its life. Every call is retried until it is answered.
func (tr *trial) work(ctx context.Context, c st.Client, worker int, name string) error {
	s := step{resource: []string{"single", "medium", "medium", "large"}[rand.IntN(4)], worker: worker, request: name}
	do := func(verb string, call func() error) error {
		s.verb = verb
		end := tr.begin(s)
		err := call()
		for ; client.Reason(err) == "STORE_FULL"; err = call() {
			time.Sleep(100 * time.Millisecond)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", verb, name, err)
		}
		end(s)
		time.Sleep(rand.N(60 * time.Millisecond))
		return nil
	}
	sent, ids, refusals := tr.now(), st.IDs(st.Request, name), 0
	err := do("advertise", func() error {
		req := st.Ads(st.Request, st.Plain(name, fmt.Sprintf("Requirements = other.Name == %q", s.resource)))
		req.OperationId = fmt.Sprint("advertise ", name, " ", refusals)
		resp, err := c.Advertise(ctx, req)
		if err != nil {
			return err
		}
		if refusal := resp.Results[0].Failure; refusal != nil {
			refusals++
			return client.Err(refusal)
		}
		tr.acknowledge("advertised "+name, resp.Revision)
		return nil
	})
	for tries := 0; err == nil && s.claim == 0 && tries < 3; tries++ {
		err = do("renew", func() error {
			resp, err := c.Renew(ctx, &pb.RenewRequest{Ids: ids})
			if err != nil {
				return err
			}
			for _, claim := range resp.Leases[0].Claims {
				tr.sight(claim)
				s.claim = claim.Id
				tr.flowed.Store(max(tr.flowed.Load(), sent))
			}
			return client.Err(resp.Leases[0].Failure)
		})
	}
	if err == nil {
		err = do("list", func() error {
			resp, err := c.ListClaims(ctx, &pb.ListClaimsRequest{Filter: &pb.Filter{Resources: []string{s.resource}}})
			for _, claim := range resp.GetClaims() {
				tr.sight(claim)
				s.claims = append(s.claims, claim.Id)
			}
			return err
		})
	}
	switch {
	case err != nil:
		return err
	case s.claim == 0:
		return do("withdraw", func() error {
			resp, err := c.Withdraw(ctx, &pb.WithdrawRequest{OperationId: "withdraw " + name, Ids: ids})
			tr.acknowledge("removed "+name, resp.GetRevision())
			return err
		})
	}
	return do("release", func() error {
		resp, err := c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{OperationId: "release " + name, Id: s.claim})
		tr.acknowledge("removed "+name, resp.GetRevision())
		return err
	})
}

// flow returns how long it takes until a request that is sent from now on has a claim.
func (tr *trial) flow() time.Duration {
	since := tr.now()
	for tr.flowed.Load() < since && !tr.t.Failed() {
		if time.Sleep(5 * time.Millisecond); tr.now()-since > int64(outlastsFaults) {
			tr.t.Error("claims do not flow")
		}
	}
	return time.Duration(tr.now() - since)
}

const pastLease = store.TermLease + 2*time.Second

// A faultKind's cause returns how long claims stopped for.
type faultKind struct {
	name  string
	cause func(tr *trial, leader *replica, round int) time.Duration
}

var faultKinds = []faultKind{
	// Its lease runs on, so that only the fence can tell it.
	{"leader deposed", func(tr *trial, _ *replica, _ int) time.Duration {
		st.Must(tr.root.Delete(tr.t.Context(), string(tr.candidates()[0].Key)))(tr.t)
		return tr.flow()
	}},
	{"leader cut off", func(tr *trial, leader *replica, round int) time.Duration {
		for _, link := range leader.links {
			if round%2 == 0 {
				defer link.Cut()()
			} else {
				defer link.CutAnswers()()
			}
		}
		return tr.flow()
	}},
	{"leader stopped", func(tr *trial, leader *replica, _ int) time.Duration {
		check(tr.t, leader.cmd.Process.Signal(syscall.SIGSTOP))
		took := tr.flow()
		time.Sleep(pastLease - took)
		check(tr.t, leader.cmd.Process.Signal(syscall.SIGCONT))
		return took
	}},
	{"leader killed", func(tr *trial, leader *replica, _ int) time.Duration {
		leader.kill()
		took := tr.flow()
		if took > 10*time.Second {
			tr.t.Errorf("claims stopped for %v", took)
		}
		leader.process = start(tr.t, leader.args...)
		return took
	}},
	{"member killed", func(tr *trial, _ *replica, round int) time.Duration {
		member := tr.etcd[round%3]
		member.Kill()
		took := tr.flow()
		time.Sleep(time.Second)
		check(tr.t, member.Start())
		return took
	}},
	{"quorum regained", func(tr *trial, _ *replica, round int) time.Duration {
		a, b := tr.etcd[round%3], tr.etcd[(round+1)%3]
		a.Kill()
		b.Kill()
		time.Sleep([]time.Duration{pastLease, time.Second}[round%2])
		check(tr.t, a.Start())
		check(tr.t, b.Start())
		return tr.flow()
	}},
	{"member partitioned", partitionMember},
	{"member frozen", freezeMember},
	{"leases revoked", revokeLeases},
	{"quota full", fillQuota},
}

func chosenFaults() []faultKind {
	kinds, only := slices.Clone(faultKinds), regexp.MustCompile(*onlyFaults)
	if *etcdAuth {
		kinds = append(kinds, faultKind{"tokens expired", restartAfterTokensExpire})
	}
	return slices.DeleteFunc(kinds, func(kind faultKind) bool { return !only.MatchString(kind.name) })
}

// holdLease keeps a resource alive under a TTL that is shorter than a failover. If it
// expires, the witnesses see an event that they cannot account for.
func holdLease(t *testing.T, c st.Client) {
	session := c.NewSession(t.Context(), client.Terms{Kind: st.Resource, TTL: 4 * time.Second}, client.Hooks{})
	st.Must(session.Advertise(t.Context(), st.Must(classad.Parse(st.Plain("leased", "")))(t)))(t)
}

func TestFaults(t *testing.T) {
	if *faults == 0 {
		t.Skip("run it with make faults")
	}
	tr := &trial{cluster: startFaultyCluster(t, *etcdAuth), history: newHistory()}
	c := tr.dial(0)
	holdLease(t, c)
	var first *pb.Revision
	for name, n := range capacities {
		first = c.Put(st.Ads(st.Resource, st.Plain(name, fmt.Sprintf("Cpus = %v; Memory = 1; Disk = 1; PartitionableSlot = %v", n, n > 1))))
	}
	var watching, working sync.WaitGroup
	t.Cleanup(func() { watching.Wait(); working.Wait() })
	var witnesses []*witness
	for _, r := range tr.replicas {
		w := newWitness(t, first)
		w.isEmpty = func(counter uint64) bool { return tr.isEmpty(first.Epoch, counter) }
		witnesses = append(witnesses, w)
		impatient := st.Dial(t, r.GRPC, client.Options{RetryFor: 1})
		watching.Go(func() { tr.keepRenewing(impatient) })
		watching.Go(func() {
			for resp, err := range r.latest.Follow(t.Context(), &pb.WatchRequest{After: first}) {
				if err != nil || t.Failed() {
					return
				}
				w.see(resp)
				for _, event := range resp.Events {
					if claim := event.GetGranted(); claim != nil {
						tr.sight(claim)
					}
				}
			}
		})
	}
	for worker := range workers {
		c := tr.dial(worker)
		working.Go(func() {
			for n := 0; !tr.enough.Load() && !t.Failed(); n++ {
				if err := tr.work(t.Context(), c, worker, fmt.Sprint(worker, ".", n)); err != nil {
					t.Error(err)
				}
			}
		})
	}

	kinds, pauses := chosenFaults(), map[string]timings{}
	for i := 0; i < *faults && !t.Failed(); i++ {
		check(t, tr.etcd.Await(t.Context()))
		leader, _ := tr.settle()
		time.Sleep(time.Second + rand.N(time.Second))
		kind := kinds[i%len(kinds)]
		took := kind.cause(tr, leader, i/len(kinds))
		pauses[kind.name] = append(pauses[kind.name], took)
		t.Logf("%d: %s; claims flow after %v", i+1, kind.name, took.Round(time.Millisecond))
	}
	tr.enough.Store(true)
	if t.Failed() {
		return
	}
	working.Wait()
	tr.judge(witnesses)
	for _, name := range slices.Sorted(maps.Keys(pauses)) {
		t.Logf("%s: median %.0f ms, longest %.0f ms", name, pauses[name].ms(0.5), pauses[name].ms(1))
	}
}

// judge compares what the clients were told with what each replica has published, and
// with what new replicas find in etcd.
func (tr *trial) judge(witnesses []*witness) {
	t := tr.t
	for _, r := range tr.replicas {
		r.kill()
	}
	for _, r := range tr.replicas {
		r.process = start(t, r.args...)
	}
	state := tr.dial(0).State()
	if state.Requests != 0 || state.Claims != 0 || int(state.Resources) != len(capacities)+1 {
		t.Errorf("after all requests have left, etcd has %v", state)
	}
	for i, w := range witnesses {
		if !w.await(func() bool { return w.at == state.Revision.Counter }) || !reflect.DeepEqual(w.happened, witnesses[0].happened) {
			t.Fatalf("replica %d has published another history", i)
		}
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for what, at := range tr.acknowledged {
		if !slices.Contains(witnesses[0].happened[at], what) {
			t.Errorf("%q was acknowledged, but is not in revision %d", what, at)
		}
	}
	verdict := porcupine.CheckOperationsTimeout(model, tr.ops, 5*time.Minute)
	if verdict != porcupine.Ok {
		t.Errorf("Porcupine's verdict is %s; with -artifacts, %s is kept", verdict, tr.save(t))
	}
	t.Logf("%d commits, %d acknowledged writes, %d claims; Porcupine on %d operations: %s",
		state.Revision.Counter, len(tr.acknowledged), len(tr.granted), len(tr.ops), verdict)
}
