package matchmaker

import (
	"math"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A resource is an Entry with all that the pool has worked out about it.
type resource struct {
	Entry
	ledger *capacity.Ledger
	claims []*Claim // by id
	// indexed says that it has a row in each index.
	indexed       bool
	row, wholeRow index.Row
	passedOver    bool
	weight        float64 // of a claim on all of it; zero until one is drafted
	// foreign is the claim that its ad says it has in an HTCondor pool.
	foreign *Claim
	hold    Held
	// backedOff names the requests that it is kept apart from.
	backedOff map[string]bool
}

func (r *resource) free() bool {
	return !r.Cordoned && !r.passedOver && r.hold.Request == "" && r.ledger.Open()
}

func (p *Pool) putResource(e Entry, now time.Time) {
	r := p.resources.get(e.Name)
	if r == nil {
		r = &resource{}
		p.resources.put(e.Name, r)
	}
	if r.Ad != e.Ad || r.SetAside != e.SetAside {
		p.alert(e.Name)
	}
	if r.Ad != e.Ad {
		// The index may have withheld the old ad, and only a new row is rid of that.
		if p.forgive(r) {
			p.unindex(r)
		}
		p.uncount(r, now)
		r.Entry, r.ledger, r.passedOver = e, capacity.New(e.Ad), passedOver(Resource, e.Ad)
		r.weight = 0
		for _, c := range r.claims {
			r.ledger = r.ledger.Take(c.share())
		}
		p.count(r, now)
		p.endBackOffs(r)
		if r.indexed && p.whole != nil {
			p.whole.Update(r.wholeRow, capacity.New(e.Ad))
		}
	}
	r.Entry = e
	p.reindex(r)
	p.queue.stir()
}

func (p *Pool) deleteResource(r *resource, now time.Time) {
	p.forgive(r)
	p.unindex(r)
	p.uncount(r, now)
	p.endBackOffs(r)
	p.resources.delete(r.Name)
	p.queue.stir()
}

// forgive drops what was found against a resource, and reports whether anything was.
func (p *Pool) forgive(r *resource) bool {
	p.gatherBlames()
	before := len(p.blames)
	p.blames = slices.DeleteFunc(p.blames, func(b index.Blame) bool { return b.Name == r.Name })
	return len(p.blames) < before
}

func (p *Pool) gatherBlames() {
	p.blames = append(p.blames, p.left.TakeBlames()...)
	if p.whole != nil {
		p.blames = append(p.blames, p.whole.TakeBlames()...)
	}
}

// reindex shows the indexes a resource as it is now.
func (p *Pool) reindex(r *resource) {
	p.queue.forgetFailures()
	switch {
	case r.SetAside != "":
		p.unindex(r)
		return
	case r.indexed:
		p.left.Update(r.row, r.ledger)
	default:
		r.indexed, r.row = true, p.left.Add(r.Name, r.ledger)
		if int(r.row) == len(p.byRow) {
			p.byRow = append(p.byRow, nil)
		}
		p.byRow[r.row] = r
		p.addWhole(r)
	}
	p.left.SetFree(r.row, r.free())
}

func (p *Pool) addWhole(r *resource) {
	if p.whole != nil {
		r.wholeRow = p.whole.Add(r.Name, capacity.New(r.Ad))
		p.whole.SetFree(r.wholeRow, true)
	}
}

func (p *Pool) unindex(r *resource) {
	if !r.indexed {
		return
	}
	p.left.Remove(r.row)
	if p.whole != nil {
		p.whole.Remove(r.wholeRow)
	}
	r.indexed, p.byRow[r.row] = false, nil
}

// wholeIndex returns the index of the resources as if they had no claims.
func (p *Pool) wholeIndex(now time.Time) *index.Index {
	if p.whole == nil {
		p.whole = index.New(p.config.PreRank, p.config.PostRank)
		for _, r := range p.byRow {
			if r != nil {
				p.addWhole(r)
			}
		}
	}
	p.whole.SetClock(p.clock(now))
	return p.whole
}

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
