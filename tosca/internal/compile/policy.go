package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A placement is a symmatch.policies.Placement. Any part may be absent.
type placement struct {
	requirements clause
	probes       []probe // of the requirements
	rank         *classad.Expr
	spread       *domain
	together     *domain
}

func (l *level) readPolicies() {
	for _, f := range l.template.Topology.Get("policies").Entries("policies") {
		typeName := f.Value.Need("type", "the policy "+f.Key.String())
		typ := typeName.Source.Lookup(model.PolicyKind, typeName.Text)
		triggers := slices.Concat(f.Value.Get("triggers").Entries("triggers"), typ.Nearest("triggers").Entries("triggers"))
		if !typ.Is(model.PlacementType) && (len(triggers) == 0 || f.Value.Get("properties") != nil) {
			l.warnings.Add(f.Key.Position, "the policy %s is not enforced: its type %s is not %s", f.Key, typeName, model.PlacementType)
		}
		var targets []string
		fault := model.Try(func() {
			typ.Sound()
			f.Value.Allow("a policy", "type", "description", "metadata", "properties", "targets", "triggers")
			targets = l.targets(f.Value.Get("targets"))
		})
		switch {
		case fault == nil:
		case typ.Is(model.PlacementType) || slices.ContainsFunc(triggers, enforced) || mayBePlacement(typ):
			panic(fault)
		default:
			l.warnings.Add(fault.Position, "%s", fault.Message)
		}
		if typ.Is(model.PlacementType) {
			p := l.readPlacement(f, typ)
			for _, name := range targets {
				l.placements[name] = append(l.placements[name], p)
			}
		}
		for _, trigger := range triggers {
			l.readTrigger(f.Key.Text, trigger, targets)
		}
	}
}

// mayBePlacement reports whether a type with a fault, whose ancestry is not known, is meant as a placement.
func mayBePlacement(d *model.Definition) bool {
	for range model.MaxNesting {
		if d == nil || !d.Body.Has("derived_from") {
			return false
		}
		parent := d.Body.Find("derived_from")
		if d = parent.Source.Lookup(model.PolicyKind, parent.Text); strings.HasPrefix(parent.Text, "symmatch.") {
			return true
		}
	}
	return false
}

// targets returns the node templates that a policy names, itself or by a group. None means all.
func (l *level) targets(list *model.Element) []string {
	if list == nil {
		return l.nodeTemplates.Names
	}
	var names []string
	seen := map[string]bool{}
	for queue := slices.Clone(list.AsList("targets")); len(queue) > 0; queue = queue[1:] {
		name := queue[0].AsName("a target")
		switch group := l.template.Topology.Get("groups").Get(name); {
		case seen[name]:
		case l.nodeTemplates.Get(name) != nil:
			names = append(names, name)
		case group != nil:
			queue = append(queue, group.Get("members").AsList("members")...)
		default:
			queue[0].Fail("the target %s is neither a node nor a group", queue[0])
		}
		seen[name] = true
	}
	return names
}

func (l *level) readPlacement(policy model.Field, typ *model.Definition) placement {
	properties := policy.Value.Get("properties")
	properties.Allow("the properties of the policy "+policy.Key.String(), typ.Properties.Names...)
	written := func(name string) *model.Element {
		return cmp.Or(properties.Get(name), typ.Properties.Get(name).Sound().Default)
	}
	read := func(name string) clause {
		e := written(name)
		if e == nil {
			return clause{}
		}
		if call, _ := callIn(e); call != "" && call != "get_input" {
			e.Fail("the %s of a policy is a ClassAd expression, and cannot be put together by %s; "+
				`write the expression, with Input.name for the value of an input`, name, call)
		}
		text := (&env{level: l}).text(e)
		parsed, err := classad.ParseExpr(text)
		if err != nil {
			e.Fail("the %s of the policy %s is not a ClassAd expression: %v", name, policy.Key, err)
		}
		translated := l.translate(parsed, e)
		l.policies = append(l.policies, policyExpr{translated, e.Position, "the " + name + " of the policy " + policy.Key.String(), l})
		for _, r := range propertiesRead(translated) {
			l.noteTested(r.property)
		}
		return clause{translated, e.Position, "the policy " + policy.Key.String() + ": " + parsed.String()}
	}
	p := placement{requirements: read("requirements"), rank: read("rank").expr}
	if p.requirements.expr != nil {
		p.probes = l.policyProbes(p.requirements.expr)
	}
	p.spread = l.readDomain(policy.Key, "spread_by", written("spread_by"), written("requirement"))
	p.together = l.readDomain(policy.Key, "together_by", written("together_by"), written("requirement"))
	return p
}

// translate turns the names in a policy's expression into those of the ads:
// other.host.mem_size is a property of a capability, Gang.db.host the provider
// of a requirement, and Input.region the value of an input.
func (l *level) translate(e *classad.Expr, at *model.Element) *classad.Expr {
	return rewrite(e, func(e *classad.Expr) *classad.Expr {
		var path []string
		for ; e.Op() == classad.OpSelect; e = e.Operands()[0] {
			path = slices.Insert(path, 0, e.Name().String())
		}
		named := func(name string) *model.Element {
			return &model.Element{Position: at.Position, Source: at.Source, Kind: at.Kind, Text: name}
		}
		ad := other
		switch {
		case len(path) == 0:
			return nil
		case refersTo(e, "Input") && len(path) == 1:
			return (&env{level: l}).getInput(at, []*model.Element{named(path[0])}).natural().expr
		case refersTo(e, "Gang"):
			n := l.instance(named(path[0]), 0)
			if path = path[1:]; n.selects {
				ad = chosenFor(n.member)
			} else if len(path) == 0 {
				at.Fail("name a requirement of %s, as in Gang.%[1]s.host", n.key)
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
		at.Fail("%s is neither a property nor capability.property", strings.Join(path, "."))
		return nil
	})
}

// place applies the node's policies to one of its members, unless the target is already decided.
func (n *instance) place(m *member) {
	n.placeInDomains(m)
	if m.relation != nil && m.relation.target != nil {
		return
	}
	var ranks []*classad.Expr
	for _, p := range n.placements[n.key.Text] {
		if p.requirements.expr != nil {
			m.clauses, m.probes = append(m.clauses, p.requirements), append(m.probes, p.probes...)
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
