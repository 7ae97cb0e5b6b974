package compile

import (
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// Explain tells a resolution of the topology's gang in the template's own names. Where a
// filter fails, it shows the values of the providers, unless those are nil.
func (t *Topology) Explain(r matchmaker.Resolution, providers iter.Seq[*classad.Ad]) *answer.Report {
	out := answer.New(matchmaker.NameOf(t.Gang), r, reporter{t, providers}.reason)
	bound := map[string]matchmaker.Binding{}
	for _, b := range r.Bindings {
		bound[b.Member] = b
	}
	inUse := map[*level]bool{}
	for _, m := range t.ordered {
		b, ok := bound[m.name]
		if !ok || m.role == roleCreate || m.role == roleMapped || m.ruledOut {
			continue
		}
		binding := answer.Binding{Node: m.node.name, Target: b.Resource, Kind: answer.TargetProvider, Member: m.name, Place: place(m.at)}
		if b.Own {
			binding.Target, binding.Kind = t.providerName(b.Resource), answer.TargetNode
		}
		for _, alias := range m.aliases {
			if selected, ok := bound[alias.member]; ok && selected.Resource == b.Resource {
				binding.Target, binding.Kind = alias.name, answer.TargetNode
				break
			}
		}
		switch m.role {
		case roleSubstitute:
			binding.Target, binding.Kind, inUse[m.inner] = m.template, answer.TargetTemplate, true
		case roleRelationship:
			key, _ := b.Choice.AsString()
			binding.Requirement, binding.Capability = m.relation.name, unescape(key)
			if target := t.byAdName[b.Resource]; target != nil && b.Own {
				target.reportMapping(out, &binding, bound)
			}
		}
		out.Bindings = append(out.Bindings, binding)
	}
	for _, n := range t.nodes {
		if n.outer == nil && out.Resolved {
			out.Nodes = append(out.Nodes, answer.Node{Name: n.name, Type: n.typ.Name})
		} else if inUse[n.level] {
			out.Nodes = append(out.Nodes, answer.Node{Name: n.name, Type: n.typ.Name, Inside: n.outer.name})
		}
	}
	return out
}

func place(p model.Position) answer.Place { return answer.Place{File: p.File, Line: p.Line} }

func unescape(name string) string {
	if text, err := url.PathUnescape(strings.ReplaceAll(name, "^", "")); err == nil {
		return text
	}
	return name
}

func (t *Topology) providerName(resource string) string {
	if n := t.byAdName[resource]; n != nil {
		return n.name
	}
	return resource
}

// label names a member in a sentence.
func (m *member) label() string {
	switch {
	case m.relation != nil:
		return model.Plain(m.node.name) + "." + model.Plain(m.relation.name)
	case m.template != "":
		return model.Plain(m.node.name) + " as " + model.Plain(m.template)
	}
	return model.Plain(m.node.name)
}

func (t *Topology) labels(members ...string) string {
	const most = 6
	var labels []string
	for _, name := range members {
		if label := t.members[name].label(); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
		if len(labels) == most && len(members) > most {
			return strings.Join(labels, ", ") + " and others"
		}
	}
	return strings.Join(labels, ", ")
}

// capacityName puts one of a provider's MachineResources into words.
func capacityName(attr string) string {
	if capability, ok := strings.CutSuffix(attr, ":occurrences"); ok {
		return "occurrences of the capability " + model.Plain(unescape(capability))
	}
	return model.Plain(unescape(attr))
}

func amount(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

// A reporter puts the failures of a search into words.
type reporter struct {
	*Topology
	providers iter.Seq[*classad.Ad] // or nil
}

func (t reporter) reason(f *matchmaker.Failure) *answer.Shortfall {
	m := t.members[f.Member]
	if m == nil {
		return t.alternatives(f)
	}
	r := &answer.Shortfall{Node: m.node.name, Place: place(m.at)}
	if m.relation != nil {
		r.Requirement = m.relation.name
	}
	who, provider := m.label(), model.Plain(t.providerName(f.Resource))
	var why string
	switch f.Kind {
	case matchmaker.FailureNoMatch:
		why, r.Values = m.mismatch(f, r), t.valuesFor(m, m.failedClause(f))
	case matchmaker.FailureRejected:
		why = fmt.Sprintf("every provider that suits it (%d) turns it away; %s", f.Count, provider+refusal(f.Clause, m.node.key.Source.Dialect))
	case matchmaker.FailureNotDistinct:
		why = fmt.Sprintf("too few different providers suit it for a count of %d; it needs %s", m.count(), m.wanted())
		if m.spread != nil {
			why = fmt.Sprintf("too few providers that suit it differ in %s; it needs %s", m.spread.name, m.wanted())
		}
		if f.Clause != nil {
			why = m.mismatch(f, r)
		}
	case matchmaker.FailureTooFewValues:
		why = fmt.Sprintf("it needs %v providers that differ in %s, and there are %v", f.Needed, strings.ToLower(unescape(f.Attribute)), f.Left)
		if m.spread != nil {
			why += " (the policy " + m.spread.policy + " spreads it)"
		}
	case matchmaker.FailureNoRoom:
		why = fmt.Sprintf("no provider that suits it has room; it needs %s %s, and %s has %s left",
			amount(f.Needed), capacityName(f.Attribute), provider, amount(f.Left))
		if len(f.Others) > 0 {
			why += " after " + t.labels(f.Others...)
		}
	case matchmaker.FailureTooFew:
		who = t.labels(append([]string{f.Member}, f.Others...)...)
		what := "relationships"
		if f.Attribute != "" {
			what = capacityName(f.Attribute)
		}
		why = fmt.Sprintf("they need room for %s %s, and the providers that suit them (%d) have %s", amount(f.Needed), what, f.Count, amount(f.Left))
	default:
		why = strings.TrimPrefix(f.String(), f.Member+": ")
	}
	r.Message = who + ": " + why
	return r
}

func (m *member) count() int {
	if m.relation == nil {
		return 1
	}
	return m.relation.count
}

// alternatives explains a node for which every directive and substitution fails.
func (t reporter) alternatives(f *matchmaker.Failure) *answer.Shortfall {
	r := &answer.Shortfall{Message: f.String()}
	for _, cause := range f.Causes {
		r.Causes = append(r.Causes, t.reason(cause))
	}
	// The node is the innermost one around all the failures.
	var around *instance
	var visit func(f *matchmaker.Failure)
	visit = func(f *matchmaker.Failure) {
		if m := t.members[f.Member]; m != nil {
			if around == nil && r.Node == "" {
				around, r.Node = m.node, m.node.name
			}
			for around != nil && !m.node.within(around) {
				around = around.outer
			}
		}
		for _, cause := range f.Causes {
			visit(cause)
		}
	}
	visit(f)
	if around == nil {
		r.Node = ""
		return r
	}
	r.Node, r.Place, r.Message = around.name, place(around.key.Position), model.Plain(around.name)+": no way of realising it can be resolved"
	for i, cause := range f.Causes {
		if m := t.members[cause.Member]; m != nil && m.node != around {
			l := m.node.level
			for l.outer != around {
				l = l.outer.level
			}
			r.Causes[i].Message = "in " + model.Plain(l.template.Name()) + ", " + r.Causes[i].Message
		}
	}
	return r
}

// failedClause returns the index of the clause that no provider passes, or -1.
func (m *member) failedClause(f *matchmaker.Failure) int {
	if f.Clause == nil {
		return -1
	}
	failed := f.Clause.Unwrap().String()
	return slices.IndexFunc(m.clauses, func(c clause) bool { return hasConjunct(c.expr, failed) })
}

// mismatch names the clause that no provider passes, and points the reason at it.
func (m *member) mismatch(f *matchmaker.Failure, r *answer.Shortfall) string {
	i := m.failedClause(f)
	if i < 0 {
		return "there are no providers"
	}
	c := m.clauses[i]
	r.Clause, r.Place = c.text, place(c.at)
	switch {
	case m.role == roleSubstitute && c.expr == never:
		return c.text
	case m.role == roleSubstitute:
		return "the node does not pass the substitution_filter " + c.text
	case m.role == roleMapped && i > 0:
		return fmt.Sprintf("it needs %s, which the target mapped from %s.%s lacks", c.text, model.Plain(m.relation.pin.source.name), model.Plain(m.relation.pin.name))
	case m.relation != nil && m.relation.provider != "" && i > 0:
		return fmt.Sprintf("it needs %s, which %s does not satisfy", c.text, model.Plain(m.relation.provider))
	case m.relation != nil && m.relation.target != nil && i > 0:
		return fmt.Sprintf("it needs %s, which %s does not satisfy", c.text, model.Plain(m.relation.target.name))
	case i == 0 && c.text == anyProvider:
		return "nothing in the template suits it, and there are no providers; it needs " + m.wanted()
	case i == 0 || f.Count == 0:
		return fmt.Sprintf("it needs %s, and there is none", c.text)
	}
	return fmt.Sprintf("it needs %s, which no provider satisfies (%d pass the conditions before it%s)", c.text, f.Count, m.before(i))
}

// before lists the conditions that lead up to one, which may be at fault only together with it.
func (m *member) before(i int) string {
	const most = 8
	var texts []string
	for _, c := range m.clauses[max(1, i-most):i] {
		texts = append(texts, c.text)
	}
	switch {
	case i > most+1:
		return ", such as " + strings.Join(texts, ", ")
	case i > 1:
		return ": " + strings.Join(texts, ", ")
	}
	return ""
}

// wanted lists what a member asks of a provider.
func (m *member) wanted() string {
	var texts []string
	for _, c := range m.clauses[1:] {
		texts = append(texts, c.text)
	}
	return strings.Join(texts, ", ")
}

// hasConjunct takes the conjunct as text, since one that was stored has gained parentheses.
func hasConjunct(e *classad.Expr, text string) bool {
	return slices.ContainsFunc(conjunct.All(e, nil), func(c *classad.Expr) bool { return c.String() == text })
}

// refusal puts one of a provider's conditions into words: see [compiler.typeAttrs].
func refusal(condition *classad.Expr, d model.Dialect) string {
	var words []string
	what, keyword := "sources", "valid_source_types"
	if d == model.Tosca20 {
		keyword = "valid_source_node_types"
	}
	contains(condition, func(e *classad.Expr) bool {
		value, _ := e.Constant()
		if word, ok := value.AsString(); ok {
			words = append(words, model.Plain(word))
		} else if e.Op() == classad.OpSelect && e.Name().String() == attrRelationshipTypes {
			what, keyword = "relationships", "valid_relationship_types"
		}
		return false
	})
	if len(words) == 0 {
		return " requires " + condition.String()
	}
	return fmt.Sprintf(" allows on its capability %s only %s of the types [%s] (%s)", unescape(words[0]), what, strings.Join(words[1:], ", "), keyword)
}
