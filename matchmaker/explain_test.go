package matchmaker_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func adsIn(t testing.TB, path ...string) []*classad.Ad {
	t.Helper()
	f, err := os.Open(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var ads []*classad.Ad
	for entry, err := range adfile.NewReader(f, f.Name()).All() {
		if err != nil {
			t.Fatal(err)
		}
		ads = append(ads, entry.Ad)
	}
	return ads
}

func (p *testPool) explain(q mm.Question) mm.Explanation {
	p.t.Helper()
	e, err := p.Explain(p.now, q)
	if err != nil {
		p.t.Fatal(err)
	}
	return e
}

// gist returns the kind and the attributes of each cause, and then the suggestions.
func gist(e mm.Explanation) []string {
	var lines []string
	for _, c := range e.Causes {
		lines = append(lines, c.Kind+": "+strings.Join(c.Attributes, " "))
	}
	for _, s := range e.Suggestions {
		lines = append(lines, fmt.Sprintf("%s: %d", s.Summary, s.Matches))
	}
	return lines
}

func TestExplainBlamesOnlyTheGuilty(t *testing.T) {
	for name, want := range map[string][]string{
		"01-one-blocking-clause": {"clause: Memory RequestMemory", "set RequestMemory = 49152 (from 65536): 2"},
		"02-conflicting-pair": {
			"conflict: Arch Memory RequestMemory", "set RequestMemory = 32768 (from 65536): 2", "drop `TARGET.Arch == \"X86_64\"`: 3",
		},
		"03-start-two-deep":       {"clause: WallHours MaxHours", "set WallHours = 24 (from 36): 2"},
		"04-misspelt-attribute":   {"unknown name: HasSingularty", "write `TARGET.HasSingularity`: 3"},
		"05-string-versus-number": {"type: OpSysMajorVer", "write `TARGET.OpSysMajorVer == 9`: 3"},
		"06-shadowed-name":        {"shadowed name: Site", "write `TARGET.Site == \"north\"`: 2"},
		"07-gpu-properties": {
			"clause: Capability GPUsMinCapability GlobalMemoryMb GPUsMinMemory RequireGPUs AvailableGPUs RequestGPUs",
			"set GPUsMinCapability = 7.0 (from 8.0): 2", "set GPUsMinMemory = 24576 (from 30000): 1",
		},
		"08-error-poisons-or": {
			"type: GlibcVersion", "write `real(TARGET.GlibcVersion) >= 2.28`: 4", "write `TARGET.HasApptainer || TARGET.GlibcVersion >= 2.28`: 3",
		},
	} {
		p := newPool(t, mm.Config{})
		for _, ad := range adsIn(t, "testdata/explain", name, "resources.ads") {
			p.put(mm.Resource, ad)
		}
		e := p.explain(mm.Question{Ad: adsIn(t, "testdata/explain", name, "request.ad")[0]})
		if diff := cmp.Diff(want, gist(e)); diff != "" || len(e.Findings) > 0 {
			t.Errorf("%s: findings %v, and\n%s", name, e.Findings, diff)
		}
	}
}

// sitePool has two resources, which have the same further attributes.
func sitePool(t *testing.T, attrs string) *testPool {
	p := newPool(t, mm.Config{})
	p.resource("a", `OpSys = "LINUX"; Site = "north"; Memory = 4096; Cpus = 4; Price = 2.5; HasDocker = true;`+attrs)
	p.resource("b", `OpSys = "LINUX"; Site = "south"; Memory = 8192; Cpus = 2; Price = 4.0; HasDocker = false;`+attrs)
	return p
}

func TestExplainDiagnosesAndSuggests(t *testing.T) {
	const (
		oneGPU = `Requirements = countMatches(my.RequireGPUs, other.AvailableGPUs) >= 1`
		gpus   = `AvailableGPUs = {[Id = "g0"; Capability = 9.0; Ecc = false]}`
	)
	for _, c := range []struct{ request, resources, cause, suggestion string }{
		{`Requirements = other.OpSys == 'LINUX'`, "", "unquoted string", "write `other.OpSys == \"LINUX\"`: 2"},
		{`Want = 'north'; Requirements = other.Site == Want`, "", "unquoted string", `set Want = "north": 1`},
		{`Requirements = other.Site == "\"north\""`, "", "doubled quotes", "write `other.Site == \"north\"`: 1"},
		{`Requirements = other.Site =?= "South"`, "", "case", "write `other.Site =?= \"south\"`: 1"},
		{`Requirements = regexp("^N", other.Site)`, "", "case", "write `regexp(\"^N\", other.Site, \"i\")`: 1"},
		{`Requirements = stringListMember(other.Site, "North,East")`, "", "case", "write `stringListIMember(other.Site, \"North,East\")`: 1"},
		{`Requirements = other.Fast`, `Fast = "True"`, "type", "write `other.Fast == \"true\"`: 2"},
		{`Requirements = other.Tags == "ssd"`, `Tags = {"ib", "ssd"}`, "type", "write `member(\"ssd\", other.Tags)`: 2"},
		{`Requirements = member("ssd", other.Tags)`, `Tags = "ib,ssd"`, "type", "write `stringListIMember(\"ssd\", other.Tags)`: 2"},
		{`Requirements = stringListMember("ssd", other.Tags)`, `Tags = {"ssd"}`, "type", "write `member(\"ssd\", other.Tags)`: 2"},
		{`Requirements = other.Cpus / 5 > 0.5`, "", "type", "write `real(other.Cpus) / 5 > 0.5`: 1"},
		{`Requirements = other.Driver >= "9.1"`, `Driver = "10.2"`, "type", "write `versionGE(other.Driver, \"9.1\")`: 2"},
		{`Requirements = 9 > other.Cpus > 3`, "", "type", "write `9 > other.Cpus && other.Cpus > 3`: 1"},
		{`Requirements = other.Site != undefined`, "", "undefined", "write `other.Site =!= undefined`: 2"},
		{`Requirements = other.Down != true`, `Down = Cpus > 2 ? true : undefined`, "undefined", "write `isUndefined(other.Down) || other.Down != true`: 1"},
		{`Requirements = other.Site == "east" || "north"`, "", "type", "write `other.Site == \"east\" || other.Site == \"north\"`: 1"},
		{`Requirements = member(other.Cpus, {"2", "3"})`, "", "type", "write `member(string(other.Cpus), {\"2\", \"3\"})`: 1"},
		{`Requirements = other.Mem > 5000`, "", "unknown name", "write `other.Memory > 5000`: 1"},
		{`Requirements = other.NumCpus > 2`, "", "unknown name", "write `other.Cpus > 2`: 1"},
		{`Requirements = other.Memroy > 10 && other.Memroy < 5000`, "", "unknown name", "write `other.Memory` for each `other.Memroy`: 1"},
		{`Site = "east"; Requirements = Site == "north" || Site == "south"`, "", "shadowed name", "write `TARGET.Site` for each `Site`: 2"},
		{`Memory = 1; Requirements = Memory >= 2048 * other.Cpus`, "", "shadowed name", "write `TARGET.Memory >= 2048 * other.Cpus`: 1"},
		{`Requirements = 1 / other.Idle > 0 || other.HasDocker`, "Idle = 0", "clause", "write `other.HasDocker || 1 / other.Idle > 0`: 1"},
		{`Hours = 9; Requirements = true`, "Requirements = A =!= false; A = B == true; B = C; C = D; D = other.Hours <= 8", "clause", "set Hours = 8 (from 9): 2"},
		{`Hours = 9; Requirements = true`, "Requirements = Policy.Ok; Policy = [Most = 8; Ok = other.Hours <= Most]", "clause", "set Hours = 8 (from 9): 2"},
		{`RequireGPUs = Capability >= 8 && Ecc;` + oneGPU, gpus, "clause", "drop `Ecc`: 2"},
		{`RequireGPUs = other.Capability >= 8;` + oneGPU, gpus, "wrong ad", "write `Capability >= 8`: 2"},
		{`RequireGPUs = "Capability >= 8";` + oneGPU, gpus, "type", "set RequireGPUs = Capability >= 8: 2"},
		{`Requirements = other.Cpus =?= 2.0`, "", "type", "write `other.Cpus =?= 2`: 1"},
		{`Requirements = other.HasDocker == "true"`, "", "type", "write `other.HasDocker == true`: 1"},
		{`Requirements = "other.Cpus > 2"`, "", "type", "write `other.Cpus > 2`: 1"},
		{`RequestMemory = "8GB"; Requirements = other.Memory >= RequestMemory`, "", "type", "set RequestMemory = 8192: 1"},
		{`Requirements = my.Memory > 5000`, "", "wrong ad", "write `TARGET.Memory > 5000`: 1"},
		{`Need = 3; Requirements = other.Cpus >= other.Need`, "", "wrong ad", "write `other.Cpus >= MY.Need`: 1"},
		{`Need = 3; Requirements = Cpus >= Neeed`, "", "unknown name", "write `Cpus >= Need`: 1"},
		{`Requirements = other.Memroy > 9000`, "", "unknown name", "write `other.Memory >= 8192`: 1"},
		{`Requirements = other.GPUs > 0 && other.Cpus > 2`, "", "unknown name", "drop `other.GPUs > 0`: 1"},
		{`Requirements = other.Exotic || other.Cpus > 9`, "", "clause", "write `other.Cpus >= 4`: 1"},
		{`Requirements = regexpp("n", other.Site)`, "", "unknown function", "write `regexp(\"n\", other.Site)`: 1"},
		{`Requirements = resembles("n", other.Site)`, "", "unknown function", "drop `resembles(\"n\", other.Site)`: 2"},
		{`Size = 4; Need = Sise * 1024; Requirements = other.Memory >= Need`, "", "unknown name", "write `Size * 1024`: 2"},
		{`Need = Need + 1; Requirements = other.Memory >= Need`, "", "cycle", "set Need = 4096 (from error): 2"},
		{`Requirements = other.Gpu.Memroy > 8`, `Gpu = [Memory = 16]`, "unknown name", "write `other.Gpu.Memory > 8`: 2"},
		{`Hours = 30`, `Cost = 4 * other.Hours; Requirements = Cost <= 100`, "clause", "set Hours = 25 (from 30): 2"},
		{``, `Cost = 4 * other.Hours; Requirements = Cost <= 100`, "missing", "set Hours = 25: 2"},
		{`Needs = [Cores = 9]`, `Requirements = other.Needs.Cores <= Cpus`, "clause", "set Needs.Cores = 4 (from 9): 1"},
		{`Size = 9000`, `Requirements = quantize(other.Size, 3000) <= Memory`, "clause", "set Size = 6000 (from 9000): 1"},
		{`Part = 0.9`, `Requirements = ceiling(other.Part * Cpus) <= 1`, "clause", "set Part = 0.5 (from 0.9): 1"},
		{`Tier = "tin"`, `Limits = [gold = 24]; Requirements = Limits[other.Tier] > 5`, "clause", `set Tier = "gold" (from "tin"): 2`},
		{`Tag = "Tides"`, `Requirements = stringListMember(other.Tag, "waves,tides")`, "clause", `set Tag = "tides" (from "Tides"): 2`},
		{`Hours = "3"`, `Requirements = other.Hours * 60 <= 600`, "type", "set Hours = 3: 2"},
		{`Each = "3000"; Need = Each * 2; Requirements = other.Memory >= Need`, "", "type", "set Each = 3000: 1"},
		{`Requirements = !other.Site == "south"`, "", "type", "write `!(other.Site == \"south\")`: 1"},
		{`N = 2; Test = Speed >= 8; Requirements = countMatches(my.Test, other.Cards) >= N`, `Cards = {[Speed = 9], [Speed = 7]}`, "clause", "write `Speed >= 7`: 2"},
		{`Ranks = 7`, `Requirements = other.Ranks % 4 == 0`, "clause", "set Ranks = 8 (from 7): 2"},
		{`Sites = {"east"}`, `Requirements = member(Site, other.Sites)`, "clause", `set Sites = {"east", "north"} (from {"east"}): 1`},
		{`Files = {1, 2, 3}`, `Requirements = size(other.Files) < 2`, "clause", `set Files = {1} (from {1, 2, 3}): 2`},
		{`Tag = "x"`, `Requirements = regexp("^(ab|c)-[0-9]{2}$", other.Tag)`, "clause", `set Tag = "ab-00" (from "x"): 2`},
		{`Tag = "\"x\""`, `Requirements = stringListMember(other.Tag, "y,x")`, "doubled quotes", `set Tag = "x": 2`},
		{`RequestDisk = 7`, `Requirements = other.RequestDsik < 9`, "unknown name", `set RequestDsik = 7: 2`},
		{`RequestCpus = 2`, `TPUs = 4; Requirements = other.RequestTPUs > 0`, "missing", `set RequestTPUs = 1: 2`},
		{`Requirements = other.Site == "nort"`, "", "clause", "write `other.Site == \"north\"`: 1"},
		{`Hours = 10; Requirements = other.Price * Hours <= 20`, "", "clause", "set Hours = 8 (from 10): 1"},
		{`Requirements = other.Memory >= RequestMemory`, "", "unknown name", "set RequestMemory = 1: 2"},
		{`Requirements = other.Memory > 5000 && other.Memory < 4500`, "", "conflict", "write `other.Memory >= 4096`: 1"},
		{``, `Requirements = !isUndefined(other.Project)`, "missing", `set Project = "default", or a value of your own: 2`},
		{`Projcet = "x"`, `Requirements = other.Project == "x"`, "unknown name", `set Project = "x": 2`},
		{`Project = "x"`, `Requirements = member(other.Project, {"y", "z"})`, "clause", `set Project = "y" (from "x"): 2`},
		{`Bid = 3.0; Requirements = other.Memory > 8000`, `Requirements = other.Bid >= Price`, "conflict", "set Bid = 4.0 (from 3.0): 1"},
		{`Long = true`, `Requirements = Cpus > 0 ? !other.Long : false`, "clause", "set Long = false (from true): 2"},
		{`Owner = "eve"`, `Requirements = other.Owner == "ada"`, "clause", `have it submitted with Owner = "ada": 2`},
		{`Owner = "eve"; Hours = 9`, `Requirements = other.Owner == "ada" || other.Hours <= 8`, "clause", "set Hours = 8 (from 9): 2"},
		{`Owner = "eve"`, `Requirements = !stringListMember(other.Owner, "zed,eve")`, "clause", ""},
		{`Owner = "eve"`, `Requirements = other.Owner != "eve"`, "clause", ""},
		{``, `Requirements = false`, "clause", ""},
		{``, `Requirements = other.Spec.Hours <= 24`, "missing", "set Spec = [Hours = 1]: 2"},
		{`Spec = [Cpus = 1]`, `Requirements = other.Spec.Hours <= 24`, "clause", "set Spec.Hours = 1: 2"},
		{`Caps = "a,b"`, `Requirements = stringListMember("trusted", other.Caps)`, "clause", `set Caps = "a,b,trusted" (from "a,b"): 2`},
		{`Near = Gang.web.Site; Requirements = other.Site == Near`, "", "undefined", ""},
	} {
		e := sitePool(t, c.resources).explain(mm.Question{Ad: simple("job", c.request)})
		got := append(gist(e)[len(e.Causes):], "")[0]
		if len(e.Causes) != 1 || e.Causes[0].Kind != c.cause || got != c.suggestion {
			t.Errorf("[%s] and [%s]: %s %q, want %s and %s", c.request, c.resources, e.Verdict, gist(e), c.cause, c.suggestion)
		}
	}
}

func TestExplainDiagnosesTheResourcesOwnMistakes(t *testing.T) {
	for requirements, want := range map[string]string{
		`Site == "east"`:            "shadowed name: Site",
		`Site > 2 || other.Trusted`: "type: Site",
	} {
		e := sitePool(t, "Requirements = "+requirements).explain(mm.Question{Ad: classad.MustParse(`[Site = "east"; Trusted = true; Requirements = true]`)})
		if got := gist(e); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q, want %q", requirements, got, want)
		}
	}
}

