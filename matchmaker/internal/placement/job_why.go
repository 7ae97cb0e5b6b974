package placement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/symmatch/symmatch/matchmaker/internal/domain"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// whyJob says why a job gets no more claims. It returns the zero Reason if that is not for
// its number of claims or their domains, so that what would be said of one claim applies.
func (p *Planner) whyJob(q *Query) Reason {
	claims, refusal := p.PlaceJob(q)
	least, _ := q.Job.Wants()
	switch {
	case len(claims) == 1:
		return Reason{Pending, claims[0].Resource, claims[0].Resource + " is free for it"}
	case claims != nil:
		return Reason{Pending, claims[0].Resource, fmt.Sprintf("there is room for %d claims, such as on %s", len(claims), claims[0].Resource)}
	case q.Holds != "":
		return p.roomReason(q.Request)
	case refusal.Kind != Busy && least > 1:
		refusal.Detail = fmt.Sprintf("it needs %d claims together, and counting those before it, %s", least, refusal.Detail)
		return refusal
	case refusal.Kind != Busy:
		return refusal
	case least == 1 && !q.Job.HasTopology():
		return Reason{}
	}
	like := func() EquivalenceKey {
		return EquivalenceKey{Remaining: p.Remaining().ClassOf(&q.remaining), Unclaimed: p.Unclaimed().ClassOf(&q.unclaimed), Shape: q.shape()}
	}
	return p.unlessFailed(q, like, func() Reason { return p.whyNoRoom(q, least) })
}

// whyNoRoom counts the room for a job in the whole pool. It returns the zero Reason if one claim fits nowhere.
func (p *Planner) whyNoRoom(q *Query, least int) Reason {
	empty := domain.Hosts(p.Unclaimed(), &q.unclaimed)
	if len(empty) == 0 {
		return Reason{}
	}
	levels := p.levelsOf(q.Request)
	level, largest := p.largestAt(q.Request, empty, levels)
	if largest < least && !q.HasClaim() {
		return Reason{Kind: TooLarge, Detail: describeNeed(q.Request, least, level) + "; " + p.describeLargest(q.Request, empty, level, largest)}
	}
	defer p.openHolds(nil, q.Request)()
	level, free := p.largestAt(q.Request, domain.Hosts(p.Remaining(), &q.remaining), levels)
	if avoided := q.Avoids(p.Now); free >= least && len(avoided) > 0 {
		return Reason{BackingOff, avoided[0], "its last claim or hold on " + avoided[0] + " came to nothing"}
	}
	have := fmt.Sprintf("there is room for %d now", free)
	if level != state.Anywhere && !q.HasClaim() {
		have = fmt.Sprintf("none has room for more than %d now", free)
	}
	return Reason{Kind: Busy, Detail: describeNeed(q.Request, least, level) + "; " + have}
}

// largestAt returns the level, of those given, that has the domain with the most room.
func (p *Planner) largestAt(r *state.Request, hosts []*domain.Host, levels []string) (level string, largest int) {
	for _, l := range levels {
		if room := domain.Largest(p.domainsOf(r, hosts, l)); room >= largest {
			level, largest = l, room
		}
	}
	return level, largest
}

func describeNeed(r *state.Request, least int, level string) string {
	need := fmt.Sprintf("it needs %d", least)
	switch {
	case level != state.Anywhere && r.HasClaim():
		need += " more in its " + level
	case level != state.Anywhere:
		need += " in one " + level
	case r.HasClaim():
		need += " more"
	case least > 1:
		need += " claims together"
	}
	if r.Job.Across != "" {
		need += ", each in another " + r.Job.Across
	}
	return need
}

// describeLargest says what the pool has for a job that would not fit even if that ran nothing, and what would fit.
func (p *Planner) describeLargest(r *state.Request, hosts []*domain.Host, level string, largest int) string {
	has := fmt.Sprintf("the largest has %d", largest)
	switch {
	case len(domain.Group(hosts, p.level(level), nil)) == 0:
		has = "no resource that it fits has the attribute " + level
	case largest == 0:
		has = "no resource that it fits has the attribute " + r.Job.Across
	case level == state.Anywhere:
		has = fmt.Sprintf("the whole pool has room for %d", largest)
	}
	var remedies []string
	if largest > 0 {
		remedies = append(remedies, fmt.Sprintf("with MinHosts = %d", largest))
	}
	if level != state.Anywhere && domain.Largest(p.domainsOf(r, hosts, state.Anywhere)) >= r.Job.MinHosts {
		remedies = append(remedies, `with "*" at the end of PlaceWithin`)
	}
	if r.Job.Across != "" && domain.Largest(domain.Group(hosts, p.level(level), nil)) >= r.Job.MinHosts {
		remedies = append(remedies, "without PlaceAcross")
	}
	if len(remedies) == 0 {
		return has
	}
	return has + ". It would fit " + strings.Join(remedies, ", or ")
}

// roomReason is the reason of a job, or of a gang's members, for which resources are kept.
func (p *Planner) roomReason(holders ...*state.Request) Reason {
	var held []*state.Resource
	for _, r := range holders {
		held = append(held, p.State.AllHeldBy(r)...)
	}
	if len(held) == 1 {
		return p.holdReason(held[0])
	}
	ending, first := p.endingFor(holders...), held[0]
	kept := fmt.Sprintf("%d resources are kept for it, such as %s", len(held), first.Name)
	if first.Hold.Weight == 0 {
		return Reason{Draining, first.Name, fmt.Sprintf("%s, and have %d claims to go", kept, len(ending))}
	}
	const mostNamed = 5
	var names []string
	for _, c := range ending {
		if len(names) == mostNamed && !slices.Contains(names, c.Request) {
			names = append(names, "others")
			break
		}
		if !slices.Contains(names, c.Request) {
			names = append(names, c.Request)
		}
	}
	return Reason{Preempting, first.Name, kept + ", in place of " + strings.Join(names, ", ")}
}
