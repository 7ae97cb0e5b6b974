package matchmaker_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func gangOf(t testing.TB, arrangement string, members ...*classad.Ad) *mm.Gang {
	t.Helper()
	if arrangement != "" {
		members = append(members, classad.MustParse("["+arrangement+"]"))
	}
	g, err := mm.NewGang(members...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func (p *testPool) intend(name, arrangement string, members ...*classad.Ad) {
	p.t.Helper()
	p.must(p.ApplyIntent(p.now, mm.Intent{Name: name, Gang: gangOf(p.t, arrangement, members...), Supervised: true}))
}

func (p *testPool) lose(resource string) {
	p.t.Helper()
	p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Resource, Name: resource}))
}

// wantShop settles, and checks the intent "shop", written as "state member:resource ...".
func (p *testPool) wantShop(want string) {
	p.t.Helper()
	p.settle()
	_, status, _ := p.Intent("shop")
	got := []string{status.State.String()}
	for _, s := range status.Seats {
		if c, ok := p.Claim(s.Claim); ok {
			got = append(got, s.Member+":"+c.Resource)
		}
	}
	equal(p.t, strings.Join(got, " "), want)
}

func (p *testPool) repairs() []*mm.Repair {
	var repairs []*mm.Repair
	for _, c := range p.log {
		if m, ok := c.(mm.IntentRepaired); ok && m.Repair != nil {
			repairs = append(repairs, m.Repair)
		}
	}
	return repairs
}

func (p *testPool) lastRepair() *mm.Repair { return p.repairs()[len(p.repairs())-1] }

func wants(name, condition string) *classad.Ad { return simple(name, "Requirements = "+condition) }

func TestRepairReplacesThenMovesThenSwaps(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("a", "Big = true; Fast = true")
	p.resource("b", "Big = true")
	p.resource("c", "Big = true")
	p.resource("d", "Fast = true")
	p.resource("e", "Tiny = true")
	p.intend("shop", `AllOf = {"web", [OneOf = {"pg", "lite"}]}`, wants("web", "other.Fast"), wants("pg", "other.Big"), wants("lite", "other.Tiny"))
	p.wantShop("satisfied web:a pg:b")
	web := p.claimOf("shop/web")

	p.lose("b")
	p.wantShop("satisfied web:a pg:c")
	equal(t, p.claimOf("shop/web"), web)
	repair := p.lastRepair()
	equal(t, fmt.Sprint(repair.Occasion, repair.Cause, repair.Moves), "lost withdrawn [{pg b c claim 3}]")

	p.lose("c")
	p.wantShop("satisfied web:d pg:a")
	p.lose("a")
	p.wantShop("satisfied web:d lite:e")
	equal(t, p.EntryCount(mm.Request), 2)
	p.checkRecovery(mm.Config{})
}

func TestDegradedKeepsItsClaimsAndHealsBeforeRequests(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.intend("shop", "", wants("web", "other.Web"), wants("db", "other.Db"))
	p.resource("w", "Web = true")
	p.wantShop("pending")
	p.resource("d", "Db = true")
	p.wantShop("satisfied web:w db:d")

	p.resource("d", "Db = false")
	p.wantShop("degraded web:w")
	r, _ := p.Review(p.now, "shop")
	equal(t, r.Failure.String(), "db: no resource satisfies other.Db (2 pass the clauses before it)")
	equal(t, len(r.Bindings), 1)
	p.checkRecovery(mm.Config{})

	p.request("rival", "Requirements = other.Db")
	p.resource("d", "Db = true")
	p.wantShop("satisfied web:w db:d")
	equal(t, p.lastRepair().Occasion, mm.OccasionFreed)
}

func TestOptionalGivesWayAndComesBack(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "r", 2, "")
	p.intend("shop", `AllOf = {"web", [Optional = "cache"]}`, simple("web", ""), simple("cache", ""))
	p.wantShop("satisfied web:r000 cache:r001")
	p.lose("r000")
	p.wantShop("satisfied web:r001")
	p.resource("r002", "")
	p.wantShop("satisfied web:r001 cache:r002")
}

