package placement

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Match is a resource that matches. Free says that it is open to claims, and that the request fits.
type Match struct {
	index.Candidate
	Free bool
}

// Matches are the resources that match a request, unless Costly says why it was given up.
type Matches struct {
	Count  int
	Best   []Match
	Costly string
	// ReadsStanding says that the answer depends on the submitter's standing.
	ReadsStanding bool
}

// Match counts the resources that match a request, free or not, and returns up to limit of them.
func (p *Planner) Match(request *classad.Ad, limit int) Matches {
	return p.match(p.RemainingNow(), request, limit)
}

// MatchUnclaimed is [Planner.Match] for the resources as if they had no claims, at the tick.
func (p *Planner) MatchUnclaimed(request *classad.Ad, limit int) Matches {
	return p.match(p.Unclaimed(), request, limit)
}

func (p *Planner) match(x *index.Searcher, request *classad.Ad, limit int) Matches {
	q := index.NewRequest(request)
	m := matches(x, &q, limit)
	if q.ReadWatched {
		q = index.NewRequest(p.WithStanding(request))
		m = matches(x, &q, limit)
		m.ReadsStanding = true
	}
	return m
}

func matches(x *index.Searcher, q *index.Request, limit int) Matches {
	var m Matches
	if limit > 0 {
		for c := range x.Matches(q) {
			m.Best = append(m.Best, Match{c, x.Free(c.Row) && x.Fits(q, c)})
			if len(m.Best) == limit {
				break
			}
		}
	}
	m.Count = x.Count(q)
	if q.Costly != "" {
		return Matches{Costly: q.Costly}
	}
	return m
}

// MatchAll is [Planner.Match] for many requests. It also returns the resources that it found too costly.
//
// Each half of the resources has a searcher and a goroutine. More parts would each have
// to class every request again, and a number that followed the cores could change an answer.
func MatchAll(ctx context.Context, snapshot *state.State, now time.Time, requests []*classad.Ad, limit int) ([]Matches, []index.Blame) {
	resources := slices.DeleteFunc(slices.Collect(snapshot.AllResources()), func(r *state.Resource) bool { return r.SetAside != "" })
	var found [2][]Matches
	var blames [2][]index.Blame
	search := func(half int, resources []*state.Resource) {
		var table index.Table
		for row, r := range resources {
			table.Set(index.Row(row), snapshot.Table.At(r.Row))
		}
		p, x := &Planner{State: snapshot, Now: now}, newSearcher(snapshot.Policy, false)
		x.Follow(&table)
		x.SetClock(now.Unix())
		x.BeginQuestion(ctx)
		found[half] = make([]Matches, len(requests))
		for i := 0; i < len(requests) && ctx.Err() == nil; i++ {
			found[half][i] = p.match(x, requests[i], limit)
		}
		blames[half] = x.TakeBlames()
	}
	var other sync.WaitGroup
	other.Go(func() { search(1, resources[len(resources)/2:]) })
	search(0, resources[:len(resources)/2])
	other.Wait()
	for i, second := range found[1] {
		found[0][i] = join(found[0][i], second, limit)
	}
	return found[0], slices.Concat(blames[:]...)
}

func join(a, b Matches, limit int) Matches {
	if costly := cmp.Or(a.Costly, b.Costly); costly != "" {
		return Matches{Costly: costly}
	}
	best := slices.Concat(a.Best, b.Best)
	slices.SortFunc(best, func(a, b Match) int { return a.Compare(b.Candidate) })
	return Matches{Count: a.Count + b.Count, Best: best[:min(max(limit, 0), len(best))], ReadsStanding: a.ReadsStanding || b.ReadsStanding}
}

// CountFree counts, up to a limit, the free resources that match a request and have room for it.
func (p *Planner) CountFree(request *classad.Ad, limit int) (count int) {
	q := index.NewRequest(p.WithStanding(request))
	for range p.RemainingNow().Offers(&q) {
		count++
		if count == limit {
			break
		}
	}
	return count
}
