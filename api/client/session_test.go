package client_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

const ttl = time.Second

// intercepted returns a client whose unary calls go through a function.
func intercepted(b *st.Bubble, f func(ctx context.Context, call func() error) error) st.Client {
	return b.Dial(client.Options{Dial: []grpc.DialOption{grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
			return f(ctx, func() error { return invoke(ctx, method, req, reply, conn, opts...) })
		})}})
}

// cuttable returns a client whose calls hang while the flag is set.
func cuttable(b *st.Bubble) (st.Client, *atomic.Bool) {
	cut := &atomic.Bool{}
	return intercepted(b, func(ctx context.Context, call func() error) error {
		if cut.Load() {
			<-ctx.Done()
		}
		return call()
	}), cut
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(st.Patience):
		t.Fatal("waited in vain")
	}
	return value
}

// A job is one call of the Claim hook.
type job struct {
	ctx   context.Context
	claim *pb.Claim
}

func (j job) endsWith(t *testing.T, want error) {
	t.Helper()
	if receive(t, j.ctx.Done()); !errors.Is(context.Cause(j.ctx), want) {
		t.Fatalf("claim %d ends with %v, want %v", j.claim.Id, context.Cause(j.ctx), want)
	}
}

func keep(t *testing.T, c st.Client, kind pb.Kind, names ...string) (s *client.Session, jobs chan job, left chan string) {
	jobs, left = make(chan job, 100), make(chan string, 100)
	s = c.NewSession(t.Context(), client.Terms{Kind: kind, TTL: ttl}, client.Hooks{
		Claim: func(ctx context.Context, claim *pb.Claim) {
			jobs <- job{ctx, claim}
			<-ctx.Done()
		},
		Left: func(name string, cause pb.Cause) { left <- fmt.Sprint(name, " ", cause) },
	})
	t.Cleanup(func() { _ = s.Wait() })
	for _, name := range names {
		st.Must(s.Advertise(t.Context(), classad.MustParse(st.Plain(name, ""))))(t)
	}
	return s, jobs, left
}

func TestAWorkerThatIsCutOffStopsAndLaterComesBack(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s := b.Start(st.Config(t), nil)
		c, cut := cuttable(b)
		_, jobs, _ := keep(t, c, st.Resource, "worker")
		s.Put(st.Ads(st.Request, st.Plain("job", "")))
		first := receive(t, jobs)
		time.Sleep(2 * ttl)
		if first.ctx.Err() != nil || s.ClaimOf("job").Id != first.claim.Id {
			t.Fatal("the claim did not outlive the TTL")
		}

		cut.Store(true)
		first.endsWith(t, client.ErrCutOff)
		st.Eventually(t, "the worker has expired", func() bool { return s.State().Resources == 0 })
		cut.Store(false)
		second := receive(t, jobs)
		st.Must(s.ReleaseClaim(t.Context(), &pb.ReleaseClaimRequest{Id: second.claim.Id}))(t)
		second.endsWith(t, client.ErrClaimEnded)
	})
}

func TestTheLeaseCountsFromWhenARenewalWasSent(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s := b.Start(st.Config(t), nil)
		s.Put(st.Ads(st.Request, st.Plain("job", "")))
		// Each renewal reaches the server, but its answer takes a whole TTL.
		var calls atomic.Int32
		c := intercepted(b, func(_ context.Context, call func() error) error {
			if calls.Add(1) > 1 {
				defer time.Sleep(ttl)
			}
			return call()
		})
		_, jobs, _ := keep(t, c, st.Resource, "worker")
		st.Eventually(t, "a renewal has been answered", func() bool { return calls.Load() > 2 })
		if len(jobs) > 0 {
			t.Error("work started on an answer that was a TTL old")
		}
	})
}

func TestOnlyWhatExpiredIsAdvertisedAgain(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, ctx := b.Start(st.Config(t), nil), t.Context()
		s.Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
		c, cut := cuttable(b)
		session, _, left := keep(t, c, st.Request, "done", "expired", "given up", "withdrawn")
		cut.Store(true)
		st.Must(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: s.ClaimOf("done").Id}))(t)
		st.Must(s.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Request, "withdrawn")}))(t)
		st.Eventually(t, "all have left", func() bool { return s.State().Requests == 0 })
		cut.Store(false)
		if err := session.Withdraw(ctx, "given up"); err != nil {
			t.Fatal(err)
		}

		got := slices.Sorted(slices.Values([]string{receive(t, left), receive(t, left)}))
		s.ClaimOf("expired")
		got = append(got, s.Names(st.Request)...)
		if want := []string{"done CAUSE_DONE", "withdrawn CAUSE_WITHDRAWN", "expired"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAClaimThatOutlivesAnOutageIsHandedOverAgain(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		config := st.Config(t)
		s := b.Start(config, nil)
		_, jobs, _ := keep(t, s.Client, st.Resource, "worker")
		s.Put(st.Ads(st.Request, st.Plain("job", "")))
		first := receive(t, jobs)
		s.Stop()
		first.endsWith(t, client.ErrCutOff)
		b.Start(config, nil)
		if second := receive(t, jobs); second.claim.Id != first.claim.Id {
			t.Errorf("got claim %d, want %d", second.claim.Id, first.claim.Id)
		}
	})
}

