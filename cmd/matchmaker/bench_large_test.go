package main

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func (p *process) peakBytes() float64 {
	proc := st.Must(procfs.NewProc(p.cmd.Process.Pid))(p.t)
	return float64(st.Must(proc.NewStatus())(p.t).VmHWM)
}

// BenchmarkWholePool takes a workload through a manual server: advertising, one
// cycle in fair order, and a restart after kill -9.
func BenchmarkWholePool(b *testing.B) {
	resources, requests := readAsOfNow(b, "resources.ads"), readAsOfNow(b, "requests.ads")
	timed := func(unit string, f func()) {
		start := time.Now()
		f()
		b.ReportMetric(time.Since(start).Seconds(), unit)
	}
	for b.Loop() {
		args := configure(b, b.TempDir(), "http: 127.0.0.1:0\nmanual: true")
		p := start(b, args...)
		c := p.dial()
		advertise := func(kind pb.Kind, ads []*classad.Ad) {
			for result, err := range c.AdvertiseAll(b.Context(), client.Terms{Kind: kind}, ads) {
				check(b, client.Err(st.Must(result, err)(b).Failure))
			}
		}
		timed("resources-s", func() { advertise(st.Resource, resources) })
		b.ReportMetric(p.peakBytes()/1e3/float64(len(resources)), "kB/resource")
		timed("requests-s", func() { advertise(st.Request, requests) })
		timed("cycle-s", func() {
			stream, err := c.Negotiate(b.Context(), &pb.NegotiateRequest{OmitReasons: true})
			for err == nil {
				_, err = stream.Recv()
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		})
		claims := p.metric("symmatch_claims")
		b.ReportMetric(claims, "claims")
		b.ReportMetric(p.metric("symmatch_store_bytes")/1e6, "store-MB")
		b.ReportMetric(p.peakBytes()/1e6, "peak-MB")
		p.kill()
		timed("restart-s", func() { p = start(b, args...) })
		b.ReportMetric(p.peakBytes()/1e6, "restarted-MB")
		if kept := p.metric("symmatch_claims"); kept != claims {
			b.Fatalf("%v claims before the restart, %v after", claims, kept)
		}
		p.stop()
	}
	b.ReportMetric(0, "ns/op")
}
