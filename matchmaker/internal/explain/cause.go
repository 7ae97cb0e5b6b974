package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
)

// causes also returns the mistakes that are behind them.
func (s *survey) causes() ([]Cause, []mistake) {
	var causes []Cause
	var mistakes []mistake
	add := func(c Cause, found []mistake) {
		known := len(mistakes)
		for _, m := range found {
			if !m.among(mistakes) {
				mistakes = append(mistakes, m)
			}
		}
		if repeats := len(found) > 0 && len(mistakes) == known; !repeats && !slices.ContainsFunc(causes, func(earlier Cause) bool { return earlier.Summary == c.Summary }) {
			causes = append(causes, c)
		}
	}
	conflicts := s.conflicts()
	for ; len(conflicts) > 0 && len(conflicts[0]) == 1; conflicts = conflicts[1:] {
		add(s.blocker(conflicts[0][0]))
	}
	for _, g := range s.nearBlockers() {
		if c, found := s.blocker(g); c.Kind != kindClause {
			add(c, found)
			conflicts = slices.DeleteFunc(conflicts, func(groups []*group) bool { return slices.Contains(groups, g) })
		}
	}
	for _, groups := range conflicts {
		add(s.conflict(groups))
	}
	if len(causes) == 0 {
		c := newCause(kindScattered)
		c.Summary = "No few clauses are to blame: each pair fails in a way of its own, or is past a limit on evaluation."
		add(c, nil)
	}
	// What the user forgot or mistyped is news, where a value that is too high may not be.
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(ordinary[a.Kind], ordinary[b.Kind]) })
	return causes, mistakes
}

// The kinds of [Cause], besides those of a [Finding].
const (
	kindClause    = "clause"
	kindConflict  = "conflict"
	kindMissing   = "missing"
	kindScattered = "scattered"
)

var ordinary = map[string]int{kindClause: 1, kindConflict: 2}

func newCause(kind string) Cause {
	return Cause{Kind: kind, Clauses: []string{}, Attributes: []string{}, Details: []string{}}
}

// nearBlockers returns the others' groups that nine rows in ten fail. In a real pool
// a few odd resources make a conflict of what is plainly one missing attribute.
func (s *survey) nearBlockers() []*group {
	var near []*group
	for _, g := range s.groups {
		if !g.own && len(near) < maxBlockers && len(g.rows) < s.examined && 10*len(g.rows) >= 9*s.examined {
			near = append(near, g)
		}
	}
	return near
}

// examine gathers evidence on a group, in the rows that fail no other of a set.
func (s *survey) examine(g *group, set []*group) *evidence {
	e := &evidence{}
	s.budget = max(s.budget, s.share()/32) // so that the last cause has some values too
	for _, row := range g.rows {
		failures := s.failuresOf(int(row))
		if e.pairs > 0 && s.spent() {
			break
		}
		if !slices.ContainsFunc(failures, func(f *form) bool { return f.group != g && slices.Contains(set, f.group) }) {
			s.bind(int(row))
			e.gather(s.probe, failures[slices.IndexFunc(failures, func(f *form) bool { return f.group == g })].clause)
		}
	}
	// One of several alternatives may well read a name that no ad has yet.
	for _, seen := range e.observations {
		if m := seen.mistake; len(e.observations) > 1 && m != nil && m.Kind == kindUnknownName && m.fix == nil {
			seen.mistake = nil
		}
	}
	return e
}

// record adds a group to a cause, and returns the mistakes that it shows.
func (s *survey) record(c *Cause, g *group, e *evidence) []mistake {
	c.Clauses = append(c.Clauses, show(g.commonest().expr, maxClause))
	var mistakes []mistake
	for _, seen := range e.observations {
		for _, name := range seen.names(s.probe) {
			if !hasFold(c.Attributes, name) {
				c.Attributes = append(c.Attributes, name)
			}
		}
		if m := seen.blame(); m != nil {
			m.spoiled = seen.first
			mistakes = append(mistakes, *m)
		}
	}
	return mistakes
}

