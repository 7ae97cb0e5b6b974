package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// The causes with which a claim's context is cancelled. See [context.Cause].
var (
	// ErrClaimEnded means that the server has ended the claim.
	ErrClaimEnded = errors.New("the claim has ended")
	// ErrCutOff means that no renewal was acknowledged for a whole TTL, so the
	// server may be about to grant the request elsewhere.
	ErrCutOff = errors.New("the lease could not be renewed in time")
)

// Hooks are how a [Session] tells of what happens to its ads. Any may be nil, and
// they may be called at the same time.
type Hooks struct {
	// Claim is called in a goroutine of its own for each claim on one of the ads.
	// It should accept the claim if the terms ask for that, do the work, and
	// release or refuse it. It must stop when its context is cancelled. Releasing
	// the claim cancels that context, so give that call another.
	//
	// A claim can outlive ErrCutOff, since a server that restarts starts every
	// lease afresh. If the call was cut off, Claim is then called again.
	Claim func(ctx context.Context, claim *pb.Claim)
	// Left is called when an ad has left the pool for good. The cause is done or
	// withdrawn, or unspecified if the server no longer knows. It must not block.
	Left func(name string, cause pb.Cause)
}

// A Session keeps ads of one kind in the pool. It renews their leases, follows
// their claims, and advertises again an ad that expired, as the session last
// advertised it. It never brings back one that was done or withdrawn.
type Session struct {
	client *Client
	terms  Terms
	hooks  Hooks

	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
	// reviving is held while expired ads are on their way back.
	reviving sync.Mutex

	mu       sync.Mutex
	ads      map[string]*heldAd
	versions int
	// Only renewals bring claims. The watch says which ads to renew ahead of their
	// time, and which claims have ended.
	stale   map[string]bool
	renew   chan struct{} // stale has grown
	rewatch chan struct{} // ads has grown
	revive  chan struct{} // an ad has expired
}

type heldAd struct {
	ad      *classad.Ad
	version int // changes with each advertisement, to tell a renewal that one has overtaken
	expired bool
	work    map[uint64]*work
	// A renewal asks for the claims after newest, in the epoch in which that was granted.
	newest, epoch uint64
	// ended has the claims whose ends the watch has seen since the last renewal was sent.
	ended []uint64
	due   renewalDepth // for the next renewal
}

// A renewalDepth is how much a renewal finds out about an ad's claims.
type renewalDepth int

const (
	newClaims renewalDepth = iota
	// countClaims also checks, by their number, that all the known claims live.
	countClaims
	allClaims
)

// NewSession starts a session without ads. It lasts until the context ends, or
// until the server refuses it. Its ads then stay until their leases run out.
func (c *Client) NewSession(ctx context.Context, terms Terms, hooks Hooks) *Session {
	s := &Session{
		client: c, terms: terms, hooks: hooks,
		ads: map[string]*heldAd{}, stale: map[string]bool{},
		renew: make(chan struct{}, 1), rewatch: make(chan struct{}, 1), revive: make(chan struct{}, 1),
	}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.running.Go(s.keepRenewing)
	s.running.Go(s.keepReviving)
	s.running.Go(s.keepWatching)
	return s
}

// Advertise advertises ads, and keeps those that the server takes. It returns a
// result for each, or with an error for as many as were answered.
func (s *Session) Advertise(ctx context.Context, ads ...*classad.Ad) ([]*pb.Result, error) {
	results := make([]*pb.Result, 0, len(ads))
	for result, err := range s.client.AdvertiseAll(ctx, s.terms, ads) {
		if err != nil {
			return results, err
		}
		if result.Failure == nil {
			s.hold(result.Name, ads[len(results)])
		}
		results = append(results, result)
	}
	return results, nil
}

// Withdraw stops keeping an ad, and withdraws it unless it has left already. Unlike
// the client's own Withdraw, it also keeps an ad that has expired from coming back.
func (s *Session) Withdraw(ctx context.Context, name string) error {
	s.reviving.Lock()
	s.mu.Lock()
	if held := s.ads[name]; held != nil {
		for _, w := range held.work {
			w.end(ErrClaimEnded)
		}
		delete(s.ads, name)
	}
	s.mu.Unlock()
	s.reviving.Unlock()

	resp, err := s.client.Withdraw(ctx, &pb.WithdrawRequest{Ids: []*pb.AdID{{Kind: s.terms.Kind, Name: name}}})
	for _, result := range resp.GetResults() {
		if codes.Code(result.Failure.GetCode()) != codes.NotFound {
			err = Err(result.Failure)
		}
	}
	return err
}

