package tosca_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/tosca"
)

// Each fault is a warning until a filter reads the property p of the node that has it.
func TestAFaultIsAnErrorOnlyIfMatchingReadsIt(t *testing.T) {
	for _, c := range []struct{ definition, node, want string }{
		{"properties: {prop: {type: Missing, required: no}}", "", "unknown data type Missing"},
		{"properties: {prop: {type: list, required: no, entry_schema: Missing}}", "", "unknown data type Missing"},
		{"properties: {prop: {type: integer, default: 1, default: 2}}", "", `"default" appears twice`},
		{"properties: {prop: {type: integer, required: perhaps}}", "", "perhaps is not true or false"},
		{"properties: {prop: {type: integer}}", "", "lacks the required property prop"},
		{"properties: {prop: {type: integer}}", "prop: 1, prop: 2", `"prop" appears twice`},
		{"properties: {prop: {type: integer}}", "prop: x", "x is not of type integer"},
		{"properties: {prop: {type: integer}}", "prop: {get_property: [SELF, prop]}", "defined by itself"},
		{"properties: {prop: {type: integer}}", "prop: {get_input: n}", "breaks the constraint {less_than: 5}"},
		{"properties: {prop: {type: integer, default: 1}}", "Prop: 2", "has no property Prop"},
		{"capabilities: {extra: Missing}", "", "unknown capability type Missing"},
	} {
		text := func(filter string) string {
			return fmt.Sprintf(v13+`node_types: {Box: {derived_from: Compute, %s}, Unused: {derived_from: Nothing}}
topology_template:
  inputs: {n: {type: integer, default: 9, constraints: [less_than: 5]}}
  node_templates:
    box: {type: Box, properties: {%s}}
    app: {type: SoftwareComponent, requirements: [host: {node: box, %s}]}`, c.definition, c.node, filter)
		}
		topology, err := must(fromText(text(""))).Compile(tosca.Options{})
		if err != nil || !strings.Contains(fmt.Sprint(topology.Warnings), c.want) || outcome(text("")) != "app.host=box" {
			t.Errorf("%v, unread: got %v, %+v", c, err, topology)
		}
		if got := outcome(text("node_filter: {properties: [prop: 1]}")); !strings.HasPrefix(got, "t.yaml:") || !strings.Contains(got, c.want) {
			t.Errorf("%v, read: got %s", c, got)
		}
	}
}

func TestPublishedForms(t *testing.T) {
	simple := func(types, nodes string) string {
		return v13 + types + "\ntopology_template: {node_templates: {" + nodes + "}}"
	}
	vault := simple("capability_types: {my.Key: {properties: {bits: {type: integer}}}}\nnode_types: {Vault: {derived_from: Compute, capabilities: {key: my.Key}}}",
		"a: {type: Compute}, b: {type: Vault, capabilities: {key: {properties: {bits: 64}}}}, c: {type: Vault, capabilities: {key: {properties: {bits: 128}}}}")
	for name, c := range map[string]struct{ template, want string }{
		"a used type with a fault":         {simple("node_types: {A: {derived_from: B}}", "a: {type: A}"), "unknown node type B"},
		"a repeated clause":                {simple("", "a: {type: Compute, directives: [select], node_filter: {properties: [x: {equal: 1, equal: 2}]}}"), "appears twice"},
		"a repeated node":                  {simple("", "a: {type: Compute}, a: {type: Root}"), "appears twice"},
		"a non-normative type":             {simple("", "m: {type: tosca.nodes.DBMS.MySQL}"), "m.host=a"},
		"the inventory's type in a filter": {simple("", "m: {type: DBMS, requirements: [host: {node_filter: {capabilities: [my.Key: {properties: [bits: 128]}]}}]}"), "m.host=c"},
		"the inventory's name in a filter": {simple("", "m: {type: DBMS, requirements: [host: {node_filter: {capabilities: [key: {properties: [bits: 128]}]}}]}"), "m.host=c"},
		"the inventory's type as a target": {simple("node_types: {U: {requirements: [k: {node: Compute, capability: my.Key}]}}", "u: {type: U}"), "u.k=b"},
		"yes and null":                     {simple("node_types: {A: {properties: {b: {type: boolean, default: yes}, n: {type: 'null', required: no}}}}", "a: {type: A}, m: {type: DBMS}"), "m.host=a"},
		"a fragment":                       {simple("metadata: {parents: [x.yaml]}", "m: {type: DBMS, requirements: [host: b]}"), "m.host=b"},
		"not a fragment":                   {simple("", "m: {type: DBMS, requirements: [host: b]}"), "b is neither a node"},
		"NFV":                              {strings.Replace(simple("", "m: {type: DBMS}"), "yaml_1_3", "profile_for_nfv_1_0_0", 1), "m.host=a"},
		"a slash":                          {nodes(`s: {type: Server, properties: {zone: "\/\\/"}}, c: {type: Client, requirements: [uses: {node_filter: {$equal: [$get_property: [SELF, TARGET, zone], '/\/']}}]}`), "c.uses=s"},
		"a relationship's index":           {nodes("s: {type: Server, count: 3}, c: {type: Client, requirements: [uses: {count: 2, node: [s, $difference: [2, $relationship_index]]}]}"), "c.uses=s[1] c.uses=s[2]"},
		"an optional index":                {nodes("s: {type: Server}, c: {type: Client, count: 2, requirements: [uses: {optional: true, node: [s, $node_index]}]}"), "c[0].uses=s"},
		"a mandatory index":                {nodes("s: {type: Server}, c: {type: Client, count: 2, requirements: [uses: [s, $node_index]]}"), "has no index 1"},
		"a type that an import lacks": {v20 + "imports: [{profile: 'org.oasis-open.tosca.simple:2.0', namespace: p}]\nnode_types: {U: {requirements: [k: {node: 'p:Vault', capability: 'p:my.Key', count_range: [1, 1]}]}}\n" +
			"service_template: {node_templates: {u: {type: U}}}", "u.k=b"},
	} {
		if got := outcome(c.template, vault); !strings.Contains(got, c.want) || strings.Contains(c.want, "=") && got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestARelationshipsPropertyIsMapped(t *testing.T) {
	head := v20 + types + "relationship_types: {Link: {properties: {zone: {type: string}}}}\n"
	outer := head + "service_template: {node_templates: {s: {type: Server}, a: {type: Abstract, directives: [substitute], requirements: [uses: {node: s, relationship: {type: Link, properties: {zone: b}}}]}}}"
	inner := head + `service_template:
  inputs: {where: {type: string}}
  substitution_mappings: {node_type: Abstract, properties: {[RELATIONSHIP, uses, 0, zone]: where}}
  node_templates: {x: {type: Server, directives: [select], node_filter: {$equal: [$get_property: [SELF, zone], $get_input: where]}}}`
	if got := outcome(outer, inner, nodes("s1: {type: Server}, s2: {type: Server, properties: {zone: b}}")); got != "a.=t a.uses=s a/x.=s2" {
		t.Error(got)
	}
}
