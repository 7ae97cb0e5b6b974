package server_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func refused(t *testing.T, err error, reason string) {
	t.Helper()
	if wire.Reason(err) != reason {
		t.Errorf("got %v, want the reason %s", err, reason)
	}
}

func withTTL(req *pb.AdvertiseRequest, ttl time.Duration) *pb.AdvertiseRequest {
	req.Ttl = durationpb.New(ttl)
	return req
}

func negotiate(t *testing.T, s *st.Running) (outcomes []string) {
	stream := st.Must(s.Negotiate(t.Context(), &pb.NegotiateRequest{}))(t)
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return outcomes
		}
		for _, o := range st.Must(part, err)(t).Outcomes {
			outcomes = append(outcomes, o.Request+": "+cmp.Or(o.Claim.GetResource(), wire.Word(o.Reason.GetKind())))
		}
	}
}

func TestEachAdOfABatchHasItsOwnResult(t *testing.T) {
	s := st.Start(t, st.Config(t))
	resp := st.Must(s.Advertise(t.Context(), st.Ads(st.Request,
		st.Plain("good", ""), `[Name = "x"; A = (]`, `[A = 1]`, `[Name = "\377"]`, st.Plain(strings.Repeat("n", 513), ""),
		st.Plain("sly", `Owner = strcat("b", "ob")`), "ClusterId = 7\nProcId = 1\n")))(t)
	for i, want := range []string{"", "1:19:", "needs a Name", "not UTF-8", "512 bytes", "string literal", ""} {
		if got := resp.Results[i].Failure; (got == nil) != (want == "") || !strings.Contains(got.GetMessage(), want) {
			t.Errorf("ad %d: got %v, want %q", i, got, want)
		}
	}
	same(t, "requests", s.Names(st.Request), "7.1", "good")
}

func TestBadFieldsAreNamed(t *testing.T) {
	s, ctx := st.Start(t, st.Config(t)), t.Context()
	id := st.IDs(st.Request, "a")[0]
	for field, err := range map[string]error{
		"kind":          errorOf(s.Advertise(ctx, &pb.AdvertiseRequest{})),
		"ttl":           errorOf(s.Advertise(ctx, withTTL(st.Ads(st.Request), -1))),
		"ads":           errorOf(s.Advertise(ctx, st.Ads(st.Request, make([]string, 1001)...))),
		"accept_within": errorOf(s.Advertise(ctx, &pb.AdvertiseRequest{Kind: st.Request, AcceptWithin: durationpb.New(1)})),
		"id.kind":       errorOf(s.Patch(ctx, &pb.PatchRequest{})),
		"set":           errorOf(s.Patch(ctx, &pb.PatchRequest{Id: id, Set: &pb.Ad{Text: "["}})),
		"unset":         errorOf(s.Patch(ctx, &pb.PatchRequest{Id: id, Set: &pb.Ad{Text: "[A = 1]"}, Unset: []string{"a"}})),
		"ids[1].name":   errorOf(s.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Request, "a", "")})),
		"constraint":    errorOf(s.Query(ctx, &pb.QueryRequest{Kind: st.Request, Constraint: "1 +"})),
		"page_token":    errorOf(s.Query(ctx, &pb.QueryRequest{Kind: st.Request, PageToken: "?"})),
		"format":        errorOf(s.Query(ctx, &pb.QueryRequest{Kind: st.Request, Format: 99})),
		"page_size":     errorOf(s.ListClaims(ctx, &pb.ListClaimsRequest{PageSize: -1})),
		"limit":         errorOf(s.Match(ctx, &pb.MatchRequest{Limit: -1})),
	} {
		var named string
		for _, detail := range status.Convert(err).Details() {
			if bad, ok := detail.(*errdetails.BadRequest); ok {
				named = bad.FieldViolations[0].Field
			}
		}
		if status.Code(err) != codes.InvalidArgument || named != field {
			t.Errorf("%s: got %v, which names %q", field, err, named)
		}
	}
}

