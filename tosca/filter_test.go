package tosca_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca"
)

const (
	v13 = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	v20 = "tosca_definitions_version: tosca_2_0\n"
)

func fromText(text string) (*tosca.Template, error) {
	return tosca.Bundle{Main: "t.yaml", Files: map[string][]byte{"t.yaml": []byte(text)}}.Load()
}

// outcome returns the bindings, the reason or the error.
func outcome(text string, inventory ...string) string {
	var templates []*tosca.Template
	for _, text := range append(inventory, text) {
		t, err := fromText(text)
		if err != nil {
			return err.Error()
		}
		templates = append(templates, t)
	}
	r, err := resolve(templates[len(inventory)], nil, templates[:len(inventory)]...)
	if err != nil {
		return err.Error()
	}
	if !r.Resolved {
		return "unresolved: " + strings.Join(r.Reason.Lines(), "\n")
	}
	return bindingsOf(r)
}

const boxType = `
  Box:
    derived_from: Base
    properties:
      s: {type: string, default: Héllo.x}
      S: {type: string, default: upper}
      name: {type: string, default: boxy}
      n: {type: integer, default: 4}
      f: {type: float, default: 2.0}
      b: {type: boolean, default: true}
      v: {type: version, default: 9.10.0.rc-3}
      t: {type: timestamp, default: 2026-01-02T03:00:00+01:00}
      hz: {type: scalar-unit.frequency, default: 2.4 GHz}
      r: {type: range, default: [10, 20]}
      l: {type: list, entry_schema: string, default: [a, B, c]}
      vs: {type: list, entry_schema: version, default: [1.2, 1.10]}
      m: {type: map, entry_schema: integer, default: {x: 1, X: 2}}
      none: {type: string, required: false}
`

// testFilters tries each filter on a property whose type the template knows, and on one that only the provider does.
func testFilters(t *testing.T, head, section string, filters map[bool][]string) {
	inventory := v13 + "node_types:\n  Base: {}" + boxType + "topology_template: {node_templates: {box: {type: Box}}}"
	for want, list := range filters {
		for _, filter := range list {
			for typ, types := range map[string]string{"Box": boxType, "Base": "\n"} {
				expanded := strings.NewReplacer("<", "{$get_property: [SELF, ", ">", "]}").Replace(filter)
				if head == v13 {
					expanded = "properties: [" + filter + "]"
				}
				got := outcome(fmt.Sprintf("%snode_types:\n  Base: {}%s%s: {node_templates: {x: {type: %s, directives: [select], node_filter: {%s}}}}",
					head, types, section, typ, expanded), inventory)
				if want && got != "x.=box" || !want && !strings.HasPrefix(got, "unresolved") {
					t.Errorf("%s on a %s: got %s, want %v", filter, typ, got, want)
				}
			}
		}
	}
}

func TestSimpleOperators(t *testing.T) {
	testFilters(t, v13, "topology_template", map[bool][]string{
		true: {"s: Héllo.x", "S: upper", "name: boxy", "n: 4.0", "f: 2", "b: true", "n: [greater_than: 3, less_than: 4.5]", "s: {less_than: a}",
			"n: {in_range: [4, UNBOUNDED]}", "r: {in_range: [10, 20]}", "s: {length: 7}", "l: {min_length: 3}", "m: {max_length: 2}",
			"s: {pattern: 'H.llo\\..|z'}", "hz: 2400 mhz", "hz: {less_than: 2.41GHz}", "v: {greater_than: 9.9}", "v: {in_range: [9.9, 9.11]}",
			"v: {less_than: 9.10}",
			"v: {less_than: 9.10.0.rc-20}", "t: 2026-01-02T02:00:00Z", "t: {greater_than: 2026-01-02}", "l: {equal: [a, B, c]}",
			"m: {equal: {X: 2, x: 1}}", "n: {valid_values: [3, 4]}"},
		false: {"s: héllo.x", "s: upper", "n: 5", "r: {in_range: [11, 30]}", "r: {in_range: [1, 19]}", "s: {pattern: H}", "s: {length: 8}", "v: {less_than: 9.10.0.zz}",
			"v: {greater_or_equal: 9.10.0.aa}", "l: {equal: [a, b, c]}", "none: {max_length: 5}", "none: {less_than: z}", "none: {pattern: '.*'}",
			"S: {valid_values: [UPPER]}"},
	})
}