func TestExplainNamesTheConditionOfABranch(t *testing.T) {
	for _, c := range []struct{ request, resources, want string }{
		{`Hours = 9`, `Requirements = ifThenElse(Cpus > 0, other.Hours <= 4, true)`, "`other.Hours <= 4` applies only where `Cpus > 0` is true."},
		{`Small = false; Requirements = Small ? true : other.Cpus > 99`, "", "`other.Cpus > 99` applies only where `Small` is false."},
		{`Hours = 9`, `Requirements = Cpus > 0 ? other.Hours <= 4 : other.Hours <= 8`, ""},
	} {
		details := sitePool(t, c.resources).explain(mm.Question{Ad: simple("job", c.request)}).Causes[0].Details
		if got := slices.DeleteFunc(details, func(line string) bool { return !strings.Contains(line, "applies") }); strings.Join(got, "") != c.want {
			t.Errorf("[%s] and [%s]: got %q, want %q", c.request, c.resources, got, c.want)
		}
	}
}

func TestExplainFollowsComputedAttributes(t *testing.T) {
	p := sitePool(t, `Reserved = 96; Free = Memory - Reserved`)
	cause := p.explain(mm.Question{Ad: simple("job", `Each = 3000; Need = 4 * Each; Requirements = other.Free >= Need`)}).Causes[0]
	want := mm.Obstacle{
		Kind: "clause", Summary: cause.Summary, Clauses: []string{"other.Free >= Need"},
		Attributes: []string{"Free", "Need", "Memory", "Reserved", "Each"},
		Details: []string{
			"other.Free is 4000 to 8096; Need is 12000.",
			"Free is `Memory - Reserved`, where Memory is 4096 to 8192; Reserved is 96.",
			"Need is `4 * Each`, where Each is 3000.",
		},
	}
	if diff := cmp.Diff(want, cause); diff != "" {
		t.Error(diff)
	}
}

