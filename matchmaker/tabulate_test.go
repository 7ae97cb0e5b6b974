package matchmaker_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

func expressions(texts ...string) (all []*classad.Expr) {
	for _, text := range texts {
		all = append(all, classad.MustParseExpr(text))
	}
	return all
}

func (p *testPool) tabulate(q mm.Query) mm.Table {
	p.t.Helper()
	table, err := p.View().Tabulate(p.t.Context(), p.now, q)
	if err != nil {
		p.t.Fatal(err)
	}
	return table
}

// plainOrder compares integers, strings and undefined, which is all that the test's keys give.
func plainOrder(a, b classad.Value, sign int) int {
	class := map[classad.Kind]int{classad.KindInt: 0, classad.KindString: 1, classad.KindUndefined: 2}
	i, _ := a.AsInt()
	j, _ := b.AsInt()
	s, _ := a.AsString()
	t, _ := b.AsString()
	return cmp.Or(class[a.Kind()]-class[b.Kind()], sign*cmp.Compare(i, j), sign*strings.Compare(strings.ToLower(s), strings.ToLower(t)))
}

func TestTabulateEqualsAPlainLoop(t *testing.T) {
	someSeeds(t, func(t *testing.T, seed uint64) {
		w, p := newWorld(seed), newPool(t, mm.Config{})
		for i := range 1 + w.IntN(120) {
			p.resource(fmt.Sprint("r", i), fmt.Sprintf("PartitionableSlot = true; Cpus = %d; Site = %s; %s", 1+w.IntN(8),
				w.pick(`"a"`, `"B"`, `"b"`, "3", "undefined"), w.pick("", "Rack = 1", "Rack = Cpus % 3")))
		}
		p.many(mm.Request, "q", w.IntN(100), "RequestCpus = 2")
		p.negotiate()
		eval := func(ad *classad.Ad, text string) classad.Value {
			return scope.Pair{Left: ad, Now: p.now}.Eval(scope.Left, classad.MustParseExpr(text))
		}
		for range 10 {
			constraint, keys := w.pick("true", "Cpus > 2", `Site == "b"`, "Rack =!= 1"), []string{w.pick("Site", "Rack"), "Cpus"}[:w.IntN(3)]
			q := mm.Query{Kind: mm.Resource, Constraint: classad.MustParseExpr(constraint), Remaining: w.chance(0.5), Offset: w.IntN(3) * w.IntN(9), Limit: w.IntN(9)}
			var ads []*classad.Ad
			for e := range p.Entries(mm.Resource, "") {
				if q.Remaining {
					e.Ad = p.Remaining(e.Name)
				}
				if eval(e.Ad, constraint).IsTrue() {
					ads = append(ads, e.Ad)
				}
			}

			grouped, wantGroups, gotGroups := q, map[string][2]float64{}, map[string][2]float64{}
			grouped.GroupBy, grouped.Sums, grouped.Offset, grouped.Limit = expressions("Site", "Rack"), expressions("Cpus"), 0, 0
			for _, ad := range ads {
				key := fmt.Sprint([]classad.Value{eval(ad, "Site"), eval(ad, "Rack")})
				cpus, _ := eval(ad, "Cpus").AsNumber()
				wantGroups[key] = [2]float64{wantGroups[key][0] + 1, wantGroups[key][1] + cpus}
			}
			for _, g := range p.tabulate(grouped).Groups {
				gotGroups[fmt.Sprint(g.Values)] = [2]float64{float64(g.Count), g.Sums[0]}
			}
			equal(t, gotGroups, wantGroups)

			signs := []int{1 - 2*w.IntN(2), 1 - 2*w.IntN(2)}
			for i, key := range keys {
				q.Sort = append(q.Sort, classad.MustParseExpr(map[int]string{-1: "-"}[signs[i]]+key))
			}
			slices.SortStableFunc(ads, func(a, b *classad.Ad) (order int) {
				for i, key := range keys {
					order = cmp.Or(order, plainOrder(eval(a, key), eval(b, key), signs[i]))
				}
				return order
			})
			var want, got []string
			for i, ad := range ads {
				if i >= q.Offset && (q.Limit == 0 || i < q.Offset+q.Limit) {
					want = append(want, fmt.Sprint(mm.NameOf(ad), eval(ad, "Cpus * 2")))
				}
			}
			q.Columns = expressions("Cpus * 2")
			table := p.tabulate(q)
			for _, row := range table.Rows {
				got = append(got, fmt.Sprint(row.Name, row.Values[0]))
			}
			equal(t, got, want)
			equal(t, table.Total, len(ads))
		}
	})
}

