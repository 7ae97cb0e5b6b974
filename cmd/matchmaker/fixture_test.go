package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

var writeFixture = flag.Bool("write-fixture", false, "store data folders and a backup in the present format under testdata")

// fixtureConfig keeps what a fixture remembers from running out as it ages.
const fixtureConfig = "store: {history: 4, remember: 800000h}\npolicy: {back_off: 400000h}"

func fixtureSubmission() *pb.AdvertiseRequest {
	req := st.Ads(st.Request, st.Plain("finished", ""))
	req.OperationId = "submit finished"
	return req
}

func makeFixture(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	p := start(t, configure(t, dir, fixtureConfig)...)
	c := p.dial()
	c.Put(st.Ads(st.Resource, st.Plain("gpu", `PartitionableSlot = true; Cpus = 8; Memory = 64; Disk = 9; GPUs = 2;
		MachineResources = "Cpus Memory Disk GPUs"; AvailableGPUs = {[Id = "g0"], [Id = "g1"]}; Bytes = "\377"`)))
	c.Put(fixtureSubmission())
	st.Must(c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: c.ClaimOf("finished").Id}))(t)
	for n := range 3 { // dead changes, which bring on a snapshot
		req := st.Ads(st.Request)
		for i := range 20 {
			req.Ads = append(req.Ads, &pb.Ad{Text: st.Plain("refused", fmt.Sprintf("N = %d", 20*n+i))})
		}
		c.Put(req)
	}
	st.Must(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: c.ClaimOf("refused").Id}))(t)
	train := st.Ads(st.Request, st.Plain("train", `Owner = "ada"; RequestCpus = 2; RequestGPUs = 1`))
	train.Ttl = durationpb.New(time.Hour)
	c.Put(train)
	c.Put(st.Ads(st.Resource, st.Plain("closed", "Requirements = false")))
	st.Must(c.Cordon(ctx, &pb.CordonRequest{Resource: "closed"}))(t)
	st.Must(c.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, "gpu")[0], Set: &pb.Ad{Text: "[Disk = 9]"}}))(t)
	st.Must(c.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, "closed")[0], Set: &pb.Ad{Text: "[Note = 1]"}}))(t)
	p.stop()

	pack(t, dir, "pool.db.gz")
}

func fixture(format int, name string) string {
	return filepath.Join("testdata", fmt.Sprint("format", format), name)
}

// pack keeps the store of a server that has stopped.
func pack(t *testing.T, dir, name string) {
	writePacked(t, name, st.Must(os.ReadFile(filepath.Join(dir, "data", "pool.db")))(t))
}

func writePacked(t *testing.T, name string, data []byte) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	to := fixture(store.Format, name)
	check(t, errors.Join(err, w.Close(), os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, packed.Bytes(), 0o644)))
}

func readPacked(t *testing.T, format int, name string) []byte {
	packed := st.Must(os.ReadFile(fixture(format, name)))(t)
	return st.Must(io.ReadAll(st.Must(gzip.NewReader(bytes.NewReader(packed)))(t)))(t)
}

// unpack returns a folder whose "data" is a copy of a stored one.
func unpack(t *testing.T, format int, name string) string {
	dir, file := t.TempDir(), readPacked(t, format, name)
	check(t, errors.Join(os.Mkdir(filepath.Join(dir, "data"), 0o700), os.WriteFile(filepath.Join(dir, "data", "pool.db"), file, 0o600)))
	return dir
}

// The fixture of each format stays for as long as that format must open.
func TestStoredFoldersStillOpen(t *testing.T) {
	if *writeFixture {
		makeFixture(t)
	}
	for format := 1; format <= store.Format; format++ {
		c := start(t, configure(t, unpack(t, format, "pool.db.gz"), fixtureConfig)...).dial()

		c.Put(fixtureSubmission()) // a retry, which must change nothing
		resources, requests, claims := c.Entries(st.Resource), c.Entries(st.Request), c.Claims()
		gone := st.Must(c.Renew(t.Context(), &pb.RenewRequest{Ids: st.IDs(st.Request, "finished")}))(t).Leases[0]
		if len(resources) != 2 || len(requests) != 2 || len(claims) != 1 {
			t.Fatalf("format %d has %v, %v and %v", format, resources, requests, claims)
		}
		got := fmt.Sprintln(resources[0].Cordoned, strings.Contains(resources[0].Ad.Text, "Note = 1"), strings.Contains(resources[1].Ad.Text, `"\377"`),
			requests[1].Ttl.AsDuration(), claims[0].Id, claims[0].Submitter, cpus(claims[0]), claims[0].Amounts[len(claims[0].Amounts)-1].Devices, gone.Cause)
		if want := "true true true 1h0m0s 3 ada 2 [g0] CAUSE_DONE\n"; got != want {
			t.Errorf("format %d: got %q, want %q", format, got, want)
		}
	}
}

