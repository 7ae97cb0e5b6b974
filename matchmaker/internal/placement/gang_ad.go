package placement

import (
	"fmt"
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// ResolveGangAd looks for claims for the members of a sound gang that have none. The others never move.
func (p *Planner) ResolveGangAd(g *state.GangAd, terse bool) Resolution {
	tree, search := p.gangAdSearch(g)
	search.Terse = terse
	defer p.openHolds(nil, p.State.MembersOf(g)...)()
	return unlessMoved(search, p.ResolveAtTick(tree, search))
}

// ConfirmGangAd is [Planner.Confirm] for what [Planner.ResolveGangAd] found.
func (p *Planner) ConfirmGangAd(g *state.GangAd, found []Binding) Resolution {
	tree, search := p.gangAdSearch(g)
	defer p.openHolds(nil, p.State.MembersOf(g)...)()
	return unlessMoved(search, p.Confirm(tree, search, found))
}

func (p *Planner) gangAdSearch(g *state.GangAd) (*gang.Tree, Search) {
	tree, _ := p.State.Assemble(g)
	search := Search{Budget: negotiationBudget(tree), Avoid: map[string][]string{}}
	for _, m := range p.State.MembersOf(g) {
		if c := p.State.Claim(m.Claim); c != nil {
			search.Held = append(search.Held, Binding{Member: m.Name, Resource: c.Resource, Claim: *c})
		}
		search.Avoid[m.Name] = m.Avoids(p.Now)
	}
	return tree, search
}

// unlessMoved turns down a resolution that does not keep every claim that is held.
func unlessMoved(search Search, r Resolution) Resolution {
	kept := map[state.ClaimID]bool{}
	for _, b := range r.Bindings {
		kept[b.Claim.ID] = true
	}
	for _, b := range search.Held {
		if r.Outcome == Satisfied && !kept[b.Claim.ID] {
			return Resolution{Outcome: Impossible, Steps: r.Steps, Timed: r.Timed, Blockers: r.Blockers, Failure: &gang.Failure{
				Kind: gang.Forbidden, Detail: "its member " + b.Member + " would have to give up its claim"}}
		}
	}
	return r
}

// gangReason says why a gang's ad or one of its members has no claim.
func (p *Planner) gangReason(g *state.GangAd, r *state.Request) Reason {
	because := func(kind ReasonKind, format string, args ...any) Reason {
		return Reason{kind, g.Name, fmt.Sprintf(format, args...)}
	}
	if _, fault := p.State.Assemble(g); fault != "" {
		return because(InGang, "%s cannot be negotiated: %s", g.Name, fault)
	}
	found := p.rememberedResolution(g)
	if found.Outcome != Satisfied {
		if members := p.State.MembersOf(g); slices.ContainsFunc(members, func(m *state.Request) bool { return m.Holds != "" }) {
			return p.roomReason(members...)
		}
	}
	if v := p.State.ReservationOf(g.Name); v != nil && found.Outcome != Satisfied {
		return p.reservationReason(v)
	}
	switch found.Outcome {
	case OutOfBudget:
		return because(InGang, "no way to bind %s was found in %d steps", g.Name, found.Steps)
	case Impossible:
		return because(InGang, "%s cannot be bound: %s%s", g.Name, found.Failure.InFull(), p.gangWindowNote(g, found.Failure))
	}
	i := slices.IndexFunc(found.Bindings, func(b Binding) bool { return b.Member == r.Name || r.IsGangAd && b.IsNew() })
	switch {
	case i >= 0 && found.Bindings[i].Own:
		return because(InGang, "it has %s, which %s brings itself", found.Bindings[i].Resource, g.Name)
	case i >= 0:
		return because(Pending, "there is room for all that %s needs", g.Name)
	case r.IsGangAd:
		return because(InGang, "its members have their claims")
	}
	for _, f := range found.Skipped {
		if f.Member == r.Name {
			return because(InGang, "%s does without it: %s", g.Name, f.InFull())
		}
	}
	return because(InGang, "%s does without it", g.Name)
}

// rememberedResolution searches once for all the members of a gang.
func (p *Planner) rememberedResolution(g *state.GangAd) Resolution {
	m := p.currentMemo()
	found, ok := m.gangs[g]
	if !ok {
		if m.gangs == nil {
			m.gangs = map[*state.GangAd]Resolution{}
		}
		found = p.ResolveGangAd(g, false)
		m.gangs[g] = found
	}
	return found
}
