package gang

import "slices"

// stay gives each held member that can keep its binding that binding, in the order of the members,
// and calls visit while they have them. A resource that has shrunk keeps only those that fit.
func (s *search) stay(visit func()) {
	var undos []func()
	for _, m := range s.tree.Members {
		h := s.holds[m.id]
		if h == nil || h.Share == nil && h.Own == "" {
			continue
		}
		p := &Placement{Member: m, Own: h.Own != "", Cost: h.Cost, Kept: true, site: h.site}
		if h.Share != nil {
			p.Share = *h.Share
		}
		if !h.site.ledger.Take(p.Share).Overdrawn(p.Share) {
			undos = append(undos, s.take(p))
		}
	}
	visit()
	for _, undo := range slices.Backward(undos) {
		undo()
	}
}

// addCrowdedOut adds to unsound the held members for which a shrunken resource has no room.
func (s *search) addCrowdedOut(unsound map[string]bool) {
	s.stay(func() {
		for _, m := range s.tree.Members {
			if h := s.holds[m.id]; h != nil && h.Share != nil && s.placed[m.id] == nil {
				unsound[m.Name] = true
			}
		}
	})
}

// vacancies says why each mandatory member that has no binding lacks one, other than those that a failure names.
func (s *search) vacancies(told *Failure) (failures []*Failure) {
	const most = 50 // as each takes a pass over the pool
	s.stay(func() {
		for _, m := range s.tree.Members {
			_, seated := s.options.Held[m.Name]
			if s.placed[m.id] != nil || m.late || !seated && m.guard.choice != nil || told.names(m.Name) || len(failures) == most {
				continue
			}
			q := s.query(m)
			if slices.ContainsFunc(m.follows, func(read *Member) bool { return s.placed[read.id] == nil }) {
				q = s.relaxedQuery(m)
			}
			failures = append(failures, s.vacancy(m, q))
		}
	})
	return failures
}

func (s *search) vacancy(m *Member, q query) *Failure {
	for at := range s.offers(q.ad) {
		return &Failure{Kind: Forbidden, Member: m.Name, Resource: at.name,
			Detail: "it would fit on " + at.name + ", but the missing members are bound together or not at all"}
	}
	return s.explain(&Failure{Member: m.Name, member: m, query: q})
}

// names reports whether a failure, which may be nil, or one of its causes is about a member.
func (f *Failure) names(member string) bool {
	return f != nil && (f.Member == member || slices.ContainsFunc(f.Causes, func(cause *Failure) bool { return cause.names(member) }))
}
