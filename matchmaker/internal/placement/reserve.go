package placement

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Applicant is a request or a gang for which a reservation may be planned.
type Applicant struct {
	owner    string
	duration time.Duration
	// matches holds the resources whose claims could be in its way. If it is nil, any could.
	matches []index.Row
	// place returns the claims without which it cannot start, as things are supposed to be, or nil.
	place func() []*state.Claim
}

// MayReserve reports whether a request is of a kind that may hold a start time, and has waited long enough.
// A multi-host job that is running grows only into room that is free.
func (p *Planner) MayReserve(r *state.Request) bool {
	policy := p.State.Policy
	if policy.Duration == nil || r.Holds != "" || r.Job != nil && !r.Job.IsArray() && r.HasClaim() {
		return false
	}
	return policy.Backfill.Reservations > 0 && !p.Now.Before(r.Since.Add(policy.Backfill.After)) || p.waitedToDrain(r)
}

// RequestApplicant reports false if no resource would take the request even if it were empty.
func (p *Planner) RequestApplicant(q *Query) (a Applicant, ok bool) {
	a = Applicant{owner: q.Name, duration: q.Duration}
	p.seeingStanding(q, func() {
		ok = false
		for range p.Unclaimed().Offers(&q.unclaimed) {
			ok = true
			break
		}
		if ok {
			a.matches = p.Unclaimed().AppendMatches(nil, &q.unclaimed)
		}
	})
	a.place = func() (claims []*state.Claim) {
		barred := q.forbiddenEverywhere
		p.seeingStanding(q, func() {
			claims = nil
			if q.Job != nil {
				least, _ := q.Job.Wants()
				claims, _ = p.placeParts(q, least)
			} else if claim, _ := p.search(p.Remaining(), q); claim != nil {
				claims = []*state.Claim{claim}
			}
		})
		q.forbiddenEverywhere = barred
		return claims
	}
	return a, ok && q.Costly() == ""
}

// GangApplicant takes a sound gang.
func (p *Planner) GangApplicant(g *state.GangAd) Applicant {
	tree, _ := p.State.Assemble(g)
	return Applicant{owner: g.Name, duration: p.gangDuration(tree), place: func() (claims []*state.Claim) {
		for _, b := range p.bindMandatory(g) {
			b.Claim.Request = b.Member
			claims = append(claims, new(b.Claim))
		}
		return claims
	}}
}

// gangDuration returns the longest of the members' durations, or 0 if one is not known.
func (p *Planner) gangDuration(t *gang.Tree) (longest time.Duration) {
	for _, m := range t.Members {
		d := p.State.Policy.DurationOf(m.Ad)
		if d == 0 {
			return 0
		}
		longest = max(longest, d)
	}
	return longest
}

// PlanReservation returns the earliest time at which the expected ends of claims leave an applicant room,
// beside the reservations of others. One that it has is kept, unless it can be earlier or no longer
// holds. The result has no claims if there is no such time.
func (p *Planner) PlanReservation(a Applicant) (plan state.Reservation, changed bool) {
	old := p.State.ReservationOf(a.owner)
	var before time.Time
	if old != nil && old.Duration == a.duration && p.stillHolds(old) {
		before = latest(old.Start, p.Now)
	}
	ending, times := p.endsBefore(a, before)
	plan = state.Reservation{Owner: a.owner, Duration: a.duration}
	feasible := func(i int) bool {
		ended := ending[:sort.Search(len(ending), func(n int) bool { return !ending[n].EndsBy(times[i]) })]
		defer p.suppose(ended, nil)()
		defer p.supposeTime(times[i], ended)()
		claims := a.place()
		if claims != nil {
			plan.Start, plan.Claims = times[i], claims
		}
		return claims != nil
	}
	// Room grows with time, except that a start may be too late to end before a window.
	// So the times up to each such start are searched by themselves.
	low := 0
	for _, high := range append(p.startsBeforeWindows(a, times), len(times)) {
		if low < high && plan.Claims == nil && (before.IsZero() || feasible(high-1)) {
			searchUpwards(low, high, feasible)
		}
		low = high
	}
	if plan.Claims == nil && !before.IsZero() {
		return *old, false
	}
	return plan, !samePlan(old, plan)
}

// searchUpwards seeks the least i in [low, high) that is feasible, and makes that the last for which the test holds.
// The first few ends are mostly enough, and supposing that a claim has ended takes time.
// So the distance doubles until there is room, and the last stretch is then halved.
func searchUpwards(low, high int, feasible func(i int) bool) {
	first, next := low, low
	for next < high && !feasible(next) {
		low, next = next+1, min(2*next-first+1, max(high-1, next+1))
	}
	if next < high {
		sort.Search(next-low, func(i int) bool { return feasible(low + i) })
	}
}

// samePlan takes a nil for no reservation. A plan may come out the same though it did not seem to
// hold, as [Planner.stillHolds] fits it after the others that start with it, and a search before them.
func samePlan(old *state.Reservation, plan state.Reservation) bool {
	if old == nil {
		return plan.Claims == nil
	}
	return old.Start.Equal(plan.Start) && old.Duration == plan.Duration && slices.EqualFunc(old.Claims, plan.Claims, func(a, b *state.Claim) bool {
		return a.Request == b.Request && a.Resource == b.Resource && a.Submitter == b.Submitter && a.Weight == b.Weight &&
			slices.Equal(a.Charges, b.Charges) && slices.Equal(a.Quantities, b.Quantities)
	})
}

