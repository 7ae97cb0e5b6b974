package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
)

// A faultyStore passes each commit through a function, if one is set.
type faultyStore struct {
	store.Store
	fault atomic.Pointer[func(commit func() error) error]
}

func (f *faultyStore) set(fault func(commit func() error) error) { f.fault.Store(&fault) }

func (f *faultyStore) heal() { f.fault.Store(nil) }

func (f *faultyStore) Append(ctx context.Context, at store.Revision, record []byte) error {
	commit := func() error { return f.Store.Append(ctx, at, record) }
	if fault := f.fault.Load(); fault != nil {
		return (*fault)(commit)
	}
	return commit()
}

func startFaulty(t *testing.T, b *st.Bubble) (*st.Running, *faultyStore) {
	config := st.Config(t)
	f := &faultyStore{Store: st.Must(store.OpenBolt(config.Data))(t)}
	return b.Start(config, f), f
}

func TestAFailedCommitIsUndoneAndNothingExpiresMeanwhile(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, f := startFaulty(t, b)
		const ttl = time.Second
		start := s.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), ttl))
		f.set(func(func() error) error { return errors.New("the disk is on fire") })
		impatient := b.Dial(client.Options{RetryFor: 1})
		refused(t, errorOf(impatient.Advertise(t.Context(), st.Ads(st.Request, st.Plain("lost", "")))), "STORE_FAILED")
		time.Sleep(ttl + ttl/2)
		if state := s.State(); state.StoreError == "" || state.Resources != 1 || state.Requests != 0 || state.Claims != 0 {
			t.Errorf("during the outage: %v", state)
		}

		f.heal()
		end := s.Put(st.Ads(st.Request, st.Plain("job", "")))
		same(t, "events", eventsUpTo(t, s.Client, &pb.WatchRequest{After: start}, end), "advertised job", "granted job")
		st.Eventually(t, "leases run out again", func() bool { return s.State().Resources == 0 })
	})
}

func TestACommitWithAnUnknownOutcomeHappensOnce(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, f := startFaulty(t, b)
		next := follow(t, s.Client, &pb.WatchRequest{After: s.Put(st.Ads(st.Resource, st.Plain("node", "")))})
		next()
		f.set(func(commit func() error) error {
			f.heal()
			return errors.Join(commit(), errors.New("the answer was lost"))
		})
		answered := s.Put(st.Ads(st.Request, st.Plain("job", "")))
		resp, events := next()
		if same(t, "events", events, "advertised job", "granted job"); resp.Revision.Counter != answered.Counter {
			t.Errorf("it happened at %v, and was answered with %v", resp.Revision, answered)
		}
	})
}

// The keeper negotiates for a large batch while that is being stored.
func TestWhatIsGrantedDuringACommitSharesItsFate(t *testing.T) {
	const count = 300
	for want, outcome := range map[int]error{count: nil, 0: errors.New("the disk is on fire")} {
		st.InBubble(t, func(t *testing.T, b *st.Bubble) {
			s, f := startFaulty(t, b)
			resources, requests := st.Ads(st.Resource), st.Ads(st.Request)
			for i := range count {
				resources.Ads = append(resources.Ads, &pb.Ad{Text: st.Plain(fmt.Sprint(i), "")})
			}
			requests.Ads = resources.Ads
			s.Put(resources)
			synctest.Wait()
			release := holdNextCommit(f)
			written := make(chan error)
			impatient := b.Dial(client.Options{RetryFor: 1})
			go func() { written <- errorOf(impatient.Advertise(t.Context(), requests)) }()
			synctest.Wait()
			same(t, "requests and claims during the commit", []int{len(s.Names(st.Request)), len(s.Claims())}, 0, 0)
			release(outcome)
			if err := <-written; (err == nil) != (outcome == nil) {
				t.Errorf("a commit with the error %v is answered with %v", outcome, err)
			}
			s.Put(st.Ads(st.Request))
			synctest.Wait()
			same(t, "requests and claims after it", []int{len(s.Names(st.Request)), len(s.Claims())}, want, want)
		})
	}
}

func TestWritesThatWaitShareACommitAndOneThatIsTooLateIsDropped(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, f := startFaulty(t, b)
		entered, release := make(chan bool), make(chan bool)
		f.set(func(commit func() error) error {
			f.heal()
			entered <- true
			<-release
			return commit()
		})
		const writers = 50
		var writing sync.WaitGroup
		for i := range writers {
			writing.Go(func() {
				if _, err := s.Advertise(t.Context(), st.Ads(st.Request, st.Plain(fmt.Sprint(i), ""))); err != nil {
					t.Error(err)
				}
			})
		}
		<-entered
		hurried, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		if _, err := s.Advertise(hurried, st.Ads(st.Resource, st.Plain("late", ""))); status.Code(err) != codes.DeadlineExceeded {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
		synctest.Wait()
		close(release)
		writing.Wait()
		if state := s.State(); state.Requests != writers || state.Resources != 0 || state.Revision.Counter > 2 {
			t.Errorf("after %d writes: %v", writers, state)
		}
	})
}

func TestAnAnswerIsRememberedWithoutItsNames(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s, f := startFaulty(t, b)
		name := strings.Repeat("n", 500)
		req := st.Ads(st.Resource, st.Plain(name, ""), "[")
		req.OperationId = "once"
		first, again := st.Must(s.Advertise(t.Context(), req))(t), st.Must(s.Advertise(t.Context(), req))(t)
		if !proto.Equal(first, again) || first.Results[0].Name != name || first.Results[1].Failure == nil {
			t.Errorf("the answer is %v, and then %v", first, again)
		}
		var small []bool
		for data, err := range f.Commits(t.Context(), store.Revision{Epoch: first.Revision.Epoch}) {
			for _, op := range st.Must(store.Decode(st.Must(data, err)(t)))(t).Operations {
				small = append(small, len(op.Answer) < len(name))
			}
		}
		same(t, "whether each stored answer is shorter than the name", small, true)
	})
}
