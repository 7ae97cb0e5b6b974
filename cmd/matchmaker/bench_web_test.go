package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// openViews are twenty different pages, so that none can share the work of another.
var openViews = []string{
	"", "?span=24h", "resources", "resources?sort=-Memory&page=40", "resources?where=Free.GPUs>0&columns=Rack,Memory/Cpus",
	"resources?group=Rack", "resources?group=Zone,Model", "map", "map?by=Zone&colour=GPUs", "map?where=Row==7",
	"requests", "requests?where=Waiting", "requests?group=Submitter", "request?name=picky-1", "request?name=job-1",
	"resource?name=node-000001", "intents", "accounts", "history", "playground?request=job-1&resource=node-000001",
}

// fillFleet advertises 100,000 resources, 10,000 requests that run and 1,000 that match nothing.
func fillFleet(b *testing.B, c st.Client) {
	advertise := func(kind pb.Kind, count int, text func(i int) string) {
		ads := make([]*classad.Ad, count)
		for i := range ads {
			ads[i] = classad.MustParse(text(i))
		}
		for result, err := range c.AdvertiseAll(b.Context(), client.Terms{Kind: kind}, ads) {
			check(b, client.Err(st.Must(result, err)(b).Failure))
		}
	}
	advertise(st.Resource, 100_000, func(i int) string {
		return fmt.Sprintf(`[Name = "node-%06d"; Rack = "r%04d"; Row = %d; Zone = "z%d"; Model = "m%d"; PartitionableSlot = true;
			MachineResources = "Cpus Memory GPUs"; Cpus = 64; Memory = %d; GPUs = %d; Requirements = other.RequestCpus <= 64]`,
			i, i/40, i/1000, i%10, i%7, 65536<<(i%4), i%3*4)
	})
	advertise(st.Request, 10_000, func(i int) string { return fleetJob(fmt.Sprint("job-", i), i) })
	advertise(st.Request, 1000, func(i int) string {
		return fmt.Sprintf(`[Name = "picky-%d"; Owner = "user%d"; RequestCpus = 1; Requirements = other.Model == "m%d"]`, i, i%50, 7+i%5)
	})
	c.ClaimOf("job-9999")
}

func fleetJob(name string, i int) string {
	return fmt.Sprintf(`[Name = %q; Owner = "user%d"; RequestCpus = 16; RequestMemory = 8192; Requirements = other.Zone == "z%d"; Rank = other.Memory]`, name, i%50, i%10)
}

// get gives the body of a page to read.
func get(ctx context.Context, address string, read func(io.Reader)) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", address, resp.Status)
	}
	read(resp.Body)
	return nil
}

func sizeOf(b *testing.B, address string) (size int64) {
	check(b, get(b.Context(), address, func(body io.Reader) { size = st.Must(io.Copy(io.Discard, body))(b) }))
	return size
}

// openPages follows each of openViews as a browser does, until stop is called, and counts the updates.
func openPages(b *testing.B, site string, updates *atomic.Int64) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	countUpdates := func(body io.Reader) {
		events := bufio.NewScanner(body)
		for events.Buffer(nil, 1<<20); events.Scan(); {
			if strings.Contains(events.Text(), `"content":`) {
				updates.Add(1)
			}
		}
	}
	var streams errgroup.Group
	for _, view := range openViews {
		streams.Go(func() error { return get(ctx, site+"live?page="+url.QueryEscape("/ui/"+view), countUpdates) })
	}
	return func() {
		cancel()
		check(b, streams.Wait())
	}
}

// BenchmarkOpenPages measures the largest page of a large pool, with its style sheet and script. It then times
// a request from being sent to its claim arriving on a watch, with no page open and with twenty, turn and turn about.
func BenchmarkOpenPages(b *testing.B) {
	const turn = 8 * time.Second
	p := start(b, configure(b, b.TempDir(), "http: 127.0.0.1:0")...)
	c, site := p.dial(), "http://"+p.HTTP+"/ui/"
	fillFleet(b, c)
	var largest int64
	var loads timings
	for _, view := range openViews {
		var size int64
		loads.measure(func() { size = sizeOf(b, site+view) })
		b.Logf("%4d kB in %5d ms: /ui/%s", size/1000, loads[len(loads)-1].Milliseconds(), view)
		largest = max(largest, size)
	}
	for _, file := range []string{"page.css", "page.js", "icon.svg"} {
		largest += sizeOf(b, site+"static/"+file)
	}

	next, stop := iter.Pull2(c.Follow(b.Context(), &pb.WatchRequest{After: c.State().Revision, ClaimsOnly: true, Filter: &pb.Filter{Requests: []string{"timed"}}}))
	defer stop()
	timeClaims := func(claims *timings) {
		for start := time.Now(); time.Since(start) < turn; {
			var claim *pb.Claim
			claims.measure(func() {
				c.Put(st.Ads(st.Request, fleetJob("timed", len(*claims))))
				for claim == nil {
					resp, err, _ := next()
					for _, event := range st.Must(resp, err)(b).Events {
						claim = event.GetGranted()
					}
				}
			})
			st.Must(c.ReleaseClaim(b.Context(), &pb.ReleaseClaimRequest{Id: claim.Id}))(b)
		}
	}
	var alone, beside timings
	var updates atomic.Int64
	for b.Loop() {
		closePages := openPages(b, site, &updates)
		timeClaims(&beside)
		closePages()
		timeClaims(&alone)
	}
	mean := func(ts timings) (ms float64) {
		for _, t := range ts {
			ms += t.Seconds() * 1000 / float64(len(ts))
		}
		return ms
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(largest)/1000, "largest-kB")
	b.ReportMetric(loads.ms(1), "slowest-load-ms")
	b.ReportMetric(float64(updates.Load()), "updates")
	b.ReportMetric(alone.ms(0.5), "alone-median-ms")
	b.ReportMetric(beside.ms(0.5)/alone.ms(0.5), "median/alone")
	b.ReportMetric(mean(beside)/mean(alone), "mean/alone")
	b.ReportMetric(beside.ms(0.99)/alone.ms(0.99), "p99/alone")
}
