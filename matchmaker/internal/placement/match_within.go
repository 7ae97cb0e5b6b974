package placement

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// MatchWithin calls found for each of the named resources that matches a request, best first.
// If the request is too costly it finds none, and says why.
func (p *Planner) MatchWithin(request *classad.Ad, names map[string]struct{}, found func(Match)) (costly string) {
	x, q := p.RemainingNow(), index.NewRequest(request)
	ranked := x.Ranked(&q)
	if q.ReadWatched {
		q = index.NewRequest(p.WithStanding(request))
		ranked = x.Ranked(&q)
	}
	for c, free := range ranked {
		if _, named := names[c.Name]; named {
			found(Match{c, free})
		}
	}
	return q.Costly
}
