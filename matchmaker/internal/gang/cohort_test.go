package gang_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// inOneRack returns members that are each tied to the one that a function names.
func inOneRack(n int, to func(int) int, more string) []string {
	return ranks(n, func(i int) string {
		if i == 0 {
			return more
		}
		return fmt.Sprintf("Requirements = other.Rack == Gang.r%d.Rack; %s", to(i), more)
	})
}

func toFirst(int) int      { return 0 }
func toPrevious(i int) int { return i - 1 }

func inDifferentRacks(n int) []string {
	names := many(n, func(i int) string { return fmt.Sprintf(`"r%d"`, i) })
	return append(ranks(n, each("")), `[Distinct = "Rack"; AllOf = {`+strings.Join(names, ", ")+`}]`)
}

// racks returns so many racks of a size, and then some more resources in the last.
func racks(count, size, more int, attrs string) []string {
	return slots(count*size+more, func(i int) string { return fmt.Sprintf("Rack = %d; %s", min(i/size, count-1), attrs) })
}

func outcome(r matchmaker.Resolution) string { return fmt.Sprint(r.Outcome, " ", r.Failure) }

func TestLikeMembersAreCounted(t *testing.T) {
	const cores = "PartitionableSlot = true; Cpus = 8"
	for name, c := range map[string]struct {
		resources, ads []string
		want           string
	}{
		"one rack has room":    {racks(16, 127, 1, ""), inOneRack(128, toFirst, ""), "satisfied"},
		"a chain":              {racks(16, 127, 1, ""), inOneRack(128, toPrevious, ""), "satisfied"},
		"several to a host":    {racks(16, 31, 1, cores), inOneRack(128, toFirst, "RequestCpus = 2"), "satisfied"},
		"3,000 in one rack":    {racks(3, 2999, 1, ""), inOneRack(3000, toFirst, ""), "satisfied"},
		"3,000 racks":          {racks(3000, 4, 0, ""), inDifferentRacks(3000), "satisfied"},
		"one rack too few":     {racks(2999, 4, 0, ""), inDifferentRacks(3000), "need 3000 different values of Rack"},
		"17 in racks of 16":    {racks(4, 16, 0, ""), inOneRack(17, toFirst, ""), "needs 17 in one Rack; the largest has 16"},
		"3 in racks of 2":      {racks(2, 2, 0, ""), inOneRack(3, toFirst, ""), "needs 3 in one Rack; the largest has 2"},
		"too few cores":        {racks(4, 4, 0, cores), inOneRack(17, toFirst, "RequestCpus = 2"), "needs 17 in one Rack; the largest has 16"},
		"a rack that is named": {slots(64, numbered("Row = %d; Rack = Row / 16", func(i int) int { return i })), inOneRack(17, toFirst, ""), "the largest has 16"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGang(t, c.ads...)
			// This is the budget in a negotiation.
			r := newPool(t, matchmaker.Config{}, c.resources...).Resolve(now, g, matchmaker.Search{Budget: 500_000 + 2000*len(c.ads)})
			if t.Log(r.Steps, "steps"); r.Outcome == matchmaker.OutcomeOutOfBudget || !strings.Contains(outcome(r), c.want) {
				t.Errorf("got %q, want %q", outcome(r), c.want)
			}
		})
	}
}

func withdraw(t *testing.T, pool *matchmaker.Pool, resource string) {
	t.Helper()
	if _, err := pool.Withdraw(now, matchmaker.ID{Kind: matchmaker.Resource, Name: resource}); err != nil {
		t.Fatal(err)
	}
}

func TestAnIntentMovesToARackWithRoom(t *testing.T) {
	for _, size := range []int{16, 300} {
		for _, lost := range []int{0, size - 1} {
			pool := newPool(t, matchmaker.Config{}, racks(4, size, 0, "")...)
			withdraw(t, pool, grant(t, pool, "train", newGang(t, inOneRack(size, toFirst, "")...)).Bindings[lost].Resource)
			pool.Negotiate(now)
			if pool.ClaimCount() != size {
				t.Errorf("after losing member %d of %d, it has %d claims", lost, size, pool.ClaimCount())
			}
		}
	}
}

func TestAnIntentThatOutgrowsThePoolIsDiagnosed(t *testing.T) {
	for want, ads := range map[string]func(int) []string{
		"need 33 different values of Rack, and the resources that suit them have 32": inDifferentRacks,
		"needs 33 in one Rack; the largest has 32":                                   func(n int) []string { return inOneRack(n, toFirst, "") },
		"need 33 places": func(n int) []string { return ranks(n, each("Requirements = other.Rack == 0")) },
	} {
		pool := newPool(t, matchmaker.Config{}, racks(32, 32, 0, "")...)
		grant(t, pool, "train", newGang(t, ads(32)...))
		if r := grant(t, pool, "train", newGang(t, ads(33)...)); r.Outcome != matchmaker.OutcomeImpossible || !strings.Contains(outcome(r), want) {
			t.Errorf("got %q, want %q", outcome(r), want)
		}
	}
}

func TestARepairLeavesOthersTheirDevices(t *testing.T) {
	for _, amount := range []string{"1", "0.6"} {
		node := `PartitionableSlot = true; MachineResources = "GPUs"; DivisibleResources = "GPUs"; GPUs = 3; AvailableGPUs = {"a", "b", "c"}`
		pool := newPool(t, matchmaker.Config{}, racks(1, 1, 0, node)...)
		ads := inOneRack(3, toFirst, "RequestGPUs = "+amount)
		// The leader is placed first, though it is the newcomer.
		first := grant(t, pool, "train", newGang(t, ranks(3, each("RequestGPUs = "+amount))[1:]...))
		after := grant(t, pool, "train", newGang(t, ads...))
		devices := ""
		for _, b := range after.Bindings {
			devices += b.Claim.Amounts[0].Devices[0]
		}
		if devices != "cab" || after.Bindings[1].Claim.ID != first.Bindings[0].Claim.ID {
			t.Errorf("with %s GPUs each, the members have the devices %q, want \"cab\" with the old claims", amount, devices)
		}
	}
}

// These gangs are mostly cohorts, which the general models seldom have.
func TestCohortsAgainstBruteForce(t *testing.T) {
	defer gang.SetBacktrackLimit(gang.SetBacktrackLimit(0))
	for seed := range *gangs / 2 {
		r := rand.New(rand.NewPCG(3, uint64(seed)))
		m := randomModel(r)
		m.members = m.members[:1]
		like := member{cpus: 1 + r.IntN(2), minRack: r.IntN(5) / 4, branch: max(r.IntN(8)-4, 0)}
		chain := r.IntN(2)
		for i := range 2 + r.IntN(2) {
			like.sameRegion = i * chain
			m.members = append(m.members, like)
		}
		if r.IntN(2) == 0 {
			m.members[0].branch = like.branch
		}
		gang.SetBacktrackLimit(r.IntN(2))
		m.checkRepair(t, seed, r)
	}
}
