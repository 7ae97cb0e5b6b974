package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
)

var (
	workload  = flag.String("workload", "", "a folder that bench/workload wrote")
	reference = flag.String("reference", "../../bench/reference/reference", "the program that runs HTCondor's library")
)

// workloadClock is the time at which the workloads' ads were advertised.
const workloadClock = 1783286400

func workloadFile(b *testing.B, name string) string {
	if *workload == "" || *binary == "" {
		b.Skip("run it with make bench-server")
	}
	return filepath.Join(*workload, name)
}

// readAsOfNow moves every time in the ads to the present, or their policies would
// find every slot past its end.
func readAsOfNow(b *testing.B, name string) (ads []*classad.Ad) {
	file := st.Must(os.Open(workloadFile(b, name)))(b)
	defer file.Close()
	shift := time.Now().Unix() - workloadClock
	for entry, err := range adfile.NewReader(file, name).All() {
		var moved []classad.Attribute
		for name, def := range st.Must(entry, err)(b).Ad.All() {
			v, _ := def.Constant()
			if t, _ := v.AsInt(); max(t-workloadClock, workloadClock-t) < 30*24*3600 {
				moved = append(moved, classad.Attr(name.String(), classad.Int(t+shift)))
			}
		}
		ads = append(ads, entry.Ad.With(moved...))
	}
	return ads
}

type timings []time.Duration

func (ts *timings) measure(f func()) {
	start := time.Now()
	f()
	*ts = append(*ts, time.Since(start))
}

// ms returns a quantile.
func (ts timings) ms(q float64) float64 {
	return slices.Sorted(slices.Values(ts))[int(q*float64(len(ts)-1))].Seconds() * 1000
}

// BenchmarkRequestToClaim times a request from being sent to its claim arriving on
// a watch. Its floor, an empty call and a synced commit, is timed turn and turn about.
func BenchmarkRequestToClaim(b *testing.B) {
	resources, requests := readAsOfNow(b, "resources.ads"), readAsOfNow(b, "requests.ads")
	p, ctx := start(b, configure(b, b.TempDir(), "")...), b.Context()
	c := p.dial()
	for result, err := range c.AdvertiseAll(ctx, client.Terms{Kind: st.Resource}, resources) {
		check(b, client.Err(st.Must(result, err)(b).Failure))
	}
	next, stop := iter.Pull2(c.Follow(ctx, &pb.WatchRequest{After: c.State().Revision, Filter: &pb.Filter{Requests: []string{"timed"}}}))
	defer stop()

	conn := st.Must(grpc.NewClient(p.GRPC, grpc.WithTransportCredentials(insecure.NewCredentials())))(b)
	defer conn.Close()
	log := st.Must(store.OpenBolt(b.TempDir()))(b)
	defer log.Close()
	head := store.Revision{Epoch: 1}
	check(b, log.Checkpoint(ctx, head, store.EncodeParts(&store.Record{})))

	var calls, commits, claims, afterTick timings
	random, tick, unmatched := rand.New(rand.NewPCG(1, 1)), int64(0), 0
	for b.Loop() {
		calls.measure(func() { st.Must(healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{}))(b) })
		head = head.Next()
		commits.measure(func() { check(b, log.Append(ctx, head, []byte{0})) })

		ad := requests[random.IntN(len(requests))].With(classad.Attr("Name", classad.String("timed")))
		var claim *pb.Claim
		var took timings
		took.measure(func() {
			at := c.Put(&pb.AdvertiseRequest{Kind: st.Request, Ads: []*pb.Ad{client.EncodeAd(ad)}})
			for seen := uint64(0); seen < at.Counter; {
				resp, err, _ := next()
				seen = st.Must(resp, err)(b).Revision.Counter
				for _, event := range resp.Events {
					claim = event.GetGranted()
				}
			}
		})
		switch now := time.Now().Unix() / 10; {
		case claim == nil:
			unmatched++
			st.Must(c.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Request, "timed")}))(b)
			continue
		case now != tick && tick != 0:
			tick, afterTick = now, append(afterTick, took...)
		default:
			tick, claims = now, append(claims, took...)
		}
		st.Must(c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: claim.Id}))(b)
	}
	if len(claims) < unmatched {
		b.Fatalf("%d requests of %d got no claim", unmatched, b.N)
	}
	floor := calls.ms(0.5) + commits.ms(0.5)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(calls.ms(0.5), "call-ms")
	b.ReportMetric(commits.ms(0.5), "commit-ms")
	b.ReportMetric(claims.ms(0.5), "median-ms")
	b.ReportMetric(claims.ms(0.99), "p99-ms")
	b.ReportMetric(claims.ms(0.5)/floor, "median/floor")
	b.ReportMetric(float64(unmatched)/float64(b.N), "unmatched")
	if len(afterTick) > 0 {
		b.ReportMetric(afterTick.ms(0.5), "first-of-tick-ms")
	}
}

// BenchmarkAdvertiseAndRestart times the whole of "negotiator advertise", then a
// restart after kill -9, and then HTCondor's library merely loading the same file.
func BenchmarkAdvertiseAndRestart(b *testing.B) {
	resources := workloadFile(b, "resources.ads")
	var advertise, restart, load timings
	for b.Loop() {
		dir := b.TempDir()
		args := configure(b, dir, "http: 127.0.0.1:0")
		p := start(b, args...)
		negotiator := exec.Command(filepath.Join(filepath.Dir(*binary), "negotiator"), "advertise", "--resources", resources, "--server", p.GRPC)
		advertise.measure(func() { st.Must(negotiator.Output())(b) })
		b.ReportMetric(p.metric("symmatch_store_bytes")/1e6, "store-MB")
		b.ReportMetric(p.metric("process_resident_memory_bytes")/1e6, "resident-MB")
		p.kill()
		restart.measure(func() { p = start(b, args...) })
		p.stop()

		request := filepath.Join(dir, "request.ads")
		check(b, os.WriteFile(request, []byte("Name = \"one\"\nRequirements = false\n"), 0o600))
		cmd := exec.Command(*reference, "match", "--now", fmt.Sprint(workloadClock), "--resources", resources, "--requests", request)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		check(b, cmd.Run())
		var stats struct {
			Seconds float64 `json:"load_seconds"`
		}
		check(b, json.Unmarshal([]byte(stderr.String()[max(strings.LastIndex(stderr.String(), "{"), 0):]), &stats))
		load = append(load, time.Duration(stats.Seconds*float64(time.Second)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(advertise.ms(0.5)/1000, "advertise-s")
	b.ReportMetric(restart.ms(0.5)/1000, "restart-s")
	b.ReportMetric(load.ms(0.5)/1000, "reference-load-s")
	b.ReportMetric(advertise.ms(0.5)/load.ms(0.5), "advertise/reference")
	b.ReportMetric(restart.ms(0.5)/advertise.ms(0.5), "restart/advertise")
}
