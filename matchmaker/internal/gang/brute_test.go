package gang_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

var (
	gangs = flag.Int("gangs", 2000, "how many random gangs to try")
	now   = time.Unix(1783286400, 0)
)

// The model says in plain Go what the ads say, and shares no code with the search.
type (
	host struct {
		kind               string // "", "PartitionableSlot" or "Shared"
		cpus, region, rack int
		bans               int // the member that it turns away by name
		own, gone          bool
	}
	member struct {
		cpus, minRack, licences int
		sameRegion              int // as an earlier member, or -1
		otherRack               []int
		branch                  int // 0 if mandatory, 1 and 2 for a OneOf, 3 if optional
	}
	model struct {
		hosts             []host
		members           []member
		distinct          bool
		licences, ceiling int
	}
)

const unbound = -1

func randomModel(r *rand.Rand) model {
	m := model{distinct: r.IntN(6) == 0, licences: 1 + r.IntN(6), ceiling: 100}
	if r.IntN(5) == 0 {
		m.ceiling = 2 + r.IntN(8)
	}
	for range 1 + r.IntN(5) {
		m.hosts = append(m.hosts, host{kind: []string{"", "PartitionableSlot", "Shared"}[r.IntN(3)],
			cpus: 1 + r.IntN(6), region: r.IntN(2), rack: r.IntN(4), bans: r.IntN(40), own: r.IntN(8) == 0})
	}
	for i := range 1 + r.IntN(6) {
		next := member{cpus: 1 + r.IntN(3), minRack: r.IntN(5) / 3, licences: r.IntN(4) / 3, sameRegion: unbound, branch: max(r.IntN(8)-4, 0)}
		switch {
		case i > 0 && r.IntN(2) == 0:
			if next = m.members[i-1]; r.IntN(3) == 0 || slices.Contains(next.otherRack, i-2) {
				next.otherRack = append(slices.Clone(next.otherRack), i-1)
			}
		case i > 0 && r.IntN(3) == 0:
			next.sameRegion = r.IntN(i)
		case i > 0 && r.IntN(2) == 1:
			next.otherRack = []int{r.IntN(i)}
		}
		m.members = append(m.members, next)
	}
	return m
}

func (h host) ad(i int) string {
	kind, accepts := "", "true"
	if h.kind != "" {
		kind = h.kind + ` = true; MachineResources = "Cpus";`
	}
	if h.bans < 6 {
		accepts = fmt.Sprintf(`other.Name != "m%d"`, h.bans)
	}
	return fmt.Sprintf(`[Name = "h%d"; %s Cpus = %d; Region = "r%d"; Rack = %d; Requirements = %s]`, i, kind, h.cpus, h.region, h.rack, accepts)
}

func (m model) ads() []string {
	var ads, own []string
	var parts [4][]string
	for i, mem := range m.members {
		requirements := fmt.Sprintf("other.Cpus >= RequestCpus && other.Rack >= %d", mem.minRack)
		if mem.sameRegion != unbound {
			requirements += fmt.Sprintf(" && other.Region == Gang.m%d.Region", mem.sameRegion)
		}
		for _, j := range mem.otherRack {
			requirements += fmt.Sprintf(" && other.Rack %s Gang.m%d.Rack", []string{"!=", "=!="}[mem.cpus%2], j)
		}
		ads = append(ads, fmt.Sprintf(`[Name = "m%d"; RequestCpus = %d; ConcurrencyLimits = %q; Rank = other.Cpus; Requirements = %s]`,
			i, mem.cpus, strings.Repeat("lic", mem.licences), requirements))
		parts[mem.branch] = append(parts[mem.branch], fmt.Sprintf(`"m%d"`, i))
	}
	for i, h := range m.hosts {
		if h.own {
			own = append(own, h.ad(i))
		}
	}
	list := func(items []string) string { return "{" + strings.Join(items, ", ") + "}" }
	distinct := ""
	if m.distinct {
		distinct = `Distinct = "Name";`
	}
	return append(ads, fmt.Sprintf(`[Name = "g"; %s Resources = %s; AllOf = {[Optional = %s], [OneOf = {%s, %s}], %s}]`,
		distinct, list(own), list(parts[3]), list(parts[1]), list(parts[2]), list(parts[0])))
}