// endsBefore returns, in order, the claims whose end may help an applicant, and the times at which
// it may first have room. Unless the bound is zero, all are before that.
func (p *Planner) endsBefore(a Applicant, bound time.Time) (ending []*state.Claim, times []time.Time) {
	inTime := func(t time.Time) bool { return bound.IsZero() || latest(t, p.Now).Before(bound) }
	// A claim elsewhere helps only by what it frees under a ceiling, a quota or a limit.
	anywhere := a.matches == nil || len(p.blockers) > 0
	for c := range p.State.ClaimsByEnd() {
		if !inTime(c.ExpectedEnd()) {
			break
		}
		if _, matches := slices.BinarySearch(a.matches, p.State.Resource(c.Resource).Row); matches || anywhere {
			ending, times = append(ending, c), append(times, latest(c.ExpectedEnd(), p.Now))
		}
	}
	for _, v := range p.State.Reservations {
		if end := p.reservedPeriod(v).from.Add(v.Duration); v.Owner != a.owner && v.Duration != 0 && inTime(end) {
			times = append(times, end)
		}
	}
	for _, w := range p.windowsFor(a) {
		if w.Until.After(p.Now) && inTime(w.Until) {
			times = append(times, w.Until)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return ending, slices.CompactFunc(times, time.Time.Equal)
}

// supposeTime has searches seek claims that start at a later time, by which some have ended.
func (p *Planner) supposeTime(t time.Time, ended []*state.Claim) (restore func()) {
	p.supposedTime, p.supposedEnded = t, make(map[state.ClaimID]bool, len(ended))
	for _, c := range ended {
		p.supposedEnded[c.ID] = true
	}
	return func() { p.supposedTime, p.supposedEnded = time.Time{}, nil }
}

// stillHolds reports whether a reservation can start as planned, if those before it do.
func (p *Planner) stillHolds(v *state.Reservation) bool {
	all, mine := p.State.Reservations, p.reservedPeriod(v)
	upToIt := all[:slices.Index(all, v)+1]
	checked := map[string]bool{}
	for _, c := range v.Claims {
		if checked[c.Resource] {
			continue
		}
		checked[c.Resource] = true
		here := slices.DeleteFunc(slices.Clone(upToIt), func(other *state.Reservation) bool {
			return other.On(c.Resource) == nil || !p.reservedPeriod(other).lastsUntil(mine.from)
		})
		r := p.State.Resource(c.Resource)
		// A preemption holds a resource only for its grace, and what it then grants is seen to leave room or not.
		open := r.Available() || r.Hold.Weight > 0 && !r.Cordoned && !r.PassedOver
		if !open || r.SetAside != "" || p.windowDuring(mine, r.Name) != nil || p.firstWithoutRoom(r, r.Ledger, mine.from, here) != nil {
			return false
		}
	}
	return true
}

// ExpectedStart returns when a waiting request is to start, if it or its gang has a reservation.
// Otherwise it returns the earliest time at which it could, if no other request went first, or the zero time.
func (p *Planner) ExpectedStart(r *state.Request) (start time.Time, reserved bool) {
	if p.State.Policy.Duration == nil || !r.Waits() && !r.IsGangAd {
		return time.Time{}, false
	}
	g := p.State.GangOf(r)
	if r.IsGangAd {
		g = p.State.GangAd(r.Name)
	}
	var a Applicant
	if g == nil {
		q := NewQuery(r)
		p.Choose(q) // to learn whether the accounts are in its way
		var ok bool
		if a, ok = p.RequestApplicant(q); !ok {
			return time.Time{}, false
		}
	} else if _, fault := p.State.Assemble(g); fault == "" {
		a = p.GangApplicant(g)
	} else {
		return time.Time{}, false
	}
	if v := p.State.ReservationOf(a.owner); v != nil {
		return latest(v.Start, p.Now), true
	}
	plan, _ := p.PlanReservation(a)
	return plan.Start, false
}

// reservationReason names the last claim or reservation that one waits for.
func (p *Planner) reservationReason(v *state.Reservation) Reason {
	where := v.Claims[0].Resource
	if len(v.Claims) > 1 {
		where = fmt.Sprintf("%d places, such as %s", len(v.Claims), where)
	}
	detail := fmt.Sprintf("it is to start at %s on %s", timeText(v.Start), where)
	var last *state.Claim
	for c := range p.State.ClaimsByEnd() {
		if !c.EndsBy(v.Start) {
			break
		}
		if v.On(c.Resource) != nil || c.ExpectedEnd().Equal(v.Start) && last == nil {
			last = c
		}
	}
	after := slices.IndexFunc(p.State.Reservations, func(other *state.Reservation) bool {
		return other.Duration != 0 && other.Start.Add(other.Duration).Equal(v.Start)
	})
	switch window := p.windowAwaited(v); {
	case window != "":
		detail += window
	case after >= 0:
		detail += ", after " + p.State.Reservations[after].Owner + " has had its turn"
	case last != nil && last.EndsBy(p.Now):
		detail += ", once " + last.Request + " ends, which has overrun its duration"
	case last != nil:
		detail += ", once " + last.Request + " ends"
	}
	return Reason{Reserved, v.Claims[0].Resource, detail}
}
