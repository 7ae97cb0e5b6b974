package compile

import (
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// The events on which a trigger can fire.
const (
	EventProviderLost    = "symmatch.provider_lost"
	EventProviderChanged = "symmatch.provider_changed"
	EventDegraded        = "symmatch.degraded"
)

// A Trigger is a policy's trigger, for one of the policy's targets.
type Trigger struct {
	model.Position
	Policy, Name string
	Event        string
	// Node is the target. Members are those of the gang that bind it or its
	// requirements, or that lie inside it if it is substituted.
	Node    string
	Members []string
	Actions []Action

	condition *classad.Expr
	target    *instance
}

// An Action is one activity of a trigger, such as {"delegate", "substitute"}.
type Action struct{ Kind, Value string }

// Holds reports whether the trigger's condition is true. The provider is the one
// that the event is about, and bound gives the ad that each bound member has.
func (t Trigger) Holds(provider *classad.Ad, bound map[string]*classad.Ad, now time.Time) bool {
	condition := rewrite(t.condition, func(e *classad.Expr) *classad.Expr {
		if e.Op() != classad.OpSelect {
			return nil
		}
		if member, ok := memberIn(e.Operands()[0]); ok {
			return classad.Literal(scope.Pair{Left: bound[member], Now: now}.Eval(scope.Left, classad.Reference(e.Name().String())))
		}
		if member, ok := memberIn(e); ok {
			return classad.Literal(classad.Record(bound[member]))
		}
		return nil
	})
	if provider == nil {
		provider = classad.New()
	}
	return scope.Pair{Left: classad.New(), Right: provider, Now: now}.Eval(scope.Left, condition).IsTrue()
}

func eventOf(trigger model.Field) *model.Element {
	event := trigger.Value.Get("event", "event_type")
	if event.IsMap() {
		return event.Get("type")
	}
	return event
}

// enforced reports whether a trigger is on one of our events.
func enforced(trigger model.Field) bool {
	event := eventOf(trigger)
	return event != nil && slices.Contains([]string{EventProviderLost, EventProviderChanged, EventDegraded}, event.Text)
}

func (l *level) readTrigger(policy string, f model.Field, targets []string) {
	if !enforced(f) {
		l.warnings.Add(f.Key.Position, "the trigger %s is not enforced: its event is not %s, %s or %s",
			f.Key, EventProviderLost, EventProviderChanged, EventDegraded)
		return
	}
	f.Value.Allow("a trigger", "description", "event", "event_type", "condition", "action", "target_filter",
		"schedule", "period", "evaluations", "method")
	condition := f.Value.Get("condition")
	for _, key := range []string{"schedule", "period", "evaluations", "method"} {
		for _, ignored := range []*model.Element{f.Value.Get(key), condition.Get(key)} {
			if ignored != nil {
				l.warnings.Add(ignored.Position, "the %s of the trigger %s is not enforced", key, f.Key)
			}
		}
	}
	if condition.Get("constraint", "period", "evaluations", "method") != nil {
		condition = condition.Get("constraint")
	}
	if node := f.Value.Get("target_filter").Get("node"); node != nil {
		l.instance(node, 0)
		targets = []string{node.Text}
	}
	var actions []Action
	for _, activity := range f.Value.Need("action", "the trigger "+f.Key.String()).Entries("action") {
		value := activity.Value
		if named := value.Get("workflow", "operation"); named != nil && len(value.Fields) == 1 {
			value = named
		}
		text := value.Text
		if !value.IsScalar() {
			var b strings.Builder
			value.Write(&b, model.MaxValueBytes)
			text = b.String()
		}
		actions = append(actions, Action{activity.Key.Text, text})
	}
	for _, name := range targets {
		for _, n := range l.copies(name) {
			v := n.env()
			v.self = subject{ad: other}
			l.triggers = append(l.triggers, Trigger{Position: f.Key.Position, Policy: policy, Name: f.Key.Text, Event: eventOf(f).Text,
				Node: n.name, Actions: actions, condition: allOf(v.triggerTests(condition)...), target: n})
		}
	}
}

// triggerTests reads a condition. That of 1.x is a list of and, or, not, assert,
// and constraints on attributes of the provider.
func (v *env) triggerTests(condition *model.Element) []*classad.Expr {
	if condition != nil && condition.Source.Dialect == model.Tosca20 {
		return []*classad.Expr{v.condition(condition)}
	}
	var tests []*classad.Expr
	for _, f := range condition.Entries("condition") {
		switch f.Key.Text {
		case "and", "assert":
			tests = append(tests, allOf(v.triggerTests(f.Value)...))
		case "or":
			tests = append(tests, anyOf(v.triggerTests(f.Value)...))
		case "not":
			tests = append(tests, not(anyOf(v.triggerTests(f.Value)...)))
		default:
			var all []*classad.Expr
			for _, c := range v.constraints(v.read(v.self, f.Key, false), f.Value) {
				all = append(all, c.expr)
			}
			tests = append(tests, allOf(all...))
		}
	}
	return tests
}
