package tosca

import (
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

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
