package client_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// A crew is a session for one shared resource, and the claims for which its hook is running.
type crew struct {
	mu      sync.Mutex
	running map[uint64]bool
	started chan struct{}
}

func startCrew(t testing.TB, c st.Client, ttl time.Duration) *crew {
	w := &crew{running: map[uint64]bool{}, started: make(chan struct{}, 1<<20)}
	s := c.NewSession(t.Context(), client.Terms{Kind: st.Resource, TTL: ttl}, client.Hooks{Claim: func(ctx context.Context, claim *pb.Claim) {
		w.mu.Lock()
		if _, again := w.running[claim.Id]; again {
			t.Errorf("claim %d was handed over twice", claim.Id)
		}
		w.running[claim.Id] = true
		w.mu.Unlock()
		w.started <- struct{}{}
		<-ctx.Done()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.running[claim.Id] = false
	}})
	t.Cleanup(func() { _ = s.Wait() })
	st.Must(s.Advertise(t.Context(), classad.MustParse(st.Plain("shared", "Shared = true"))))(t)
	return w
}

func (w *crew) runs(claims []*pb.Claim) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	count := 0
	for _, running := range w.running {
		if running {
			count++
		}
	}
	return count == len(claims) && !slices.ContainsFunc(claims, func(c *pb.Claim) bool { return !w.running[c.Id] })
}

// submit advertises requests whose claims have some 1,000 bytes each.
func submit(c st.Client, first, count int) {
	var ads []string
	for i := range count {
		ads = append(ads, st.Plain(fmt.Sprintf("%0500d", first+i), fmt.Sprintf("Owner = %q", strings.Repeat("o", 500))))
	}
	for batch := range slices.Chunk(ads, 1000) {
		c.Put(st.Ads(st.Request, batch...))
	}
}

func TestASessionKeepsUpWithPagesOfClaims(t *testing.T) {
	for _, mode := range []string{"with a watch", "without a watch", "on a server without pages"} {
		t.Run(mode, func(t *testing.T) {
			st.InBubble(t, func(t *testing.T, b *st.Bubble) {
				s := b.Start(st.Config(t), nil)
				var fetched, pages atomic.Int64
				renewals := func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
					if renew, ok := req.(*pb.RenewRequest); ok && mode == "on a server without pages" {
						renew.ClaimsAfter = nil
					}
					err := invoke(ctx, method, req, reply, conn, opts...)
					if resp, ok := reply.(*pb.RenewResponse); ok && err == nil {
						fetched.Add(int64(len(resp.Leases[0].Claims)))
						if resp.Leases[0].MoreClaims {
							pages.Add(1)
						}
					}
					return err
				}
				watches := func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
					if mode == "without a watch" {
						<-ctx.Done()
					}
					return open(ctx, desc, conn, method, opts...)
				}
				submitted, random := 1500, rand.New(rand.NewPCG(1, 2))
				submit(s.Client, 0, submitted)
				w := startCrew(t, b.Dial(client.Options{Dial: []grpc.DialOption{grpc.WithChainUnaryInterceptor(renewals), grpc.WithChainStreamInterceptor(watches)}}), ttl)
				for round := range 6 {
					time.Sleep(ttl / 2)
					claims := s.Claims()
					if len(claims) != 1500 || !w.runs(claims) {
						t.Fatalf("round %d: the hooks that run are not those of the %d claims", round, len(claims))
					}
					for _, i := range random.Perm(len(claims))[:3] {
						st.Must(s.ReleaseClaim(t.Context(), &pb.ReleaseClaimRequest{Id: claims[i].Id}))(t)
					}
					submit(s.Client, submitted, 3)
					submitted += 3
				}
				if mode == "with a watch" && fetched.Load() > int64(submitted) || mode == "without a watch" && pages.Load() == 0 {
					t.Errorf("%d claims were granted, and %d fetched, with %d full pages", submitted, fetched.Load(), pages.Load())
				}
			})
		})
	}
}

// BenchmarkNewClaim times a request from its advertisement to the hook, beside other claims on the resource.
func BenchmarkNewClaim(b *testing.B) {
	for _, others := range []int{0, 10_000} {
		b.Run(fmt.Sprint("beside=", others), func(b *testing.B) {
			s := st.Start(b, st.Config(b))
			w := startCrew(b, s.Client, time.Minute)
			next := 0
			grant := func(count int) {
				for batch := range slices.Chunk(make([]string, count), 1000) {
					for i := range batch {
						batch[i], next = st.Plain(fmt.Sprint(next), ""), next+1
					}
					s.Put(st.Ads(st.Request, batch...))
				}
				for range count {
					<-w.started
				}
			}
			grant(others)
			for b.Loop() {
				grant(1)
			}
		})
	}
}
