package gang

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/domain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A cohort is like members that must be in the domain of another, their leader, as when
// each requires other.Rack == Gang.leader.Rack. Counting the room in each domain shows where
// they cannot fit, so the search need not find that out by trying.
//
// Every count is an upper bound. So it rules out no solution, and changes none that is found.
type cohort struct {
	leader  *Member
	attr    classad.Name
	members []*Member

	// held counts the members' claims on each resource, which may stay where no new one could go.
	held map[siteKey]int
	// avoiding counts the members that may not have each resource of the pool, by its name.
	avoiding map[string]int
	// onePerHost says that a Distinct keeps the members off each other's resources.
	onePerHost, leaderApart bool
	requests                map[*index.Searcher]*index.Request

	// room is how many members each resource takes before any tentative claim, and domainRoom each domain.
	room       map[siteKey]int
	domainRoom map[domain.Key]int
	// besideLeader is the most members that each domain takes once the leader is in it, and largest the most that any does.
	besideLeader map[domain.Key]int
	largest      int
}

// findCohorts groups the members by their ties, and counts each group's room. There must be no tentative claims.
func (s *search) findCohorts() map[*Member][]*cohort {
	type identity struct {
		leader   *Member
		attr     classad.Key
		guard    branch
		classKey string
	}
	byIdentity := map[identity]*cohort{}
	of := map[*Member][]*cohort{}
	var all []*cohort
	for _, v := range s.order { // in which a member follows those that it reads
		m := v.member
		if m == nil || !m.countable() {
			continue
		}
		for _, t := range m.ties {
			id := identity{t.to, t.attr.Key(), m.guard, s.classKeys[m.id]}
			// In a chain of like members, each tied to the one before, all have the first's leader.
			for _, c := range of[t.to] {
				if c.attr.Is(t.attr) && t.to.guard == m.guard && s.classKeys[t.to.id] == id.classKey {
					id.leader = c.leader
				}
			}
			c := byIdentity[id]
			if c == nil {
				c = &cohort{leader: id.leader, attr: t.attr}
				byIdentity[id], all = c, append(all, c)
			}
			if !slices.Contains(of[m], c) {
				c.members, of[m] = append(c.members, m), append(of[m], c)
			}
		}
	}
	// A cohort is checked when its first member is placed.
	byFirst := map[*Member][]*cohort{}
	for _, c := range all {
		if len(c.members) > 1 && c.leader.countable() && !s.halted() && s.countRoom(c) {
			byFirst[c.members[0]] = append(byFirst[c.members[0]], c)
		}
	}
	return byFirst
}

// countable reports whether a member's relaxed request says where it could go, and what it would take.
func (m *Member) countable() bool {
	return !m.opaque && !m.callsEval && m.Ad.Lookup(attrChoices) == nil
}

// countRoom fills in a cohort's counts. It reports false if they would say nothing.
func (s *search) countRoom(c *cohort) bool {
	s.noteLimits(c)
	c.room, c.domainRoom = map[siteKey]int{}, map[domain.Key]int{}
	for _, x := range []*index.Searcher{s.own, s.pool.Index} {
		c.requests[x] = new(index.NewRequest(s.relaxed(c.members[0])))
		for _, h := range domain.Hosts(x, c.requests[x]) {
			c.room[siteKey{x, h.Row}] = c.limit(siteKey{x, h.Row}, h.Room)
		}
		if c.requests[x].Costly != "" {
			return false
		}
	}
	for at, held := range c.held {
		c.room[at] = max(c.room[at], held)
	}
	s.spent += len(c.room) / hostsPerStep
	for at, room := range c.room {
		if !steady(at.index.Ledger(at.row), c.attr, 0) {
			return false
		}
		c.domainRoom[c.domainOf(at)] += room
	}
	return len(c.room) > 0 && s.countBesideLeader(c)
}

// noteLimits finds what, beside matching, decides how many members a resource takes.
func (s *search) noteLimits(c *cohort) {
	c.held, c.avoiding, c.requests = map[siteKey]int{}, map[string]int{}, map[*index.Searcher]*index.Request{}
	for _, m := range c.members {
		if h := s.holds[m.id]; h != nil && h.Share != nil {
			c.held[h.site.siteKey]++
		}
		for name := range s.options.Avoid[m.Name] {
			c.avoiding[name]++
		}
	}
	for _, r := range c.members[0].rules {
		if r.clauses == nil && !slices.ContainsFunc(c.members, func(m *Member) bool { return !slices.Contains(m.rules, r) }) {
			c.onePerHost, c.leaderApart = true, c.leaderApart || slices.Contains(c.leader.rules, r)
		}
	}
	if len(s.tree.Own) > 0 {
		c.avoiding = nil // one of the gang's own resources may have the same name
	}
}

// limit returns how many members a resource takes, given how many new claims it has room for.
func (c *cohort) limit(at siteKey, room int) int {
	if c.onePerHost {
		room = min(room, 1)
	}
	return min(room, len(c.members)-c.avoiding[at.index.Name(at.row)])
}

// lost returns how many fewer members a resource takes if its books are as in a ledger.
// Beside a new claim of another member, a held one stays only if it still fits.
func (c *cohort) lost(at siteKey, l *capacity.Ledger, newClaim bool) int {
	if c.room[at] == 0 {
		return 0
	}
	room := c.limit(at, domain.Room(at.index, c.requests[at.index], l))
	if !newClaim {
		room = max(room, c.held[at])
	}
	return max(c.room[at]-room, 0)
}

