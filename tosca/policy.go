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

// A placement is a symmatch.policies.Placement. Either part may be absent.
type placement struct {
	requirements clause
	rank         *classad.Expr
}

func (l *level) readPolicies() {
	for _, f := range l.template.topology.get("policies").entries("policies") {
		f.value.allow("a policy", "type", "description", "metadata", "properties", "targets", "triggers")
		typeName := f.value.need("type", "the policy "+f.key.String())
		typ, targets := typeName.file.lookup(policyKind, typeName.text), l.targets(f.value.get("targets"))
		triggers := slices.Concat(f.value.get("triggers").entries("triggers"), typ.nearest("triggers").entries("triggers"))
		if typ.is(placementType) {
			p := l.readPlacement(f, typ)
			for _, name := range targets {
				l.placements[name] = append(l.placements[name], p)
			}
		} else if len(triggers) == 0 || f.value.get("properties") != nil {
			l.warnings.add(f.key.Position, "the policy %s is not enforced: its type %s is not %s", f.key, typeName, placementType)
		}
		for _, trigger := range triggers {
			l.readTrigger(f.key.text, trigger, targets)
		}
	}
}

// targets returns the node templates that a policy names, itself or by a group. None means all.
func (l *level) targets(list *element) []string {
	if list == nil {
		return l.nodeTemplates.names
	}
	var names []string
	seen := map[string]bool{}
	for queue := slices.Clone(list.asList("targets")); len(queue) > 0; queue = queue[1:] {
		name := queue[0].asName("a target")
		switch group := l.template.topology.get("groups").get(name); {
		case seen[name]:
		case l.nodeTemplates.get(name) != nil:
			names = append(names, name)
		case group != nil:
			queue = append(queue, group.get("members").asList("members")...)
		default:
			queue[0].fail("the target %s is neither a node nor a group", queue[0])
		}
		seen[name] = true
	}
	return names
}

func (l *level) readPlacement(policy field, typ *definition) placement {
	properties := policy.value.get("properties")
	properties.allow("the properties of the policy "+policy.key.String(), typ.properties.names...)
	read := func(name string) clause {
		e := properties.get(name)
		if e == nil {
			if e = typ.properties.get(name).fallback; e == nil {
				return clause{}
			}
		}
		if call, _ := callIn(e); call != "" && call != "get_input" {
			e.fail("the %s of a policy is a ClassAd expression, and cannot be put together by %s; "+
				`write the expression, with Input.name for the value of an input`, name, call)
		}
		text := (&env{level: l}).text(e)
		parsed, err := classad.ParseExpr(text)
		if err != nil {
			e.fail("the %s of the policy %s is not a ClassAd expression: %v", name, policy.key, err)
		}
		return clause{l.translate(parsed, e), e.Position, "the policy " + policy.key.String() + ": " + parsed.String()}
	}
	return placement{read("requirements"), read("rank").expr}
}

// translate turns the names in a policy's expression into those of the ads:
// other.host.mem_size is a property of a capability, Gang.db.host the provider
// of a requirement, and Input.region the value of an input.
func (l *level) translate(e *classad.Expr, at *element) *classad.Expr {
	return rewrite(e, func(e *classad.Expr) *classad.Expr {
		var path []string
		for ; e.Op() == classad.OpSelect; e = e.Operands()[0] {
			path = slices.Insert(path, 0, e.Name().String())
		}
		named := func(name string) *element {
			return &element{Position: at.Position, file: at.file, kind: at.kind, text: name}
		}
		ad := other
		switch {
		case len(path) == 0:
			return nil
		case refersTo(e, "Input") && len(path) == 1:
			return (&env{level: l}).getInput(at, []*element{named(path[0])}).natural().expr
		case refersTo(e, "Gang"):
			n := l.instance(named(path[0]), 0)
			if path = path[1:]; n.selects {
				ad = chosenFor(n.member)
			} else if len(path) == 0 {
				at.fail("name a requirement of %s, as in Gang.%[1]s.host", n.key)
			} else {
				ad, path = chosenFor(n.subject().follow(named(path[0]), 0).relation.member), path[1:]
			}
		case !refersTo(e, "other") && !refersTo(e, "target"):
			return nil
		}
		switch {
		case len(path) == 0:
			return ad
		case len(path) == 1 && (path[0] == attrName || path[0] == attrNodeTypes):
			return classad.Select(ad, path[0])
		case len(path) == 1:
			return classad.Select(ad, propertyAttr("", path[0]))
		case len(path) == 2:
			return classad.Select(ad, propertyAttr(path[0], path[1]))
		case len(path) == 3 && path[0] == "Remaining":
			return classad.Select(ad, "Remaining"+propertyAttr(path[1], path[2]))
		}
		at.fail("%s is neither a property nor capability.property", strings.Join(path, "."))
		return nil
	})
}

// place applies the node's policies to one of its members, unless the target is already decided.
func (n *instance) place(m *member) {
	if m.relation != nil && m.relation.target != nil {
		return
	}
	var ranks []*classad.Expr
	for _, p := range n.placements[n.key.text] {
		if p.requirements.expr != nil {
			m.clauses = append(m.clauses, p.requirements)
		}
		if p.rank != nil {
			ranks = append(ranks, p.rank)
		}
	}
	if len(ranks) > 1 {
		for i, rank := range ranks {
			ranks[i] = classad.Binary(classad.OpElvis, rank, num(0))
		}
	}
	if ranks != nil {
		m.attrs = append(m.attrs, classad.Def("Rank", chain(classad.OpAdd, nil, ranks)))
	}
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
