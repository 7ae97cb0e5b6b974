package service

import (
	"cmp"
	"context"

	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Status(ctx context.Context, _ *pb.StatusRequest) (*pb.StatusResponse, error) {
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	caller := auth.Caller(ctx)
	return &pb.StatusResponse{
		Leader: s.leader(), Version: s.version, Started: message.Time(s.started), Manual: s.config.Manual,
		Identity: caller.Name, Role: pb.Role(caller.Role),
		Revision: message.Revision(view.Revision), StoreBytes: s.store.Size(),
		StoreError: status.Convert(cmp.Or(s.keeper.Failure(), s.store.Room())).Message(),
		Resources:  int32(view.Pool.EntryCount(matchmaker.Resource)), Requests: int32(view.Pool.EntryCount(matchmaker.Request)),
		Claims: int32(view.Pool.ClaimCount()),
	}, nil
}
