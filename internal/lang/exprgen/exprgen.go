// Package exprgen writes random ClassAd expressions, ads and regular expressions
// for tests. Operands mostly have the type that their place wants, so that few
// results are just error.
package exprgen

import (
	"math/rand/v2"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// A Generator gives the same texts for the same seed.
type Generator struct {
	*rand.Rand
	visible int // how many of attributes may be read
}

// New returns a generator.
func New(seed uint64) *Generator { return &Generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

// The attributes that ads may have, and the usual kind of each. One reads only
// those before it, in either ad, so there are no cycles.
var attributes = []struct {
	name string
	kind byte
}{
	{"a", 'i'}, {"s", 's'}, {"x", 'n'}, {"l", 'l'}, {"r", 'r'}, {"p", 'b'}, {"b", 'i'}, {"t", 's'}, {"m", 'l'}, {"q", 'b'},
}

// Expr returns a well-formed expression, nested at most so deep, that may read the
// attributes of two generated ads.
func (g *Generator) Expr(depth int) string {
	g.visible = len(attributes)
	return g.expr('v', depth)
}

// Ad returns a new-style ad.
func (g *Generator) Ad() string {
	var defs []string
	for i, a := range attributes {
		if g.visible = i; g.IntN(3) > 0 {
			defs = append(defs, a.name+" = "+g.expr(a.kind, g.IntN(3)))
		}
	}
	return "[" + strings.Join(defs, "; ") + "]"
}

func (g *Generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *Generator) expr(kind byte, depth int) string {
	switch {
	case kind == 'P':
		return classad.Quote(g.Pattern())
	case forms[kind] == nil && kind != 'v':
		return g.pick(literals[kind]...)
	case kind == 'v' || g.IntN(12) == 0:
		const kinds = "iiinnnsssbbbblllrTDu"
		return g.expr(kinds[g.IntN(len(kinds))], depth)
	case depth > 0 && g.IntN(8) == 0:
		return g.fill(strings.ReplaceAll(g.pick(anyKindForms...), "$_", "$"+string(kind)), depth-1)
	case depth > 0:
		return g.fill(g.pick(forms[kind]...), depth-1)
	}
	if i := g.IntN(2 * len(attributes)); i < g.visible && (attributes[i].kind == kind || g.IntN(3) == 0) {
		return g.pick("", "", "my.", "other.", "TARGET.") + g.pick(attributes[i].name, strings.ToUpper(attributes[i].name))
	}
	return g.pick(literals[kind]...)
}

// fill replaces each $k of a form by an expression of kind k. Some are left without
// parentheses, to put precedence to the test.
func (g *Generator) fill(form string, depth int) string {
	var out strings.Builder
	for i := 0; i < len(form); i++ {
		if form[i] != '$' {
			out.WriteByte(form[i])
			continue
		}
		i++
		inner := g.IntN(depth + 1)
		text := g.expr(form[i], inner)
		if inner > 0 && forms[form[i]] != nil && g.IntN(3) > 0 {
			text = "(" + text + ")"
		}
		out.WriteString(text)
	}
	return out.String()
}

// Pattern returns a regular expression, most often a valid one.
func (g *Generator) Pattern() string { return g.pattern(2) }

func (g *Generator) pattern(depth int) string {
	var out strings.Builder
	for range 1 + g.IntN(3) {
		switch n := g.IntN(12); {
		case n == 0:
			out.WriteString(g.pick(patternAssertions...))
			continue
		case n < 4 && depth > 0:
			out.WriteString(g.pick("(", "(", "(", "(?:", "(?i:", "(?=", "(?!", "(?>") + g.pattern(depth-1) + ")")
		default:
			out.WriteString(g.pick(patternAtoms...))
		}
		if g.IntN(3) == 0 {
			out.WriteString(g.pick("*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,}", "++"))
		}
	}
	if depth > 0 && g.IntN(5) == 0 {
		return out.String() + "|" + g.pattern(depth-1)
	}
	return out.String()
}

// RegexpCall returns a call of a regexp function on literals.
func (g *Generator) RegexpCall() string {
	var subject strings.Builder
	for range g.IntN(8) {
		subject.WriteString(g.pick("a", "a", "b", "b", "c", "A", "B", "1", "2", " ", "\n", ".", "-", "_"))
	}
	form := g.pick(`regexp($P, @, $f)`, `regexp($P, @)`, `regexps($P, @, "<\\0>", $f)`, `replace($P, @, "<\\1>")`, `replaceAll($P, @, "#")`)
	return g.fill(strings.Replace(form, "@", classad.Quote(subject.String()), 1), 0)
}
