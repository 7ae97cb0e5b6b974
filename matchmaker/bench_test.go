package matchmaker_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	mm "github.com/symmatch/symmatch/matchmaker"
)

var workload = flag.String("workload", "", "a folder that bench/workload has written")

// loadAds returns a workload's ads, so many times over under other names.
func loadAds(b *testing.B, file string, copies int) (ads []*classad.Ad) {
	if *workload == "" {
		b.Skip("needs -workload")
	}
	f, err := os.Open(filepath.Join(*workload, file))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	for entry, err := range adfile.NewReader(f, file).All() {
		if err != nil {
			b.Fatal(err)
		}
		for i := range copies {
			ads = append(ads, entry.Ad.With(classad.Attr("Name", classad.String(fmt.Sprintf("%s-%d", mm.NameOf(entry.Ad), i)))))
		}
	}
	return ads
}

func (p *testPool) putAll(kind mm.Kind, ads []*classad.Ad) {
	for _, ad := range ads {
		p.put(kind, ad)
	}
}

func timed(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

func BenchmarkFairAgainstInputOrder(b *testing.B) {
	resources, requests := loadAds(b, "resources.ads", 1), loadAds(b, "requests.ads", 1)
	var seconds [2]float64
	for b.Loop() {
		for _, order := range []mm.Order{mm.OrderFair, mm.OrderInput} {
			seconds[order] += timed(func() {
				p := newPool(b, mm.Config{Order: order})
				p.putAll(mm.Resource, resources)
				p.putAll(mm.Request, requests)
				p.Negotiate(p.now)
			})
		}
	}
	b.ReportMetric(seconds[mm.OrderFair]/seconds[mm.OrderInput], "fair/input")
}

// BenchmarkLiveCycle takes a pool ten times the workload's size. Within one tick, it
// patches 1% of the resources, and replaces 1% of the requests, which ends their claims.
func BenchmarkLiveCycle(b *testing.B) {
	resources, requests := loadAds(b, "resources.ads", 10), loadAds(b, "requests.ads", 10)
	p, random := newPool(b, mm.Config{}), rand.New(rand.NewPCG(1, 2))
	cold := timed(func() {
		p.putAll(mm.Resource, resources)
		p.putAll(mm.Request, requests)
		p.settle()
	})
	var warm float64
	for b.Loop() {
		p.log = nil
		warm += timed(func() {
			for range len(resources) / 100 {
				ad := resources[random.IntN(len(resources))]
				memory, _ := ad.Value("Memory").AsInt()
				p.must(p.Patch(p.now, mm.ID{Kind: mm.Resource, Name: mm.NameOf(ad)}, classad.Attr("Memory", classad.Int(memory+random.Int64N(1024)))))
			}
			for range len(requests) / 100 {
				ad := requests[random.IntN(len(requests))]
				p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Request, Name: mm.NameOf(ad)}))
				p.put(mm.Request, ad)
			}
			p.settle()
		})
	}
	b.ReportMetric(cold, "cold-s")
	b.ReportMetric(100*warm/float64(b.N)/cold, "warm-%")
}

// BenchmarkReaders has one goroutine, and then two, match every request against one view.
// It needs two idle cores.
func BenchmarkReaders(b *testing.B) {
	resources, requests := loadAds(b, "resources.ads", 1), loadAds(b, "requests.ads", 1)
	p := newPool(b, mm.Config{})
	p.putAll(mm.Resource, resources)
	view := p.View()
	read := func(readers int) float64 {
		return timed(func() {
			var group sync.WaitGroup
			for range readers {
				group.Go(func() {
					for _, request := range requests {
						if _, err := view.Match(b.Context(), p.now, request, 1); err != nil {
							b.Error(err)
						}
					}
				})
			}
			group.Wait()
		})
	}
	read(2) // Both are measured with warm memos.
	var one, two float64
	for b.Loop() {
		one += read(1)
		two += read(2)
	}
	b.ReportMetric(float64(b.N*len(requests))/one, "matches/s")
	b.ReportMetric(2*one/two, "two/one")
}
