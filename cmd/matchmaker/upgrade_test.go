package main

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/localetcd"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

var firstRelease = flag.String("first-release", "", "the matchmaker of the first release, to upgrade from or compare with")

func TestARollingUpgradeLosesNothing(t *testing.T) {
	if *firstRelease == "" {
		t.Skip("run it with make test-upgrade")
	}
	const config = "policy: {groups: {g: {quota: %d}}}"
	ctx := t.Context()
	c := &cluster{t: t, etcd: st.Must(localetcd.Start(ctx, t.TempDir(), 1))(t)}
	t.Cleanup(c.etcd.Kill)
	startOld := func(args []string) *process {
		return launch(t, exec.CommandContext(ctx, *firstRelease, args...)).ready()
	}
	for range 3 {
		r := &replica{args: append(configure(t, t.TempDir(), fmt.Sprintf(config, 2)), "--etcd", c.etcd.Addresses()[0], "--listen", st.Must(localetcd.FreeAddress())(t))}
		r.process = startOld(r.args)
		r.latest = st.Dial(t, r.GRPC, client.Options{Latest: true, RetryFor: outlastsFaults})
		c.replicas = append(c.replicas, r)
	}
	all := c.dial(0)
	all.Put(st.Ads(st.Resource, st.Plain("node", bigNode)))
	var ran, standing []string
	work := func() {
		ran = append(ran, runJobs(t, all, fmt.Sprint("job", len(standing), "-"), 5)...)
		standing = append(standing, fmt.Sprint("standing", len(standing)))
		all.Put(st.Ads(st.Request, st.Plain(standing[len(standing)-1], "")))
		all.ClaimOf(standing[len(standing)-1])
		for _, r := range c.replicas {
			var got []string
			for _, claim := range r.latest.Claims() {
				got = append(got, claim.Request)
			}
			if !slices.Equal(got, standing) {
				t.Fatalf("%s has claims for %q, want %q", r.GRPC, got, standing)
			}
		}
	}
	upgrade := func(r *replica) {
		r.stop()
		r.process = start(t, r.args...)
		work()
	}
	work()
	// The last old replica restarts in between, so that it comes to follow a new leader.
	upgrade(c.replicas[1])
	upgrade(c.replicas[2])
	old := c.replicas[0]
	old.stop()
	old.process = startOld(old.args)
	work()

	leader, _ := c.settle()
	configure(t, filepath.Dir(leader.args[1]), fmt.Sprintf(config, 7))
	st.Must(leader.latest.ReloadConfig(ctx, &pb.ReloadConfigRequest{}))(t)
	resp, err := st.Dial(t, old.GRPC, client.Options{Latest: true, RetryFor: 1}).ListAccounts(ctx, &pb.ListAccountsRequest{})
	if err == nil {
		t.Errorf("after the policy changed, the old replica answered %v", resp)
	}
	t.Log("the old replica says:", status.Convert(err).Message())
	upgrade(old)
	c.expectHistory(ran)
}
