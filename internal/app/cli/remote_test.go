package cli_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestSyncWithdrawsMoreThanOneCallMayName(t *testing.T) {
	config := st.Config(t)
	config.Limits.MaxRequestBytes = 200
	s := st.Start(t, config)
	for i := range 8 {
		s.Put(st.Ads(st.Resource, st.Plain(fmt.Sprintf("%050d", i), "")))
	}
	got := transcript(t.Context(), "advertise --sync --force --resources "+os.DevNull+" --server "+s.Addr())
	if left := s.State().Resources; left != 0 {
		t.Errorf("%d resources are left after %q", left, got)
	}
}

// A falteringServer is lost in the middle of its first cycle.
type falteringServer struct {
	pb.UnimplementedMatchmakerServiceServer
	cycles atomic.Int32
}

func (s *falteringServer) Negotiate(_ *pb.NegotiateRequest, stream pb.MatchmakerService_NegotiateServer) error {
	err := stream.Send(&pb.NegotiateResponse{Outcomes: []*pb.Outcome{{Request: "job"}}})
	if s.cycles.Add(1) == 1 {
		return status.Error(codes.Unavailable, "lost")
	}
	return err
}

func (*falteringServer) ListAccounts(context.Context, *pb.ListAccountsRequest) (*pb.ListAccountsResponse, error) {
	return &pb.ListAccountsResponse{Tally: &pb.Tally{}}, nil
}

func TestNegotiateStartsOverIfTheServerIsLost(t *testing.T) {
	listener, server := st.Must(net.Listen("tcp", "127.0.0.1:0"))(t), grpc.NewServer()
	pb.RegisterMatchmakerServiceServer(server, &falteringServer{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	if got, want := transcript(t.Context(), "negotiate -o tsv --server "+listener.Addr().String()), "job\t-\n0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