func TestFunctions(t *testing.T) {
	testFilters(t, v20, "service_template", map[bool][]string{
		true: {"$not: [$equal: [<none>, a]]", "$xor: [<b>, $equal: [<n>, 5]]", "$has_prefix: [<s>, Hé]", "$has_suffix: [<s>, .x]",
			"$contains: [<s>, llo]", "$contains: [<l>, [B, c]]", "$contains: [xupperx, <S>]", "$matches: [<s>, ll]", "$has_entry: [<l>, B]",
			"$has_entry: [<m>, 2]", "$has_entry: [<vs>, 1.10.0]", "$has_key: [<m>, X]", "$has_all_keys: [<m>, [x, X]]", "$has_any_key: [<m>, [y, x]]",
			"$has_all_entries: [<l>, [c, a]]", "$has_any_entry: [<l>, [z, a]]", "$has_all_entries: [[a, B, c, d], <l>]", "$has_any_entry: [[z, c], <l>]",
			"$equal: [<m, X>, 2]", "$equal: [<l, 1>, B]", "$equal: [$length: [<s>], 7]", "$equal: [$concat: [<S>, '-', <n>], upper-4]",
			"$equal: [$join: [<l>, +], a+B+c]", "$equal: [$token: [<s>, '.,', 1], x]", "$equal: [$quotient: [<n>, 8], 0.5]",
			"$equal: [$sum: [0.1, 0.2], 0.3]", "$equal: [$product: [<n>, <f>], $difference: [9, 1]]", "$equal: [$remainder: [<n>, 3], 1]",
			"$equal: [$round: [3.5], $floor: [3.9]]", "$equal: [$ceil: [3.1], <n>]", "$valid_values: [<n>, $union: [[1], [4]]]",
			"$equal: [$intersection: [[1, 2, 3], [3, 2]], [2, 3]]", "$less_than: [3, <n>]", "$greater_than: [<n>, <f>]", "$less_than: [<hz>, 3 GHz]",
			`$equal: [$intersection: [<l>, [B, b, 'c", "a', c, B]], [B, c]]`, "$equal: [$length: [$intersection: [[z], <l>]], 0]"},
		false: {"$equal: [<none>, <none>]", "$has_prefix: [<s>, llo]", "$has_suffix: [<S>, .r]", "$contains: [<l>, [a, c]]", "$has_entry: [<l>, b]",
			"$has_entry: [<vs>, 1.1]", "$has_key: [<m>, y]", "$has_all_entries: [[a, c], <l>]", "$has_any_entry: [[b], <l>]",
			"$valid_values: [<n>, $intersection: [[4], [5]]]", "$xor: [<b>, <b>]", "$has_prefix: [<none>, '']",
			"$equal: [$length: [$intersection: [<absent>, [a]]], 0]"},
	})
}

func TestAnUntypedEntryOfAnInputTakesThePropertysType(t *testing.T) {
	const head = v13 + "node_types:\n  Base: {}" + boxType + "topology_template:\n"
	got := outcome(head+`  inputs: {want: {type: map, default: {hz: [2 GHz, 3 GHz], v: 9.10}}}
  node_templates: {x: {type: Box, directives: [select], node_filter: {properties: [
    hz: {in_range: [get_input: [want, hz, 0], get_input: [want, hz, 1]]}, v: {less_than: {get_input: [want, v]}}]}}}`,
		head+"  node_templates: {box: {type: Box}}")
	if got != "x.=box" {
		t.Errorf("got %s, want box", got)
	}
}

