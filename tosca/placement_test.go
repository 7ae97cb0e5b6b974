package tosca_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/tosca"
)

func withPolicy(text, properties string) string {
	return nodes(text) + "  policies: [p: {type: symmatch.policies.Placement, properties: {" + properties + "}}]\n"
}

func TestSpreadAndTogether(t *testing.T) {
	servers := nodes("s1: {type: Server}, s2: {type: Server}, s3: {type: Server, properties: {zone: b}}")
	clients := func(n int) string { return fmt.Sprintf("c: {type: Client, count: %d, requirements: [uses: {}]}", n) }
	const inB = ", d: {type: Client, requirements: [uses: {node_filter: {$equal: [$get_property: [SELF, TARGET, zone], b]}}]}"
	for _, c := range []struct{ nodes, policy, want string }{
		{clients(3), "spread_by: Name", "c[0].uses=s1 c[1].uses=s2 c[2].uses=s3"},
		{clients(2), "spread_by: zone", "c[0].uses=s1 c[1].uses=s3"},
		{clients(3), "spread_by: zone", "differ in zone"},
		{clients(40), "spread_by: Name", "differ in"},
		{clients(2), "spread_by: rack", "a value of rack"},
		{clients(1) + inB, "together_by: Name", "c.uses=s3 d.uses=s3"},
		{clients(2), "spread_by: Name, together_by: zone, rank: 'other.zone == \"b\"'", "c[0].uses=s1 c[1].uses=s2"},
		{"x: {type: Server, count: 2, directives: [select]}", "spread_by: zone", "x[0].=s1 x[1].=s3"},
		{clients(2), "spread_by: Name, requirement: host", "has no relationship host"},
	} {
		if got := outcome(withPolicy(c.nodes, c.policy), servers); !strings.Contains(got, c.want) {
			t.Errorf("%s with %s:\n got %s\nwant %s", c.nodes, c.policy, got, c.want)
		}
	}
}

func TestPoliciesAreCheckedAgainstProviders(t *testing.T) {
	providers, _, _ := must(fromText(nodes("s: {type: Server}"))).Providers()
	for policy, want := range map[string]string{
		"rank: other.port.seats + other.Remaining.port.seats + size(other.Name) + size(zone)": "[]",
		"rank: other.port.seatz":                    "reads port.seatz, which no provider has; did you mean other.port.seats?",
		"rank: other.seats":                         "did you mean other.port.seats?",
		`requirements: other.port.seats >= "32 GB"`: "write 32000000000",
		"requirements: 1 == other.zone":             "compares the string zone with the number 1",
	} {
		topology := must(must(fromText(withPolicy("c: {type: Client, requirements: [uses: {}]}", policy))).Compile(tosca.Options{}))
		if got := fmt.Sprint(topology.Lint(slices.Values(providers))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", policy, got, want)
		}
	}
}

func TestASubstituteMapsTheCapabilitiesInUse(t *testing.T) {
	of := func(typ, name, mappings, text string) string {
		return strings.Replace(substitute(name, mappings, text), "node_type: Abstract", "node_type: "+typ, 1)
	}
	const abstract, inner = "x: {type: Server, directives: [substitute]}, ", "in: {type: Server}"
	bare, full := of("Server", "bare", "", inner), of("Server", "full", "capabilities: {port: [in, port]}", inner)
	nested := of("Twin", "nested", "capabilities: {spare: [in, port]}", "in: {type: Server, directives: [substitute]}")
	for name, c := range map[string]struct {
		nodes     string
		inventory []string
		want      string
	}{
		"unused":         {abstract, []string{bare, full}, "x.=bare"},
		"named":          {abstract + "c: {type: Client, requirements: [uses: x]}", []string{bare, full}, "c.uses=x x.=full; port at x/in; x as bare: it does not map the capability port"},
		"dangling":       {abstract + "c: {type: Client, requirements: [uses: {}]}", []string{bare, full}, "c.uses=x x.=full; port at x/in"},
		"another target": {abstract + "c: {type: Client, requirements: [uses: {}]}", []string{bare, nodes("s: {type: Server}")}, "c.uses=s x.=bare"},
		"nested": {"x: {type: Twin, directives: [substitute]}, c: {type: Client, requirements: [uses: x]}", []string{bare, full, nested},
			"c.uses=x x.=nested x/in.=full; spare at x/in/in"},
	} {
		var inventory []*tosca.Template
		for _, text := range c.inventory {
			inventory = append(inventory, must(fromText(text)))
		}
		r := must(resolve(must(fromText(nodes(c.nodes))), nil, inventory...))
		got := bindingsOf(r)
		for _, b := range r.Bindings {
			if b.MappedTo != "" {
				got += "; " + b.Capability + " at " + b.MappedTo
			}
		}
		for _, why := range r.PassedOver {
			got += "; " + why.Message
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
