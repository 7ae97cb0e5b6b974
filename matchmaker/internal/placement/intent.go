package placement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// IntentSearch starts from an intent's seats, and keeps new claims off the resources that it backs off from.
func (p *Planner) IntentSearch(in *state.Intent, backOffs []state.IntentBackOff) Search {
	search := Search{Budget: negotiationBudget(in.Gang), Endless: true, Avoid: map[string][]string{}}
	for _, s := range in.Seats {
		b := Binding{Member: s.Member, Own: s.Own, Choice: s.Choice, Claim: state.Claim{ID: s.Claim}}
		if !s.Vacant() {
			b.Resource = s.Resource
		}
		search.Held = append(search.Held, b)
	}
	for _, backOff := range p.inForce(backOffs) {
		for _, m := range in.Gang.Members {
			if seat, _ := in.Seat(m.Name); seat.Claim == 0 || seat.Resource != backOff.Resource {
				search.Avoid[m.Name] = append(search.Avoid[m.Name], backOff.Resource)
			}
		}
	}
	return search
}

func (p *Planner) inForce(backOffs []state.IntentBackOff) []state.IntentBackOff {
	return slices.DeleteFunc(slices.Clone(backOffs), func(s state.IntentBackOff) bool { return !p.Now.Before(s.Until) || p.State.Resource(s.Resource) == nil })
}

// BindingsOf returns the bindings that an intent has.
func (p *Planner) BindingsOf(in *state.Intent) []Binding {
	var bindings []Binding
	for _, s := range in.Seats {
		b := Binding{Member: s.Member, Resource: s.Resource, Own: s.Own, Choice: s.Choice}
		if c := p.State.Claim(s.Claim); c != nil {
			b.Claim, b.Request, b.Ad = *c, p.State.Request(c.Request).Ad, p.State.Resource(c.Resource).Ad
		} else if s.Own {
			b.Ad = in.Gang.OwnAd(s.Resource)
		} else {
			continue
		}
		bindings = append(bindings, b)
	}
	return bindings
}

// Review returns the bindings that an intent has, and why it lacks the rest.
func (p *Planner) Review(in *state.Intent) Resolution {
	r := Resolution{Outcome: Satisfied}
	if in.Incomplete() || !in.AppliedAt.IsZero() || slices.ContainsFunc(in.Seats, state.Seat.Vacant) {
		search := p.IntentSearch(in, in.BackOffs)
		search.Vacancies = in.State == state.Degraded
		r = p.ResolveAtTick(in.Gang, search)
	}
	if r.Outcome == Impossible {
		r.Failure = cmp.Or(p.blameBackOffs(in), r.Failure)
	}
	r.Bindings = p.BindingsOf(in)
	return r
}

// blameBackOffs returns a failure if only its back-offs keep an intent from being satisfied.
// The search cannot tell: it blames whatever is wrong with the other resources.
func (p *Planner) blameBackOffs(in *state.Intent) *gang.Failure {
	backOffs := p.inForce(in.BackOffs)
	if len(backOffs) == 0 {
		return nil
	}
	search := p.IntentSearch(in, nil)
	search.Terse = true
	for _, b := range p.ResolveAtTick(in.Gang, search).Bindings {
		i := slices.IndexFunc(backOffs, func(s state.IntentBackOff) bool { return s.Resource == b.Resource })
		if i < 0 || !b.IsNew() {
			continue
		}
		why := fmt.Sprintf("has been lost %d times lately", backOffs[i].Losses)
		if backOffs[i].Refused {
			why = "has refused a claim"
		}
		return &gang.Failure{Kind: gang.Avoided, Member: b.Member, Resource: b.Resource,
			Detail: fmt.Sprintf("%s, and is avoided until %s", why, backOffs[i].Until.UTC().Format(time.RFC3339))}
	}
	return nil
}