func TestAConflictOfThreeIsMinimal(t *testing.T) {
	p := newPool(t, mm.Config{})
	for i, attrs := range []string{"A = 0; B = 1; C = 1; D = 0", "A = 1; B = 0; C = 1; D = 1", "A = 1; B = 1; C = 0; D = 1", "A = 0; B = 1; C = 1; D = 1"} {
		p.resource(fmt.Sprint(i), attrs)
	}
	e := p.explain(mm.Question{Ad: simple("job", "Requirements = D && A && B && C")})
	if len(e.Causes) != 1 || gist(e)[0] != "conflict: A B C" {
		t.Error(gist(e))
	}
}

func TestAFewOddResourcesDoNotHideAMissingAttribute(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "a", 10, `Requirements = START; START = !isUndefined(TARGET.ProjectName)`)
	p.many(mm.Resource, "b", 10, `Requirements = TARGET.ProjectName != ""`)
	p.resource("closed", "Requirements = false")
	e := p.explain(mm.Question{Ad: simple("job", "")})
	want := mm.Stage{Side: mm.Resource, Path: []string{"START"}, Clause: "!isUndefined(TARGET.ProjectName)", Variants: 1, False: 10, Undefined: 10, Left: 1}
	if diff := cmp.Diff(want, e.Funnel[0]); diff != "" || !strings.Contains(e.Verdict, "lacks ProjectName, which 20 of the resources require") {
		t.Error(e.Verdict, diff)
	}
}

