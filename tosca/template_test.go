package tosca_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca"
)

const types = `
capability_types:
  Port: {properties: {seats: {type: integer, default: 1}}}
node_types:
  Server: {properties: {zone: {type: string, default: a}}, capabilities: {port: Port}}
  Twin: {derived_from: Server, capabilities: {spare: Port}}
  Client: {requirements: [uses: Port]}
  Peer: {derived_from: Server, requirements: [uses: Port]}
  Abstract: {derived_from: Client}
`

func nodes(text string) string {
	return v20 + types + "service_template:\n  node_templates: {" + text + "}\n"
}

func substitute(name, mappings, text string) string {
	return nodes(text) + "  substitution_mappings: {node_type: Abstract, " + mappings + "}\nmetadata: {template_name: " + name + "}\n"
}

func TestTopologies(t *testing.T) {
	servers := nodes("s1: {type: Server}, s2: {type: Server, properties: {zone: b}}")
	const inB = "node_filter: {$equal: [$get_property: [SELF, TARGET, zone], b]}"
	for name, c := range map[string]struct {
		template  string
		inventory []string
		want      string
	}{
		"internal first": {nodes("z: {type: Server}, c: {type: Client, requirements: [uses: {}]}"), []string{servers}, "c.uses=z"},
		"external first": {nodes("a: {type: Server}, c: {type: Client, requirements: [uses: {directives: [external, internal]}]}"), []string{servers}, "c.uses=s1"},
		"never itself":   {nodes("p: {type: Peer, requirements: [uses: {}]}"), []string{servers}, "p.uses=s1"},
		"repeats spread": {nodes("c: {type: Client, requirements: [uses: {}, uses: {}, uses: {}]}"), []string{servers}, "c.uses=s1 c.uses=s1 c.uses=s2"},
		"a selected node is internal": {nodes("c: {type: Client, requirements: [uses: {}]}, x: {type: Server, directives: [select], " +
			"node_filter: {$equal: [$get_property: [SELF, zone], b]}}"), []string{servers}, "c.uses=x x.=s2"},
		"select, else create": {nodes("c: {type: Client, requirements: [uses: x]}, x: {type: Twin, directives: [select, create]}"), []string{servers}, "c.uses=x"},
		"backtracks over capabilities": {nodes("a: {type: Client, requirements: [uses: {allocation: {seats: 1}}]}, " +
			"b: {type: Client, requirements: [uses: {node: Server, capability: port, allocation: {seats: 1}}]}"), []string{nodes("t: {type: Twin}")}, "a.uses=t b.uses=t"},
		"capabilities run out": {nodes("a: {type: Client, count: 3, requirements: [uses: {allocation: {seats: 1}}]}"), []string{nodes("t: {type: Twin}")},
			"unresolved: t.yaml:12: a[2].uses: no provider that suits it has room; it needs 1 port.seats, and t has 0 left after a[0].uses"},
		"across a binding": {nodes("a: {type: Client, requirements: [uses: {node_filter: {$equal: [$get_property: [SELF, TARGET, zone], " +
			"$get_property: [b, RELATIONSHIP, uses, TARGET, zone]]}}]}, b: {type: Client, requirements: [uses: {" + inB + "}]}"), []string{servers}, "a.uses=s2 b.uses=s2"},
		"available allocation": {nodes("a: {type: Client, count: 2, requirements: [uses: {allocation: {seats: 1}}]}, x: {type: Server, directives: [select], " +
			"node_filter: {$equal: [$available_allocation: [SELF, CAPABILITY, port, seats], 1]}}"), []string{servers}, "a[0].uses=x a[1].uses=s2 x.=s1"},
		"an inner filter steers the outer target": {nodes("a: {type: Abstract, directives: [substitute], requirements: [uses: {}]}"),
			[]string{servers, substitute("in", "requirements: [uses: [c, uses]]", "c: {type: Client, requirements: [uses: {"+inB+"}]}")}, "a.=in a.uses=s2"},
		"an inner filter rules a template out": {nodes("a: {type: Abstract, directives: [substitute], requirements: [uses: mine]}, mine: {type: Server}"),
			[]string{servers, substitute("one", "requirements: [uses: [c, uses]]", "c: {type: Client, requirements: [uses: {"+inB+"}]}"),
				substitute("two", "requirements: [uses: [c, uses]]", "c: {type: Client}")}, "a.=two a.uses=mine"},
		"mapped onto a selected node": {nodes("a: {type: Abstract, directives: [substitute], requirements: [uses: {" + inB + "}]}"),
			[]string{servers, substitute("in", "requirements: [uses: x]", "x: {type: Server, directives: [select]}")}, "a.=in a.uses=s2 a/x.=s2"},
		"an unbound optional is mapped": {nodes("a: {type: Abstract, directives: [substitute], requirements: [uses: {optional: true}]}"),
			[]string{substitute("in", "requirements: [uses: [c, uses]]", "c: {type: Client}")}, "a.=in"},
		"a cycle of substitutions": {nodes("a: {type: Abstract, directives: [substitute]}"),
			[]string{substitute("in", "", "b: {type: Abstract, directives: [substitute]}")},
			"unresolved: t.yaml:13: a/b as in: it would be used inside itself, which is a cycle of substitutions"},
	} {
		if got := outcome(c.template, c.inventory...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := v13 + "dsl_definitions:\n  a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	filter := func(f string) string {
		return nodes("c: {type: Client, requirements: [uses: {node_filter: {" + f + "}}]}")
	}
	simple := func(f string) string {
		return v13 + "topology_template: {node_templates: {c: {type: DBMS, directives: [select], node_filter: {" + f + "}}}}"
	}
	for text, want := range map[string]string{
		bomb:                             "MaxAliasNodes",
		v13 + "dsl_definitions: &a [*a]": "inside its own anchor",
		v13 + "imports: [../x.yaml]":     "t.yaml:2:11: cannot import ../x.yaml: it is outside",
		v13 + "imports: [/x.yaml]":       "it is outside",
		v13 + "imports: ['https://example.invalid/x.yaml']":              "nothing is fetched",
		v13 + "imports: [{file: x.yaml, repository: r}]":                 "nothing is fetched",
		v20 + "imports: [profile: x]":                                    "unknown profile",
		v13 + "node_types: {A: {derived_from: B}, B: {derived_from: A}}": "makes a cycle",
		v13 + "a: [":                   "not valid YAML",
		v13 + "metadata:\n\ta: b":      "not tabs",
		"```yaml\n" + v13:              "Markdown fence",
		"description:\u00a0a\n" + v13:  "line 1 has a no-break space",
		v13 + "metadata: {a: 1, a: 2}": "appears twice",
		v13 + "metadata: " + strings.Repeat("[", 500) + strings.Repeat("]", 500):    "MaxNesting",
		nodes("a: {type: Server, count: 1000000000}"):                               "MaxMembers",
		nodes("a: {type: Client, requirements: [uses: {node_filtre: {}}]}"):         `unknown key "node_filtre"`,
		filter("$in_range: [1, [1, 2]]"):                                            "$in_range is not known",
		filter("properties: [zone: a]"):                                             "is not a condition",
		filter("$equal: [$get_property: [SELF, CAPABILITY, seats], a]"):             "a is not of type integer",
		filter("$equal: [$get_input: x, 1]"):                                        "there is no input x",
		filter("$matches: [a, '(?=a)']"):                                            "error parsing regexp",
		filter("$equal: [$get_property: [c, RELATIONSHIP, uses, TARGET, zone], a]"): "make a cycle",
		simple("properties: [port: {schema: x}]"):                                   "schema is not known",
		simple("property: [port: 1]"):                                               `unknown key "property"`,
	} {
		if got := outcome(text); !strings.Contains(got, want) || !strings.HasPrefix(got, "t.yaml:") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTriggers(t *testing.T) {
	topology := must(must(fromText(nodes("c: {type: Client, requirements: [uses: {}]}") + `  policies:
    - watch:
        type: Watch
        targets: [c]
        triggers:
          moved:
            event: symmatch.provider_changed
            condition: {$equal: [$get_attribute: [SELF, zone], b]}
            action: [delegate: substitute, call_operation: Pager.ring]
          other: {event: eclipse, action: [delegate: wait]}
`)).Compile(tosca.Options{}))
	if len(topology.Triggers) != 1 || len(topology.Warnings) != 1 {
		t.Fatalf("got %+v and %v", topology.Triggers, topology.Warnings)
	}
	trigger := topology.Triggers[0]
	if got := fmt.Sprint(trigger.Members, trigger.Actions); got != "[c.uses] [{delegate substitute} {call_operation Pager.ring}]" {
		t.Errorf("got %s", got)
	}
	if !trigger.Holds(classad.MustParse(`[zone = "b"]`), nil, now) || trigger.Holds(classad.MustParse(`[zone = "a"]`), nil, now) {
		t.Error("the condition does not follow the provider")
	}
}
