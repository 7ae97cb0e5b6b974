package server_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/localetcd"
	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/config"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// onEtcd starts an etcd, and returns the config of a replica on it.
func onEtcd(t *testing.T, flags ...string) config.Config {
	t.Parallel()
	cluster := st.Must(localetcd.Start(t.Context(), t.TempDir(), 1, append(flags, "--unsafe-no-fsync")...))(t)
	t.Cleanup(cluster.Kill)
	cfg := st.Config(t)
	cfg.Etcd.Endpoints = cluster.Addresses()
	return cfg
}

func startLeader(t *testing.T, cfg config.Config) *st.Running {
	s := st.Start(t, cfg)
	st.Must(s.Renew(t.Context(), &pb.RenewRequest{}))(t)
	return s
}

// behindLink returns a config that reaches etcd by a link.
func behindLink(t *testing.T, cfg config.Config) (config.Config, *localetcd.Link) {
	link := st.Must(localetcd.NewLink(cfg.Etcd.Endpoints[0]))(t)
	t.Cleanup(func() { _ = link.Close() })
	cfg.Etcd.Endpoints = []string{link.Addr().String()}
	return cfg, link
}

func TestAFollowerServesEveryCallAndTakesOver(t *testing.T) {
	cfg, ctx := onEtcd(t), t.Context()
	leader := startLeader(t, cfg)
	follower := st.Start(t, cfg)
	cfg.Etcd.Pool = "other"
	other := startLeader(t, cfg)

	start := follower.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), time.Minute))
	end := follower.Put(st.Ads(st.Request, st.Plain("job", ""), st.Plain("next", "")))
	for _, s := range []*st.Running{leader, follower} {
		same(t, "events", eventsUpTo(t, s.Client, &pb.WatchRequest{After: start}, end), "advertised job", "advertised next", "granted job")
	}
	if state := other.State(); follower.State().Leader != leader.Addr() || state.Leader != other.Addr() || state.Resources != 0 {
		t.Errorf("the follower: %v; the other pool: %v", follower.State(), state)
	}
	refused(t, errorOf(follower.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: 99})), "NO_SUCH_CLAIM")
	if lease := st.Must(follower.Renew(ctx, &pb.RenewRequest{Ids: st.IDs(st.Resource, "node")}))(t).Leases[0]; len(lease.Claims) != 1 {
		t.Errorf("renewed %v", lease)
	}
	outcomes := st.Must(st.Must(follower.Negotiate(ctx, &pb.NegotiateRequest{}))(t).Recv())(t).Outcomes
	why := st.Must(follower.Explain(ctx, &pb.ExplainRequest{Request: "next"}))(t).Explanation
	if len(outcomes) != 2 || why.Reason == nil || why.Reason.Kind != outcomes[1].Reason.GetKind() {
		t.Errorf("negotiated %v, and explained %v", outcomes, why)
	}

	both := st.Dial(t, leader.Addr()+","+follower.Addr(), client.Options{})
	release := &pb.ReleaseClaimRequest{OperationId: "once", Id: both.ClaimOf("job").Id}
	first := st.Must(both.ReleaseClaim(ctx, release))(t)
	leader.Stop()
	if again := st.Must(both.ReleaseClaim(ctx, release))(t); again.Revision.Counter != first.Revision.Counter {
		t.Errorf("the new leader answered a retry with %v, not %v", again, first)
	}
	both.Put(st.Ads(st.Request, st.Plain("last", "")))
	st.Must(both.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: both.ClaimOf("next").Id}))(t)
	if claim := both.ClaimOf("last"); claim.Id != 3 {
		t.Errorf("the new leader granted %v", claim)
	}
}

func TestAReplicaThatIsBehindWaitsOrRefuses(t *testing.T) {
	cfg, ctx := onEtcd(t), t.Context()
	leader := startLeader(t, cfg)
	cfg, link := behindLink(t, cfg)
	follower := st.Start(t, cfg)
	query := &pb.QueryRequest{Kind: st.Resource}
	for i, read := range []func(*pb.Revision) int{
		func(at *pb.Revision) int {
			return len(st.Must(follower.Query(client.AtLeast(ctx, at), query))(t).Entries)
		},
		func(*pb.Revision) int {
			return len(st.Dial(t, follower.Addr(), client.Options{Latest: true}).Names(st.Resource))
		},
		func(at *pb.Revision) int {
			watch := st.Must(follower.Watch(ctx, &pb.WatchRequest{After: at}))(t)
			if first := st.Must(watch.Recv())(t); first.Snapshot || first.Revision.Counter != at.Counter {
				t.Errorf("a watch after %v began with %v", at, first)
			}
			return len(follower.Names(st.Resource))
		},
	} {
		mend := link.Cut()
		at := leader.Put(st.Ads(st.Resource, st.Plain(fmt.Sprint(i), "")))
		time.AfterFunc(200*time.Millisecond, mend)
		if n := read(at); n != i+1 {
			t.Errorf("read %d saw %d resources", i, n)
		}
	}
	st.Must(follower.Query(client.AtLeast(ctx, &pb.Revision{Epoch: 1 << 60}), query))(t)
	refused(t, errorOf(follower.Query(metadata.AppendToOutgoingContext(ctx, wire.AtLeastHeader, "soon"), query)), "BAD_FIELD")

	// A watch on a replica that is cut off moves to another.
	next := follow(t, st.Dial(t, follower.Addr()+","+leader.Addr(), client.Options{}), &pb.WatchRequest{After: leader.State().Revision})
	next()
	defer link.Cut()()
	leader.Put(st.Ads(st.Request, st.Plain("job", "Requirements = false")))
	var events []string
	for len(events) == 0 {
		_, events = next()
	}
	same(t, "events", events, "advertised job")
	refused(t, errorOf(st.Dial(t, follower.Addr(), client.Options{RetryFor: 1}).Query(ctx, query)), "CUT_OFF")
}

