package matchmaker

import (
	"slices"
	"time"
)

const (
	// firstShun follows an intent's second loss of a resource. Each further loss
	// doubles it, up to the pool's back-off. One loss is forgiven at once.
	firstShun = time.Second
	// shunMemory is for how many back-offs a loss is held against a resource.
	shunMemory = 5
)

// shunsAfterLosses returns an intent's shuns, with those that its latest losses call for.
func (p *Pool) shunsAfterLosses(now time.Time, in *intent) []Shun {
	shuns := slices.DeleteFunc(slices.Clone(in.Shuns), func(s Shun) bool { return now.Sub(s.Until) > shunMemory*p.config.BackOff })
	counted := map[string]bool{}
	for _, s := range in.Seats {
		if s.Lost == CauseRefused {
			shun := shunOf(&shuns, s.Resource)
			shun.Until, shun.Refused = s.LostAt.Add(p.config.BackOff), true
		} else if s.Lost != 0 && !counted[s.Resource] {
			counted[s.Resource] = true
			p.countLoss(shunOf(&shuns, s.Resource), s.LostAt)
		}
	}
	return shuns
}

// shunLeft counts as lost the resource whose change has driven members away, as it may flap too.
func (p *Pool) shunLeft(now time.Time, f *Footing, repair *Repair) {
	left := func(m Move) bool { return m.From == repair.Resource && m.To != m.From }
	if repair.Occasion == OnChanged && repair.Resource != "" && slices.ContainsFunc(repair.Moves, left) {
		p.countLoss(shunOf(&f.Shuns, repair.Resource), now)
	}
}

func (p *Pool) countLoss(s *Shun, at time.Time) {
	const mostDoublings = 30
	s.Losses++
	s.Until, s.Refused = at, false
	if s.Losses > 1 {
		s.Until = at.Add(min(firstShun<<min(s.Losses-2, mostDoublings), p.config.BackOff))
	}
}

func shunOf(shuns *[]Shun, resource string) *Shun {
	i := slices.IndexFunc(*shuns, func(s Shun) bool { return s.Resource == resource })
	if i < 0 {
		i, *shuns = len(*shuns), append(*shuns, Shun{Resource: resource})
	}
	return &(*shuns)[i]
}
