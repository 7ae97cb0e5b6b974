package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
)

// A tally is the values that one term took.
type tally struct {
	term            *classad.Expr
	numbers         int
	least, greatest classad.Value
	// others are the values that are not numbers, up to maxTallied of them.
	others []tallied
}

type tallied struct {
	value classad.Value
	count int
}

const (
	maxTallied = 32
	maxListed  = 3
)

func (t *tally) add(v classad.Value) {
	if _, ok := number(v); ok {
		if t.numbers++; t.numbers == 1 || classad.OpLess.Apply(v, t.least).IsTrue() {
			t.least = v
		}
		if t.numbers == 1 || classad.OpGreater.Apply(v, t.greatest).IsTrue() {
			t.greatest = v
		}
		return
	}
	if s, _ := v.AsString(); len(s) > maxValue {
		v = classad.String(clip(s, maxValue))
	}
	i := slices.IndexFunc(t.others, func(o tallied) bool {
		return o.value.Kind() == v.Kind() && (!legible(v) && !legible(o.value) || o.value.Equal(v))
	})
	if i >= 0 {
		t.others[i].count++
	} else if len(t.others) < maxTallied {
		t.others = append(t.others, tallied{v, 1})
	}
}

// String returns, for instance, `Memory is 8192 to 49152` or `Arch is "X86_64" (4) or undefined (1)`.
func (t *tally) String() string {
	type part struct {
		text  string
		count int
	}
	var parts []part
	if t.numbers > 0 {
		parts = append(parts, part{showValue(t.least), t.numbers})
		if !t.least.Equal(t.greatest) {
			parts[0].text += " to " + showValue(t.greatest)
		}
	}
	for _, o := range t.others {
		parts = append(parts, part{showValue(o.value), o.count})
	}
	subject := show(t.term, maxValue) + " is "
	if len(parts) == 1 {
		return subject + parts[0].text
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.count, a.count) })
	var texts []string
	for _, p := range parts[:min(len(parts), maxListed)] {
		texts = append(texts, fmt.Sprintf("%s (%d)", p.text, p.count))
	}
	if len(parts) > maxListed {
		texts = append(texts, "others")
	}
	return subject + strings.Join(texts[:len(texts)-1], ", ") + " or " + texts[len(texts)-1]
}

// An observation is the leaves of one topic, over many pairs.
type observation struct {
	first leaf
	topic string
	count int
	// nearest names the device that came closest to passing, and gap says how close.
	nearest string
	gap     float64
	tallies []tally
	sources []source
	// fallThroughs says which names got their values from the other ad, in the first pair.
	fallThroughs []string
	// lacks is an attribute that the other ad asks of the subject in vain.
	lacks classad.Name
	// mistakes counts the pairs in which one was seen, and mistake is the first.
	mistake  *mistake
	mistakes int
}

// Evidence is what decided a group of clauses, over many pairs.
type evidence struct {
	observations []*observation
	pairs        int
	// branchCondition says under which condition the first pair's clause applies, if that matters.
	branchCondition string
}

const (
	maxObservations = 4
	maxTerms        = 4
	// carefulPairs is how many pairs get the checks that are dear, and seldom differ between pairs.
	carefulPairs = 8
	// rewordedPairs is how many are searched for one in which a leaf holds if it is reworded.
	rewordedPairs = 256
)

// gather adds a clause that the present pair fails.
func (e *evidence) gather(p *probe, c clause) {
	e.pairs++
	for _, w := range p.ways(&c) {
		for _, l := range w {
			if s := e.observationOf(p, l); s != nil {
				s.add(p, l)
			}
		}
	}
	if e.pairs == 1 && len(e.observations) > 0 {
		e.branchCondition = p.branchCondition(e.observations[0].first)
	}
}

func (e *evidence) observationOf(p *probe, l leaf) *observation {
	topic := p.mention(l.expr).topic
	if i := slices.IndexFunc(e.observations, func(s *observation) bool { return s.topic == topic }); i >= 0 {
		return e.observations[i]
	}
	if len(e.observations) == maxObservations {
		return nil
	}
	s := &observation{first: l, topic: topic, lacks: p.lacked(l), sources: p.sourcesOf(l)}
	s.fallThroughs = p.fallThroughs(l, s.sources)
	for _, from := range s.sources {
		if s.lacks.IsZero() && from.lacking {
			s.lacks = p.lacked(from.leaf)
		}
	}
	terms := slices.Clone(p.mention(l.expr).refs)
	if isComparison(l.expr.Op()) {
		for _, operand := range l.expr.Operands() {
			if operand = operand.Unwrap(); isCount(operand) {
				terms = slices.DeleteFunc(terms, func(ref *classad.Expr) bool { return slices.ContainsFunc(p.mention(operand).refs, ref.Equal) })
			} else if !isArithmetic(operand.Op()) {
				continue
			}
			terms = slices.Insert(terms, 0, operand)
		}
	}
	s.tallies = talliesOf(terms)
	e.observations = append(e.observations, s)
	return s
}

