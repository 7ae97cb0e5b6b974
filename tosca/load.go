package tosca

import (
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"
	"sync"
)

// A Template is a TOSCA file with its imports: a service to resolve, an
// inventory of providers, or a template that substitutes for abstract nodes.
// It is immutable, and safe to share between goroutines.
type Template struct {
	main     *file
	files    []*file
	bundle   Bundle
	topology *element
}

// A Bundle is the text of a template and of all that it imports, to be stored or
// sent elsewhere and loaded again.
type Bundle struct {
	Main  string            // the key of the template itself
	Files map[string][]byte // by slash-separated path
}

// Load reads the template called name, and its imports, from fsys and nowhere
// else. Messages show each file under dir, which may be empty. To keep symbolic
// links from leading out of a folder, use the FS of an [os.Root].
//
// A fault in a file is returned as an [*Error].
func Load(fsys fs.FS, dir, name string) (*Template, error) {
	return load(dir, name, func(name string) ([]byte, error) {
		f, err := fsys.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return io.ReadAll(io.LimitReader(f, MaxBytes+1))
	})
}

// Load reads the template in the bundle.
func (b Bundle) Load() (*Template, error) {
	return load("", b.Main, func(name string) ([]byte, error) {
		text, ok := b.Files[name]
		if !ok {
			return nil, fs.ErrNotExist
		}
		return text, nil
	})
}

// Bundle returns the files that were read. The caller must not change their bytes.
func (t *Template) Bundle() Bundle { return Bundle{t.bundle.Main, maps.Clone(t.bundle.Files)} }

// Name returns metadata.template_name, or else the file's name without its extension.
func (t *Template) Name() string {
	if name := t.main.root.get("metadata").get("template_name"); name.isScalar() {
		return name.text
	}
	return strings.TrimSuffix(path.Base(t.bundle.Main), path.Ext(t.bundle.Main))
}

// Substitutes reports whether the template has substitution_mappings. In an
// inventory, such a template realises abstract nodes and its nodes are not providers.
func (t *Template) Substitutes() bool { return t.mappings() != nil }

func (t *Template) mappings() *element { return t.topology.get("substitution_mappings") }

type dialect uint8

const (
	simple10 dialect = iota + 1
	simple11
	simple12
	simple13
	tosca20
)

var dialects = map[string]dialect{
	"tosca_simple_yaml_1_0": simple10, "tosca_simple_yaml_1_0_0": simple10,
	"tosca_simple_yaml_1_1": simple11,
	"tosca_simple_yaml_1_2": simple12,
	"tosca_simple_yaml_1_3": simple13,
	"tosca_2_0":             tosca20,
}

type file struct {
	label     string
	dialect   dialect
	root      *element
	imports   []imported
	types     [kinds]map[string]*definition
	declared  []*definition
	normative bool // whether the normative types are in scope
}

type imported struct {
	prefix string // with its colon
	file   *file
}

const simpleProfile = "org.oasis-open.simple:2.0"

//go:embed normative.yaml
var normativeText []byte

var normative *file

var loadNormative = sync.OnceFunc(func() {
	f := &file{label: "(normative types)", dialect: simple13}
	f.root = parseYAML(f, normativeText)
	f.declare()
	f.addShortNames()
	for _, d := range f.declared {
		d.derive(0)
	}
	normative = f
})

type loader struct {
	*Template
	dir    string
	read   func(name string) ([]byte, error)
	byPath map[string]*file
	bytes  int
}

func load(dir, name string, read func(string) ([]byte, error)) (*Template, error) {
	loadNormative()
	t := &Template{bundle: Bundle{Main: name, Files: map[string][]byte{}}}
	l := loader{Template: t, dir: dir, read: read, byPath: map[string]*file{}}
	fault := try(func() {
		t.main = l.file(name, Position{path.Join(dir, name), 1, 1})
		for _, f := range t.files {
			for _, d := range f.declared {
				d.derive(0)
			}
		}
		t.findTopology()
	})
	if fault != nil {
		return nil, fault
	}
	return t, nil
}

