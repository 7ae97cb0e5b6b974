package tosca

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/compile"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

var (
	attrName  = classad.NewName("Name")
	attrMain  = classad.NewName("ToscaMain")
	attrFiles = classad.NewName("ToscaFiles")
)

func str(s string) *classad.Expr { return classad.Literal(classad.String(s)) }

// Ad returns a substituting template as a resource, to be advertised beside the
// providers. It matches nothing. ToscaFiles lists the bundle as {path, text} pairs,
// and ToscaMain is the template's own path.
func (t *Template) Ad() *classad.Ad {
	var files []*classad.Expr
	for _, name := range slices.Sorted(maps.Keys(t.model.Texts)) {
		files = append(files, classad.ListExpr(str(name), str(string(t.model.Texts[name]))))
	}
	return classad.New(classad.Attribute{Name: attrName, Expr: str(t.Name())}, classad.Attr("Requirements", classad.Bool(false)),
		classad.Attribute{Name: attrMain, Expr: str(t.model.MainKey)}, classad.Attribute{Name: attrFiles, Expr: classad.ListExpr(files...)})
}

// IsTemplateAd reports whether an ad is meant as one that [Template.Ad] returns.
func IsTemplateAd(ad *classad.Ad) bool { return ad.Lookup(attrMain) != nil }

// LoadAd reads the substituting template in an ad.
func LoadAd(ad *classad.Ad) (*Template, error) {
	value := func(e *classad.Expr) classad.Value {
		if e == nil {
			return classad.Undefined()
		}
		v, _ := compile.Constant(e)
		return v
	}
	main, _ := value(ad.Lookup(attrMain)).AsString()
	bundle := Bundle{main, map[string][]byte{}}
	files, _ := value(ad.Lookup(attrFiles)).AsList()
	for _, file := range files {
		pair, _ := file.AsList()
		if len(pair) != 2 || pair[0].Kind() != classad.KindString || pair[1].Kind() != classad.KindString {
			return nil, errors.New("each of ToscaFiles must be two strings, a path and a text")
		}
		path, _ := pair[0].AsString()
		text, _ := pair[1].AsString()
		bundle.Files[path] = []byte(text)
	}
	t, err := bundle.Load()
	if err != nil {
		return nil, err
	}
	if name, _ := value(ad.Lookup(attrName)).AsString(); !t.Substitutes() || name != t.Name() {
		return nil, fmt.Errorf("the ad of a template needs one with substitution_mappings, and its name %q as Name", t.Name())
	}
	// One that is past a limit by itself would fail every topology with a node of its type.
	if fault := model.Try(func() { compile.Compile(t.model, compile.Options{}) }); fault != nil && fault.Fatal {
		return nil, errorFrom(fault)
	}
	return t, nil
}
