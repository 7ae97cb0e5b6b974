package server_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// follow returns a function that gives the next response, and its events in words.
func follow(t *testing.T, c st.Client, req *pb.WatchRequest) func() (*pb.WatchResponse, []string) {
	ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
	next, stop := iter.Pull2(c.Follow(ctx, req))
	t.Cleanup(func() { cancel(); stop() })
	return func() (*pb.WatchResponse, []string) {
		t.Helper()
		resp, err, _ := next()
		var words []string
		for _, e := range st.Must(resp, err)(t).Events {
			kind := e.ProtoReflect().WhichOneof(e.ProtoReflect().Descriptor().Oneofs().Get(0)).Name()
			words = append(words, string(kind)+" "+e.GetAdvertised().GetId().GetName()+e.GetPatched().GetId().GetName()+
				e.GetRemoved().GetId().GetName()+e.GetCordoned().GetResource()+e.GetGranted().GetRequest()+e.GetEnded().GetClaim().GetRequest())
		}
		return resp, words
	}
}

// eventsUpTo gathers a watch's events up to a revision.
func eventsUpTo(t *testing.T, c st.Client, req *pb.WatchRequest, last *pb.Revision) (all []string) {
	for next := follow(t, c, req); ; {
		resp, events := next()
		if all = append(all, events...); resp.Snapshot {
			all = append(all, "(snapshot)")
		}
		if resp.Revision.Counter >= last.Counter {
			return all
		}
	}
}

// trimHistory writes until the commit after a revision is gone from the store.
func trimHistory(t *testing.T, s *st.Running, after *pb.Revision) {
	st.Eventually(t, "the history is trimmed", func() bool {
		// The noise does not compress, and so pushes older commits out of memory too.
		for range 20 {
			req := st.Ads(st.Resource)
			for i := range 500 {
				req.Ads = append(req.Ads, &pb.Ad{Text: fmt.Sprintf(`[Name = "filler"; N = %d; Noise = "%s"]`, i, rand.Text())})
			}
			s.Put(req)
		}
		st.Must(s.Withdraw(t.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Resource, "filler")}))(t)
		resp, _ := follow(t, s.Client, &pb.WatchRequest{After: after, Filter: &pb.Filter{Requests: []string{"none"}}})()
		return resp.Snapshot
	})
}

func TestWatchIsFilteredOrderedAndResumable(t *testing.T) {
	config, ctx := st.Config(t), t.Context()
	s := st.Start(t, config)
	start := s.Put(st.Ads(st.Resource, st.Plain("a", "")))
	s.Put(st.Ads(st.Resource, st.Plain("b", "")))
	s.Put(st.Ads(st.Request, st.Plain("one", ""), st.Plain("two", "")))
	st.Must(s.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Request, "two")[0], Set: &pb.Ad{Text: "[X = 1]"}}))(t)
	st.Must(s.Cordon(ctx, &pb.CordonRequest{Resource: "a"}))(t)
	end := st.Must(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: s.ClaimOf("one").Id}))(t).Revision

	for _, from := range []string{"memory", "the store"} {
		watch := func(req *pb.WatchRequest, want ...string) {
			t.Helper()
			same(t, fmt.Sprintf("{%v} from %s", req, from), eventsUpTo(t, s.Client, req, end), want...)
		}
		watch(&pb.WatchRequest{After: start}, "advertised b", "advertised one", "advertised two", "granted one", "granted two",
			"patched two", "cordoned a", "ended one", "removed one")
		watch(&pb.WatchRequest{After: start, Filter: &pb.Filter{Resources: []string{"a"}}}, "granted one", "cordoned a", "ended one")
		watch(&pb.WatchRequest{After: start, ClaimsOnly: true, Filter: &pb.Filter{Owners: []string{""}}}, "granted one", "granted two", "ended one")
		watch(&pb.WatchRequest{After: start, Filter: &pb.Filter{Owners: []string{"someone"}}})
		watch(&pb.WatchRequest{After: end})
		watch(&pb.WatchRequest{}, "advertised a", "advertised b", "advertised two", "granted two", "(snapshot)")
		for _, foreign := range []*pb.Revision{{Epoch: end.Epoch - 1, Counter: 1}, {Epoch: end.Epoch, Counter: end.Counter + 1}} {
			watch(&pb.WatchRequest{After: foreign, Filter: &pb.Filter{Requests: []string{"two"}}}, "advertised two", "granted two", "(snapshot)")
		}
		s.Stop()
		s = st.Start(t, config)
	}
}

func TestASlowWatcherBlocksNoOneAndIsToldWhenItIsBehind(t *testing.T) {
	config := st.Config(t)
	config.Store.History = 1
	s := st.Start(t, config)
	// A fixed window keeps gRPC from taking in all that is sent.
	slow := st.Dial(t, s.Addr(), client.Options{Dial: []grpc.DialOption{grpc.WithStaticStreamWindowSize(64 << 10)}})
	next := follow(t, slow, &pb.WatchRequest{Format: pb.AdFormat_AD_FORMAT_TEXT})
	next()
	var stuck *pb.Revision
	for i := range 5 {
		stuck = s.Put(st.Ads(st.Resource, st.Plain("big", fmt.Sprintf(`Bulk = "%s"`, strings.Repeat("x", 500_000+i)))))
	}
	trimHistory(t, s, stuck)
	for {
		if resp, events := next(); resp.Snapshot {
			same(t, "the snapshot", events, "advertised big")
			return
		} else if resp.Revision.Counter > stuck.Counter {
			t.Fatalf("revision %v was buffered for it", resp.Revision)
		}
	}
}

// A watch of named ads sleeps through other commits, and an unfiltered one reads them all.
func TestAWatchOfNamesMissesNothing(t *testing.T) {
	s := st.Start(t, st.Config(t))
	start := s.Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
	live := follow(t, s.Client, &pb.WatchRequest{After: start, Filter: &pb.Filter{Requests: []string{"j1", "j2"}}})
	live()
	var end *pb.Revision
	for i := range 200 {
		name := fmt.Sprint("j", i*i%7)
		s.Put(st.Ads(st.Request, st.Plain(name, fmt.Sprint("N = ", i))))
		if i%3 == 0 {
			end = st.Must(s.Withdraw(t.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Request, name)}))(t).Revision
		}
	}
	want := slices.DeleteFunc(eventsUpTo(t, s.Client, &pb.WatchRequest{After: start}, end), func(event string) bool {
		return !strings.HasSuffix(event, "j1") && !strings.HasSuffix(event, "j2")
	})
	var got []string
	for len(got) < len(want) {
		_, events := live()
		got = append(got, events...)
	}
	if same(t, "events", got, want...); len(want) < 100 {
		t.Errorf("only %d events", len(want))
	}
}

func TestOpenWatchesAreCapped(t *testing.T) {
	config := st.Config(t)
	config.Limits.MaxWatches = 2
	s := st.Start(t, config)
	watch := func(ctx context.Context) error { return errorOf(st.Must(s.Watch(ctx, &pb.WatchRequest{}))(t).Recv()) }
	first, end := context.WithCancel(t.Context())
	same(t, "errors", []error{watch(first), watch(t.Context())}, nil, nil)
	refused(t, watch(t.Context()), "TOO_MANY_WATCHES")
	for _, err := range s.Follow(t.Context(), &pb.WatchRequest{}) {
		refused(t, err, "TOO_MANY_WATCHES")
		break
	}
	end()
	st.Eventually(t, "there is room for another", func() bool { return watch(t.Context()) == nil })
}
