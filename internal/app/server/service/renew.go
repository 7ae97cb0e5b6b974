package service

import (
	"context"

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
	for {
		changed := s.feed.Changed()
		view, err := s.feed.View()
		if err != nil {
			return nil, err
		}
		if resp, ok := s.renew(view, auth.Caller(ctx), ids, req.RequestAdFormat); ok {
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
func (s *service) renew(view *state.View, caller *auth.Identity, ids []matchmaker.ID, format pb.AdFormat) (_ *pb.RenewResponse, ok bool) {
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
			for _, c := range view.Pool.ClaimsOf(id) {
				result.Claims = append(result.Claims, message.ClaimWithAd(&c, view.Pool, format))
			}
		}
		resp.Leases, size = append(resp.Leases, result), size+proto.Size(result)
	}
	return resp, ok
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
