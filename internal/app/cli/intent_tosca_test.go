package cli_test

import "testing"

const threeStores = `tosca_definitions_version: tosca_2_0
imports: [ "https://example.org/types.yaml" ]
service_template:
  node_templates:
    db: { type: Database, count: 3, requirements: [ host: { allocation: { cores: 4 } } ] }
`

const mapped = " --import-map https://example.org/=."

func TestAnIntentLeavesAProviderThatHasShrunk(t *testing.T) {
	restart := shopServer(t, map[string]string{"db.yaml": threeStores,
		"a12.yaml": machine("a", 12), "a8.yaml": machine("a", 8), "a4.yaml": machine("a", 4), "b4.yaml": machine("b", 4), "b5.yaml": machine("b", 5)})
	play(t, [][2]string{
		{"advertise --inventory a12.yaml --inventory b4.yaml --inventory inventory-elk.yaml", ".*0"},
		{"intent apply db db.yaml" + mapped, ".*0"},
		{"claims -o tsv", "(db/db.{3}.host\ta\t\\d\n){3}0"},
		{"advertise --inventory a8.yaml", ".*0"},
		{"intent status db", `db is satisfied.*Last repair: a changed[^\n]*\n  db\[2\].host: a -> b\n0`},
	})
	restart()
	play(t, [][2]string{
		{"advertise --inventory a4.yaml --inventory b5.yaml", ".*0"},
		{"intent status db", `db is degraded.*Last repair: a changed[^\n]*\n  db\[1\].host: a -> -\n0`},
		{"withdraw --resource a", ".*0"},
		{"withdraw --resource b", ".*0"},
		{"intent status db", `db is degraded.*Not resolved:\n(  [^\n]*db\[\d\].host: [^\n]*there are no providers[^\n]*\n){3}.*0`},
	})
}

func TestStrictRefusesAnIntentThatHasAWarning(t *testing.T) {
	shopServer(t, map[string]string{"a.yaml": machine("a", 2), "db.yaml": threeStores +
		"  policies: [ p: { type: symmatch.policies.Placement, properties: { rank: other.host.corez } } ]\n"})
	play(t, [][2]string{
		{"advertise --strict --inventory a.yaml", ".*0"},
		{"intent apply db db.yaml --strict" + mapped, ".*host.corez.*2"},
		{"intent status -o tsv", "0"},
		{"resolve db.yaml --strict --inventory a.yaml" + mapped, ".*host.corez.*2"},
		{"intent apply db db.yaml" + mapped, ".*warning: .*host.corez.*0"},
		{"intent status db", ".*cores is 2 on 1.*0"},
	})
}
