package service

import (
	"context"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) ListClaims(_ context.Context, req *pb.ListClaimsRequest) (*pb.ListClaimsResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	if err := checkRequestAdFormat(req.RequestAdFormat); err != nil {
		return nil, err
	}
	var after uint64
	if req.PageToken != "" {
		if after, err = strconv.ParseUint(req.PageToken, 36, 64); err != nil {
			return nil, errPageToken
		}
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	resp, size := &pb.ListClaimsResponse{Revision: message.Revision(view.Revision)}, 0
	for c := range state.NewFilter(req.Filter).WithMembers(view).Claims(view, matchmaker.ClaimID(after)) {
		if len(resp.Claims) == pageSize || size >= wire.PageBytes {
			resp.NextPageToken = strconv.FormatUint(resp.Claims[len(resp.Claims)-1].Id, 36)
			break
		}
		claim := message.ClaimWithAd(&c, view.Pool, req.RequestAdFormat)
		resp.Claims, size = append(resp.Claims, claim), size+proto.Size(claim)
	}
	return resp, nil
}

func checkRequestAdFormat(format pb.AdFormat) error {
	if checkFormat(format) != nil {
		return fault.BadField.InField("request_ad_format", "it is not one of the formats")
	}
	return nil
}

// checkParty fails unless the claim is live and the caller may act for one of its ads.
func checkParty(tx *state.Tx, caller *auth.Identity, id matchmaker.ClaimID) error {
	c, live := tx.Pool.Claim(id)
	if !live {
		return fault.NoSuchClaim.Errorf("%v has ended, or was never granted", id)
	}
	requestOwner, _ := tx.Owner(state.RequestID(c.Request))
	resourceOwner, _ := tx.Owner(state.ResourceID(c.Resource))
	if !caller.MayChange(requestOwner) && !caller.MayChange(resourceOwner) {
		return fault.NotOwner.Errorf("neither ad of %v belongs to %q", id, caller.Name)
	}
	return nil
}

func (s *service) AcceptClaim(ctx context.Context, req *pb.AcceptClaimRequest) (*pb.AcceptClaimResponse, error) {
	id := matchmaker.ClaimID(req.Id)
	return write(ctx, s, req, &pb.AcceptClaimResponse{}, func(tx *state.Tx) error {
		if err := checkParty(tx, auth.Caller(ctx), id); err != nil {
			return err
		}
		claim, _ := tx.Pool.Claim(id)
		if err := checkOwner(tx, auth.Caller(ctx), state.ResourceID(claim.Resource)); err != nil {
			return err
		}
		return tx.Do(tx.Pool.Accept(id))
	})
}

func (s *service) ReleaseClaim(ctx context.Context, req *pb.ReleaseClaimRequest) (*pb.ReleaseClaimResponse, error) {
	id := matchmaker.ClaimID(req.Id)
	result, err := parseResult(req.Result)
	if err != nil {
		return nil, err
	}
	return write(ctx, s, req, &pb.ReleaseClaimResponse{}, func(tx *state.Tx) error {
		if err := checkParty(tx, auth.Caller(ctx), id); err != nil {
			return err
		}
		return tx.EndClaim(id, result, tx.Pool.Release)
	})
}

func (s *service) RefuseClaim(ctx context.Context, req *pb.RefuseClaimRequest) (*pb.RefuseClaimResponse, error) {
	id := matchmaker.ClaimID(req.Id)
	result, err := parseResult(req.Result)
	if err != nil {
		return nil, err
	}
	return write(ctx, s, req, &pb.RefuseClaimResponse{}, func(tx *state.Tx) error {
		if err := checkParty(tx, auth.Caller(ctx), id); err != nil {
			return err
		}
		return tx.EndClaim(id, result, tx.Pool.Refuse)
	})
}
