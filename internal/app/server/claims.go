package server

import (
	"context"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) ListClaims(ctx context.Context, req *pb.ListClaimsRequest) (*pb.ListClaimsResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	var after uint64
	if req.PageToken != "" {
		if after, err = strconv.ParseUint(req.PageToken, 36, 64); err != nil {
			return nil, errPageToken
		}
	}
	selected, resp := newFilter(req.Filter), &pb.ListClaimsResponse{}
	err = s.keeper.read(ctx, func(t *turn) error {
		resp.Revision = revisionMessage(t.revision)
		size := 0
		for c := range selected.withMembers(t.state).claims(t.state, matchmaker.ClaimID(after)) {
			if len(resp.Claims) == pageSize || size >= wire.PageBytes {
				resp.NextPageToken = strconv.FormatUint(resp.Claims[len(resp.Claims)-1].Id, 36)
				break
			}
			claim := claimMessage(&c)
			resp.Claims, size = append(resp.Claims, claim), size+proto.Size(claim)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// checkParty fails unless the claim is live and the caller may act for one of its ads.
func (s *state) checkParty(caller *Identity, id matchmaker.ClaimID) error {
	c := s.claims[id]
	if c == nil {
		return noSuchClaim.errorf("%v has ended, or was never granted", id)
	}
	if !caller.mayChange(s.owners[requestID(c.Request)]) && !caller.mayChange(s.owners[resourceID(c.Resource)]) {
		return notOwner.errorf("neither ad of %v belongs to %q", id, caller.Name)
	}
	return nil
}

func (s *service) AcceptClaim(ctx context.Context, req *pb.AcceptClaimRequest) (*pb.AcceptClaimResponse, error) {
	id := matchmaker.ClaimID(req.Id)
	return write(ctx, s, req, &pb.AcceptClaimResponse{}, func(t *turn) error {
		if err := t.checkParty(callerOf(ctx), id); err != nil {
			return err
		}
		if err := t.checkOwner(callerOf(ctx), resourceID(t.claims[id].Resource)); err != nil {
			return err
		}
		return t.do(t.pool.Accept(id))
	})
}

func (s *service) ReleaseClaim(ctx context.Context, req *pb.ReleaseClaimRequest) (*pb.ReleaseClaimResponse, error) {
	id := matchmaker.ClaimID(req.Id)
	return write(ctx, s, req, &pb.ReleaseClaimResponse{}, func(t *turn) error {
		if err := t.checkParty(callerOf(ctx), id); err != nil {
			return err
		}
		return t.do(t.pool.Release(t.now, id))
	})
}

func (s *service) RefuseClaim(ctx context.Context, req *pb.RefuseClaimRequest) (*pb.RefuseClaimResponse, error) {
	id := matchmaker.ClaimID(req.Id)
	return write(ctx, s, req, &pb.RefuseClaimResponse{}, func(t *turn) error {
		if err := t.checkParty(callerOf(ctx), id); err != nil {
			return err
		}
		return t.do(t.pool.Refuse(t.now, id))
	})
}
