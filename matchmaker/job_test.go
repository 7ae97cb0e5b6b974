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

// leaves adds plain resources named a0, a1, b0 and so on, with so many in each leaf. Two leaves make a zone.
func (p *testPool) leaves(attrs string, sizes ...int) {
	for leaf, size := range sizes {
		for i := range size {
			p.resource(fmt.Sprintf("%c%d", 'a'+leaf, i), fmt.Sprintf(`Leaf = "%c"; Zone = %d; %s`, 'a'+leaf, leaf/2, attrs))
		}
	}
}

func (p *testPool) partsOf(request string) []mm.Claim {
	claims := p.ClaimsOf(mm.ID{Kind: mm.Request, Name: request})
	slices.SortFunc(claims, func(a, b mm.Claim) int { return a.Part.Index - b.Part.Index })
	return claims
}

// wantParts settles, and checks a job's claims, written as "index:resource ...".
func (p *testPool) wantParts(request, want string) {
	p.t.Helper()
	p.settle()
	var got []string
	for _, c := range p.partsOf(request) {
		got = append(got, fmt.Sprintf("%d:%s", c.Part.Index, c.Resource))
	}
	equal(p.t, strings.Join(got, " "), want)
}

func (p *testPool) countEnded(cause mm.Cause) (count int) {
	for _, change := range p.log {
		if ended, ok := change.(mm.Ended); ok && ended.Cause == cause {
			count++
		}
	}
	return count
}

// restart puts in the pool's place one that is made from its snapshot.
func (p *testPool) restart(config mm.Config) {
	p.t.Helper()
	fresh := newPool(p.t, config)
	if err := fresh.Apply(p.Snapshot()...); err != nil {
		p.t.Fatal(err)
	}
	p.Pool = fresh.Pool
}

func TestArrayRunsEachTaskUntilItIsDone(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 2)
	p.request("sweep", "ArraySize = 4")
	p.wantParts("sweep", "0:a0 1:a1")
	p.must(p.Release(p.now, p.partsOf("sweep")[0].ID))
	p.lose("a1")
	p.restart(mm.Config{})
	progress, _ := p.Progress("sweep")
	equal(t, progress, mm.Progress{Waiting: 3, Done: 1})
	for _, want := range []string{"1:a0", "2:a0", "3:a0"} {
		p.wantParts("sweep", want)
		p.must(p.Release(p.now, p.partsOf("sweep")[0].ID))
	}
	equal(t, p.EntryCount(mm.Request), 0)
}

func TestArraysShareThePoolTaskByTask(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 4)
	p.request("first", `Owner = "ada"; ArraySize = 1000000`)
	p.request("second", `Owner = "bob"; ArraySize = 1000000`)
	p.settle()
	equal(t, []int{len(p.partsOf("first")), len(p.partsOf("second"))}, []int{2, 2})
}

func TestJobIsPlacedByItsShape(t *testing.T) {
	for attrs, want := range map[string]string{
		`MinHosts = 2; PlaceWithin = {"Leaf"}`:                         "0:b0 1:b1",
		`MinHosts = 2; PlaceWithin = "Leaf"; Rank = other.Leaf == "c"`: "0:c0 1:c1",
		`MinHosts = 2; MaxHosts = 9; PlaceWithin = {"Leaf"}`:           "0:c0 1:c1 2:c2 3:c3",
		`MinHosts = 5; PlaceWithin = {"Leaf", "Zone"}`:                 "0:a0 1:a1 2:a2 3:b0 4:b1",
		`MinHosts = 6; PlaceWithin = {"Leaf", "Zone"}`:                 "",
		`MinHosts = 6; PlaceWithin = {"Leaf", "Zone", "*"}`:            "0:a0 1:a1 2:a2 3:b0 4:b1 5:c0",
		`MinHosts = 2; MaxHosts = 9; PlaceAcross = "Leaf"`:             "0:a0 1:b0 2:c0",
		`MinHosts = 2; PlaceWithin = {"Zone"}; PlaceAcross = "Leaf"`:   "0:a0 1:b0",
		`ArraySize = 9; PlaceAcross = "Zone"`:                          "0:a0 1:c0",
		`MinHosts = 10`:                                                "",
		`MinHosts = 3; ConcurrencyLimits = "licence"`:                  "",
		`MinHosts = 1; MaxHosts = 9; ConcurrencyLimits = "licence"`:    "0:a0 1:a1",
	} {
		t.Run(attrs, func(t *testing.T) {
			p := newPool(t, mm.Config{Limits: map[string]float64{"licence": 2}})
			p.leaves("", 3, 2, 4)
			p.request("job", attrs)
			p.wantParts("job", want)
		})
	}
}

