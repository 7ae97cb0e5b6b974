package tosca

import (
	"regexp"
	"strings"
)

// A kind is a sort of type. Each has names of its own.
type kind uint8

const (
	dataKind kind = iota
	capabilityKind
	relationshipKind
	nodeKind
	policyKind
	kinds
)

func (k kind) String() string {
	return [...]string{"data", "capability", "relationship", "node", "policy"}[k]
}

// The types that the compiler knows by name.
const (
	containerType   = "tosca.capabilities.Container"
	computeType     = "tosca.capabilities.Compute"
	hostedOnType    = "tosca.relationships.HostedOn"
	blockType       = "tosca.nodes.Storage.BlockStorage"
	applicationType = "tosca.nodes.Container.Application"
	placementType   = "symmatch.policies.Placement"
)

// declare notes the file's types. They are read once every import is known.
func (f *file) declare() {
	for k := range kinds {
		section := k.String() + "_types"
		f.types[k] = map[string]*definition{}
		for _, entry := range f.root.get(section).asMap(section) {
			d := &definition{kind: k, name: entry.key.asName("a type"), at: entry.key, body: entry.value}
			f.types[k][d.name] = d
			f.declared = append(f.declared, d)
		}
	}
}

var leadingSegments = regexp.MustCompile(`^tosca\.([a-z]+\.)+`)

// addShortNames gives each normative type its other spellings.
func (f *file) addShortNames() {
	for _, d := range f.declared {
		spellings := []string{d.name}
		if rest, ok := strings.CutPrefix(d.name, "tosca.nodes.Storage."); ok {
			spellings = append(spellings, "tosca.nodes."+rest) // as before 1.2
		}
		for _, full := range spellings {
			short := leadingSegments.ReplaceAllString(full, "")
			for _, name := range []string{full, short, "tosca:" + short} {
				f.types[d.kind][name] = d
			}
		}
	}
}

// lookup returns the type that a name means in this file, or nil.
func (f *file) lookup(k kind, name string) *definition {
	if d := f.types[k][name]; d != nil {
		return d
	}
	var builtIn *definition // which a user's type hides
	type visit struct {
		file *file
		name string
	}
	seen := map[visit]bool{}
	var search func(in *file, name string) *definition
	search = func(in *file, name string) *definition {
		if seen[visit{in, name}] {
			return nil
		}
		seen[visit{in, name}] = true
		if builtIn == nil && (in == normative || in.normative || name == placementType) && normative != nil {
			builtIn = normative.types[k][name]
		}
		if d := in.types[k][name]; d != nil && in != normative {
			return d
		}
		for _, i := range in.imports {
			if rest, ok := strings.CutPrefix(name, i.prefix); ok {
				if d := search(i.file, rest); d != nil {
					return d
				}
			}
		}
		return nil
	}
	if d := search(f, name); d != nil {
		return d
	}
	if builtIn != nil && builtIn.name == containerType && f.dialect <= simple11 {
		return normative.types[k][computeType]
	}
	if builtIn == nil && k == dataKind {
		return primitives[name]
	}
	return builtIn
}

// need is lookup for a name that must be a type.
func (f *file) need(k kind, name *element) *definition {
	d := f.lookup(k, name.asName("a "+k.String()+" type"))
	if d == nil {
		name.fail("unknown %s type %s; define it under %s_types or import it", k, name, k)
	}
	return d
}

// A typeList is a list such as valid_source_types. A nil one allows everything.
type typeList struct {
	at    *element
	names []string
}

// readTypeList accepts types that the file does not define, since a provider may
// name consumers that only another file knows.
func readTypeList(k kind, list *element) *typeList {
	if list == nil {
		return nil
	}
	result := &typeList{at: list}
	for _, item := range list.asList("a list of types") {
		name := item.asName("a type")
		if d := list.file.lookup(k, name); d != nil {
			name = d.name
		}
		result.names = append(result.names, name)
	}
	return result
}

func (l *typeList) allows(d *definition) bool {
	if l == nil {
		return true
	}
	for _, name := range l.names {
		if d.is(name) {
			return true
		}
	}
	return false
}

// known returns the types of one kind that the template and its imports define,
// and then the normative ones.
func (t *Template) known(k kind) []*definition {
	var all []*definition
	for _, f := range append(t.files[:len(t.files):len(t.files)], normative) {
		for _, d := range f.declared {
			if d.kind == k {
				all = append(all, d)
			}
		}
	}
	return all
}