func TestAClosedResourceIsNoPartyToAConflict(t *testing.T) {
	p := sitePool(t, "")
	p.resource("closed", "Requirements = false; Cpus = 64")
	e := p.explain(mm.Question{Ad: simple("job", "Requirements = other.Cpus > 8")})
	if !strings.HasSuffix(e.Verdict, "Apart from 1 resource whose Requirements is false, no resource passes `other.Cpus > 8`.") {
		t.Error(e.Verdict)
	}
}

func TestExplainingSetsNoAdAside(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.many(mm.Resource, "r", 20, "Cpus = 1")
	job := simple("job", hostileAttrs()["hidden cost"])
	for range 2 {
		if e := p.explain(mm.Question{Ad: job}); e.Examined == e.Total || e.Waits.Kind != 0 || len(p.Costly()) > 0 {
			t.Error(e.Verdict, p.Costly())
		}
	}
}

func TestExplainOffersNoChangeToARequestThatTookTheLastRoom(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("slot", `PartitionableSlot = true; MachineResources = "Cpus"; Cpus = 4`)
	p.request("wide", `RequestCpus = 3; Requirements = other.Cpus >= RequestCpus`)
	p.Negotiate(p.now)
	e := p.explain(mm.Question{Request: "wide"})
	if e.Verdict != "wide is running. It has a claim on slot." || len(e.Suggestions)+len(e.Causes) > 0 {
		t.Errorf("got %v", e)
	}
}

