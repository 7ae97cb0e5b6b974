package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/localetcd"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
)

var writeRelease = flag.Bool("write-release", false, "have -binary, and the negotiator beside it, write the files named all.* under testdata")

// Nothing in these pools runs out as the files age, and nothing is granted on opening them.
const releaseConfig = `manual: true
store: {remember: 800000h}
policy: {back_off: 400000h, half_life: 800000h, limits: {db: 9}, drain: {after: 1ms}, preemption: {by_rank: true, grace: 400000h}}`

// fill makes every kind of change. Its ads have names that start with a tag, and match only each other.
func fill(t *testing.T, p *process, tag string) {
	c, ctx := p.dial(), t.Context()
	ad := func(name, place, attrs string) string {
		return st.Plain(tag+name, fmt.Sprintf(`Place = %q; Requirements = other.Place == Place; %s`, tag+place, attrs))
	}
	negotiate := func() { released(t, "negotiate", "--server", p.GRPC) }
	claim := func(request string) uint64 { return c.ClaimOf(tag + request).Id }
	var costly strings.Builder
	for i := range 40 {
		fmt.Fprintf(&costly, "X%d = X%[2]d + X%[2]d; ", i, i+1)
	}

	leased := st.Ads(st.Resource, ad("gpu", "gpu", `PartitionableSlot = true; Cpus = 8; GPUs = 2; MachineResources = "Cpus GPUs";
		AvailableGPUs = {[Id = "g0"], [Id = "g1"]}; Bytes = "\377"; Rank = 2.5; Note = 1`))
	leased.Ttl, leased.AcceptWithin = durationpb.New(time.Hour), durationpb.New(time.Hour)
	c.Put(leased)
	c.Put(st.Ads(st.Resource, ad("closed", "closed", ""), ad("picky", "picky", "Rank = other.Bid"), ad("spare", "spare", ""), ad("free", "free", ""),
		ad("box", "box", `PartitionableSlot = true; MachineResources = "Cpus"; Cpus = 2`),
		ad("db", "db", ""), ad("web", "web", ""), ad("cache", "cache", "")))
	c.Put(st.Ads(st.Request, ad("train", "gpu", `Owner = "ada"; RequestCpus = 2; RequestGPUs = 1; ConcurrencyLimits = "db:2"`),
		ad("victim", "picky", "Bid = 1"), ad("refused", "spare", ""), ad("small", "box", ""),
		ad("costly", "gpu", costly.String()+"X40 = other.Cpus; Requirements = X0 > 0")))
	c.Put(releaseSubmission(tag))
	st.Must(c.ApplyIntent(ctx, intending(tag+"blog", ad("db", "db", `Choices = {"x", "y"}`), ad("web", "web", ""), ad("cache", "cache", ""), ad("log", "own", ""),
		fmt.Sprintf(`[AllOf = {"%sdb", "%[1]sweb", "%[1]scache", "%[1]slog"}; Resources = {%s}]`, tag, ad("own", "own", "")))))(t)
	st.Must(c.ApplyIntent(ctx, intending(tag+"deleted", ad("m", "nowhere", ""))))(t)
	released(t, "intent", "apply", tag+"shop", shopExample+"template.yaml", "--server", p.GRPC)
	negotiate()

	st.Must(c.AcceptClaim(ctx, &pb.AcceptClaimRequest{Id: claim("train")}))(t)
	st.Must(c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: claim("finished")}))(t)
	st.Must(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: claim("refused")}))(t)
	st.Must(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: claim("blog/" + tag + "web")}))(t)
	st.Must(c.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, tag+"cache")[0], Set: &pb.Ad{Text: `[Place = "elsewhere"]`}}))(t)
	st.Must(c.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, tag+"gpu")[0], Set: &pb.Ad{Text: "[Disk = 9]"}, Unset: []string{"Note"}}))(t)
	st.Must(c.Cordon(ctx, &pb.CordonRequest{Resource: tag + "closed"}))(t)
	st.Must(c.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Resource, tag+"free")}))(t)
	st.Must(c.DeleteIntent(ctx, &pb.DeleteIntentRequest{Name: tag + "deleted"}))(t)
	st.Must(c.SetAccount(ctx, &pb.SetAccountRequest{Name: tag + "user", Factor: new(7.0), Floor: new(2.0), Ceiling: new(9.0), RealPriority: new(40.0)}))(t)
	c.Put(st.Ads(st.Request, ad("bidder", "picky", "Bid = 2"), ad("large", "box", "RequestCpus = 2")))
	negotiate()
}

const shopExample = "../../examples/tosca/three-tier/"

