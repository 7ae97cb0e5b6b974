package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

const satisfied = pb.IntentState_INTENT_STATE_SATISFIED

func intending(name string, ads ...string) *pb.ApplyIntentRequest {
	return &pb.ApplyIntentRequest{Name: name, Gang: &pb.Gang{Ads: st.Ads(st.Request, ads...).Ads}}
}

func listIntents(t testing.TB, c st.Client) (all []*pb.Intent) {
	for intent, err := range c.ListAllIntents(t.Context(), &pb.ListIntentsRequest{PageSize: 64}) {
		all = append(all, st.Must(intent, err)(t))
	}
	return all
}

func allSatisfied(t testing.TB, c st.Client) bool {
	return !slices.ContainsFunc(listIntents(t, c), func(in *pb.Intent) bool { return in.State != satisfied })
}

func TestIntentsAreOwnedChargedAndCapped(t *testing.T) {
	onBothTransports(t, func(t *testing.T, s *site, connect func(proof) caller) {
		apply := func(name, attrs string) string { return protojson.Format(intending(name, st.Plain("web", attrs))) }
		s.as("bob").Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
		for _, c := range [][4]string{
			{"ada", "ApplyIntent", apply("shop", `Owner = "bob"`), "IMPERSONATION"},
			{"ada", "ApplyIntent", apply("shop", ""), "OK"},
			{"bob", "ApplyIntent", apply("shop", ""), "NOT_OWNER"},
			{"scheduler", "DeleteIntent", `{"name": "shop"}`, "NOT_OWNER"},
			{"bob", "Advertise", advertising(st.Request, "shop/db", ""), "BAD_AD"},
			{"admin", "ApplyIntent", apply("shop", "X = 1"), "OK"},
			{"reader", "GetIntent", `{"name": "shop"}`, "OK"},
			{"reader", "GetIntent", `{"name": "other"}`, "NO_SUCH_INTENT"},
			{"ada", "ApplyIntent", `{"name": "t", "gang": {"template": {"main": "absent.yaml"}}}`, "BAD_TEMPLATE"},
			{"ada", "Advertise", advertising(st.Resource, "t", `ToscaMain = "absent.yaml"`), "BAD_TEMPLATE"},
			{"bob", "Patch", `{"id": {"kind": "KIND_RESOURCE", "name": "node"}, "set": {"text": "ToscaMain = 1"}}`, "BAD_TEMPLATE"},
			{"capped", "ApplyIntent", apply("one", "Requirements = false"), "OK"},
			{"capped", "ApplyIntent", apply("two", ""), "TOO_MANY_ADS"},
			{"capped", "Advertise", advertising(st.Request, "job", ""), "TOO_MANY_ADS"},
			{"capped", "ApplyIntent", apply("one", ""), "OK"},
			{"capped", "DeleteIntent", `{"name": "one"}`, "OK"},
			{"capped", "ApplyIntent", apply("two", "Requirements = false"), "OK"},
			{"admin", "DeleteIntent", `{"name": "two"}`, "OK"},
		} {
			if got := connect(proof{token: tokenOf(c[0])})(c[1], c[2]); got != c[3] {
				t.Errorf("%s calls %s %s: got %s, want %s", c[0], c[1], c[2], got, c[3])
			}
		}
		ada := s.as("ada")
		if claim, owner := ada.ClaimOf("shop/web"), listIntents(t, ada)[0].Owner; claim.Submitter != "ada" || owner != "ada" {
			t.Errorf("the intent belongs to %q, and has the claim %v", owner, claim)
		}
	})
}

