package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// shopServer starts a server, in a copy of the three-tier example with further files.
func shopServer(t *testing.T, files map[string]string) (restart func()) {
	dir, config := t.TempDir(), st.Config(t)
	if err := os.CopyFS(dir, os.DirFS("../../../examples/tosca/three-tier")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	shop := string(st.Must(os.ReadFile("template.yaml"))(t))
	for name, text := range files {
		if err := os.WriteFile(name, []byte(strings.Replace(text, "SHOP\n", shop, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config.Store.History = 2 // so that a restart reads a snapshot too
	s := st.Start(t, config)
	t.Setenv("SYMMATCH_SERVER", s.Addr())
	return func() {
		s.Stop()
		s = st.Start(t, config)
		t.Setenv("SYMMATCH_SERVER", s.Addr())
	}
}

// play runs commands, each until its transcript matches. Only a read is ever repeated.
func play(t *testing.T, steps [][2]string) {
	t.Helper()
	for _, step := range steps {
		want, args := regexp.MustCompile(`(?s)^`+step[1]+`$`), os.ExpandEnv(step[0])
		got := transcript(t.Context(), args)
		if !want.MatchString(got) && strings.HasPrefix(args, "intent status") {
			transcript(t.Context(), "negotiate")
			got = transcript(t.Context(), args)
		}
		if !want.MatchString(got) {
			t.Fatalf("%s: got\n%s\nwant\n%s", args, got, step[1])
		}
	}
}

const wholeInventory = " --inventory inventory.yaml --inventory inventory-elk.yaml --inventory inventory-loki.yaml"

func TestResolveOnAServerAnswersAsFilesDo(t *testing.T) {
	shopServer(t, map[string]string{"gang.ads": st.Plain("a", `Requirements = other.region == "mars"`)})
	play(t, [][2]string{{"advertise" + wholeInventory, "advertised 6 resources\n0"}})
	for _, args := range []string{"template.yaml", "template.yaml -o json --input region=us", "template.yaml -o dot", "template.yaml --input bogus=1"} {
		got, want := transcript(t.Context(), "resolve "+args+" --server "+os.Getenv("SYMMATCH_SERVER")), transcript(t.Context(), "resolve "+args+wholeInventory)
		if got != want {
			t.Errorf("%s prints\n%s\nand on files\n%s", args, got, want)
		}
	}
	play(t, [][2]string{
		{"resolve gang.ads --server $SYMMATCH_SERVER", "Not resolved:\n  gang.ads:1: a: no resource satisfies .*1"},
		{"resolve gang.ads --server $SYMMATCH_SERVER --inventory inventory.yaml", ".*--inventory does not apply.*2"},
		{"claims -o tsv", "0"},
	})
}

func TestTheLifeOfAnIntent(t *testing.T) {
	restart := shopServer(t, nil)
	play(t, [][2]string{
		{"intent apply shop template.yaml", "shop is pending.*Not resolved:.*0"},
		{"advertise" + wholeInventory, ".*0"},
		{"intent status shop -o json", `.*"resolved": true.*"target": "elk".*"state": "satisfied".*0`},
		{"withdraw --request shop/web.host", ".*belongs to the intent.*2"},
		{"withdraw --resource elk", ".*0"},
		{"intent status shop", ".*monitoring +- +loki.*Last repair: elk changed.*monitoring=loki/loki.host: - -> .*0"},
		{"advertise" + wholeInventory, ".*0"},
		{"intent status -o tsv", "shop\tsatisfied\t10\telk changed\n0"},
		{"withdraw --resource eu-1 --resource eu-large", ".*0"},
		{"intent status shop", "shop is degraded.*Not resolved:\n  template.yaml:.*db +host +eu-2.*Last repair: eu-.* withdrawn.*0"},
		{"intent status shop -o dot", `digraph.*shop: degraded.*0`},
	})
	before := transcript(t.Context(), "intent status shop -o json") + transcript(t.Context(), "claims")
	restart()
	play(t, [][2]string{{"intent status shop -o json", ".*0"}})
	if after := transcript(t.Context(), "intent status shop -o json") + transcript(t.Context(), "claims"); after != before {
		t.Fatalf("after a restart:\n%s\nbefore:\n%s", after, before)
	}
	play(t, [][2]string{
		{"advertise --inventory inventory.yaml", ".*0"},
		{"intent status -o tsv", "shop\tsatisfied\t10\tfreed\n0"},
		{"watch --intent shop --limit 1 -o json", `\{.*"snapshot":true.*"state":"satisfied".*0`},
		{"intent apply shop template.yaml --input nope=1", `template.yaml:\d+:\d+: a value is given for nope.*2`},
		{"intent apply a/b template.yaml", `.*may not have a "/".*2`},
		{"intent delete shop", "deleted intent shop\n0"},
		{"intent delete shop", `negotiator: the pool has no intent "shop"` + "\n2"},
		{"claims -o tsv", "0"},
		{"query --kind requests -o tsv", "0"},
	})
}

func machine(name string, cores int) string {
	return fmt.Sprintf(`tosca_definitions_version: tosca_2_0
imports: [ types.yaml ]
service_template:
  node_templates:
    %s: { type: Machine, properties: { region: eu }, capabilities: { host: { properties: { cores: %d, memory: 64 GB } } } }
`, name, cores)
}

func TestTriggers(t *testing.T) {
	restart := shopServer(t, map[string]string{
		"watched.yaml": `SHOP
    - care:
        type: symmatch.policies.Placement
        targets: [ monitoring ]
        triggers:
          oversized:
            event: symmatch.provider_changed
            condition: { $greater_than: [ { $get_property: [ SELF, CAPABILITY, host, cores ] }, 20 ] }
            action: [ { delegate: substitute }, { call_operation: Ops.note } ]
    - alarm:
        type: symmatch.policies.Placement
        targets: [ db ]
        triggers:
          lost: { event: symmatch.provider_lost, action: [ { call_operation: Ops.restore } ] }
          page: { event: symmatch.degraded, action: [ { call_operation: Ops.page } ] }
`,
		"18.yaml": machine("eu-large", 18), "24.yaml": machine("eu-large", 24),
	})
	play(t, [][2]string{{"advertise" + wholeInventory, ".*0"}, {"intent apply shop watched.yaml", ".*0"}, {"intent status shop", ".*monitoring +- +elk.*0"}})
	restart()
	play(t, [][2]string{
		{"advertise --inventory 18.yaml", ".*0"},
		{"intent status -o tsv", "shop\tsatisfied\t10\tapplied\n0"},
		{"advertise --inventory 24.yaml", ".*0"},
		{"intent status shop", ".*monitoring +- +loki.*eu-large changed.*trigger oversized on monitoring: call_operation: Ops.note\n0"},
		{"withdraw --resource eu-1 --resource eu-2 --resource eu-large", ".*0"},
		{"intent status shop", ".*degraded.*trigger lost on db: call_operation: Ops.restore\n  trigger page on db: call_operation: Ops.page\n0"},
	})
}

func TestGangsOfAdsOnFilesAndOnAServer(t *testing.T) {
	shopServer(t, map[string]string{
		"one": st.Plain("r1", ""), "two": st.Plain("r1", "") + st.Plain("r2", ""),
		"gang": st.Plain("a", "") + st.Plain("b", "") + `[Name = "pair"; AllOf = {"a", "b"}]`,
	})
	play(t, [][2]string{
		{"negotiate --resources one --requests gang", ".*a +- +gang: pair cannot be bound: b: .*0"},
		{"negotiate --resources two --requests gang -o tsv", "a\tr1\nb\tr2\npair\t-\n0"},
		{"advertise --resources one --requests gang", ".*0"},
		{"negotiate", ".*a +- +gang: pair cannot be bound: b: .*0"},
		{"advertise --resources two", ".*0"},
		{"negotiate -o tsv", "pair\t-\na\tr1\nb\tr2\n0"}, // the gang ad arrived first
		{"intent apply kept gang", ".*0"},
		{"intent status kept", "kept is pending.*gang:1: a: every resource that matches.*0"},
		{"withdraw --request pair", ".*0"},
		{"intent status kept -o tsv", "a\t-\tr1\tgang:1\nb\t-\tr2\tgang:\\d\n0"},
		{"claims -o tsv", "kept/a\tr1\t3\nkept/b\tr2\t4\n0"},
	})
}

func TestARestartLeavesATemplatesIntentAsItWas(t *testing.T) {
	restart := shopServer(t, map[string]string{"db.yaml": `tosca_definitions_version: tosca_2_0
imports: [ types.yaml ]
service_template:
  node_templates:
    db:
      type: Database
      requirements:
        - host: { allocation: { cores: 20 } }
`, "big.yaml": machine("big", 32), "small.yaml": machine("small", 2)})
	play(t, [][2]string{
		{"advertise --inventory big.yaml --inventory small.yaml", ".*0"},
		{"intent apply db db.yaml", ".*0"},
		{"intent status db", "db is satisfied.*0"},
		{"withdraw --resource big", ".*0"},
		{"intent status db", "db is degraded.*cores.*Last repair: big withdrawn.*0"},
	})
	before := transcript(t.Context(), "intent status db -o json")
	restart()
	for _, args := range []string{"negotiate", "intent apply db db.yaml"} {
		play(t, [][2]string{{args, ".*0"}})
		if after := transcript(t.Context(), "intent status db -o json"); after != before {
			t.Fatalf("after a restart and %s:\n%s\nbefore:\n%s", args, after, before)
		}
	}
}

func TestATemplatePastALimitIsNotTakenIn(t *testing.T) {
	shopServer(t, map[string]string{"huge.yaml": `tosca_definitions_version: tosca_2_0
imports: [ types.yaml ]
service_template:
  substitution_mappings: { node_type: Monitoring }
  node_templates:
    store: { type: Store, count: 1000000 }
`})
	play(t, [][2]string{
		{"advertise --inventory huge.yaml" + wholeInventory, ".*limit MaxMembers.*2"},
		{"intent apply shop template.yaml", ".*0"},
		{"intent status shop", "shop is satisfied.*0"},
	})
}
