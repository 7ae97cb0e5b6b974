package matchmaker

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
)

// A Candidate is a resource that matches, with the keys that place it among the others.
type Candidate struct {
	Resource                                     string
	PreRank, RequestRank, ResourceRank, PostRank float64
	// Free says that it is open to claims, and that the request fits in what is left.
	Free bool
}

// Matches are the resources that match a request.
type Matches struct {
	Count int
	// Best holds the first of them, in order.
	Best []Candidate
	// SetAside, unless empty, says why the request is too costly to be matched.
	SetAside string
}

// Match returns how many resources match a request, free or not, and up to limit
// of them. The request need not be in the pool, and nothing is reserved for it.
// Expressions see now itself, not its tick.
func (v *View) Match(ctx context.Context, now time.Time, request *classad.Ad, limit int) (Matches, error) {
	return ask(ctx, v, now, func(p *placement.Planner) Matches { return matchesOf(p.Match(request, limit)) })
}

// MatchAll is [View.Match] for many requests, on two cores. It also returns the resources
// that it found too costly to evaluate, and so left out. It starts from nothing that
// earlier questions have learnt, so for a few requests Match is quicker.
func (v *View) MatchAll(ctx context.Context, now time.Time, requests []*classad.Ad, limit int) (matches []Matches, costly []SetAside, err error) {
	found, blames := placement.MatchAll(ctx, v.state, now, requests, limit)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	return convert(found, matchesOf), costlyOf(blames), nil
}

// costlyOf returns each resource that a question found too costly once, in the order of their names.
func costlyOf(blames []index.Blame) []SetAside {
	slices.SortStableFunc(blames, func(a, b index.Blame) int { return strings.Compare(a.Name, b.Name) })
	blames = slices.CompactFunc(blames, func(a, b index.Blame) bool { return a.Name == b.Name })
	return convert(blames, func(b index.Blame) SetAside { return SetAside{ID{Resource, b.Name}, b.Reason} })
}

func matchesOf(m placement.Matches) Matches {
	return Matches{m.Count, convert(m.Best, candidateOf), m.Costly}
}

func candidateOf(c placement.Match) Candidate {
	return Candidate{c.Name, c.Keys[index.PreRank], c.Keys[index.RequestRank], c.Keys[index.ResourceRank], c.Keys[index.PostRank], c.Free}
}