func (c *cohort) domainOf(at siteKey) domain.Key {
	return domain.KeyOf(domain.Value(at.index.Ledger(at.row), at.index.Name(at.row), c.attr))
}

// countBesideLeader tries the leader on each of its resources, and keeps the best for each domain.
func (s *search) countBesideLeader(c *cohort) bool {
	c.besideLeader = map[domain.Key]int{}
	usable := true
	try := func(at siteKey, share capacity.Share, newClaim bool) {
		l, key := at.index.Ledger(at.row), c.domainOf(at)
		usable = usable && steady(l, c.attr, 0)
		room := c.domainRoom[key]
		if best, tried := c.besideLeader[key]; tried && best == room {
			return
		}
		if c.leaderApart {
			room -= c.room[at]
		} else {
			room -= c.lost(at, l.Take(share), newClaim)
		}
		c.besideLeader[key], c.largest = max(c.besideLeader[key], room), max(c.largest, room)
	}
	for _, x := range []*index.Searcher{s.own, s.pool.Index} {
		request := index.NewRequest(s.relaxed(c.leader))
		offers := x.AllOffers(&request)
		for _, offer := range offers {
			try(siteKey{x, offer.Row}, offer.Share, !offer.Share.Empty())
		}
		s.spent += len(offers) / hostsPerStep
		usable = usable && request.Costly == ""
	}
	if h := s.holds[c.leader.id]; h != nil && h.Share != nil {
		try(h.site.siteKey, *h.Share, false)
	}
	return usable && len(c.besideLeader) > 0
}

// The functions whose value does not follow from their arguments.
var unsteadyCalls = []classad.Name{classad.NewName("time"), classad.NewName("random"), nameEval}

// steady reports whether an attribute of a resource is the same to every member, whatever is claimed.
func steady(l *capacity.Ledger, attr classad.Name, depth int) bool {
	const deepest = 3
	if moving, _ := l.Moved(l); depth > deepest || slices.ContainsFunc(moving, attr.Is) {
		return false
	}
	def := l.Advertised().Lookup(attr)
	if def == nil {
		return depth == 0 // in an expression, the name would be sought in the member
	}
	return findIn(def, func(e *classad.Expr) bool {
		return e.Op() == classad.OpReference && !steady(l, e.Name(), depth+1) || e.Op() == classad.OpCall && slices.ContainsFunc(unsteadyCalls, e.Name().Is)
	}) == nil
}

// lacksRoom returns a conflict if a cohort cannot fit in the domain where its leader is.
func (s *search) lacksRoom(c *cohort) *conflict {
	leader := s.placed[c.leader.id]
	if leader == nil {
		return nil
	}
	key, need := c.domainOf(leader.site.siteKey), len(c.members)
	found := &conflict{}
	found.blameGuards(c.members[0].variable)
	found.blameGuards(c.leader.variable)
	if c.largest < need {
		found.failure = c.failure(c.largest, "")
		return found
	}
	found.blameRead(c.leader.variable)
	if room := c.besideLeader[key]; room < need {
		found.failure = c.failure(room, leader.Resource)
		return found
	}
	if s.movesTooMany(c, key) {
		for _, mover := range s.movers {
			if mover != c.leader.variable { // it is one move wherever it goes
				found.blame(mover)
			}
		}
		return found
	}
	room := c.domainRoom[key]
	s.spent += len(s.touched) / hostsPerStep
	for _, at := range s.touched {
		if c.room[at.siteKey] == 0 || c.domainOf(at.siteKey) != key {
			continue
		}
		if lost := c.lost(at.siteKey, at.ledger, at.hasNewClaim()); lost > 0 {
			room -= lost
			for _, p := range at.holders {
				found.blame(p.Member.variable)
			}
		}
	}
	if room >= need {
		return nil
	}
	found.failure = c.failure(room, leader.Resource)
	return found
}

// movesTooMany reports whether more held members would have to move to a domain than may.
func (s *search) movesTooMany(c *cohort, to domain.Key) bool {
	moves := s.moves
	if moves+len(c.members) <= s.mode.moves {
		return false
	}
	s.spent += len(c.members) / hostsPerStep
	for _, m := range c.members {
		// A resource that was not counted may not be steady.
		if h := s.holds[m.id]; h != nil && c.room[h.site.siteKey] > 0 && c.domainOf(h.site.siteKey) != to {
			moves++
		}
	}
	return moves > s.mode.moves
}

// failure says that the domain of a resource, or with none the largest, has room for so few beside the leader.
func (c *cohort) failure(room int, resource string) *Failure {
	return &Failure{
		Kind: NoDomain, Member: c.leader.Name, Resource: resource, Attribute: c.attr.String(),
		Needed: float64(len(c.members) + 1), Left: float64(room + 1), cohort: c,
	}
}

// provisional reports whether a failure only says that one domain was too small. Another says more.
func (f *Failure) provisional() bool { return f.Kind == NoDomain && f.Resource != "" }

// noDomainFor returns the failure of a mandatory cohort that fits in no domain, if there is one.
// A small gang can fail before anything is counted, and this tells its author more.
func (s *search) noDomainFor() *Failure {
	if !slices.ContainsFunc(s.tree.Members, func(m *Member) bool { return len(m.ties) > 0 }) {
		return nil
	}
	s.thorough = true
	s.arrange()
	cohorts := s.findCohorts()
	for _, m := range s.tree.Members {
		for _, c := range cohorts[m] {
			if m.guard.choice == nil && c.leader.guard.choice == nil && c.largest < len(c.members) && !s.outdated() {
				return c.failure(c.largest, "")
			}
		}
	}
	return nil
}
