package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/reads"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// startBusy starts a server whose only worker is taken until the function is called.
func startBusy(t *testing.T, b *st.Bubble) (_ *st.Running, free func()) {
	workers := reads.NewWorkers(1, st.Logger(t))
	ctx, free := context.WithCancel(t.Context())
	go func() {
		_ = workers.Do(ctx, func() error { <-ctx.Done(); return nil }) // nothing fails
	}()
	synctest.Wait()
	return b.StartWith(st.Config(t), server.StandIns{Workers: workers}), free
}

func renewNode(t *testing.T, s *st.Running) *pb.Lease {
	t.Helper()
	return st.Must(s.Renew(t.Context(), &pb.RenewRequest{Ids: st.IDs(st.Resource, "node")}))(t).Leases[0]
}

// holdNextCommit keeps the next commit waiting until the function gives it its error, or nil.
func holdNextCommit(f *faultyStore) (release func(error)) {
	outcome := make(chan error)
	f.set(func(commit func() error) error {
		f.heal()
		if err := <-outcome; err != nil {
			return err
		}
		return commit()
	})
	return func(err error) { outcome <- err }
}

func TestOnlySearchesWaitForASlowSearch(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, free := startBusy(t, b)
		ctx, start := t.Context(), time.Now()
		match := &pb.MatchRequest{Ads: []*pb.Ad{{Text: st.Plain("probe", "")}}}
		matched := make(chan error, 1)
		go func() { matched <- errorOf(s.Match(ctx, match)) }()

		s.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), time.Minute))
		s.Put(st.Ads(st.Request, st.Plain("job", "")))
		byName := &pb.QueryRequest{Kind: st.Resource, Constraint: "true", Filter: &pb.Filter{Resources: []string{"node"}}}
		_, events := follow(t, s.Client, &pb.WatchRequest{ClaimsOnly: true})()
		same(t, "the counts from Renew, Status, ListClaims, Query, Query by name and Watch", []int{
			len(renewNode(t, s).Claims), int(s.State().Claims), len(s.Claims()), len(s.Names(st.Resource)),
			len(st.Must(s.Query(ctx, byName))(t).Entries), len(events),
		}, 1, 1, 1, 1, 1, 1)
		if waited := time.Since(start); waited != 0 {
			t.Errorf("those calls waited for %v", waited)
		}

		hurried, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if _, err := s.Match(hurried, match); status.Code(err) != codes.DeadlineExceeded || len(matched) > 0 {
			t.Errorf("a search did not wait for the worker: %v", err)
		}
		free()
		same(t, "the error of the search that waited", []error{<-matched}, nil)
	})
}

func TestALeaseKeepsExactTimeBesideASlowSearch(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, _ := startBusy(t, b)
		const ttl = 3 * time.Second
		advertise := func() { s.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), ttl)) }
		for way, keepAlive := range map[string]func(){
			"renewed":    func() { renewNode(t, s) },
			"advertised": advertise,
			"patched": func() {
				st.Must(s.Patch(t.Context(), &pb.PatchRequest{Id: st.IDs(st.Resource, "node")[0], Set: &pb.Ad{Text: "[Load = 1]"}}))(t)
			},
		} {
			advertise()
			time.Sleep(2 * time.Second)
			keepAlive()
			time.Sleep(ttl - time.Millisecond)
			same(t, "just before the deadline of an ad that was "+way, s.Names(st.Resource), "node")
			time.Sleep(time.Millisecond)
			synctest.Wait()
			same(t, "the cause at the deadline of an ad that was "+way, []pb.Cause{renewNode(t, s).Cause}, pb.Cause_CAUSE_EXPIRED)
		}
	})
}

func TestReadsAndRenewalsSeeOnlyWhatIsCommitted(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, f := startFaulty(t, b)
		s.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), time.Minute))
		release := holdNextCommit(f)
		written := make(chan error)
		go func() { written <- errorOf(s.Advertise(t.Context(), st.Ads(st.Request, st.Plain("job", "")))) }()
		synctest.Wait()
		same(t, "requests and claims during the commit", []int{len(s.Names(st.Request)), len(renewNode(t, s).Claims)}, 0, 0)
		release(nil)
		same(t, "the error of the write", []error{<-written}, nil)
		same(t, "requests and claims after it", []int{len(s.Names(st.Request)), len(renewNode(t, s).Claims)}, 1, 1)
	})
}

func TestARenewalDuringTheCommitOfAnExpiryGetsItsOutcome(t *testing.T) {
	for want, outcome := range map[pb.Cause]error{pb.Cause_CAUSE_EXPIRED: nil, pb.Cause_CAUSE_UNSPECIFIED: errors.New("the disk is on fire")} {
		st.InBubble(t, func(t *testing.T, b *st.Bubble) {
			s, f := startFaulty(t, b)
			s.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), time.Second))
			release := holdNextCommit(f)
			time.Sleep(time.Second)
			synctest.Wait()
			time.AfterFunc(100*time.Millisecond, func() { release(outcome) })
			if lease := renewNode(t, s); lease.Cause != want || (lease.Failure == nil) != (outcome != nil) {
				t.Errorf("after a commit with the error %v: %v", outcome, lease)
			}
		})
	}
}

func TestASearchEndsWhenItsCallerLeaves(t *testing.T) {
	workers := reads.NewWorkers(1, st.Logger(t))
	s := st.StartWith(t, st.Config(t), server.StandIns{Workers: workers})
	resources := st.Ads(st.Resource)
	for i := range 1000 {
		resources.Ads = append(resources.Ads, &pb.Ad{Text: st.Plain(fmt.Sprint(i), fmt.Sprintf(`Tag = "%s%d"`, strings.Repeat("ab", 200), i))})
	}
	s.Put(resources)
	// Each member takes a scan of its own, so the whole search would take minutes.
	gang := &pb.Gang{}
	for i := range 3000 {
		gang.Ads = append(gang.Ads, &pb.Ad{Text: fmt.Sprintf(`[Name = "m%d"; Requirements = !regexp("(a|b)*x%d?y$", other.Tag)]`, i, i)})
	}
	workerIsFree := func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		return workers.Do(ctx, func() error { return nil }) == nil
	}
	ctx, hangUp := context.WithCancel(t.Context())
	resolved := make(chan error)
	go func() { resolved <- errorOf(s.Resolve(ctx, &pb.ResolveRequest{Gang: gang})) }()
	st.Eventually(t, "the search has begun", func() bool { return !workerIsFree() })
	hangUp()
	same(t, "the code", []codes.Code{status.Code(<-resolved)}, codes.Canceled)
	st.Eventually(t, "the search has ended", workerIsFree)
}
