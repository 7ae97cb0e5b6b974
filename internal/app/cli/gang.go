package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
)

// gang reads either a TOSCA template, or ads that form a gang.
func (f *toscaFlags) gang(file string) (*backend.Gang, error) {
	text, name, err := f.read(file)
	if err != nil {
		return nil, err
	}
	if !isTosca(name, text) {
		return f.gangOfAds(name, text)
	}
	template, err := f.template(file, name, text)
	if err != nil {
		return nil, err
	}
	inputs, err := f.inputValues()
	return &backend.Gang{Template: template, Inputs: inputs, Strict: f.files.Strict}, err
}

func (f *toscaFlags) gangOfAds(name string, text []byte) (*backend.Gang, error) {
	if len(*f.inputs) > 0 {
		return nil, usageError(f.cmd, fmt.Errorf("--input applies to a TOSCA template, and %s is not one", name))
	}
	r, err := f.files.NewReader(bytes.NewReader(text), name)
	if err != nil {
		return nil, err
	}
	g := &backend.Gang{}
	for entry, err := range r.All() {
		if err != nil {
			return nil, err
		}
		g.Ads = append(g.Ads, entry)
	}
	if len(g.Ads) == 0 {
		return nil, &classad.SyntaxError{File: name, Line: 1, Column: 1, Err: errors.New("there are no ads to resolve")}
	}
	return g, nil
}
