package tosca_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

var now = time.Unix(1783286400, 0)

// prepare compiles a template, and puts an inventory in a pool.
func prepare(template *tosca.Template, inputs map[string]string, inventory ...*tosca.Template) (*tosca.Topology, *matchmaker.Pool, error) {
	pool, err := matchmaker.New(matchmaker.Config{})
	if err != nil {
		return nil, nil, err
	}
	for _, t := range inventory {
		if t.Substitutes() {
			continue
		}
		ads, _, err := t.Providers()
		if err != nil {
			return nil, nil, err
		}
		for _, ad := range ads {
			if _, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: ad}); err != nil {
				return nil, nil, err
			}
		}
	}
	topology, err := template.Compile(tosca.Options{Inputs: inputs, Substitutes: inventory})
	return topology, pool, err
}

func resolve(template *tosca.Template, inputs map[string]string, inventory ...*tosca.Template) (*answer.Report, error) {
	topology, pool, err := prepare(template, inputs, inventory...)
	if err != nil {
		return nil, err
	}
	gang, err := matchmaker.NewGang(topology.Ads()...)
	if err != nil {
		return nil, err
	}
	return topology.Report(pool.Resolve(now, gang, matchmaker.Search{})), nil
}

func bindingsOf(r *answer.Report) string {
	var lines []string
	for _, b := range r.Bindings {
		lines = append(lines, fmt.Sprintf("%s.%s=%s", b.Node, b.Requirement, b.Target))
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loadFolder reads template.yaml and inventory*.yaml, by way of their bundles.
func loadFolder(dir string) (template *tosca.Template, inventory []*tosca.Template) {
	load := func(name string) *tosca.Template {
		return must(must(tosca.Load(os.DirFS(dir), dir, name)).Bundle().Load())
	}
	for _, file := range must(filepath.Glob(filepath.Join(dir, "inventory*.yaml"))) {
		inventory = append(inventory, load(filepath.Base(file)))
	}
	return load("template.yaml"), inventory
}

func TestCases(t *testing.T) {
	files := must(filepath.Glob("testdata/cases/*/expected.json"))
	if len(files) < 14 {
		t.Fatalf("only %d cases", len(files))
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			var want struct {
				answer.Report
				MustMention []string `json:"must_mention"`
			}
			if err := json.Unmarshal(must(os.ReadFile(file)), &want); err != nil {
				t.Fatal(err)
			}
			template, inventory := loadFolder(filepath.Dir(file))
			got := must(resolve(template, nil, inventory...))
			if got.Resolved != want.Resolved || bindingsOf(got) != bindingsOf(&want.Report) {
				t.Fatalf("got %s (%+v), want %s", bindingsOf(got), got.Reason, bindingsOf(&want.Report))
			}
			for _, word := range want.MustMention {
				if !strings.Contains(got.Reason.Message, word) {
					t.Errorf("%q does not mention %q", got.Reason.Message, word)
				}
			}
		})
	}
}

func TestExamples(t *testing.T) {
	for _, c := range []struct {
		dir    string
		inputs map[string]string
		want   string
	}{
		{"mysql", nil, "mysql.host=birch"},
		{"three-tier", nil, "monitoring.=elk monitoring/elasticsearch.host=eu-large"},
		{"three-tier", map[string]string{"region": "us"}, "monitoring.=loki"},
	} {
		template, inventory := loadFolder("../examples/tosca/" + c.dir)
		if got := bindingsOf(must(resolve(template, c.inputs, inventory...))); !strings.Contains(got, c.want) {
			t.Errorf("%s with %v: got %s, want %s", c.dir, c.inputs, got, c.want)
		}
	}
}

// A topology that is compiled again keeps its members' names, so a search can start from its old bindings.
func TestSubstitutionIsSwappedWhenItsProviderIsLost(t *testing.T) {
	template, inventory := loadFolder("../examples/tosca/three-tier")
	topology, pool, err := prepare(template, nil, inventory...)
	if err != nil {
		t.Fatal(err)
	}
	must(pool.ApplyIntent(now, matchmaker.Intent{Name: "shop", Gang: must(matchmaker.NewGang(topology.Ads()...))}))
	pool.Negotiate(now)
	before := must(pool.Review(now, "shop"))
	must(pool.Withdraw(now, matchmaker.ID{Kind: matchmaker.Resource, Name: "eu-large"}))
	again := must(template.Compile(tosca.Options{Substitutes: slices.DeleteFunc(inventory, func(t *tosca.Template) bool { return t.Name() == "elk" })}))
	after := pool.Resolve(now, must(matchmaker.NewGang(again.Ads()...)), matchmaker.Search{Held: before.Bindings})
	if got := bindingsOf(again.Report(after)); !strings.Contains(got, "monitoring.=loki") {
		t.Fatalf("got %s", got)
	}
	for _, b := range after.Bindings {
		if !b.Own && !strings.HasPrefix(b.Member, "monitoring") && b.Claim.ID == 0 {
			t.Errorf("%s has moved", b.Member)
		}
	}
}

// BenchmarkResolve compares a topology of 50 nodes with its 50 requests matched one by one.
// Each starts from a pool of 10,000 providers that has answered nothing yet.
func BenchmarkResolve(b *testing.B) {
	const head = "tosca_definitions_version: tosca_2_0\nimports: [types.yaml]\nservice_template:\n  node_templates:\n"
	var hosts, nodes strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&hosts, "    h%d: {type: Machine, properties: {region: r%d}, capabilities: {host: {properties: {cores: %d, memory: %d GB}}}}\n",
			i, i%10, 4+i%61, 8+i%249)
	}
	for i := range 50 {
		fmt.Fprintf(&nodes, "    n%d: {type: Software, requirements: [host: {allocation: {cores: %d, memory: %d GB}, "+
			"node_filter: {$equal: [$get_property: [SELF, TARGET, region], r%d]}}]}\n", i, 2+i%30, 4+i, i%10)
	}
	load := func(text string) *tosca.Template {
		return must(tosca.Bundle{Main: "t.yaml", Files: map[string][]byte{
			"t.yaml": []byte(head + text), "types.yaml": must(os.ReadFile("../examples/tosca/three-tier/types.yaml")),
		}}.Load())
	}
	template, inventory := load(nodes.String()), load(hosts.String())
	var resolving, matching time.Duration
	for b.Loop() {
		topology, pool, _ := prepare(template, nil, inventory)
		start := time.Now()
		for _, request := range topology.Requests {
			if pool.Match(now, request, 1).Count == 0 {
				b.Fatal("no match")
			}
		}
		matching += time.Since(start)

		_, pool, _ = prepare(template, nil, inventory)
		start = time.Now()
		topology = must(template.Compile(tosca.Options{}))
		if r := topology.Report(pool.Resolve(now, must(matchmaker.NewGang(topology.Ads()...)), matchmaker.Search{})); len(r.Bindings) != 50 {
			b.Fatal(r.Reason)
		}
		resolving += time.Since(start)
	}
	b.ReportMetric(resolving.Seconds()*1000/float64(b.N), "resolve-ms")
	b.ReportMetric(matching.Seconds()*1000/float64(b.N), "match-ms")
	b.ReportMetric(float64(resolving)/float64(matching), "ratio")
}
