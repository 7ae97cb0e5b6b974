package schedule

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Incident is a loss, a change or a failed repair, as it bears on one member.
type Incident struct {
	Occasion         Occasion
	Member, Resource string
	Ad               *classad.Ad
}

// A Reaction is a supervisor's answer to an incident.
type Reaction struct {
	Incident
	Rule  int
	Moves [][]string
}

// A Supervisor answers the incidents of an intent, given the bindings that it still has.
type Supervisor func(now time.Time, intent string, bindings []placement.Binding, incidents []Incident) []Reaction

func (s *Scheduler) incidentsOf(in *state.Intent) []Incident {
	var incidents []Incident
	for _, seat := range in.Seats {
		if seat.Lost != 0 {
			incidents = append(incidents, Incident{OccasionLost, seat.Member, seat.Resource, seat.LostAd})
		} else if seat.Changed {
			incidents = append(incidents, Incident{OccasionChanged, seat.Member, seat.Resource, s.State.Resource(seat.Resource).Ad})
		}
	}
	return incidents
}

// vacancies are the incidents of an intent that has just been degraded.
func (s *Scheduler) vacancies(before, after []state.Seat) []Incident {
	lost := map[string]*classad.Ad{}
	for _, seat := range before {
		if r := s.State.Resource(seat.Resource); seat.LostAd == nil && r != nil {
			seat.LostAd = r.Ad
		}
		lost[seat.Member] = seat.LostAd
	}
	var incidents []Incident
	for _, seat := range after {
		if seat.Vacant() {
			incidents = append(incidents, Incident{OccasionDegraded, seat.Member, seat.Resource, lost[seat.Member]})
		}
	}
	if incidents == nil {
		return []Incident{{Occasion: OccasionDegraded}}
	}
	return incidents
}

func (s *Scheduler) react(in *state.Intent, incidents []Incident) []Reaction {
	if !in.Supervised || s.Supervisor == nil || len(incidents) == 0 {
		return nil
	}
	return s.Supervisor(s.now, in.Name, s.planner.BindingsOf(in), incidents)
}

// obey narrows a plan to make a reaction's move, if it can be made.
func (plan *repairPlan) obey(p *placement.Planner, in *state.Intent, reaction Reaction) {
	if plan.found.Outcome != placement.Satisfied {
		return
	}
	for _, members := range reaction.Moves {
		narrower := plan.search
		narrower.Avoid, narrower.Omit = map[string][]string{}, slices.Clone(narrower.Omit)
		for member, resources := range plan.search.Avoid {
			narrower.Avoid[member] = slices.Clip(resources)
		}
		for _, member := range members {
			if seat, ok := in.Seat(member); ok && seat.Own {
				narrower.Omit = append(narrower.Omit, member)
			} else if ok {
				narrower.Avoid[member] = append(narrower.Avoid[member], seat.Resource)
			}
		}
		r := p.ResolveAtTick(in.Gang, narrower)
		plan.steps += r.Steps
		if r.Outcome == placement.Satisfied && r.Skips <= plan.found.Skips {
			plan.search, plan.found = narrower, r
			return
		}
	}
}
