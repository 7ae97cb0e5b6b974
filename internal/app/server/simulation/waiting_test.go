package simulation

import (
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// A search looks by brute force for claims that a waiting request or gang is sure to be allowed.
// It leaves alone all that is held or reserved for others, though the pool may use what they can spare.
type search struct {
	*model
	owner string
	stay  period
}

// checkNothingWaits is for a pool whose negotiation is over.
func (m *model) checkNothingWaits(now time.Time) {
	for _, name := range m.names(matchmaker.Request) {
		if g := m.gang(name); g != nil {
			m.checkGangCannotStart(g, now)
		} else if m.gangOf(name) == nil && m.wants(name) > 0 {
			m.checkCannotStart(name, now)
		}
	}
	for name := range m.intents {
		m.checkGangCannotStart(m.gang(name), now)
	}
}

func (m *model) checkCannotStart(request string, now time.Time) {
	ad := m.request(request)
	s, levels := search{m, request, period{now, m.durationOf(ad)}}, shapeOf(ad).within
	if running := m.claimsOf(request); len(running) > 0 && running[0].Part != nil {
		levels = []string{running[0].Part.Within}
	} else if len(running) > 0 || levels == nil {
		levels = []string{""}
	}
	for _, level := range levels {
		s.place(slices.Repeat([]string{request}, m.wants(request)), func(_, resource string) (*classad.Ad, bool) {
			return ad, m.suitsTopology(request, level, resource)
		}, func() bool { return true })
	}
}

func (m *model) checkGangCannotStart(g *gang, now time.Time) {
	s, ok := m.gangSearch(g, now)
	if !ok || m.satisfied(g) {
		return
	}
	bound := m.bound(g)
	for _, way := range g.ways {
		if strings.Trim(bound, way) != "" {
			continue
		}
		var missing []string
		for _, letter := range way {
			if !strings.ContainsRune(bound, letter) {
				missing = append(missing, g.member(letter))
			}
		}
		s.place(missing, func(request, resource string) (*classad.Ad, bool) {
			return m.memberAd(g, request), m.keepsDistinct(g, request, resource)
		}, func() bool { return s.mayStay(g, bound) })
	}
}

// gangSearch reports false for a gang that lacks a member's ad, or an intent that keeps away from some resource.
func (m *model) gangSearch(g *gang, now time.Time) (s search, ok bool) {
	s = search{m, g.name, period{from: now}}
	if g.intent != nil {
		return s, !slices.ContainsFunc(g.intent.status.Shuns, func(shun matchmaker.Shun) bool { return now.Before(shun.Until) })
	}
	var durations []time.Duration
	for _, letter := range g.members {
		e := m.entries[requestID(g.member(letter))]
		if e == nil {
			return s, false
		}
		durations = append(durations, m.durationOf(e.ad))
	}
	if !slices.Contains(durations, 0) {
		s.stay.length = slices.Max(durations)
	}
	return s, true
}

// mayStay reports whether some members would be granted the claims that they have, if those were all that their resources had.
func (s search) mayStay(g *gang, letters string) bool {
	for _, letter := range letters {
		c := s.claimsOf(g.member(letter))[0]
		ad, empty := s.memberAd(g, c.Request), roomOf(s.resource(c.Resource))
		again := empty.fit(ad)
		if again == nil || again.Whole != c.Whole || !empty.matches(ad, s.stay.from) || !s.keepsDistinct(g, c.Request, c.Resource) ||
			roomOf(empty.ad, s.claimsOn(c.Resource)...).overdrawn() ||
			!slices.EqualFunc(again.Amounts, c.Amounts, func(a, b matchmaker.Amount) bool { return a.Quantity == b.Quantity }) {
			return false
		}
	}
	return true
}

// place tries every resource for each request in turn, and fails the run if all get one and the result is valid.
func (s search) place(requests []string, adOn func(request, resource string) (_ *classad.Ad, allowed bool), valid func() bool) {
	if len(requests) == 0 {
		if valid() {
			var found []string
			for _, c := range where(s.claims, func(c *matchmaker.Claim) bool { return c.ID == 0 }) {
				found = append(found, c.Request+" on "+c.Resource)
			}
			nothingWaits.require(false, "there is room for %s", strings.Join(found, ", "))
		}
		return
	}
	for _, resource := range s.names(matchmaker.Resource) {
		ad, allowed := adOn(requests[0], resource)
		if !allowed {
			continue
		}
		if c := s.claimOn(resource, requests[0], ad); c != nil {
			s.claims = append(s.claims, c)
			s.place(requests[1:], adOn, valid)
			s.claims = s.claims[:len(s.claims)-1]
		}
	}
}

// claimOn returns the claim that a request may have on a resource, or nil.
func (s search) claimOn(resource, request string, ad *classad.Ad) *matchmaker.Claim {
	left, now := roomOf(s.resource(resource), s.claimsOn(resource)...), s.stay.from
	c := left.fit(ad)
	if c == nil || !left.matches(ad, now) || s.closed(resource, s.stay) || s.backsOff(request, resource, now) {
		return nil
	}
	c.Request, c.Resource = request, resource
	s.charge(c, ad)
	promised := s.promised()
	if slices.ContainsFunc(promised, func(p *matchmaker.Claim) bool { return p.Resource == resource }) || s.passed(c, append(promised, s.claims...)) != "" {
		return nil
	}
	return c
}

// promised returns claims that stand for all the room which is held, or reserved for others during the stay.
func (s search) promised() (claims []*matchmaker.Claim) {
	for _, h := range s.holds {
		if h.Request != s.owner || shapeOf(s.request(h.Request)).tasks > 0 {
			claims = append(claims, &matchmaker.Claim{
				Resource: h.Resource, Whole: true, Weight: h.Weight, Submitter: textOf(s.request(h.Request), "AccountingGroup"),
			})
		}
	}
	for _, v := range s.reservations {
		start := slices.MaxFunc([]time.Time{v.Start, s.stay.from}, time.Time.Compare)
		if v.Request == s.owner || !s.stay.overlaps(period{start, v.Duration}) {
			continue
		}
		for _, c := range v.Claims {
			c.Weight = max(c.Weight, s.weigh(&c))
			claims = append(claims, &c)
		}
	}
	return claims
}
