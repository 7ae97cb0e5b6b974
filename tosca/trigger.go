package tosca

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/compile"
)

// The events on which a trigger can fire.
const (
	EventProviderLost    = compile.EventProviderLost    // symmatch.provider_lost
	EventProviderChanged = compile.EventProviderChanged // symmatch.provider_changed
	EventDegraded        = compile.EventDegraded        // symmatch.degraded
)

// A Trigger is a policy's trigger, for one of the policy's targets.
type Trigger struct {
	Position
	Policy, Name string
	Event        string
	// Node is the target. Members are those of the gang that bind it or its
	// requirements, or that lie inside it if it is substituted.
	Node    string
	Members []string
	Actions []Action

	compiled *compile.Trigger
}

func triggerFrom(c *compile.Trigger) Trigger {
	t := Trigger{Position: Position(c.Position), Policy: c.Policy, Name: c.Name, Event: c.Event, Node: c.Node, Members: c.Members, compiled: c}
	for _, a := range c.Actions {
		t.Actions = append(t.Actions, Action(a))
	}
	return t
}

// An Action is one activity of a trigger, such as {"delegate", "substitute"}.
type Action struct{ Kind, Value string }

// Substitutes reports whether the action is to move the target.
func (a Action) Substitutes() bool { return a == Action{"delegate", "substitute"} }

// Holds reports whether the trigger's condition is true. The provider is the one
// that the event is about, and bound gives the ad that each bound member has.
func (t Trigger) Holds(provider *classad.Ad, bound map[string]*classad.Ad, now time.Time) bool {
	return t.compiled.Holds(provider, bound, now)
}
