package matchmaker_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// The model of the property test: hosts with cores in zones, and members that need
// cores and a level, perhaps in the zone of the first member.
type host struct{ cores, zone, level int }

type need struct {
	name         string
	cores, level int
	nearFirst    bool
}

// A plan is an intent: all of its mandatory members, one of its alternatives, and perhaps its optional one.
type plan struct{ mandatory, alternatives, optional []need }

func (n need) ad() *classad.Ad {
	near := ""
	if n.nearFirst {
		near = " && other.Zone == Gang.m0.Zone"
	}
	return simple(n.name, fmt.Sprintf("RequestCpus = %d; Requirements = other.Level >= %d%s", n.cores, n.level, near))
}

func randomPlan(r *rand.Rand) (pl plan, arrangement string, ads []*classad.Ad) {
	draw := func(count int) (needs []need, list string) {
		var names []string
		for range count {
			n := need{fmt.Sprint("m", len(ads)), 1 + r.IntN(2), r.IntN(3), len(ads) > 0 && r.IntN(3) == 0}
			needs, ads, names = append(needs, n), append(ads, n.ad()), append(names, `"`+n.name+`"`)
		}
		return needs, "{" + strings.Join(names, ", ") + "}"
	}
	var list string
	pl.mandatory, list = draw(1 + r.IntN(3))
	arrangement = "AllOf = " + list
	if r.IntN(2) == 0 {
		pl.alternatives, list = draw(2)
		arrangement += "; OneOf = " + list
	}
	if r.IntN(2) == 0 {
		pl.optional, list = draw(1)
		arrangement += "; Optional = " + list
	}
	return pl, arrangement, ads
}

// solutions visits every way of binding a plan within the cores that are open to it.
func (pl plan) solutions(hosts map[string]host, open map[string]int, visit func(map[string]string)) {
	at := map[string]string{}
	var place func(needs []need)
	place = func(needs []need) {
		if len(needs) == 0 {
			visit(at)
			return
		}
		n := needs[0]
		for name, h := range hosts {
			if h.level >= n.level && open[name] >= n.cores && (!n.nearFirst || hosts[at["m0"]].zone == h.zone) {
				at[n.name], open[name] = name, open[name]-n.cores
				place(needs[1:])
				delete(at, n.name)
				open[name] += n.cores
			}
		}
	}
	for i := range max(len(pl.alternatives), 1) {
		needs := slices.Concat(pl.mandatory, pl.alternatives[i:min(i+1, len(pl.alternatives))])
		if place(needs); pl.optional != nil {
			place(slices.Concat(needs, pl.optional))
		}
	}
}

// fewestMoves is that of the held members in any solution that keeps the alternative, if one does.
func (pl plan) fewestMoves(hosts map[string]host, open map[string]int, held map[string]string, alternative string) int {
	fewest := [2]int{math.MaxInt, math.MaxInt}
	pl.solutions(hosts, open, func(at map[string]string) {
		swapped := 0
		if alternative != "" && at[alternative] == "" {
			swapped = 1
		}
		fewest[swapped] = min(fewest[swapped], moved(held, at))
	})
	if fewest[0] < math.MaxInt {
		return fewest[0]
	}
	return fewest[1]
}

func moved(held, at map[string]string) (count int) {
	for member, resource := range held {
		if at[member] != resource {
			count++
		}
	}
	return count
}

// An intentModel checks a pool against brute force.
type intentModel struct {
	*testPool
	hosts map[string]host
	plans map[string]plan
	// shadow is brought up to each change in turn, to show what each repair started from.
	shadow   *mm.Pool
	followed int
}

// view returns where an intent's members are, and the cores that no one else holds.
func (m *intentModel) view(p *mm.Pool, intent string) (at map[string]string, open map[string]int) {
	at, open = map[string]string{}, map[string]int{}
	for name, h := range m.hosts {
		open[name] = h.cores
	}
	for c := range p.Claims(0) {
		if member, mine := strings.CutPrefix(c.Request, intent+"/"); mine {
			at[member] = c.Resource
		} else {
			open[c.Resource] -= int(c.Amounts[0].Quantity)
		}
	}
	return at, open
}

