package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

// A loadedGang is a gang from a file of either kind.
type loadedGang struct {
	*matchmaker.Gang
	ads       []*classad.Ad
	positions []adfile.Position // of the ads, unless they were compiled
	report    func(matchmaker.Resolution) *answer.Report
}

// load reads either a TOSCA template, or ads that form a gang.
func (f *toscaFlags) load(file string) (template *tosca.Template, g *loadedGang, err error) {
	text, name, err := f.read(file)
	switch {
	case err != nil:
	case isTosca(name, text):
		template, err = f.template(file, name, text)
	case len(*f.inputs) > 0:
		err = usageError(f.cmd, fmt.Errorf("--input applies to a TOSCA template, and %s is not one", name))
	default:
		g, err = f.gangOfAds(name, text)
	}
	return template, g, err
}

// gang is load, with a template compiled.
func (f *toscaFlags) gang(file string, substitutes []*tosca.Template) (*loadedGang, error) {
	template, g, err := f.load(file)
	if template == nil {
		return g, err
	}
	inputs, err := f.inputValues()
	if err != nil {
		return nil, err
	}
	topology, err := template.Compile(tosca.Options{Inputs: inputs, Substitutes: substitutes})
	if err != nil {
		return nil, err
	}
	f.warn(topology.Warnings)
	g = &loadedGang{ads: topology.Ads(), report: topology.Report}
	g.Gang, err = matchmaker.NewGang(g.ads...)
	return g, err
}

func (f *toscaFlags) gangOfAds(name string, text []byte) (*loadedGang, error) {
	r := adfile.NewReader(bytes.NewReader(text), name)
	var err error
	if r.Format, err = adfile.ParseFormat(*f.files.format); err != nil {
		return nil, err
	}
	g := &loadedGang{}
	places := map[string]answer.Place{}
	for entry, err := range r.All() {
		if err != nil {
			return nil, err
		}
		g.ads, g.positions = append(g.ads, entry.Ad), append(g.positions, entry.Position)
		member := matchmaker.NameOf(entry.Ad)
		if member == "" {
			member = fmt.Sprint("#", len(g.ads))
		}
		places[member] = answer.Place{File: name, Line: entry.Line}
	}
	if len(g.ads) == 0 {
		return nil, &classad.SyntaxError{File: name, Line: 1, Column: 1, Err: errors.New("there are no ads to resolve")}
	}
	g.Gang, err = matchmaker.NewGang(g.ads...)
	if fault, ok := errors.AsType[*matchmaker.GangError](err); ok {
		at := g.positions[fault.Ad]
		return nil, &classad.SyntaxError{File: name, Line: at.Line, Column: at.Column, Err: fault}
	}
	g.report = func(r matchmaker.Resolution) *answer.Report { return answer.OfGang(g.Gang, r, places) }
	return g, err
}
