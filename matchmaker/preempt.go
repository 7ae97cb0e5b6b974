package matchmaker

import (
	"cmp"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A victim is a claim that a request may evict.
type victim struct {
	*Claim
	byRank bool
	rank   float64 // how much the pool prefers to evict it
}

// compare puts the victim to evict sooner first.
func (v victim) compare(other victim) int {
	if v.byRank != other.byRank {
		if v.byRank {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(other.rank, v.rank), cmp.Compare(v.Rank, other.Rank), cmp.Compare(other.ID, v.ID))
}

// planPreemption picks the best resource on which a request can make room. Of
// those that rank alike, it takes the one whose last victim is the soonest evicted.
func (p *Pool) planPreemption(now time.Time, r *request) (Held, []*Claim) {
	var hold Held
	var chosen []victim
	var first index.Candidate
	suitable := 0
	for c := range p.whole.Offers(r.whole()) {
		if suitable == shortlist || suitable > 0 && c.Keys != first.Keys {
			break
		}
		resource := p.resources.get(c.Name)
		if resource.Cordoned || resource.hold.Request != "" || resource.passedOver && resource.foreign == nil {
			continue
		}
		victims, claim := p.fewest(now, r, resource, p.victims(now, r, resource, c.Keys[index.ResourceRank]))
		if len(victims) == 0 {
			continue
		}
		if suitable == 0 || victims[len(victims)-1].compare(chosen[len(chosen)-1]) < 0 {
			first, chosen, hold = c, victims, Held{resource.Name, r.Name, claim.Weight}
		}
		suitable++
	}
	return hold, claimsOf(chosen)
}

func claimsOf(victims []victim) []*Claim {
	return convert(victims, func(v victim) *Claim { return v.Claim })
}

// victims lists the claims on a resource that a request may evict, the soonest first.
func (p *Pool) victims(now time.Time, r *request, resource *resource, rank float64) []victim {
	rules := p.config.Preemption
	claims := resource.claims
	if resource.foreign != nil {
		claims = []*Claim{resource.foreign}
	}
	priority := p.shares.Priority(p.shares.Peek(r.submitter), now)
	var victims []victim
	for _, c := range claims {
		theirs := p.shares.Priority(p.shares.Peek(c.Submitter), now)
		v := victim{Claim: c, byRank: rules.ByRank && rank > c.Rank && c.Granted.Before(now), rank: theirs}
		byPriority := rules.ByPriority != nil && rank >= c.Rank && priority < theirs && now.Sub(c.Granted) >= rules.MinAge
		if !v.byRank && (!byPriority || !p.aboutClaim(now, r, resource, c, rules.ByPriority).IsTrue()) {
			continue
		}
		if rules.Rank != nil {
			v.rank = pairing.RankOf(p.aboutClaim(now, r, resource, c, rules.Rank))
		}
		victims = append(victims, v)
	}
	slices.SortFunc(victims, victim.compare)
	return victims
}

// aboutClaim evaluates a policy in a resource, as HTCondor would in the slot that runs the claim.
func (p *Pool) aboutClaim(now time.Time, r *request, resource *resource, c *Claim, policy *classad.Expr) classad.Value {
	attrs := append(p.standing(now, p.shares.Peek(c.Submitter), remoteAttrs),
		classad.Attr("RemoteUser", classad.String(c.Submitter)),
		classad.Attr("RemoteOwner", classad.String(c.Submitter)),
		classad.Attr("CurrentRank", classad.Real(c.Rank)),
		classad.Attr("TotalJobRuntime", classad.Int(int64(now.Sub(c.Granted)/time.Second))))
	for _, a := range c.Amounts {
		attrs = append(attrs, classad.Attr(a.Name, capacity.Number(a.Quantity)))
	}
	pair := p.whole.Pair(r.whole(), resource.Ad)
	slot := &eval.Scope{Ad: classad.New(attrs...), Parent: pair.Scope(pairing.Right), Opposite: pair.Scope(pairing.Left)}
	return pair.EvalIn(slot, policy)
}

// fewest returns victims that make room for a request, none of which could be
// spared, and the claim that it would have. There are none if all are too few.
func (p *Pool) fewest(now time.Time, r *request, resource *resource, victims []victim) ([]victim, Claim) {
	if len(victims) == 0 {
		return nil, Claim{}
	}
	v := p.vacate(resource, nil)
	// More room need not be better, as with Memory =?= 4096, so they are added one by one.
	var claim Claim
	var enough bool
	count := 0
	for ; !enough && count < len(victims); count++ {
		v.set(victims[count].Claim, true)
		claim, enough = v.claimFor(r)
	}
	for i := count - 1; enough && i >= 0; i-- {
		v.set(victims[i].Claim, false)
		if smaller, ok := v.claimFor(r); ok {
			claim = smaller
		} else {
			v.set(victims[i].Claim, true)
		}
	}
	v.undo()
	victims = slices.DeleteFunc(victims, func(spared victim) bool { return !v.gone[spared.Claim] })
	if !enough || !p.evensShares(now, claim, victims) {
		return nil, Claim{}
	}
	return victims, claim
}

// evensShares reports whether a claim's submitter would be served before each one
// that loses claims to it by priority. Otherwise the best priority would take all.
func (p *Pool) evensShares(now time.Time, claim Claim, victims []victim) bool {
	lost := map[string]float64{}
	for _, v := range victims {
		if !v.byRank {
			lost[v.Submitter] += v.Weight
		}
	}
	a := p.shares.Peek(claim.Submitter)
	score := (a.Usage + a.Promised + 1) * p.shares.Priority(a, now)
	for name, weight := range lost {
		if b := p.shares.Peek(name); score >= (b.Usage-b.Leaving-weight+1)*p.shares.Priority(b, now) {
			return false
		}
	}
	return true
}
