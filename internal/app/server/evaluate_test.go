package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func TestEvaluate(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Config(t))
	req := &pb.EvaluateRequest{
		Expression: "Requirements", Side: st.Resource,
		Request:  &pb.Ad{Text: `[Hours = 2; Requirements = true; Rank = 3]`},
		Resource: &pb.Ad{Text: `[Requirements = Hours <= (Most ?: 4)]`},
	}
	resp := st.Must(s.Evaluate(t.Context(), req))(t)
	var steps []string
	for _, step := range resp.Steps {
		steps = append(steps, fmt.Sprint(step.Depth, " ", wire.Word(step.Side), ".", step.Name, " ", step.Value))
	}
	want := []string{"0 resource.Requirements true", "1 request.Hours 2", "1 .Most undefined"}
	if !slices.Equal(steps, want) || resp.Value != "true" || resp.Type != "boolean" || !resp.Matches || resp.RequestRank != 3 || resp.MoreSteps {
		t.Errorf("got %q in %v", steps, resp)
	}

	req.Expression = strings.Repeat("Hours + ", 2000) + "0"
	if resp := st.Must(s.Evaluate(t.Context(), req))(t); resp.Value != "4000" || len(resp.Steps) != wire.MaxBatch || !resp.MoreSteps {
		t.Errorf("a long trace gives %s in %d steps", resp.Value, len(resp.Steps))
	}
	for _, bad := range []*pb.EvaluateRequest{{}, {Expression: "1", Side: 7}, {Expression: "1", Resource: &pb.Ad{Text: "["}}} {
		if _, err := s.Evaluate(t.Context(), bad); status.Code(err) != codes.InvalidArgument {
			t.Errorf("%v gives %v", bad, err)
		}
	}
	_, err := s.Evaluate(t.Context(), &pb.EvaluateRequest{Expression: "Hours = 2"})
	if !slices.ContainsFunc(status.Convert(err).Details(), func(detail any) bool {
		at, ok := detail.(*pb.SyntaxError)
		return ok && at.Field == "expression" && at.Column == 7
	}) {
		t.Errorf("the details of %v do not say where the mistake is", err)
	}
}

func TestListReservations(t *testing.T) {
	t.Parallel()
	cfg := st.Config(t)
	cfg.Policy.Duration, cfg.Policy.Backfill.Reservations = classad.MustParseExpr("Runtime"), 5
	cfg.StoppedAt = time.Date(2020, 3, 1, 9, 0, 0, 0, time.UTC)
	s := st.Start(t, cfg)
	s.Put(st.Ads(st.Resource, st.Plain("alder", "")))
	for _, name := range []string{"running", "second", "third"} {
		s.Put(st.Ads(st.Request, st.Plain(name, "Runtime = 3600")))
	}
	var listed []string
	for req := (&pb.ListReservationsRequest{Resource: "alder", PageSize: 1}); ; {
		resp := st.Must(s.ListReservations(t.Context(), req))(t)
		for _, r := range resp.Reservations {
			listed = append(listed, fmt.Sprint(r.Request, " ", r.Start.AsTime().Format("15:04 "), r.Duration.AsDuration(), " ", r.Claims[0].Resource, " ", resp.Total))
		}
		if req.PageToken = resp.NextPageToken; req.PageToken == "" {
			break
		}
	}
	if want := []string{"second 10:00 1h0m0s alder 2", "third 11:00 1h0m0s alder 2"}; !slices.Equal(listed, want) {
		t.Errorf("got %q, want %q", listed, want)
	}
	if resp := st.Must(s.ListReservations(t.Context(), &pb.ListReservationsRequest{Resource: "birch"}))(t); resp.Total != 0 {
		t.Errorf("another resource has %v", resp)
	}
}