func TestThePoolSuppliesWhatAnAdLacks(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("carved", `PartitionableSlot = true; MachineResources = "Cpus GPUs"; Cpus = 8; GPUs = 2; Rank = 1`)
	p.resource("foreign", `Cpus = 4; State = "Claimed"; RemoteUser = "bo"`)
	p.resource("own", `Cpus = 2; Free = [Cpus = "its own"]; Requirements = false`)
	p.resource("soon", "Cpus = 1; Requirements = false")
	p.resource("stopped", "Cpus = 1")
	p.must(p.Cordon("stopped", true))
	p.must(p.SetOverride(p.now, mm.Override{Resource: "soon", Windows: []mm.Window{{From: p.now.Add(time.Hour), Reason: "fans"}}}))
	p.request("a", "RequestCpus = 6; RequestGPUs = 1")
	p.request("b", "RequestCpus = 6")
	p.negotiate()
	rows := func(q mm.Query) (all []string) {
		for _, row := range p.tabulate(q).Rows {
			all = append(all, fmt.Sprint(row.Name, row.Values))
		}
		return all
	}
	equal(t, rows(mm.Query{Kind: mm.Resource, Remaining: true, Columns: expressions("Cpus", "Capacity.Cpus", "InUse.Cpus", "Free.Cpus", "ClaimCount", "Cordoned", "isString(Cordon)")}), []string{
		"carved[2 8 6 2 1 false false]", "foreign[0 4 4 0 0 false false]", `own[2 2 0 "its own" 0 false false]`, "soon[1 1 0 1 0 false true]", "stopped[1 1 0 0 0 true true]",
	})
	equal(t, rows(mm.Query{Kind: mm.Request, Columns: expressions("Submitter", "Waiting", "WaitReason", "ClaimCount")}), []string{
		`a["anonymous" false undefined 1]`, `b["anonymous" true "busy" 0]`,
	})
	equal(t, p.View().Capacity(p.now), []mm.Capacity{{Name: "Cpus", Total: 16, InUse: 10, Free: 5}, {Name: "GPUs", Total: 2, InUse: 1, Free: 1}})
}

func TestNamesThatNoAdHas(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("a", `State = "Idle"; Memory = 1`)
	p.resource("b", `State = "Claimed"; Memory = 1; Rack = 1`)
	for text, want := range map[string][]string{
		"Rack > 0 && time() > CurrentTime && [x = 1].x == Free.Memory": nil,
		"GPUs ?: 0":        nil,
		"MY.Memroy > 1":    {"no ad has an attribute Memroy; did you mean Memory?"},
		"Free.Memroy > 1":  {"no ad has an attribute Memroy; did you mean Memory?"},
		"State == Claimed": {`no ad has an attribute Claimed; for a string, write "Claimed"`},
		"Colour":           {"no ad has an attribute Colour"},
	} {
		equal(t, p.tabulate(mm.Query{Kind: mm.Resource, Names: []string{"a"}, Constraint: classad.MustParseExpr(text)}).Warnings, want)
	}
}

func TestBadQueries(t *testing.T) {
	p := newPool(t, mm.Config{})
	for _, q := range []mm.Query{
		{}, {Kind: mm.Request, Offset: -1}, {Kind: mm.Request, Columns: []*classad.Expr{nil}},
		{Kind: mm.Request, GroupBy: expressions("Owner"), Sort: expressions("Memory")},
	} {
		if _, err := p.View().Tabulate(t.Context(), p.now, q); !errors.Is(err, mm.ErrInvalid) {
			t.Errorf("%+v: the error is %v", q, err)
		}
	}
}