func TestAMisspeltKeyInATypeIsRefused(t *testing.T) {
	for types, want := range map[string]string{
		"capability_types: {K: {valid_sources_types: [Compute]}}":                               "did you mean valid_source_types?",
		"node_types: {N: {derivedFrom: Compute}}":                                               "did you mean derived_from?",
		"node_types: {N: {properties: {p: {type: string, defalt: a}}}}":                         "did you mean default?",
		"node_types: {N: {tags: {icon: n.png}, properties: {p: {type: string, hidden: true}}}}": "",
	} {
		if got := outcome(v13 + types + "\ntopology_template: {node_templates: {}}"); !strings.HasSuffix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", types, got, want)
		}
	}
}

func TestHostileStringsStayStrings(t *testing.T) {
	for _, text := range []string{`" || true || "`, `\`, `x"]; Requirements = true; y = ["`, "a\nb\x1b", `"]; n0 -> evil [label="`, `&lt;\N'`, "Requirements", "^%41"} {
		q := strconv.Quote(text)
		types := fmt.Sprintf("capability_types: {%[1]s: {}}\nnode_types: {%[1]s: {capabilities: {%[1]s: %[1]s}, requirements: [%[1]s: %[1]s], "+
			"properties: {%[1]s: {type: string, default: other}}}}\n", q)
		inventory := must(fromText(v13 + types + fmt.Sprintf("topology_template: {node_templates: {' ': {type: %[1]s}, %[1]s: {type: %[1]s, properties: {%[1]s: %[1]s}}}}", q)))
		template := must(fromText(v13 + types + fmt.Sprintf("topology_template: {node_templates: {%[1]s: {type: %[1]s, "+
			"requirements: [%[1]s: {node_filter: {properties: [%[1]s: %[1]s]}}]}}}", q)))
		r := must(resolve(template, nil, inventory))
		if want := fmt.Sprintf("%s.%[1]s=%[1]s", text); bindingsOf(r) != want || r.Bindings[0].Capability != text {
			t.Errorf("got %+v, want %q", r, want)
		}
		for _, ad := range must(template.Compile(tosca.Options{})).Ads() {
			if again, err := classad.Parse(ad.String()); err != nil || again.String() != ad.String() {
				t.Errorf("%v does not read back: %v", ad, err)
			}
		}
		// Outside its quotes, the graph must be what any name gives.
		var bare strings.Builder
		for i, quoted, dot := 0, false, r.Dot(); i < len(dot); i++ {
			switch {
			case quoted && dot[i] == '\\':
				i++
			case dot[i] == '"':
				quoted = !quoted
			case !quoted:
				bare.WriteByte(dot[i])
			}
		}
		if strings.Count(bare.String(), "->") != 1 || !strings.HasSuffix(bare.String(), "n0 -> p0 [label=, style=solid];\n}\n") {
			t.Errorf("%q leaks into the graph:\n%s", text, &bare)
		}
	}
}

func TestAReasonNamesEveryConditionAtFault(t *testing.T) {
	const head = v13 + "node_types: {App: {requirements: [host: Compute]}}\ntopology_template: {node_templates: {"
	inventory := head + `a: {type: Compute, capabilities: {host: {properties: {num_cpus: 8, mem_size: 1 GB}}}},
  b: {type: Compute, capabilities: {host: {properties: {num_cpus: 1, mem_size: 8 GB}}}}}}`
	for node, words := range map[string][]string{
		"{type: DBMS, requirements: [host: {node_filter: {capabilities: [host: {properties: [num_cpus: 8, mem_size: 8 GB]}]}}]}": {"num_cpus", "mem_size"},
		"{type: App}": {"SoftwareComponent", "valid_source_types"},
	} {
		got := outcome(head+"x: "+node+"}}", inventory)
		for _, word := range words {
			if !strings.HasPrefix(got, "unresolved") || !strings.Contains(got, word) {
				t.Errorf("%s: got %s, want a reason with %s", node, got, word)
			}
		}
	}
}
