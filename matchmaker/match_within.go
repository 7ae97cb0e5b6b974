package matchmaker

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/explain"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// MatchWithin is [View.Match] among the named resources, for a caller that has ruled out
// the others. It returns every match, and passes over a name that is not in the pool.
// It also returns the resources, named or not, that it found too costly to evaluate.
func (v *View) MatchWithin(ctx context.Context, now time.Time, request *classad.Ad, resources []string) (matches Matches, costly []SetAside, err error) {
	err = v.readers.Ask(ctx, v.state, now, func(p *placement.Planner) {
		matches.Best = make([]Candidate, 0, len(resources))
		matches.SetAside = p.MatchWithin(request, setOf(resources), func(m placement.Match) { matches.Best = append(matches.Best, candidateOf(m)) })
		matches.Count = len(matches.Best)
		costly = costlyOf(p.TakeBlames())
	})
	if err != nil {
		return Matches{}, nil, err
	}
	return matches, costly, nil
}

// A Rejection is one reason why a request does not match, and the resources that it holds for.
type Rejection struct {
	// Clause is the first part of a Requirements that is not true: the request's if any is,
	// or else the resource's. It is nil if the cause is a limit on evaluation.
	Clause *classad.Expr
	// Side is whose Requirements has the clause.
	Side Kind
	// Value is what the clause gives: false, undefined or error.
	Value classad.Value
	// Resources are in the order of their names.
	Resources []string
	// Summary says the above for people, and Evidence gives the values that the clause
	// read with the first of the resources. Their wording may change.
	Summary, Evidence string
}

// Mismatches says why a request does not match the named resources, the commonest reason
// first, in bounded work. Each that is in the pool and does not match is in one rejection.
func (v *View) Mismatches(ctx context.Context, now time.Time, request *classad.Ad, resources []string) ([]Rejection, error) {
	return ask(ctx, v, now, func(p *placement.Planner) []Rejection {
		names := setOf(resources)
		costly := p.MatchWithin(request, names, func(m placement.Match) { delete(names, m.Name) })
		var unmatched []*state.Resource
		for _, name := range slices.Sorted(maps.Keys(names)) {
			if r := v.state.Resource(name); r != nil {
				unmatched = append(unmatched, r)
			}
		}
		if costly != "" && len(unmatched) > 0 {
			all := convert(unmatched, func(r *state.Resource) string { return r.Name })
			return []Rejection{{Side: Request, Resources: all, Summary: "the request is set aside: " + costly}}
		}
		return convert(explain.Rejections(p, request, unmatched), func(r *explain.Rejection) Rejection {
			side := [...]Kind{pairing.Left: Request, pairing.Right: Resource}[r.Side]
			return Rejection{r.Clause, side, r.Value, r.Resources, r.Summary, r.Evidence}
		})
	})
}

func setOf(names []string) map[string]struct{} {
	set := make(map[string]struct{}, len(names))
	for _, name := range names {
		set[name] = struct{}{}
	}
	return set
}
