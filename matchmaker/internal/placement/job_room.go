package placement

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/domain"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// mostTasksPreempting is for how many of its tasks an array makes room at one time.
const mostTasksPreempting = 1024

// A site is a resource on which a job or a gang may make room.
type site struct {
	resource *state.Resource
	// victims are the claims that may give way there, the soonest first. In a drain, that is all of them.
	victims []victim
	// cost is the weight that is lost for each claim that it then has more room for.
	cost float64
}

// compare puts the site to clear sooner first.
func (s *site) compare(other *site) int {
	order := cmp.Compare(s.cost, other.cost)
	if order == 0 && len(s.victims) > 0 && len(other.victims) > 0 {
		order = s.victims[len(s.victims)-1].compare(other.victims[len(other.victims)-1])
	}
	return cmp.Or(order, cmp.Compare(len(s.victims), len(other.victims)), cmp.Compare(s.resource.Name, other.resource.Name))
}

// siteOn returns nil if a request cannot have the resource, whatever ends there. The rank is the resource's of the request.
func (p *Planner) siteOn(q *Query, row index.Row, rank float64, drain bool) *site {
	s := &site{resource: p.State.ResourceAt(row)}
	if !p.available(row) || slices.Contains(q.Avoids(p.Now), s.resource.Name) || p.windowDuring(p.periodOf(q.Name, q.Duration), s.resource.Name) != nil {
		return nil
	}
	if !drain {
		s.victims = p.victims(q, s.resource, rank)
		return s
	}
	for c := range p.State.ClaimsOn(s.resource) {
		s.victims = append(s.victims, victim{Claim: c})
	}
	return s
}

// cleared returns the site's ledger without some of its victims.
func (s *site) cleared(victims []victim) *capacity.Ledger {
	l := s.resource.Ledger
	if len(victims) == len(s.resource.Claims) {
		return l.Unclaimed()
	}
	for _, v := range victims {
		l = l.Return(v.Share)
	}
	return l
}

// planJobRoom finds room for all the claims that a job must have together, by preemption or else by draining.
// It takes the first level at which there can be any, and there the domain in which the least is lost.
func (p *Planner) planJobRoom(q *Query, drain bool) Room {
	defer p.openHolds(nil, q.Request)()
	x, sites := p.Unclaimed(), map[index.Row]*jobSite{}
	var hosts []*domain.Host
	for _, offer := range x.AllOffers(&q.unclaimed) {
		s := p.siteOn(q, offer.Row, offer.Keys[index.ResourceRank], drain)
		if s == nil {
			continue
		}
		free := domain.Room(x, &q.unclaimed, s.resource.Ledger)
		room := free
		if len(s.victims) > 0 {
			room = domain.Room(x, &q.unclaimed, s.cleared(s.victims))
		}
		if room > free {
			s.cost = lostWeight(s.victims) / float64(room-free)
		} else {
			s.victims, room = nil, free
		}
		if room > 0 {
			sites[offer.Row], hosts = &jobSite{s, s.resource.Ledger, free}, append(hosts, &domain.Host{Offer: offer, Room: room})
		}
	}
	least, most := q.Job.Wants()
	for _, level := range p.levelsOf(q.Request) {
		domains := p.domainsOf(q.Request, hosts, level)
		n := least
		if q.Job.IsArray() && !drain {
			n = min(most, mostTasksPreempting, domain.Largest(domains))
		}
		if p.reclaiming && q.Job.IsArray() {
			// It takes back all that its group is owed at once, or the rest would wait for another grace.
			n = sort.Search(n, func(fewer int) bool {
				return p.roomInBest(q, domain.Fitting(domains, fewer+1, fewer+1), sites, level, fewer+1, false).Holds == nil
			})
		}
		// An array makes do with less if the accounts allow it no more.
		for ; n >= least; n /= 2 {
			if room := p.roomInBest(q, domain.Fitting(domains, n, n), sites, level, n, drain); room.Holds != nil {
				return room
			}
		}
	}
	return Room{}
}

// roomInBest returns room for n claims in the domain where the least is lost, of those where the accounts allow it.
func (p *Planner) roomInBest(q *Query, domains []*domain.Domain, sites map[index.Row]*jobSite, level string, n int, drain bool) Room {
	type plan struct {
		*domain.Domain
		victims []victim
		lost    float64
	}
	var plans []plan
	for _, d := range domains {
		if victims := p.newVictimSearch(q, d, sites, drain).fewest(n); len(victims) > 0 {
			plans = append(plans, plan{d, victims, lostWeight(victims)})
		}
	}
	slices.SortStableFunc(plans, func(a, b plan) int {
		return cmp.Or(cmp.Compare(a.lost, b.lost), a.victims[len(a.victims)-1].compare(b.victims[len(b.victims)-1]))
	})
	for _, plan := range plans[:min(len(plans), shortlist)] {
		claims := p.fillWithout(q, plan.Domain, claimsOf(withDependents(plan.victims)), level, n)
		if room := p.roomFor(claims, plan.victims, q.Job.IsArray(), drain); room.Holds != nil {
			return room
		}
	}
	return Room{}
}

// fillWithout returns the n claims that a job would have in a domain if some others had ended, or none.
func (p *Planner) fillWithout(q *Query, d *domain.Domain, ended []*state.Claim, level string, n int) []*state.Claim {
	defer p.suppose(ended, nil)()
	var hosts []*domain.Host
	for _, h := range d.Hosts {
		if offer, ok := p.Remaining().OfferOf(&q.remaining, h.Row); ok {
			hosts = append(hosts, &domain.Host{Offer: offer, Room: h.Room})
		}
	}
	claims, _ := p.fill(q, hosts, level, n, n)
	return claims
}

