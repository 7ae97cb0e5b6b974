package matchmaker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// Many requests with one rank share its order, whatever the rank reads.
func TestOrdersAgreeWithPairs(t *testing.T) {
	ranks := []string{
		"R.Cpus", "-R.I", "R.I % (2 + time() % 3)", "random(3) + R.Cpus", "Q.RequestCpus * R.I % 7",
		`R.Cpus > 2 ? real("INF") : R.Cpus > 1 ? real("NaN") : real("-INF")`, `R.Cpus > 3 ? R.I : real("-INF")`,
	}
	eachSeed(t, func(t *testing.T, seed uint64) {
		w := newWorld(seed)
		rank := func(resource, request string) *classad.Expr {
			return classad.MustParseExpr(strings.NewReplacer("R.", resource, "Q.", request).Replace(w.pick(ranks...)))
		}
		config := mm.Config{Order: mm.OrderInput}
		if w.chance(0.4) {
			config.PreRank = rank("my.", "other.")
		}
		h := &history{world: w, testPool: newPool(t, config), config: config, resources: 100}
		for range h.resources {
			h.advertiseResource()
		}
		shared := classad.Def("Rank", rank("other.", "my."))
		for round := range 5 {
			for i := range 8 {
				h.put(mm.Request, h.request().With(shared, classad.Attr("Name", classad.String(fmt.Sprint("q", round, "-", i)))))
			}
			h.checkNegotiate()
			for range 8 {
				h.step()
			}
		}
	})
}
