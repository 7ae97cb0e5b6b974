package service

import (
	"context"
	"sort"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// Renew is no write, as deadlines are not stored. So it waits neither for the keeper nor
// for a worker, and works while the store does not.
func (s *service) Renew(ctx context.Context, req *pb.RenewRequest) (*pb.RenewResponse, error) {
	ids, err := parseIDs(req.Ids)
	if err != nil {
		return nil, err
	}
	if err := checkRequestAdFormat(req.RequestAdFormat); err != nil {
		return nil, err
	}
	if n := len(req.ClaimsAfter); n != 0 && n != len(ids) {
		return nil, fault.BadField.InField("claims_after", "it has %d claim ids for %d ads, and needs one for each", n, len(ids))
	}
	for {
		changed := s.feed.Changed()
		view, err := s.feed.View()
		if err != nil {
			return nil, err
		}
		if resp, ok := s.renew(view, auth.Caller(ctx), ids, req); ok {
			return resp, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// renew reports false if an ad in the view has lost its lease. The keeper is then about to
// commit the ad's removal, and only the next view can say what has become of it.
func (s *service) renew(view *state.View, caller *auth.Identity, ids []matchmaker.ID, req *pb.RenewRequest) (_ *pb.RenewResponse, ok bool) {
	resp, ok := &pb.RenewResponse{Revision: message.Revision(view.Revision)}, true
	for size := 0; len(resp.Leases) < len(ids) && size < wire.PageBytes; {
		id := ids[len(resp.Leases)]
		result := &pb.Lease{Id: message.ID(id), Failure: fault.AsFailure(checkOwner(view, caller, id))}
		switch entry, exists := view.Pool.Entry(id); {
		case !exists:
			result.Cause = pb.Cause(view.WhyGone(id))
		case result.Failure == nil:
			renewed := entry.TTL == 0 || s.leases.Renew(id)
			ok = ok && renewed
			addClaims(result, view.Pool, id, req, len(resp.Leases))
		}
		resp.Leases, size = append(resp.Leases, result), size+proto.Size(result)
	}
	return resp, ok
}

// addClaims puts in a lease the claims that a request asks for of its nth ad. A caller that
// has not asked for pages would take a claim that is left out for one that has ended.
func addClaims(to *pb.Lease, pool *matchmaker.View, id matchmaker.ID, req *pb.RenewRequest, nth int) {
	ids, paged := pool.ClaimIDsOf(id), len(req.ClaimsAfter) > 0
	if paged || req.OmitClaims {
		to.ClaimCount = new(int32(len(ids)))
	}
	if req.OmitClaims {
		return
	}
	if paged {
		ids = ids[sort.Search(len(ids), func(i int) bool { return uint64(ids[i]) > req.ClaimsAfter[nth] }):]
	}
	size := 0
	for _, id := range ids {
		if paged && size >= wire.PageBytes {
			to.MoreClaims = true
			return
		}
		c, _ := pool.Claim(id)
		claim := message.ClaimWithAd(&c, pool, req.RequestAdFormat)
		to.Claims, size = append(to.Claims, claim), size+proto.Size(claim)
	}
}

// renewBeforeWrite renews the lease of an ad that the caller is about to advertise or
// patch, so that the ad does not expire while the write waits in line.
func (s *service) renewBeforeWrite(caller *auth.Identity, id matchmaker.ID) {
	view, err := s.feed.View()
	if err != nil {
		return
	}
	if owner, exists := view.Owner(id); exists && caller.MayChange(owner) {
		s.leases.Renew(id)
	}
}