func releaseSubmission(tag string) *pb.AdvertiseRequest {
	req := st.Ads(st.Request, st.Plain(tag+"finished", fmt.Sprintf(`Place = "%sfree"; Requirements = other.Place == Place`, tag)))
	req.OperationId = "submit " + tag
	return req
}

// released runs the negotiator that lies beside -binary. A negative verdict is no failure.
func released(t *testing.T, args ...string) {
	cmd := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(*binary), "negotiator"), args...)
	if out, err := cmd.CombinedOutput(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("negotiator %q: %v\n%s", args, err, out)
	}
}

// makeRelease fills a pool twice, and restores it from a backup in between.
// So the first filling is in the snapshot, and the second in the commits after it.
func makeRelease(t *testing.T) {
	first := filepath.Join(t.TempDir(), "first.backup")
	p := start(t, configure(t, t.TempDir(), releaseConfig)...)
	released(t, "advertise", "--server", p.GRPC,
		"--inventory", shopExample+"inventory.yaml", "--inventory", shopExample+"inventory-elk.yaml", "--inventory", shopExample+"inventory-loki.yaml")
	fill(t, p, "a-")
	released(t, "backup", first, "--server", p.GRPC)
	p.stop()
	refill := func(answersFile string, args ...string) *process {
		st.Must(matchmaker(t, append(args, "restore", first)...).Output())(t)
		p := start(t, args...)
		fill(t, p, "b-")
		writePacked(t, answersFile, st.Must(json.MarshalIndent(answersOf(t, p.dial()), "", " "))(t))
		return p
	}

	dir := t.TempDir()
	p = refill("all.answers.json.gz", configure(t, dir, releaseConfig)...)
	check(t, os.RemoveAll(fixture(store.Format, "all.backup")))
	released(t, "backup", fixture(store.Format, "all.backup"), "--server", p.GRPC)
	p.stop()
	pack(t, dir, "all.db.gz")

	etcd := startEtcd(t)
	refill("all.etcd.answers.json.gz", etcdArgs(t, etcd)...).stop()
	dump := map[string][]byte{}
	for _, pair := range st.Must(etcd.Get(t.Context(), "", clientv3.WithPrefix()))(t).Kvs {
		if pair.Lease == 0 {
			dump[string(pair.Key)] = pair.Value
		}
	}
	writePacked(t, "all.etcd.json.gz", st.Must(json.MarshalIndent(dump, "", " "))(t))
}

func startEtcd(t *testing.T) *clientv3.Client {
	members := st.Must(localetcd.Start(t.Context(), t.TempDir(), 1, "--unsafe-no-fsync"))(t)
	t.Cleanup(members.Kill)
	etcd := st.Must(clientv3.New(clientv3.Config{Endpoints: members.Addresses(), Logger: zap.NewNop()}))(t)
	t.Cleanup(func() { _ = etcd.Close() })
	return etcd
}

func etcdArgs(t *testing.T, etcd *clientv3.Client) []string {
	return append(configure(t, t.TempDir(), releaseConfig), "--etcd", etcd.Endpoints()[0])
}

// answersOf returns all that a server tells of its pool, as decoded JSON.
func answersOf(t *testing.T, c st.Client) map[string]any {
	ctx, answers := t.Context(), map[string]any{}
	add := func(name string, m proto.Message) {
		var value any
		check(t, json.Unmarshal(st.Must(protojson.Marshal(m))(t), &value))
		answers[name] = value
	}
	for _, tag := range []string{"a-", "b-"} {
		gone := slices.Concat(st.IDs(st.Request, tag+"finished"), st.IDs(st.Resource, tag+"free"))
		for i, lease := range st.Must(c.Renew(ctx, &pb.RenewRequest{Ids: gone}))(t).Leases {
			add("departure "+gone[i].Name, lease)
		}
		// Holds and back-offs show only as the reasons for which these wait.
		for _, name := range []string{"bidder", "large", "refused"} {
			add("reason "+tag+name, st.Must(c.Explain(ctx, &pb.ExplainRequest{Request: tag + name}))(t).Explanation.Reason)
		}
		// It is a retry, so it is answered from the stored operation, and adds no request.
		for _, result := range st.Must(c.Advertise(ctx, releaseSubmission(tag)))(t).Results {
			add("retry "+tag, result)
		}
	}
	for _, kind := range []pb.Kind{st.Resource, st.Request} {
		for _, entry := range c.Entries(kind) {
			add(fmt.Sprint(kind, " ", entry.Id.Name), entry)
		}
	}
	for _, claim := range c.Claims() {
		add(fmt.Sprint("claim ", claim.Id), claim)
	}
	for _, intent := range listIntents(t, c) {
		add("intent "+intent.Name, intent)
	}
	for _, account := range st.Must(c.ListAccounts(ctx, &pb.ListAccountsRequest{}))(t).Accounts {
		if !strings.HasSuffix(account.Name, "-user") {
			account.Priority, account.RealPriority = 0, 0 // They move towards its usage.
		}
		add("account "+account.Name, account)
	}
	return answers
}

