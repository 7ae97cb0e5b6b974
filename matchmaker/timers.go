package matchmaker

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

type timerKind uint8

const (
	acceptTimer  timerKind = iota // a claim has not been accepted
	graceTimer                    // a preempted claim's grace is over
	backOffTimer                  // a pair may be offered again
	drainTimer                    // a request has waited long enough to hold a resource
	retryTimer                    // a shun or a rest is over
)

// A timer is a time at which the pool has something to do.
type timer struct {
	at                time.Time
	kind              timerKind
	claim             ClaimID
	request, resource string
}

func (t timer) before(u timer) bool {
	return cmp.Or(t.at.Compare(u.at), cmp.Compare(t.kind, u.kind), cmp.Compare(t.claim, u.claim),
		strings.Compare(t.request, u.request), strings.Compare(t.resource, u.resource)) < 0
}

func (p *Pool) setTimer(t timer, on bool) {
	switch {
	case t.at.IsZero():
	case on:
		// A time that has been stored has no monotonic reading, and must still find its timer.
		t.at = t.at.Round(0)
		p.timers.Set(t)
	default:
		p.timers.Delete(t)
	}
}

// clock returns the time that expressions read.
func (p *Pool) clock(now time.Time) int64 {
	return now.Unix() - now.Unix()%int64(p.config.Tick/time.Second)
}

// mindsClock reports whether a request that has failed may fare better at another time.
func (p *Pool) mindsClock() bool {
	return len(p.agenda.timed) > 0 || len(p.queue.lots) > 0 &&
		(p.left.ReadsClock() || p.whole != nil && p.whole.ReadsClock() || p.injecting || p.config.Preemption.enabled())
}

// Due returns when the pool next has something to do unasked, in [Pool.Advance]
// and then [Pool.Step]. It is zero if there is nothing.
func (p *Pool) Due() time.Time {
	next, _ := p.timers.Min()
	if tick := time.Unix(p.tick, 0).Add(p.config.Tick); p.mindsClock() && (next.at.IsZero() || tick.Before(next.at)) {
		return tick
	}
	return next.at
}

// Advance ends the claims and back-offs whose time has come. It grants nothing.
// [Pool.Step] and [Pool.Negotiate] start with it.
func (p *Pool) Advance(now time.Time) []Change {
	p.advance(now)
	return p.done()
}

func (p *Pool) advance(now time.Time) {
	if tick := p.clock(now); tick != p.tick {
		if p.tick = tick; p.mindsClock() {
			p.queue.stir()
		}
		for in := range p.agenda.timed {
			if !in.rest.lasts(now) {
				p.agenda.add(in, toCheck)
			}
		}
	}
	for t, ok := p.timers.Min(); ok && !t.at.After(now); t, ok = p.timers.Min() {
		switch t.kind {
		case acceptTimer:
			c, _ := p.claims.Get(t.claim)
			p.refuse(now, c)
		case graceTimer:
			p.do(Ended{t.claim, CausePreempted, now})
		case backOffTimer:
			p.endBackOff(p.requests.get(t.request), t.resource)
		case retryTimer:
			p.timers.Delete(t)
			p.queue.stir()
		case drainTimer:
			p.timers.Delete(t)
			p.enqueue(p.requests.get(t.request))
		}
	}
}

func (b BackedOff) timer() timer {
	return timer{at: b.Until, kind: backOffTimer, request: b.Request, resource: b.Resource}
}

func (b BackedOff) apply(p *Pool) {
	request, resource := p.requests.get(b.Request), p.resources.get(b.Resource)
	p.endBackOff(request, b.Resource)
	if resource.backedOff == nil {
		resource.backedOff = map[string]bool{}
	}
	request.backOffs, resource.backedOff[b.Request] = append(request.backOffs, b), true
	p.setTimer(b.timer(), true)
}

func (p *Pool) endBackOff(r *request, resource string) {
	if i := slices.IndexFunc(r.backOffs, func(b BackedOff) bool { return b.Resource == resource }); i >= 0 {
		p.setTimer(r.backOffs[i].timer(), false)
		r.backOffs = slices.Delete(r.backOffs, i, i+1)
		delete(p.resources.get(resource).backedOff, r.Name)
		p.queue.stir()
	}
}

func (p *Pool) endBackOffsOf(r *request) {
	for len(r.backOffs) > 0 {
		p.endBackOff(r, r.backOffs[len(r.backOffs)-1].Resource)
	}
}

func (p *Pool) endBackOffs(r *resource) {
	for name := range r.backedOff {
		p.endBackOff(p.requests.get(name), r.Name)
	}
}