func TestJobReplacesALostClaimOrStartsAgain(t *testing.T) {
	p := newPool(t, mm.Config{Order: mm.OrderInput})
	p.leaves("", 3)
	p.request("earlier", `Requirements = other.Leaf == "b"`)
	p.request("job", `MinHosts = 2; PlaceWithin = {"Leaf", "Zone"}`)
	p.wantParts("job", "0:a0 1:a1")
	p.lose("a0")
	p.wantParts("job", "0:a2 1:a1")

	p.resource("b0", `Leaf = "b"; Zone = 0`)
	p.resource("b1", `Leaf = "b"; Zone = 0`)
	p.settle()
	p.restart(mm.Config{Order: mm.OrderInput})
	p.request("later", "")
	p.lose("a2")
	p.wantParts("job", "0:a1 1:b1")
	equal(t, p.countEnded(mm.CauseIncomplete), 1)
	equal(t, p.partsOf("job")[0].Part.Within, "Zone")
}

func TestJobLeavesWithItsLastClaim(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 2)
	p.request("job", "MinHosts = 2; MaxHosts = 4")
	p.settle()
	p.must(p.Release(p.now, p.partsOf("job")[0].ID))
	p.restart(mm.Config{})
	p.wantParts("job", "1:a1")
	p.must(p.Release(p.now, p.partsOf("job")[0].ID))
	equal(t, p.EntryCount(mm.Request), 0)
}

func TestWaitingJobNoticesThatAResourceHasMoved(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 1, 1)
	p.request("job", `MinHosts = 2; PlaceWithin = {"Leaf"}`)
	p.wantParts("job", "")
	p.resource("b0", `Leaf = "a"; Zone = 0`)
	p.wantParts("job", "0:a0 1:b0")
}

func TestBadShapesAreNamed(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 2)
	p.request("started", "ArraySize = 5")
	p.settle()
	for _, c := range [][3]string{
		{"q", "ArraySize = -1", "ArraySize is -1"}, {"q", `MinHosts = "4"`, `MinHosts is "4"`}, {"q", "MaxHosts = 2.5", "MaxHosts is 2.5"},
		{"q", "MinHosts = true", "MinHosts is true"}, {"q", "MinHosts = 4; MaxHosts = 2", "MaxHosts is 2, which is below MinHosts"},
		{"q", "ArraySize = 1e12", "limit MaxArraySize"}, {"q", "MinHosts = 100001", "limit MaxJobHosts"},
		{"q", "ArraySize = 2; MinHosts = 2", "ArraySize cannot go with"}, {"q", "PlaceWithin = {Leaf}", "PlaceWithin has"},
		{"q", `PlaceWithin = {"*", "Leaf"}`, "must come last"}, {"q", "PlaceAcross = Rack", "PlaceAcross is Rack"},
		{"q", `AllOf = {"x"}; MinHosts = 2`, "a gang ad cannot"},
		{"started", "ArraySize = 1", "2 tasks have started"}, {"started", "", "another kind of request"},
	} {
		_, err := p.Advertise(p.now, mm.Advert{ID: mm.ID{Kind: mm.Request}, Ad: simple(c[0], c[1])})
		if !errors.Is(err, mm.ErrInvalid) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want an error with %q", c[1], err, c[2])
		}
	}
}

// An earlier release took any of these attributes, and gave the request one claim.
func TestJobWithTheOneClaimOfAnEarlierRelease(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 3)
	for i, attrs := range []string{"MinHosts = 2", `MinHosts = "bad"`} {
		id := mm.ID{Kind: mm.Request, Name: fmt.Sprint("q", i)}
		p.must(nil, p.Apply(
			mm.Advertised{Entry: mm.Entry{Advert: mm.Advert{ID: id, Ad: simple(id.Name, attrs)}}},
			mm.Granted{Claim: mm.Claim{ID: mm.ClaimID(i + 1), Request: id.Name, Resource: fmt.Sprint("a", i), Whole: true}}))
	}
	p.wantGranted("q0:a2")
}

