package matchmaker_test

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	mm "github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/scope"
)

var seeds = flag.Uint64("seeds", 36, "how many random histories each property test runs")

func eachSeed(t *testing.T, test func(t *testing.T, seed uint64)) { runSeeds(t, *seeds, test) }

// someSeeds is for a test that takes longer over each.
func someSeeds(t *testing.T, test func(t *testing.T, seed uint64)) { runSeeds(t, *seeds/3, test) }

func runSeeds(t *testing.T, count uint64, test func(t *testing.T, seed uint64)) {
	t.Parallel() // with other tests; its own seeds run in turn
	if testing.Short() {
		count = min(count, *seeds/6)
	}
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, seed) })
	}
}

// A history drives a pool at random, and checks each answer against pair-by-pair evaluation.
type history struct {
	*world
	*testPool
	config    mm.Config
	resources int
	// Most requests are like an earlier one, so that they share what the index remembers.
	models []*classad.Ad
}

func TestIndexAgreesWithPairs(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		w := newWorld(seed)
		config := mm.Config{Order: mm.OrderInput}
		if w.chance(0.3) {
			config.PreRank, config.PostRank = w.fill(w.amount(1)), w.fill(w.amount(0))
		}
		h := &history{world: w, testPool: newPool(t, config), config: config, resources: []int{12, 70, 300}[w.IntN(3)]}
		for range h.resources {
			h.advertiseResource()
		}
		for range 150 {
			h.step()
		}
		h.checkRecovery(config)
	})
}

// A table of thousands of rows has several chunks and batches, and a log that wraps.
func TestIndexAgreesWithPairsOnThousandsOfRows(t *testing.T) {
	for seed := range max(*seeds/18, 1) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if testing.Short() && seed > 0 {
				t.Skip("one seed is enough for a short run")
			}
			config := mm.Config{Order: mm.OrderInput}
			h := &history{world: newWorld(seed), testPool: newPool(t, config), config: config, resources: 3500}
			// Parsing so many ads would take most of the time, so they are made of the attributes of a few.
			var models []*classad.Ad
			for range 100 {
				models = append(models, h.ad("", resourceAttrs))
			}
			advertise := func(i int) {
				name := classad.NewName(h.pick(resourceAttrs...))
				h.put(mm.Resource, models[h.IntN(len(models))].With(classad.Attr("Name", classad.String(fmt.Sprint("r", i))),
					classad.Attribute{Name: name, Expr: models[h.IntN(len(models))].Lookup(name)}))
			}
			for i := range 5000 {
				advertise(i)
			}
			for i := range 50 {
				h.step()
				if i%20 == 19 {
					for range 2000 {
						advertise(h.IntN(6000))
					}
				}
			}
			h.checkNegotiate()
		})
	}
}

// Each resource reads names of its own in the requests, which few of them define.
func TestIndexAgreesWithPairsOnManyNames(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		const names = 200
		config := mm.Config{Order: mm.OrderInput}
		h := &history{world: newWorld(seed), testPool: newPool(t, config), config: config}
		resource := func(i int) {
			h.resource(fmt.Sprint("r", i), fmt.Sprintf("Size = %d; Requirements = other.Ban%d =!= true; Rank = other.Tip%[2]d", h.IntN(9), h.IntN(names)))
		}
		for i := range 100 {
			resource(i)
		}
		for i := range 150 {
			text := fmt.Sprintf("Requirements = other.Size >= %d; Rank = %s", 4*h.IntN(3), h.pick("0", "other.Size"))
			for range h.IntN(2) * h.IntN(20) {
				text += fmt.Sprintf("; %s%d = true", h.pick("Ban", "Tip"), h.IntN(names))
			}
			request := simple(fmt.Sprint("q", h.IntN(40)), text)
			h.checkMatch(request)
			if h.put(mm.Request, request); h.chance(0.2) {
				resource(i)
			}
			if h.chance(0.1) {
				h.checkNegotiate()
			}
		}
	})
}

func (h *history) advertiseResource() {
	h.put(mm.Resource, h.ad(fmt.Sprint("r", h.IntN(h.resources*3/2)), resourceAttrs))
}

func (h *history) request() *classad.Ad {
	name := fmt.Sprint("q", h.IntN(30))
	if len(h.models) == 0 || h.chance(0.15) {
		h.models = append(h.models, h.ad(name, requestAttrs))
	}
	ad := h.models[h.IntN(len(h.models))].With(classad.Attr("Name", classad.String(name)))
	if h.chance(0.4) {
		return ad.With(h.attribute(h.pick(requestAttrs...)))
	}
	return ad
}

