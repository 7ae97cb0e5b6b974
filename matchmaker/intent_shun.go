package matchmaker

import (
	"fmt"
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
	shuns := slices.DeleteFunc(slices.Clone(in.Shuns), func(s Shun) bool { return now.Sub(s.Until)/shunMemory > p.config.BackOff })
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
func (p *Pool) shunLeft(now time.Time, f *IntentStatus, repair *Repair) {
	left := func(m Move) bool { return m.From == repair.Resource && m.To != m.From }
	if repair.Occasion == OccasionChanged && repair.Resource != "" && slices.ContainsFunc(repair.Moves, left) {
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

// blameShuns returns a failure if only its shuns keep an intent from being satisfied.
// The search cannot tell: it blames whatever is wrong with the other resources.
func (p *Pool) blameShuns(now time.Time, in *intent) *Failure {
	lasting := slices.DeleteFunc(slices.Clone(in.Shuns), func(s Shun) bool { return !now.Before(s.Until) || p.resources.get(s.Resource) == nil })
	if len(lasting) == 0 {
		return nil
	}
	search := p.searchFor(now, in, nil)
	search.terse = true
	for _, b := range p.resolveAtTick(now, in.Gang, search).Bindings {
		i := slices.IndexFunc(lasting, func(s Shun) bool { return s.Resource == b.Resource })
		if i < 0 || b.Own || b.Claim.ID != 0 {
			continue
		}
		why := fmt.Sprintf("has been lost %d times lately", lasting[i].Losses)
		if lasting[i].Refused {
			why = "has refused a claim"
		}
		return &Failure{Kind: FailureAvoided, Member: b.Member, Resource: b.Resource,
			Detail: fmt.Sprintf("%s, and is avoided until %s", why, lasting[i].Until.UTC().Format(time.RFC3339))}
	}
	return nil
}
