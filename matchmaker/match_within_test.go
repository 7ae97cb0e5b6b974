package matchmaker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func TestMatchWithinAgreesWithPairs(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		config := mm.Config{Order: mm.OrderInput}
		h := &history{world: newWorld(seed), testPool: newPool(t, config), config: config, resources: 70}
		for range h.resources {
			h.advertiseResource()
		}
		for range 15 {
			h.step()
			names := []string{"not in the pool"}
			for e := range h.Entries(mm.Resource, "") {
				if h.chance(0.6) {
					names = append(names, e.Name, e.Name)
				}
			}
			h.checkWithin(t, h.request(), names)
		}
	})
}

func (h *history) checkWithin(t *testing.T, request *classad.Ad, names []string) {
	want := slices.DeleteFunc(h.byPairs(request, h.books()), func(c mm.Candidate) bool { return !slices.Contains(names, c.Resource) })
	got, _, err := h.View().MatchWithin(t.Context(), h.now, request, names)
	if err != nil || got.Count != len(want) || !slices.Equal(got.Best, want) {
		t.Fatalf("%v:\ngot  %v, %v\nwant %v", request, got, err, want)
	}

	rejections, err := h.View().Mismatches(t.Context(), h.now, request, names)
	if err != nil {
		t.Fatal(err)
	}
	var told []string
	for _, c := range want {
		told = append(told, c.Resource)
	}
	for i, r := range rejections {
		told = append(told, r.Resources...)
		for _, name := range r.Resources {
			if line := mm.Mismatch(h.now, request, h.Remaining(name)); !strings.HasPrefix(line, r.Summary) {
				t.Fatalf("%s is under %q, but alone it gives %q", name, r.Summary, line)
			}
		}
		if i > 0 && len(r.Resources) > len(rejections[i-1].Resources) {
			t.Fatalf("the commonest is not first in %v", rejections)
		}
	}
	slices.Sort(told)
	if asked := slices.Compact(names[1:]); !slices.Equal(told, asked) {
		t.Fatalf("matched or rejected: %v, want %v", told, asked)
	}
}

func TestMismatchesAreData(t *testing.T) {
	p := newPool(t, mm.Config{})
	slow := "[a0 = time()"
	for i := range 40 {
		slow += fmt.Sprintf("; a%d = a%d + a%[2]d", i+1, i)
	}
	p.resource("costly", "Cpus = 8; Requirements = "+slow+"].a40 > 0")
	p.resource("fine", "Cpus = 8")
	p.resource("picky", `Cpus = 8; Requirements = other.Team == "optics"`)
	p.many(mm.Resource, "small", 2, "Cpus = 1")
	var names []string
	for e := range p.Entries(mm.Resource, "") {
		names = append(names, e.Name)
	}
	request := simple("job", "Requirements = (other.Cpus >= 4)")
	matches, costly, err := p.View().MatchWithin(t.Context(), p.now, request, names)
	if err != nil || matches.Count != 1 || len(costly) != 1 || costly[0].ID.Name != "costly" {
		t.Errorf("got %v, %v, %v", matches, costly, err)
	}
	rejections, err := p.View().Mismatches(t.Context(), p.now, request, names)
	if err != nil || len(rejections) != 3 {
		t.Fatalf("got %v, %v", rejections, err)
	}
	small, aside, picky := rejections[0], rejections[1], rejections[2]
	equal(t, fmt.Sprint(small.Side, "|", small.Clause, "|", small.Value, "|", len(small.Resources), "|", small.Evidence), "request|other.Cpus >= 4|false|2|other.Cpus is 1")
	equal(t, fmt.Sprint(picky.Side, "|", picky.Clause, "|", picky.Value, "|", picky.Resources), `resource|other.Team == "optics"|undefined|[picky]`)
	if aside.Clause != nil || !strings.Contains(aside.Summary, "set aside") {
		t.Errorf("the costly one gives %v", aside)
	}
}