func TestALeaderThatIsCutOffRenewsNothing(t *testing.T) {
	cfg := onEtcd(t)
	linked, link := behindLink(t, cfg)
	old := startLeader(t, linked)
	next := st.Start(t, cfg)
	next.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), time.Minute))
	mend := link.Cut()
	defer mend()
	impatient := st.Dial(t, old.Addr(), client.Options{RetryFor: 1})
	if resp, err := impatient.Renew(t.Context(), &pb.RenewRequest{Ids: st.IDs(st.Resource, "node")}); err == nil {
		t.Errorf("it renewed %v", resp)
	}
	at := next.Put(st.Ads(st.Request, st.Plain("job", "")))
	mend()
	if state := st.Must(old.Status(client.AtLeast(t.Context(), at), &pb.StatusRequest{}))(t); state.Claims != 1 {
		t.Errorf("as a follower it has %v", state)
	}
}

func TestARenewalShowsAClaimThatAFollowerHasShown(t *testing.T) {
	cfg := onEtcd(t)
	linked, link := behindLink(t, cfg)
	leader := startLeader(t, linked)
	follower := st.Start(t, cfg)
	leader.Put(st.Ads(st.Request, st.Plain("job", "")))
	// The commit reaches etcd and the follower, but the leader does not hear that it has.
	mend := link.CutAnswers()
	var advertising errgroup.Group
	advertising.Go(func() error {
		_, err := leader.Advertise(t.Context(), st.Ads(st.Resource, st.Plain("node", "")))
		return err
	})
	st.Eventually(t, "the follower shows the claim", func() bool { return follower.State().Claims == 1 })
	time.AfterFunc(200*time.Millisecond, mend)
	resp := st.Must(leader.Renew(t.Context(), &pb.RenewRequest{Ids: st.IDs(st.Request, "job")}))(t)
	if len(resp.Leases[0].Claims) != 1 {
		t.Errorf("the renewal says %v", resp)
	}
	if err := advertising.Wait(); err != nil {
		t.Error(err)
	}
}

func TestARenewalOutlastsARevokedTerm(t *testing.T) {
	cfg := onEtcd(t)
	leader := startLeader(t, cfg)
	etcd := st.Must(clientv3.New(clientv3.Config{Endpoints: cfg.Etcd.Endpoints, Logger: zap.NewNop()}))(t)
	defer etcd.Close()
	impatient := st.Dial(t, leader.Addr(), client.Options{RetryFor: 1})
	for _, lease := range st.Must(etcd.Leases(t.Context()))(t).Leases {
		st.Must(etcd.Revoke(t.Context(), lease.ID))(t)
	}
	// A renewal may fail only once it has waited for the next term, which a busy machine can delay.
	start := time.Now()
	if _, err := impatient.Renew(t.Context(), &pb.RenewRequest{}); err != nil && time.Since(start) < time.Second {
		t.Errorf("it did not wait: %v", err)
	}
}

// The stand-in for the process that died keeps its lease alive, so waiting would not do.
func TestARestartedReplicaDoesNotWaitForItsOldLease(t *testing.T) {
	cfg, ctx := onEtcd(t), t.Context()
	startLeader(t, cfg).Stop()
	address := st.Must(localetcd.FreeAddress())(t)
	before := st.Must(store.OpenEtcd(ctx, store.EtcdOptions{Endpoints: cfg.Etcd.Endpoints, Pool: "default", CompactedWithin: time.Hour, Log: st.Logger(t)}))(t)
	defer before.Close()
	term := st.Must(before.Campaign(ctx, fmt.Sprintf(`{"address": %q, "secret": "old"}`, address)))(t)

	other := st.Start(t, cfg)
	st.Eventually(t, "another replica follows it", func() bool { return other.State().Leader == address })
	if err := term.Confirm(ctx); err != nil {
		t.Fatalf("a replica at another address ended the term: %v", err)
	}
	other.Stop()
	cfg.Listen = address
	st.Start(t, cfg).Put(st.Ads(st.Resource, st.Plain("node", "")))
}

