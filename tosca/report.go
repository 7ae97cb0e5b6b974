package tosca

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/conjunct"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

// Ads returns the gang's ad and then its requests, as [matchmaker.NewGang] takes them.
func (t *Topology) Ads() []*classad.Ad { return append([]*classad.Ad{t.Gang}, t.Requests...) }

// Report tells a resolution of the topology's gang in the template's own names.
func (t *Topology) Report(r matchmaker.Resolution) *answer.Report {
	out := answer.New(matchmaker.NameOf(t.Gang), r, t.reason)
	bound := map[string]matchmaker.Binding{}
	for _, b := range r.Bindings {
		bound[b.Member] = b
	}
	inUse := map[*level]bool{}
	for _, m := range t.ordered {
		b, ok := bound[m.name]
		if !ok || m.role == roleCreate || m.role == roleMapped {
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
		}
		out.Bindings = append(out.Bindings, binding)
	}
	for _, n := range t.nodes {
		if n.outer == nil && out.Resolved {
			out.Nodes = append(out.Nodes, answer.Node{Name: n.name, Type: n.typ.name})
		} else if inUse[n.level] {
			out.Nodes = append(out.Nodes, answer.Node{Name: n.name, Type: n.typ.name, Inside: n.outer.name})
		}
	}
	return out
}

func place(p Position) answer.Place { return answer.Place{File: p.File, Line: p.Line} }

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
		return plain(m.node.name) + "." + plain(m.relation.name)
	case m.template != "":
		return plain(m.node.name) + " as " + plain(m.template)
	}
	return plain(m.node.name)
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
		return "occurrences of the capability " + plain(unescape(capability))
	}
	return plain(unescape(attr))
}

func amount(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func (t *Topology) reason(f *matchmaker.Failure) *answer.Shortfall {
	m := t.members[f.Member]
	if m == nil {
		return t.alternatives(f)
	}
	r := &answer.Shortfall{Node: m.node.name, Place: place(m.at)}
	if m.relation != nil {
		r.Requirement = m.relation.name
	}
	who, provider := m.label(), plain(t.providerName(f.Resource))
	var why string
	switch f.Kind {
	case matchmaker.FailureNoMatch:
		why = m.mismatch(f, r)
	case matchmaker.FailureRejected:
		why = fmt.Sprintf("every provider that suits it (%d) turns it away; %s", f.Count, provider+refusal(f.Clause, m.node.key.file.dialect))
	case matchmaker.FailureNotDistinct:
		why = fmt.Sprintf("too few different providers suit it for a count of %d; it needs %s", m.count(), m.wanted())
		if f.Clause != nil {
			why = m.mismatch(f, r)
		}
	case matchmaker.FailureTooFewValues:
		why = fmt.Sprintf("it needs %v providers that differ in %s, and there are %v", f.Needed, strings.ToLower(unescape(f.Attribute)), f.Left)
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
func (t *Topology) alternatives(f *matchmaker.Failure) *answer.Shortfall {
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
	if visit(f); around == nil {
		r.Node = ""
		return r
	}
	r.Node, r.Place, r.Message = around.name, place(around.key.Position), plain(around.name)+": no way of realising it can be resolved"
	for i, cause := range f.Causes {
		if m := t.members[cause.Member]; m != nil && m.node != around {
			l := m.node.level
			for l.outer != around {
				l = l.outer.level
			}
			r.Causes[i].Message = "in " + plain(l.template.Name()) + ", " + r.Causes[i].Message
		}
	}
	return r
}

// mismatch names the clause that no provider passes, and points the reason at it.
func (m *member) mismatch(f *matchmaker.Failure, r *answer.Shortfall) string {
	i := -1
	if f.Clause != nil {
		failed := f.Clause.Unwrap().String()
		i = slices.IndexFunc(m.clauses, func(c clause) bool { return hasConjunct(c.expr, failed) })
	}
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
		return fmt.Sprintf("it needs %s, which the target mapped from %s.%s lacks", c.text, plain(m.relation.pin.source.name), plain(m.relation.pin.name))
	case m.relation != nil && m.relation.target != nil && i > 0:
		return fmt.Sprintf("it needs %s, which %s does not satisfy", c.text, plain(m.relation.target.name))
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
func refusal(condition *classad.Expr, d dialect) string {
	var words []string
	what, keyword := "sources", "valid_source_types"
	if d == tosca20 {
		keyword = "valid_source_node_types"
	}
	contains(condition, func(e *classad.Expr) bool {
		value, _ := e.Constant()
		if word, ok := value.AsString(); ok {
			words = append(words, plain(word))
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
