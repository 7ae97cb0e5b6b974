package backend

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
)

// Lint returns the likely mistakes in each ad of some files, checked against the pool's
// resources or requests. If a file cannot be read, it returns those found so far, and the error.
func (l *Local) Lint(ctx context.Context, files []string) ([]Mistake, error) {
	if err := l.OpenWithRequests(); err != nil {
		return nil, err
	}
	l.Loader.LocateAttributes = true
	var mistakes []Mistake
	for _, file := range files {
		err := l.Loader.Each([]string{file}, func(ad input.Ad) error {
			findings, err := l.pool.View().Lint(ctx, l.Now, l.kindOf(ad.Ad), ad.Ad)
			mistakes = append(mistakes, locate(ad, findings)...)
			return err
		})
		if err != nil {
			return mistakes, err
		}
	}
	return mistakes, nil
}

// A Mistake is a finding at its place in a file.
type Mistake struct {
	adfile.Position
	matchmaker.Finding
}

// kindOf takes an ad to be of the kind that the pool lacks. If the pool is empty, its MyType decides.
func (l *Local) kindOf(ad *classad.Ad) matchmaker.Kind {
	myType, _ := ad.Value("MyType").AsString()
	if len(l.requests) > 0 || len(l.resources) == 0 && strings.EqualFold(myType, "Machine") {
		return matchmaker.Resource
	}
	return matchmaker.Request
}

// locate returns an ad's findings in the order of its file.
func locate(ad input.Ad, findings []matchmaker.Finding) []Mistake {
	var mistakes []Mistake
	for _, f := range findings {
		mistakes = append(mistakes, Mistake{ad.PositionOf(classad.NewName(f.Attribute)), f})
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)) })
	return mistakes
}