func TestTheLifeOfAClaim(t *testing.T) {
	s, ctx := st.Start(t, st.Config(t)), t.Context()
	s.Put(st.Ads(st.Resource, st.Plain("big", "Memory = 8"), st.Plain("small", "Memory = 1")))
	s.Put(st.Ads(st.Request, st.Plain("job", "Rank = other.Memory")))
	first := s.ClaimOf("job")

	st.Must(s.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: first.Id}))(t)
	second := s.ClaimOf("job")
	same(t, "resources", []string{first.Resource, second.Resource}, "big", "small")
	refused(t, errorOf(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: first.Id})), "NO_SUCH_CLAIM")

	st.Must(s.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Resource, "small")}))(t)
	same(t, "after a refusal", negotiate(t, s), "job: backing off")
	st.Must(s.Cordon(ctx, &pb.CordonRequest{Resource: "big"}))(t)
	st.Must(s.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, "big")[0], Set: &pb.Ad{Text: "[Disk = 1]"}, Unset: []string{"memory"}}))(t)
	same(t, "when cordoned", negotiate(t, s), "job: busy")
	st.Must(s.Cordon(ctx, &pb.CordonRequest{Resource: "big", Undo: true}))(t)
	third := s.ClaimOf("job")
	if first.Id >= second.Id || second.Id >= third.Id {
		t.Errorf("the ids are %d, %d, %d", first.Id, second.Id, third.Id)
	}

	st.Must(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: third.Id}))(t)
	same(t, "requests", s.Names(st.Request))
	if ad := s.Entries(st.Resource)[0].Ad.Text; strings.Contains(ad, "Memory") || !strings.Contains(ad, "Disk") {
		t.Errorf("the patched ad is %s", ad)
	}
	refused(t, errorOf(s.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, "big")[0], Unset: []string{"Name"}})), "BAD_AD")
}

func TestSilenceCountsAsRefusal(t *testing.T) {
	s := st.Start(t, st.Config(t))
	for name, within := range map[string]time.Duration{"deaf": 20 * time.Millisecond, "keen": time.Hour} {
		req := st.Ads(st.Resource, st.Plain(name, ""))
		req.AcceptWithin = durationpb.New(within)
		s.Put(req)
	}
	s.Put(st.Ads(st.Request, st.Plain("job", "")))
	st.Eventually(t, "the claim has moved", func() bool { return s.ClaimOf("job").Resource == "keen" })
	offered := s.ClaimOf("job")
	st.Must(s.AcceptClaim(t.Context(), &pb.AcceptClaimRequest{Id: offered.Id}))(t)
	if accepted := s.ClaimOf("job"); offered.AcceptBy == nil || accepted.AcceptBy != nil {
		t.Errorf("offered %v, accepted %v", offered, accepted)
	}
}

func TestRenewTellsWhyAnAdLeft(t *testing.T) {
	config, ctx := st.Config(t), t.Context()
	s := st.Start(t, config)
	s.Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
	s.Put(withTTL(st.Ads(st.Request, st.Plain("expired", "")), time.Millisecond))
	s.Put(withTTL(st.Ads(st.Request, st.Plain("live", ""), st.Plain("done", ""), st.Plain("withdrawn", "")), time.Hour))
	st.Must(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: s.ClaimOf("done").Id}))(t)
	st.Must(s.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Request, "withdrawn")}))(t)
	st.Eventually(t, "the lease has run out", func() bool { return s.State().Requests == 1 })
	s.Stop()

	var got []string
	renew := &pb.RenewRequest{Ids: st.IDs(st.Request, "live", "done", "withdrawn", "expired", "never")}
	for _, l := range st.Must(st.Start(t, config).Renew(ctx, renew))(t).Leases {
		got = append(got, fmt.Sprint(codes.Code(l.Failure.GetCode()), l.Cause, len(l.Claims)))
	}
	same(t, "leases", got, "OK CAUSE_UNSPECIFIED 1", "NotFound CAUSE_DONE 0", "NotFound CAUSE_WITHDRAWN 0",
		"NotFound CAUSE_EXPIRED 0", "NotFound CAUSE_UNSPECIFIED 0")
}

