package tosca_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/tosca"
)

// FuzzTemplate checks that any text gives a placed error, or ads that a pool takes and that can be stored.
// The text follows a header with some types, so that it can be short.
func FuzzTemplate(f *testing.F) {
	const services, topologies = "service_template:\n node_templates: ", "topology_template:\n node_templates: "
	for _, seed := range []string{
		services + "{s: {type: Twin, properties: {zone: &z b}}, c: {type: Client, count: 2, requirements: [uses: {allocation: {seats: 1}, optional: true}]}}",
		services + "{x: {type: Server, directives: [select], node_filter: {$or: [$matches: [$get_property: [SELF, zone], a.*], $equal: [$concat: [a, $get_input: i], b]]}}}\n inputs: {i: {type: string, default: c}}",
		services + "{a: {type: Abstract, directives: [substitute]}, c: {type: Client}}\n substitution_mappings: {node_type: Abstract, requirements: [uses: [c, uses]]}",
		services + "{c: {type: Client, requirements: [uses: {}]}}\n policies: [p: {type: symmatch.policies.Placement, targets: [c], properties: {spread_by: zone, rank: other.zone}, " +
			"triggers: {t: {event: symmatch.degraded, action: [delegate: substitute]}}}]",
		"  N: {properties: {v: {type: version, default: 1.2}, l: {type: list, entry_schema: D, default: [{n: 1}]}}}\ndata_types: {D: {properties: {n: {type: integer, validation: {$less_than: [$value, 2]}}}}}\n" + services + "{n: {type: N}}",
	} {
		f.Add(true, seed)
	}
	f.Add(false, topologies+"{d: {type: DBMS, requirements: [host: {node_filter: {capabilities: [host: {properties: [mem_size: {in_range: [1 GB, 2 GiB]}]}]}}]}}")
	f.Add(false, topologies+"{h: {type: Compute, capabilities: {host: {properties: {num_cpus: {get_input: n}}}}}}\n inputs: {n: {type: integer, default: 2, constraints: [valid_values: [2]]}}")
	f.Fuzz(func(t *testing.T, second bool, text string) {
		header := v13
		if second {
			header = v20 + types
		}
		template, err := fromText(header + text)
		checkTemplate(t, template, err)
	})
}

// FuzzCSAR gives the same checks to any bytes as an archive, and to an archive with any TOSCA.meta and
// names of files. Few random changes to an archive get past its checksums.
func FuzzCSAR(f *testing.F) {
	files := func(meta, name, imports string) map[string]string {
		return map[string]string{
			"TOSCA.meta": meta, name: v20 + "imports: [" + imports + "]\nservice_template: {node_templates: {n: {type: N}}}", "b.yaml": v20 + "node_types: {N: {}}",
		}
	}
	for _, archive := range packed(f, map[string]string{"a.yaml": v20}) {
		f.Add(archive, "Entry-Definitions: d/a.yaml\nOther-Definitions: \"b.yaml\"", "d/a.yaml", "../b.yaml")
	}
	f.Fuzz(func(t *testing.T, archive []byte, meta, name, imports string) {
		checkArchive(t, archive)
		if len(name) < 100 && !strings.HasSuffix(name, "/") {
			checkArchive(t, zipped(files(meta, name, imports)))
		}
	})
}

func checkArchive(t *testing.T, archive []byte) {
	t.Helper()
	if files, err := tosca.OpenArchive(archive); err == nil {
		template, err := tosca.Loader{}.LoadCSAR(tosca.Folder{FS: files})
		checkTemplate(t, template, err)
	}
}

// checkTemplate takes what a loader returned.
func checkTemplate(t *testing.T, template *tosca.Template, err error) {
	t.Helper()
	if refused(t, err) {
		return
	}
	stored, err := template.Bundle().Load()
	if err != nil {
		t.Fatalf("its bundle does not load: %v", err)
	}
	if ads, again := compiled(t, template), compiled(t, stored); !slices.Equal(ads, again) {
		t.Fatalf("it compiles to\n%v\nand its bundle to\n%v", ads, again)
	}
}

func refused(t *testing.T, err error) bool {
	t.Helper()
	if fault, ok := errors.AsType[*tosca.Error](err); err != nil && (!ok || fault.Line < 1 || fault.Column < 1) {
		t.Fatalf("an error with no place: %v", err)
	}
	return err != nil
}

// compiled returns the text of a template's ads, as an inventory and as a topology.
func compiled(t *testing.T, template *tosca.Template) (texts []string) {
	t.Helper()
	ads, _, err := template.Providers()
	refused(t, err)
	if topology, err := template.Compile(tosca.Options{}); !refused(t, err) {
		gang, err := matchmaker.NewGang(topology.Ads()...)
		if err != nil {
			t.Fatalf("%v, in %v", err, topology.Ads())
		}
		report := topology.Report(must(matchmaker.New(matchmaker.Config{})).Resolve(now, gang, matchmaker.Search{Budget: 10_000}))
		if !report.Resolved && len(report.Reason.Lines()) == 0 {
			t.Fatalf("%v fails without a reason", topology.Ads())
		}
		ads = append(ads, topology.Ads()...)
	}
	for _, ad := range ads {
		text := string(classad.RecordExpr(ad).Append(nil, classad.StyleExact))
		again, err := classad.Parse(text)
		if _, limit := errors.AsType[*classad.LimitError](err); !limit && (err != nil || fmt.Sprint(again) != fmt.Sprint(ad)) {
			t.Fatalf("%s is read back as %v, %v", text, again, err)
		}
		texts = append(texts, text)
	}
	return texts
}
