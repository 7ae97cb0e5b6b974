package placement

import (
	"fmt"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A claim may use room that is reserved for another request only if it ends in time, or
// leaves enough. A duration that is not known counts as never ending.

// A claimPeriod is the time for which the claims being sought would last.
type claimPeriod struct {
	// owner names the request or the gang's ad, whose own reservation is not in its way.
	owner    string
	from     time.Time
	duration time.Duration
}

func (p *Planner) periodOf(owner string, duration time.Duration) claimPeriod {
	if p.supposedTime.IsZero() {
		return claimPeriod{owner, p.Now, duration}
	}
	return claimPeriod{owner, p.supposedTime, duration}
}

// lastsUntil reports whether the claims would still be there at a time.
func (s claimPeriod) lastsUntil(t time.Time) bool {
	return s.duration == 0 || s.from.Add(s.duration).After(t)
}

// reservedPeriod returns the period of a reservation. One whose time has passed may start at any moment.
func (p *Planner) reservedPeriod(v *state.Reservation) claimPeriod {
	return claimPeriod{v.Owner, latest(v.Start, p.Now), v.Duration}
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// during returns, in order, the reservations of others that overlap a period on a resource, or with "" on any.
func (p *Planner) during(s claimPeriod, resource string) (overlapping []*state.Reservation) {
	for _, v := range p.State.Reservations {
		switch theirs := p.reservedPeriod(v); {
		case resource != "" && v.On(resource) == nil:
		case v.Owner == s.owner && v.Start.Before(p.Now):
			// It is late, so those that were to follow it here must move. Otherwise each could wait for the other.
			return overlapping
		case v.Owner != s.owner && s.lastsUntil(theirs.from) && theirs.lastsUntil(s.from):
			overlapping = append(overlapping, v)
		}
	}
	return overlapping
}

// delayed returns a reservation that a claim would keep from starting in time, or nil.
func (p *Planner) delayed(s claimPeriod, c *state.Claim) *state.Reservation {
	if p.takesBack(c) {
		return nil
	}
	if v := p.delayedByCost(s, c.Cost); v != nil {
		return v
	}
	overlapping := p.during(s, c.Resource)
	if len(overlapping) == 0 {
		return nil
	}
	r := p.State.Resource(c.Resource)
	ledger := r.Ledger
	if x := p.Remaining(); x.Live(r.Row) {
		ledger = x.Ledger(r.Row) // which has the claims that the search has made so far
	}
	return p.firstWithoutRoom(r, ledger.Take(c.Share), p.supposedTime, overlapping)
}

// firstWithoutRoom plays a resource forward from a time, which may be zero, and returns the first of some
// reservations that does not fit at its start.
func (p *Planner) firstWithoutRoom(r *state.Resource, ledger *capacity.Ledger, from time.Time, reservations []*state.Reservation) *state.Reservation {
	type occupant struct {
		claimPeriod
		capacity.Share
	}
	var occupants []occupant
	for c := range p.State.ClaimsOn(r) {
		if c.Duration != 0 && !p.supposedEnded[c.ID] {
			occupants = append(occupants, occupant{claimPeriod{from: c.Granted, duration: c.Duration}, c.Share})
		}
	}
	pair := pairing.New()
	pair.Evaluator.Now = func() int64 {
		p.delayReadClock = true
		return p.State.Policy.Clock(p.Now)
	}
	for _, v := range reservations {
		theirs := p.reservedPeriod(v)
		occupants = slices.DeleteFunc(occupants, func(o occupant) bool {
			gone := !o.lastsUntil(latest(from, v.Start))
			if gone {
				ledger = ledger.Return(o.Share)
			}
			return gone
		})
		for _, planned := range v.On(r.Name) {
			// It is fitted again, as it may need certain devices, or read what is left.
			pair.Bind(p.plannedAd(v, planned), ledger.Ad())
			taken, short := ledger.Fit(pair)
			if !ledger.Open() || short != nil || !pair.Matches() {
				return v
			}
			ledger, occupants = ledger.Take(taken), append(occupants, occupant{theirs, taken})
		}
	}
	return nil
}

// plannedAd returns the request of a planned claim, as far as it can be evaluated alone.
func (p *Planner) plannedAd(v *state.Reservation, planned *state.Claim) *classad.Ad {
	ad := p.State.Request(planned.Request).Ad
	if g := p.State.GangAd(v.Owner); g != nil {
		if tree, _ := p.State.Assemble(g); tree != nil && tree.Member(planned.Request) != nil {
			ad, _ = tree.Member(planned.Request).Relaxed()
		}
	}
	if slices.ContainsFunc(submitterAttrs, p.Remaining().ReadsRequest) {
		return p.WithStanding(ad)
	}
	return ad
}

// delayedByCost returns the first reservation for which a cost would leave too little under a ceiling, a quota or a limit.
func (p *Planner) delayedByCost(s claimPeriod, cost share.Cost) *state.Reservation {
	if len(p.State.Reservations) == 0 {
		return nil
	}
	if a := p.State.Books.Account(cost.Submitter); len(cost.Charges) == 0 && a.Terms().Ceiling == 0 && a.Group.Parent == nil {
		return nil
	}
	reservations := p.during(s, "")
	for _, v := range reservations {
		start := latest(s.from, p.reservedPeriod(v).from)
		var planned, ended []*state.Claim
		for _, other := range reservations {
			if theirs := p.reservedPeriod(other); !theirs.from.After(start) && theirs.lastsUntil(start) {
				planned = append(planned, other.Claims...)
			}
		}
		// Most costs pass even if no claim ends before then.
		if p.blockerWith(cost, planned, nil) == nil {
			continue
		}
		for c := range p.State.ClaimsByEnd() {
			if !c.EndsBy(latest(p.supposedTime, v.Start)) {
				break
			}
			if !p.supposedEnded[c.ID] {
				ended = append(ended, c)
			}
		}
		if blocker := p.blockerWith(cost, planned, ended); blocker != nil {
			p.noteBlockers(blocker.BlockerKey)
			return v
		}
	}
	return nil
}

// blockerWith returns what would forbid a cost if some claims had been granted and others had ended.
func (p *Planner) blockerWith(cost share.Cost, granted, ended []*state.Claim) *share.Blocker {
	book := func(sign float64) {
		for _, c := range granted {
			p.books.Book(c.Cost, sign)
		}
		for _, c := range ended {
			p.books.Book(c.Cost, -sign)
		}
	}
	book(1)
	defer book(-1)
	return p.books.Blocker(cost)
}

func delayReason(v *state.Reservation) Reason {
	return Reason{WouldDelay, v.Owner, fmt.Sprintf("it is not known to end before %s, and would delay %s, which is to start then", timeText(v.Start), v.Owner)}
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }
