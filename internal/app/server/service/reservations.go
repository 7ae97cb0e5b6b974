package service

import (
	"context"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) ListReservations(_ context.Context, req *pb.ListReservationsRequest) (*pb.ListReservationsResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	var next uint64
	if req.PageToken != "" {
		if next, err = strconv.ParseUint(req.PageToken, 36, 32); err != nil {
			return nil, errPageToken
		}
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(view.Pool.Reservations(), func(r matchmaker.Reservation) bool {
		return req.Resource != "" && !slices.ContainsFunc(r.Claims, func(c matchmaker.Claim) bool { return c.Resource == req.Resource })
	})
	resp := &pb.ListReservationsResponse{Revision: message.Revision(view.Revision), Total: int32(len(selected))}
	for size := 0; next < uint64(len(selected)); next++ {
		if len(resp.Reservations) == pageSize || size >= wire.PageBytes {
			resp.NextPageToken = strconv.FormatUint(next, 36)
			break
		}
		listed := reservationMessage(selected[next])
		resp.Reservations, size = append(resp.Reservations, listed), size+proto.Size(listed)
	}
	return resp, nil
}

func reservationMessage(r matchmaker.Reservation) *pb.Reservation {
	out := &pb.Reservation{Request: r.Request, Start: message.Time(r.Start), ClaimCount: int32(len(r.Claims))}
	if r.Duration != 0 {
		out.Duration = durationpb.New(r.Duration)
	}
	for i, size := 0, 0; i < min(len(r.Claims), wire.MaxBatch) && size < wire.PageBytes; i++ {
		planned := message.Claim(&matchmaker.Claim{Request: r.Claims[i].Request, Resource: r.Claims[i].Resource, Amounts: r.Claims[i].Amounts})
		out.Claims, size = append(out.Claims, planned), size+proto.Size(planned)
	}
	return out
}