func (h *history) step() {
	kind, attrs := mm.Resource, resourceAttrs
	if h.chance(0.2) {
		kind, attrs = mm.Request, requestAttrs
	}
	entries, claims := slices.Collect(h.Entries(kind, "")), slices.Collect(h.Claims(0))
	some := func() mm.ID { return entries[h.IntN(len(entries))].ID }
	switch n := h.IntN(20); {
	case n < 2:
		for range 1 + h.IntN(8) {
			h.advertiseResource()
		}
	case n < 5:
		h.put(mm.Request, h.request())
	case n < 8 && len(entries) > 0:
		for range 1 + h.IntN(8) {
			h.must(h.Patch(h.now, some(), h.attribute(h.pick(attrs...))))
		}
	case n < 9 && len(entries) > 0:
		h.must(h.Withdraw(h.now, some()))
	case n < 10 && len(claims) > 0:
		h.must(h.Release(h.now, claims[h.IntN(len(claims))].ID))
	case n < 11 && len(entries) > 0 && kind == mm.Resource:
		h.must(h.Cordon(some().Name, h.chance(0.5)))
	case n < 12:
		h.now = h.now.Add(time.Second)
	case n < 14:
		h.checkNegotiate()
	default:
		h.checkMatch(h.request())
	}
}

// A book is a resource and its ledger.
type book struct {
	mm.Entry
	ledger *capacity.Ledger
}

func (h *history) books() []*book {
	var books []*book
	for e := range h.Entries(mm.Resource, "") {
		b := &book{e, capacity.New(e.Ad)}
		for _, c := range h.ClaimsOf(e.ID) {
			share := capacity.Share{Whole: c.Whole}
			for _, a := range c.Amounts {
				share.Amounts = append(share.Amounts, capacity.Amount(a))
			}
			b.ledger = b.ledger.Take(share)
		}
		books = append(books, b)
	}
	return books
}

// fit returns what a request would take of a resource, if that is free for it.
func (h *history) fit(request *classad.Ad, b *book) (capacity.Share, bool) {
	c := pairing.New()
	c.Bind(request, b.ledger.Ad())
	c.Now = h.now.Unix()
	share, short := b.ledger.Fit(c)
	state, _ := b.Ad.Value("State").AsString()
	return share, short == nil && b.ledger.Open() && !b.Cordoned && (state != "Claimed" || b.ledger.Kind() == capacity.Partitionable)
}

func (h *history) byPairs(request *classad.Ad, books []*book) []mm.Candidate {
	var matches []mm.Candidate
	for _, b := range books {
		if pair := (scope.Pair{Left: request, Right: b.ledger.Ad(), Now: h.now}); pair.Matches() {
			_, free := h.fit(request, b)
			matches = append(matches, mm.Candidate{
				Resource: b.Name, RequestRank: pair.LeftRank(), ResourceRank: pair.RightRank(), Free: free,
				PreRank:  pairing.RankOf(pair.Eval(scope.Right, h.config.PreRank)),
				PostRank: pairing.RankOf(pair.Eval(scope.Right, h.config.PostRank)),
			})
		}
	}
	slices.SortFunc(matches, func(a, b mm.Candidate) int {
		return cmp.Or(cmp.Compare(b.PreRank, a.PreRank), cmp.Compare(b.RequestRank, a.RequestRank),
			cmp.Compare(b.ResourceRank, a.ResourceRank), cmp.Compare(b.PostRank, a.PostRank), strings.Compare(a.Resource, b.Resource))
	})
	return matches
}

func (h *history) checkMatch(request *classad.Ad) {
	limit := []int{1, 1, 5, 1000}[h.IntN(4)]
	all := h.byPairs(request, h.books())
	want := mm.Matches{Count: len(all), Best: all[:min(limit, len(all))]}
	if diff := gocmp.Diff(want, h.Match(h.now, request, limit), cmpopts.EquateEmpty()); diff != "" {
		h.t.Fatalf("matches of %v (-pairs +index):\n%s", request, diff)
	}
}

func (h *history) checkNegotiate() {
	books, want := h.books(), map[string]string{}
	byPlace := func(a, b mm.Entry) int { return cmp.Compare(a.Place, b.Place) }
	for _, request := range slices.SortedFunc(h.Entries(mm.Request, ""), byPlace) {
		if len(h.ClaimsOf(request.ID)) > 0 {
			continue
		}
		matches := h.byPairs(request.Ad, books)
		if i := slices.IndexFunc(matches, func(c mm.Candidate) bool { return c.Free }); i >= 0 {
			b := books[slices.IndexFunc(books, func(b *book) bool { return b.Name == matches[i].Resource })]
			share, _ := h.fit(request.Ad, b)
			b.ledger, want[request.Name] = b.ledger.Take(share), b.Name
		}
	}
	if diff := gocmp.Diff(want, h.negotiate()); diff != "" {
		h.t.Fatalf("claims (-pairs +index):\n%s", diff)
	}
}