var byUrgency = mm.Config{Preemption: mm.Preemption{ByRank: true, Grace: time.Minute}}

// noticed settles a second later, and returns the resources of the claims that have had notice.
func (p *testPool) noticed() string {
	p.now = p.now.Add(time.Second)
	p.settle()
	var resources []string
	for c := range p.Claims(0) {
		if !c.EndsAt.IsZero() {
			resources = append(resources, c.Resource)
		}
	}
	slices.Sort(resources)
	return strings.Join(resources, " ")
}

func (p *testPool) gangInOneLeaf(name string, size int, attrs string) {
	var members []string
	for i := range size {
		members = append(members, fmt.Sprintf(`"%s%d"`, name, i))
	}
	p.request(name, "AllOf = {"+strings.Join(members, ", ")+"}")
	p.request(name+"0", attrs)
	for i := 1; i < size; i++ {
		p.put(mm.Request, simple(fmt.Sprint(name, i), attrs).With(classad.Def("Requirements", classad.MustParseExpr("other.Leaf == Gang."+name+"0.Leaf"))))
	}
}

func TestVictimsAreChosenByAllThatTheyLose(t *testing.T) {
	p := newPool(t, byUrgency)
	p.leaves("Rank = other.Urgency", 40, 3, 1)
	p.request("small", `Urgency = 1; Requirements = other.Leaf == "c"`)
	p.request("elastic", `Urgency = 1; MinHosts = 2; MaxHosts = 3; Requirements = other.Leaf == "b"`)
	p.request("rigid", `Urgency = 1; MinHosts = 40`)
	p.settle()
	p.request("u1", "Urgency = 2")
	p.request("u2", "Urgency = 2")
	equal(t, p.noticed(), "b2 c0")
	p.request("u3", "Urgency = 2")
	equal(t, p.noticed(), "b0 b1 b2 c0")
	p.restart(byUrgency)
	p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Request, Name: "u3"}))
	equal(t, p.noticed(), "b2 c0")
}

func TestGangIsEvictedWhole(t *testing.T) {
	p := newPool(t, byUrgency)
	p.leaves("Rank = other.Urgency", 3)
	p.gangInOneLeaf("g", 3, "Urgency = 1")
	p.settle()
	p.request("urgent", "Urgency = 2")
	equal(t, p.noticed(), "a0 a1 a2")
	p.now = p.now.Add(time.Minute)
	p.settle()
	equal(t, p.ClaimCount(), 1)
}

// wide advertises a job or a gang that needs three resources in one leaf.
var wide = map[string]func(*testPool){
	"job":  func(p *testPool) { p.request("wide", `Urgency = 2; MinHosts = 3; PlaceWithin = {"Leaf"}`) },
	"gang": func(p *testPool) { p.gangInOneLeaf("wide", 3, "Urgency = 2") },
}

func (p *testPool) occupy(resources ...string) {
	for _, name := range resources {
		p.request("on-"+name, fmt.Sprintf("Urgency = 1; Requirements = other.Name == %q", name))
	}
	p.settle()
}

func (p *testPool) resourcesOfWide() string {
	p.settle()
	var resources []string
	for c := range p.Claims(0) {
		if strings.HasPrefix(c.Request, "wide") {
			resources = append(resources, c.Resource)
		}
	}
	slices.Sort(resources)
	return strings.Join(resources, " ")
}

func TestJobsAndGangsPreemptAsAUnit(t *testing.T) {
	for kind, advertise := range wide {
		t.Run(kind, func(t *testing.T) {
			p := newPool(t, byUrgency)
			p.leaves("Rank = other.Urgency", 3, 3, 2)
			p.occupy("b1", "a0", "a1", "a2")
			advertise(p)
			equal(t, p.noticed(), "b1")
			equal(t, p.why("wide").Kind, mm.ReasonPreempting)
			p.restart(byUrgency)
			p.request("other", `Requirements = other.Leaf == "b"`)
			p.wantGranted("")
			p.now = p.now.Add(time.Minute)
			equal(t, p.resourcesOfWide(), "b0 b1 b2")
		})
	}
}

