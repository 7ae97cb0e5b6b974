package matchmaker

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// forbids returns the rule that forbids a claim, if there is one.
func (p *Pool) forbids(r *request, c Claim) Reason {
	for _, charge := range c.Charges {
		if name := charge.Limit; !p.limits.Allows(name, charge.Amount) {
			return Reason{ReasonAtLimit, name, fmt.Sprintf("%s has %v of %v in use, and it needs %v",
				name, p.limits.Used(name), p.limits.Max(name), charge.Amount)}
		}
	}
	if bar := p.shares.Bar(p.shares.Peek(c.Submitter), c.Weight); bar != nil {
		kind, name := ReasonAtCeiling, c.Submitter
		if bar.Group != nil {
			kind, name = ReasonAtQuota, bar.Group.Name
		}
		return Reason{kind, name, fmt.Sprintf("%s uses %v of %v, and it needs %v", name, bar.Used, bar.Limit, c.Weight)}
	}
	if len(r.backOffs) > 0 && p.resources.get(c.Resource).backedOff[r.Name] {
		return Reason{ReasonBackingOff, c.Resource, "its last claim or hold on " + c.Resource + " came to nothing"}
	}
	return Reason{}
}

// hopeless reports whether what forbids one claim forbids any other.
func (p *Pool) hopeless(r *request, c Claim) bool {
	if _, same := r.Ad.Lookup(attrConcurrencyLimits).Constant(); !same {
		c.Charges = nil
	}
	c.Weight = 1
	kind := p.forbids(r, c).Kind
	return kind != 0 && kind != ReasonBackingOff
}

// Why returns the reason that a request waits, as things stand.
func (p *Pool) Why(now time.Time, request string) (Reason, error) {
	r := p.requests.get(request)
	if r == nil {
		return Reason{}, notFound(ID{Request, request})
	}
	return p.reasonOf(now, r), nil
}

// reasonOf takes a request that need not be in the pool.
func (p *Pool) reasonOf(now time.Time, r *request) Reason {
	switch {
	case r.claim != nil:
		return Reason{}
	case r.SetAside != "":
		return Reason{Kind: ReasonSetAside, Detail: r.SetAside}
	case r.passedOver:
		return Reason{Kind: ReasonNotIdle, Detail: "its JobStatus is " + own(r.Ad, attrJobStatus).String()}
	}
	if r.intent != nil {
		return Reason{ReasonInGang, r.intent.Name, "it has lost its claim, and the next negotiation repairs " + r.intent.Name}
	}
	if g := cmp.Or(r.heads, p.gangOf(r)); g != nil {
		return p.gangReason(now, g, r)
	}
	p.left.SetClock(p.clock(now))
	// On a copy, as what is found about its cost at another time must not stick to it.
	asked := *r
	asked.wholeQuery = nil
	var reason Reason
	p.injected(now, &asked, func() { reason = p.why(now, &asked) })
	if costly := asked.costly(); costly != "" {
		return Reason{Kind: ReasonSetAside, Detail: costly}
	}
	return reason
}

func (p *Pool) why(now time.Time, r *request) Reason {
	claim, reason := p.choose(r)
	switch {
	case reason.Kind == 0:
		return Reason{ReasonPending, claim.Resource, claim.Resource + " is free for it"}
	case r.holds != nil:
		return holdReason(r.holds)
	case reason.Kind != ReasonBusy:
		return reason
	}
	whole, q := p.wholeIndex(now), r.whole()
	for range whole.Offers(q) {
		return busy(whole.Count(q))
	}
	for c := range whole.Matches(q) {
		return tooLarge(whole, q, c)
	}
	// Only what is left of some resources can match.
	for c := range p.left.Matches(&r.query) {
		if reason := tooLarge(p.left, &r.query, c); reason.Kind != 0 {
			return reason
		}
		return busy(p.left.Count(&r.query))
	}
	return Reason{Kind: ReasonNoMatch, Detail: "every pair fails one side's Requirements"}
}

// whole returns a request's query for the index of whole resources.
func (r *request) whole() *index.Request {
	if r.wholeQuery == nil || r.wholeQuery.Ad() != r.query.Ad() {
		r.wholeQuery = new(index.NewRequest(r.query.Ad()))
	}
	return r.wholeQuery
}

func busy(matches int) Reason {
	if matches == 1 {
		return Reason{Kind: ReasonBusy, Detail: "its only match is not free"}
	}
	return Reason{Kind: ReasonBusy, Detail: fmt.Sprintf("none of its %d matches is free", matches)}
}

// tooLarge says why a request does not fit in a match, if it does not.
func tooLarge(x *index.Index, q *index.Request, c index.Candidate) Reason {
	l := x.Ledger(c.Row)
	_, short := l.Fit(x.Pair(q, l.Ad()))
	if short == nil {
		return Reason{}
	}
	return Reason{ReasonTooLarge, c.Name, fmt.Sprintf("it fits in none of its matches; on %s, %v", c.Name, short)}
}

func holdReason(r *resource) Reason {
	if r.hold.Weight == 0 {
		return Reason{ReasonDraining, r.Name, fmt.Sprintf("%s is kept for it, and has %d claims to go", r.Name, len(r.claims))}
	}
	var victims []string
	for _, c := range r.claims {
		if !c.EndsAt.IsZero() {
			victims = append(victims, c.Request)
		}
	}
	if r.foreign != nil {
		victims = append(victims, r.foreign.Submitter)
	}
	return Reason{ReasonPreempting, r.Name, fmt.Sprintf("%s is kept for it, in place of %s", r.Name, strings.Join(victims, ", "))}
}