// blocker describes a group that every row fails, or nearly every.
func (s *survey) blocker(g *group) (Cause, []mistake) {
	c, e, f := newCause(kindClause), s.examine(g, nil), g.commonest()
	mistakes := s.record(&c, g, e)
	own, other := nouns[s.Side], nouns[s.Side.Opposite()]
	if len(f.path) > 0 {
		path := []string{"Requirements"}
		for _, name := range f.path {
			path = append(path, label(name))
		}
		c.Details = append(c.Details, fmt.Sprintf("The clause is in the %s's %s.", nouns[f.side], strings.Join(path, " > ")))
	}
	var awaits string
	if g.own {
		awaits = s.awaitsGang(f.expr)
	}
	switch {
	case awaits != "":
		c.Kind, c.Summary, s.inGang = kindUndefined, awaits, true
		return c, nil
	case f.expr == absent:
		c.Kind, c.Summary = kindNoRequirements, fmt.Sprintf("The %s has no Requirements, and so accepts nothing.", nouns[f.side])
		mistakes = s.missingRequirements(g.own)
		if len(mistakes) > 0 && strings.HasSuffix(mistakes[0].Message, "?") {
			c.Summary = mistakes[0].Message
		}
		return c, mistakes
	case len(mistakes) > 0:
		c.Kind, c.Summary = mistakes[0].Kind, mistakes[0].sentence()
	case len(e.observations) == 1 && !e.observations[0].lacks.IsZero():
		who := fmt.Sprintf("%d of the %ss require", len(g.rows), other)
		if s.examined == 1 {
			who = "the " + other + " requires"
		} else if len(g.rows) == s.examined {
			who = "every " + other + " requires"
		}
		c.Kind, c.Summary = kindMissing, fmt.Sprintf("The %s lacks %s, which %s: %s.", own, label(e.observations[0].lacks), who, quote(f.expr))
		c.Details = append(c.Details, e.origins()...)
		return c, nil
	case f.expr.Op() == classad.OpLiteral && (g.own || s.examined == 1):
		c.Summary = fmt.Sprintf("The %s accepts nothing, as its %s is %s.", nouns[f.side], label(f.attribute()), show(f.expr, maxValue))
	case f.expr.Op() == classad.OpLiteral:
		c.Summary = fmt.Sprintf("Every %s refuses all %ss, as its %s is %s.", other, own, label(f.attribute()), show(f.expr, maxValue))
	case s.examined == 1:
		c.Summary = fmt.Sprintf("The %s's %s is %s.", nouns[f.side], quote(f.expr), g.outcome())
	case g.own:
		c.Summary = fmt.Sprintf("%s is %s for every %s.", quote(f.expr), g.outcome(), other)
	default:
		c.Summary = fmt.Sprintf("Every %s refuses it: %s is %s.", other, quote(f.expr), g.outcome())
	}
	c.Details = slices.DeleteFunc(append(c.Details, e.details()...), func(line string) bool { return line == c.Summary })
	return c, mistakes
}

// maxDescribed is the most clauses of one conflict whose values are given.
const maxDescribed = 4

// conflict describes groups that no row passes together.
func (s *survey) conflict(groups []*group) (Cause, []mistake) {
	c := newCause(kindConflict)
	var mistakes []mistake
	var quoted []string
	// Ads whose Requirements is just false are no party to a conflict.
	parties := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !g.own && g.commonest().expr.Op() == classad.OpLiteral })
	for i, g := range parties {
		e, f := s.examine(g, groups), g.commonest()
		if mistakes = append(mistakes, s.record(&c, g, e)...); i >= maxDescribed {
			continue
		}
		quoted = append(quoted, quote(f.expr))
		if !g.own {
			quoted[i] = "its own " + quoted[i]
		}
		if facts := e.facts(); facts != "" {
			if len(parties) > 1 {
				facts = fmt.Sprintf("Where only the %s fails (%d), %s", ordinals[i], e.pairs, facts)
			}
			c.Details = append(c.Details, facts+".")
		}
		c.Details = slices.Concat(c.Details, e.origins(), e.advice())
	}
	if more := len(parties) - maxDescribed; more > 0 {
		quoted = append(quoted, Counted(more, "more clause"))
	}
	who := nouns[s.Side.Opposite()]
	none := "No " + who
	if len(parties) < len(groups) {
		closed := slices.IndexFunc(groups, func(g *group) bool { return !slices.Contains(parties, g) })
		none = fmt.Sprintf("Apart from %s whose Requirements is false, no %s", Counted(len(groups[closed].rows), who), who)
	}
	switch len(parties) {
	case 1:
		c.Kind, c.Summary = kindClause, fmt.Sprintf("%s passes %s.", none, quoted[0])
	case 2:
		c.Summary = fmt.Sprintf("%s passes both %s, though some pass each.", none, listed(quoted))
	default:
		c.Summary = fmt.Sprintf("%s passes all of %s, though some pass each.", none, listed(quoted))
	}
	return c, mistakes
}

var ordinals = [maxDescribed]string{"first", "second", "third", "fourth"}

// outcome returns "false", or "false (3) or undefined (2)".
func (g *group) outcome() string {
	var parts []string
	for o, count := range g.counts {
		if count == len(g.rows) {
			return outcome(o).String()
		}
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%v (%d)", outcome(o), count))
		}
	}
	return strings.Join(parts, " or ")
}

// details gives the values in each leaf of a clause, and ends with the advice.
func (e *evidence) details() []string {
	var lines []string
	for _, s := range e.observations {
		switch facts := s.facts(); {
		case facts == "" || s.blame() != nil && len(s.tallies) == 1 && s.mistake.Kind != kindType && s.mistake.Kind != kindCase:
		case s.nearest != "" && s.count == 1:
			lines = append(lines, fmt.Sprintf("%s fails on device %s: %s.", quote(s.first.expr), s.nearest, facts))
		case s.nearest != "":
			lines = append(lines, fmt.Sprintf("%s fails on %d devices, of which %s comes nearest: %s.", quote(s.first.expr), s.count, s.nearest, facts))
		case s.count >= e.pairs:
			lines = append(lines, facts+".")
		default:
			lines = append(lines, fmt.Sprintf("For %d of them, %s.", s.count, facts))
		}
	}
	return slices.Concat(lines, e.origins(), e.advice())
}

// advice has a line for each mistake, and then for each || that an error spoils.
func (e *evidence) advice() []string {
	var mistakes, spoiled []string
	var told []mistake
	for _, s := range e.observations {
		if m := s.blame(); m != nil && !m.among(told) {
			told, mistakes = append(told, *m), append(mistakes, m.sentence())
		}
		if or := s.first.spoils; or != nil {
			spoiled = append(spoiled, fmt.Sprintf("%s cannot rescue it, as error || true is error.", quote(or.Operands()[1])))
		}
	}
	return append(mistakes, spoiled...)
}
