package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
	"github.com/symmatch/symmatch/tosca/internal/model"
)

// A probe is a property of the candidate that one of a member's clauses reads.
type probe struct {
	name string // as users write it
	// in is how a clause reads it. It is nil in a filter by type of capability, whose text names the property instead.
	in     *classad.Expr
	value  *classad.Expr
	schema *model.Schema
}

func (m *member) noteProbe(s subject, property string, o operand) {
	p := probe{name: strings.TrimPrefix(s.capability+"."+property, "."), in: o.expr, value: o.expr, schema: o.schema}
	if p.schema == nil && len(o.hints) > 0 {
		p.schema = o.hints[0]
	}
	if s.capabilityKey == eachKey {
		first := classad.Subscript(classad.Select(other, offersAttr(s.capabilityType.Name)), num(0))
		p.in, p.value = nil, classad.Subscript(other, classad.Call("strcat", first, str("."+escape(property))))
	}
	m.probes = append(m.probes, p)
}

func (l *level) policyProbes(e *classad.Expr) []probe {
	var probes []probe
	for _, r := range propertiesRead(e) {
		if len(membersRead(r.expr)) == 0 {
			probes = append(probes, probe{r.String(), r.expr, r.expr, l.schemaIn(r)})
		}
	}
	return probes
}

func (p probe) readBy(c clause) bool {
	if p.in == nil {
		return strings.HasPrefix(c.text, "one ") && strings.Contains(c.text, p.name+": ")
	}
	return contains(c.expr, func(e *classad.Expr) bool { return e == p.in })
}

// valuesFor says what the candidates that get as far as a member's i-th clause have, for each property that it reads.
func (t reporter) valuesFor(m *member, i int) []string {
	if t.providers == nil || i < 0 {
		return nil
	}
	var lines, names []string
	var candidates []*classad.Ad
	var all bool
	for _, p := range m.probes {
		if !p.readBy(m.clauses[i]) || slices.Contains(names, p.name) {
			continue
		}
		if names == nil {
			candidates, all = t.reaching(m, i)
		}
		names = append(names, p.name)
		if len(candidates) == 0 {
			break
		}
		line := model.Plain(p.name) + " is " + p.tally(m.ad, candidates)
		if !all {
			line += ", among the first providers"
		}
		lines = append(lines, line)
	}
	return lines
}

// reaching returns the candidates that pass those of a member's first n clauses that need no other binding.
// It looks at only so many providers, and reports whether those were all.
func (t reporter) reaching(m *member, n int) (ads []*classad.Ad, all bool) {
	const most = 20_000
	before := slices.DeleteFunc(slices.Clone(m.clauses[:n]), func(c clause) bool { return len(membersRead(c.expr)) > 0 })
	consider := func(ad *classad.Ad) {
		pair := scope.Pair{Left: m.ad, Right: ad}
		if !slices.ContainsFunc(before, func(c clause) bool { return !pair.Eval(scope.Left, c.expr).IsTrue() }) {
			ads = append(ads, ad)
		}
	}
	if m.role == roleSubstitute {
		return []*classad.Ad{m.node.ad}, true
	}
	for _, candidate := range m.candidates {
		if candidate.ad != nil {
			consider(candidate.ad)
		}
	}
	seen := 0
	for ad := range t.providers {
		if seen++; seen > most {
			return ads, false
		}
		consider(ad)
	}
	return ads, true
}

// tally lists the commonest values with their counts, and the range of numbers if some are left out.
func (p probe) tally(request *classad.Ad, candidates []*classad.Ad) string {
	const most = 5
	counts := map[string]int{}
	var numbers []classad.Value
	for _, ad := range candidates {
		value := scope.Pair{Left: request, Right: ad}.Eval(scope.Left, p.value)
		counts[p.format(value)]++
		if isNumber(value) {
			numbers = append(numbers, value)
		}
	}
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	var texts []string
	for _, value := range values[:min(most, len(values))] {
		texts = append(texts, fmt.Sprintf("%s on %d", value, counts[value]))
	}
	if len(values) <= most {
		return strings.Join(texts, ", ")
	}
	if len(numbers) == 0 {
		return fmt.Sprintf("%s, and has %d other values", strings.Join(texts, ", "), len(values)-most)
	}
	bySize := func(a, b classad.Value) int {
		x, _ := a.AsNumber()
		y, _ := b.AsNumber()
		return cmp.Compare(x, y)
	}
	return fmt.Sprintf("from %s to %s on %d", p.format(slices.MinFunc(numbers, bySize)), p.format(slices.MaxFunc(numbers, bySize)), len(numbers))
}

// format writes a value as a template would.
func (p probe) format(v classad.Value) string {
	const longest = 80
	parts, _ := v.AsList()
	switch exact := exactValue(classad.Literal(v)); {
	case v.IsUndefined() || v.IsError():
		return "missing"
	case p.schema.Form() == model.FormScalar && isNumber(v) && exact != nil:
		return p.schema.Type.FormatScalar(exact)
	case p.schema.Form() == model.FormVersion && len(parts) == 5:
		text := fmt.Sprintf("%v.%v.%v", parts[0], parts[1], parts[2])
		if qualifier, _ := parts[3].AsString(); qualifier != "" {
			text += fmt.Sprintf(".%s-%v", model.Plain(qualifier), parts[4])
		}
		return text
	}
	text := v.String()
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}