func TestApplyingAgainKeepsWhatHolds(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "r", 3, "")
	p.intend("shop", "", simple("a", ""), simple("b", ""))
	p.wantShop("satisfied a:r000 b:r001")
	b, changes := p.claimOf("shop/b"), len(p.log)
	p.intend("shop", "", simple("a", ""), simple("b", ""))
	equal(t, len(p.log), changes)

	p.intend("shop", "", simple("c", `Rank = other.Name == "r001"`), simple("b", "Note = 1"))
	p.wantShop("satisfied c:r000 b:r001")
	equal(t, p.claimOf("shop/b"), b)
	p.intend("shop", "", simple("b", ""), wants("d", "false"))
	p.wantShop("degraded b:r001")
	p.checkRecovery(mm.Config{})

	p.must(p.DeleteIntent(p.now, "shop"))
	equal(t, []int{p.ClaimCount(), p.EntryCount(mm.Request), p.IntentCount(mm.IntentDegraded)}, []int{0, 0, 0})
}

func TestMembersBelongToTheirIntent(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", "")
	p.request("ci/1", "Requirements = false")
	p.intend("shop", "", simple("web", ""))
	p.settle()
	web := mm.ID{Kind: mm.Request, Name: "shop/web"}
	errorOf := func(_ []mm.Change, err error) error { return err }
	for i, err := range []error{
		errorOf(p.Withdraw(p.now, web)),
		errorOf(p.Patch(p.now, web, classad.Attr("X", classad.Int(1)))),
		errorOf(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Request}, Ad: simple("shop/other", "")})),
		errorOf(p.ApplyIntent(p.now, mm.Intent{Name: "ci", Gang: gangOf(t, "", simple("x", ""))})),
		errorOf(p.ApplyIntent(p.now, mm.Intent{Name: "a/b", Gang: gangOf(t, "", simple("x", ""))})),
	} {
		if !errors.Is(err, mm.ErrInvalid) {
			t.Errorf("command %d: %v", i, err)
		}
	}
}

func TestRefusalKeepsAnIntentAwayUntilTheResourceChanges(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r", "")
	p.intend("shop", "", simple("web", ""))
	for _, relent := range []func(){func() { p.now = p.Due() }, func() { p.resource("r", "Fixed = true") }} {
		p.wantShop("satisfied web:r")
		p.must(p.Refuse(p.now, p.claimOf("shop/web").ID))
		p.wantShop("degraded")
		p.checkRecovery(mm.Config{})
		relent()
	}
	p.wantShop("satisfied web:r")
}

func TestFlappingCausesFewMoves(t *testing.T) {
	for name, down := range map[string]func(*testPool){
		"leaving":  func(p *testPool) { p.lose("flaky") },
		"changing": func(p *testPool) { p.resource("flaky", "Up = false") },
	} {
		p := newPool(t, mm.Config{})
		p.intend("shop", "", wants("web", "other.Up"))
		for range 600 {
			p.resource("flaky", "Up = true")
			p.settle()
			p.now = p.now.Add(time.Second / 4)
			down(p)
			p.settle()
			p.now = p.now.Add(time.Second / 4)
		}
		// The back-offs of 0, 1, 2, 4 ... 60 s leave room for 11 claims in five minutes.
		if got := len(p.repairs()); got > 24 {
			t.Errorf("%s: %d repairs for 600 flaps", name, got)
		}
		p.resource("flaky", "Up = true")
		p.now = p.now.Add(time.Minute)
		p.wantShop("satisfied web:flaky")
	}
}

func TestIntentFollowsTheClock(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("day", fmt.Sprintf("Requirements = time() < %d", epoch.Unix()+1))
	p.resource("night", "")
	p.intend("shop", "", simple("web", ""))
	p.wantShop("satisfied web:day")
	p.now = p.Due()
	p.wantShop("satisfied web:night")
}

func TestSupervisorMovesAMemberInTheSameRepair(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "r", 4, "")
	var seen []string
	p.Supervise(func(_ time.Time, _ string, _ []mm.Binding, incidents []mm.Incident) []mm.Reaction {
		seen = append(seen, fmt.Sprint(incidents[0].Occasion, " ", mm.NameOf(incidents[0].Ad)))
		return []mm.Reaction{{Incident: incidents[0], Moves: [][]string{{"a", "b"}}}}
	})
	p.intend("shop", "", simple("a", ""), simple("b", `Requirements = other.Name != "r000"`))
	p.wantShop("satisfied a:r000 b:r001")
	p.lose("r000")
	p.wantShop("satisfied a:r001 b:r002")
	equal(t, len(p.repairs()), 2)
	p.lose("r003")
	p.lose("r001")
	p.wantShop("degraded b:r002")
	p.resource("r002", "Load = 1")
	p.wantShop("degraded b:r002")
	equal(t, seen, []string{"lost r000", "lost r001", "degraded r001", "changed r002"})
}

