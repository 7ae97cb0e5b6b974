package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	wiremessage "github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// askPool runs a question about the latest view on a worker, at the time that a request gives.
func (s *service) askPool(ctx context.Context, at *timestamppb.Timestamp, question func(*matchmaker.View, time.Time) error) (*pb.Revision, error) {
	now, err := s.parseNow(at)
	if err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	return message.Revision(view.Revision), invalidAsBadField(s.workers.Do(ctx, func() error { return question(view.Pool, now) }))
}

func invalidAsBadField(err error) error {
	if errors.Is(err, matchmaker.ErrInvalid) {
		return fault.BadField.Errorf("%v", err)
	}
	return err
}

func (s *service) GetCapacity(ctx context.Context, _ *pb.GetCapacityRequest) (*pb.GetCapacityResponse, error) {
	var capacity []matchmaker.Capacity
	revision, err := s.askPool(ctx, nil, func(pool *matchmaker.View, now time.Time) error {
		capacity = pool.Capacity(now)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &pb.GetCapacityResponse{Revision: revision, Capacity: wiremessage.EncodeCapacity(capacity)}, nil
}

func (s *service) ExplainQueue(ctx context.Context, req *pb.ExplainQueueRequest) (*pb.ExplainQueueResponse, error) {
	var summary matchmaker.QueueSummary
	revision, err := s.askPool(ctx, req.Now, func(pool *matchmaker.View, now time.Time) (err error) {
		summary, err = pool.ExplainQueue(ctx, now)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &pb.ExplainQueueResponse{Revision: revision, Summary: wiremessage.EncodeQueueSummary(summary)}, nil
}

func (s *service) ExplainIdle(ctx context.Context, req *pb.ExplainIdleRequest) (*pb.ExplainIdleResponse, error) {
	var summary matchmaker.IdleSummary
	revision, err := s.askPool(ctx, req.Now, func(pool *matchmaker.View, now time.Time) (err error) {
		summary, err = pool.ExplainIdle(ctx, now, req.Resource)
		return err
	})
	if errors.Is(err, matchmaker.ErrNotFound) {
		return nil, errNoSuchAd(state.ResourceID(req.Resource))
	} else if err != nil {
		return nil, err
	}
	resp := wiremessage.EncodeIdleSummary(summary)
	resp.Revision = revision
	return resp, nil
}

func (s *service) EstimateDemand(ctx context.Context, req *pb.EstimateDemandRequest) (*pb.EstimateDemandResponse, error) {
	if err := checkBatch("templates", len(req.Templates)); err != nil {
		return nil, err
	}
	templates := make([]*classad.Ad, len(req.Templates))
	for i, in := range req.Templates {
		var err error
		if templates[i], err = wire.DecodeAd(in); err != nil {
			return nil, fault.BadAd.InField(fmt.Sprintf("templates[%d]", i), "%v", err)
		}
	}
	var demand matchmaker.Demand
	revision, err := s.askPool(ctx, req.Now, func(pool *matchmaker.View, now time.Time) (err error) {
		demand, err = pool.EstimateDemand(ctx, now, templates, int(req.MaxMachines))
		return err
	})
	if err != nil {
		return nil, err
	}
	resp := wiremessage.EncodeDemand(demand)
	resp.Revision = revision
	return resp, nil
}
