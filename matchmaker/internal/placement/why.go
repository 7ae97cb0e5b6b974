package placement

import (
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Why returns the reason that a request waits. It need not be in the pool.
func (p *Planner) Why(r *state.Request) Reason { return p.reasonOf(NewQuery(r)) }

// A Wait is a reason, with what tells apart the requests that are [Busy] or [TooLarge].
type Wait struct {
	Reason
	// Match is a resource that the request would like best, and Lacks the named resource that it has too little of. Either may be unset.
	Match *state.Resource
	Lacks string
}

// WaitOf is [Planner.Why] with the rest of a [Wait].
func (p *Planner) WaitOf(r *state.Request) Wait {
	q := NewQuery(r)
	reason := p.reasonOf(q)
	return Wait{reason, q.match, q.lacks}
}

func (p *Planner) reasonOf(q *Query) Reason {
	r := q.Request
	switch {
	case !r.WantsClaim():
		return Reason{}
	case r.SetAside != "":
		return Reason{Kind: SetAside, Detail: r.SetAside}
	case r.PassedOver:
		return Reason{Kind: NotIdle, Detail: r.WhyPassedOver()}
	case r.InIntent:
		intent := p.State.IntentOf(r.Name).Name
		return Reason{InGang, intent, "it has lost its claim, and the next negotiation repairs " + intent}
	case r.IsGangAd:
		return p.gangReason(p.State.GangAd(r.Name), r)
	}
	if g := p.State.GangOf(r); g != nil {
		return p.gangReason(g, r)
	}
	var reason Reason
	p.seeingStanding(q, func() {
		q.match, q.lacks = nil, ""
		reason = p.why(q)
		if reason.Kind == Busy {
			reason.Detail += p.bestWindowNote(q)
		}
	})
	if v := p.State.ReservationOf(r.Name); v != nil && reason.Kind != Pending {
		reason = p.reservationReason(v)
	}
	if costly := q.Costly(); costly != "" {
		return Reason{Kind: SetAside, Detail: costly}
	}
	return reason
}

func (p *Planner) why(q *Query) Reason {
	if q.Job != nil {
		if reason := p.whyJob(q); reason.Kind != 0 {
			return reason
		}
	}
	claim, reason := p.Choose(q)
	switch {
	case claim != nil:
		return Reason{Pending, claim.Resource, claim.Resource + " is free for it"}
	case q.Holds != "":
		return p.holdReason(p.State.HeldBy(q.Request))
	case reason.Kind != Busy:
		return reason
	}
	unclaimed, remaining := p.Unclaimed(), p.Remaining()
	for range unclaimed.Offers(&q.unclaimed) {
		reason := busy(unclaimed.Count(&q.unclaimed))
		reason.Detail += p.whatRanOut(q)
		return reason
	}
	for c := range unclaimed.Matches(&q.unclaimed) {
		return q.tooLarge(unclaimed, &q.unclaimed, c)
	}
	// Only what is left of some resources can match.
	for c := range remaining.Matches(&q.remaining) {
		if reason := q.tooLarge(remaining, &q.remaining, c); reason.Kind != 0 {
			return reason
		}
		return busy(remaining.Count(&q.remaining))
	}
	return Reason{Kind: NoMatch, Detail: "every pair fails one side's Requirements"}
}

func busy(matches int) Reason {
	if matches == 1 {
		return Reason{Kind: Busy, Detail: "its only match is not free"}
	}
	return Reason{Kind: Busy, Detail: fmt.Sprintf("none of its %d matches is free", matches)}
}

// whatRanOut returns the end of a [Busy] reason: what a request lacks on its best match that is not
// passed over, or else why the best is passed over. It may be empty.
func (p *Planner) whatRanOut(q *Query) string {
	var passedOver string
	examined := 0
	for c := range p.Unclaimed().Offers(&q.unclaimed) {
		r := p.State.ResourceAt(c.Row)
		q.match = r
		if r.Available() && r.Ledger.Kind() != capacity.Plain {
			if _, short := r.Ledger.Fit(p.Remaining().Pair(&q.remaining, r.Ledger.Ad())); short != nil {
				q.lacks = short.Name
				return fmt.Sprintf("; on %s, %v", r.Name, short)
			}
		}
		if r.PassedOver && r.Foreign == nil && passedOver == "" {
			passedOver = fmt.Sprintf("; %s %s", r.Name, r.WhyPassedOver())
		}
		// Only a dump has many claimed slots ahead of the one that they were carved from.
		examined++
		if examined == shortlist || !r.PassedOver {
			break
		}
	}
	return passedOver
}

// tooLarge says why a request does not fit in a match, if it does not.
func (q *Query) tooLarge(x *index.Searcher, request *index.Request, c index.Candidate) Reason {
	l := x.Ledger(c.Row)
	_, short := l.Fit(x.Pair(request, l.Ad()))
	if short == nil {
		return Reason{}
	}
	q.lacks = short.Name
	return Reason{TooLarge, c.Name, fmt.Sprintf("it fits in none of its matches; on %s, %v", c.Name, short)}
}

func (p *Planner) holdReason(r *state.Resource) Reason {
	if r.Hold.Weight == 0 {
		return Reason{Draining, r.Name, fmt.Sprintf("%s is kept for it, and has %d claims to go", r.Name, jobsOn(r))}
	}
	var victims []string
	for c := range p.State.ClaimsOn(r) {
		if !c.EndsAt.IsZero() {
			victims = append(victims, c.Request)
		}
	}
	if r.Foreign != nil {
		victims = append(victims, r.Foreign.Submitter)
	}
	return Reason{Preempting, r.Name, fmt.Sprintf("%s is kept for it, in place of %s", r.Name, strings.Join(victims, ", "))}
}
