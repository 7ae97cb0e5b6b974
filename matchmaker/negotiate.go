package matchmaker

import (
	"math"
	"time"

	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// The work of one step, in the index's units, which come to a few milliseconds.
const (
	stepWork    = 200_000
	requestWork = 200
	// stepSearch is the same for intents, in the steps of a search.
	stepSearch = 2_000
)

// Step negotiates for a bounded amount of work, and reports whether there is more to do.
// Once there is not, no waiting request can be granted anything. Intents go first.
func (p *Pool) Step(now time.Time) (changes []Change, more bool) {
	p.begin(now)
	if !p.tendIntents(now, stepSearch) {
		return p.done(), true
	}
	// What has come free should go to the first in the queue, so the cycle starts
	// again. But one that takes many steps must end, or the last would never be tried.
	if p.queue.stirred && (len(p.queue.ready) == 0 || len(p.queue.lots) < stepWork/requestWork/2) {
		p.queue.wake(false)
	}
	for tried, start := 0, p.work(); len(p.queue.ready) > 0 && p.work()-start+tried*requestWork < stepWork; tried++ {
		p.tryNext(now)
	}
	return p.done(), len(p.queue.ready) > 0 || p.queue.stirred || p.intentsDue()
}

// Negotiate runs a whole cycle. In input order, that tries each waiting request
// once. In fair order, it goes on until no waiting request can be granted anything.
func (p *Pool) Negotiate(now time.Time) []Change {
	p.begin(now)
	for again := true; again; again = p.queue.stirred && p.config.Order == OrderFair || p.intentsDue() {
		p.tendIntents(now, math.MaxInt)
		for p.queue.wake(p.config.Order == OrderInput); len(p.queue.ready) > 0; {
			p.tryNext(now)
		}
	}
	return p.done()
}

func (p *Pool) begin(now time.Time) {
	p.advance(now)
	p.shares.Begin(now)
	p.left.SetClock(p.clock(now))
	p.setAsideBlamed()
}

func (p *Pool) work() int {
	if p.whole == nil {
		return p.left.Work
	}
	return p.left.Work + p.whole.Work
}

func (p *Pool) setAsideBlamed() {
	for p.gatherBlames(); len(p.blames) > 0; {
		b := p.blames[0]
		p.forgive(p.resources.get(b.Name))
		p.do(SetAside{ID{Resource, b.Name}, b.Reason})
	}
}

// tryNext decides about the request whose turn it is.
func (p *Pool) tryNext(now time.Time) {
	p.try(now, p.queue.next())
	p.setAsideBlamed()
	if p.config.Preemption.enabled() {
		p.advance(now) // there may be no grace
	}
}

func (p *Pool) try(now time.Time, r *request) {
	if !r.waits() {
		p.lift(r.holds)
		p.queue.remove(r)
		return
	}
	if g := p.gangOf(r); g != nil {
		p.tryGang(now, g, r)
		return
	}
	var claim Claim
	var refusal Reason
	p.injected(now, r, func() { claim, refusal = p.choose(r) })
	if refusal.Kind == 0 {
		p.grant(now, r, claim)
		return
	}
	like := likeness{submitter: r.submitter, left: p.left.ClassOf(&r.query), starving: p.starving(now, r)}
	if r.query.Costly == "" && (p.config.Preemption.enabled() || like.starving || r.holds != nil) {
		p.makeRoom(now, r)
		like.whole = p.whole.ClassOf(r.whole())
	}
	if reason := r.costly(); reason != "" {
		p.lift(r.holds)
		p.do(SetAside{r.ID, reason})
		return
	}
	if r.holds != nil || len(r.backOffs) > 0 {
		like = likeness{}
	}
	p.queue.park(r, like)
}

func (r *request) costly() string {
	if r.query.Costly == "" && r.wholeQuery != nil {
		return r.wholeQuery.Costly
	}
	return r.query.Costly
}

// choose returns the best claim that a request may have now, or else what forbade
// the best that it may not. That is [ReasonBusy] if none was offered.
func (p *Pool) choose(r *request) (claim Claim, refusal Reason) {
	like := func() failure {
		return failure{likeness{submitter: r.submitter, left: p.left.ClassOf(&r.query)}, p.left.Clock()}
	}
	refusal = p.queue.unlessFailed(r, like, func() Reason {
		claim, refusal = p.search(r)
		return refusal
	})
	return claim, refusal
}

func (p *Pool) search(r *request) (Claim, Reason) {
	// What is promised to it must not count against it.
	p.promise(r, -1)
	defer p.promise(r, 1)
	if held := r.holds; held != nil && held.indexed && !held.Cordoned && !held.passedOver {
		if claim, ok := p.claimOn(p.left, &r.query, r, held, held.ledger); ok && p.forbids(r, claim).Kind == 0 {
			return claim, Reason{}
		}
	}
	refusal := Reason{Kind: ReasonBusy}
	for c, share := range p.left.Offers(&r.query) {
		resource := p.byRow[c.Row]
		claim := p.draft(p.left.Pair(&r.query, resource.ledger.Ad()), r, resource, share)
		claim.Rank = c.Keys[index.ResourceRank]
		reason := p.forbids(r, claim)
		if reason.Kind == 0 && r.query.Costly == "" {
			return claim, reason
		}
		if refusal.Kind == ReasonBusy && reason.Kind != 0 {
			refusal = reason
		}
		if p.hopeless(r, claim) {
			break
		}
	}
	return Claim{}, refusal
}

// draft returns the claim that a request would have. The context holds the pair.
func (p *Pool) draft(c *pairing.Context, r *request, resource *resource, s capacity.Share) Claim {
	return Claim{
		Request: r.Name, Resource: resource.Name,
		Whole: s.Whole, Amounts: convert(s.Amounts, func(a capacity.Amount) Amount { return Amount(a) }),
		Submitter: r.submitter, Weight: p.weigh(resource, s),
		Charges: chargesIn(c.Attr(pairing.Left, attrConcurrencyLimits)),
	}
}

// claimOn evaluates a single pair, and returns the claim that the request would
// have if the resource's books were as in the ledger.
func (p *Pool) claimOn(x *index.Index, q *index.Request, r *request, resource *resource, l *capacity.Ledger) (Claim, bool) {
	c := x.Pair(q, l.Ad())
	if !l.Open() || !c.Matches() {
		return Claim{}, false
	}
	share, short := l.Fit(c)
	if short != nil {
		return Claim{}, false
	}
	claim := p.draft(c, r, resource, share)
	claim.Rank = pairing.RankOf(c.Attr(pairing.Right, pairing.Rank))
	return claim, q.Costly == ""
}

func (p *Pool) grant(now time.Time, r *request, claim Claim) {
	p.lift(r.holds)
	resource := p.resources.get(claim.Resource)
	claim.ID, claim.Granted = p.lastClaim+1, now
	if resource.AcceptWithin > 0 {
		claim.AcceptBy = now.Add(resource.AcceptWithin)
	}
	p.do(Granted{claim})
	// What is left may match a request that the whole did not, as with Memory =?= 4096.
	if !claim.Whole || p.injecting {
		p.queue.stir()
	}
}
