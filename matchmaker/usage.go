package matchmaker

import (
	"math"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

var (
	attrCurrentRank       = classad.NewName("CurrentRank")
	attrEnteredState      = classad.NewName("EnteredCurrentState")
	attrConcurrencyLimits = classad.NewName("ConcurrencyLimits")
)

// count adds a resource to the pool's weight, and what it says it runs to the accounts.
func (p *Pool) count(r *resource, now time.Time) {
	if len(p.config.Groups) > 0 {
		p.shares.Grow(p.size(r.Ad))
	}
	p.countForeign(r, now)
}

// countForeign charges for the claim that a resource says it has. If it has one
// of ours, that is taken to be the same.
func (p *Pool) countForeign(r *resource, now time.Time) {
	if !r.passedOver || len(r.claims) > 0 || !inState(r.Ad, "Claimed", "Preempting") {
		return
	}
	if user := firstUser(r.Ad, attrAccountingGroup, attrRemoteUser); user != "" {
		rank, _ := own(r.Ad, attrCurrentRank).AsNumber()
		since, _ := own(r.Ad, attrEnteredState).AsInt()
		r.foreign = &Claim{
			Resource: r.Name, Whole: true, Submitter: user, Weight: max(p.size(r.Ad), 1),
			Charges: chargesIn(own(r.Ad, attrConcurrencyLimits)), Rank: rank, Granted: time.Unix(since, 0),
		}
		p.charge(r.foreign, 1, now)
	}
}

func (p *Pool) uncount(r *resource, now time.Time) {
	if r.Ad != nil && len(p.config.Groups) > 0 {
		p.shares.Grow(-p.size(r.Ad))
	}
	p.uncountForeign(r, now)
}

func (p *Pool) uncountForeign(r *resource, now time.Time) {
	if r.foreign != nil {
		p.charge(r.foreign, -1, now)
		r.foreign = nil
	}
}

// maxWeight keeps one resource from wiping out the others in a sum.
const maxWeight = 1e9

// size returns the weight of a resource or a portion of one. A partitionable slot
// of HTCondor's that has nothing left weighs nothing.
func (p *Pool) size(ad *classad.Ad) float64 {
	weight, ok := capacity.Alone(ad, p.config.Weight).AsNumber()
	if !ok || math.IsNaN(weight) || weight < 0 {
		return 1
	}
	if weight == 0 && capacity.New(ad).Kind() == capacity.Partitionable {
		return 0
	}
	return share.Sum(min(max(weight, 1), maxWeight), 0)
}

// weigh returns the weight of a claim on a resource.
func (p *Pool) weigh(r *resource, s capacity.Share) float64 {
	if weight := p.config.Weight; weight.Op() == classad.OpReference {
		for _, a := range s.Amounts {
			if a.Name == weight.Name().String() {
				return share.Sum(min(max(a.Quantity, 1), maxWeight), 0)
			}
		}
	}
	if !s.Whole {
		return max(p.size(r.ledger.Portion(s)), 1)
	}
	if r.weight == 0 {
		r.weight = max(p.size(r.Ad), 1)
	}
	return r.weight
}
