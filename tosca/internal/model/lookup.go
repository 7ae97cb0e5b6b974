package model

import (
	"cmp"
	"regexp"
	"strings"
)

// A Kind is a sort of type. Each has names of its own.
type Kind uint8

// The kinds, and their number.
const (
	DataKind Kind = iota
	CapabilityKind
	RelationshipKind
	NodeKind
	PolicyKind
	kinds
)

func (k Kind) String() string {
	return [...]string{"data", "capability", "relationship", "node", "policy"}[k]
}

// The types that the compiler knows by name.
const (
	containerType   = "tosca.capabilities.Container"
	computeType     = "tosca.capabilities.Compute"
	FeatureType     = "tosca.capabilities.Node"
	HostedOnType    = "tosca.relationships.HostedOn"
	BlockType       = "tosca.nodes.Storage.BlockStorage"
	ApplicationType = "tosca.nodes.Container.Application"
	PlacementType   = "symmatch.policies.Placement"
)

// declare notes the file's types. They are read once every import is known.
func (f *File) declare() {
	for k := range kinds {
		section := k.String() + "_types"
		f.Types[k] = map[string]*Definition{}
		for _, entry := range f.Root.Get(section).AllFields(section) {
			d := &Definition{Kind: k, Name: entry.Key.AsName("a type"), at: entry.Key, Body: entry.Value}
			d.fault = f.Root.Get(section).repeated[d.Name]
			f.Types[k][d.Name] = d
			f.declared = append(f.declared, d)
		}
	}
}

var leadingSegments = regexp.MustCompile(`^tosca\.([a-z]+\.)+`)

// addShortNames gives each normative type its other spellings.
func (f *File) addShortNames() {
	for _, d := range f.declared {
		spellings := []string{d.Name}
		if rest, ok := strings.CutPrefix(d.Name, "tosca.nodes.Storage."); ok {
			spellings = append(spellings, "tosca.nodes."+rest) // as before 1.2
		}
		for _, full := range spellings {
			short := leadingSegments.ReplaceAllString(full, "")
			for _, name := range []string{full, short, "tosca:" + short} {
				f.Types[d.Kind][name] = d
			}
		}
	}
}

// Lookup returns the type that a name means in this file, or nil.
func (f *File) Lookup(k Kind, name string) *Definition {
	if d := f.Types[k][name]; d != nil {
		return d
	}
	var builtIn *Definition // which a user's type hides
	type visit struct {
		file *File
		name string
	}
	seen := map[visit]bool{}
	var search func(in *File, name string) *Definition
	search = func(in *File, name string) *Definition {
		if seen[visit{in, name}] {
			return nil
		}
		seen[visit{in, name}] = true
		if builtIn == nil && (in == Normative || in.normative || name == PlacementType) {
			builtIn = cmp.Or(Normative.Types[k][name], nonNormative.Types[k][name])
		}
		if d := in.Types[k][name]; d != nil && in != Normative {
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
	if builtIn != nil && builtIn.Name == containerType && f.Dialect <= Simple11 {
		return Normative.Types[k][computeType]
	}
	if builtIn == nil && k == DataKind {
		return primitives[name]
	}
	return builtIn
}

// Need is lookup for a name that must be a type.
func (f *File) Need(k Kind, name *Element) *Definition {
	d := f.Lookup(k, name.AsName("a "+k.String()+" type"))
	if d == nil {
		name.Fail("unknown %s type %s; define it under %s_types or import it", k, name, k)
	}
	return d.Sound()
}

// Wanted is Need for a type that a requirement definition asks of its target. If the name has the
// prefix of an import that lacks it, the type is one that only a provider can bring.
func (f *File) Wanted(k Kind, name *Element) *Definition {
	if f.Lookup(k, name.AsName("a "+k.String()+" type")) == nil {
		for _, i := range f.imports {
			if rest, ok := strings.CutPrefix(name.Text, i.prefix); ok && i.prefix != "" {
				return &Definition{Kind: k, Name: rest, Ancestry: []string{rest}}
			}
		}
	}
	return f.Need(k, name)
}

// A TypeList is a list such as valid_source_types. A nil one allows everything.
type TypeList struct {
	At    *Element
	Names []string
}

// readTypeList accepts types that the file does not define, since a provider may
// name consumers that only another file knows.
func readTypeList(k Kind, list *Element) *TypeList {
	if list == nil {
		return nil
	}
	result := &TypeList{At: list}
	for _, item := range list.AsList("a list of types") {
		name := item.AsName("a type")
		if d := list.Source.Lookup(k, name); d != nil {
			name = d.Name
		}
		result.Names = append(result.Names, name)
	}
	return result
}

// Allows reports whether a type is, or derives from, one in the list.
func (l *TypeList) Allows(d *Definition) bool {
	if l == nil {
		return true
	}
	for _, name := range l.Names {
		if d.Is(name) {
			return true
		}
	}
	return false
}

// Known returns the sound types of one kind that the template and its imports define,
// and then the normative ones.
func (t *Template) Known(k Kind) []*Definition {
	var all []*Definition
	for _, f := range append(t.files[:len(t.files):len(t.files)], Normative) {
		for _, d := range f.declared {
			if d.Kind == k && d.fault == nil {
				all = append(all, d)
			}
		}
	}
	return all
}
