package matchmaker_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/exprgen"
	mm "github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// checkExplanation holds an explanation's counts to those of matching pair by pair.
func checkExplanation(t *testing.T, p *testPool, resources []*classad.Ad, request *classad.Ad) mm.Explanation {
	t.Helper()
	count := func(request *classad.Ad) (n int) {
		for _, r := range resources {
			pair := scope.Pair{Left: request, Right: p.Remaining(mm.NameOf(r)), Now: p.now}
			if pair.Matches() {
				n++
			}
			if line := mm.Mismatch(p.now, pair.Left, pair.Right); (line == "") != pair.Matches() {
				t.Fatalf("%v and %v: Mismatch gives %q", request, r, line)
			}
		}
		return n
	}
	e, want := p.explain(mm.Question{Ad: request}), count(request)
	if e.Matches != want || p.Match(p.now, request, 0).Count != want || (want == 0) != (len(e.Causes) > 0) && e.Waits.Kind != mm.ReasonTooLarge {
		t.Fatalf("%v has %d matches: %+v", request, want, e)
	}
	if n := len(e.Funnel); n > 0 && e.Funnel[n-1].Left != want {
		t.Fatalf("%v has %d matches, and the funnel is %+v", request, want, e.Funnel)
	}
	for _, s := range e.Suggestions {
		// Through text, as a user would apply it.
		changed := classad.MustParse(request.With(s.Set...).String())
		if got := count(changed); got != s.Matches || got == 0 {
			t.Fatalf("%v: %s promises %d, and gives %d", request, s.Summary, s.Matches, got)
		}
	}
	return e
}

func TestSuggestionsGiveWhatTheyPromise(t *testing.T) {
	unmatched, helped := 0, 0
	for seed := range uint64(60) {
		w, p := newWorld(seed), newPool(t, mm.Config{})
		var resources []*classad.Ad
		for i := range 1 + w.IntN(20) {
			resources = append(resources, w.ad(fmt.Sprint("r", i), resourceAttrs))
			p.put(mm.Resource, resources[i])
		}
		for i := range 10 {
			request := w.ad(fmt.Sprint("q", i), requestAttrs)
			p.put(mm.Request, request)
			if e := checkExplanation(t, p, resources, request); e.Matches == 0 {
				unmatched, helped = unmatched+1, helped+min(len(e.Suggestions), 1)
			}
			p.explain(mm.Question{Request: mm.NameOf(request), Resource: "r0"})
			p.Lint(p.now, mm.Request, request)
		}
		p.explain(mm.Question{Resource: "r0"})
	}
	if t.Logf("%d of %d unmatched requests got a suggestion", helped, unmatched); helped < unmatched/2 || helped < 100 {
		t.Error("that is too few to test them")
	}
}

func TestExplainTakesAnyExpression(t *testing.T) {
	for seed := range uint64(600) {
		g, p := exprgen.New(seed), newPool(t, mm.Config{})
		ad := func(name string) *classad.Ad {
			return classad.MustParse(g.Ad()).With(classad.Attr("Name", classad.String(name)), classad.Def("Requirements", classad.MustParseExpr(g.Expr(3))))
		}
		resources := []*classad.Ad{ad("a"), ad("b").With(classad.Attr("Requirements", classad.Bool(true)))}
		for _, r := range resources {
			p.put(mm.Resource, r)
		}
		request := ad("job")
		checkExplanation(t, p, resources, request)
		p.Lint(p.now, mm.Request, request)
	}
}

