package matchmaker

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

func (h Held) apply(p *Pool) {
	resource := p.resources.get(h.Resource)
	if old := p.requests.get(resource.hold.Request); old != nil {
		p.promise(old, -1)
		old.holds = nil
		if resource.hold.Weight == 0 {
			p.draining--
		}
		p.queue.stir()
	}
	resource.hold = h
	if r := p.requests.get(h.Request); r != nil {
		r.holds = resource
		p.promise(r, 1)
		if h.Weight == 0 {
			p.draining++
		}
	}
	p.reindex(resource)
}

// promise counts the claim that preemption makes room for against the request's
// account, or with a sign of -1 stops counting it.
func (p *Pool) promise(r *request, sign float64) {
	if r.holds != nil && r.holds.hold.Weight > 0 {
		p.shares.Promise(p.shares.Account(r.submitter), sign*r.holds.hold.Weight)
	}
}

// lift ends any hold on a resource, which may be nil, and the preemptions for it.
func (p *Pool) lift(r *resource) {
	if r == nil || r.hold.Request == "" {
		return
	}
	for _, c := range r.claims {
		if c.PreemptedFor != "" {
			p.do(Preempted{Claim: c.ID})
		}
	}
	p.do(Held{Resource: r.Name})
}

// makeRoom has a request that finds nothing free hold a resource, if it may.
func (p *Pool) makeRoom(now time.Time, r *request) {
	p.wholeIndex(now)
	if held := r.holds; held != nil && !p.worthHolding(r) {
		// Without a back-off, two requests could spoil each other's holds without end.
		p.lift(held)
		p.do(BackedOff{r.Name, held.Name, now.Add(p.config.BackOff)})
	}
	var victims []*Claim
	var hold Held
	starving := p.starving(now, r)
	like := func() failure {
		return failure{likeness{submitter: r.submitter, whole: p.whole.ClassOf(r.whole()), starving: starving}, p.whole.Clock()}
	}
	plan := func() Reason {
		if p.config.Preemption.enabled() && (r.holds == nil || r.holds.hold.Weight == 0) {
			hold, victims = p.planPreemption(now, r)
		}
		if hold.Request == "" && r.holds == nil && starving {
			hold = p.planDrain(r)
		}
		if hold.Request == "" {
			return Reason{Kind: ReasonBusy}
		}
		return Reason{}
	}
	p.injected(now, r, func() {
		hold, victims = Held{}, nil
		p.queue.unlessFailed(r, like, plan)
	})
	if hold.Request == "" || r.costly() != "" {
		return
	}
	p.lift(r.holds)
	p.do(hold)
	for _, c := range victims {
		// A claim in an HTCondor pool is not ours to end.
		if c.ID != 0 {
			p.do(Preempted{c.ID, r.Name, now.Add(p.config.Preemption.Grace)})
		}
	}
}

// worthHolding reports whether a request will get the resource that it holds,
// once the claims that it waits for have ended.
func (p *Pool) worthHolding(r *request) bool {
	held := r.holds
	ending := slices.Clone(held.claims)
	if held.hold.Weight > 0 {
		ending = slices.DeleteFunc(ending, func(c *Claim) bool { return c.EndsAt.IsZero() })
		if held.foreign != nil {
			ending = append(ending, held.foreign)
		}
	}
	p.promise(r, -1)
	defer p.promise(r, 1)
	ok := p.grantableWithout(r, held, ending)
	return ok && len(ending) > 0 && held.indexed && !held.Cordoned && (!held.passedOver || slices.Contains(ending, held.foreign))
}

// grantableWithout reports whether a request could have a resource if some of its claims ended.
func (p *Pool) grantableWithout(r *request, resource *resource, ending []*Claim) bool {
	v := p.vacate(resource, ending)
	defer v.undo()
	_, ok := v.claimFor(r)
	return ok
}

// A vacancy is a resource, and the accounts and limits, as if some claims had ended.
// It must be undone.
type vacancy struct {
	pool     *Pool
	resource *resource
	ledger   *capacity.Ledger
	gone     map[*Claim]bool
}

func (p *Pool) vacate(resource *resource, ending []*Claim) *vacancy {
	v := &vacancy{p, resource, resource.ledger, map[*Claim]bool{}}
	for _, c := range ending {
		v.set(c, true)
	}
	return v
}

// set takes a claim away, or puts it back.
func (v *vacancy) set(c *Claim, gone bool) {
	book, sign := v.ledger.Take, 1.0
	if v.gone[c] = gone; gone {
		book, sign = v.ledger.Return, -1
	}
	if c != v.resource.foreign {
		v.ledger = book(c.share())
	}
	v.count(c, sign)
}

func (v *vacancy) count(c *Claim, sign float64) {
	v.pool.shares.Promise(v.pool.shares.Account(c.Submitter), sign*c.Weight)
	v.pool.useLimits(c, sign)
}

func (v *vacancy) undo() {
	for c, gone := range v.gone {
		if gone {
			v.count(c, 1)
		}
	}
}

func (v *vacancy) claimFor(r *request) (Claim, bool) {
	if foreign := v.resource.foreign; foreign != nil && !v.gone[foreign] {
		return Claim{}, false
	}
	claim, ok := v.pool.claimOn(v.pool.whole, r.whole(), r, v.resource, v.ledger)
	return claim, ok && v.pool.forbids(r, claim).Kind == 0
}

func (p *Pool) starving(now time.Time, r *request) bool {
	return p.config.Drain.After > 0 && !now.Before(r.Since.Add(p.config.Drain.After))
}

func (p *Pool) setDrainTimer(r *request, on bool) {
	if p.config.Drain.After > 0 {
		p.setTimer(timer{at: r.Since.Add(p.config.Drain.After), kind: drainTimer, request: r.Name}, on)
	}
}

// shortlist is how many suitable resources are compared before one is held.
const shortlist = 32

// planDrain picks, among the best resources that a request is large for, the one with the fewest claims.
func (p *Pool) planDrain(r *request) Held {
	most := p.config.Drain.MaxResources
	if most == 0 {
		most = (p.resources.len() + 9) / 10
	}
	if p.draining >= most {
		return Held{}
	}
	var best *resource
	suitable := 0
	for c, share := range p.whole.Offers(r.whole()) {
		resource := p.resources.get(c.Name)
		if !resource.free() || resource.ledger.Kind() != capacity.Partitionable || !isLarge(share, resource.claims) {
			continue
		}
		if !p.grantableWithout(r, resource, resource.claims) {
			continue
		}
		if best == nil || len(resource.claims) < len(best.claims) {
			best = resource
		}
		if suitable++; suitable == shortlist {
			break
		}
	}
	if best == nil {
		return Held{}
	}
	return Held{Resource: best.Name, Request: r.Name}
}

// isLarge reports whether some claim holds less of something than a share needs.
// If none does, the room that any one leaves is enough, and nothing can slip in ahead.
func isLarge(s capacity.Share, claims []*Claim) bool {
	return slices.ContainsFunc(claims, func(c *Claim) bool {
		return slices.ContainsFunc(s.Amounts, func(need capacity.Amount) bool {
			return !slices.ContainsFunc(c.Amounts, func(has Amount) bool { return has.Name == need.Name && has.Quantity >= need.Quantity })
		})
	})
}