func TestASessionThatIsRefusedAWatchGoesOnAndAsksAgain(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		config := st.Config(t)
		config.Limits.MaxWatches = 1
		s := b.Start(config, nil)
		crowding, makeRoom := context.WithCancel(t.Context())
		st.Must(st.Must(s.Watch(crowding, &pb.WatchRequest{}))(t).Recv())(t)
		jobs := make(chan string)
		session := s.NewSession(t.Context(), client.Terms{Kind: st.Resource, TTL: time.Hour}, client.Hooks{
			Claim: func(_ context.Context, claim *pb.Claim) { jobs <- claim.Request },
		})
		st.Must(session.Advertise(t.Context(), classad.MustParse(st.Plain("worker", "Shared = true"))))(t)
		delay := func(job string) time.Duration {
			time.Sleep(time.Minute + time.Second)
			start := time.Now()
			s.Put(st.Ads(st.Request, st.Plain(job, "")))
			receive(t, jobs)
			return time.Since(start)
		}
		crowded := delay("first")
		makeRoom()
		if watching := delay("second"); crowded == 0 || watching != 0 {
			t.Errorf("a claim took %v without room for a watch, and %v with it", crowded, watching)
		}
	})
}

func TestClaimsArriveThroughTheWatchAsAdsAreAdded(t *testing.T) {
	s := st.Start(t, st.Config(t))
	jobs := make(chan string)
	session := s.NewSession(t.Context(), client.Terms{Kind: st.Resource, TTL: time.Hour}, client.Hooks{
		Claim: func(_ context.Context, claim *pb.Claim) { jobs <- claim.Resource },
	})
	for i := range 80 { // past the number at which the watch drops its filter
		name := fmt.Sprint("n", i)
		st.Must(session.Advertise(t.Context(), classad.MustParse(st.Plain(name, ""))))(t)
		s.Put(st.Ads(st.Request, st.Plain(name, "")))
		if got := receive(t, jobs); got != name {
			t.Fatalf("got a claim on %s, want %s", got, name)
		}
	}
}

func TestALostAnswerIsRetriedAsTheSameWrite(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s := b.Start(st.Config(t), nil)
		s.Put(st.Ads(st.Resource, st.Plain("node", "")))
		lost := false
		c := intercepted(b, func(ctx context.Context, call func() error) error {
			if err := call(); lost || err != nil {
				return err
			}
			lost = true
			st.Must(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: s.ClaimOf("job").Id}))(t)
			return status.Error(codes.Unavailable, "the answer was lost")
		})
		req := st.Ads(st.Request, st.Plain("job", ""))
		if c.Put(req); s.State().Requests != 0 {
			t.Error("the retry brought the request back")
		}
		if c.Put(req); s.State().Requests != 1 {
			t.Error("a second call with the same message was taken for a retry")
		}
	})
}

func TestBatchesShrinkToWhatTheServerTakes(t *testing.T) {
	config := st.Config(t)
	config.Limits.MaxRequestBytes = 1000
	s := st.Start(t, config)
	var ads []*classad.Ad
	for i := range 100 {
		ads = append(ads, classad.MustParse(st.Plain(fmt.Sprint(i), "")))
	}
	session, _, _ := keep(t, s.Client, st.Resource)
	if results := st.Must(session.Advertise(t.Context(), ads...))(t); len(results) != 100 || results[99].Name != "99" {
		t.Errorf("got %v", results)
	}
}

func TestATokenIsNotSentInTheClear(t *testing.T) {
	if _, err := client.New("pool.example:7618", client.Options{Token: "secret"}); err == nil || !strings.Contains(err.Error(), "TLS") {
		t.Errorf("got %v", err)
	}
}

func TestAFailureInABatchHasTheReasonOfACall(t *testing.T) {
	s, ids := st.Start(t, st.Config(t)), st.IDs(st.Resource, "absent")
	_, alone := s.Patch(t.Context(), &pb.PatchRequest{Id: ids[0]})
	item := client.Err(st.Must(s.Withdraw(t.Context(), &pb.WithdrawRequest{Ids: ids}))(t).Results[0].Failure)
	if client.Reason(item) != "NO_SUCH_AD" || !errors.Is(item, alone) {
		t.Errorf("in a batch: %v, with the reason %q; alone: %v", item, client.Reason(item), alone)
	}
}
