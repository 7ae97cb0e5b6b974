package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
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

func (w *work) extend(safeUntil time.Time) {
	if w.cutOff != nil {
		w.cutOff.Reset(time.Until(safeUntil))
	}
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

// A renewal is what is asked about one ad.
type renewal struct {
	name    string
	version int
	after   uint64 // a claim id
	depth   renewalDepth
}

// takeStale returns the renewals that are due.
func (s *Session) takeStale() (due []renewal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.stale {
		held := s.ads[name]
		if held == nil {
			continue
		}
		// No answer is on its way, so none can bring these claims back.
		for _, id := range held.ended {
			held.endWork(id)
		}
		r := renewal{name: name, version: held.version, after: held.newest, depth: held.due}
		if r.depth == allClaims {
			r.after = 0
		}
		due, held.ended, held.due = append(due, r), nil, newClaims
	}
	clear(s.stale)
	return due
}

func (held *heldAd) endWork(claim uint64) {
	if w := held.work[claim]; w != nil {
		w.end(ErrClaimEnded)
		delete(held.work, claim)
	}
}

func (s *Session) renewRequest(batch []renewal) *pb.RenewRequest {
	req := &pb.RenewRequest{OmitClaims: s.hooks.Claim == nil, RequestAdFormat: s.terms.RequestAdFormat}
	for _, r := range batch {
		req.Ids, req.ClaimsAfter = append(req.Ids, &pb.AdID{Kind: s.terms.Kind, Name: r.name}), append(req.ClaimsAfter, r.after)
	}
	return req
}

func (s *Session) renewStale() {
	due := s.takeStale()
	var wait pause
	for batch := wire.MaxBatch; len(due) > 0; {
		// The server starts the lease no sooner than this.
		sent := time.Now()
		ctx, cancel := context.WithTimeout(s.ctx, cmp.Or(s.terms.TTL, idleTTL))
		resp, err := s.client.Renew(ctx, s.renewRequest(due[:min(batch, len(due))]))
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
			r := due[0]
			due = due[1:]
			if s.renewed(r, lease, resp.Revision.GetEpoch(), sent.Add(s.terms.TTL)) && s.hooks.Left != nil {
				s.hooks.Left(r.name, lease.Cause)
			}
			if lease.MoreClaims {
				r.after = lease.Claims[len(lease.Claims)-1].Id
				due = append(due, r)
			}
		}
	}
}

// updateWork makes the calls of the Claim hook agree with the answer to a renewal. It needs the lock.
func (s *Session) updateWork(held *heldAd, r renewal, lease *pb.Lease, safeUntil time.Time) {
	// An answer without a count is about an ad that has gone, or from a server that has no pages.
	if lease.ClaimCount == nil {
		r.after, r.depth = 0, allClaims
	}
	if r.depth == allClaims {
		held.endUnlisted(r.after, lease)
		held.newest = r.after
	}
	if s.terms.TTL != 0 && time.Until(safeUntil) <= 0 { // the answer came too late to rely on
		held.due = allClaims
		return
	}
	for _, claim := range lease.Claims {
		if w := held.work[claim.Id]; w == nil || w.again {
			held.work[claim.Id] = s.start(r.name, claim, safeUntil)
		} else {
			w.extend(safeUntil)
		}
		held.newest = max(held.newest, claim.Id)
	}
	switch {
	case r.depth != countClaims || lease.MoreClaims:
	case int(lease.GetClaimCount()) == len(held.work):
		// Claim ids only increase, so every live claim is known, and no other is left.
		for _, w := range held.work {
			w.extend(safeUntil)
		}
	default:
		s.markStale(r.name, allClaims)
	}
}

// endUnlisted ends the work for the claims that a page of a lease would have listed if they lived.
func (held *heldAd) endUnlisted(after uint64, page *pb.Lease) {
	for id := range held.work {
		at, listed := slices.BinarySearchFunc(page.Claims, id, func(c *pb.Claim, id uint64) int { return cmp.Compare(c.Id, id) })
		if id > after && !listed && (at < len(page.Claims) || !page.MoreClaims) {
			held.endWork(id)
		}
	}
}

// renewed acts on the answer to a renewal, and reports whether the ad has left for good.
func (s *Session) renewed(r renewal, lease *pb.Lease, epoch uint64, safeUntil time.Time) (left bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.ads[r.name]
	if held == nil {
		return false
	}
	if s.hooks.Claim != nil {
		// A restored pool may have old claims back. And the ad may have been withdrawn and advertised since.
		if held.epoch != epoch && r.after != 0 {
			s.markStale(r.name, allClaims)
		}
		held.epoch = epoch
		s.updateWork(held, r, lease, safeUntil)
	}
	if lease.Failure == nil || held.version != r.version {
		return false
	}
	// A request that the server has forgotten may have run. A resource can do no harm.
	forgotten := codes.Code(lease.Failure.Code) == codes.NotFound && lease.Cause == pb.Cause_CAUSE_UNSPECIFIED
	if lease.Cause == pb.Cause_CAUSE_EXPIRED || forgotten && s.terms.Kind == pb.Kind_KIND_RESOURCE {
		held.expired = true
		signal(s.revive)
		return false
	}
	delete(s.ads, r.name)
	return true
}

func (s *Session) start(name string, claim *pb.Claim, safeUntil time.Time) *work {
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
			s.markStale(name, allClaims)
		}
		w.end(nil)
	})
	return w
}