func TestARetryDoesNotBringBackARequestThatHasRun(t *testing.T) {
	config, ctx := st.Config(t), t.Context()
	config.Store.History = 1 // so that the operations come back from a snapshot
	s := st.Start(t, config)
	s.Put(st.Ads(st.Resource, st.Plain("node", "")))
	submit := st.Ads(st.Request, st.Plain("job", ""))
	submit.OperationId = "submit"
	first := s.Put(submit)
	release := &pb.ReleaseClaimRequest{OperationId: "release", Id: s.ClaimOf("job").Id}
	st.Must(s.ReleaseClaim(ctx, release))(t)

	for range 2 {
		if again := s.Put(submit); again.Counter != first.Counter {
			t.Errorf("the retry is answered with %v, not %v", again, first)
		}
		st.Must(s.ReleaseClaim(ctx, release))(t)
		same(t, "requests", s.Names(st.Request))
		refused(t, errorOf(s.RefuseClaim(ctx, &pb.RefuseClaimRequest{OperationId: "release", Id: release.Id})), "OPERATION_ID_REUSED")
		trimHistory(t, s, first)
		s.Stop()
		s = st.Start(t, config)
	}
}

func TestManualServerGrantsOnlyWhenAsked(t *testing.T) {
	config := st.Config(t)
	config.Manual, config.Order = true, "input"
	s := st.Start(t, config)
	s.Put(st.Ads(st.Resource, st.Plain("node", "")))
	s.Put(st.Ads(st.Request, st.Plain("b", ""), st.Plain("a", ""), st.Plain("c", "Requirements = false"), st.Plain("d", "JobStatus = 2")))
	same(t, "claims", s.Claims())
	bare := st.Must(st.Must(s.Negotiate(t.Context(), &pb.NegotiateRequest{OmitReasons: true}))(t).Recv())(t).Outcomes
	if bare[0].Claim == nil || slices.ContainsFunc(bare, func(o *pb.Outcome) bool { return o.Reason != nil }) {
		t.Errorf("without reasons: %v", bare)
	}
	same(t, "outcomes", negotiate(t, s), "b: node", "a: busy", "c: no match", "d: not idle")
}

func TestASuggestionIsAPatch(t *testing.T) {
	s, ctx := st.Start(t, st.Config(t)), t.Context()
	s.Put(st.Ads(st.Resource, st.Plain("node", "Memory = 4")))
	s.Put(st.Ads(st.Request, st.Plain("job", "RequestMemory = 8; Requirements = other.Memory >= RequestMemory")))
	why := st.Must(s.Explain(ctx, &pb.ExplainRequest{Request: "job"}))(t).Explanation
	st.Must(s.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Request, "job")[0], Set: why.Suggestions[0].Set}))(t)
	s.ClaimOf("job")
}

func TestOutcomesComeInTheOrderOfArrival(t *testing.T) {
	s := st.Start(t, st.Config(t))
	same(t, "outcomes", negotiate(t, s))
	s.Put(st.Ads(st.Request, st.Plain("z", ""), st.Plain("a", "")))
	s.Put(st.Ads(st.Request, st.Plain("m", ""), st.Plain("z", "Changed = true")))
	same(t, "outcomes", negotiate(t, s), "z: no match", "a: no match", "m: no match")
}

func TestMatchingFollowsTheClock(t *testing.T) {
	t.Parallel()
	config := st.Config(t)
	config.Tick = time.Second
	s, opens := st.Start(t, config), time.Now().Unix()+2
	s.Put(st.Ads(st.Resource, st.Plain("node", fmt.Sprintf("Requirements = time() >= %d", opens))))
	s.Put(st.Ads(st.Request, st.Plain("job", "")))
	if granted := s.ClaimOf("job").Granted; granted.Seconds < opens {
		t.Errorf("granted at %d, before %d", granted.Seconds, opens)
	}
}

