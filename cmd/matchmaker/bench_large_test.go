package main

import (
	"errors"
	"io"
	"os/exec"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// usage returns the most memory that a process has had, in bytes, and its processor time so far, in seconds.
func (p *process) usage() (peak, cpu float64) {
	proc := st.Must(procfs.NewProc(p.cmd.Process.Pid))(p.t)
	return float64(st.Must(proc.NewStatus())(p.t).VmHWM), st.Must(proc.Stat())(p.t).CPUTime()
}

// BenchmarkWholePool takes a workload through a manual server: advertising, one cycle in fair
// order, and a restart after kill -9. With -first-release it does the same with that server,
// and gives each of its figures as a multiple of this one's.
func BenchmarkWholePool(b *testing.B) {
	resources, requests := readAsOfNow(b, "resources.ads"), readAsOfNow(b, "requests.ads")
	for b.Loop() {
		figures := measureWholePool(b, *binary, resources, requests)
		for unit, figure := range figures {
			b.ReportMetric(figure, unit)
		}
		if *firstRelease != "" {
			for unit, released := range measureWholePool(b, *firstRelease, resources, requests) {
				b.ReportMetric(released/figures[unit], unit+"-ratio")
			}
		}
	}
	b.ReportMetric(0, "ns/op")
}

// measureWholePool returns the figures of one server by their units.
func measureWholePool(b *testing.B, program string, resources, requests []*classad.Ad) map[string]float64 {
	args := configure(b, b.TempDir(), "manual: true")
	var p *process
	startServer := func() {
		p = launch(b, exec.CommandContext(b.Context(), program, args...))
		select {
		case <-p.serving:
		case <-p.exited:
		}
		p.ready()
	}
	figures, cpuBefore := map[string]float64{}, 0.0
	measure := func(phase string, work func()) {
		start := time.Now()
		work()
		figures[phase+"-s"] = time.Since(start).Seconds()
		peak, cpu := p.usage()
		figures[phase+"-cpu-s"], figures[phase+"-peak-MB"], cpuBefore = cpu-cpuBefore, peak/1e6, cpu
	}
	claims := func() float64 { return float64(st.Must(p.dial().Status(b.Context(), &pb.StatusRequest{}))(b).Claims) }

	startServer()
	c := p.dial()
	advertise := func(kind pb.Kind, ads []*classad.Ad) {
		for result, err := range c.AdvertiseAll(b.Context(), client.Terms{Kind: kind}, ads) {
			check(b, client.Err(st.Must(result, err)(b).Failure))
		}
	}
	measure("resources", func() { advertise(st.Resource, resources) })
	figures["kB/resource"] = 1e3 * figures["resources-peak-MB"] / float64(len(resources))
	measure("requests", func() { advertise(st.Request, requests) })
	measure("cycle", func() {
		stream, err := c.Negotiate(b.Context(), &pb.NegotiateRequest{OmitReasons: true})
		for err == nil {
			_, err = stream.Recv()
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	})
	figures["claims"] = claims()
	p.kill()
	cpuBefore = 0
	measure("restart", startServer)
	if kept := claims(); kept != figures["claims"] {
		b.Fatalf("%v claims before the restart, %v after", figures["claims"], kept)
	}
	p.stop()
	return figures
}
