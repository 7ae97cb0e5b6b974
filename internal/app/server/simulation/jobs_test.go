package simulation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// The model's rules for what takes several claims, from docs/jobs.md, docs/gangs.md and docs/intents.md.

// A shape says how many claims a request takes, and where. An array has tasks, and any other request hosts.
type shape struct {
	tasks, minHosts, maxHosts int
	within                    []string
	across                    string
}

func shapeOf(request *classad.Ad) shape {
	s := shape{tasks: int(numberOf(request, "ArraySize")), minHosts: max(int(numberOf(request, "MinHosts")), 1), across: textOf(request, "PlaceAcross")}
	s.maxHosts = cmp.Or(int(numberOf(request, "MaxHosts")), s.minHosts)
	levels, _ := valueOf(request, "PlaceWithin").AsList()
	for _, level := range levels {
		name, _ := level.AsString()
		s.within = append(s.within, strings.TrimPrefix(name, "*"))
	}
	return s
}

func partOf(c *matchmaker.Claim) int {
	if c.Part == nil {
		return 0
	}
	return c.Part.Index
}

// wants returns how many claims a request must have together to go on, or 0 if it can use none.
func (m *model) wants(request string) int {
	e := m.entries[requestID(request)]
	s, has := shapeOf(e.ad), len(m.claimsOf(request))+len(e.done)
	switch {
	case s.tasks > 0:
		return min(max(s.tasks-has, 0), 1)
	case has < s.minHosts:
		return s.minHosts - has
	case has < s.maxHosts && len(e.done) == 0:
		return 1
	}
	return 0
}

// agree reports whether two resources have the same value of an attribute. Any two agree on "".
func (m *model) agree(attribute, a, b string) bool {
	return attribute == "" || valueOf(m.resource(a), attribute).Equal(valueOf(m.resource(b), attribute))
}

// suitsTopology reports whether a job that is placed at a level may have another claim on a resource.
// Its domain is that of its oldest claim, as the others' resources may have changed since.
func (m *model) suitsTopology(request, level, resource string) bool {
	claims, across := m.claimsOf(request), shapeOf(m.request(request)).across
	return (len(claims) == 0 || m.agree(level, claims[0].Resource, resource)) &&
		!slices.ContainsFunc(claims, func(c *matchmaker.Claim) bool { return across != "" && m.agree(across, c.Resource, resource) })
}

// A gang is the requests of a gang's ad or of an intent.
type gang struct {
	name string
	layout
	distinct string
	intent   *intent // nil for a gang's ad
}

func isIntentMember(request string) bool { return strings.Contains(request, "/") }

func (m *model) gang(name string) *gang {
	g := &gang{name: name, intent: m.intents[name]}
	var ad *classad.Ad
	if g.intent != nil {
		ad = g.intent.ads[0]
	} else if e := m.entries[requestID(name)]; e != nil && e.ad.Get("Layout") != nil {
		ad = e.ad
	} else {
		return nil
	}
	g.layout, g.distinct = layouts[int(numberOf(ad, "Layout"))], textOf(ad, "Distinct")
	return g
}

// gangOf returns the gang that a request is a member of, or nil. Each name starts with that of its gang.
func (m *model) gangOf(request string) *gang {
	if g := m.gang(request[:2]); g != nil && (g.intent != nil || strings.ContainsAny(request[2:], g.members)) {
		return g
	}
	return nil
}

// member returns the name of a member's request.
func (g *gang) member(letter rune) string {
	if g.intent != nil {
		return g.name + "/" + g.name + string(letter)
	}
	return g.name + string(letter)
}

// memberAd returns a member's ad, in which Gang reads the resource that the first member has.
func (m *model) memberAd(g *gang, request string) *classad.Ad {
	var ad *classad.Ad
	if g.intent != nil {
		ad = g.intent.ads[1+request[len(request)-1]-'a']
	} else {
		ad = m.request(request)
	}
	for _, first := range m.claimsOf(g.member('a')) {
		ad = ad.With(classad.Def("Gang", classad.RecordExpr(classad.New(classad.Def(g.name+"a", classad.RecordExpr(m.resource(first.Resource)))))))
	}
	return ad
}

// bound returns the letters of the members that have claims.
func (m *model) bound(g *gang) string {
	return string(where([]rune(g.members), func(letter rune) bool { return len(m.claimsOf(g.member(letter))) > 0 }))
}

func (m *model) satisfied(g *gang) bool {
	return slices.ContainsFunc(g.ways, func(way string) bool { return strings.Trim(way, m.bound(g)) == "" })
}

// keepsDistinct reports whether a member may be on a resource, given where the others are.
func (m *model) keepsDistinct(g *gang, request, resource string) bool {
	return g.distinct == "" || !slices.ContainsFunc(m.claims, func(c *matchmaker.Claim) bool {
		return c.Request != request && strings.HasPrefix(c.Request, g.name) && m.gangOf(c.Request) != nil && m.agree(g.distinct, c.Resource, resource)
	})
}

// checkStartedWhole fails if a job or a gang has just been granted fewer claims than it needs.
func (m *model) checkStartedWhole() {
	for _, request := range m.starting {
		m.checkHosts(request)
		if g := m.gangOf(request); g != nil {
			jobsWhole.require(m.satisfied(g), "%s was granted a claim, and its gang has only %q", request, m.bound(g))
		}
	}
	m.starting = nil
}

func (m *model) checkHosts(request string) {
	e := m.entries[requestID(request)]
	running, least := len(m.claimsOf(request)), shapeOf(e.ad).minHosts
	jobsWhole.require(running == 0 || running+len(e.done) >= least, "%s has %d of its %d hosts", request, running+len(e.done), least)
}

// checkJobsAreWhole is for a pool whose negotiation is over.
func (m *model) checkJobsAreWhole() {
	for _, request := range m.names(matchmaker.Request) {
		m.checkHosts(request)
	}
	for name, in := range m.intents {
		g := m.gang(name)
		jobsWhole.require(in.status.State != matchmaker.IntentSatisfied || m.satisfied(g), "the intent %s is satisfied with only %q", name, m.bound(g))
		jobsWhole.require(in.status.State != matchmaker.IntentPending || m.bound(g) == "", "the intent %s is pending, and has %q", name, m.bound(g))
	}
}
