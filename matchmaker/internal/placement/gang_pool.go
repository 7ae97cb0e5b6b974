package placement

import (
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// gangPool returns the planner's state as a gang's search needs it.
func (p *Planner) gangPool(x *index.Searcher, s claimPeriod) gang.Pool {
	return gang.Pool{
		Index: x, Now: x.Clock(), PreRank: p.State.Policy.PreRank, PostRank: p.State.Policy.PostRank,
		Accounts: gangAccounts{p, s, map[string][]classad.Attribute{}},
		Rows: func(yield func(index.Row) bool) {
			for r := range p.State.Resources("") {
				if r.SetAside == "" && !yield(r.Row) {
					return
				}
			}
		},
		// A gang leaves alone a resource that is reserved for another, however much of it is spare.
		Available: func(row index.Row) bool {
			name := p.State.ResourceAt(row).Name
			return p.available(row) && p.during(s, name) == nil && p.windowDuring(s, name) == nil
		},
		Proceed: func(steps int) bool { return !p.Cancelled() && (p.Proceed == nil || p.Proceed(steps)) },
	}
}

// gangAccounts lets a search count its tentative claims against ceilings, quotas and limits.
type gangAccounts struct {
	planner     *Planner
	claimPeriod claimPeriod
	standings   map[string][]classad.Attribute // by submitter
}

func (a gangAccounts) Submitter(request *classad.Ad) string {
	return a.planner.State.Policy.SubmitterOf(request)
}

func (a gangAccounts) WithStanding(request *classad.Ad) *classad.Ad {
	name := a.Submitter(request)
	if a.standings[name] == nil {
		a.standings[name] = submitterStanding(a.planner.State, a.planner.Now, name)
	}
	return request.With(a.standings[name]...)
}

func (a gangAccounts) Cost(c *pairing.Context, row index.Row, taken capacity.Share) share.Cost {
	return a.planner.cost(c, a.Submitter(c.Ad(pairing.Left)), a.planner.State.ResourceAt(row), taken)
}

func (a gangAccounts) Forbids(c share.Cost) string {
	reason := a.planner.blockerOf(c)
	if reason.Kind == 0 {
		if v := a.planner.delayedByCost(a.claimPeriod, c); v != nil {
			reason = delayReason(v)
		}
	}
	return reason.String()
}

func (a gangAccounts) Book(c share.Cost, sign float64) { a.planner.books.Book(c, sign) }
