package model

import (
	_ "embed"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// A Template is a TOSCA file with its imports. It is immutable.
type Template struct {
	Main     *File
	files    []*File
	Topology *Element
	// Others are the substituting templates that its CSAR lists.
	Others []*Template

	MainKey string
	Texts   map[string][]byte // of all that was read, by key
	size    int               // of its own files, in bytes

	Warnings Warnings
}

// Name returns metadata.template_name, or else the file's name without its extension.
func (t *Template) Name() string {
	if name := t.Main.Root.Get("metadata").Get("template_name"); name.IsScalar() {
		return name.Text
	}
	return strings.TrimSuffix(path.Base(t.MainKey), path.Ext(t.MainKey))
}

// IsFragment reports whether the template adds to others, which metadata.parents lists, and so may name their nodes.
func (t *Template) IsFragment() bool { return t.Main.Root.Get("metadata").Get("parents") != nil }

// Substitutes reports whether the template has substitution_mappings. In an
// inventory, such a template realises abstract nodes and its nodes are not providers.
func (t *Template) Substitutes() bool { return t.Mappings() != nil }

// Mappings returns the substitution_mappings, or nil.
func (t *Template) Mappings() *Element { return t.Topology.Get("substitution_mappings") }

// A Dialect is a version of TOSCA. Zero is for the value of an input, which has no functions.
type Dialect uint8

// The dialects, oldest first.
const (
	Simple10 Dialect = iota + 1
	Simple11
	simple12
	simple13
	Tosca20
)

var dialects = map[string]Dialect{
	"tosca_simple_yaml_1_0": Simple10, "tosca_simple_yaml_1_0_0": Simple10,
	"tosca_simple_yaml_1_1":            Simple11,
	"tosca_simple_yaml_1_2":            simple12,
	"tosca_simple_yaml_1_3":            simple13,
	"tosca_simple_profile_for_nfv_1_0": Simple10, "tosca_simple_profile_for_nfv_1_0_0": Simple10,
	"tosca_2_0": Tosca20,
}

// A File is one TOSCA file, with the types that it declares.
type File struct {
	Label     string
	Dialect   Dialect
	Root      *Element
	imports   []imported
	Types     [kinds]map[string]*Definition
	declared  []*Definition
	normative bool // whether the normative types are in scope
	// faults matter only if matching reads what they are in, which then fails.
	faults []*Error
}

type imported struct {
	prefix string // with its colon
	file   *File
}

//go:embed normative.yaml
var normativeText []byte

//go:embed nonnormative.yaml
var nonNormativeText []byte

// Normative and nonNormative hold the types that the Simple Profile defines.
var Normative, nonNormative *File

var loadNormative = sync.OnceFunc(func() {
	Normative = &File{Label: "(normative types)", Dialect: simple13}
	nonNormative = &File{Label: "(non-normative types)", Dialect: simple13, normative: true}
	Normative.Root, nonNormative.Root = ParseYAML(Normative, normativeText), ParseYAML(nonNormative, nonNormativeText)
	Normative.declare()
	Normative.addShortNames()
	nonNormative.declare()
	for _, d := range slices.Concat(Normative.declared, nonNormative.declared) {
		d.derive(0)
	}
	if faults := slices.Concat(Normative.faults, nonNormative.faults); len(faults) > 0 {
		panic(faults[0].Error())
	}
})

// BuiltIn reports whether the file holds the types of the standard.
func (f *File) BuiltIn() bool { return f == Normative || f == nonNormative }

// tolerate runs read, and returns the fault that ended it after noting it as a warning.
func (f *File) tolerate(read func()) *Error {
	fault := Try(read)
	if fault != nil && fault.Fatal {
		panic(fault)
	}
	if fault != nil {
		f.faults = append(f.faults, fault)
	}
	return fault
}

type loader struct {
	*Template
	source   source
	byKey    map[string]*File
	profiles map[string][]location // nil until one is imported
}

// Load reads the template called name, with its imports.
func Load(s source, name string) *Template {
	loadNormative()
	t := &Template{MainKey: name, Texts: map[string][]byte{}}
	l := loader{Template: t, source: s, byKey: map[string]*File{}}
	t.Main = l.file(location{path: name}, Position{})
	for _, f := range t.files {
		for _, d := range f.declared {
			d.derive(0)
		}
	}
	t.findTopology()
	t.Name() // which fails now, and not later, if the name is written twice
	if len(t.Main.faults) > 0 && len(t.Topology.Get("node_templates").AllFields("node_templates")) == 0 {
		panic(t.Main.faults[0]) // a file without nodes is given only to be checked
	}
	for _, f := range t.files {
		for _, fault := range f.faults {
			t.Warnings.Add(fault.Position, "%s", fault.Message)
		}
	}
	return t
}

// LoadBundle reads a template from the texts that an earlier load has gathered.
func LoadBundle(texts map[string][]byte, name string) *Template {
	t := Load(bundled(texts), name)
	if m := readMeta(bundled(texts)); m != nil {
		t.loadOthers(bundled(texts), m)
	}
	return t
}

func (t *Template) findTopology() {
	root, right, wrong := t.Main.Root, "topology_template", "service_template"
	if t.Main.Dialect == Tosca20 {
		right, wrong = wrong, right
	}
	if misplaced := root.Get(wrong); misplaced != nil {
		misplaced.Fail("in this version of TOSCA, write %s for %s", right, wrong)
	}
	t.Topology = root.Get(right)
	t.Topology.Allow(right, "description", "metadata", "inputs", "outputs", "node_templates", "relationship_templates",
		"groups", "policies", "substitution_mappings", "workflows")
	if nodes := root.Get("node_templates"); nodes != nil {
		if t.Topology != nil || t.Main.Dialect == Tosca20 {
			nodes.Fail("node_templates belongs under %s", right)
		}
		t.Topology = root // as in the 2014 draft
	}
	if m := t.Mappings(); m != nil {
		m.Allow("substitution_mappings", "node_type", "substitution_filter", "properties", "attributes",
			"capabilities", "requirements", "interfaces", "description")
		t.Main.Need(NodeKind, m.Need("node_type", "substitution_mappings"))
	} else if t.Topology.Has("substitution_mappings") {
		t.Warnings.Add(t.Topology.Find("substitution_mappings").Position, "substitution_mappings is empty, so the template substitutes for nothing; give it a node_type")
	}
}

// file reads a file with its imports. from is the import, or zero for the template itself.
func (l *loader) file(at location, from Position) *File {
	if f := l.byKey[at.key()]; f != nil {
		return f
	}
	if len(l.files) == MaxFiles {
		from.FailLimit("MaxFiles", MaxFiles, "files are imported")
	}
	text, label, err := l.source.read(at)
	if from == (Position{}) {
		from = Position{label, 1, 1}
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	switch dir, _ := path.Split(at.path); {
	case strings.Contains(at.path, "\x00"):
		from.Fail("the file name %q has a zero byte, which a ClassAd cannot hold", at.path)
	case errors.Is(err, errNotMapped):
		from.Fail("cannot import %s: nothing is fetched; give a folder that holds a copy with --import-map %s=FOLDER", Plain(at.key()), Plain(at.root+dir))
	case err != nil && at.root != "":
		from.Fail("cannot read %s as %s: %v", Plain(at.key()), Plain(label), err)
	case err != nil:
		from.Fail("cannot read %s: %v", Plain(at.path), err)
	}
	if l.size += len(text); l.size > MaxBytes {
		from.FailLimit("MaxBytes", MaxBytes, "bytes in a template and its imports")
	}
	f := &File{Label: label}
	l.byKey[at.key()], l.Texts[at.key()], l.files = f, text, append(l.files, f)

	f.Root = ParseYAML(f, text)
	version := f.Root.Get("tosca_definitions_version")
	if version == nil {
		Position{f.Label, 1, 1}.Fail("not a TOSCA file: it has no tosca_definitions_version")
	}
	if f.Dialect = dialects[version.Text]; f.Dialect == 0 {
		version.Fail("unknown version %s; write tosca_simple_yaml_1_0 to tosca_simple_yaml_1_3, or tosca_2_0", version)
	}
	if len(l.files) == 1 {
		f.Root.Allow("a TOSCA file", fileKeys...)
	} else {
		_ = f.tolerate(func() { f.Root.Allow("a TOSCA file", fileKeys...) })
	}
	f.normative = f.Dialect != Tosca20
	f.declare()
	for _, entry := range f.Root.Get("imports").AsList("imports") {
		f.imports = append(f.imports, l.importOf(entry, at))
	}
	return f
}

var fileKeys = []string{"tosca_definitions_version", "description", "metadata", "namespace", "profile",
	"tosca_default_namespace", "template_name", "template_author", "template_version", "dsl_definitions",
	"repositories", "imports", "functions", "artifact_types", "data_types", "capability_types", "interface_types",
	"relationship_types", "node_types", "group_types", "policy_types", "topology_template", "service_template",
	"node_templates", "inputs", "outputs", "groups"}
