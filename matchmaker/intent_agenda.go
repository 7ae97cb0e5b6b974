package matchmaker

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/btree"
)

// An urgency says why an intent is on the agenda. The lesser goes first.
type urgency uint8

const (
	toRepair  urgency = iota + 1 // it has lost a claim
	toCheck                      // it, one of its resources, or the time has changed
	toHeal                       // it is degraded, and something may have come free
	toBind                       // likewise, but it is pending
	toImprove                    // likewise, but it lacks only an optional part
)

// An agenda holds the intents that negotiation has to look at. Like the queue it is
// no part of a pool's state: a pool that is rebuilt looks at every intent once.
type agenda struct {
	due *btree.BTreeG[*intent]
	// wanting are those that lack something. They go on the agenda together, in a
	// round, if the queue has been stirred since the last.
	wanting map[*intent]bool
	round   uint64
	// yielding says that the requests have had no step since that round began.
	yielding bool
	// concerned holds, by resource, the intents that have a seat on it or shun it.
	concerned map[string]map[*intent]bool
	// timed are those whose latest search read the clock.
	timed  map[*intent]bool
	states map[IntentState]int
}

// A turn is an intent's place on the agenda.
type turn struct {
	urgency urgency
	rest    rest
	// changed names the resource whose change put it there.
	changed string
}

func newAgenda() agenda {
	before := func(a, b *intent) bool {
		return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.place, b.place), strings.Compare(a.Name, b.Name)) < 0
	}
	return agenda{
		due: btree.NewBTreeGOptions(before, btree.Options{NoLocks: true}), wanting: map[*intent]bool{},
		concerned: map[string]map[*intent]bool{}, timed: map[*intent]bool{}, states: map[IntentState]int{},
	}
}

func (a *agenda) add(in *intent, u urgency) {
	if in.urgency == 0 || u < in.urgency {
		a.due.Delete(in)
		in.urgency = u
		a.due.Set(in)
	}
}

func (a *agenda) remove(in *intent) {
	a.due.Delete(in)
	in.urgency, in.changed = 0, ""
}

func (a *agenda) concern(resource string, in *intent, on bool) {
	if !on {
		if delete(a.concerned[resource], in); len(a.concerned[resource]) == 0 {
			delete(a.concerned, resource)
		}
		return
	}
	if a.concerned[resource] == nil {
		a.concerned[resource] = map[*intent]bool{}
	}
	a.concerned[resource][in] = true
}

// track starts or stops keeping track of what an intent's status depends on.
func (p *Pool) track(in *intent, on bool) {
	a := &p.agenda
	for _, s := range in.Seats {
		if !s.Own {
			a.concern(s.Resource, in, on)
		}
	}
	for _, s := range in.Shuns {
		a.concern(s.Resource, in, on)
		p.setTimer(s.timer(in), on)
	}
	if delete(a.wanting, in); !on {
		a.states[in.State]--
		return
	}
	if a.states[in.State]++; in.wanting() {
		a.wanting[in] = true
	}
}

func (s Shun) timer(in *intent) timer {
	return timer{at: s.Until, kind: retryTimer, request: in.Name, resource: s.Resource}
}

// endRefusals ends the shuns that refusals caused: those of one resource, or with "" all.
func (p *Pool) endRefusals(in *intent, resource string) {
	ends := func(s Shun) bool { return s.Refused && (resource == "" || s.Resource == resource) }
	if slices.ContainsFunc(in.Shuns, ends) {
		p.track(in, false)
		in.Shuns = slices.DeleteFunc(in.Shuns, ends)
		p.track(in, true)
	}
}

// noteLoss notes that a member of an intent has lost its claim.
func (p *Pool) noteLoss(in *intent, c *Claim, e Ended) {
	s := &in.Seats[in.seatOf[c.Request[len(in.Name)+1:]]]
	s.Claim, s.Lost, s.LostAt = 0, e.Cause, e.At
	if in.Supervised {
		s.LostAd = p.resources.get(c.Resource).Ad
	}
	p.agenda.add(in, toRepair)
}

// alert tells the intents that a resource concerns that it has changed.
func (p *Pool) alert(resource string) {
	var concerned []*intent
	for in := range p.agenda.concerned[resource] {
		concerned = append(concerned, in)
	}
	for _, in := range concerned {
		p.endRefusals(in, resource)
		for i, s := range in.Seats {
			if s.Claim != 0 && s.Resource == resource {
				in.Seats[i].Changed, in.changed = in.Supervised, resource
				p.agenda.add(in, toCheck)
			}
		}
	}
}

// roundDue reports whether an intent that lacks something may now be able to have it.
func (p *Pool) roundDue() bool { return len(p.agenda.wanting) > 0 && p.agenda.round != p.queue.stirs }

func (p *Pool) intentsDue() bool { return p.agenda.due.Len() > 0 || p.roundDue() }

// tendIntents works through the agenda for about so many steps, and reports whether
// it got to the end. A new round waits until the requests have had a step, so that
// intents which cannot be satisfied do not starve them.
func (p *Pool) tendIntents(now time.Time, steps int) bool {
	a := &p.agenda
	if p.roundDue() && !a.yielding {
		a.round, a.yielding = p.queue.stirs, true
		for in := range a.wanting {
			if !in.rest.lasts(now) {
				a.add(in, [...]urgency{IntentDegraded: toHeal, IntentPending: toBind, IntentSatisfied: toImprove}[in.State])
			}
		}
	}
	for spent := 0; a.due.Len() > 0; {
		if spent >= steps {
			return false
		}
		in, _ := a.due.Min()
		spent += p.repair(now, in)
		p.setAsideBlamed()
	}
	a.yielding = false
	return true
}

// A rest is the time until which a long search that came to nothing is not repeated.
type rest struct{ until time.Time }

const (
	// A search of longSearch steps or more is followed by restFactor times as long a rest.
	longSearch = 20_000
	restFactor = 10
)

func (r rest) lasts(now time.Time) bool { return now.Before(r.until) }

func (p *Pool) restAfter(now time.Time, steps int) rest {
	if steps < longSearch {
		return rest{}
	}
	until := now.Add(restFactor * time.Duration(steps) * time.Microsecond)
	p.setTimer(timer{at: until, kind: retryTimer}, true)
	return rest{until}
}
