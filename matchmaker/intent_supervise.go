package matchmaker

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/schedule"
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
func (p *Pool) Supervise(s Supervisor) {
	p.supervisor = nil
	if s != nil {
		p.supervisor = func(now time.Time, intent string, bindings []placement.Binding, incidents []schedule.Incident) []schedule.Reaction {
			return convert(s(now, intent, convert(bindings, bindingOf), convert(incidents, incidentOf)), Reaction.internal)
		}
	}
}

func incidentOf(i schedule.Incident) Incident {
	return Incident{Occasion(i.Occasion), i.Member, i.Resource, i.Ad}
}

func (r Reaction) internal() schedule.Reaction {
	incident := schedule.Incident{Occasion: schedule.Occasion(r.Occasion), Member: r.Member, Resource: r.Resource, Ad: r.Ad}
	return schedule.Reaction{Incident: incident, Rule: r.Rule, Moves: r.Moves}
}