// Wait waits for the session to end and for every hook to return, and says why it ended.
func (s *Session) Wait() error {
	s.running.Wait()
	return context.Cause(s.ctx)
}

func (s *Session) hold(name string, ad *classad.Ad) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.ads[name]
	if held == nil {
		held = &heldAd{work: map[uint64]*work{}}
		s.ads[name] = held
		signal(s.rewatch)
	}
	s.versions++
	held.ad, held.expired, held.version = ad, false, s.versions
	s.markStale(name, countClaims)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// markStale needs the lock.
func (s *Session) markStale(name string, due renewalDepth) {
	if held := s.ads[name]; held != nil {
		held.due = max(held.due, due)
		s.stale[name] = true
		signal(s.renew)
	}
}

func (s *Session) markAllStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.ads {
		s.markStale(name, countClaims)
	}
}

// keepReviving is apart from the renewals, which a large batch would hold up.
func (s *Session) keepReviving() {
	var wait pause
	for {
		select {
		case <-s.revive:
		case <-s.ctx.Done():
			return
		}
		if s.reviveExpired() {
			wait = 0
		} else {
			wait.sleep(s.ctx)
		}
	}
}

// reviveExpired tries each ad once, and reports whether all came back. Only the
// next renewal can tell whether another try is safe: an advertisement whose answer
// was lost may have run by then.
func (s *Session) reviveExpired() bool {
	s.reviving.Lock()
	defer s.reviving.Unlock()
	var names []string
	var ads []*classad.Ad
	s.mu.Lock()
	for _, name := range slices.Sorted(maps.Keys(s.ads)) {
		if held := s.ads[name]; held.expired {
			names, ads = append(names, name), append(ads, held.ad)
		}
	}
	s.mu.Unlock()

	tried := func(name string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if held := s.ads[name]; held != nil {
			s.versions++
			held.expired, held.version = false, s.versions
			s.markStale(name, countClaims)
		}
	}
	all := true
	for result, err := range s.client.AdvertiseAll(s.ctx, s.terms, ads) {
		all = all && err == nil && result.Failure == nil
		if err == nil {
			tried(names[0])
			names = names[1:]
		}
	}
	for _, name := range names {
		tried(name)
	}
	return all
}

const (
	// maxWatchedNames is where a session stops listing its ads, and watches every claim.
	maxWatchedNames = 64
	// crowdedPause is how long it does without a watch when the server takes no more.
	crowdedPause = 5 * time.Second
)

func (s *Session) keepWatching() {
	req := &pb.WatchRequest{ClaimsOnly: true}
	select {
	case <-s.rewatch:
	case <-s.ctx.Done():
	}
	for s.ctx.Err() == nil {
		req.Filter = s.filter()
		// What the new filter adds has not been watched so far.
		s.markAllStale()
		s.watch(req)
	}
}

func (s *Session) filter() *pb.Filter {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.ads) > maxWatchedNames || len(s.ads) == 0:
		return nil
	case s.terms.Kind == pb.Kind_KIND_RESOURCE:
		return &pb.Filter{Resources: slices.Collect(maps.Keys(s.ads))}
	default:
		return &pb.Filter{Requests: slices.Collect(maps.Keys(s.ads))}
	}
}

// watch returns when it must start again, as when the filter needs another name, and
// leaves in req where to resume.
func (s *Session) watch(req *pb.WatchRequest) {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	if req.Filter != nil {
		s.running.Go(func() {
			select {
			case <-s.rewatch:
				cancel()
			case <-ctx.Done():
			}
		})
	}
	for resp, err := range s.client.Follow(ctx, req) {
		if err != nil {
			if Reason(err) == wire.ReasonTooManyWatches { // renewals bring the claims meanwhile
				sleep(ctx, crowdedPause)
			} else if ctx.Err() == nil {
				s.stop(err)
			}
			return
		}
		if req.After = resp.Revision; resp.Snapshot {
			s.markAllStale()
		}
		s.mu.Lock()
		for _, event := range resp.Events {
			s.hear(event)
		}
		s.mu.Unlock()
	}
}

// hear needs the lock.
func (s *Session) hear(event *pb.Event) {
	ended := event.GetEnded().GetClaim()
	claim := cmp.Or(event.GetGranted(), ended)
	name := claim.GetRequest()
	if s.terms.Kind == pb.Kind_KIND_RESOURCE {
		name = claim.GetResource()
	}
	if held := s.ads[name]; held != nil && ended != nil {
		held.ended = append(held.ended, ended.Id)
	}
	s.markStale(name, newClaims)
}
