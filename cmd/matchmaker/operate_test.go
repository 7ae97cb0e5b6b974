package main

import (
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// expectOutput runs negotiator against the process, and checks that each of the pieces is in what it prints.
func (p *process) expectOutput(command string, pieces ...string) {
	p.t.Helper()
	var out strings.Builder
	cli.Run(p.t.Context(), append(strings.Fields(command), "--server", p.GRPC), strings.NewReader(""), &out, &out)
	for _, piece := range pieces {
		if !strings.Contains(out.String(), piece) {
			p.t.Errorf("%s printed no %q:\n%s", command, piece, &out)
		}
	}
}

const bigNode = `PartitionableSlot = true; MachineResources = "Cpus Memory"; Cpus = 64; Memory = 64000`

func TestAReloadChangesThePolicyAndABadFileNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := configure(t, dir, "http: 127.0.0.1:0\npolicy: {groups: {g: {quota: 4}}}")
	p := start(t, args...)
	c := p.dial()
	c.Put(st.Ads(st.Resource, st.Plain("node", bigNode)))
	for i := range 10 {
		c.Put(st.Ads(st.Request, st.Plain(fmt.Sprint("job", i), `AccountingGroup = "g.ada"; RequestCpus = 2; RequestMemory = 1000`)))
	}
	expectClaims := func(n int) {
		t.Helper()
		st.Must(st.Must(c.Negotiate(t.Context(), &pb.NegotiateRequest{}))(t).Recv())(t)
		if got := len(c.Claims()); got != n {
			t.Fatalf("%d claims, want %d", got, n)
		}
	}
	configure(t, dir, "policy: {groups: {g: {qouta: 6}}}")
	p.expectOutput("config reload", "symmatch.yaml:4:", `unknown key "qouta"`)
	expectClaims(2)
	for series, want := range map[string]float64{
		"symmatch_config_reload_failed": 1, `symmatch_waiting_requests{reason="quota"}`: 8, `symmatch_capacity_free{resource="Cpus"}`: 60,
		`symmatch_group_used{group="g",resource="Memory"}`: 2000, `symmatch_group_quota{group="g",resource="weight"}`: 4,
	} {
		if got := p.metric(series); got != want {
			t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
	if p.metric(`symmatch_oldest_wait_seconds{group="g"}`) <= 0 {
		t.Error("no request has waited")
	}

	configure(t, dir, "tick: 1m\npolicy: {groups: {g: {quota: 6}}}")
	p.expectOutput("config check -o tsv "+args[1], "policy.groups.g.quota\t4\t6\treload\n", "tick\t10s\t1m0s\trestart\n")
	check(t, p.cmd.Process.Signal(syscall.SIGHUP))
	st.Eventually(t, "the new quota is used", func() bool { return len(c.Claims()) == 3 })

	configure(t, dir, "policy: {weight: Memory, groups: {g: {quota: 5000}}}")
	p.expectOutput("config reload", "policy.weight")
	expectClaims(5)

	p.kill()
	configure(t, dir, "policy: {weight: Cpus * 10, groups: {g: {quota: 140}}}")
	c = start(t, args...).dial()
	expectClaims(7)
	if log := p.log.String(); !strings.Contains(log, `"msg":"audit","action":"ReloadConfig"`) || !strings.Contains(log, "needs a restart") {
		t.Errorf("the log is %s", log)
	}
}

func TestTokensAndCertificatesRotateUnderLoad(t *testing.T) {
	t.Parallel()
	s, ctx := &site{dir: t.TempDir(), authority: issue(t, "authority", nil)}, t.Context()
	save(t, s.authority, filepath.Join(s.dir, "ca"))
	token := func(n int) string { return tokenOf(fmt.Sprint("fleet", n)) }
	// write gives the fleet some tokens, and the server a new certificate.
	write := func(tokens ...int) (*tls.Certificate, []string) {
		var files []string
		for _, n := range tokens {
			files = append(files, fmt.Sprint(n, ".token"))
			check(t, os.WriteFile(filepath.Join(s.dir, fmt.Sprint(n, ".token")), []byte(token(n)), 0o600))
		}
		cert := issue(t, "server", s.authority)
		save(t, cert, filepath.Join(s.dir, "server"))
		return cert, configure(t, s.dir, "tls: {cert: server.crt, key: server.key, client_ca: ca.crt}\n"+
			"identities: [{name: ops, role: admin}, {name: fleet, role: advertiser, token_file: ["+strings.Join(files, ", ")+"]}]")
	}
	_, args := write(0)
	s.process = start(t, args...)
	ops := st.Dial(t, s.GRPC, client.Options{TLS: s.tls(issue(t, "ops", s.authority))})
	dial := func(n int) st.Client {
		return st.Dial(t, s.GRPC, client.Options{TLS: s.tls(nil), Token: token(n), RetryFor: 1})
	}
	first := dial(0)
	watch := st.Must(first.Watch(ctx, &pb.WatchRequest{ClaimsOnly: true}))(t)
	st.Must(watch.Recv())(t)

	var switching sync.RWMutex
	var calls atomic.Int64
	var done atomic.Bool
	var workers sync.WaitGroup
	defer workers.Wait()
	defer done.Store(true)
	fleet := first
	for i := range 4 {
		workers.Go(func() {
			for !done.Load() {
				switching.RLock()
				if _, err := fleet.Advertise(ctx, st.Ads(st.Resource, st.Plain(fmt.Sprint("node", i), ""))); err != nil {
					t.Error(err)
				}
				switching.RUnlock()
				calls.Add(1)
			}
		})
	}
	reload := func(tokens ...int) {
		cert, _ := write(tokens...)
		st.Must(ops.ReloadConfig(ctx, &pb.ReloadConfigRequest{}))(t)
		conn := st.Must((&tls.Dialer{Config: s.tls(nil)}).DialContext(ctx, "tcp", s.GRPC))(t).(*tls.Conn)
		defer conn.Close()
		if !conn.ConnectionState().PeerCertificates[0].Equal(cert.Leaf) {
			t.Error("the server shows an old certificate")
		}
		before := calls.Load()
		st.Eventually(t, "more calls are made", func() bool { return calls.Load() > before+20 })
	}
	for n := 1; n <= 5; n++ {
		reload(n-1, n)
		next := dial(n)
		next.State()
		switching.Lock()
		fleet = next
		switching.Unlock()
		reload(n)
	}
	t.Log(calls.Load(), "calls")
	_, err := first.Status(ctx, &pb.StatusRequest{})
	var watchErr error
	for watchErr == nil {
		_, watchErr = watch.Recv()
	}
	if wire.Reason(err) != "UNAUTHENTICATED" || wire.Reason(watchErr) != "UNAUTHENTICATED" {
		t.Errorf("with a retired token, a call got %v and an open watch %v", err, watchErr)
	}
	configure(t, s.dir, "")
	if _, err := ops.ReloadConfig(ctx, &pb.ReloadConfigRequest{}); wire.Reason(err) != "BAD_CONFIG" {
		t.Errorf("a file without identities got %v", err)
	}
}

func TestHistorySaysHowARequestEndedAfterACrash(t *testing.T) {
	t.Parallel()
	args := configure(t, t.TempDir(), "policy: {groups: {g: {quota: 9}}}")
	p := start(t, args...)
	c := p.dial()
	c.Put(st.Ads(st.Resource, st.Plain("alder", "Cpus = 4")))
	c.Put(st.Ads(st.Request, st.Plain("build", `AccountingGroup = "g.ada"`), st.Plain("stuck", "Requirements = false")))
	p.expectOutput("release 1 --outcome failed --result ExitCode=3", "released")
	p.expectOutput("withdraw --request stuck", "withdrew")
	p.kill()
	p = start(t, args...)
	p.expectOutput("history -o tsv", "build\talder\t1\tg.ada\t", "\tdone\tfailed\t[ExitCode = 3]\nstuck\t-\t-\t")
	p.expectOutput("history build -o long", "QDate = ", "RemoteWallClockTime = ", "ExitCode = 3\n", "JobStatus = 4\n", `LastRemoteHost = "alder"`)
	p.expectOutput("history --last 1 -o json", `"cause": "withdrawn"`)
	p.expectOutput("explain build", "build left the pool", "on alder. It failed.")
	p.expectOutput("usage --by group --from 1h -o tsv", "g\t1\t", "Cpus=")
}

// runJobs has each job granted and released, and returns their names. The pool needs a free resource.
func runJobs(t *testing.T, c st.Client, prefix string, n int) (names []string) {
	for i := range n {
		name := fmt.Sprint(prefix, i)
		c.Put(st.Ads(st.Request, st.Plain(name, "")))
		st.Must(c.ReleaseClaim(t.Context(), &pb.ReleaseClaimRequest{Id: c.ClaimOf(name).Id}))(t)
		names = append(names, name)
	}
	return names
}

func (c *cluster) expectHistory(want []string) {
	c.t.Helper()
	for _, r := range c.replicas {
		var page *pb.ListHistoryResponse
		st.Eventually(c.t, "the history has no gap", func() bool {
			page = st.Must(r.latest.ListHistory(c.t.Context(), &pb.ListHistoryRequest{}))(c.t)
			return len(page.Missing) == 0
		})
		var got []string
		for _, e := range page.Entries {
			got = append(got, e.Request)
		}
		if !slices.Equal(got, want) {
			c.t.Errorf("the history of %s is %q, want %q", r.GRPC, got, want)
		}
	}
}

func TestReplicasShareThePolicyAndTheHistory(t *testing.T) {
	t.Parallel()
	const config = "store: {history: 4}\npolicy: {groups: {g: {quota: %d}}}"
	c, ctx := startCluster(t, fmt.Sprintf(config, 2)), t.Context()
	expectQuota := func(want float64) {
		t.Helper()
		for _, r := range c.replicas {
			st.Eventually(t, fmt.Sprint("the quota is ", want), func() bool {
				return st.Must(r.latest.ListAccounts(ctx, &pb.ListAccountsRequest{}))(t).Groups[0].Quota == want
			})
		}
	}
	leader, follower := c.settle()
	configure(t, filepath.Dir(follower.args[1]), fmt.Sprintf(config, 7))
	st.Must(follower.latest.ReloadConfig(ctx, &pb.ReloadConfigRequest{}))(t)
	expectQuota(7)

	all := c.dial(0)
	all.Put(st.Ads(st.Resource, st.Plain("node", "")))
	ran := runJobs(t, all, "before", 10)
	leader.kill()
	leader.process = start(t, leader.args...)
	ran = append(ran, runJobs(t, all, "after", 10)...)
	expectQuota(7) // though two of the files say 2

	follower.stop()
	ran = append(ran, runJobs(t, all, "missed", 40)...)
	configure(t, filepath.Dir(follower.args[1]), fmt.Sprintf(config, 9))
	check(t, os.RemoveAll(filepath.Join(filepath.Dir(follower.args[1]), "data")))
	follower.process = start(t, follower.args...)
	expectQuota(9)
	c.expectHistory(ran)
}
