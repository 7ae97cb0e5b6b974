package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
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
func (p *Pool) Match(now time.Time, request *classad.Ad, limit int) Matches {
	p.left.SetClock(now.Unix())
	q := index.NewRequest(request)
	var m Matches
	if limit > 0 {
		for c := range p.left.Matches(&q) {
			if m.Best = append(m.Best, p.candidate(&q, c)); len(m.Best) == limit {
				break
			}
		}
	}
	if m.Count = p.left.Count(&q); q.Costly != "" {
		return Matches{SetAside: q.Costly}
	}
	return m
}

func (p *Pool) candidate(q *index.Request, c index.Candidate) Candidate {
	free := p.byRow[c.Row].free() && p.left.Fits(q, c)
	return Candidate{c.Name, c.Keys[index.PreRank], c.Keys[index.RequestRank], c.Keys[index.ResourceRank], c.Keys[index.PostRank], free}
}

// Costly returns the resources that dry runs have found too costly to evaluate.
// They match nothing, and the next negotiation records them as set aside.
func (p *Pool) Costly() []SetAside {
	p.gatherBlames()
	return convert(p.blames, func(b index.Blame) SetAside { return SetAside{ID{Resource, b.Name}, b.Reason} })
}
