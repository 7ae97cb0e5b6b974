package backend

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// People know a job by its ClusterId.ProcId, but one from a real queue is named by its GlobalJobId.
var jobID = regexp.MustCompile(`^(0|[1-9]\d{0,17})\.(0|[1-9]\d{0,17})$`)

// hasJobID returns the condition that an ad has a name as its id, or nil if the name is no id.
func hasJobID(name string) *classad.Expr {
	if !jobID.MatchString(name) {
		return nil
	}
	e, _ := classad.ParseExpr(jobID.ReplaceAllString(name, `ClusterId =?= $1 && ProcId =?= $2 || Name =?= "$0"`)) // the pattern allows only what parses
	return e
}

// NameAmong returns the name of the one request whose job id a name is. Any other name is returned as it is.
func NameAmong(requests []input.Ad, name string) (string, error) {
	condition := hasJobID(name)
	if condition == nil {
		return name, nil
	}
	var names []string
	for _, r := range requests {
		if (scope.Pair{Left: r.Ad}).Eval(scope.Left, condition).IsTrue() {
			names = append(names, r.Name)
		}
	}
	return onlyName(name, names)
}

// NameIn is [NameAmong] for the requests of a pool.
func NameIn(ctx context.Context, pool Pool, name string) (string, error) {
	condition := hasJobID(name)
	if condition == nil {
		return name, nil
	}
	jobs, err := pool.Query(ctx, Query{Query: matchmaker.Query{Kind: matchmaker.Request, Constraint: condition}, Now: time.Now()})
	if err != nil {
		return "", err
	}
	var names []string
	for _, job := range jobs.Rows {
		names = append(names, job.Name)
	}
	return onlyName(name, names)
}

func onlyName(id string, names []string) (string, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case len(names) == 0 || slices.Contains(names, id):
		return id, nil
	case len(names) == 1:
		return names[0], nil
	}
	const mostListed = 20
	var listed []string
	for _, name := range names[:min(len(names), mostListed)] {
		listed = append(listed, fmt.Sprintf("%q", name))
	}
	return "", fmt.Errorf("%d requests have the id %s; give the full name of one:\n  %s", len(names), id, strings.Join(listed, "\n  "))
}
