package tosca

import (
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

// The events on which a trigger can fire.
const (
	EventProviderLost    = "symmatch.provider_lost"
	EventProviderChanged = "symmatch.provider_changed"
	EventDegraded        = "symmatch.degraded"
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

	condition *classad.Expr
	target    *instance
}

// An Action is one activity of a trigger, such as {"delegate", "substitute"}.
type Action struct{ Kind, Value string }

// Substitutes reports whether the action is to move the target.
func (a Action) Substitutes() bool { return a == Action{"delegate", "substitute"} }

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

func (l *level) readTrigger(policy string, f field, targets []string) {
	event := f.value.get("event", "event_type")
	if event.isMap() {
		event = event.get("type")
	}
	if event == nil || !slices.Contains([]string{EventProviderLost, EventProviderChanged, EventDegraded}, event.text) {
		l.warnings.add(f.key.Position, "the trigger %s is not enforced: its event is not %s, %s or %s",
			f.key, EventProviderLost, EventProviderChanged, EventDegraded)
		return
	}
	f.value.allow("a trigger", "description", "event", "event_type", "condition", "action", "target_filter",
		"schedule", "period", "evaluations", "method")
	condition := f.value.get("condition")
	for _, key := range []string{"schedule", "period", "evaluations", "method"} {
		for _, ignored := range []*element{f.value.get(key), condition.get(key)} {
			if ignored != nil {
				l.warnings.add(ignored.Position, "the %s of the trigger %s is not enforced", key, f.key)
			}
		}
	}
	if condition.get("constraint", "period", "evaluations", "method") != nil {
		condition = condition.get("constraint")
	}
	if node := f.value.get("target_filter").get("node"); node != nil {
		l.instance(node, 0)
		targets = []string{node.text}
	}
	var actions []Action
	for _, activity := range f.value.need("action", "the trigger "+f.key.String()).entries("action") {
		value := activity.value
		if named := value.get("workflow", "operation"); named != nil && len(value.fields) == 1 {
			value = named
		}
		text := value.text
		if !value.isScalar() {
			var b strings.Builder
			value.write(&b, MaxValueBytes)
			text = b.String()
		}
		actions = append(actions, Action{activity.key.text, text})
	}
	for _, name := range targets {
		for _, n := range l.copies(name) {
			v := n.env()
			v.self = subject{ad: other}
			l.triggers = append(l.triggers, Trigger{Position: f.key.Position, Policy: policy, Name: f.key.text, Event: event.text,
				Node: n.name, Actions: actions, condition: allOf(v.triggerTests(condition)...), target: n})
		}
	}
}

// triggerTests reads a condition. That of 1.x is a list of and, or, not, assert,
// and constraints on attributes of the provider.
func (v *env) triggerTests(condition *element) []*classad.Expr {
	if condition != nil && condition.file.dialect == tosca20 {
		return []*classad.Expr{v.condition(condition)}
	}
	var tests []*classad.Expr
	for _, f := range condition.entries("condition") {
		switch f.key.text {
		case "and", "assert":
			tests = append(tests, allOf(v.triggerTests(f.value)...))
		case "or":
			tests = append(tests, anyOf(v.triggerTests(f.value)...))
		case "not":
			tests = append(tests, not(anyOf(v.triggerTests(f.value)...)))
		default:
			var all []*classad.Expr
			for _, c := range v.constraints(v.read(v.self, f.key, false), f.value) {
				all = append(all, c.expr)
			}
			tests = append(tests, allOf(all...))
		}
	}
	return tests
}
