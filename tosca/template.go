package tosca

import (
	"maps"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/compile"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A Template is a TOSCA file with its imports: a service to resolve, an
// inventory of providers, or a template that substitutes for abstract nodes.
// It is immutable, and safe to share between goroutines.
type Template struct{ model *model.Template }

// Bundle returns the files that were read. The caller must not change their bytes.
func (t *Template) Bundle() Bundle { return Bundle{t.model.MainKey, maps.Clone(t.model.Texts)} }

// Name returns metadata.template_name, or else the file's name without its extension.
func (t *Template) Name() string { return t.model.Name() }

// Substitutes reports whether the template has substitution_mappings. In an
// inventory, such a template realises abstract nodes and its nodes are not providers.
func (t *Template) Substitutes() bool { return t.model.Substitutes() }

// OtherDefinitions returns the substituting templates that the TOSCA.meta of its CSAR
// lists. [Template.Compile] tries them without being asked.
func (t *Template) OtherDefinitions() []*Template {
	var all []*Template
	for _, other := range t.model.Others {
		all = append(all, &Template{other})
	}
	return all
}

// Warnings returns the faults that were found in reading the files, and that matter only
// if matching reads what they are in. Those of Providers and Compile include them.
func (t *Template) Warnings() []*Error { return warningsFrom(t.model.Warnings.All()) }

// Providers returns a resource ad for each node of an inventory, named as the
// node is, and any warnings. The nodes' own requirements are not resolved.
func (t *Template) Providers() (ads []*classad.Ad, warnings []*Error, err error) {
	var faults []*model.Error
	err = try(func() { ads, faults = compile.Providers(t.model) })
	return ads, warningsFrom(faults), err
}

// Options are what a template is compiled with.
type Options struct {
	// Name is the gang's. By default it is the template's.
	Name string
	// Inputs holds the text of each input that is given. It is taken as it is
	// for a string, and read as YAML for any other type.
	Inputs map[string]string
	// Substitutes are the templates that may realise abstract nodes.
	Substitutes []*Template
}

// Compile turns the template into a gang. A fault is returned as an [*Error].
func (t *Template) Compile(options Options) (topology *Topology, err error) {
	given := compile.Options{Name: options.Name, Inputs: options.Inputs}
	for _, s := range options.Substitutes {
		given.Substitutes = append(given.Substitutes, s.model)
	}
	err = try(func() { topology = topologyFrom(compile.Compile(t.model, given)) })
	return topology, err
}
