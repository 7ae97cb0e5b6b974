package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc/metadata"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/localetcd"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// A cluster is three members of etcd and three replicas.
type cluster struct {
	t        testing.TB
	etcd     localetcd.Cluster
	replicas []*replica

	// Only a cluster for faults has these.
	network *localetcd.Network
	root    *clientv3.Client
}

type replica struct {
	*process
	args  []string
	links []*localetcd.Link // to each member, if it has them
	// latest reads all that has been acknowledged.
	latest st.Client
}

// outlastsFaults is how long the clients of a cluster retry.
const outlastsFaults = 2 * time.Minute

func startCluster(t testing.TB, yaml string) *cluster {
	c := &cluster{t: t, etcd: st.Must(localetcd.Start(t.Context(), t.TempDir(), 3))(t)}
	t.Cleanup(c.etcd.Kill)
	c.startReplicas(yaml)
	return c
}

const (
	etcdQuota = 64 << 20
	tokenTTL  = 2 * time.Second
)

// startFaultyCluster returns a cluster in which every connection to a member of etcd can be cut.
func startFaultyCluster(t testing.TB, withAuth bool) *cluster {
	network := st.Must(localetcd.StartOnNetwork(t.Context(), t.TempDir(), 3,
		fmt.Sprint("--quota-backend-bytes=", etcdQuota), fmt.Sprint("--auth-token-ttl=", tokenTTL.Seconds())))(t)
	t.Cleanup(func() { _ = network.Close() })
	c, yaml := &cluster{t: t, etcd: network.Cluster, network: network}, ""
	dialAsRoot := func() *clientv3.Client {
		etcd := st.Must(clientv3.New(clientv3.Config{Endpoints: c.etcd.Addresses(), Username: "root", Password: localetcd.Password, Logger: zap.NewNop()}))(t)
		t.Cleanup(func() { _ = etcd.Close() })
		return etcd
	}
	if withAuth {
		check(t, localetcd.EnableAuth(t.Context(), dialAsRoot(), "default"))
		password := filepath.Join(t.TempDir(), "password")
		check(t, os.WriteFile(password, []byte(localetcd.Password), 0o600))
		yaml = fmt.Sprintf("etcd: {user: default, password_file: %q}\n", password)
	}
	c.root = dialAsRoot()
	c.startReplicas(yaml)
	return c
}

func (c *cluster) startReplicas(yaml string) {
	t := c.t
	for range 3 {
		r, endpoints := &replica{}, c.etcd.Addresses()
		for i := 0; c.network != nil && i < len(endpoints); i++ {
			link := st.Must(localetcd.NewLink(endpoints[i]))(t)
			t.Cleanup(func() { _ = link.Close() })
			r.links, endpoints[i] = append(r.links, link), link.Addr().String()
		}
		r.args = append(configure(t, t.TempDir(), yaml), "--etcd", strings.Join(endpoints, ","), "--listen", st.Must(localetcd.FreeAddress())(t))
		r.process = start(t, r.args...)
		r.latest = st.Dial(t, r.GRPC, client.Options{Latest: true, RetryFor: outlastsFaults})
		c.replicas = append(c.replicas, r)
	}
}

// dial returns a client of all replicas, which begins with the nth.
func (c *cluster) dial(n int) st.Client {
	var addresses []string
	for i := range c.replicas {
		addresses = append(addresses, c.replicas[(n+i)%len(c.replicas)].GRPC)
	}
	return st.Dial(c.t, strings.Join(addresses, ","), client.Options{Latest: true, RetryFor: outlastsFaults})
}

// settle waits until every replica is up to date and reaches the leader, and returns
// the leader and a follower.
func (c *cluster) settle() (leader, follower *replica) {
	ctx, cancel := context.WithTimeout(c.t.Context(), 2*st.Patience)
	defer cancel()
	at := -1
	st.Eventually(c.t, "there is a leader", func() bool {
		for _, r := range c.replicas {
			st.Must(r.latest.Renew(ctx, &pb.RenewRequest{}))(c.t)
			address := st.Must(r.latest.Status(ctx, &pb.StatusRequest{}))(c.t).Leader
			at = slices.IndexFunc(c.replicas, func(r *replica) bool { return r.GRPC == address })
		}
		return at >= 0
	})
	return c.replicas[at], c.replicas[(at+1)%len(c.replicas)]
}

func TestAFollowerActsAsItsCallerOverTLS(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	s.stop()
	file := func(name string) string { return filepath.Join(s.dir, name) }
	members := st.Must(localetcd.Start(ctx, t.TempDir(), 1, "--unsafe-no-fsync", "--bcrypt-cost=4", "--client-cert-auth",
		"--cert-file", file("server.crt"), "--key-file", file("server.key"), "--trusted-ca-file", file("ca.crt")))(t)
	defer members.Kill()

	etcd := st.Must(clientv3.New(clientv3.Config{Endpoints: members.Addresses(), TLS: s.tls(issue(t, "root", s.authority)), Logger: zap.NewNop()}))(t)
	defer etcd.Close()
	check(t, localetcd.EnableAuth(ctx, etcd, "ci"))

	config := string(st.Must(os.ReadFile(file("symmatch.yaml")))(t)) + fmt.Sprintf(
		"etcd: {endpoints: ['https://%s'], pool: ci, ca: ca.crt, cert: server.crt, key: server.key, user: ci, password_file: password}\n", members[0].Address)
	check(t, os.WriteFile(file("symmatch.yaml"), []byte(config), 0o600))
	args := []string{"--config", file("symmatch.yaml")}
	for password, want := range map[string]string{"guess": "invalid user ID or password", "password": "permission denied"} {
		check(t, os.WriteFile(file("password"), []byte(password+"\n"), 0o600))
		if out, _ := matchmaker(t, append(args, "--pool", "other")...).CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("got %s, want %q", out, want)
		}
	}
	check(t, os.WriteFile(file("password"), []byte("password\n"), 0o600))
	s.process = start(t, args...)
	leader := s.process
	s.as("bob").Put(st.Ads(st.Resource, st.Plain("node", "")))
	direct := s.overGRPC(t, proof{})
	s.process = start(t, args...)
	st.Must(s.as("bob").Renew(ctx, &pb.RenewRequest{}))(t)
	if state := s.as("reader").State(); state.Leader != leader.GRPC || state.StoreBytes == 0 {
		t.Errorf("the follower has %v", state)
	}
	for name, over := range map[string]func(*testing.T, proof) caller{"gRPC": s.overGRPC, "HTTP": s.overHTTP} {
		for who, want := range map[string]string{"bob": "OK", "ada": "NOT_OWNER", "reader": "WRONG_ROLE"} {
			if got := over(t, proof{cert: issue(t, who, s.authority)})("Cordon", `{"resource": "node"}`); got != want {
				t.Errorf("%s over %s: got %s, want %s", who, name, got, want)
			}
		}
	}
	if got := direct("Cordon", `{"resource": "node"}`); got != "UNAUTHENTICATED" {
		t.Errorf("the leader answers no one with %s", got)
	}
	conn := st.Dial(t, leader.GRPC, client.Options{TLS: s.tls(nil), RetryFor: 1})
	guessed := metadata.AppendToOutgoingContext(ctx, "symmatch-replica-secret", "guess", "symmatch-on-behalf-bin", "admin")
	if resp, err := conn.Cordon(guessed, &pb.CordonRequest{Resource: "node"}); err == nil {
		t.Errorf("a call without the leader's secret got %v", resp)
	}
}