func TestJobsAndGangsDrainAsAUnit(t *testing.T) {
	for kind, advertise := range wide {
		t.Run(kind, func(t *testing.T) {
			p := newPool(t, mm.Config{Drain: mm.Drain{After: time.Hour}})
			p.leaves("", 3)
			p.occupy("a0", "a1")
			advertise(p)
			p.settle()
			p.now = p.now.Add(time.Hour)
			p.settle()
			equal(t, p.why("wide").Kind, mm.ReasonDraining)
			p.request("small", "")
			p.release("on-a0")
			p.wantGranted("")
			p.release("on-a1")
			equal(t, p.resourcesOfWide(), "a0 a1 a2")
		})
	}
}

func TestArrayPreemptsForAllItsTasksAtOnce(t *testing.T) {
	p := newPool(t, byUrgency)
	p.leaves("Rank = other.Urgency", 4)
	p.occupy("a0", "a1", "a2", "a3")
	p.request("sweep", "Urgency = 2; ArraySize = 3")
	equal(t, p.noticed(), "a1 a2 a3")
	p.now = p.now.Add(time.Minute)
	p.wantParts("sweep", "0:a1 1:a2 2:a3")
	equal(t, p.noticed(), "")
}

func TestExplainSpeaksOfTheJob(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 3, 3)
	p.gangInOneLeaf("g", 2, "")
	p.request("running", `MinHosts = 2; PlaceWithin = {"Leaf"}`)
	p.settle()
	for _, c := range [][3]string{
		{"g", "", "g is a gang with claims for 2 of its 2 members"},
		{"running", "", "It has 2 claims in one Leaf"},
		{"large", `MinHosts = 4; PlaceWithin = {"Leaf"}`, `needs 4 in one Leaf; the largest has 3. It would fit with MinHosts = 3, or with "*"`},
		{"busy", `MinHosts = 3; PlaceWithin = {"Leaf"}`, "needs 3 in one Leaf; none has room for more than 1 now"},
		{"misspelt", `MinHosts = 2; PlaceWithin = {"Laef"}`, "has the attribute Laef"},
		{"spread", `MinHosts = 3; PlaceAcross = "Leaf"`, "each in another Leaf; the whole pool has room for 2"},
		{"sweep", "ArraySize = 5", "2 running, 0 done and 3 waiting"},
	} {
		if c[1] != "" {
			p.request(c[0], c[1])
			p.settle()
		}
		e, err := p.View().Explain(t.Context(), p.now, mm.Question{Request: c[0]})
		if err != nil || !strings.Contains(e.Verdict, c[2]) {
			t.Errorf("%s: got %q and %v, want %q", c[0], e.Verdict, err, c[2])
		}
	}
}

func TestJobGrowsWhenItsResourceMovesToADomainWithRoom(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.leaves("", 1, 1)
	p.request("job", `MinHosts = 1; MaxHosts = 2; PlaceWithin = {"Leaf"}`)
	p.wantParts("job", "0:a0")
	p.resource("a0", `Leaf = "b"`)
	p.wantParts("job", "0:a0 1:b0")
}

func TestJobTakesCheaperHostsIfTheBestWouldPassItsCeiling(t *testing.T) {
	for name, topology := range map[string]string{"anywhere": "", "within": `PlaceWithin = {"Leaf"}`, "across": `PlaceAcross = "Name"`} {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, mm.Config{Accounts: map[string]mm.Terms{"ada": {Ceiling: 4}}})
			for _, cpus := range []int{1, 3, 4, 5} {
				p.resource(fmt.Sprint("n", cpus), fmt.Sprintf(`Leaf = "a"; Cpus = %d`, cpus))
			}
			p.request("job", `Owner = "ada"; MinHosts = 2; Rank = other.Cpus; `+topology)
			p.wantParts("job", "0:n1 1:n3")
		})
	}
}

func TestJobThatBecomesASingleRequestTakesTheFreeResourceThatItHeld(t *testing.T) {
	p := newPool(t, byUrgency)
	p.leaves("Rank = other.Urgency", 2)
	p.occupy("a0")
	p.request("wide", "Urgency = 2; MinHosts = 2")
	equal(t, p.noticed(), "a0")
	p.request("wide", "Urgency = 2")
	equal(t, p.resourcesOfWide(), "a1")
	equal(t, p.noticed(), "")
}