// valid reports whether an assignment of hosts to members is a solution.
func (m model) valid(at []int) bool {
	var bound, size [4]int
	used, claims := make([]int, len(m.hosts)), make([]int, len(m.hosts))
	licences, weight := 0, 0
	for i, mem := range m.members {
		if size[mem.branch]++; at[i] == unbound {
			continue
		}
		bound[mem.branch]++
		h := m.hosts[at[i]]
		used[at[i]] += mem.cpus
		claims[at[i]]++
		if h.gone || h.bans == i || h.rack < mem.minRack || used[at[i]] > h.cpus || claims[at[i]] > 1 && (h.kind == "" || m.distinct) {
			return false
		}
		if j := mem.sameRegion; j != unbound && (at[j] == unbound || m.hosts[at[j]].region != h.region) {
			return false
		}
		for _, j := range mem.otherRack {
			if at[j] == unbound && mem.cpus%2 == 0 || at[j] != unbound && m.hosts[at[j]].rack == h.rack {
				return false
			}
		}
		if !h.own {
			if licences, weight = licences+mem.licences, weight+mem.cpus; h.kind == "" {
				weight += h.cpus - mem.cpus
			}
		}
	}
	return licences <= m.licences && weight <= m.ceiling && bound[0] == size[0] && (bound[3] == 0 || bound[3] == size[3]) &&
		(bound[1] == size[1] && bound[2] == 0 || bound[2] == size[2] && bound[1] == 0)
}

func (m model) solutions() (all [][]int) {
	at := make([]int, len(m.members))
	var try func(i int)
	try = func(i int) {
		if i == len(at) {
			if m.valid(at) {
				all = append(all, slices.Clone(at))
			}
			return
		}
		for at[i] = unbound; at[i] < len(m.hosts); at[i]++ {
			try(i + 1)
		}
	}
	try(0)
	return all
}

func (m model) build(t *testing.T) (*matchmaker.Pool, *matchmaker.Gang) {
	var resources []string
	for i, h := range m.hosts {
		if !h.own {
			resources = append(resources, h.ad(i))
		}
	}
	return newPool(t, matchmaker.Config{Limits: map[string]float64{"lic": float64(m.licences)},
		Accounts: map[string]matchmaker.Terms{"anonymous": {Ceiling: float64(m.ceiling)}}}, resources...), newGang(t, m.ads()...)
}

// check holds a resolution to brute force, and returns its assignment.
func (m model) check(t *testing.T, seed int, r matchmaker.Resolution, solutions [][]int) []int {
	t.Helper()
	at := slices.Repeat([]int{unbound}, len(m.members))
	for _, b := range r.Bindings {
		at[b.Member[1]-'0'] = int(b.Resource[1] - '0')
	}
	satisfied := r.Outcome == matchmaker.OutcomeSatisfied
	if satisfied != (len(solutions) > 0) || satisfied && !m.valid(at) || !satisfied && (r.Outcome != matchmaker.OutcomeImpossible || r.Failure == nil) {
		t.Fatalf("seed %d: %v with %v (%v), but there are %d solutions to\n%+v", seed, r.Outcome, at, r.Failure, len(solutions), m)
	}
	return at
}