func TestExplainWhatMatchesAndWaits(t *testing.T) {
	const slot = `PartitionableSlot = true; Cpus = 4; Memory = 8; Disk = 8; Site = "x";
		MachineResources = "Cpus GPUs"; GPUs = 1; AvailableGPUs = {[Id = "g0"; Capability = 7.0]}`
	p := newPool(t, mm.Config{Limits: map[string]float64{"licence": 1}})
	p.resource("slot", slot)
	p.resource("dump", `PartitionableSlot = true; Cpus = 0; TotalSlotCpus = 16; Requirements = Cpus > 0`)
	p.resource("idle", `Requirements = other.Owner == "ada"`)
	p.request("first", `RequestCpus = 3; ConcurrencyLimits = "licence"`)
	p.Negotiate(p.now)
	p.request("second", `RequestCpus = 2`)
	for _, c := range []struct {
		q    mm.Question
		want string
	}{
		{mm.Question{Request: "first"}, "It has a claim on slot."},
		{mm.Question{Request: "second"}, "second matches 1 of 3 resources. It waits (busy)"},
		{mm.Question{Request: "second", Resource: "slot"}, "it needs 2 Cpus, and there is 1. It would fit once slot is drained."},
		{mm.Question{Request: "second", Resource: "idle"}, "second does not match idle. The request lacks Owner"},
		{mm.Question{Resource: "idle"}, "idle does not match the only request."},
		{mm.Question{Resource: "slot"}, "The first, second, does not fit"},
		{mm.Question{Ad: simple("j", "")}, "Nothing holds it back: slot is free for it."},
		{mm.Question{Ad: simple("j", ""), Resource: "slot"}, "The resource is free, and the request fits."},
		{mm.Question{Ad: simple("j", `ConcurrencyLimits = "licence"`)}, "It waits (limit): licence has 1 of 1 in use"},
		{mm.Question{Ad: simple("j", "Requirements = other.Cpus >= 4")}, "It would fit 2 resources once drained"},
		{mm.Question{Ad: simple("j", "RequestGPUs = 1; RequireGPUs = Capability >= 8")}, "`Capability >= 8` fails on device g0: Capability is 7.0."},
		{mm.Question{Ad: simple("j", `Site = "y"; Requirements = Site == "y"`)}, "Both ads define Site"},
	} {
		if got := fmt.Sprint(p.explain(c.q)); !strings.Contains(got, c.want) {
			t.Errorf("%v: %s\nwant %s", c.q, got, c.want)
		}
	}
	for q, want := range map[mm.Question]error{{}: mm.ErrInvalid, {Request: "x"}: mm.ErrNotFound, {Request: "first", Resource: "x"}: mm.ErrNotFound} {
		if _, err := p.Explain(p.now, q); !errors.Is(err, want) {
			t.Errorf("%v: %v, want %v", q, err, want)
		}
	}
}

