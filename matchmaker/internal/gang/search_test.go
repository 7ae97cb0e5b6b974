package gang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/matchmaker"
)

func many(n int, ad func(i int) string) []string {
	ads := make([]string, n)
	for i := range ads {
		ads[i] = ad(i)
	}
	return ads
}

func slots(n int, attrs func(i int) string) []string {
	return many(n, func(i int) string {
		return fmt.Sprintf(`[Name = "s%04d"; Id = %d; Requirements = true; %s]`, i, i, attrs(i))
	})
}

func ranks(n int, attrs func(i int) string) []string {
	return many(n, func(i int) string {
		return fmt.Sprintf(`[Name = "r%d"; ProcId = %d; Requirements = true; %s]`, i, i, attrs(i))
	})
}

func each(attrs string) func(int) string { return func(int) string { return attrs } }

func numbered(format string, f func(int) int) func(int) string {
	return func(i int) string { return fmt.Sprintf(format, f(i)) }
}

func TestLargeGangsDoNotExplode(t *testing.T) {
	same := func(i int) int { return i }
	otherRacks := func(i int) string {
		return "Requirements = true" + strings.Join(many(i, numbered(" && other.Rack != Gang.r%d.Rack", same)), "")
	}
	oneRegion := func(i int) string {
		if i == 0 {
			return ""
		}
		return "Requirements = other.Region == Gang.r0.Region"
	}
	names := "{" + strings.Join(many(64, numbered(`"r%d"`, same)), ", ") + "}"
	for name, c := range map[string]struct {
		config         matchmaker.Config
		resources, ads []string
		want           string
	}{
		"64 on 64":       {resources: slots(64, each("")), ads: ranks(64, each("")), want: "satisfied"},
		"64 on 63":       {resources: slots(63, each("")), ads: ranks(64, each("")), want: "need 64 places, and the resources that suit them (63) have 63"},
		"1000 on 999":    {resources: slots(999, each("")), ads: ranks(1000, each("")), want: "need 1000 places"},
		"unlike members": {resources: slots(63, each("")), ads: ranks(64, numbered("Requirements = other.Id != %d", same)), want: "need 64 places"},
		"unlike sizes": {resources: slots(100, each("PartitionableSlot = true; Cpus = 20")),
			ads: ranks(64, numbered("RequestCpus = %d", func(i int) int { return 1 + i%20 })), want: "satisfied"},
		"cpus add up to too many": {resources: slots(20, each("PartitionableSlot = true; Cpus = 100")),
			ads: ranks(64, numbered("RequestCpus = %d", func(i int) int { return 1 + i })), want: "need 2080 Cpus, and the resources that suit them (20) have 2000"},
		"fragments": {resources: slots(31, each("PartitionableSlot = true; Cpus = 8")), ads: ranks(64, each("RequestCpus = 3")), want: "have 62"},
		"63 racks": {resources: slots(630, numbered("Rack = %d", func(i int) int { return i / 10 })), ads: ranks(64, otherRacks),
			want: "need 64 different values of Rack, and the resources that suit them have 63"},
		"64 racks": {resources: slots(640, numbered("Rack = %d", func(i int) int { return i / 10 })), ads: ranks(64, otherRacks), want: "satisfied"},
		"Distinct": {resources: slots(630, numbered("Rack = %d", func(i int) int { return i / 10 })),
			ads: append(ranks(64, each("")), `[Distinct = "Rack"; AllOf = `+names+`]`), want: "need 64 different values of Rack"},
		"only the last region is large enough": {resources: slots(63*4+1, numbered("Region = %d", func(i int) int { return min(i/63, 3) })),
			ads: ranks(64, oneRegion), want: "satisfied"},
		"no region is large enough": {resources: slots(63*4, numbered("Region = %d", func(i int) int { return i / 63 })),
			ads: ranks(64, oneRegion), want: "impossible r0: with r1, r2, r3 and 60 more it needs 64 in one Region; the largest has 63"},
		"the last member needs the first slot": {resources: slots(64, each("")),
			ads: append(ranks(63, each("")), `[Name = "head"; Requirements = other.Id == 0]`), want: "satisfied"},
		"the last member fits nowhere": {resources: slots(500, each("")),
			ads: append(ranks(63, each("")), `[Name = "head"; Requirements = other.Id >= 0 && other.Gpus > 0]`), want: "head: no resource satisfies other.Gpus > 0 (500 pass"},
		"an optional part is too large": {resources: slots(63, each("")),
			ads: append(ranks(64, numbered("Requirements = other.Id != %d", same)), `[AllOf = {[Optional = `+names+`]}]`), want: "satisfied"},
		"a ceiling": {config: matchmaker.Config{Accounts: map[string]matchmaker.Terms{"ada": {Ceiling: 32}}},
			resources: slots(500, each("")), ads: ranks(64, each(`Owner = "ada"`)), want: "ceiling: ada uses 32 of 32"},
		"a quota": {config: matchmaker.Config{Groups: []matchmaker.Group{{Name: "lab", Quota: 40}}},
			resources: slots(500, each("")), ads: ranks(64, each(`AccountingGroup = "lab.ada"`)), want: "quota: lab uses 40 of 40"},
		"a limit": {config: matchmaker.Config{Limits: map[string]float64{"lic": 10}},
			resources: slots(500, each("")), ads: ranks(64, each(`ConcurrencyLimits = "lic"`)), want: "limit: lic has 10 of 10"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newPool(t, c.config, c.resources...).Resolve(now, newGang(t, c.ads...), matchmaker.Search{})
			got := r.Outcome.String()
			if r.Failure != nil {
				got += " " + r.Failure.String()
			}
			if t.Log(r.Steps, "steps"); r.Outcome == matchmaker.OutcomeOutOfBudget || !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSmallGangs(t *testing.T) {
	hosts := []string{
		`[Name = "a"; Region = "eu"; Speed = 1; Requirements = true; Gang = [x = [Region = "us"]]]`,
		`[Name = "b"; Region = "us"; Speed = 3; Requirements = true]`,
		`[Name = "c"; Region = "eu"; Speed = 2; Requirements = other.Name != "banned" && true]`,
	}
	for name, c := range map[string]struct {
		ads    []string
		search matchmaker.Search
		want   string
	}{
		"best rank first": {ads: []string{`[Name = "x"; Rank = other.Speed; Requirements = true]`, `[Name = "y"; Rank = other.Speed; Requirements = true]`}, want: "x=b y=c"},
		"backtracks": {ads: []string{`[Name = "y"; Near = other.Region == my.Gang["X"].Region; Requirements = Near]`,
			`[Name = "x"; Rank = other.Speed; Requirements = true]`}, want: "y=a x=c"},
		"rank reads Gang": {ads: []string{`[Name = "x"; Requirements = true]`, `[Name = "y"; Rank = other.Region == Gang.x.Region; Requirements = true]`}, want: "x=a y=c"},
		"prefer":          {ads: []string{`[Name = "x"; Prefer = {other.Speed > 9, other.Region == "eu"}; Rank = other.Speed; Requirements = true]`}, want: "x=c"},
		"unbound is undefined": {ads: []string{`[AllOf = {[Optional = "x"], "y"}]`, `[Name = "x"; Requirements = false]`,
			`[Name = "y"; Requirements = Gang.x is undefined && other.Name == "a"]`}, want: "y=a"},
		"a missing attribute is not the reader's": {ads: []string{`[Name = "x"; Requirements = true]`,
			`[Name = "y"; Zone = 1; Requirements = Gang.x.Zone is undefined]`}, want: "x=a y=b"},
		"avoid":           {ads: []string{`[Name = "x"; Requirements = true]`}, search: matchmaker.Search{Avoid: map[string][]string{"x": {"a"}}}, want: "x=b"},
		"rejected":        {ads: []string{`[Name = "banned"; Requirements = other.Speed == 2]`}, want: `impossible banned: every resource that suits it (1) turns it away; c requires other.Name != "banned"`},
		"no Requirements": {ads: []string{`[Name = "x"]`}, want: "impossible x: its Requirements is missing or undefined, so it matches nothing"},
		"not distinct, though there is room": {ads: []string{`[AllOf = {"x", "y"}; Distinct = "Rack"]`, `[Name = "x"; Requirements = true]`, `[Name = "y"; Requirements = true]`},
			want: "impossible y: no resource that matches differs in Rack from those of the others, such as x"},
		"budget": {ads: []string{`[Name = "x"; Requirements = true]`, `[Name = "y"; Requirements = true]`}, search: matchmaker.Search{Budget: 5}, want: "out of budget"},
	} {
		r := newPool(t, matchmaker.Config{}, hosts...).Resolve(now, newGang(t, c.ads...), c.search)
		var got []string
		for _, b := range r.Bindings {
			got = append(got, b.Member+"="+b.Resource)
		}
		if r.Outcome != matchmaker.OutcomeSatisfied {
			got = append(got, r.Outcome.String())
		}
		if r.Outcome == matchmaker.OutcomeImpossible {
			got = append(got, r.Failure.String())
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFaultyGangs(t *testing.T) {
	x := `[Name = "x"; Requirements = true]`
	for want, ads := range map[string][]string{
		"in a cycle: x -> y -> x": {`[Name = "x"; Rank = Gang.y.A]`, `[Name = "y"; Requirements = Gang.x.A]`},
		"no such member":          {`[Name = "x"; Requirements = Gang.z.A]`},
		"must follow Gang":        {`[Name = "x"; Requirements = size(Gang) > 0]`},
		"Gang is reserved":        {`[Name = "x"; Gang = 1]`},
		"two members":             {x, x},
		"no request has":          {`[AllOf = {"x", "z"}]`, x},
		"twice":                   {`[AllOf = {"x", "x"}]`, x},
		"does not name":           {`[AllOf = {}]`, x},
		"in quotes":               {`[AllOf = {x}]`, x},
		"unknown attribute AnyOf": {`[AllOf = {[AnyOf = {"x"}]}]`, x},
		"did you mean Distinct":   {`[AllOf = {"x"}; Distnct = "Rack"]`, x},
		"a second gang":           {`[AllOf = {"x"}]`, `[OneOf = {"x"}]`, x},
	} {
		if _, err := matchmaker.NewGang(parseAll(ads)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGrantIsAllOrNothing(t *testing.T) {
	pool := newPool(t, matchmaker.Config{}, slots(3, each(""))...)
	pair := func(name string) *matchmaker.Gang {
		return newGang(t, append(ranks(2, each("")), `[Name = "`+name+`"; AllOf = {"r0", "r1"}]`)...)
	}
	first := grant(t, pool, "one", pair("one"))
	if pool.ClaimCount() != 2 || first.Bindings[1].Claim.Request != "one/r1" {
		t.Fatalf("got %+v", first)
	}
	if r := grant(t, pool, "two", pair("two")); r.Outcome != matchmaker.OutcomeImpossible || pool.ClaimCount() != 2 {
		t.Errorf("the second gang: %v, with %d claims in all", r.Outcome, pool.ClaimCount())
	}
	if _, err := pool.Cordon("s0000", true); err != nil {
		t.Fatal(err)
	}
	for i, b := range pool.Resolve(now, pair("one"), matchmaker.Search{Held: first.Bindings}).Bindings {
		if b.Claim.ID != first.Bindings[i].Claim.ID {
			t.Errorf("%s does not keep its claim", b.Member)
		}
	}
	if r := pool.Resolve(now, pair("two"), matchmaker.Search{}); r.Outcome != matchmaker.OutcomeImpossible {
		t.Errorf("held claims were not given back to the pool: %+v", r)
	}
}
