package web

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{number(0), "0"}, {number(0.25), "0.25"}, {number(0.001), "0.001"}, {number(999.999), "1,000"}, {number(-12345), "-12,345"},
		{number(12_345_678), "12.3M"}, {number(1e300), "1e+300"}, {counted(2, "match"), "2 matches"},
		{percent(0.001, 100), "1%"}, {percent(99.999, 100), "99%"}, {percent(1, 0), "0%"},
		{span(90 * time.Minute), "1\u00a0h\u00a030\u00a0min"}, {span(-72 * time.Hour), "3\u00a0days"},
		{visible("a\n\u202e\xffé\"", 10), `a\n\u202e\xffé"`}, {visible("ééé", 2), "éé…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestEachShortageThatStrandsCapacityNeedsAttention(t *testing.T) {
	all := concerns(&pb.StatusResponse{Leader: "here"}, nil, []*pb.IdleCause{
		{Kind: pb.IdleCause_KIND_STRANDED, Subject: "Cpus", Count: 5}, {Kind: pb.IdleCause_KIND_STRANDED, Subject: "Memory", Count: 3},
	})
	if len(all) != 2 || all[1].Text != "3 resources with stranded capacity" {
		t.Errorf("got %v", all)
	}
}

// An edit that goes from the editor into an address, and back, gives the same ad.
func TestDraftSurvivesItsAddress(t *testing.T) {
	names := []string{"a", "B", "with space", "it's", "true", "x;y]", "é\n"}
	definitions := []string{`1`, `1.0`, `"A"`, `"a"`, `"\"]; x = \\ \n\377 &=#"`, `other.a ?: {1, [b = 2]}`, `0.1 + 1e-300`, `undefined`}
	random := rand.New(rand.NewPCG(1, 1))
	randomAd := func() *classad.Ad {
		var attrs []classad.Attribute
		for _, i := range random.Perm(len(names))[:random.IntN(len(names))] {
			attrs = append(attrs, classad.Def(names[i], classad.MustParseExpr(definitions[random.IntN(len(definitions))])))
		}
		return classad.New(attrs...)
	}
	for range 500 {
		original, edited := randomAd(), randomAd()
		d := &draft{original: original, ad: original}
		d.edit(url.Values{"ad": {client.EncodeAd(edited).Text}})
		address, err := url.Parse(link("request", d.parameters()...))
		if err != nil || d.Problem != nil {
			t.Fatal(err, d.Problem)
		}
		if back, err := readDraft(address.Query(), "", original); err != nil || !back.ad.Equal(edited) {
			t.Fatalf("%s, edited to %s, has the address %s: %v", original, edited, address, err)
		}
	}
}

func TestTrendKeepsADay(t *testing.T) {
	var tr trend
	start, capacity := time.Unix(1_800_000_000, 0), []*pb.Capacity{{Name: "Cpus", Total: 4, InUse: 1}}
	for at := start; at.Sub(start) < 30*time.Hour; at = at.Add(20 * time.Second) {
		tr.add(sample{at, capacity})
	}
	lines := tr.lines(capacity, keepSome)
	points := lines.Series[0].Points
	if len(tr.samples) > 1500 || len(points) < mostPoints-1 || len(points) > mostPoints+1 || points[0].Y != 25 || lines.Over.Until.Sub(lines.Over.From) < keepSome-time.Minute {
		t.Errorf("%d samples give %d points over %v", len(tr.samples), len(points), lines.Over)
	}
}

// slowHistory takes a second to list the history of the request "slow", and a millisecond for any other.
type slowHistory struct {
	pb.OperatorServiceClient
	slowCalls, quickCalls atomic.Int64
}

func (h *slowHistory) ListHistory(_ context.Context, req *pb.ListHistoryRequest, _ ...grpc.CallOption) (*pb.ListHistoryResponse, error) {
	if req.Request == "slow" {
		h.slowCalls.Add(1)
		time.Sleep(time.Second)
	} else {
		h.quickCalls.Add(1)
		time.Sleep(time.Millisecond)
	}
	return &pb.ListHistoryResponse{}, nil
}

func TestOpenPagesShareABudget(t *testing.T) {
	const seconds = 3200
	for name, c := range map[string]struct {
		query                    func(page int) url.Values
		mostSlow, leastQuickRuns int64
	}{
		"the same view": {func(int) url.Values { return url.Values{"request": {"slow"}} }, seconds/(restFactor+1) + 1, 0},
		"twenty views":  {func(i int) url.Values { return url.Values{"request": {"slow"}, "submitter": {strconv.Itoa(i)}} }, seconds/(restFactor+1) + 20, 0},
		"a cheap view beside a costly one": {
			func(i int) url.Values { return url.Values{"request": {[]string{"slow", "quick"}[i%2]}} }, seconds/(restFactor+1) + 1, seconds / 3,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			api := &slowHistory{}
			site := New(Options{API: API{OperatorServiceClient: api}, Log: slog.Default()})
			var pages sync.WaitGroup
			for i := range 20 {
				pages.Go(func() {
					for counter := range uint64(seconds) { // the pool changes all the time
						status := &pb.StatusResponse{Revision: &pb.Revision{Counter: counter}}
						site.shared.forStream(&visit{site: site, api: site.options.API, ctx: t.Context(), status: status, query: c.query(i)}, "history")
						time.Sleep(beat)
					}
				})
			}
			pages.Wait()
			time.Sleep(time.Minute)
			if slow, quick := api.slowCalls.Load(), api.quickCalls.Load(); slow > c.mostSlow || slow < c.mostSlow/3 || quick < c.leastQuickRuns {
				t.Errorf("%s: %d slow and %d quick renderings in %d s", name, slow, quick, seconds)
			}
		})
	}
}