func talliesOf(terms []*classad.Expr) []tally {
	var tallies []tally
	for _, term := range terms[:min(len(terms), maxTerms)] {
		tallies = append(tallies, tally{term: term})
	}
	return tallies
}

func (p *probe) tally(in *eval.Scope, tallies []tally) {
	for i := range tallies {
		if v := p.eval(in, tallies[i].term); !p.spent() {
			tallies[i].add(v)
		}
	}
}

func (s *observation) add(p *probe, l leaf) {
	s.count++
	p.tally(l.in, s.tallies)
	for _, from := range s.sources {
		// Another resource may compute the attribute in another way.
		if def := from.in.Ad.Lookup(from.name); def != nil && def.Unwrap().Equal(from.expr) {
			p.tally(from.in, from.tallies)
		}
	}
	if l.spoils != nil {
		s.first.spoils = l.spoils
	}
	if l.device != "" {
		if gap := p.gap(l); s.nearest == "" || gap < s.gap {
			s.nearest, s.gap = Label(l.device), gap
			if name := p.Others[p.row].Name; len(p.Others) > 1 && l.in.Parent == p.theirs() {
				s.nearest += " of " + Label(name)
			}
		}
	}
	if s.mistakes > carefulPairs {
		return
	}
	m := p.valueMistake(l)
	if m == nil && s.count <= carefulPairs {
		if m = p.nameMistake(l); m == nil && len(s.sources) > 0 {
			m = p.derivedMistake(l)
		}
	}
	if m == nil && s.mistake == nil && s.count <= rewordedPairs {
		m = p.rewordingMistake(l)
	}
	if m != nil {
		s.mistake = cmp.Or(s.mistake, m)
		s.mistakes++
	}
}

// blame returns the mistake behind an observation. A wrong type in a few of the
// other ads is their mistake, and not the subject's.
func (s *observation) blame() *mistake {
	if s.mistake == nil || s.mistake.mixed && s.mistakes <= min(s.count/2, carefulPairs) {
		return nil
	}
	return s.mistake
}

func (s *observation) facts() string { return factsOf(s.tallies) }

func factsOf(tallies []tally) string {
	var facts []string
	for i := range tallies {
		// That a list is a list tells nothing.
		if t := &tallies[i]; t.numbers > 0 || slices.ContainsFunc(t.others, func(o tallied) bool { return legible(o.value) }) {
			facts = append(facts, t.String())
		}
	}
	return strings.Join(facts, "; ")
}

// facts returns the values on one line.
func (e *evidence) facts() string {
	var facts []string
	for _, s := range e.observations {
		if line := s.facts(); line != "" && s.nearest != "" {
			facts = append(facts, "on device "+s.nearest+", "+line)
		} else if line != "" {
			facts = append(facts, line)
		}
	}
	return strings.Join(facts, "; ")
}

// lacked returns an attribute that a leaf of the other ad seeks in the subject, which has none.
func (p *probe) lacked(l leaf) classad.Name {
	if l.home.IsZero() {
		for _, ref := range p.mention(l.expr).refs {
			if record := p.lackedRecord(l, ref); !record.IsZero() {
				return record
			}
			if def, asked := p.resolve(l.in, ref); def == nil && (asked == p.own() || ref.Op() == classad.OpReference && !p.othersDefine(ref.Name())) {
				return ref.Name()
			}
		}
	}
	return classad.Name{}
}

// lackedRecord returns Spec for TARGET.Spec.Hours in a leaf of the other ad, if the subject has no Spec.
func (p *probe) lackedRecord(l leaf, field *classad.Expr) classad.Name {
	if field.Op() == classad.OpSelect && l.home.IsZero() {
		if record := field.Operands()[0].Unwrap(); record.Op() == classad.OpSelect {
			if def, asked := p.resolve(l.in, record); def == nil && asked == p.own() {
				return record.Name()
			}
		}
	}
	return classad.Name{}
}
