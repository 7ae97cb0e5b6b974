package answer

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Dot draws the bound topology for Graphviz. A substituted node is boxed in with
// the nodes that realise it, and providers stand apart in grey.
func (r *Report) Dot() string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph {\n  label=%s; labelloc=t; rankdir=LR; fontname=Helvetica;\n", label(r.Name))
	b.WriteString("  node [shape=box, style=\"rounded,filled\", fillcolor=\"#dbeafe\", fontname=Helvetica];\n")
	b.WriteString("  edge [fontname=Helvetica, fontsize=10];\n")
	if r.Reason != nil {
		fmt.Fprintf(&b, "  reason [label=%s, shape=note, style=filled, fillcolor=\"#fee2e2\"];\n", label(r.Reason.Lines()...))
	}

	// Names appear only in labels, so no name can be mistaken for another, or for syntax.
	ids, inside, templates := map[string]string{}, map[string][]Node{}, map[string]string{}
	for i, n := range r.Nodes {
		ids[n.Name], inside[n.Inside] = fmt.Sprint("n", i), append(inside[n.Inside], n)
	}
	for _, binding := range r.Bindings {
		if binding.Kind == TargetTemplate {
			templates[binding.Node] = binding.Target
		}
	}
	var draw func(outer, indent string)
	draw = func(outer, indent string) {
		for _, n := range inside[outer] {
			lines := []string{n.Name}
			if outer != "" {
				lines[0] = strings.TrimPrefix(n.Name, outer+"/")
			}
			if n.Type != "" {
				lines = append(lines, n.Type)
			}
			template, substituted := templates[n.Name]
			if !substituted {
				fmt.Fprintf(&b, "%s%s [label=%s];\n", indent, ids[n.Name], label(lines...))
				continue
			}
			fmt.Fprintf(&b, "%ssubgraph cluster_%s {\n%[1]s  label=%[3]s; style=\"rounded,dashed\";\n", indent, ids[n.Name], label(template))
			fmt.Fprintf(&b, "%s  %s [label=%s, style=\"rounded,dashed\"];\n", indent, ids[n.Name], label(lines...))
			draw(n.Name, indent+"  ")
			b.WriteString(indent + "}\n")
		}
	}
	draw("", "  ")

	providers := map[string]string{}
	for _, binding := range r.Bindings {
		to, style := ids[binding.Target], "solid"
		switch binding.Kind {
		case TargetTemplate:
			continue
		case TargetProvider:
			if providers[binding.Target] == "" {
				providers[binding.Target] = fmt.Sprint("p", len(providers))
				fmt.Fprintf(&b, "  %s [label=%s, style=filled, fillcolor=\"#e5e7eb\"];\n", providers[binding.Target], label(binding.Target))
			}
			to = providers[binding.Target]
		}
		if binding.Requirement == "" {
			style = "dashed"
		}
		fmt.Fprintf(&b, "  %s -> %s [label=%s, style=%s];\n", ids[binding.Node], to, label(binding.Requirement), style)
	}
	return b.String() + "}\n"
}

// Graphviz reads backslash escapes and HTML entities even inside quotes.
var escapeLabel = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func label(lines ...string) string {
	const longest = 400 // Graphviz refuses a string of more than 16 kB
	escaped := make([]string, len(lines))
	for i, line := range lines {
		if runes := []rune(line); len(runes) > longest {
			line = string(runes[:longest]) + "..."
		}
		if line = strings.ToValidUTF8(line, "\uFFFD"); strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			line = strconv.QuoteToGraphic(line)
		}
		escaped[i] = escapeLabel.Replace(line)
	}
	return `"` + strings.Join(escaped, `\n" + "`) + `"`
}
