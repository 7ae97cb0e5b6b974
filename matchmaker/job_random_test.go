package matchmaker_test

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	mm "github.com/symmatch/symmatch/matchmaker"
)

// A place is room for one claim.
type place struct {
	resource string
	domains  map[string]int
}

// agree reports whether places are in one domain, and differ whether no two are.
func agree(places []place, attribute string) bool {
	return !slices.ContainsFunc(places, func(p place) bool { return p.domains[attribute] != places[0].domains[attribute] })
}

func differ(places []place, attribute string) bool {
	seen := map[int]bool{}
	for _, p := range places {
		seen[p.domains[attribute]] = true
	}
	return attribute == "" || len(seen) == len(places)
}

// mostByBruteForce tries every set of places. For each one that is allowed it notes, by domain, the largest.
func mostByBruteForce(all []place, within, across string) map[int]int {
	most := map[int]int{}
	for set := uint(1); set < 1<<len(all); set++ {
		var places []place
		for i, p := range all {
			if set>>i&1 == 1 {
				places = append(places, p)
			}
		}
		if domain := places[0].domains[within]; agree(places, within) && differ(places, across) {
			most[domain] = max(most[domain], bits.OnesCount(set))
		}
	}
	return most
}

func TestJobPlacementAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		random, p := rand.New(rand.NewPCG(seed, 17)), newPool(t, mm.Config{})
		cpus := 1 + random.IntN(2)
		var all []place
		byResource := map[string]place{}
		for i := 0; len(all) < 8 && i < 8; i++ {
			at, has := place{fmt.Sprint("n", i), map[string]int{"Leaf": random.IntN(4), "Zone": random.IntN(2), "Rack": random.IntN(5)}}, random.IntN(4)
			p.resource(at.resource, fmt.Sprintf("PartitionableSlot = true; Cpus = %d; Leaf = %d; Zone = %d; Rack = %d", has, at.domains["Leaf"], at.domains["Zone"], at.domains["Rack"]))
			all, byResource[at.resource] = append(all, slices.Repeat([]place{at}, has/cpus)...), at
		}
		least := 2 + random.IntN(4)
		most, levels := least+random.IntN(2)*random.IntN(4), [][]string{{"*"}, {"Leaf"}, {"Leaf", "Zone"}, {"Leaf", "Zone", "*"}}[random.IntN(4)]
		attrs, across := fmt.Sprintf(`RequestCpus = %d; MinHosts = %d; MaxHosts = %d`, cpus, least, most), ""
		if levels[0] != "*" {
			attrs += `; PlaceWithin = {"` + strings.Join(levels, `", "`) + `"}`
		}
		if random.IntN(3) == 0 {
			attrs, across = attrs+`; PlaceAcross = "Rack"`, "Rack"
		}
		p.request("job", attrs)
		p.settle()
		var got []place
		for _, c := range p.partsOf("job") {
			got = append(got, byResource[c.Resource])
		}

		want := 0
		for _, level := range levels {
			rooms, best := mostByBruteForce(all, level, across), 0
			for _, room := range rooms {
				if room >= least && cmp.Or(cmp.Compare(min(room, most), min(best, most)), cmp.Compare(best, room)) > 0 {
					best = room
				}
			}
			if want = min(best, most); want == 0 {
				continue
			}
			if len(got) > 0 && (!agree(got, level) || !differ(got, across) || rooms[got[0].domains[level]] != best) {
				t.Errorf("seed %d, %s: %v is not in the tightest %s, which has room for %d", seed, attrs, got, level, best)
			}
			break
		}
		if len(got) != want {
			t.Errorf("seed %d, %s: got %d claims, want %d", seed, attrs, len(got), want)
		}
	}
}

func seedsOfChurn() int {
	if testing.Short() {
		return 4
	}
	return 20
}

