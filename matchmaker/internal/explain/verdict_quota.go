package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// mostBorrowers is how many a verdict names.
const mostBorrowers = 4

// sayQuota names a waiting request's quota and those who have borrowed it, and says whether that is being taken back.
func (a *Answer) sayQuota(p *placement.Planner, r *state.Request) {
	waits := a.Waits.Kind
	if waits == 0 && len(a.OnceDrained) > 0 {
		waits = p.Why(r).Kind // it matches nothing only because of what others hold
	}
	if !slices.Contains([]placement.ReasonKind{placement.Busy, placement.AtQuota, placement.Draining, placement.Preempting, placement.InGang}, waits) {
		return
	}
	c, books, rules := p.QuotaCaseOf(r), &p.State.Books, p.State.Policy.Preemption
	if len(c.Quotas) == 0 || !rules.Reclaim && len(c.Borrowers) == 0 {
		return
	}
	within := true
	for _, at := range c.Quotas {
		needed := c.Needed.In(at.Dimension)
		within = within && share.Sum(at.Used, needed) <= at.Quota
		a.say("%s uses %v of its quota of %v%s, and this needs %v.",
			partyName(at.Party), capacity.Number(at.Used), capacity.Number(at.Quota), books.Unit(at.Dimension), capacity.Number(needed))
	}
	if len(c.Evicted) > 0 {
		a.say("The room is being taken back from %s, whose claims end by %s%s.", strings.Join(c.Evicted, ", "), c.Until.UTC().Format(time.RFC3339), afterMinAge(p, c.Until))
		return
	}
	for _, b := range c.Borrowers[:min(len(c.Borrowers), mostBorrowers)] {
		a.say("%s has borrowed %v%s.", partyName(b.Party), capacity.Number(share.Sum(b.Used, -b.Quota)), books.Unit(b.Dimension))
	}
	switch {
	case waits == placement.Preempting: // the claim is HTCondor's to end
	case !within:
		a.say("Nothing is taken back for it, as it would pass that quota.")
	case len(c.Borrowers) == 0:
		a.say("Nothing can be taken back, as no other group has borrowed any of that.")
	case !rules.Reclaim:
		a.say("Nothing is taken back, as the policy's preemption has no reclaim: true.")
	case r.InIntent:
		a.say("Nothing is taken back, as intents never preempt.")
	case !p.MayMakeRoom(r):
		a.say("Nothing is taken back, as a job that is running grows only into free room.")
	default:
		a.say("Nothing is being taken back, as ending only what was borrowed would not make room for it where it matches.")
	}
}

func afterMinAge(p *placement.Planner, until time.Time) string {
	if rules := p.State.Policy.Preemption; until.Sub(p.Now) > rules.Grace {
		return fmt.Sprintf(", once they have had the min_age of %v and their grace", rules.MinAge)
	}
	return ""
}

func partyName(party share.Party) string {
	switch {
	case party.Parent == nil:
		return "Work in no group"
	case party.Own:
		return "Work directly in group " + party.Name
	}
	return "Group " + party.Name
}
