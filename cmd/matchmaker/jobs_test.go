package main

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// runJobsThrough works an array off beside a multi-host job that keeps losing claims, and now and then calls crash.
func runJobsThrough(t *testing.T, c st.Client, crash func()) {
	const tasks, hosts = 24, 3
	for i := range 8 {
		c.Put(st.Ads(st.Resource, st.Plain(fmt.Sprint("n", i), fmt.Sprintf("Leaf = %d", i/4))))
	}
	c.Put(st.Ads(st.Request, st.Plain("train", fmt.Sprintf(`MinHosts = %d; PlaceWithin = {"Leaf"}`, hosts))))
	c.Put(st.Ads(st.Request, st.Plain("sweep", fmt.Sprintf("ArraySize = %d; Requirements = other.Leaf == 1", tasks))))
	claimsOf := func(request string) (claims []*pb.Claim) {
		st.Eventually(t, request+" has claims", func() bool {
			list := &pb.ListClaimsRequest{Filter: &pb.Filter{Requests: []string{request}}, RequestAdFormat: pb.AdFormat_AD_FORMAT_ATTRIBUTES}
			claims = st.Must(c.ListClaims(t.Context(), list))(t).Claims
			return len(claims) > 0
		})
		return claims
	}
	done := map[int32]bool{}
	for step := 0; len(done) < tasks; step++ {
		running := claimsOf("sweep")
		task := running[rand.IntN(len(running))]
		if done[task.GetIndex()] || task.Index == nil || task.RequestAd.GetAttributes()["ArraySize"] == nil {
			t.Fatalf("after %v came %v", done, task)
		}
		if step%5 == 0 {
			st.Must(c.RefuseClaim(t.Context(), &pb.RefuseClaimRequest{Id: task.Id}))(t)
			st.Must(c.RefuseClaim(t.Context(), &pb.RefuseClaimRequest{Id: claimsOf("train")[0].Id}))(t)
		} else {
			st.Must(c.ReleaseClaim(t.Context(), &pb.ReleaseClaimRequest{Id: task.Id}))(t)
			done[task.GetIndex()] = true
		}
		if step%10 == 5 {
			crash()
		}
		st.Eventually(t, "train has each of its hosts, in one leaf", func() bool {
			claims, indexes, leaves := claimsOf("train"), map[int32]bool{}, map[bool]bool{}
			for _, claim := range claims {
				indexes[claim.GetIndex()], leaves[claim.Resource < "n4"] = true, true
			}
			return len(claims) == hosts && len(indexes) == hosts && len(leaves) == 1
		})
	}
	if left := c.Names(st.Request); len(left) != 1 {
		t.Errorf("the pool has %v, and should have only train", left)
	}
}

const jobsConfig = "policy: {back_off: 5ms}"

func TestJobsOutliveKills(t *testing.T) {
	args := configure(t, t.TempDir(), jobsConfig)
	p := start(t, args...)
	args = append(args, "--listen", p.GRPC)
	runJobsThrough(t, st.Dial(t, p.GRPC, client.Options{RetryFor: 20 * time.Second}), func() {
		p.kill()
		p = start(t, args...)
	})
}

func TestJobsOutliveFailovers(t *testing.T) {
	if testing.Short() {
		t.Skip("each failover takes seconds")
	}
	c := startCluster(t, jobsConfig)
	runJobsThrough(t, c.dial(0), func() {
		leader, _ := c.settle()
		leader.kill()
		leader.process = start(t, leader.args...)
	})
}
