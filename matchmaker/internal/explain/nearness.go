package explain

import (
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// textDistance says how far a string is from the one that may have been meant, from 0 to 1.
// A misspelling is nearest, and then a part of a name, as "RTX 3060" is of "NVIDIA GeForce RTX 3060".
func textDistance(a, b string) float64 {
	if typos, near := misspelling(a, b); near {
		return float64(typos) / 10
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	const shortest = 3
	if len(a) < shortest || len(b) > maxValue || len(a) == len(b) {
		return 1
	}
	words := func(s string) string {
		return " " + strings.Join(nameWord.FindAllString(strings.ToLower(s), -1), " ") + " "
	}
	if strings.Contains(words(b), words(a)) {
		return 0.5 - 0.2*float64(len(a))/float64(len(b))
	}
	return 1
}

// A membership is a test such as stringListMember(Site, "a,b") or member(Site, {"a", "b"}), with its values.
type membership struct {
	list   *classad.Expr
	value  classad.Value
	sought string
	// nearest is the index of the item that is most like the sought one.
	items   []string
	nearest int
	gap     float64
}

// membershipIn reports false unless a leaf seeks a string in a list that has one like it.
func (p *probe) membershipIn(l leaf) (membership, bool) {
	operands := l.expr.Operands()
	if l.expr.Op() != classad.OpCall || len(operands) != 2 || !l.want || !strings.HasSuffix(l.expr.Name().Key().String(), "member") {
		return membership{}, false
	}
	m := membership{list: operands[1].Unwrap(), value: p.eval(l.in, operands[1]), gap: 1}
	m.sought, _ = p.eval(l.in, operands[0]).AsString()
	if text, ok := m.value.AsString(); ok && len(text) <= 10*maxClause {
		m.items = strings.Fields(strings.ReplaceAll(text, ",", " "))
	} else if values, ok := m.value.AsList(); ok && eval.Closed(m.value) && len(values) <= maxClause {
		for _, v := range values {
			item, isString := v.AsString()
			if !isString {
				return m, false
			}
			m.items = append(m.items, item)
		}
	}
	p.budget -= 10 * len(m.items)
	for i, item := range m.items {
		if gap := textDistance(item, m.sought); gap < m.gap {
			m.nearest, m.gap = i, gap
		}
	}
	return m, m.gap < 1
}

// mended returns the list with the sought string in place of the item that is most like it.
func (m membership) mended() classad.Value {
	texts, values := make([]string, len(m.items)), make([]classad.Value, len(m.items))
	for i, item := range m.items {
		if i == m.nearest {
			item = m.sought
		}
		texts[i], values[i] = item, classad.String(item)
	}
	if m.value.Kind() == classad.KindList {
		return classad.List(values...)
	}
	return classad.String(strings.Join(texts, ","))
}

// mendItem returns the edit that corrects an item of a list of the subject's, or nil.
func (p *probe) mendItem(l leaf) *edit {
	m, ok := p.membershipIn(l)
	if !ok {
		return nil
	}
	to, cost := classad.Literal(m.mended()), costValue+m.gap
	if _, constant := m.list.Constant(); !l.home.IsZero() && (constant || m.list.Op() == classad.OpList) {
		return rewrite(l, m.list, to, cost)
	}
	change := p.changer(l, m.list)
	if change == nil {
		return nil
	}
	e := change(to, cost)
	e.summary += " (with " + showValue(classad.String(m.sought)) + " for " + showValue(classad.String(m.items[m.nearest])) + ")"
	return e
}