// hostileAttrs are each meant to make one part of an explanation run away.
func hostileAttrs() map[string]string {
	series := func(n int, format, joint string) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i, i+1)
		}
		return strings.Join(parts, joint)
	}
	return map[string]string{
		"doubling and":  "Requirements = A0; A60 = other.Cpus > 9;" + series(60, "A%d = A%[2]d && A%[2]d", ";"),
		"doubling or":   "Requirements = A0; A11 = other.Cpus > 9;" + series(11, "A%d = A%[2]d || A%[2]d", ";"),
		"cycle":         "Requirements = A; A = B && A; B = !A || Requirements",
		"many clauses":  "Requirements = " + series(4000, "other.Name%d > %d", " && "),
		"many options":  "Requirements = " + series(3000, "other.Cpus == -%d - %d", " || "),
		"long sum":      "X = 1; Requirements = other.Cpus > " + series(3000, "X + %[2]d", " + "),
		"long strings":  `S = "` + strings.Repeat("x", 400_000) + `"; Requirements = ` + series(150, "S == other.Name%[1]d", " && "),
		"long names":    "Requirements = other." + strings.Repeat("n", 300_000) + " && " + strings.Repeat("m", 300_000),
		"many names":    "Requirements = other.Attribute;" + series(9000, "Attribute%d = Attribute%dx > 1", ";"),
		"hidden cost":   "Requirements = false && " + series(150, "A0 > %[1]d", " && ") + "; A30 = 1;" + series(30, "A%d = A%[2]d + A%[2]d", ";"),
		"many devices":  "L = {" + series(900, "[a = %d; b = %d]", ",") + "}; Requirements = " + series(100, "countMatches(a < -%[1]d || b < 0, L) > 0", " && "),
		"deep brackets": "Requirements = " + strings.Repeat("!(other.Cpus > 0 || ", 60) + "false" + strings.Repeat(")", 60) + " && false",
	}
}

func hostilePools(t testing.TB, attrs string, size int) (asRequest, asResources *testPool) {
	asRequest, asResources = newPool(t, mm.Config{}), newPool(t, mm.Config{})
	asRequest.many(mm.Resource, "r", size, "Cpus = 4")
	asRequest.request("job", attrs)
	asResources.many(mm.Resource, "r", size/10, attrs)
	asResources.request("job", "Cpus = 4")
	return asRequest, asResources
}

func TestHostileAdsGetShortAnswers(t *testing.T) {
	for name, attrs := range hostileAttrs() {
		asRequest, asResources := hostilePools(t, attrs, 10)
		for _, p := range []*testPool{asRequest, asResources} {
			for _, q := range []mm.Question{{Request: "job"}, {Resource: "r000"}} {
				e := p.explain(q)
				if e.Suggestions = nil; e.Matches != 0 || len(e.Verdict) > 2000 || len(fmt.Sprint(e)) > 400_000 {
					t.Errorf("%s: %d matches, in %d bytes: %.300s", name, e.Matches, len(fmt.Sprint(e)), e.Verdict)
				}
			}
		}
	}
}

func BenchmarkExplainHostile(b *testing.B) {
	for name, attrs := range hostileAttrs() {
		asRequest, asResources := hostilePools(b, attrs, 2000)
		for side, p := range map[string]*testPool{"request": asRequest, "resources": asResources} {
			b.Run(name+"/"+side, func(b *testing.B) {
				p.Match(p.now, simple("job", attrs), 0)
				for b.Loop() {
					p.explain(mm.Question{Request: "job"})
				}
			})
		}
	}
}

// BenchmarkExplain explains the requests of the folder $WORKLOAD in turn, as they are and with a fault.
func BenchmarkExplain(b *testing.B) {
	folder := os.Getenv("WORKLOAD")
	if folder == "" {
		b.Skip("set WORKLOAD to a folder that bench/workload wrote")
	}
	p := newPool(b, mm.Config{})
	for _, ad := range adsIn(b, folder, "resources.ads") {
		p.put(mm.Resource, ad)
	}
	requests := adsIn(b, folder, "requests.ads")
	for name, fault := range map[string][]classad.Attribute{
		"as it is":        nil,
		"no project":      {classad.Def("ProjectName", nil)},
		"too much memory": {classad.Attr("RequestMemory", classad.Int(1<<30))},
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if e := p.explain(mm.Question{Ad: requests[i*997%len(requests)].With(fault...)}); e.Examined != e.Total {
					b.Fatal(e.Verdict)
				}
			}
		})
	}
}
