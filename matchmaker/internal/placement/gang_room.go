package placement

import (
	"maps"
	"slices"
	"sort"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// Making room for a gang takes several searches, none of which is paused. So each has a small budget, in steps.
const roomBudget, roomBudgetPerMember = 10_000, 100

// gangPlans is how many ways to make room for a gang are compared.
const gangPlans = 8

// PlanGangRoom is [Planner.PlanRoom] for a sound gang that cannot be bound. Each resource is held for a member that would have it.
func (p *Planner) PlanGangRoom(g *state.GangAd) (room Room) {
	members := p.State.MembersOf(g)
	holds, preempts := false, false
	for _, m := range members {
		if held := p.State.HeldBy(m); held != nil {
			holds, preempts = true, preempts || held.Hold.Weight > 0
		}
	}
	defer p.openHolds(nil, members...)()
	if !preempts {
		room = p.planEviction(func() Room { return p.planGangRoom(g, false) }, members...)
	}
	if room.Holds == nil && !holds && slices.ContainsFunc(members, p.Starving) {
		room = p.planGangRoom(g, true)
	}
	return room
}

// GangWorthHolding is [Planner.WorthHolding] for a gang.
func (p *Planner) GangWorthHolding(g *state.GangAd) bool {
	members := p.State.MembersOf(g)
	ending := p.endingFor(members...)
	if len(ending) == 0 {
		return false
	}
	defer p.openHolds(ending, members...)()
	return p.bindMandatory(g) != nil
}

// bindMandatory returns the new bindings without which a gang cannot run, or nil if it cannot have them.
func (p *Planner) bindMandatory(g *state.GangAd) []Binding {
	tree, search := p.gangAdSearch(g)
	search.Terse, search.Budget = true, roomBudget+roomBudgetPerMember*len(tree.Members)
	for _, m := range tree.Members {
		if m.IsOptional() && !p.State.Request(m.Name).HasClaim() {
			search.Omit = append(search.Omit, m.Name)
		}
	}
	found := unlessMoved(search, p.ResolveAtTick(tree, search))
	p.noteBlockers(found.Blockers...)
	if found.Outcome != Satisfied {
		return nil
	}
	return slices.DeleteFunc(found.Bindings, func(b Binding) bool { return !b.IsNew() })
}

func (p *Planner) planGangRoom(g *state.GangAd, drain bool) Room {
	sites := p.gangSites(g, drain)
	room := p.gangRoomOn(g, sites, drain)
	if room.Holds != nil || drain || !p.State.Policy.Preemption.Reclaim {
		return room
	}
	// The cheapest sites may have taken one group below its quota. So offer no more of each than it has borrowed.
	evicted, fewer := p.newEvictions(p.State.MembersOf(g)[0].Submitter), false
	for _, s := range sites {
		before := len(s.victims)
		s.victims = slices.DeleteFunc(s.victims, func(v victim) bool { return !evicted.add(v) })
		fewer = fewer || len(s.victims) < before
	}
	if !fewer {
		return room
	}
	return p.gangRoomOn(g, slices.DeleteFunc(sites, func(s *site) bool { return len(s.victims) == 0 }), false)
}

// gangRoomOn leaves the sites in the order in which they would be cleared.
func (p *Planner) gangRoomOn(g *state.GangAd, sites []*site, drain bool) Room {
	claims, victims := p.clearForGang(g, sites, drain)
	// The cheapest sites may be in a domain that needs many cleared, so the rest are tried without them.
	rest, latest := slices.Clone(sites), victims
	for tried := 1; tried < gangPlans && len(victims) > 0 && len(latest) > 0 && lostWeight(victims) > sites[0].cost; tried++ {
		used := map[string]bool{}
		for _, v := range latest {
			used[v.Resource] = true
		}
		rest = slices.DeleteFunc(rest, func(s *site) bool { return used[s.resource.Name] })
		var others []*state.Claim
		others, latest = p.clearForGang(g, rest, drain)
		if len(latest) > 0 && lostWeight(latest) < lostWeight(victims) {
			claims, victims = others, latest
		}
	}
	if broken := brokenBy(victims); len(broken) > 0 {
		// All that those hold comes free anyway, which may spare the others.
		for _, s := range sites {
			if !slices.ContainsFunc(s.victims, func(v victim) bool { return !broken[v.unit] }) {
				s.cost = 0
			}
		}
		if others, fewer := p.clearForGang(g, sites, drain); others != nil && lostWeight(fewer) < lostWeight(victims) {
			claims, victims = others, fewer
		}
	}
	return p.roomFor(claims, victims, false, drain)
}

// gangSites returns the resources that have claims which some member of a gang could take the place of.
func (p *Planner) gangSites(g *state.GangAd, drain bool) []*site {
	tree, _ := p.State.Assemble(g)
	x, sites, seen := p.Unclaimed(), map[index.Row]*site{}, map[EquivalenceKey]bool{}
	for _, m := range tree.Members {
		r := *p.State.Request(m.Name)
		if r.HasClaim() || m.IsOptional() {
			continue
		}
		relaxed, _ := m.Relaxed()
		r.Ad = p.WithStanding(relaxed)
		q := NewQuery(&r)
		like := func() EquivalenceKey {
			return EquivalenceKey{Submitter: r.Submitter, Unclaimed: x.ClassOf(&q.unclaimed)}
		}
		if seen[like()] {
			continue
		}
		for _, offer := range x.AllOffers(&q.unclaimed) {
			s := p.siteOn(q, offer.Row, offer.Keys[index.ResourceRank], drain)
			if s == nil {
				continue
			}
			s.victims = p.outsideGang(g, s.victims)
			if old := sites[offer.Row]; len(s.victims) > 0 && (old == nil || len(old.victims) < len(s.victims)) {
				s.cost, sites[offer.Row] = lostWeight(s.victims), s
			}
		}
		seen[like()] = true
	}
	return slices.Collect(maps.Values(sites))
}

func (p *Planner) outsideGang(g *state.GangAd, victims []victim) []victim {
	return slices.DeleteFunc(victims, func(v victim) bool { return p.State.GangOf(p.State.Request(v.Request)) == g })
}

// clearForGang supposes that the cheapest sites are cleared, as few as let the gang be bound. It returns
// the claims that the members would have, and the victims that stand in their way.
func (p *Planner) clearForGang(g *state.GangAd, sites []*site, drain bool) (claims []*state.Claim, victims []victim) {
	slices.SortFunc(sites, (*site).compare)
	var bindings []Binding
	bindsWith := func(count int) bool {
		var ended []*state.Claim
		for _, s := range sites[:count] {
			ended = append(ended, claimsOf(s.victims)...)
		}
		defer p.suppose(ended, nil)()
		found := p.bindMandatory(g)
		if found != nil {
			bindings = found
		}
		return found != nil
	}
	if len(sites) == 0 || !bindsWith(len(sites)) {
		return nil, nil
	}
	sort.Search(len(sites), bindsWith) // which leaves the bindings of the last search that succeeded
	on := map[string][]Binding{}
	for _, b := range bindings {
		b.Claim.Request = b.Member
		on[b.Resource], claims = append(on[b.Resource], b), append(claims, new(b.Claim))
	}
	for _, s := range sites {
		if here := on[s.resource.Name]; here != nil {
			inWay, ok := p.inTheWay(g, s, here, drain)
			if !ok {
				return nil, nil
			}
			victims = append(victims, inWay...)
		}
	}
	return claims, victims
}

// inTheWay returns victims that make room on a site for some members, none of which could be
// spared. It reports false if the members, as they are bound, may not evict enough.
func (p *Planner) inTheWay(g *state.GangAd, s *site, bindings []Binding, drain bool) ([]victim, bool) {
	x := p.Unclaimed()
	queries, evictable := make([]*Query, len(bindings)), map[*state.Claim]bool{}
	for i, b := range bindings {
		r := *p.State.Request(b.Member)
		r.Ad = b.Request
		queries[i] = NewQuery(&r)
		for _, v := range p.outsideGang(g, p.victims(queries[i], s.resource, b.Claim.Rank)) {
			evictable[v.Claim] = true
		}
	}
	allFit := func(l *capacity.Ledger) bool {
		for _, q := range queries {
			c := x.Pair(&q.unclaimed, l.Ad())
			if !l.Open() || !c.Matches() {
				return false
			}
			taken, short := l.Fit(c)
			if short != nil {
				return false
			}
			l = l.Take(taken)
		}
		return true
	}
	victims := slices.DeleteFunc(slices.Clone(s.victims), func(v victim) bool { return !drain && !evictable[v.Claim] })
	l := s.cleared(victims)
	if !allFit(l) {
		return nil, false
	}
	for i := len(victims) - 1; i >= 0; i-- {
		if spared := l.Take(victims[i].Share); allFit(spared) {
			l, victims = spared, slices.Delete(victims, i, i+1)
		}
	}
	return victims, true
}