func TestAgainstBruteForce(t *testing.T) {
	defer gang.SetBacktrackLimit(gang.SetBacktrackLimit(0))
	satisfied := 0
	for seed := range *gangs {
		m := randomModel(rand.New(rand.NewPCG(1, uint64(seed))))
		pool, g := m.build(t)
		solutions := m.solutions()
		for _, backtrackLimit := range []int{1, 1 << 30} {
			gang.SetBacktrackLimit(backtrackLimit)
			at := m.check(t, seed, pool.Resolve(now, g, matchmaker.Search{}), solutions)
			if i := slices.IndexFunc(m.members, func(m member) bool { return m.branch == 3 }); i >= 0 && at[i] == unbound &&
				slices.ContainsFunc(solutions, func(s []int) bool { return s[i] != unbound && m.sameBranch(s, at) }) {
				t.Fatalf("seed %d: %v leaves out an optional part that could be bound in\n%+v", seed, at, m)
			}
		}
		satisfied += min(len(solutions), 1)
	}
	if satisfied < *gangs/5 || satisfied > *gangs*4/5 {
		t.Errorf("%d of %d gangs have a solution, which is too lopsided a test", satisfied, *gangs)
	}
}

func (m model) sameBranch(a, b []int) bool {
	for i, mem := range m.members {
		if (mem.branch == 1 || mem.branch == 2) && b[i] != unbound && a[i] == unbound {
			return false
		}
	}
	return true
}

func TestRepairMovesFewest(t *testing.T) {
	defer gang.SetBacktrackLimit(gang.SetBacktrackLimit(0))
	for seed := range *gangs {
		random := rand.New(rand.NewPCG(2, uint64(seed)))
		m := randomModel(random)
		gang.SetBacktrackLimit([]int{1, 1 << 30}[seed%2])
		m.checkRepair(t, seed, random)
	}
}

// checkRepair grants the gang, takes one of its hosts away, and holds both answers to brute force.
func (m model) checkRepair(t *testing.T, seed int, random *rand.Rand) {
	t.Helper()
	pool, g := m.build(t)
	first := grant(t, pool, "gang", g)
	before := m.check(t, seed, first, m.solutions())
	lost := before[random.IntN(len(before))]
	if lost == unbound || m.hosts[lost].own {
		return
	}
	m.hosts[lost].gone = true
	if _, err := pool.Withdraw(now, matchmaker.ID{Kind: matchmaker.Resource, Name: fmt.Sprint("h", lost)}); err != nil {
		t.Fatal(err)
	}
	state, solutions := fmt.Sprint(pool.Shares(now)), m.solutions()
	after := m.check(t, seed, pool.Resolve(now, g, matchmaker.Search{Held: first.Bindings}), solutions)
	if fmt.Sprint(pool.Shares(now)) != state {
		t.Fatalf("seed %d: resolving changed the accounts", seed)
	}
	cost := func(at []int) (moves int) {
		for i := range at {
			if before[i] != unbound && before[i] != lost && at[i] != before[i] {
				moves++
			}
		}
		if !m.sameBranch(at, before) {
			moves += len(at)
		}
		return moves
	}
	for _, s := range solutions {
		if cost(s) < cost(after) {
			t.Fatalf("seed %d: from %v without h%d it went to %v, but %v moves less in\n%+v", seed, before, lost, after, s, m)
		}
	}
}

func newPool(t testing.TB, config matchmaker.Config, resources ...string) *matchmaker.Pool {
	t.Helper()
	pool, err := matchmaker.New(config)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range resources {
		if _, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: classad.MustParse(text)}); err != nil {
			t.Fatal(err)
		}
	}
	return pool
}

// grant gives a gang its claims, as an intent.
func grant(t testing.TB, pool *matchmaker.Pool, name string, g *matchmaker.Gang) matchmaker.Resolution {
	t.Helper()
	if _, err := pool.ApplyIntent(now, matchmaker.Intent{Name: name, Gang: g}); err != nil {
		t.Fatal(err)
	}
	pool.Negotiate(now)
	r, err := pool.Review(now, name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parseAll(texts []string) []*classad.Ad {
	ads := make([]*classad.Ad, len(texts))
	for i, text := range texts {
		ads[i] = classad.MustParse(text)
	}
	return ads
}

func newGang(t testing.TB, ads ...string) *matchmaker.Gang {
	t.Helper()
	g, err := matchmaker.NewGang(parseAll(ads)...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}