func TestMatchIsADryRun(t *testing.T) {
	s := st.Start(t, st.Config(t))
	s.Put(st.Ads(st.Resource, st.Plain("a", "Memory = 1; Rank = 7"), st.Plain("b", "Memory = 8"), st.Plain("c", "Memory = 4; Requirements = time() == 1234567")))
	s.Put(st.Ads(st.Request, st.Plain("job", "")))
	resp := st.Must(s.Match(t.Context(), &pb.MatchRequest{
		Ads:      []*pb.Ad{{Text: "[Requirements = true; Rank = other.Memory]"}, {Text: "["}},
		Requests: []string{"job", "missing"}, Limit: 2, Now: timestamppb.New(time.Unix(1234567, 0)),
	}))(t)
	var got []string
	for _, m := range resp.Results {
		line := fmt.Sprint(m.Failure.GetReason(), m.Count)
		for _, c := range m.Candidates {
			line += fmt.Sprintf(" %s:%v:%v:%v", c.Resource, c.RequestRank, c.ResourceRank, c.Free)
		}
		got = append(got, line)
	}
	same(t, "matches", got, "3 b:8:0:true c:4:0:true", "BAD_AD0", "3 a:0:7:false b:0:0:true", "NO_SUCH_AD0")
}

func TestPagesHoldEachAdOnceAndFitInAMessage(t *testing.T) {
	s, ctx := st.Start(t, st.Config(t)), t.Context()
	var want []string
	for i := range 12 {
		want = append(want, fmt.Sprintf("n%02d", i))
		s.Put(st.Ads(st.Resource, st.Plain(want[i], fmt.Sprintf(`N = %d; Twice = 2 * N; Bulk = "%s"`, i, strings.Repeat("x", 900_000)))))
		s.Put(st.Ads(st.Request, st.Plain(want[i], "")))
	}
	strict := st.Dial(t, s.Addr(), client.Options{Dial: []grpc.DialOption{grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(4 << 20))}})
	same(t, "names", strict.Names(st.Resource), want...)
	if _, events := follow(t, strict, &pb.WatchRequest{Format: pb.AdFormat_AD_FORMAT_TEXT})(); len(events) != 36 {
		t.Errorf("the snapshot has %d events", len(events))
	}

	var got []int64
	query := &pb.QueryRequest{Kind: st.Resource, Constraint: "N % 3 == 0", Projection: []string{"twice"}, Evaluate: true, PageSize: 3}
	for entry, err := range s.QueryAll(ctx, query) {
		for _, v := range st.Must(entry, err)(t).Ad.Attributes {
			got = append(got, v.GetInt())
		}
	}
	same(t, "values", got, 0, 6, 12, 18)

	first := st.Must(s.ListClaims(ctx, &pb.ListClaimsRequest{PageSize: 7}))(t)
	second := st.Must(s.ListClaims(ctx, &pb.ListClaimsRequest{PageToken: first.NextPageToken}))(t)
	if len(first.Claims) != 7 || len(second.Claims) != 5 || second.Claims[0].Id != 8 || second.NextPageToken != "" {
		t.Errorf("the pages of claims are %v and %v", first, second)
	}
}

func TestALongCycleYields(t *testing.T) {
	config := st.Config(t)
	config.Manual = true
	s := st.Start(t, config)
	s.Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
	const requests = 20_000
	for batch := range requests / 1000 {
		req := st.Ads(st.Request)
		for i := range 1000 {
			req.Ads = append(req.Ads, &pb.Ad{Text: st.Plain(fmt.Sprint(batch, ".", i), "")})
		}
		s.Put(req)
	}
	st.Must(s.Negotiate(t.Context(), &pb.NegotiateRequest{}))(t)
	answered := 0
	for claims := int32(0); claims < requests; claims = s.State().Claims {
		if claims > 0 {
			answered++
		}
	}
	if answered == 0 {
		t.Error("no call was answered during the cycle")
	}
}
