package matchmaker

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A ClaimID is greater than that of every claim before it, so it can serve as a fencing token.
type ClaimID uint64

func (id ClaimID) String() string { return "claim " + strconv.FormatUint(uint64(id), 10) }

// A Claim is a match that was granted. Its slices must not be changed.
type Claim struct {
	ID                ClaimID
	Request, Resource string
	// Whole says that it holds all of a plain resource. Otherwise it holds the Amounts.
	Whole   bool
	Amounts []Amount

	// Submitter is charged the Weight, and the concurrency limits the Charges.
	Submitter string
	Weight    float64
	Charges   []Charge
	// Rank is the resource's Rank of the request when it was granted.
	Rank float64

	Granted time.Time
	// AcceptBy, unless zero, is when it counts as refused if it has not been accepted.
	AcceptBy time.Time
	// EndsAt, unless zero, is when it gives way to the request PreemptedFor.
	EndsAt       time.Time
	PreemptedFor string
}

// An Amount is how much of one of a resource's MachineResources a claim holds.
type Amount struct {
	Name     string
	Quantity float64
	// Devices holds the Id of each device, where the resource lists them in Available<Name>.
	Devices []string
}

// A Charge is what a claim counts against one concurrency limit.
type Charge struct {
	Limit  string // in lower case
	Amount float64
}

func convert[To, From any](items []From, f func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func (c *Claim) share() capacity.Share {
	return capacity.Share{Whole: c.Whole, Amounts: convert(c.Amounts, func(a Amount) capacity.Amount { return capacity.Amount(a) })}
}

func chargesIn(concurrencyLimits classad.Value) []Charge {
	list, _ := concurrencyLimits.AsString()
	return convert(share.ParseCharges(list), func(c share.Charge) Charge { return Charge(c) })
}

// Claim returns a claim that has not ended.
func (p *Pool) Claim(id ClaimID) (Claim, bool) {
	if c, ok := p.claims.Get(id); ok {
		return *c, true
	}
	return Claim{}, false
}

// ClaimCount returns how many claims have not ended.
func (p *Pool) ClaimCount() int { return p.claims.Len() }

// Claims yields the claims after an id, in order. The pool must not be changed meanwhile.
func (p *Pool) Claims(after ClaimID) iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		p.claims.Ascend(after, func(id ClaimID, c *Claim) bool { return id == after || yield(*c) })
	}
}

// ClaimsOf returns an ad's claims, in order. A request has at most one.
func (p *Pool) ClaimsOf(id ID) []Claim {
	var claims []*Claim
	if r := p.resources.get(id.Name); r != nil && id.Kind == Resource {
		claims = r.claims
	} else if r := p.requests.get(id.Name); r != nil && id.Kind == Request && r.claim != nil {
		claims = []*Claim{r.claim}
	}
	return convert(claims, func(c *Claim) Claim { return *c })
}

// Accept confirms a claim on a resource that asked to. It changes nothing otherwise.
func (p *Pool) Accept(id ClaimID) ([]Change, error) {
	c, ok := p.claims.Get(id)
	if !ok {
		return nil, notFound(id)
	}
	if !c.AcceptBy.IsZero() {
		p.do(Accepted{id})
	}
	return p.done(), nil
}

// Release ends a claim as done, and removes its request.
func (p *Pool) Release(now time.Time, id ClaimID) ([]Change, error) {
	c, ok := p.claims.Get(id)
	if !ok {
		return nil, notFound(id)
	}
	return p.remove(now, ID{Request, c.Request}, CauseDone)
}

// Refuse ends a claim. Its request waits again in its old place, and is not
// offered that resource until either ad changes or the back-off passes.
func (p *Pool) Refuse(now time.Time, id ClaimID) ([]Change, error) {
	c, ok := p.claims.Get(id)
	if !ok {
		return nil, notFound(id)
	}
	p.refuse(now, c)
	return p.done(), nil
}

func (p *Pool) refuse(now time.Time, c *Claim) {
	p.do(Ended{c.ID, CauseRefused, now})
	p.do(BackedOff{c.Request, c.Resource, now.Add(p.config.BackOff)})
}

func (g Granted) apply(p *Pool) {
	c := &g.Claim
	request, resource := p.requests.get(c.Request), p.resources.get(c.Resource)
	p.lastClaim = max(p.lastClaim, c.ID)
	p.claims.Load(c.ID, c)
	request.claim = c
	p.queue.remove(request)
	resource.claims, resource.ledger = append(resource.claims, c), resource.ledger.Take(c.share())
	p.reindex(resource)
	p.uncountForeign(resource, c.Granted)
	p.charge(c, 1, c.Granted)
	p.trackEnding(c, true)
}

func (e Ended) apply(p *Pool) {
	c, _ := p.claims.Delete(e.Claim)
	request, resource := p.requests.get(c.Request), p.resources.get(c.Resource)
	i, _ := slices.BinarySearchFunc(resource.claims, c.ID, func(c *Claim, id ClaimID) int { return cmp.Compare(c.ID, id) })
	resource.claims, resource.ledger = slices.Delete(resource.claims, i, i+1), resource.ledger.Return(c.share())
	p.reindex(resource)
	p.trackEnding(c, false)
	p.charge(c, -1, e.At)
	p.countForeign(resource, e.At)
	if request.claim = nil; request.intent != nil {
		p.noteLoss(request.intent, c, e)
	}
	p.enqueue(request)
	p.queue.stir()
}

func (a Accepted) apply(p *Pool) {
	c, _ := p.claims.Get(a.Claim)
	p.trackEnding(c, false)
	c.AcceptBy = time.Time{}
	p.trackEnding(c, true)
}

func (n Preempted) apply(p *Pool) {
	c, _ := p.claims.Get(n.Claim)
	p.trackEnding(c, false)
	c.EndsAt, c.PreemptedFor = n.EndsAt, n.For
	p.trackEnding(c, true)
}

// trackEnding starts or stops keeping track of a claim's deadlines.
func (p *Pool) trackEnding(c *Claim, on bool) {
	p.setTimer(timer{at: c.AcceptBy, kind: acceptTimer, claim: c.ID}, on)
	p.setTimer(timer{at: c.EndsAt, kind: graceTimer, claim: c.ID}, on)
	if !c.EndsAt.IsZero() {
		weight, a := c.Weight, p.shares.Account(c.Submitter)
		if !on {
			weight = -weight
		}
		a.Leaving = share.Sum(a.Leaving, weight)
	}
}

// charge books a claim to its account and limits, or with a sign of -1 takes it off.
func (p *Pool) charge(c *Claim, sign float64, now time.Time) {
	p.shares.Use(p.shares.Account(c.Submitter), sign*c.Weight, now)
	p.useLimits(c, sign)
}

func (p *Pool) useLimits(c *Claim, sign float64) {
	for _, charge := range c.Charges {
		p.limits.Use(charge.Limit, sign*charge.Amount)
	}
}