func TestExplainGivesAMemberItsGangsReason(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("only", `Rack = "a"`)
	p.request("pair", `AllOf = {"web", "db"}`)
	p.request("web", "")
	p.request("db", "Requirements = other.Rack != Gang.web.Rack")
	e := p.explain(mm.Question{Request: "db"})
	equal(t, e.Waits, p.why("db"))
	equal(t, e.Waits.Kind, mm.ReasonInGang)
}

func TestLint(t *testing.T) {
	empty, pooled := newPool(t, mm.Config{}), sitePool(t, "")
	// Each has the kinds that are found without a pool, and with one.
	for attrs, want := range map[string][2]string{
		`RequestDisk = DiskUsage; RequestMemory = ifThenElse(MemoryUsage =!= undefined, MemoryUsage, 1); Rank = other.Price`: {},
		`Site = "north"; Requirements = other.Site == Site && (other.Rare =?= undefined || other.Rare > 1) && OpSys != "X"`:  {},
		`RequestCpus = 1; RequestTPUs = 1; Requirements = (other.Tensors ?: 0) >= RequestTPUs`:                               {},
		`AllOf = {"a", "b"}`: {},
		`Choices = {1, 2}; Requirements = other.Site != Gang.a.Site && other.Cpus >= Choice`: {},
		`Requirements = other.Rack == "r1"`:                                                  {"", "unknown name"},
		`Requirements = other.OpSys == 'LINUX'`:                                              {"unquoted string", "unquoted string"},
		`Project = 'tides'`:                                                                  {"unquoted string", "unquoted string"},
		`Project = "\"tides\""`:                                                              {"doubled quotes", "doubled quotes"},
		`RequestMemory = "2GB"`:                                                              {"type", "type"},
		`Request_Memory = 5`:                                                                 {"unknown name", "unknown name"},
		`Requirements = other.Memroy > 1`:                                                    {"unknown name", "unknown name"},
		`Requirements = my.Nothing > 1`:                                                      {"unknown name", "unknown name"},
		`Rank = sizeOf(other.Site)`:                                                          {"unknown function", "unknown function"},
		`A = A + 1`:                                                                          {"cycle", "cycle"},
		`Requirements = other.HasDokker || other.Cpus > 1`:                                   {"unknown name", "unknown name"},
		`Requirements = other.Exotic`:                                                        {"", "unknown name"},
		`Requirements = other.Cpus == "4"`:                                                   {"", "type"},
		`Rank = 10 * (other.Site =?= "South")`:                                               {"", "case"},
		`Site = "north"; Requirements = Site == "north"`:                                     {"", "shadowed name"},
	} {
		for i, p := range []*testPool{empty, pooled} {
			var kinds []string
			findings := p.Lint(p.now, mm.Request, simple("job", attrs))
			for _, f := range findings {
				kinds = append(kinds, f.Kind)
			}
			if strings.Join(kinds, ", ") != want[i] {
				t.Errorf("[%s] with %d resources: %v, want %q", attrs, p.EntryCount(mm.Resource), findings, want[i])
			}
		}
	}
}