// Under churn, preemption and draining, no job runs with too few claims, no resource is overdrawn, no
// task is done twice, nothing that could be granted waits, and the changes rebuild the pool.
func TestJobsStaySoundUnderChurn(t *testing.T) {
	config := mm.Config{Preemption: mm.Preemption{ByRank: true, Grace: 20 * time.Second}, Drain: mm.Drain{After: time.Minute}}
	for seed := range uint64(seedsOfChurn()) {
		random, p := rand.New(rand.NewPCG(seed, 18)), newPool(t, config)
		addResource := func(i int) {
			p.resource(fmt.Sprint("n", i), fmt.Sprintf("PartitionableSlot = true; Cpus = 2; Leaf = %d; Rank = other.Urgency", i/3))
		}
		for i := range 9 {
			addResource(i)
		}
		least, done := map[string]int{}, map[string]bool{}
		for step := range 80 {
			name, claims := fmt.Sprint("q", step, "x"), slices.Collect(p.Claims(0))
			attrs := fmt.Sprintf(`Owner = "u%d"; Urgency = %d; RequestCpus = %d`, random.IntN(2), random.IntN(3), 1+random.IntN(2))
			switch action := random.IntN(12); {
			case action < 2:
				least[name] = 2 + random.IntN(3)
				topology := []string{"", `PlaceWithin = {"Leaf"}`, `PlaceWithin = {"Leaf", "*"}`, `PlaceAcross = "Leaf"`}[random.IntN(4)]
				p.request(name, fmt.Sprintf("%s; MinHosts = %d; MaxHosts = %d; %s", attrs, least[name], least[name]+random.IntN(3), topology))
			case action == 2:
				p.request(name, attrs+"; ArraySize = 4")
			case action == 3:
				p.request(name, attrs)
			case action == 4:
				p.gangInOneLeaf(name, 2, attrs)
			case action == 5:
				i := random.IntN(9)
				p.lose(fmt.Sprint("n", i))
				addResource(i)
			case len(claims) == 0:
			case action == 6:
				p.must(p.Refuse(p.now, claims[random.IntN(len(claims))].ID))
			default:
				c := claims[random.IntN(len(claims))]
				if c.Part != nil && least[c.Request] == 0 {
					task := fmt.Sprint(c.Request, c.Part.Index)
					equal(t, done[task], false)
					done[task] = true
				}
				p.must(p.Release(p.now, c.ID))
			}
			p.now = p.now.Add(time.Duration(random.IntN(15)) * time.Second)
			p.settle()
			p.checkJobs(fmt.Sprintf("seed %d, step %d", seed, step), least)
			if step%30 == 29 {
				p.restart(config)
			}
		}
		replayed := newPool(t, config)
		p.must(nil, replayed.Apply(p.log...))
		equal(t, slices.Collect(replayed.Claims(0)), slices.Collect(p.Claims(0)))
	}
}

func (p *testPool) checkJobs(when string, least map[string]int) {
	p.t.Helper()
	used := map[string]float64{}
	for c := range p.Claims(0) {
		used[c.Resource] += c.Amounts[0].Quantity
		if used[c.Resource] > 2 {
			p.t.Fatalf("%s: %s is overdrawn", when, c.Resource)
		}
		if c.PreemptedFor != "" && p.why(c.PreemptedFor).Kind == 0 {
			p.t.Fatalf("%s: %v gives way to %s, which does not wait", when, c.ID, c.PreemptedFor)
		}
	}
	for e := range p.Entries(mm.Request, "") {
		if progress, _ := p.Progress(e.Name); progress.Running > 0 && progress.Running+progress.Done < least[e.Name] {
			p.t.Fatalf("%s: %s runs with %+v, and needs %d", when, e.Name, progress, least[e.Name])
		}
		if why := p.why(e.Name); why.Kind == mm.ReasonPending {
			p.t.Fatalf("%s: %s still waits, though %s", when, e.Name, why.Detail)
		}
	}
}
