package matchmaker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// doubling defines X0 by a formula over X1, and so on down to a last value.
func doubling(levels int, formula, last string) string {
	var attrs strings.Builder
	for i := range levels {
		fmt.Fprintf(&attrs, "X%d = %s; ", i, strings.ReplaceAll(formula, "X", fmt.Sprint("X", i+1)))
	}
	return fmt.Sprintf("%sX%d = %s; ", attrs.String(), levels, last)
}

var costly = map[string]string{
	"fan-out":         doubling(40, "X + X", "other.Size") + "Costly = X0 > 0",
	"string doubling": doubling(40, "strcat(X, X)", "other.Name") + `Costly = X0 != ""`,
	"built text":      doubling(40, `eval("X + X")`, "other.Size") + "Costly = X0 > 0",
	"regexp":          `Costly = !regexp("^(?=a)(a+)+$", strcat("` + strings.Repeat("a", 50) + `", other.Name))`,
	"under the limit": doubling(16, "X + X", "other.Size") + "Costly = X0 > 0",
}

func (p *testPool) setAside() (ids []mm.ID) {
	for _, change := range p.log {
		if s, ok := change.(mm.SetAside); ok {
			if ids = append(ids, s.ID); !strings.Contains(s.Reason, "(limit Max") {
				p.t.Errorf("the reason names no limit: %s", s.Reason)
			}
		}
	}
	return ids
}

func TestCostlyRequestIsSetAside(t *testing.T) {
	for name, attrs := range costly {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, mm.Config{})
			for i := range 500 {
				// The resource is the one that reads it, but not the one that defines it.
				p.resource(fmt.Sprintf("r%03d", i), fmt.Sprintf("Size = %d; Requirements = other.Costly ?: true", i+1))
			}
			p.request("costly", attrs)
			p.request("modest", "")
			p.wantGranted("modest:r000")
			equal(t, p.setAside(), []mm.ID{{Kind: mm.Request, Name: "costly"}})
			equal(t, p.why("costly").Kind, mm.ReasonSetAside)
			p.must(p.Patch(p.now, mm.ID{Kind: mm.Request, Name: "costly"}, classad.Attr("Costly", classad.Bool(true))))
			p.wantGranted("costly:r001")
		})
	}
}

func TestCostlyResourceIsSetAside(t *testing.T) {
	for name, attrs := range costly {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, mm.Config{})
			// It ranks first and refuses all, so that every request must test it.
			p.resource("costly", attrs+"; Requirements = Costly && !Costly; Good = true; Rank = 2")
			p.many(mm.Resource, "r", 200, "Good = true; Rank = 1")
			for i := range 200 {
				p.request(fmt.Sprint("q", i), fmt.Sprintf("Size = %d; Rank = other.Good", i+1))
			}
			equal(t, len(p.settle()), 200)
			equal(t, p.setAside(), []mm.ID{{Kind: mm.Resource, Name: "costly"}})
			p.checkRecovery(mm.Config{})
			p.request("last", "")
			p.resource("costly", "")
			p.wantGranted("last:costly")
		})
	}
}

func TestRequestCannotHaveResourcesSetAside(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "r", 50, `Requirements = regexp(other.Pattern, strcat("`+strings.Repeat("a", 50)+`", Name))`)
	p.request("hostile", `Pattern = "^(?=a)(a+)+$"`)
	p.request("modest", `Pattern = "a"`)
	p.wantGranted("modest:r000")
	equal(t, p.setAside(), []mm.ID{{Kind: mm.Request, Name: "hostile"}})
}

func TestDryRunReportsCostlyAds(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("costly", "Size = 1; "+costly["fan-out"]+"; Requirements = Costly")
	p.resource("modest", "Size = 1")
	equal(t, p.Match(p.now, simple("q", "Size = 1"), 1).Count, 1)
	equal(t, p.Costly(), []mm.SetAside{{ID: mm.ID{Kind: mm.Resource, Name: "costly"}, Reason: "Costly takes " + eval.ErrSteps.Error()}})
	equal(t, p.Match(p.now, simple("q", costly["fan-out"]+"; Rank = Costly"), 1), mm.Matches{SetAside: "Rank takes " + eval.ErrSteps.Error()})
}

func TestAnswersNameCostlyResources(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("costly", "Size = 1; "+costly["fan-out"]+"; Requirements = Costly")
	p.resource("modest", "Size = 1")
	p.request("q", "Size = 1")
	want := []mm.SetAside{{ID: mm.ID{Kind: mm.Resource, Name: "costly"}, Reason: "Costly takes " + eval.ErrSteps.Error()}}
	for _, q := range []mm.Question{{Request: "q"}, {Ad: simple("q", "Size = 1")}, {Resource: "modest"}} {
		equal(t, p.explain(q).Costly, want)
	}
	equal(t, p.Costly(), want)
	equal(t, p.Resolve(p.now, gangOf(t, "", simple("m", "Size = 1")), mm.Search{}).Costly, want)
}

func TestLongChainOfReferences(t *testing.T) {
	// The index follows references itself, and must not thereby stretch the limit.
	for depth, want := range map[int]int{classad.MaxReferenceDepth - 2: 20, classad.MaxReferenceDepth + 2: 0} {
		p := newPool(t, mm.Config{})
		p.many(mm.Resource, "r", 20, doubling(depth, "X", "true")+"Requirements = X0")
		equal(t, p.Match(p.now, simple("q", ""), 0).Count, want)
	}
}