func TestAClientLeavesAServerThatHangs(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Config(t))
	link := st.Must(localetcd.NewLink(s.Addr()))(t)
	defer link.Close()
	c := st.Dial(t, link.Addr().String()+","+s.Addr(), client.Options{})
	c.State()
	defer link.Cut()()
	c.Put(st.Ads(st.Request, st.Plain("job", "")))
	same(t, "requests", s.Names(st.Request), "job")
}

// bulky returns an ad that does not compress to less than five eighths of its size.
func bulky(name string, size int) string {
	var noise strings.Builder
	for noise.Len() < size {
		noise.WriteString(rand.Text())
	}
	return st.Plain(name, `Noise = "`+noise.String()+`"`)
}

func TestOneCommitMayExceedWhatEtcdTakesAtOnce(t *testing.T) {
	cfg := onEtcd(t)
	leader := startLeader(t, cfg)
	follower := st.Start(t, cfg)
	requests := st.Ads(st.Request)
	for i := range 200 {
		requests.Ads = append(requests.Ads, &pb.Ad{Text: bulky(fmt.Sprint(i), 16<<10)})
	}
	follower.Put(st.Ads(st.Resource, st.Plain("large", "PartitionableSlot = true; Cpus = 200; Memory = 1; Disk = 1")))
	follower.Put(requests)
	st.Eventually(t, "all have claims", func() bool { return follower.State().Claims == 200 })
	next := follow(t, follower.Client, &pb.WatchRequest{After: follower.State().Revision})
	next()
	st.Must(leader.Withdraw(t.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Resource, "large")}))(t)
	if _, events := next(); len(events) != 201 {
		t.Errorf("one commit has %d events, not 200 ends and a removal", len(events))
	}
	if state := st.Start(t, cfg).State(); state.Requests != 200 || state.Claims != 0 {
		t.Errorf("a new replica loads %v", state)
	}
}

func TestAGangOf64IsOneCommitAndIsRepairedByTheNextLeader(t *testing.T) {
	cfg, ctx := onEtcd(t), t.Context()
	leader := startLeader(t, cfg)
	follower := st.Start(t, cfg)
	resources, gang := st.Ads(st.Resource, st.Plain("spare", "")), &pb.Gang{}
	for i := range 64 {
		resources.Ads = append(resources.Ads, &pb.Ad{Text: st.Plain(fmt.Sprint("node", i), "")})
		gang.Ads = append(gang.Ads, &pb.Ad{Text: bulky(fmt.Sprint("member", i), 48<<10)})
	}
	start := follower.Put(resources)
	st.Must(follower.ApplyIntent(ctx, &pb.ApplyIntentRequest{Name: "shop", Gang: gang}))(t)
	for resp, err := range follower.Follow(ctx, &pb.WatchRequest{After: start, ClaimsOnly: true}) {
		if n := len(st.Must(resp, err)(t).Events); n == 64 {
			break
		} else if n > 0 {
			t.Fatalf("a commit grants %d claims", n)
		}
	}
	leader.Stop()
	st.Must(follower.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Resource, "node0")}))(t)
	st.Eventually(t, "a member has moved to the spare", func() bool {
		claims := follower.Claims()
		return len(claims) == 64 && claims[63].Resource == "spare"
	})
}

func TestAFollowerOutlivesSnapshotsAndTrimming(t *testing.T) {
	cfg := onEtcd(t)
	cfg.Store.History, cfg.Store.Remember = 5, time.Nanosecond
	leader := startLeader(t, cfg)
	linked, link := behindLink(t, cfg)
	follower := st.Start(t, linked)
	st.Must(follower.Renew(t.Context(), &pb.RenewRequest{}))(t)
	mend := link.Cut()
	defer mend()
	for i := range 100 {
		// A commit in chunks makes the follower read the history, which is gone by then.
		leader.Put(st.Ads(st.Resource, bulky("node", max(1-i, 0)<<19+1)))
	}
	at := leader.Put(st.Ads(st.Request, st.Plain("job", "")))
	mend()
	if state := st.Must(follower.Status(client.AtLeast(t.Context(), at), &pb.StatusRequest{}))(t); state.Claims != 1 {
		t.Errorf("the follower has %v", state)
	}
}

