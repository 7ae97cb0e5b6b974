package placement

import (
	"cmp"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A victim is a claim that a request may evict.
type victim struct {
	*state.Claim
	byRank bool
	// rank is how much the policy prefers to evict it. With no such rank, priority is its submitter's.
	rank, priority float64
	// unit is nil if it can be evicted by itself, and dependent is the weight of the claims that would end with it.
	unit      *unit
	dependent float64
	// needed is the cost of the claim that it would give way to in a reclaim, and safeFor how long it has until its minimum age.
	needed  share.Cost
	safeFor time.Duration
}

// compare puts the victim to evict sooner first.
func (v victim) compare(other victim) int {
	if v.byRank != other.byRank {
		if v.byRank {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(v.safeFor, other.safeFor), cmp.Compare(other.rank, v.rank), cmp.Compare(v.dependent, other.dependent), cmp.Compare(other.priority, v.priority),
		cmp.Compare(v.Rank, other.Rank), cmp.Compare(other.ID, v.ID))
}

// planPreemption picks the best resource on which a request can make room. Of
// those that rank alike, it takes the one whose last victim is the soonest evicted.
// It goes on to worse resources for as long as its victims would take other claims with them.
func (p *Planner) planPreemption(q *Query) Room {
	if q.Job != nil {
		return p.planJobRoom(q, false)
	}
	var room Room
	var chosen []victim
	var first index.Candidate
	suitable, dependent := 0, 0.0
	for c := range p.Unclaimed().Offers(&q.unclaimed) {
		if dependent == 0 && (suitable >= shortlist || suitable > 0 && c.Keys != first.Keys) {
			break
		}
		resource := p.State.ResourceAt(c.Row)
		if resource.Cordoned || resource.PassedOver && !resource.Preemptible() || resource.Hold.Request != "" && !p.unheld[c.Row] && !p.mayShare(resource) {
			continue
		}
		victims, claim := p.fewest(q, resource, p.victims(q, resource, c.Keys[index.ResourceRank]))
		if broken := brokenBy(victims); len(broken) > 0 {
			victims, claim = p.fewest(q, resource, brokenFirst(p.victims(q, resource, c.Keys[index.ResourceRank]), broken))
		}
		if claim == nil {
			continue
		}
		lost := dependentWeight(victims)
		if lost < dependent {
			suitable = 0 // those before it were no rivals
		}
		if suitable == 0 || lost == dependent && c.Keys == first.Keys && evictedSooner(victims, chosen) {
			first, chosen, dependent = c, victims, lost
			room.Holds = []state.Hold{{Resource: resource.Name, Request: q.Name, Weight: claim.Weight}}
		}
		suitable++
	}
	room.Victims = claimsOf(withDependents(chosen))
	return room
}

// evictedSooner compares two sets of victims by their last. None at all is best.
func evictedSooner(victims, others []victim) bool {
	return len(others) > 0 && (len(victims) == 0 || victims[len(victims)-1].compare(others[len(others)-1]) < 0)
}

// victims lists the claims on a resource that a request may evict, the soonest first.
// The rank is the resource's of the request.
func (p *Planner) victims(q *Query, resource *state.Resource, rank float64) []victim {
	rules, claims := p.State.Policy.Preemption, p.State.ClaimsOn(resource)
	if resource.Foreign != nil {
		claims = slices.Values([]*state.Claim{resource.Foreign})
	}
	priority := p.priority(q.Submitter)
	var needed *state.Claim
	if p.reclaiming {
		needed = p.claimOn(p.Unclaimed(), &q.unclaimed, q.Request, resource, resource.Ledger.Unclaimed())
		if needed == nil {
			return nil
		}
	}
	var victims []victim
	for c := range claims {
		if c.Request == q.Name && c.ID != 0 {
			continue
		}
		theirs := p.priority(c.Submitter)
		v := victim{Claim: c, priority: theirs}
		switch {
		case p.reclaiming:
			if !p.reclaims(needed.Cost, c) {
				continue
			}
			v.needed, v.safeFor = needed.Cost, p.safeFor(c)
		case rules.Reclaim && p.books.Protected(c.Cost, q.Submitter):
			continue
		default:
			v.byRank = rules.ByRank && rank > c.Rank && c.Granted.Before(p.Now)
			byPriority := rules.ByPriority != nil && rank >= c.Rank && priority < theirs && p.Now.Sub(c.Granted) >= rules.MinAge
			if !v.byRank && (!byPriority || !p.aboutClaim(q, resource, c, rules.ByPriority).IsTrue()) {
				continue
			}
		}
		if rules.Rank != nil {
			v.rank, v.priority = pairing.RankOf(p.aboutClaim(q, resource, c, rules.Rank)), 0
		}
		v.unit = p.unitOf(c)
		if v.unit != nil && v.unit.spare == 0 {
			v.dependent = v.unit.weight - c.Weight
		}
		victims = append(victims, v)
	}
	slices.SortFunc(victims, victim.compare)
	return victims
}

func (p *Planner) priority(submitter string) float64 {
	return p.State.Books.Priority(p.State.Books.Account(submitter), p.Now)
}

// aboutClaim evaluates a policy in a resource, as HTCondor would in the slot that runs the claim.
func (p *Planner) aboutClaim(q *Query, resource *state.Resource, c *state.Claim, policy *classad.Expr) classad.Value {
	attrs := append(standing(p.State, p.Now, c.Submitter, remoteAttrs), p.claimAttrs(resource, c)...)
	for _, a := range c.Amounts {
		attrs = append(attrs, classad.Attr(a.Name, capacity.Number(a.Quantity)))
	}
	pair := p.Unclaimed().Pair(&q.unclaimed, resource.Ad)
	slot := &eval.Scope{Ad: classad.New(attrs...), Parent: pair.Scope(pairing.Right), Opposite: pair.Scope(pairing.Left)}
	return pair.EvalIn(slot, policy)
}

// claimAttrs describes a claim as a slot of HTCondor's does. What such a slot says of its own job stands.
func (p *Planner) claimAttrs(resource *state.Resource, c *state.Claim) []classad.Attribute {
	attrs := []classad.Attribute{
		classad.Attr("RemoteUser", classad.String(c.Submitter)),
		classad.Attr("RemoteOwner", classad.String(c.Submitter)),
		classad.Attr("CurrentRank", classad.Real(c.Rank)),
	}
	start, started := c.Granted, true
	if c == resource.Foreign {
		start, started = resource.ForeignJobStart()
	}
	if started {
		attrs = append(attrs, classad.Attr("TotalJobRuntime", classad.Int(int64(p.Now.Sub(start)/time.Second))))
	}
	return slices.DeleteFunc(attrs, func(a classad.Attribute) bool { return c == resource.Foreign && resource.Ad.Lookup(a.Name) != nil })
}

// fewest returns victims that make room for a request, none of which could be
// spared, and the claim that it would have. That is nil if all are too few.
func (p *Planner) fewest(q *Query, resource *state.Resource, victims []victim) ([]victim, *state.Claim) {
	if len(victims) == 0 {
		return nil, nil
	}
	v := p.vacate(resource)
	var claim *state.Claim
	if resource.Hold.Weight > 0 {
		if !v.serveHolders(q) {
			v.undo()
			return nil, nil
		}
		claim = v.claimFor(q)
	}
	// More room need not be better, as with Memory =?= 4096, so they are added one by one.
	var chosen []victim
	for evicted := p.newEvictions(q.Submitter); claim == nil && len(victims) > 0; victims = victims[1:] {
		if next := victims[0]; !v.gone[next.Claim] && evicted.add(next) {
			v.set(next.Claim, true)
			chosen, claim = append(chosen, next), v.claimFor(q)
		}
	}
	for i := len(chosen) - 1; claim != nil && i >= 0; i-- {
		v.set(chosen[i].Claim, false)
		if smaller := v.claimFor(q); smaller != nil {
			claim = smaller
		} else {
			v.set(chosen[i].Claim, true)
		}
	}
	v.undo()
	chosen = slices.DeleteFunc(chosen, func(spared victim) bool { return !v.gone[spared.Claim] })
	if claim == nil || !p.reclaiming && !p.evensShares(claim.Submitter, 0, chosen) {
		return nil, nil
	}
	return chosen, claim
}

// evensShares reports whether a submitter, with some more weight, would be served before each one
// that loses claims to it by priority. Otherwise the best priority would take all.
func (p *Planner) evensShares(submitter string, more float64, victims []victim) bool {
	lost, counted := map[string]float64{}, map[*unit]bool{}
	broken := brokenBy(victims)
	for _, v := range victims {
		switch {
		case v.byRank || !v.EndsAt.IsZero():
		case !broken[v.unit]:
			lost[v.Submitter] += v.Weight
		case !counted[v.unit]:
			counted[v.unit] = true
			for _, c := range v.unit.claims {
				lost[c.Submitter] += c.Weight
			}
		}
	}
	a := p.State.Books.Account(submitter)
	score := (a.Usage + a.Promised + more + 1) * p.priority(a.Name)
	for name, weight := range lost {
		if b := p.State.Books.Account(name); score >= (b.Usage-b.Leaving-weight+1)*p.priority(name) {
			return false
		}
	}
	return true
}
