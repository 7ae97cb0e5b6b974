package index_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

const poolSize = 1000

// poolOf returns an index of free resources with the Sizes from 0 up.
func poolOf(attrs string) *index.Searcher {
	x, ad := index.NewSearcher(index.Options{}), classad.MustParse("["+attrs+"]")
	for i := range poolSize {
		add(x, fmt.Sprint("r", i), ad.With(classad.Attr("Size", classad.Int(int64(i)))))
	}
	return x
}

func add(x *index.Searcher, name string, ad *classad.Ad) index.Row {
	row := x.Add(name, capacity.New(ad))
	x.SetFree(row, true)
	return row
}

func wantOffer(t *testing.T, x *index.Searcher, request, want string) {
	t.Helper()
	r, got := index.NewRequest(classad.MustParse(request)), ""
	for c := range x.Offers(&r) {
		got = c.Name
		break
	}
	if blames := x.TakeBlames(); got != want || len(blames) > 0 {
		t.Fatalf("offered %q, want %q; request set aside: %q; %d resources set aside", got, want, r.Costly, len(blames))
	}
}

// doubling defines Costly, which takes some 2^levels steps.
func doubling(levels int, last string) string {
	var attrs strings.Builder
	for i := range levels {
		fmt.Fprintf(&attrs, "X%d = X%d + X%[2]d; ", i, i+1)
	}
	return fmt.Sprintf("%sX%d = %s; Costly = X0", attrs.String(), levels, last)
}

func TestRequestPaysOnlyForRankingItsMatches(t *testing.T) {
	x := poolOf("Requirements = true")
	for i := range 4 {
		request := fmt.Sprintf("[Requirements = other.Size == %d; Rank = Costly; %s]", i, doubling(14, "other.Size"))
		wantOffer(t, x, request, fmt.Sprint("r", i))
	}
}

func TestResourcePaysOnlyForBeingRankedAsAMatch(t *testing.T) {
	x := poolOf("Requirements = true")
	add(x, "costly", classad.MustParse("[Requirements = false; "+doubling(40, "1")+"]"))
	// Each rank is wanted twice, and so is worth an order.
	for i := range 200 {
		request := fmt.Sprintf("[Requirements = other.Size <= %d; Rank = %d + (other.Costly ?: other.Size)]", i, i/2)
		wantOffer(t, x, request, fmt.Sprint("r", i))
	}
	if most := 2 * index.MaxTab; x.Work > most {
		t.Errorf("work is %d, want at most %d", x.Work, most)
	}
}

// Each claim lowers the rank of a class's only match, which yet stays first.
func TestOrderIsNotSearchedForEveryClaim(t *testing.T) {
	x := poolOf("Requirements = true")
	ad := classad.MustParse("[Requirements = true; Size = 5000]")
	row := add(x, "large", ad)
	// A conjunct that draws is evaluated afresh by every search.
	const request = "[Name = \"q\"; Requirements = other.Size + random(1) > 2000; Rank = other.Size]"
	wantOffer(t, x, "[Requirements = false; Rank = other.Size]", "")
	work := func(from, to int64) int {
		before := x.Work
		for size := from; size > to; size-- {
			x.Update(row, capacity.New(ad.With(classad.Attr("Size", classad.Int(size)))))
			wantOffer(t, x, request, "large")
		}
		return x.Work - before
	}
	work(5000, 4900)
	if got, most := work(4900, 4800), 100*100; got > most {
		t.Errorf("100 more offers took %d work, want at most %d", got, most)
	}
}