func TestNewAdsAreRefusedNearTheQuota(t *testing.T) {
	cfg, ctx := onEtcd(t), t.Context()
	cfg.Etcd.QuotaBytes = 1 << 20
	s := startLeader(t, cfg)
	s.Put(st.Ads(st.Resource, st.Plain("node", "")))
	s.Put(st.Ads(st.Request, bulky("job", 700<<10), bulky("next", 700<<10)))
	st.Eventually(t, "the status says so", func() bool { return strings.Contains(s.State().StoreError, "80%") })
	results := st.Must(s.Advertise(ctx, st.Ads(st.Resource, st.Plain("new", ""), st.Plain("node", "Changed = true"))))(t).Results
	if results[0].Failure.GetReason() != "STORE_FULL" || results[1].Failure != nil {
		t.Errorf("a new ad and an old one: %v", results)
	}
	st.Must(s.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: s.ClaimOf("job").Id}))(t)
	s.ClaimOf("next")
}

func TestAPoolRecoversFromAFullEtcd(t *testing.T) {
	cfg, ctx := onEtcd(t, "--quota-backend-bytes", fmt.Sprint(8<<20)), t.Context()
	leader := startLeader(t, cfg)
	follower := st.Start(t, cfg)
	follower.Put(withTTL(st.Ads(st.Resource, st.Plain("node", "")), time.Minute))

	address := cfg.Etcd.Endpoints[0]
	etcd := st.Must(clientv3.New(clientv3.Config{Endpoints: []string{address}, Logger: zap.NewNop()}))(t)
	defer etcd.Close()
	st.Eventually(t, "etcd is full", func() bool { return errorOf(etcd.Put(ctx, "ballast", strings.Repeat("x", 1<<20))) != nil })
	st.Eventually(t, "writes fail", func() bool {
		return wire.Reason(errorOf(follower.Cordon(ctx, &pb.CordonRequest{Resource: "node", Undo: true}))) == "STORE_FULL"
	})
	st.Must(follower.Renew(ctx, &pb.RenewRequest{Ids: st.IDs(st.Resource, "node")}))(t)

	// With the leader gone too, a replica that starts now can read, but not be elected.
	leader.Stop()
	follower.Stop()
	late := st.Start(t, cfg)
	same(t, "resources", late.Names(st.Resource), "node")

	// As docs/replicas.md says to.
	st.Must(etcd.Compact(ctx, st.Must(etcd.Delete(ctx, "ballast"))(t).Header.Revision, clientv3.WithCompactPhysical()))(t)
	st.Must(etcd.Defragment(ctx, address))(t)
	st.Must(etcd.AlarmDisarm(ctx, &clientv3.AlarmMember{}))(t)
	st.Eventually(t, "there is room", func() bool { return late.State().StoreError == "" })
	late.Put(st.Ads(st.Request, st.Plain("job", "")))
	late.ClaimOf("job")
}

func backupOf(t *testing.T, c st.Client) *bytes.Buffer {
	var file bytes.Buffer
	stream := st.Must(c.Backup(t.Context(), &pb.BackupRequest{}))(t)
	for part, err := stream.Recv(); err == nil; part, err = stream.Recv() {
		file.Write(part.Data)
	}
	return &file
}

func TestAPoolMovesToEtcdAndBack(t *testing.T) {
	shared, ctx := onEtcd(t), t.Context()
	s := st.Start(t, st.Config(t))
	s.Put(st.Ads(st.Resource, bulky("node", 900<<10)))
	s.Put(st.Ads(st.Request, st.Plain("job", ""), st.Plain("next", "")))
	describe := func() string {
		return fmt.Sprint(slices.Concat(s.Entries(st.Resource), s.Entries(st.Request)), s.Claims())
	}
	want := describe()
	for _, to := range []config.Config{shared, st.Config(t)} {
		st.Must(server.Restore(ctx, to, backupOf(t, s.Client)))(t)
		if s = startLeader(t, to); describe() != want {
			t.Errorf("the pool changed on its way to %s", to.Place())
		}
	}
	if _, err := server.Restore(ctx, shared, backupOf(t, s.Client)); err == nil || !strings.Contains(err.Error(), "already holds a pool") {
		t.Errorf("restoring over a pool: %v", err)
	}
}

func TestEtcdSettingsAreChecked(t *testing.T) {
	local := []string{"http://127.0.0.1:0"}
	for want, etcd := range map[string]config.Etcd{
		"need --etcd":       {Pool: "ci"},
		"the pool's name":   {Endpoints: local, Pool: "a/b"},
		"has no TLS":        {Endpoints: append(local, "https://127.0.0.1:0")},
		"http://host:port":  {Endpoints: []string{""}},
		"password_file":     {Endpoints: local, User: "ada"},
		"--replica-address": {Endpoints: local, ReplicaAddress: "host"},
	} {
		cfg := st.Config(t)
		cfg.Etcd = etcd
		ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
		if _, err := server.New(ctx, cfg, st.Logger(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		cancel()
	}
}
