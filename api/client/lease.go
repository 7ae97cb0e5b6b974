package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// idleTTL stands in for the TTL of ads that have none, which are still looked at
// now and then.
const idleTTL = time.Minute

// work is one call of the Claim hook.
type work struct {
	cancel context.CancelCauseFunc
	cutOff *time.Timer // nil without a TTL
	// again is set once the call has returned from being cut off.
	again bool
}

func (w *work) end(cause error) {
	if w.cutOff != nil {
		w.cutOff.Stop()
	}
	w.cancel(cause)
}

func (s *Session) keepRenewing() {
	// Two renewals in a row may fail before a lease runs out.
	ticker := time.NewTicker(max(cmp.Or(s.terms.TTL, idleTTL)/3, time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			s.markAllStale()
		case <-s.renew:
			s.renewStale()
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *Session) renewStale() {
	var ids []*pb.AdID
	s.mu.Lock()
	versions := make(map[string]int, len(s.stale))
	for name := range s.stale {
		if held := s.ads[name]; held != nil {
			ids = append(ids, &pb.AdID{Kind: s.terms.Kind, Name: name})
			versions[name] = held.version
		}
	}
	clear(s.stale)
	s.mu.Unlock()

	var wait pause
	for batch := wire.MaxBatch; len(ids) > 0; {
		// The server starts the lease no sooner than this.
		sent := time.Now()
		ctx, cancel := context.WithTimeout(s.ctx, cmp.Or(s.terms.TTL, idleTTL))
		resp, err := s.client.Renew(ctx, &pb.RenewRequest{Ids: ids[:min(batch, len(ids))], RequestAdFormat: s.terms.RequestAdFormat})
		cancel()
		switch {
		case wire.Reason(err) == wire.ReasonRequestTooLarge && batch > 1:
			batch /= 2
		case transient(err) && wait.sleep(s.ctx):
		case err != nil || len(resp.Leases) == 0:
			s.stop(cmp.Or(err, errShortAnswer))
			return
		}
		for _, lease := range resp.GetLeases() {
			name := ids[0].Name
			if s.renewed(name, versions[name], lease, sent.Add(s.terms.TTL)) && s.hooks.Left != nil {
				s.hooks.Left(name, lease.Cause)
			}
			ids = ids[1:]
		}
	}
}

// renewed acts on the answer to a renewal, and reports whether the ad has left for good.
func (s *Session) renewed(name string, version int, lease *pb.Lease, safeUntil time.Time) (left bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.ads[name]
	if held == nil {
		return false
	}
	live := make(map[uint64]*work, len(lease.Claims))
	for _, claim := range lease.Claims {
		w := held.work[claim.Id]
		delete(held.work, claim.Id)
		switch {
		case s.terms.TTL != 0 && time.Until(safeUntil) <= 0: // the answer came too late to rely on
		case w == nil || w.again:
			w = s.start(name, claim, safeUntil)
		case w.cutOff != nil:
			w.cutOff.Reset(time.Until(safeUntil))
		}
		if w != nil {
			live[claim.Id] = w
		}
	}
	for _, w := range held.work {
		w.end(ErrClaimEnded)
	}
	held.work = live

	if lease.Failure == nil || held.version != version {
		return false
	}
	// A request that the server has forgotten may have run. A resource can do no harm.
	forgotten := codes.Code(lease.Failure.Code) == codes.NotFound && lease.Cause == pb.Cause_CAUSE_UNSPECIFIED
	if lease.Cause == pb.Cause_CAUSE_EXPIRED || forgotten && s.terms.Kind == pb.Kind_KIND_RESOURCE {
		held.expired = true
		signal(s.revive)
		return false
	}
	delete(s.ads, name)
	return true
}

func (s *Session) start(name string, claim *pb.Claim, safeUntil time.Time) *work {
	if s.hooks.Claim == nil {
		return nil
	}
	ctx, cancel := context.WithCancelCause(s.ctx)
	w := &work{cancel: cancel}
	if s.terms.TTL != 0 {
		w.cutOff = time.AfterFunc(time.Until(safeUntil), func() { cancel(ErrCutOff) })
	}
	s.running.Go(func() {
		s.hooks.Claim(ctx, claim)
		s.mu.Lock()
		defer s.mu.Unlock()
		if w.again = errors.Is(context.Cause(ctx), ErrCutOff); w.again {
			s.markStale(name)
		}
		w.end(nil)
	})
	return w
}
