package explain

import (
	"cmp"
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// A group is one clause of the subject, or all the clauses of the others that have one topic.
type group struct {
	own   bool
	topic string
	forms []*form
	// rows are those that fail it, in order.
	rows   []int32
	counts [outcomes]int
}

// A form is one wording of a group.
type form struct {
	clause
	group *group
	fails int
}

// commonest returns the form that fails most often.
func (g *group) commonest() *form {
	return slices.MaxFunc(g.forms, func(a, b *form) int { return cmp.Compare(a.fails, b.fails) })
}

// A survey is the clauses that each pair fails.
type survey struct {
	*probe
	// groups has the subject's in the order written, and then the others' by how many they turn away.
	groups []*group
	// failures holds those of each row in turn, and ends says where each row's end.
	failures []*form
	ends     []int32
	examined int
	matching []int
	// inGang says that a cause is the lack of a gang, which no change to the subject should mend.
	inGang bool
}

func (s *survey) failuresOf(row int) []*form { return s.failures[s.ends[row]:s.ends[row+1]] }

// A verdict is how a pair fails a form.
type verdict struct {
	form    *form
	outcome outcome
}

// A surveyor finds the verdicts of one pair after another.
type surveyor struct {
	*survey
	ownGroups []*group
	forms     map[uint64]*form
	topics    map[string]*group
	cutter    cutter
	verdicts  []verdict
}

func (p *probe) survey() *survey {
	s := &surveyor{
		survey: &survey{probe: p, ends: make([]int32, 1, len(p.Others)+1)},
		forms:  map[uint64]*form{}, topics: map[string]*group{},
	}
	s.cutter = cutter{probe: p, side: p.Side.Opposite(), branching: true, visit: s.judge}
	p.bindAd(nobody)
	(&cutter{probe: p, side: p.Side, visit: func(c clause) {
		g := &group{own: true, topic: p.mention(c.expr).topic}
		g.add(c)
		s.ownGroups = append(s.ownGroups, g)
	}}).run()
	sifted, judged := s.sift()
	for row := range p.Others {
		p.bind(row)
		s.verdicts = s.verdicts[:0]
		matches := judged != nil && judged[row] && len(sifted[row]) == 0
		if judged == nil || !judged[row] || !s.adopt(sifted[row]) {
			matches = s.evaluate()
		}
		if p.budget -= len(s.verdicts); p.spent() {
			break
		}
		s.enter(row, matches)
	}
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool { return len(g.rows) == 0 })
	// By topic too, so that the order does not depend on which rows were sifted.
	slices.SortFunc(s.groups, func(a, b *group) int { return cmp.Or(byRefusals(a, b), cmp.Compare(a.topic, b.topic)) })
	s.groups = append(s.ownGroups, s.groups...)
	return s.survey
}

// evaluate finds the verdicts of the present pair, and reports whether it matches.
func (s *surveyor) evaluate() bool {
	s.verdicts = s.verdicts[:0]
	for _, g := range s.ownGroups {
		if v := s.eval(s.own(), g.forms[0].expr); !v.IsTrue() {
			s.verdicts = append(s.verdicts, verdict{g.forms[0], outcomeOf(v)})
		}
	}
	s.cutter.run()
	// Clauses that hold one by one may together be past a limit on evaluation.
	return len(s.verdicts) == 0 && s.pair.Matches()
}

// judge evaluates a clause of the other ad.
func (s *surveyor) judge(c clause) {
	v := s.eval(s.theirs(), c.expr)
	if v.IsTrue() {
		return
	}
	f := s.forms[c.expr.Hash()]
	if f == nil {
		topic := s.mention(c.expr).topic
		if s.topics[topic] == nil {
			s.topics[topic] = &group{topic: topic}
			s.groups = append(s.groups, s.topics[topic])
		}
		f = s.topics[topic].add(c)
		s.forms[c.expr.Hash()] = f
	}
	s.verdicts = append(s.verdicts, verdict{f, outcomeOf(v)})
}

// A refusal is what [Case.Sift] reports: a clause of the subject, or else a conjunct of the other ad.
type refusal struct {
	clause   int
	conjunct *classad.Expr
	outcome  outcome
}

func (s *surveyor) sift() (sifted [][]refusal, judged []bool) {
	if s.Sift == nil {
		return nil, nil
	}
	clauses := make([]*classad.Expr, len(s.ownGroups))
	for i, g := range s.ownGroups {
		clauses[i] = g.forms[0].expr
	}
	sifted = make([][]refusal, len(s.Others))
	return sifted, s.Sift(s.Subject, clauses, s.share(), func(row, clause int, conjunct *classad.Expr, v classad.Value) {
		sifted[row] = append(sifted[row], refusal{clause, conjunct, outcomeOf(v)})
	})
}

// adopt takes the verdicts of the present pair from its refusals. It reports false if
// one is of a new wording, whose path only cutting the whole Requirements can tell.
func (s *surveyor) adopt(refusals []refusal) bool {
	known := true
	for _, r := range refusals {
		if r.conjunct == nil {
			s.verdicts = append(s.verdicts, verdict{s.ownGroups[r.clause].forms[0], r.outcome})
		} else if f := s.forms[r.conjunct.Hash()]; f != nil && !mayCut(r.conjunct) {
			s.verdicts = append(s.verdicts, verdict{f, r.outcome})
		} else {
			s.cutter.visit = func(c clause) {
				if s.forms[c.expr.Hash()] != nil {
					s.judge(c)
				} else if known {
					known = s.eval(s.theirs(), c.expr).IsTrue()
				}
			}
			s.cutter.cut(r.conjunct)
			s.cutter.visit = s.judge
		}
	}
	return known
}

// enter records the verdicts of a row.
func (s *surveyor) enter(row int, matches bool) {
	if matches {
		s.matching = append(s.matching, row)
	}
	for _, v := range s.verdicts {
		v.form.fails++
		if g := v.form.group; len(g.rows) == 0 || g.rows[len(g.rows)-1] != int32(row) {
			g.rows = append(g.rows, int32(row))
			g.counts[v.outcome]++
			s.failures = append(s.failures, v.form)
		}
	}
	s.ends = append(s.ends, int32(len(s.failures)))
	s.examined++
}

func byRefusals(a, b *group) int { return cmp.Compare(len(b.rows), len(a.rows)) }

func (g *group) add(c clause) *form {
	c.path = slices.Clone(c.path)
	f := &form{clause: c, group: g}
	g.forms = append(g.forms, f)
	return f
}
