package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) ListHistory(_ context.Context, req *pb.ListHistoryRequest) (*pb.ListHistoryResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	if err := checkRequestAdFormat(req.RequestAdFormat); err != nil {
		return nil, err
	}
	if err := checkPeriod(req.Period); err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	resp, err := s.history.List(req, pageSize)
	if errors.Is(err, history.ErrPageToken) {
		return nil, errPageToken
	} else if err != nil {
		return nil, fault.NoHistory.Errorf("%v", err)
	}
	resp.Revision = message.Revision(view.Revision)
	return resp, nil
}

func (s *service) GetUsage(ctx context.Context, req *pb.GetUsageRequest) (*pb.GetUsageResponse, error) {
	if err := checkPeriod(req.Period); err != nil {
		return nil, err
	}
	var resp *pb.GetUsageResponse
	err := s.workers.Do(ctx, func() error {
		view, err := s.feed.View()
		if err != nil {
			return err
		}
		resp, err = s.history.Usage(ctx, req, view.Pool, view.Revision, s.config.Now())
		if err != nil && ctx.Err() == nil {
			return fault.NoHistory.Errorf("%v", err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func checkPeriod(p *pb.Period) error {
	for _, t := range []*timestamppb.Timestamp{p.GetFrom(), p.GetUntil()} {
		if t != nil && !t.IsValid() {
			return fault.BadField.InField("period", "%v", t.CheckValid())
		}
	}
	if p.GetFrom() != nil && p.GetUntil() != nil && p.Until.AsTime().Before(p.From.AsTime()) {
		return fault.BadField.InField("period", "it ends before it begins")
	}
	return nil
}

// The most that a claim's result may hold.
const (
	maxResultAttributes = 32
	maxResultBytes      = 4096
)

// parseResult returns a result as it is stored and shown, or nil if it says nothing.
func parseResult(in *pb.ClaimResult) (*pb.ClaimResult, error) {
	if in == nil {
		return nil, nil
	}
	if _, known := pb.ClaimResult_Outcome_name[int32(in.Outcome)]; !known {
		return nil, fault.BadField.InField("result.outcome", "%d is not an outcome", in.Outcome)
	}
	ad, err := wire.DecodeAd(in.Attributes)
	if err != nil {
		return nil, fault.BadAd.InField("result.attributes", "%v", err)
	}
	if size := len(ad.String()); ad.Len() > maxResultAttributes || size > maxResultBytes {
		return nil, fault.BadField.InField("result.attributes", "%d attributes of %d bytes, and a result may have %d of %d", ad.Len(), size, maxResultAttributes, maxResultBytes)
	}
	return &pb.ClaimResult{Outcome: in.Outcome, Attributes: wire.EncodeAd(ad, pb.AdFormat_AD_FORMAT_ATTRIBUTES)}, nil
}

// errNoSuchRequest says how a request left, if the history has that. Its entry is then a detail of the error.
func (s *service) errNoSuchRequest(pool *matchmaker.View, name string) error {
	found, err := s.history.List(&pb.ListHistoryRequest{Request: name, NewestFirst: true}, 1)
	if err != nil || len(found.Entries) == 0 || !found.Entries[0].Left {
		if _, ok := pool.Entry(state.ResourceID(name)); ok {
			return fault.NoSuchAd.Errorf("%q is a resource, and not a request; ask about it with --resource", name)
		}
		if _, _, ok := pool.Intent(name); ok {
			return fault.NoSuchAd.Errorf("%q is an intent, and not a request; 'negotiator intent status' says where it stands", name)
		}
		return errNoSuchAd(state.RequestID(name))
	}
	e := found.Entries[0]
	text := fmt.Sprintf("%s left the pool at %s: %s", name, e.Ended.AsTime().Format(time.RFC3339), wire.Word(e.Cause))
	if e.Claim == nil {
		text += ", while it had no claim."
	} else {
		text += fmt.Sprintf(", after %v on %s.", e.Ended.AsTime().Sub(e.Claim.Granted.AsTime()).Round(time.Second), e.Claim.Resource)
	}
	if outcome := wire.Word(e.Result.GetOutcome()); outcome != "" {
		text += " It " + outcome + "."
	}
	if attrs, err := wire.DecodeAd(e.Result.GetAttributes()); err == nil && attrs.Len() > 0 {
		text += " Its result is " + attrs.String() + "."
	}
	return fault.NoSuchAd.WithDetail(text, e)
}