func (t *Template) findTopology() {
	root, right, wrong := t.main.root, "topology_template", "service_template"
	if t.main.dialect == tosca20 {
		right, wrong = wrong, right
	}
	if misplaced := root.get(wrong); misplaced != nil {
		misplaced.fail("in this version of TOSCA, write %s for %s", right, wrong)
	}
	t.topology = root.get(right)
	t.topology.allow(right, "description", "metadata", "inputs", "outputs", "node_templates", "relationship_templates",
		"groups", "policies", "substitution_mappings", "workflows")
	if nodes := root.get("node_templates"); nodes != nil {
		if t.topology != nil || t.main.dialect == tosca20 {
			nodes.fail("node_templates belongs under %s", right)
		}
		t.topology = root // as in the 2014 draft
	}
	if m := t.mappings(); m != nil {
		m.allow("substitution_mappings", "node_type", "substitution_filter", "properties", "attributes",
			"capabilities", "requirements", "interfaces", "description")
		t.main.need(nodeKind, m.need("node_type", "substitution_mappings"))
	}
}

func (l *loader) file(name string, from Position) *file {
	if f := l.byPath[name]; f != nil {
		return f
	}
	if len(l.files) == MaxFiles {
		from.failLimit("MaxFiles", MaxFiles, "files are imported")
	}
	text, err := l.read(name)
	if err != nil {
		if withPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = withPath.Err
		}
		from.fail("cannot read %s: %v", plain(name), err)
	}
	if l.bytes += len(text); l.bytes > MaxBytes {
		from.failLimit("MaxBytes", MaxBytes, "bytes in a template and its imports")
	}
	f := &file{label: path.Join(l.dir, name)}
	l.byPath[name], l.bundle.Files[name], l.files = f, text, append(l.files, f)

	f.root = parseYAML(f, text)
	version := f.root.get("tosca_definitions_version")
	if version == nil {
		Position{f.label, 1, 1}.fail("not a TOSCA file: it has no tosca_definitions_version")
	}
	if f.dialect = dialects[version.text]; f.dialect == 0 {
		version.fail("unknown version %s; write tosca_simple_yaml_1_0 to tosca_simple_yaml_1_3, or tosca_2_0", version)
	}
	f.root.allow("a TOSCA file", "tosca_definitions_version", "description", "metadata", "namespace", "profile",
		"tosca_default_namespace", "template_name", "template_author", "template_version", "dsl_definitions",
		"repositories", "imports", "functions", "artifact_types", "data_types", "capability_types", "interface_types",
		"relationship_types", "node_types", "group_types", "policy_types", "topology_template", "service_template",
		"node_templates", "inputs", "outputs", "groups")
	f.normative = f.dialect != tosca20
	f.declare()
	for _, entry := range f.root.get("imports").asList("imports") {
		f.imports = append(f.imports, l.importOf(entry, path.Dir(name)))
	}
	return f
}

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)

func (l *loader) importOf(entry *element, dir string) imported {
	if len(entry.fields) == 1 && entry.get("file", "url", "profile") == nil {
		entry = entry.fields[0].value // older files give each import a name
	}
	var result imported
	target := entry
	if entry.isMap() {
		if repository := entry.get("repository"); repository != nil {
			repository.fail("cannot import from the repository %s: nothing is fetched; copy the file beside the template", repository)
		}
		if prefix := entry.get("namespace_prefix", "namespace"); prefix != nil {
			result.prefix = prefix.asName("a namespace") + ":"
		}
		if profile := entry.get("profile"); profile != nil {
			if profile.text != simpleProfile {
				profile.fail("unknown profile %s; only %s is built in", profile, simpleProfile)
			}
			result.file = normative
			return result
		}
		if target = entry.get("file", "url"); target == nil {
			entry.fail("this import names no file")
		}
	}
	written := target.asName("an import")
	name := path.Join(dir, written)
	switch {
	case urlScheme.MatchString(written):
		target.fail("cannot import the URL %s: nothing is fetched; copy the file beside the template", target)
	case path.IsAbs(written) || !fs.ValidPath(name):
		target.fail("cannot import %s: it is outside the template's folder", target)
	}
	result.file = l.file(name, target.Position)
	return result
}