func TestGangAdIsGrantedWholeOrNotAtAll(t *testing.T) {
	for _, order := range []mm.Order{mm.OrderFair, mm.OrderInput} {
		config := mm.Config{Order: order}
		p := newPool(t, config)
		p.resource("a", `Region = "eu"`)
		p.request("web", "")
		p.request("shop", `AllOf = {"web", [OneOf = {"pg", "mysql"}]}`)
		p.request("pg", "Requirements = false")
		equal(t, p.negotiate(), nil)
		equal(t, p.why("web").String(), `gang: shop cannot be negotiated: it names "mysql", which is not in the pool`)
		p.request("mysql", "Requirements = other.Region == Gang.web.Region")
		equal(t, p.negotiate(), nil)
		if why := p.why("web").String(); !strings.HasPrefix(why, "gang: shop cannot be bound: ") || !strings.Contains(why, "mysql") {
			t.Errorf("web waits as %s", why)
		}
		p.resource("b", `Region = "eu"`)
		equal(t, p.why("web").Kind, mm.ReasonPending)
		p.wantGranted("mysql:b web:a")
		equal(t, p.why("pg").String(), "gang: shop does without it")

		p.lose("b")
		p.resource("c", `Region = "us"`)
		p.resource("d", `Region = "us"`)
		p.wantGranted("")
		equal(t, p.why("mysql").String(), "gang: shop cannot be bound: its member web would have to give up its claim")
		p.checkRecovery(config)
		p.resource("e", `Region = "eu"`)
		p.wantGranted("mysql:e")

		p.release("web")
		p.wantGranted("")
		p.release("mysql")
		equal(t, p.EntryCount(mm.Request), 0)
	}
}

func TestGangAdObeysLimitsAndOwners(t *testing.T) {
	p := newPool(t, mm.Config{Accounts: map[string]mm.Terms{"ada": {Ceiling: 1}}})
	p.many(mm.Resource, "r", 4, "")
	p.request("pair", `AllOf = {"m000", "m001"}`)
	p.many(mm.Request, "m", 2, `Owner = "ada"`)
	p.must(p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Request}, Owner: "eve", Ad: simple("grab", `AllOf = {"single", "absent"}`)}))
	p.request("single", "")
	p.wantGranted("single:r000")
	equal(t, p.why("m000").String(), "gang: pair cannot be bound: m001: ceiling: ada uses 1 of 1, and it needs 1")
	p.must(p.SetAccount(p.now, "ada", mm.AccountEdit{Ceiling: new(2.0)}))
	p.wantGranted("m000:r001 m001:r002")
	p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Request, Name: "pair"}))
	equal(t, slices.Collect(p.Claims(0))[0].Request, "single")
	equal(t, p.EntryCount(mm.Request), 2)
}

func TestASnapshotRemembersThatAProviderHasChanged(t *testing.T) {
	for spare, want := range map[string]string{"Db = true": "satisfied db:spare", "Db = false": "degraded"} {
		p := newPool(t, mm.Config{})
		p.resource("first", "Db = true")
		p.resource("spare", spare)
		p.must(p.ApplyIntent(p.now, mm.Intent{Name: "shop", Gang: gangOf(t, "", wants("db", "other.Db"))}))
		p.wantShop("satisfied db:first")
		p.resource("first", "Db = false")

		recovered := newPool(t, mm.Config{})
		recovered.apply(p.Snapshot()...)
		recovered.wantShop(want)
	}
}

func TestAnIntentSaysThatItAvoidsAProvider(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("taken", "")
	p.intend("shop", "", simple("a", `Rank = other.Name == "taken"`), simple("b", ""))
	for range 2 {
		p.resource("flaky", "")
		p.wantShop("satisfied a:taken b:flaky")
		p.lose("flaky")
		p.wantShop("degraded a:taken")
	}
	p.resource("flaky", "")
	p.wantShop("degraded a:taken")
	r, _ := p.Review(p.now, "shop")
	until := p.now.Add(time.Second).UTC().Format(time.RFC3339)
	equal(t, r.Failure.String(), "b: flaky would do, but has been lost 2 times lately, and is avoided until "+until)
}
