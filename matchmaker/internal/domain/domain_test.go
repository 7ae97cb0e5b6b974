package domain_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/domain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

func parse(t *testing.T, text string) *classad.Ad {
	t.Helper()
	ad, err := classad.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return ad
}

func searcher(t *testing.T, resources []string) *index.Searcher {
	t.Helper()
	x := index.NewSearcher(index.Options{})
	for i, text := range resources {
		x.SetFree(x.Add(fmt.Sprint("n", i), capacity.New(parse(t, text))), true)
	}
	return x
}

func pick(rng *rand.Rand, texts ...string) string { return texts[rng.IntN(len(texts))] }

func TestCountingAgreesWithOneClaimAtATime(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var resources []string
		for range 1 + rng.IntN(6) {
			resources = append(resources, fmt.Sprintf(`[Cpus = %d; Memory = %d; GPUs = 3; Requirements = %s; %s]`,
				rng.IntN(40), rng.IntN(90), pick(rng, "true", "Cpus > 5"), pick(rng, "",
					`PartitionableSlot = true`,
					`PartitionableSlot = true; ConsumptionCpus = Cpus > 10 ? 3 : 1`,
					`PartitionableSlot = true; MachineResources = "Cpus GPUs"; AvailableGPUs = {"a", "b", "c"}`,
					`Shared = true; MachineResources = "Memory"`)))
		}
		x := searcher(t, resources)
		r := index.NewRequest(parse(t, fmt.Sprintf(`[RequestMemory = %s; RequestGPUs = %d; Requirements = %s; Rank = %s]`,
			pick(rng, "0.7", "1", "7"), rng.IntN(2), pick(rng, "true", "other.Memory >= 20"), pick(rng, "0", "other.Cpus", "-other.Memory"))))
		hosts := domain.Hosts(x, &r)
		var got, want []string
		for _, c := range domain.Fill(x, &r, hosts, nil, domain.MaxRoom, func(index.Offer) bool { return true }) {
			got = append(got, fmt.Sprint(c.Name, c.Share))
		}
		for granted := true; granted; {
			granted = false
			for c, share := range x.Offers(&r) {
				want, granted = append(want, fmt.Sprint(c.Name, share)), true
				x.Update(c.Row, x.Ledger(c.Row).Take(share))
				x.SetFree(c.Row, x.Ledger(c.Row).Open())
				break
			}
		}
		if room := domain.Largest(domain.Group(hosts, domain.Anywhere, nil)); room != len(want) || !slices.Equal(got, want) {
			t.Fatalf("seed %d: room for %d, and the claims\n%v\nwant %d:\n%v", seed, room, got, len(want), want)
		}
	}
}

func TestTheTightestDomainWinsUnlessRankPrefersAnother(t *testing.T) {
	var resources []string
	for rack, size := range []int{5, 3, 2, 4} {
		for i := range size {
			resources = append(resources, fmt.Sprintf(`[Rack = %d; Shelf = %d; Requirements = true]`, rack, i/2))
		}
	}
	x := searcher(t, append(resources, `[Requirements = true]`))
	for _, c := range []struct {
		rank        string
		across      domain.Level
		least, most int
		rooms       []int
	}{
		{"0", nil, 3, 3, []int{3, 4, 5}},
		{"0", nil, 1, 4, []int{4, 5, 3, 2}},
		{"other.Rack == 0", nil, 3, 3, []int{5, 3, 4}},
		{"0", domain.By(x, "Shelf"), 2, 2, []int{2, 2, 3}},
		{"0", nil, 6, 6, nil},
	} {
		r := index.NewRequest(parse(t, `[Requirements = true; Rank = `+c.rank+`]`))
		var rooms []int
		for _, d := range domain.Fitting(domain.Group(domain.Hosts(x, &r), domain.By(x, "Rack"), c.across), c.least, c.most) {
			rooms = append(rooms, len(domain.Fill(x, &r, d.Hosts, c.across, 100, func(index.Offer) bool { return true })))
		}
		if !slices.Equal(rooms, c.rooms) {
			t.Errorf("Rank = %s, %d to %d claims: rooms %v, want %v", c.rank, c.least, c.most, rooms, c.rooms)
		}
	}
}
