package explain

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
			Side: f.side, Clause: show(f.expr, maxClause), Variants: len(g.forms) - 1,
			False: g.counts[isFalse], Undefined: g.counts[isUndefined], Error: g.counts[isError], Left: left,
		}
		for _, name := range f.path {
			stage.Path = append(stage.Path, label(name))
		}
		stages = append(stages, stage)
	}
	return stages
}
