package simulation

import (
	"reflect"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/matchmaker"
)

// checkGrant checks a claim against the pool just before it.
func (m *model) checkGrant(c *matchmaker.Claim) {
	nothingLost.require(c.ID > m.lastClaim, "%v comes after %v", c.ID, m.lastClaim)
	request, g := m.request(c.Request), m.gangOf(c.Request)
	if g != nil {
		m.seen["claims of gangs and intents"]++
		request = m.memberAd(g, c.Request)
		matched.require(m.keepsDistinct(g, c.Request, c.Resource), "%s on %s is not distinct from its gang", c.Request, c.Resource)
	}
	left := roomOf(m.resource(c.Resource), m.claimsOn(c.Resource)...)
	want := left.fit(request)
	notOverdrawn.require(want != nil, "%s does not fit in what is left of %s", c.Request, c.Resource)
	notOverdrawn.require(c.Whole == want.Whole && reflect.DeepEqual(c.Amounts, want.Amounts), "%s has %v of %s, and should have %v", c.Request, c.Amounts, c.Resource, want.Amounts)
	matched.require(left.matches(request, c.Granted), "%s does not match %s", c.Request, c.Resource)

	want.Resource = c.Resource
	m.charge(want, request)
	withinLimits.require(c.Submitter == want.Submitter && c.Weight == want.Weight && slices.Equal(c.Charges, want.Charges), "%+v should be charged as %+v", c, want)
	passed := m.passed(want, m.claims)
	withinLimits.require(passed == "", "%s on %s passes %s", c.Request, c.Resource, passed)

	m.checkPart(c)
	m.checkPromises(c, g)
}

func (m *model) checkPart(c *matchmaker.Claim) {
	jobsWhole.require(m.wants(c.Request) > 0, "%s has more claims than it asks for", c.Request)
	repeats := slices.Contains(m.entries[requestID(c.Request)].done, partOf(c)) ||
		slices.ContainsFunc(m.claimsOf(c.Request), func(other *matchmaker.Claim) bool { return partOf(other) == partOf(c) })
	jobsWhole.require(!repeats, "part %d of %s runs twice", partOf(c), c.Request)
	if c.Part != nil {
		m.seen["parts of jobs"]++
		matched.require(m.suitsTopology(c.Request, c.Part.Within, c.Resource), "%s on %s is outside its topology", c.Request, c.Resource)
	}
}

func (m *model) checkPromises(c *matchmaker.Claim, g *gang) {
	stay := period{c.Granted, c.Duration}
	promisesKept.require(!m.entries[resourceID(c.Resource)].cordoned && !m.closed(c.Resource, stay), "%s has %s, which is cordoned", c.Request, c.Resource)
	promisesKept.require(isIntentMember(c.Request) || !m.backsOff(c.Request, c.Resource, c.Granted), "%s has %s, which it backs off from", c.Request, c.Resource)
	for _, v := range m.reservations {
		if v.Request != c.Request && (g == nil || v.Request != g.name) && !m.mayDelayOthers(c) {
			promisesKept.require(!m.hasRoomAtStart(v, c.Resource, nil) || m.hasRoomAtStart(v, c.Resource, c), "%s on %s delays %s", c.Request, c.Resource, v.Request)
		}
	}
}

// ownersOf returns the names under which room may have been reserved for a claim: its request's, and its gang's.
func (m *model) ownersOf(c *matchmaker.Claim) []string {
	if g := m.gangOf(c.Request); g != nil {
		return []string{c.Request, g.name}
	}
	return []string{c.Request}
}

// mayDelayOthers reports whether a claim may take reserved room. It may if its own reservation is overdue, or its group may be reclaiming that.
func (m *model) mayDelayOthers(c *matchmaker.Claim) bool {
	if slices.ContainsFunc(m.ownersOf(c), func(owner string) bool { return slices.Contains(m.overdue, owner) }) {
		return true
	}
	return m.policy.Preemption.Reclaim && len(m.policy.Groups) > 0 && strings.Contains(c.Submitter, ".") && slices.Contains(m.preempting, c.Request)
}

// hasRoomAtStart reports whether a resource will have room for a reservation beside the claims that
// are not expected to end by then. Unless it is nil, one more claim counts among those.
func (m *model) hasRoomAtStart(v matchmaker.Reservation, resource string, more *matchmaker.Claim) bool {
	claims := m.claimsOn(resource)
	if more != nil {
		claims = append(claims, more)
	}
	claims = where(claims, func(c *matchmaker.Claim) bool { return period{c.Granted, c.Duration}.lastsUntil(v.Start) })
	planned := where(v.Claims, func(c matchmaker.Claim) bool { return c.Resource == resource })
	for _, c := range planned {
		fitted := roomOf(m.resource(resource), claims...).fit(m.request(c.Request))
		if fitted == nil {
			return false
		}
		claims = append(claims, fitted)
	}
	return true
}
