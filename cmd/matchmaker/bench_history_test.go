package main

import (
	"fmt"
	"testing"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// BenchmarkCostOfHistory times requests up to their claims, which are committed with them, on a server
// without a history and on one with. Each request is then released. The servers take turns of many requests,
// and each turn of the second ends with a query, so that no writing of its history falls in the other's turn.
func BenchmarkCostOfHistory(b *testing.B) {
	const turn = 1500
	var attrs []classad.Attribute
	for i := range 100 { // as many as an HTCondor job has
		attrs = append(attrs, classad.Attr(fmt.Sprint("Attribute", i), classad.String(fmt.Sprint("the value of number ", i))))
	}
	job := st.Must(classad.Parse("[Requirements = true]"))(b).With(attrs...)
	var servers [2]st.Client
	var took [2]timings
	for i, config := range []string{"history: {enabled: false}", ""} {
		servers[i] = start(b, configure(b, b.TempDir(), config)...).dial()
		servers[i].Put(st.Ads(st.Resource, st.Plain("node", "")))
	}
	for b.Loop() {
		for i, c := range servers {
			for range turn {
				name := fmt.Sprint("job", len(took[i]))
				req := &pb.AdvertiseRequest{Kind: st.Request, Ads: []*pb.Ad{client.EncodeAd(job.With(classad.Attr("Name", classad.String(name))))}}
				var claim *pb.Claim
				took[i].measure(func() {
					c.Put(req)
					claim = c.ClaimOf(name)
				})
				st.Must(c.ReleaseClaim(b.Context(), &pb.ReleaseClaimRequest{Id: claim.Id}))(b)
			}
		}
		st.Must(servers[1].ListHistory(b.Context(), &pb.ListHistoryRequest{PageSize: 1}))(b)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[1].ms(0.5), "median-ms")
	b.ReportMetric(took[1].ms(0.5)/took[0].ms(0.5), "median-with/without")
	b.ReportMetric(took[1].ms(0.99)/took[0].ms(0.99), "p99-with/without")
}
