package placement

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A unit is claims that are evicted as one: those of a multi-host job, or of a gang's members.
type unit struct {
	// claims leaves out those that have had notice already, and weight is their sum.
	claims []*state.Claim
	weight float64
	// spare is how many of them it can lose and go on.
	spare int
}

// unitOf returns the unit that a claim is part of, or nil if it can be evicted by itself.
func (p *Planner) unitOf(c *state.Claim) *unit {
	r := p.State.Request(c.Request)
	if r == nil || !c.EndsAt.IsZero() {
		return nil
	}
	if r.Job != nil && !r.Job.IsArray() {
		return p.rememberedUnit(r.Name, r.Job.Spare(), func() []*state.Request { return []*state.Request{r} })
	}
	g := p.State.GangOf(r)
	if g == nil {
		return nil
	}
	if tree, fault := p.State.Assemble(g); fault == "" && tree.Member(r.Name).IsOptional() {
		return nil
	}
	return p.rememberedUnit(g.Name, 0, func() []*state.Request { return p.State.MembersOf(g) })
}

func (p *Planner) rememberedUnit(name string, spare int, requests func() []*state.Request) *unit {
	m := p.currentMemo()
	if u := m.units[name]; u != nil {
		return u
	}
	u := &unit{spare: spare}
	for _, r := range requests() {
		for c := range p.State.ClaimsOf(r) {
			if c.EndsAt.IsZero() {
				u.claims, u.weight = append(u.claims, c), u.weight+c.Weight
			} else {
				u.spare--
			}
		}
	}
	u.spare = max(u.spare, 0)
	if m.units == nil {
		m.units = map[string]*unit{}
	}
	m.units[name] = u
	return u
}

// brokenBy returns the units that cannot go on without some victims.
func brokenBy(victims []victim) map[*unit]bool {
	var lost map[*unit]int
	var broken map[*unit]bool
	for _, v := range victims {
		if v.unit == nil {
			continue
		}
		if lost == nil {
			lost, broken = map[*unit]int{}, map[*unit]bool{}
		}
		lost[v.unit]++
		if lost[v.unit] > v.unit.spare {
			broken[v.unit] = true
		}
	}
	return broken
}

// withDependents returns some victims, and after them the other claims of each unit that they break.
func withDependents(victims []victim) []victim {
	broken := brokenBy(victims)
	if len(broken) == 0 {
		return victims
	}
	listed := map[*state.Claim]bool{}
	for _, v := range victims {
		listed[v.Claim] = true
	}
	all := slices.Clip(victims)
	for _, v := range victims {
		if !broken[v.unit] {
			continue
		}
		delete(broken, v.unit)
		for _, c := range v.unit.claims {
			if !listed[c] {
				listed[c] = true
				all = append(all, victim{Claim: c})
			}
		}
	}
	return all
}

// dependentWeight returns the weight of the claims that would be lost with some victims, but are not among them.
func dependentWeight(victims []victim) (weight float64) {
	broken := brokenBy(victims)
	for _, v := range victims {
		if v.unit == nil {
			continue
		}
		if unseen, isBroken := broken[v.unit]; unseen {
			broken[v.unit], weight = false, weight+v.unit.weight-v.Weight
		} else if isBroken {
			weight -= v.Weight
		}
	}
	return weight
}

// lostWeight returns the weight of all that is lost by evicting some victims. One that has had notice already costs nothing more.
func lostWeight(victims []victim) float64 {
	weight := dependentWeight(victims)
	for _, v := range victims {
		if v.EndsAt.IsZero() {
			weight += v.Weight
		}
	}
	return weight
}

// brokenFirst moves the victims of the broken units to the front, as their room comes free anyway.
func brokenFirst(victims []victim, broken map[*unit]bool) []victim {
	first := slices.DeleteFunc(slices.Clone(victims), func(v victim) bool { return !broken[v.unit] })
	return append(first, slices.DeleteFunc(slices.Clone(victims), func(v victim) bool { return broken[v.unit] })...)
}

func claimsOf(victims []victim) []*state.Claim {
	claims := make([]*state.Claim, len(victims))
	for i, v := range victims {
		claims[i] = v.Claim
	}
	return claims
}