// settle checks that each repair moves no more members than it must.
func (m *intentModel) settle() {
	m.must(nil, m.shadow.Apply(m.log[m.followed:]...))
	m.followed = len(m.log)
	m.testPool.settle()
	for i := m.followed; i < len(m.log); i++ {
		repaired, ok := m.log[i].(mm.IntentRepaired)
		if !ok {
			continue
		}
		pl := m.plans[repaired.Intent]
		held, open := m.view(m.shadow, repaired.Intent)
		_, before, _ := m.shadow.Intent(repaired.Intent)
		m.must(nil, m.shadow.Apply(m.log[m.followed:i+1]...))
		m.followed = i + 1
		if slices.ContainsFunc(repaired.Status.Shuns, func(s mm.Shun) bool { _, up := m.hosts[s.Resource]; return up && s.Until.After(m.now) }) {
			continue
		}
		after, _ := m.view(m.shadow, repaired.Intent)
		for _, n := range slices.Concat(pl.mandatory, pl.alternatives, pl.optional) {
			if m.hosts[held[n.name]].level < n.level {
				delete(held, n.name)
			}
		}
		alternative, want := "", 0
		for _, s := range before.Seats {
			if slices.ContainsFunc(pl.alternatives, func(n need) bool { return n.name == s.Member }) {
				alternative = s.Member
			}
		}
		if repaired.Status.State == mm.IntentSatisfied {
			want = pl.fewestMoves(m.hosts, open, held, alternative)
		}
		if got := moved(held, after); got != want {
			m.t.Fatalf("%s %+v went from %v to %v: %d moves, and brute force needs %d", repaired.Intent, pl, held, after, got, want)
		}
	}
}

func (m *intentModel) checkCapacity() {
	_, open := m.view(m.Pool, "")
	for name, cores := range open {
		if cores < 0 {
			m.t.Fatalf("%s is short of %d cores", name, -cores)
		}
	}
}

func (m *intentModel) checkStates() {
	for name, pl := range m.plans {
		at, open := m.view(m.Pool, name)
		possible, sound := false, false
		pl.solutions(m.hosts, open, func(solution map[string]string) { possible, sound = true, sound || maps.Equal(solution, at) })
		_, status, _ := m.Intent(name)
		if satisfied := status.State == mm.IntentSatisfied; satisfied != possible || satisfied && !sound {
			m.t.Fatalf("%s %+v is %v at %v; brute force says possible: %v, sound: %v", name, pl, status.State, at, possible, sound)
		}
	}
}

func TestIntentsAgreeWithBruteForce(t *testing.T) {
	repairs := 0
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 8))
			m := &intentModel{testPool: newPool(t, mm.Config{}), hosts: map[string]host{}, plans: map[string]plan{}, shadow: newPool(t, mm.Config{}).Pool}
			offer := func(i int) {
				name, h := fmt.Sprint("h", i), host{2 + i%3, i % 2, r.IntN(4)}
				m.hosts[name] = h
				m.resource(name, fmt.Sprintf(`Shared = true; MachineResources = "Cpus"; Cpus = %d; Zone = %d; Level = %d`, h.cores, h.zone, h.level))
			}
			for i := range 5 {
				offer(i)
			}
			for i := range 1 + r.IntN(3) {
				pl, arrangement, ads := randomPlan(r)
				m.plans[fmt.Sprint("i", i)] = pl
				m.intend(fmt.Sprint("i", i), arrangement, ads...)
			}
			for range 40 {
				for range 1 + r.IntN(2) {
					i := r.IntN(6)
					name, claims := fmt.Sprint("h", i), slices.Collect(m.Claims(0))
					if _, up := m.hosts[name]; up && r.IntN(2) == 0 {
						m.lose(name)
						delete(m.hosts, name)
					} else if len(claims) > 0 && r.IntN(10) == 0 {
						m.must(m.Refuse(m.now, claims[r.IntN(len(claims))].ID))
					} else {
						offer(i)
					}
				}
				m.settle()
				m.checkCapacity()
				if r.IntN(2) == 0 {
					m.now = m.now.Add(time.Minute)
					m.settle()
					m.checkStates()
				}
			}
			repairs += len(m.repairs())
			m.checkRecovery(mm.Config{})
		})
	}
	t.Logf("%d repairs", repairs)
}
