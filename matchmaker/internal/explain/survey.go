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
}

func (s *survey) failuresOf(row int) []*form { return s.failures[s.ends[row]:s.ends[row+1]] }

func (p *probe) survey() *survey {
	s := &survey{probe: p, ends: make([]int32, 1, len(p.Others)+1)}
	p.bindAd(classad.New())
	(&cutter{probe: p, side: p.Side, visit: func(c clause) {
		g := &group{own: true, topic: p.mention(c.expr).topic}
		g.add(c)
		s.groups = append(s.groups, g)
	}}).run()
	own := len(s.groups)

	type verdict struct {
		form    *form
		outcome outcome
	}
	var failed []verdict
	forms, topics := map[uint64]*form{}, map[string]*group{}
	theirs := cutter{probe: p, side: p.Side.Opposite(), branching: true, visit: func(c clause) {
		v := p.eval(p.theirs(), c.expr)
		if v.IsTrue() {
			return
		}
		f := forms[c.expr.Hash()]
		if f == nil {
			topic := p.mention(c.expr).topic
			if topics[topic] == nil {
				topics[topic] = &group{topic: topic}
				s.groups = append(s.groups, topics[topic])
			}
			f = topics[topic].add(c)
			forms[c.expr.Hash()] = f
		}
		failed = append(failed, verdict{f, outcomeOf(v)})
	}}
	for row := range p.Others {
		p.bind(row)
		failed = failed[:0]
		for _, g := range s.groups[:own] {
			if v := p.eval(p.own(), g.forms[0].expr); !v.IsTrue() {
				failed = append(failed, verdict{g.forms[0], outcomeOf(v)})
			}
		}
		theirs.run()
		// Clauses that hold one by one may together be past a limit on evaluation.
		matches := len(failed) == 0 && p.pair.Matches()
		if p.spent() {
			break
		}
		if matches {
			s.matching = append(s.matching, row)
		}
		for _, v := range failed {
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
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool { return !g.own && len(g.rows) == 0 })
	slices.SortStableFunc(s.groups[own:], byRefusals)
	return s
}

func byRefusals(a, b *group) int { return cmp.Compare(len(b.rows), len(a.rows)) }

func (g *group) add(c clause) *form {
	c.path = slices.Clone(c.path)
	f := &form{clause: c, group: g}
	g.forms = append(g.forms, f)
	return f
}

// maxStages is the most groups of the others that the funnel lists.
const maxStages = 100

func (s *survey) funnel() []Stage {
	stages := []Stage{}
	gone, left, theirs := make([]bool, s.examined), s.examined, 0
	for _, g := range s.groups {
		if !g.own {
			if theirs++; theirs > maxStages {
				break
			}
		}
		for _, row := range g.rows {
			if !gone[row] {
				gone[row] = true
				left--
			}
		}
		f := g.commonest()
		stage := Stage{
			Side: nouns[f.side], Clause: show(f.expr, maxClause), Variants: len(g.forms) - 1,
			False: g.counts[isFalse], Undefined: g.counts[isUndefined], Error: g.counts[isError], Left: left,
		}
		for _, name := range f.path {
			stage.Path = append(stage.Path, label(name))
		}
		stages = append(stages, stage)
	}
	return stages
}