// prose names the fields that may be reworded.
var prose = []string{"detail", "message"}

// compareAnswers reports what is missing from an answer, or differs. It may have gained fields.
func compareAnswers(t *testing.T, path string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for name, value := range want {
			if !slices.Contains(prose, name) {
				compareAnswers(t, path+"."+name, value, got[name])
			}
		}
	case []any:
		got, _ := got.([]any)
		if len(got) != len(want) {
			t.Errorf("%s has %d items, want %d", path, len(got), len(want))
			return
		}
		for i := range want {
			compareAnswers(t, fmt.Sprint(path, ".", i), want[i], got[i])
		}
	default:
		// The priority of an idle account takes 91 years to halve.
		before, _ := want.(float64)
		after, _ := got.(float64)
		if got != want && (!strings.HasSuffix(path, "riority") || math.Abs(after-before) > before/2) {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func checkAnswers(t *testing.T, format int, file string, args []string) {
	var want map[string]any
	check(t, json.Unmarshal(readPacked(t, format, file), &want))
	p := start(t, args...)
	got := answersOf(t, p.dial())
	compareAnswers(t, "", want, got)
	for name := range got {
		if want[name] == nil {
			t.Errorf("there is also %s", name)
		}
	}
	p.stop()
}

// The kinds of change that the records must have between them, so that none goes untested.
var (
	inSnapshot = strings.Fields("Advertised Granted BackedOff Held AccountSet Numbered IntentApplied IntentRepaired operation departure")
	inCommits  = strings.Fields(`Advertised Patched Removed Cordoned SetAside Granted Accepted Preempted Ended BackedOff Held
		AccountSet IntentApplied IntentRepaired IntentDeleted operation`)
)

func checkKinds(t *testing.T, records iter.Seq2[[]byte, error], want []string) {
	t.Helper()
	has := map[string]bool{}
	for data, err := range records {
		record := st.Must(store.Decode(st.Must(data, err)(t)))(t)
		for _, change := range record.Changes {
			has[strings.TrimPrefix(fmt.Sprintf("%T", change.What), "matchmaker.")] = true
		}
		has["operation"] = has["operation"] || len(record.Operations) > 0
		has["departure"] = has["departure"] || len(record.Departures) > 0
	}
	for _, kind := range want {
		if !has[kind] {
			t.Errorf("the records have no %s", kind)
		}
	}
}

func checkStoredKinds(t *testing.T, s store.Store) {
	extent := st.Must(s.Extent(t.Context()))(t)
	checkKinds(t, s.Snapshot(t.Context()), inSnapshot)
	checkKinds(t, s.Commits(t.Context(), extent.Snapshot), inCommits)
	check(t, s.Close())
}

func TestWhatWasReleasedOpensWhole(t *testing.T) {
	if *writeRelease {
		makeRelease(t)
	}
	for format := 1; format <= store.Format; format++ {
		t.Run(fmt.Sprint("folder", format), func(t *testing.T) {
			dir := unpack(t, format, "all.db.gz")
			checkStoredKinds(t, st.Must(store.OpenBolt(filepath.Join(dir, "data")))(t))
			checkAnswers(t, format, "all.answers.json.gz", configure(t, unpack(t, format, "all.db.gz"), releaseConfig))
		})
		t.Run(fmt.Sprint("backup", format), func(t *testing.T) {
			file, args := fixture(format, "all.backup"), configure(t, t.TempDir(), releaseConfig)
			checkKinds(t, store.ReadBackup(bytes.NewReader(st.Must(os.ReadFile(file))(t))), inSnapshot)
			st.Must(matchmaker(t, append(args, "restore", file)...).Output())(t)
			checkAnswers(t, format, "all.answers.json.gz", args)
		})
		t.Run(fmt.Sprint("etcd", format), func(t *testing.T) {
			var dump map[string][]byte
			check(t, json.Unmarshal(readPacked(t, format, "all.etcd.json.gz"), &dump))
			etcd := startEtcd(t)
			for key, value := range dump {
				st.Must(etcd.Put(t.Context(), key, string(value)))(t)
			}
			options := store.EtcdOptions{Endpoints: etcd.Endpoints(), Pool: "default", Log: st.Logger(t)}
			checkStoredKinds(t, st.Must(store.OpenEtcd(t.Context(), options))(t))
			checkAnswers(t, format, "all.etcd.answers.json.gz", etcdArgs(t, etcd))
		})
	}
}
