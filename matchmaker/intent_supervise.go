package matchmaker

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
)

// An Incident is a loss, a change or a failed repair, as it bears on one member. An
// intent that is degraded with no member lost has one with no Member and no resource.
type Incident struct {
	Occasion         Occasion
	Member, Resource string
	Ad               *classad.Ad // the resource's, if it is known
}

// A Reaction is a supervisor's answer to an incident.
type Reaction struct {
	Incident
	// Rule is the supervisor's own number for it.
	Rule int
	// Moves are sets of members to take off their resources. The first set is moved
	// that leaves the intent no worse off, if any does.
	Moves [][]string
}

// A Supervisor answers the incidents of an intent, given the bindings that it still has.
// It is called during a negotiation, and may only read the pool.
type Supervisor func(now time.Time, intent string, bindings []Binding, incidents []Incident) []Reaction

// Supervise sets the function that answers the incidents of supervised intents.
func (p *Pool) Supervise(s Supervisor) { p.supervisor = s }

func (p *Pool) incidentsOf(in *intent) []Incident {
	var incidents []Incident
	for _, s := range in.Seats {
		if s.Lost != 0 {
			incidents = append(incidents, Incident{OccasionLost, s.Member, s.Resource, s.LostAd})
		} else if s.Changed {
			incidents = append(incidents, Incident{OccasionChanged, s.Member, s.Resource, p.resources.get(s.Resource).Ad})
		}
	}
	return incidents
}

// vacancies are the incidents of an intent that has just been degraded.
func (p *Pool) vacancies(before, after []Seat) []Incident {
	lost := map[string]*classad.Ad{}
	for _, s := range before {
		if r := p.resources.get(s.Resource); s.LostAd == nil && r != nil {
			s.LostAd = r.Ad
		}
		lost[s.Member] = s.LostAd
	}
	var incidents []Incident
	for _, s := range after {
		if s.vacant() {
			incidents = append(incidents, Incident{OccasionDegraded, s.Member, s.Resource, lost[s.Member]})
		}
	}
	if incidents == nil {
		return []Incident{{Occasion: OccasionDegraded}}
	}
	return incidents
}

func (p *Pool) react(now time.Time, in *intent, incidents []Incident) []Reaction {
	if !in.Supervised || p.supervisor == nil || len(incidents) == 0 {
		return nil
	}
	return p.supervisor(now, in.Name, p.bindingsOf(in), incidents)
}

// obey narrows a search and its resolution to make a reaction's move, if it can be made.
func (p *Pool) obey(now time.Time, in *intent, reaction Reaction, search *Search, best *Resolution) (steps int) {
	for _, members := range reaction.Moves {
		if best.Outcome != OutcomeSatisfied {
			break
		}
		narrower := *search
		narrower.Avoid, narrower.omit = map[string][]string{}, slices.Clone(search.omit)
		for member, resources := range search.Avoid {
			narrower.Avoid[member] = slices.Clip(resources)
		}
		for _, member := range members {
			if i, ok := in.seatOf[member]; ok && in.Seats[i].Own {
				narrower.omit = append(narrower.omit, member)
			} else if ok {
				narrower.Avoid[member] = append(narrower.Avoid[member], in.Seats[i].Resource)
			}
		}
		r := p.resolveAtTick(now, in.Gang, narrower)
		if steps += r.Steps; r.Outcome == OutcomeSatisfied && r.skips <= best.skips {
			*search, *best = narrower, r
			break
		}
	}
	return steps
}
