package history

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	emptyPool = must(matchmaker.New(matchmaker.Config{})).View()
	roomy     = Bounds{MaxAge: 10_000 * time.Hour, MaxBytes: 1 << 30}
	present   = time.Now().Round(0)
)

func open(t testing.TB, bounds Bounds) *Log {
	l := must(Open(filepath.Join(t.TempDir(), "history.db"), bounds, slog.Default()))
	t.Cleanup(func() { _ = l.Close() })
	l.Resume(store.Revision{Epoch: 1}, store.Revision{Epoch: 1}, time.Time{})
	return l
}

// jobs returns a commit for each minute up to the present. Each ends a claim of up to a few hours.
func jobs(n int) []*store.Record {
	random := rand.New(rand.NewPCG(1, 1))
	records := make([]*store.Record, n)
	for i := range records {
		end := present.Add(time.Duration(i-n) * time.Minute)
		id := matchmaker.ID{Kind: matchmaker.Request, Name: fmt.Sprint("job", i)}
		claim := &matchmaker.Claim{
			ID: matchmaker.ClaimID(i + 1), Request: id.Name, Resource: fmt.Sprint("node", random.IntN(5)), Submitter: fmt.Sprint("user", random.IntN(3)),
			Amounts: []matchmaker.Amount{{Name: "GPUs", Quantity: float64(1 + random.IntN(8))}},
			Granted: end.Add(-time.Duration(math.Exp2(14*random.Float64()) * float64(time.Second))),
		}
		ad := classad.New(classad.Attr("Name", classad.String(id.Name)))
		records[i] = &store.Record{Revision: store.Revision{Epoch: 1, Counter: uint64(i + 1)}, Time: end, Changes: []store.Change{
			{What: matchmaker.Advertised{Entry: matchmaker.Entry{Advert: matchmaker.Advert{ID: id, Ad: ad}, Since: claim.Granted}}},
			{What: matchmaker.Ended{Claim: claim.ID, Cause: matchmaker.CauseDone, At: end}, Claim: claim},
			{What: matchmaker.Removed{ID: id, Cause: matchmaker.CauseDone, At: end}},
		}}
	}
	return records
}

func add(l *Log, records []*store.Record) *Log {
	for _, r := range records {
		l.Add(r, func() *matchmaker.View { return emptyPool })
	}
	l.Save()
	return l
}

func names(l *Log, req *pb.ListHistoryRequest, pageSize int) (all []string) {
	for first := true; first || req.PageToken != ""; first = false {
		page := must(l.List(req, pageSize))
		for _, e := range page.Entries {
			all = append(all, e.Request)
		}
		req.PageToken = page.NextPageToken
	}
	return all
}

func usage(l *Log, within period) []*pb.Usage {
	return must(l.Usage(context.Background(), &pb.GetUsageRequest{Period: within.message()}, emptyPool, store.Revision{}, present)).Usage
}

func TestQueriesAgreeWithAScan(t *testing.T) {
	records := jobs(1000)
	l := add(add(open(t, roomy), records[:600]), records) // the first 600 come twice
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		from := present.Add(-time.Duration(random.IntN(1100)) * time.Minute)
		within := period{from, from.Add(time.Duration(random.IntN(300)) * time.Minute)}
		req := &pb.ListHistoryRequest{
			Period: within.message(), NewestFirst: random.IntN(2) == 0,
			Resource: []string{"", "node1", "node"}[random.IntN(3)], Submitter: []string{"", "user2"}[random.IntN(2)],
		}
		var want []string
		hours := map[string]float64{}
		for _, r := range records {
			c := r.Changes[1].Claim
			if !r.Time.Before(within.From) && r.Time.Before(within.Until) && slices.Contains([]string{"", c.Resource}, req.Resource) && slices.Contains([]string{"", c.Submitter}, req.Submitter) {
				want = append(want, c.Request)
			}
			if held, ok := within.overlap(period{c.Granted, r.Time}); ok {
				hours[c.Submitter] += held.Until.Sub(held.From).Hours() * c.Amounts[0].Quantity
			}
		}
		if req.NewestFirst {
			slices.Reverse(want)
		}
		if got := names(l, req, 1+random.IntN(20)); !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", req, got, want)
		}
		got := usage(l, within)
		if len(got) != len(hours) || slices.ContainsFunc(got, func(u *pb.Usage) bool { return math.Abs(u.ResourceHours["GPUs"]-hours[u.Name]) > 1e-6 }) {
			t.Fatalf("%v: got %v, want %v", within, got, hours)
		}
	}
}

func TestTheOldestEntriesAreDropped(t *testing.T) {
	for _, bounds := range []Bounds{{MaxAge: 10 * time.Hour, MaxBytes: roomy.MaxBytes}, {MaxAge: roomy.MaxAge, MaxBytes: 1 << 20}} {
		l := add(open(t, bounds), jobs(4000))
		kept, size := names(l, &pb.ListHistoryRequest{}, 1000), must(os.Stat(l.db.Path())).Size()
		if len(kept) < 500 || len(kept) > min(3000, int(bounds.MaxAge/time.Minute)) || kept[len(kept)-1] != "job3999" || size > bounds.MaxBytes {
			t.Errorf("%v: kept %d entries in %d bytes", bounds, len(kept), size)
		}
		if page := must(l.List(&pb.ListHistoryRequest{Request: "job0"}, 1)); len(page.Entries) != 0 || len(page.Missing) != 1 {
			t.Errorf("%v: a dropped entry gives %v", bounds, page)
		}
	}
}

func TestAGapIsFilledFromPeersThatEachHaveAPart(t *testing.T) {
	records := jobs(100)
	l := add(add(open(t, roomy), records[:10]), records[90:])
	for _, missed := range [][2]int{{20, 40}, {50, 70}} {
		if len(l.gaps()) != 1 {
			t.Fatalf("the gaps are %v", l.gaps())
		}
		peer := add(add(open(t, roomy), records[:missed[0]]), records[missed[1]:])
		list := func(_ context.Context, req *pb.ListHistoryRequest) (*pb.ListHistoryResponse, error) {
			return peer.List(req, 7)
		}
		if err := l.fill(t.Context(), l.gaps()[0], list); err != nil {
			t.Fatal(err)
		}
	}
	if got := names(l, &pb.ListHistoryRequest{}, 1000); len(got) != len(records) || len(l.gaps()) != 0 {
		t.Errorf("%d entries, and the gaps %v", len(got), l.gaps())
	}
}

// BenchmarkTenTimesTheHistory times each query on 20,000 and on 200,000 entries in turn, and reports the ratio.
func BenchmarkTenTimesTheHistory(b *testing.B) {
	sizes := []int{20_000, 200_000}
	logs := []*Log{add(open(b, roomy), jobs(sizes[0])), add(open(b, roomy), jobs(sizes[1]))}
	for name, query := range map[string]func(l *Log, request string, hour period){
		"request": func(l *Log, request string, _ period) { names(l, &pb.ListHistoryRequest{Request: request}, 1000) },
		"hour":    func(l *Log, _ string, hour period) { names(l, &pb.ListHistoryRequest{Period: hour.message()}, 1000) },
		"usage":   func(l *Log, _ string, hour period) { usage(l, hour) },
	} {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, l := range logs {
					n := rand.IntN(sizes[i])
					from, start := present.Add(-time.Duration(n)*time.Minute), time.Now()
					query(l, fmt.Sprint("job", n), period{from, from.Add(time.Hour)})
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[1].Microseconds())/float64(b.N), "large-µs")
			b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "large/small")
		})
	}
}
