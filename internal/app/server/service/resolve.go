package service

import (
	"context"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Resolve(ctx context.Context, req *pb.ResolveRequest) (*pb.ResolveResponse, error) {
	now, err := s.parseNow(req.Now)
	if err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	b, err := blueprint.New("", auth.Caller(ctx).Name, req.Gang, view.Library, nil)
	if err != nil {
		return nil, err
	}
	// A search keeps its worker until it ends.
	if most := matchmaker.DefaultBudget + matchmaker.BudgetPerMember*len(b.Gang().Members()); req.Budget < 0 || req.Budget > int64(most) {
		return nil, fault.BadField.InField("budget", "a server searches this gang for at most %d steps", most)
	}
	warnings, err := b.Warnings(view.Pool, req.Gang.GetStrict())
	if err != nil {
		return nil, err
	}
	resp := &pb.ResolveResponse{Revision: message.Revision(view.Revision), Warnings: warnings}
	err = s.workers.Do(ctx, func() error {
		found, err := view.Pool.Resolve(ctx, now, b.Gang(), matchmaker.Search{Budget: int(req.Budget)})
		if err == nil {
			resp.Report = message.Report(b.Report(found, view.Pool))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}
