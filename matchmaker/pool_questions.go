package matchmaker

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
)

// A pool answers the questions of a view too, for a program that has one goroutine.

// current is a view that follows the pool. It will do for lists, which need no snapshot.
func (p *Pool) current() *View { return &View{state: &p.state.State} }

// Entry is [View.Entry].
func (p *Pool) Entry(id ID) (Entry, bool) { return p.current().Entry(id) }

// Remaining is [View.Remaining].
func (p *Pool) Remaining(resource string) *classad.Ad { return p.current().Remaining(resource) }

// EntryCount is [View.EntryCount].
func (p *Pool) EntryCount(kind Kind) int { return p.current().EntryCount(kind) }

// Entries is [View.Entries]. The pool must not be changed meanwhile.
func (p *Pool) Entries(kind Kind, after string) iter.Seq[Entry] {
	return p.current().Entries(kind, after)
}

// PassedOver is [View.PassedOver].
func (p *Pool) PassedOver() (resources, requests int) { return p.current().PassedOver() }

// Claim is [View.Claim].
func (p *Pool) Claim(id ClaimID) (Claim, bool) { return p.current().Claim(id) }

// ClaimCount is [View.ClaimCount].
func (p *Pool) ClaimCount() int { return p.current().ClaimCount() }

// Claims is [View.Claims]. The pool must not be changed meanwhile.
func (p *Pool) Claims(after ClaimID) iter.Seq[Claim] { return p.current().Claims(after) }

// Progress is [View.Progress].
func (p *Pool) Progress(request string) (Progress, bool) { return p.current().Progress(request) }

// ClaimsOf is [View.ClaimsOf].
func (p *Pool) ClaimsOf(id ID) []Claim { return p.current().ClaimsOf(id) }

// Intent is [View.Intent].
func (p *Pool) Intent(name string) (Intent, IntentStatus, bool) { return p.current().Intent(name) }

// Intents is [View.Intents]. The pool must not be changed meanwhile.
func (p *Pool) Intents(after string) iter.Seq[Intent] { return p.current().Intents(after) }

// IntentCount is [View.IntentCount].
func (p *Pool) IntentCount(state IntentState) int { return p.current().IntentCount(state) }

// Shares is [View.Shares].
func (p *Pool) Shares(now time.Time) Shares { return p.current().Shares(now) }

// Snapshot is [View.Snapshot].
func (p *Pool) Snapshot() []Change { return p.current().Snapshot() }

// Why is [View.Why].
func (p *Pool) Why(now time.Time, request string) (Reason, error) {
	return p.View().Why(context.Background(), now, request)
}

// Explain is [View.Explain].
func (p *Pool) Explain(now time.Time, q Question) (Explanation, error) {
	e, err := p.View().Explain(context.Background(), now, q)
	p.noteCostly(e.Costly)
	return e, err
}

// Review is [View.Review].
func (p *Pool) Review(now time.Time, name string) (Resolution, error) {
	r, err := p.View().Review(context.Background(), now, name)
	p.noteCostly(r.Costly)
	return r, err
}

// The only error of the questions below is that of their context, which never ends.

// Lint is [View.Lint].
func (p *Pool) Lint(now time.Time, kind Kind, ad *classad.Ad) []Finding {
	findings, _ := p.View().Lint(context.Background(), now, kind, ad)
	return findings
}

// Resolve is [View.Resolve].
func (p *Pool) Resolve(now time.Time, g *Gang, search Search) Resolution {
	r, _ := p.View().Resolve(context.Background(), now, g, search)
	p.noteCostly(r.Costly)
	return r
}

// Match is [View.Match].
func (p *Pool) Match(now time.Time, request *classad.Ad, limit int) Matches {
	m, _ := ask(context.Background(), p.View(), now, func(planner *placement.Planner) placement.Matches {
		found := planner.Match(request, limit)
		p.noteCostly(costlyOf(planner.TakeBlames()))
		return found
	})
	return matchesOf(m)
}

type costlyResource struct {
	ad     *classad.Ad
	reason string
}

func (p *Pool) noteCostly(found []SetAside) {
	for _, s := range found {
		p.costly[s.ID.Name] = costlyResource{p.state.Resource(s.ID.Name).Ad, s.Reason}
	}
}

// Costly returns the resources that [Pool.Match], [Pool.Explain], [Pool.Resolve] and [Pool.Review]
// have found too costly to evaluate, and so left out of their answers. Only a negotiation sets one aside.
func (p *Pool) Costly() []SetAside {
	maps.DeleteFunc(p.costly, func(name string, found costlyResource) bool {
		r := p.state.Resource(name)
		return r == nil || r.Ad != found.ad || r.SetAside != ""
	})
	return convert(slices.Sorted(maps.Keys(p.costly)), func(name string) SetAside { return SetAside{ID{Resource, name}, p.costly[name].reason} })
}
