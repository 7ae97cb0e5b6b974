package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestARenewalBringsTheClaimsThatItAsksFor(t *testing.T) {
	s, ctx := st.Start(t, st.Config(t)), t.Context()
	s.Put(st.Ads(st.Resource, st.Plain("shared", "Shared = true")))
	s.Put(st.Ads(st.Request, st.Plain("a", ""), st.Plain("b", ""), st.Plain("c", "")))
	s.ClaimOf("c")
	ids := st.IDs(st.Resource, "shared")
	for want, req := range map[string]*pb.RenewRequest{
		"3 of 0": {Ids: ids},
		"0 of 3": {Ids: ids, OmitClaims: true},
		"2 of 3": {Ids: ids, ClaimsAfter: []uint64{s.ClaimOf("a").Id}},
	} {
		lease := st.Must(s.Renew(ctx, req))(t).Leases[0]
		if got := fmt.Sprint(len(lease.Claims), " of ", lease.GetClaimCount()); got != want {
			t.Errorf("%v: got %s, want %s", req, got, want)
		}
	}
	refused(t, errorOf(s.Renew(ctx, &pb.RenewRequest{Ids: ids, ClaimsAfter: []uint64{1, 2}})), "BAD_FIELD")
}

func TestNamesThatClaimsCopyAreLimited(t *testing.T) {
	s, ctx := st.Start(t, st.Config(t)), t.Context()
	s.Put(st.Ads(st.Request, st.Plain("job", "")))
	for attribute, kind := range map[string]pb.Kind{
		"Owner": st.Request, "AccountingGroup": st.Request, "ConcurrencyLimits": st.Request, "MachineResources": st.Resource,
	} {
		long := fmt.Sprintf(`%s = strcat(%q, "x")`, attribute, strings.Repeat("x", 512))
		longest := fmt.Sprintf(`%s = %q`, attribute, strings.Repeat("x", 512))
		results := st.Must(s.Advertise(ctx, st.Ads(kind, st.Plain("long", long), st.Plain("longest", longest))))(t).Results
		if f := results[0].Failure; f.GetReason() != "BAD_AD" || !strings.Contains(f.Message, attribute) || results[1].Failure != nil {
			t.Errorf("%s: got %.200v", attribute, results)
		}
		if kind == st.Request {
			refused(t, errorOf(s.Patch(ctx, &pb.PatchRequest{Id: st.IDs(kind, "job")[0], Set: st.Ads(kind, "["+long+"]").Ads[0]})), "BAD_AD")
		}
	}
}

func TestALargeHTTPRequestHasAReason(t *testing.T) {
	cfg := st.Config(t)
	cfg.HTTP = "127.0.0.1:0"
	s := st.Start(t, cfg)
	for _, c := range []struct {
		path, body string
		size       int
	}{
		{"advertise", `{"ads": [{"text": %q}]}`, 5 << 20},
		{"advertise", `{"ads": [{"text": %q}]}`, 16 << 20},
		{"watch", `{"filter": {"owners": [%q]}}`, 5 << 20},
	} {
		body := strings.NewReader(fmt.Sprintf(c.body, strings.Repeat("x", c.size)))
		req := st.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+s.HTTPAddr()+"/v1/"+c.path, body))(t)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		answer := st.Must(io.ReadAll(resp.Body))(t)
		_ = resp.Body.Close()
		if resp.StatusCode != http.StatusTooManyRequests || !json.Valid(answer) || !strings.Contains(string(answer), "REQUEST_TOO_LARGE") {
			t.Errorf("%d bytes to %s: got %s %.300s", c.size, c.path, resp.Status, answer)
		}
	}
}

func TestOnlyAWatchThatAsksGetsHeartbeats(t *testing.T) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s := b.Start(st.Config(t), nil)
		at := s.Put(st.Ads(st.Resource, st.Plain("node", "")))
		watch := func(every time.Duration) pb.MatchmakerService_WatchClient {
			return st.Must(s.Watch(t.Context(), &pb.WatchRequest{After: at, Heartbeat: durationpb.New(every)}))(t)
		}
		quiet, beating, start := watch(0), watch(7*time.Second), time.Now()
		st.Must(quiet.Recv())(t) // the progress with which every watch starts
		for beat := range 4 {
			part := st.Must(beating.Recv())(t)
			if len(part.Events) > 0 || part.Revision.Counter != at.Counter || time.Since(start) != time.Duration(beat)*7*time.Second {
				t.Errorf("after %v: %v", time.Since(start), part)
			}
		}
		s.Put(st.Ads(st.Resource, st.Plain("next", "")))
		if part := st.Must(quiet.Recv())(t); len(part.Events) != 1 {
			t.Errorf("the watch that did not ask got %v", part)
		}
		refused(t, errorOf(watch(time.Millisecond).Recv()), "BAD_FIELD")
	})
}
