package main

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/localetcd"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// timeWrites has each client advertise a request, which is granted in the same commit, and
// withdraw it, over and over. It returns how long each write took.
func timeWrites(b *testing.B, c st.Client, clients int, period time.Duration) (all timings) {
	each := make([]timings, clients)
	var working sync.WaitGroup
	for i := range clients {
		working.Go(func() {
			name := fmt.Sprint(i)
			var err error
			for start := time.Now(); time.Since(start) < period && err == nil; {
				each[i].measure(func() { _, err = c.Advertise(b.Context(), st.Ads(st.Request, st.Plain(name, ""))) })
				if err == nil {
					each[i].measure(func() { _, err = c.Withdraw(b.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Request, name)}) })
				}
			}
			if err != nil {
				b.Error(err)
			}
		})
	}
	working.Wait()
	for _, ts := range each {
		all = append(all, ts...)
	}
	return all
}

// BenchmarkStores measures writes to the embedded store, to a leader on etcd, and
// through a follower, turn and turn about.
func BenchmarkStores(b *testing.B) {
	const period, many = time.Second, 64
	leader, follower := startCluster(b, "").settle()
	ways := []struct {
		name            string
		client          st.Client
		alone, together timings
	}{
		{name: "embedded", client: start(b, configure(b, b.TempDir(), "")...).dial()},
		{name: "leader", client: leader.dial()},
		{name: "follower", client: follower.dial()},
	}
	for _, w := range ways {
		w.client.Put(st.Ads(st.Resource, st.Plain("service", "Shared = true")))
	}
	for b.Loop() {
		for i := range ways {
			w := &ways[i]
			w.alone = append(w.alone, timeWrites(b, w.client, 1, period)...)
			w.together = append(w.together, timeWrites(b, w.client, many, period)...)
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, w := range ways {
		rate := float64(len(w.together)) / (float64(b.N) * period.Seconds())
		b.Logf("%-8s  1 client: median %.2f ms, p99 %.2f ms;  %d clients: %.0f writes/s, median %.2f ms, p99 %.2f ms",
			w.name, w.alone.ms(0.5), w.alone.ms(0.99), many, rate, w.together.ms(0.5), w.together.ms(0.99))
		b.ReportMetric(float64(len(w.together))/float64(len(ways[0].together)), w.name+"-rate/embedded")
	}
}

// BenchmarkRoomInEtcd measures the bytes that an ad takes up in a compacted etcd. Ads
// that share a commit, as all do in a snapshot, are compressed together.
func BenchmarkRoomInEtcd(b *testing.B) {
	ctx := b.Context()
	members := st.Must(localetcd.Start(ctx, b.TempDir(), 1, "--unsafe-no-fsync"))(b)
	defer members.Kill()
	etcd := st.Must(clientv3.New(clientv3.Config{Endpoints: members.Addresses(), Logger: zap.NewNop()}))(b)
	defer etcd.Close()
	used := func() int64 {
		st.Must(etcd.Compact(ctx, st.Must(etcd.Put(ctx, "now", ""))(b).Header.Revision, clientv3.WithCompactPhysical()))(b)
		st.Must(etcd.Defragment(ctx, members[0].Address))(b)
		return st.Must(etcd.Status(ctx, members[0].Address))(b).DbSizeInUse
	}
	pools := 0
	measure := func(name string, kind pb.Kind, ads []*classad.Ad, atOnce int) {
		pools++
		p := start(b, append(configure(b, b.TempDir(), ""), "--manual", "--etcd", members[0].Address, "--pool", fmt.Sprint(pools))...)
		defer p.stop()
		c, before := p.dial(), used()
		for batch := range slices.Chunk(ads, atOnce) {
			for result, err := range c.AdvertiseAll(ctx, client.Terms{Kind: kind}, batch) {
				check(b, client.Err(st.Must(result, err)(b).Failure))
			}
		}
		b.ReportMetric(float64(used()-before)/float64(len(ads)), name)
	}
	resources, requests := readAsOfNow(b, "resources.ads"), readAsOfNow(b, "requests.ads")
	b.Logf("%d resources of %d attributes, %d requests of %d", len(resources), resources[0].Len(), len(requests), requests[0].Len())
	for b.Loop() {
		measure("B/resource-batched", st.Resource, resources, len(resources))
		measure("B/resource-alone", st.Resource, resources[:min(len(resources), 2000)], 1)
		measure("B/request-batched", st.Request, requests, len(requests))
		measure("B/request-alone", st.Request, requests[:min(len(requests), 2000)], 1)
	}
	b.ReportMetric(0, "ns/op")
}
