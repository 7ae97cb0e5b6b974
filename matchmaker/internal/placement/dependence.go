package placement

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Dependence is what a failed search depended on. Until one of these things
// changes, the same search would fail again.
type Dependence struct {
	// A resource that has changed can help only if it is free, and matches and fits one of the Ads, unless AnyResource is set.
	Ads         []*classad.Ad
	AnyResource bool
	// Unrecorded are ads that name attributes of the resources, such as a domain's, which no searcher may have read.
	Unrecorded []*classad.Ad
	// Blockers are the ceilings, quotas and limits that refused a claim.
	Blockers []share.BlockerKey
	// Clock and Standing say that an expression read those.
	Clock, Standing bool
	// Room says that it may preempt or drain, and so depends on the claims of others.
	Room      bool
	Submitter string
	// Reservation says that it could use one, and has none.
	Reservation bool
}

// DependenceOf returns that of a request for which a claim has just been sought, and with madeRoom a hold too.
func (p *Planner) DependenceOf(q *Query, madeRoom bool) Dependence {
	d := Dependence{Blockers: p.TakeBlockers(), Standing: q.ReadsStanding, Room: madeRoom, Submitter: q.Submitter, Clock: p.Remaining().DependsOnClock(&q.remaining)}
	d.Clock = d.Clock || p.delayReadClock && len(p.State.Reservations) > 0
	if madeRoom {
		d.Clock = d.Clock || p.Unclaimed().DependsOnClock(&q.unclaimed)
	}
	if ad := p.domainsAd(q.Request); ad != nil {
		d.Unrecorded = []*classad.Ad{ad}
	}
	if !q.forbiddenEverywhere {
		d.Ads = []*classad.Ad{q.remaining.Ad()}
	}
	return d
}

// GangDependence returns that of a search for a gang that left something unbound.
func GangDependence(t *gang.Tree, found Resolution) Dependence {
	d := Dependence{Unrecorded: t.Ads, Blockers: found.Blockers, Clock: found.Timed, Standing: found.ReadsStanding}
	for _, m := range t.Members {
		ad, known := m.Relaxed()
		d.Ads, d.AnyResource = append(d.Ads, ad), d.AnyResource || !known
	}
	return d
}

// TakeBlockers returns the blockers that have refused a claim since it was last called.
func (p *Planner) TakeBlockers() []share.BlockerKey {
	blockers := p.blockers
	p.blockers = nil
	return blockers
}

// blocker returns what forbids a cost, or nil, and takes note of it.
func (p *Planner) blocker(c share.Cost) *share.Blocker {
	blocker := p.books.Blocker(c)
	if blocker != nil {
		p.noteBlockers(blocker.BlockerKey)
	}
	return blocker
}

func (p *Planner) noteBlockers(keys ...share.BlockerKey) {
	for _, key := range keys {
		if !slices.Contains(p.blockers, key) {
			p.blockers = append(p.blockers, key)
		}
	}
}

// MayPreempt is a quick test, which is false only if no request of a submitter's can evict any claim now.
func (p *Planner) MayPreempt(submitter string) bool {
	return p.mayOutrank(submitter) || p.mayReclaim(submitter)
}

// mayOutrank is [Planner.MayPreempt] for preemption by rank and by priority.
func (p *Planner) mayOutrank(submitter string) bool {
	rules := p.State.Policy.Preemption
	if rules.ByPriority == nil || rules.ByRank {
		return rules.ByRank
	}
	m := p.currentMemo()
	if m.evictableAt != p.Now {
		m.evictableAt, m.worstEvictable = p.Now, p.worstEvictablePriority()
	}
	return p.priority(submitter) < m.worstEvictable
}

// worstEvictablePriority returns the worst priority among the submitters that may have a claim old enough to be evicted, or 0.
func (p *Planner) worstEvictablePriority() (worst float64) {
	if p.Now.Sub(p.State.NoClaimBefore()) < p.State.Policy.Preemption.MinAge {
		return 0
	}
	for _, a := range p.State.Books.Stored() {
		if a.Usage > 0 {
			worst = max(worst, p.State.Books.Priority(a, p.Now))
		}
	}
	return worst
}

// readsStanding reports whether one of some ads, or any search so far, has had to do with a submitter's standing.
func (p *Planner) readsStanding(ads []*classad.Ad) bool {
	return slices.ContainsFunc(submitterAttrs, p.remaining.ReadsRequest) || slices.ContainsFunc(ads, MentionsStanding)
}

// Unnoticed reports whether a change to a resource is one that no search so far could have told.
func (p *Planner) Unnoticed(before, after *state.Resource, changed []classad.Name) bool {
	for x := range p.searchers {
		if x.ResourceReads().HasAny(changed) {
			return false
		}
	}
	for _, name := range p.State.Books.Resources {
		if slices.ContainsFunc(changed, name.Is) {
			return false
		}
	}
	weight := p.State.Policy.Weight
	if def := after.Ad.Lookup(weight.Name()); weight.Op() != classad.OpReference || def != nil && def.Op() != classad.OpLiteral ||
		slices.ContainsFunc(changed, weight.Name().Is) {
		return false
	}
	return before.Free() == after.Free() && before.Cordoned == after.Cordoned && before.PassedOver == after.PassedOver &&
		before.SetAside == after.SetAside && before.Hold == after.Hold && len(before.Holders) == len(after.Holders) && len(before.Claims) == len(after.Claims) &&
		before.Ledger.DividedLike(after.Ledger) && after.Foreign == nil && before.Foreign == nil
}
