package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// maxDerivations bounds the definitions that are followed from one leaf.
const maxDerivations = 8

// A derivation is a computed attribute that a leaf reads, as Cost <= Budget does Cost = Cpus * Hours.
type derivation struct {
	// leaf is its definition.
	leaf
	name classad.Name
	// lacking says that it has no value, so that what is wrong with it is wrong with the leaf.
	lacking bool
}

// derivations returns those of a leaf at any remove, the nearest first.
func (p *probe) derivations(l leaf) []derivation {
	var found []derivation
	follow := func(from leaf) {
		for _, ref := range p.mention(from.expr).refs {
			inner, ok := p.enter(from.at(ref))
			if !ok || len(found) == maxDerivations || len(p.mention(inner.expr).refs) == 0 ||
				slices.ContainsFunc(found, func(d derivation) bool { return d.expr == inner.expr }) {
				continue
			}
			if v := p.eval(from.in, ref); v.Kind() < classad.KindList && !p.spent() {
				inner.clause, inner.spoils = nil, nil
				found = append(found, derivation{inner, ref.Name(), v.IsUndefined() || v.IsError()})
			}
		}
	}
	// The test of a countMatches has a value only in a device.
	if !slices.ContainsFunc(l.expr.Operands(), func(e *classad.Expr) bool { return isCount(e.Unwrap()) }) {
		follow(l)
	}
	for done := 0; done < len(found); {
		done++
		follow(found[done-1].leaf)
	}
	return found
}

// derivedMistake looks for a mistake in the definitions that leave a leaf without a value.
func (p *probe) derivedMistake(l leaf) *mistake {
	for _, d := range p.derivations(l) {
		if !d.lacking {
			continue
		}
		if m := p.cycle(d.home, d.leaf); m != nil {
			return m
		}
		if m := p.quotedNumber(d.leaf); m != nil {
			return m
		}
		// A name that is merely absent is told with the values.
		if m := p.nameMistake(d.leaf); m != nil && (m.fix != nil || m.Kind != kindUnknownName) {
			return m
		}
	}
	return nil
}

// A source is the values that went into a derivation, over many pairs.
type source struct {
	derivation
	tallies []tally
}

func (p *probe) sourcesOf(l leaf) []source {
	var sources []source
	for _, d := range p.derivations(l) {
		refs := p.mention(d.expr).refs
		sources = append(sources, source{d, talliesOf(refs)})
	}
	return sources
}

// origins has a line for the branch's condition, and for each computed attribute that went into the evidence.
func (e *evidence) origins() []string {
	var lines []string
	if e.branchCondition != "" {
		lines = append(lines, e.branchCondition)
	}
	for _, seen := range e.observations {
		for _, s := range seen.sources {
			line := fmt.Sprintf("%s is %s", label(s.name), quote(s.expr))
			if facts := factsOf(s.tallies); facts != "" {
				line += ", where " + facts
			}
			if line += "."; !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		for _, line := range seen.fallThroughs {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// names returns the attributes that decide an observation.
func (s *observation) names(p *probe) []string {
	refs := p.mention(s.first.expr).refs
	for _, from := range s.sources {
		refs = slices.Concat(refs, p.mention(from.expr).refs)
	}
	var names []string
	for _, ref := range refs {
		names = append(names, label(ref.Name()))
	}
	return names
}

func hasFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