// makeIntentFixture stores a template's intent, a gang's that a refusal has degraded, and an account.
func makeIntentFixture(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	p := start(t, configure(t, dir, fixtureConfig)...)
	negotiator := func(args ...string) {
		if cli.Run(ctx, append(args, "--server", p.GRPC), nil, t.Output(), t.Output()) != 0 {
			t.Fatalf("negotiator %q failed", args)
		}
	}
	negotiator("advertise", "--inventory", shopExample+"inventory.yaml", "--inventory", shopExample+"inventory-elk.yaml", "--inventory", shopExample+"inventory-loki.yaml")
	negotiator("intent", "apply", "shop", shopExample+"template.yaml")
	c := p.dial()
	c.Put(st.Ads(st.Resource, st.Plain("a", `Does = "db"`), st.Plain("b", `Does = "web"`)))
	st.Must(c.ApplyIntent(ctx, intending("blog", st.Plain("db", `Requirements = other.Does == "db"`), st.Plain("web", `Requirements = other.Does == "web"`))))(t)
	st.Must(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: c.ClaimOf("blog/web").Id}))(t)
	st.Must(c.SetAccount(ctx, &pb.SetAccountRequest{Name: "ada", Factor: new(7.0), Ceiling: new(9.0)}))(t)
	negotiator("negotiate")
	check(t, os.RemoveAll(fixture(store.Format, "intents.backup")))
	negotiator("backup", fixture(store.Format, "intents.backup"))
	p.stop()
	pack(t, dir, "intents.db.gz")
}

func TestStoredIntentsAreStillRepaired(t *testing.T) {
	if *writeFixture {
		makeIntentFixture(t)
	}
	for format := 1; format <= store.Format; format++ {
		restored := configure(t, t.TempDir(), fixtureConfig)
		st.Must(matchmaker(t, append(restored, "restore", fixture(format, "intents.backup"))...).Output())(t)
		for from, args := range map[string][]string{"folder": configure(t, unpack(t, format, "intents.db.gz"), fixtureConfig), "backup": restored} {
			t.Run(fmt.Sprint(from, format), func(t *testing.T) { repairStoredIntents(t, start(t, args...).dial()) })
		}
	}
}

func repairStoredIntents(t *testing.T, c st.Client) {
	ctx := t.Context()
	expect := func(want string) {
		t.Helper()
		st.Must(st.Must(c.Negotiate(ctx, &pb.NegotiateRequest{}))(t).Recv())(t)
		var got []string
		for _, in := range listIntents(t, c) {
			got = append(got, in.Name, wire.Word(in.State), wire.Word(in.LastRepair.Occasion))
			for _, b := range in.Report.Bindings {
				if b.Requirement == "" {
					got = append(got, b.Node+":"+b.Target)
				}
			}
		}
		if strings.Join(got, " ") != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	expect("blog degraded lost db:a shop satisfied applied monitoring:elk")
	c.Put(st.Ads(st.Resource, st.Plain("c", `Does = "web"`)))
	st.Must(c.Withdraw(ctx, &pb.WithdrawRequest{Ids: st.IDs(st.Resource, "eu-large")}))(t)
	expect("blog satisfied freed db:a web:c shop satisfied lost monitoring:loki")
	if ada := st.Must(c.ListAccounts(ctx, &pb.ListAccountsRequest{}))(t).Accounts[0]; ada.Name != "ada" || ada.Factor != 7 || ada.Ceiling != 9 {
		t.Errorf("the first account is %v", ada)
	}
}
