package main

import (
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/tosca"
)

// An estate is a server with 1,000 copies of the three-tier example over 10,000
// machines in 20 regions, and a watch of everything on it.
type estate struct {
	st.Client
	b        *testing.B
	machines map[string]*classad.Ad
	next     func() (*pb.WatchResponse, error, bool)
	claims   map[uint64]*pb.Claim
	// broken are the intents that have lost a claim, until the watch shows them satisfied.
	broken map[string]bool
	random *rand.Rand
	spares int
}

const estateRegions = 20

func newEstate(b *testing.B) *estate {
	load := func(name string) *tosca.Template {
		return st.Must(tosca.Load(os.DirFS("../../examples/tosca/three-tier"), "", name))(b)
	}
	var text strings.Builder
	text.WriteString("tosca_definitions_version: tosca_2_0\nimports: [ types.yaml ]\nservice_template:\n  node_templates:\n")
	e := &estate{b: b, machines: map[string]*classad.Ad{}, claims: map[uint64]*pb.Claim{}, broken: map[string]bool{}, random: rand.New(rand.NewPCG(1, 8))}
	for i := range 10_000 {
		size := 1 << e.random.IntN(3)
		fmt.Fprintf(&text, "    m%05d: { type: Machine, properties: { region: r%d }, capabilities: { host: { properties: { cores: %d, memory: %d GB } } } }\n",
			i, i%estateRegions, 4*size, 16*size)
	}
	inventory, shop := load("inventory.yaml").Bundle(), load("template.yaml").Bundle()
	inventory.Files[inventory.Main] = []byte(text.String())
	ads, _, err := st.Must(inventory.Load())(b).Providers()
	check(b, err)
	for _, ad := range ads {
		name, _ := ad.Eval(classad.Reference("Name")).AsString()
		e.machines[name] = ad
	}
	e.Client = start(b, configure(b, b.TempDir(), "")...).dial()
	e.offer(append(ads, load("inventory-elk.yaml").Ad(), load("inventory-loki.yaml").Ad()))
	next, stop := iter.Pull2(e.Follow(b.Context(), &pb.WatchRequest{After: e.State().Revision, Format: pb.AdFormat_AD_FORMAT_NONE}))
	b.Cleanup(stop)
	e.next = next
	for i := range 1000 {
		name := fmt.Sprint("shop", i)
		gang := &pb.Gang{Template: &pb.Template{Main: shop.Main, Files: shop.Files}, Inputs: map[string]string{"region": fmt.Sprint("r", i%estateRegions)}}
		e.broken[name] = true
		e.await(st.Must(e.ApplyIntent(b.Context(), &pb.ApplyIntentRequest{Name: name, Gang: gang}))(b).Revision)
	}
	return e
}

func (e *estate) offer(ads []*classad.Ad) {
	for result, err := range e.AdvertiseAll(e.b.Context(), client.Terms{Kind: st.Resource}, ads) {
		check(e.b, client.Err(st.Must(result, err)(e.b).Failure))
	}
}

// await follows the watch up to a revision, and on until no intent is broken. It counts the repairs.
func (e *estate) await(at *pb.Revision) (repairs int) {
	for seen := uint64(0); seen < at.Counter || len(e.broken) > 0; {
		resp, err, _ := e.next()
		if check(e.b, err); !resp.More {
			seen = resp.Revision.Counter
		}
		for _, event := range resp.Events {
			switch event := event.Kind.(type) {
			case *pb.Event_Granted:
				e.claims[event.Granted.Id] = event.Granted
			case *pb.Event_Ended:
				delete(e.claims, event.Ended.Claim.Id)
				if intent, _, ok := strings.Cut(event.Ended.Claim.Request, "/"); ok {
					e.broken[intent] = true
				}
			case *pb.Event_Intent:
				if in := event.Intent.Intent; in.State == satisfied {
					delete(e.broken, in.Name)
					repairs++
				} else if event.Intent.Kind == pb.IntentEvent_KIND_REPAIRED {
					e.b.Fatalf("%v", in)
				}
			}
		}
	}
	return repairs
}

// lose times the withdrawal of machines until every repair is on the watch, and then
// replaces them under other names, so that no intent backs off from one.
func (e *estate) lose(took *timings, names ...string) (repairs int) {
	took.measure(func() {
		repairs = e.await(st.Must(e.Withdraw(e.b.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Resource, names...)}))(e.b).Revision)
	})
	var spares []*classad.Ad
	for _, name := range names {
		e.spares++
		spare := fmt.Sprint(name[:len("m00000")], "-", e.spares)
		e.machines[spare] = e.machines[name].With(classad.Attr("Name", classad.String(spare)))
		spares = append(spares, e.machines[spare])
		delete(e.machines, name)
	}
	e.offer(spares)
	e.await(e.State().Revision)
	return repairs
}

// BenchmarkRepairOneLoss withdraws a machine that is in use. Turn and turn about, it
// times a plain request from being sent to its claim arriving on the same watch.
func BenchmarkRepairOneLoss(b *testing.B) {
	e := newEstate(b)
	var losses, requests timings
	repairs := 0
	for b.Loop() {
		ids := slices.Sorted(maps.Keys(e.claims))
		repairs += e.lose(&losses, e.claims[ids[e.random.IntN(len(ids))]].Resource)
		request := st.Ads(st.Request, st.Plain("plain", fmt.Sprintf(`Requirements = other.region == "r%d"`, e.random.IntN(estateRegions))))
		before := len(e.claims)
		if requests.measure(func() { e.await(e.Put(request)) }); len(e.claims) != before+1 {
			b.Fatal("the plain request has no claim")
		}
		e.await(st.Must(e.Withdraw(b.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Request, "plain")}))(b).Revision)
	}
	b.ReportMetric(losses.ms(0.5), "repair-p50-ms")
	b.ReportMetric(losses.ms(0.99), "repair-p99-ms")
	b.ReportMetric(requests.ms(0.5), "request-p50-ms")
	b.ReportMetric(requests.ms(0.99), "request-p99-ms")
	b.ReportMetric(losses.ms(0.5)/requests.ms(0.5), "x-request")
	b.ReportMetric(float64(repairs)/float64(len(losses)), "intents/loss")
}

// BenchmarkRepairMassLoss withdraws a random tenth of the machines in one call.
func BenchmarkRepairMassLoss(b *testing.B) {
	e := newEstate(b)
	var losses timings
	repairs := 0
	for b.Loop() {
		names := slices.Sorted(maps.Keys(e.machines))
		e.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		repairs += e.lose(&losses, names[:len(names)/10]...)
	}
	b.ReportMetric(losses.ms(0.5), "all-repaired-p50-ms")
	b.ReportMetric(losses.ms(1), "all-repaired-max-ms")
	b.ReportMetric(float64(repairs)/float64(len(losses)), "intents/loss")
}
