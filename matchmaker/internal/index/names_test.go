package index_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// After some number of other requests, the names are sorted just as a tied resource is withheld.
func TestWithheldResourceLeavesNamesInOrder(t *testing.T) {
	plain := classad.MustParse("[Requirements = true]")
	costly := classad.MustParse("[Requirements = other.Last; Rank = Costly; " + doubling(40, "1") + "]")
	for others := index.ComparisonsPerSort; others < index.ComparisonsPerSort+3; others++ {
		x := index.NewSearcher(index.Options{})
		for i := range 50 {
			add(x, fmt.Sprintf("r%02d", i), plain)
		}
		add(x, "z", costly)
		for i := range others {
			wantOffer(t, x, fmt.Sprintf("[Requirements = other.Size =!= %d]", i), "r00")
		}
		r := index.NewRequest(classad.MustParse("[Requirements = true; Last = true]"))
		best := func(n int) (names []string) {
			for c := range x.Matches(&r) {
				if names = append(names, c.Name); len(names) == n {
					break
				}
			}
			return names
		}
		best(1)
		add(x, "s", plain)
		if got, want := best(2), []string{"r00", "r01"}; !slices.Equal(got, want) {
			t.Errorf("after %d other requests, the best are %q, want %q", others, got, want)
		}
	}
}
