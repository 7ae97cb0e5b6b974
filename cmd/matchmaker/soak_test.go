package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

var soak = flag.Duration("soak", 0, "how long TestChurnLevelsOff runs")

// metric reads one series from a server that has HTTP and no TLS.
func (p *process) metric(series string) float64 {
	p.t.Helper()
	resp, err := http.Get("http://" + p.HTTP + "/metrics")
	check(p.t, err)
	defer resp.Body.Close()
	_, rest, _ := strings.Cut(string(st.Must(io.ReadAll(resp.Body))(p.t)), "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return st.Must(strconv.ParseFloat(value, 64))(p.t)
}

// churn is one round. No name of an ad or of an attribute, and no expression, is
// in any other round. Its resources expire, and its requests end in every way.
func churn(t *testing.T, c st.Client, round int) {
	resources, requests := st.Ads(st.Resource), st.Ads(st.Request)
	resources.Ttl, requests.Ttl = durationpb.New(10*time.Second), durationpb.New(10*time.Second)
	for i := range 5 {
		n := 5*round + i
		resources.Ads = append(resources.Ads, &pb.Ad{Text: fmt.Sprintf(`[Name = "node%d"; PartitionableSlot = true; Cpus = 4; Memory = %[1]d; Disk = 9;
			Has%[1]d = "feature%[1]d"; Requirements = other.Bans%[1]d =!= true && other.RequestCpus <= %[1]d + 4 && time() > %[1]d]`, n)})
		requests.Ads = append(requests.Ads, &pb.Ad{Text: fmt.Sprintf(`[Name = "job%d"; Owner = "user%d"; RequestCpus = 2; Rank = other.Memory %% (%[1]d + 1);
			Requirements = regexp("^feature%[1]d$", other.Has%[1]d) && %[3]v]`, n, n%20, i > 0)})
	}
	c.Put(resources)
	c.Put(requests)
	name := func(i int) string { return fmt.Sprint("job", 5*round+i) }
	ctx := t.Context()
	st.Must(c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: c.ClaimOf(name(1)).Id}))(t)
	st.Must(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: c.ClaimOf(name(2)).Id}))(t)
	st.Must(c.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Request, name(3))}))(t)
	st.Must(c.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Request, name(4))[0], Set: &pb.Ad{Text: fmt.Sprintf("[Note%d = %[1]d]", round)}}))(t)
	st.Must(c.Match(ctx, &pb.MatchRequest{Ads: []*pb.Ad{{Text: fmt.Sprintf("[Requirements = other.Asked%d > %[1]d]", round)}}}))(t)
}

func TestChurnLevelsOff(t *testing.T) {
	if *soak == 0 {
		t.Skip("run it with make soak")
	}
	// Operation ids grow for as long as they are remembered, so that must be less than the run.
	p := start(t, configure(t, t.TempDir(), fmt.Sprintf("http: 127.0.0.1:0\nstore: {history: 2000, remember: %v}", *soak/20))...)
	c := p.dial()
	go func() { // a watcher that keeps up
		for _, err := range c.Follow(t.Context(), &pb.WatchRequest{}) {
			if err != nil {
				return
			}
		}
	}()
	series := []string{"go_memstats_next_gc_bytes", "process_resident_memory_bytes", "symmatch_store_bytes"}
	var peaks [10][3]float64
	pace := time.NewTicker(50 * time.Millisecond)
	defer pace.Stop()
	round, begun := 0, time.Now()
	for tenth := range peaks {
		for ; time.Since(begun) < *soak*time.Duration(tenth+1)/10; round++ {
			<-pace.C
			churn(t, c, round)
			for i := 0; i < len(series) && round%20 == 0; i++ {
				peaks[tenth][i] = max(peaks[tenth][i], p.metric(series[i])/1e6)
			}
		}
		t.Logf("%v: %d ads so far; peak MB of heap goal, resident and store: %.1f", time.Since(begun).Round(time.Second), 10*round, peaks[tenth])
	}
	for i, name := range series {
		if middle, end := max(peaks[3][i], peaks[4][i]), max(peaks[8][i], peaks[9][i]); end > 1.2*middle {
			t.Errorf("%s grew from %.1f MB to %.1f MB in the second half", name, middle, end)
		}
	}
}