func TestARepairIsOneCommitWithOneEvent(t *testing.T) {
	p := start(t, configure(t, t.TempDir(), "http: 127.0.0.1:0\n")...)
	c, ctx := p.dial(), t.Context()
	c.Put(st.Ads(st.Resource, st.Plain("a", ""), st.Plain("b", "")))
	st.Must(c.ApplyIntent(ctx, intending("shop", st.Plain("web", ""))))(t)
	refuse := st.Must(c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: c.ClaimOf("shop/web").Id}))(t)
	refuse.Revision.Counter--
	var got []string
	for resp, err := range c.Follow(ctx, &pb.WatchRequest{After: refuse.Revision}) {
		for _, event := range st.Must(resp, err)(t).Events {
			if repair := event.GetIntent().GetIntent().GetLastRepair(); repair != nil {
				got = append(got, fmt.Sprint(repair.Cause, " ", repair.Moves[0].From, ">", repair.Moves[0].To, " ", repair.Moves[0].Claim))
			} else {
				got = append(got, fmt.Sprintf("%T", event.Kind))
			}
		}
		break
	}
	if want := []string{"*symmatchv1.Event_Ended", "*symmatchv1.Event_Granted", "CAUSE_REFUSED a>b 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	resp, err := http.Get("http://" + p.HTTP + "/metrics")
	check(t, err)
	defer resp.Body.Close()
	page := string(st.Must(io.ReadAll(resp.Body))(t))
	for _, want := range []string{`symmatch_intents{state="satisfied"} 1`, `symmatch_repair_seconds_count{occasion="lost",state="satisfied"} 1`, "symmatch_intent_moves_total 2"} {
		if !strings.Contains(page, want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

// Each intent needs all three hosts of one zone, so the loss of a host moves every
// member of every intent in that zone. A repair cut short would leave one in two zones.
func TestKillDuringRepairs(t *testing.T) {
	const intents = 150
	args, random := configure(t, t.TempDir(), ""), rand.New(rand.NewPCG(8, 8))
	zone := func(n int) *pb.AdvertiseRequest {
		host := func(i int) string { return st.Plain(fmt.Sprint(n, "-", i), fmt.Sprint("Shared = true; Zone = ", n)) }
		return st.Ads(st.Resource, host(0), host(1), host(2))
	}
	p := start(t, args...)
	c := p.dial()
	c.Put(zone(0))
	const near = "Requirements = other.Zone == Gang.a.Zone"
	for i := range intents {
		st.Must(c.ApplyIntent(t.Context(), intending(fmt.Sprint("i", i),
			st.Plain("a", ""), st.Plain("b", near), st.Plain("c", near), `[AllOf = {"a", "b", "c"}; Distinct = "Name"]`)))(t)
	}
	caught := 0
	for round := range *kills {
		c.Put(zone(round + 1))
		st.Eventually(t, "every intent is satisfied", func() bool { return allSatisfied(t, c) })
		lost := fmt.Sprint(round, "-", random.IntN(3))
		st.Must(c.Withdraw(t.Context(), &pb.WithdrawRequest{Ids: st.IDs(st.Resource, lost)}))(t)
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		p.kill()

		// A manual server shows the store as the kill left it.
		p = start(t, append(args, "--manual")...)
		if repaired := checkWhole(t, p.dial(), round); repaired > 0 && repaired < intents {
			caught++
		}
		p.stop()
		p = start(t, args...)
		c = p.dial()
	}
	st.Eventually(t, "every intent is satisfied", func() bool { return allSatisfied(t, c) })
	if repaired := checkWhole(t, c, *kills-1); repaired != intents {
		t.Errorf("%d intents of %d are repaired", repaired, intents)
	}
	t.Logf("%d of %d kills left some intents repaired and others not", caught, *kills)
}

// checkWhole requires each intent to have either its two other claims in the zone
// that lost a host, or three in the next. It returns how many have the latter.
func checkWhole(t *testing.T, c st.Client, zone int) (repaired int) {
	claims := map[string][]string{}
	for _, claim := range c.Claims() {
		intent, member, _ := strings.Cut(claim.Request, "/")
		claims[intent] = append(claims[intent], member+" "+claim.Resource)
	}
	for _, in := range listIntents(t, c) {
		var bound []string
		zones := ""
		for _, b := range in.Report.Bindings {
			zone, _, _ := strings.Cut(b.Target, "-")
			bound, zones = append(bound, b.Member+" "+b.Target), zones+" "+zone
		}
		want := strings.Repeat(fmt.Sprint(" ", zone), 2)
		if in.State == satisfied {
			want, repaired = strings.Repeat(fmt.Sprint(" ", zone+1), 3), repaired+1
		}
		if slices.Sort(claims[in.Name]); zones != want || !slices.Equal(bound, claims[in.Name]) {
			t.Fatalf("%s is %v with the bindings %q and the claims %q", in.Name, in.State, bound, claims[in.Name])
		}
	}
	return repaired
}

func TestAnIntentsNameSelectsItsMembers(t *testing.T) {
	c, ctx := st.Start(t, st.Config(t)), t.Context()
	c.Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
	c.Put(st.Ads(st.Request, st.Plain("job", "")))
	for _, name := range []string{"shop", "blog"} {
		st.Must(c.ApplyIntent(ctx, intending(name, st.Plain("db", ""), st.Plain("web", ""))))(t)
		c.ClaimOf(name + "/web")
	}
	for intent, want := range map[string][]string{"shop": {"shop/db", "shop/web"}, "absent": nil} {
		filter := &pb.Filter{Intents: []string{intent}}
		var claims, requests []string
		for claim, err := range c.ListAllClaims(ctx, &pb.ListClaimsRequest{Filter: filter, PageSize: 1}) {
			claims = append(claims, st.Must(claim, err)(t).Request)
		}
		for entry, err := range c.QueryAll(ctx, &pb.QueryRequest{Kind: st.Request, Filter: filter}) {
			requests = append(requests, st.Must(entry, err)(t).Id.Name)
		}
		if slices.Sort(claims); !slices.Equal(claims, want) || !slices.Equal(requests, want) {
			t.Errorf("%s selects the claims of %q and the requests %q", intent, claims, requests)
		}
	}
	watch := st.Must(c.Watch(ctx, &pb.WatchRequest{ClaimsOnly: true, Filter: &pb.Filter{Intents: []string{"shop"}}}))(t)
	if _, err := watch.Recv(); client.Reason(err) != "BAD_FIELD" {
		t.Errorf("a watch that can have no events gives %v", err)
	}
}