// A jobSite is a site with what is left there, and how many of a job's claims that takes.
type jobSite struct {
	*site
	ledger *capacity.Ledger
	room   int
}

// A victimSearch counts a job's room in one domain, as victims are chosen there and spared again.
type victimSearch struct {
	planner *Planner
	query   *Query
	drain   bool
	sites   map[index.Row]*jobSite

	chosen, gone map[*state.Claim]bool
	lost         map[*unit]int

	room int
	// With PlaceAcross, open counts the sites that have room in each of its domains, and room counts those domains.
	across domain.Level
	open   map[domain.Key]int
}

func (p *Planner) newVictimSearch(q *Query, d *domain.Domain, sites map[index.Row]*jobSite, drain bool) *victimSearch {
	c := &victimSearch{
		planner: p, query: q, drain: drain, sites: map[index.Row]*jobSite{}, across: p.acrossOf(q.Request), open: map[domain.Key]int{},
		chosen: map[*state.Claim]bool{}, gone: map[*state.Claim]bool{}, lost: map[*unit]int{},
	}
	for _, h := range d.Hosts {
		c.sites[h.Row] = new(*sites[h.Row])
		c.count(c.sites[h.Row], 1)
	}
	return c
}

// count adds a site's room to the total, or with a sign of -1 takes it off.
func (c *victimSearch) count(s *jobSite, sign int) {
	switch {
	case c.across == nil:
		c.room += sign * s.room
	case s.room > 0:
		key := c.across(s.resource.Row)
		c.room -= min(c.open[key], 1)
		c.open[key] += sign
		c.room += min(c.open[key], 1)
	}
}

// fewest returns victims that make room for n claims, none of which could be spared. There are none if all are too few.
func (c *victimSearch) fewest(n int) []victim {
	var victims []victim
	evicted := c.planner.newEvictions(c.query.Submitter)
	for _, s := range slices.SortedFunc(maps.Values(c.sites), func(a, b *jobSite) int { return a.compare(b.site) }) {
		for _, v := range s.victims {
			if c.room < n && !c.gone[v.Claim] && (c.drain || evicted.add(v)) {
				c.choose(v, true)
				victims = append(victims, v)
			}
		}
	}
	if c.room < n {
		return nil
	}
	for _, v := range slices.Backward(victims) {
		c.choose(v, false)
		if c.room < n {
			c.choose(v, true)
		}
	}
	return slices.DeleteFunc(victims, func(v victim) bool { return !c.chosen[v.Claim] })
}

// choose makes a claim a victim or spares it, and with it the rest of its unit if that turns on this one.
func (c *victimSearch) choose(v victim, chosen bool) {
	c.chosen[v.Claim] = chosen
	if v.unit == nil {
		c.setGone(v.Claim, chosen)
		return
	}
	wasBroken := c.lost[v.unit] > v.unit.spare
	if chosen {
		c.lost[v.unit]++
	} else {
		c.lost[v.unit]--
	}
	affected, broken := []*state.Claim{v.Claim}, c.lost[v.unit] > v.unit.spare
	if broken != wasBroken {
		affected = v.unit.claims
	}
	for _, claim := range affected {
		c.setGone(claim, broken || c.chosen[claim])
	}
}

func (c *victimSearch) setGone(claim *state.Claim, gone bool) {
	s := c.sites[c.planner.State.Resource(claim.Resource).Row]
	if s == nil || c.gone[claim] == gone {
		return
	}
	c.gone[claim] = gone
	c.count(s, -1)
	if gone {
		s.ledger = s.ledger.Return(claim.Share)
	} else {
		s.ledger = s.ledger.Take(claim.Share)
	}
	s.room = domain.Room(c.planner.Unclaimed(), &c.query.unclaimed, s.ledger)
	c.count(s, 1)
}

// roomFor returns the holds for claims that can be granted once some victims are gone. There
// are none if the shares or the limit on draining forbid it. With independent, each claim is
// held to the shares as a request of its own would be.
func (p *Planner) roomFor(claims []*state.Claim, victims []victim, independent, drain bool) Room {
	if len(claims) == 0 || len(victims) == 0 {
		return Room{}
	}
	var room Room
	var earlier float64
	holdOn := map[string]int{}
	for i, c := range claims {
		if _, held := holdOn[c.Resource]; !held {
			holdOn[c.Resource] = len(room.Holds)
			room.Holds = append(room.Holds, state.Hold{Resource: c.Resource, Request: c.Request})
		}
		if !drain {
			room.Holds[holdOn[c.Resource]].Weight += c.Weight
		}
		if independent && i > 0 {
			earlier += c.Weight
		}
	}
	switch {
	case drain && p.mayDrain(len(room.Holds)):
		return room
	case !drain && p.mayEvict(claims, earlier, victims):
		room.Victims = claimsOf(withDependents(victims))
		return room
	}
	return Room{}
}

// jobWorthHolding is [Planner.WorthHolding] for a job.
func (p *Planner) jobWorthHolding(q *Query) (worth bool) {
	ending := p.endingFor(q.Request)
	if len(ending) == 0 {
		return false
	}
	least, _ := q.Job.Wants()
	defer p.openHolds(ending, q.Request)()
	p.seeingStanding(q, func() {
		claims, _ := p.placeParts(q, least)
		worth = claims != nil
	})
	return worth
}