func ExampleMismatch() {
	job := classad.MustParse(`[RequestCpus = 8; Requirements = other.Cpus >= RequestCpus]`)
	machine := classad.MustParse(`[Cpus = 4; Requirements = true]`)
	fmt.Println(mm.Mismatch(epoch, job, machine))
	// Output: the request's `other.Cpus >= RequestCpus` is false: other.Cpus is 4; RequestCpus is 8
}

func TestExplainNamesAQuotaOrACeiling(t *testing.T) {
	p := newPool(t, mm.Config{Groups: []mm.Group{{Name: "physics", Quota: 1}}, Accounts: map[string]mm.Terms{"ada": {Ceiling: 1}}})
	p.many(mm.Resource, "r", 4, "Cpus = 1")
	p.many(mm.Request, "ada", 2, `Owner = "ada"`)
	p.many(mm.Request, "bo", 2, `AccountingGroup = "physics.bo"`)
	p.Negotiate(p.now)
	for request, want := range map[string]mm.ReasonKind{"ada001": mm.ReasonAtCeiling, "bo001": mm.ReasonAtQuota} {
		for _, resource := range []string{"", "r003"} {
			if e := p.explain(mm.Question{Request: request, Resource: resource}); e.Waits.Kind != want || !strings.Contains(e.Verdict, want.String()) {
				t.Errorf("%s: %s, want %v", request, e.Verdict, want)
			}
		}
	}
}
