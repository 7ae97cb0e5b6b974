package schedule

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Repair is what one negotiation did about an intent. Package matchmaker describes
// its fields, and those of the other exported types about intents.
type Repair struct {
	Occasion   Occasion
	Cause      state.Cause
	Resource   string
	At         time.Time
	Moves      []Move
	Reactions  []Reaction
	Resolution placement.Resolution
}

// An Occasion is something that happens to an intent.
type Occasion uint8

// The occasions.
const (
	OccasionApplied Occasion = iota + 1
	OccasionLost
	OccasionChanged
	OccasionFreed
	OccasionDegraded
)

// A Move is a member's change of claim.
type Move struct {
	Member, From, To string
	Claim            state.ClaimID
}

// repairSteps is about what it costs to repair one member, beside the search.
const repairSteps = 20

// A repairCase is all that the search for a repair starts from. It is immutable.
type repairCase struct {
	intent *state.Intent
	// urgent says that something has happened to the intent itself, not only in the pool.
	urgent bool
	// told says that it gets a new status whatever is found, as it was applied or has had incidents.
	told      bool
	backOffs  []state.IntentBackOff
	reactions []Reaction
}

// A repairPlan is what was found.
type repairPlan struct {
	search placement.Search
	found  placement.Resolution
	// needed says that the intent is to be changed.
	needed bool
	// steps are those of all the searches.
	steps int
}

// repair does what can be done for an intent, takes it off the agenda, and returns the
// steps that took. If the search is paused, the intent stays on the agenda.
//
// Negotiation ends because only a command, a timer or a preemption makes an intent
// urgent, and one that is not urgent is changed only to satisfy it or to add to its seats.
func (s *Scheduler) repair(item *agendaItem) (steps int) {
	in := *s.State.Intent(item.name)
	in.Seats = slices.Clone(in.Seats)
	incidents := s.incidentsOf(&in)
	c := repairCase{
		intent: &in, urgent: item.urgency <= toCheck, told: len(incidents) > 0 || !in.AppliedAt.IsZero(),
		backOffs: s.backOffsAfterLosses(&in), reactions: s.react(&in, incidents),
	}
	repair, changes, tick := s.newRepair(&in, item), item.changes, s.tick
	search(s, &item.waiter, c.plan, func(plan repairPlan, outdated bool) {
		steps = plan.steps + repairSteps*len(in.Gang.Members)
		if outdated || s.tick != tick {
			s.agenda.requestsFirst = true
			if !s.confirm(c, &plan) {
				return
			}
		}
		delete(s.agenda.timed, item)
		if plan.found.Timed {
			s.agenda.timed[item] = true
		}
		if !plan.needed || plan.found.Outcome != placement.Satisfied {
			item.notBefore = s.retryTime(plan.found.Steps)
		}
		changed := item.changed
		if plan.needed {
			s.carryOut(c, plan.found, repair, changed)
		}
		s.agenda.remove(item)
		s.waitForChange(item, plan.found, outdated || len(repair.Moves) > 0)
		if item.changes != changes {
			// One of its resources changed while the search was paused.
			item.changed = changed
			s.agenda.add(item, toCheck)
		}
	})
	return steps
}

// waitForChange has an intent that still lacks something woken by whatever could help it.
func (s *Scheduler) waitForChange(item *agendaItem, found placement.Resolution, outdated bool) {
	in := s.State.Intent(item.name)
	if !in.Incomplete() {
		s.waits.clear(&item.waiter)
		return
	}
	s.waits.set(&item.waiter, placement.GangDependence(in.Gang, found))
	if outdated {
		s.wakeIntent(item) // what has happened since the search began may help, if only the end of its own claims
	}
}

// plan searches for what the intent should have.
func (c repairCase) plan(p *placement.Planner) repairPlan {
	plan := repairPlan{search: p.IntentSearch(c.intent, c.backOffs)}
	plan.search.Terse = true
	plan.found = p.ResolveAtTick(c.intent.Gang, plan.search)
	plan.steps = plan.found.Steps
	for _, reaction := range c.reactions {
		plan.obey(p, c.intent, reaction)
	}
	plan.needed = c.told || c.alteredBy(plan.found)
	if plan.needed && plan.found.Outcome != placement.Satisfied {
		plan.search.Terse = false
		plan.found = p.ResolveAtTick(c.intent.Gang, plan.search)
		plan.steps += plan.found.Steps
	}
	return plan
}

// alteredBy reports whether a resolution is cause to change an intent that has had no incident.
func (c repairCase) alteredBy(r placement.Resolution) bool {
	switch {
	case r.Outcome != placement.Satisfied:
		return c.urgent && (c.intent.State == state.Satisfied || len(r.Unsound) > 0)
	case c.intent.State != state.Satisfied || len(r.Bindings) > len(c.intent.Seats):
		return true
	}
	return c.urgent && !slices.EqualFunc(c.intent.Seats, r.Bindings, func(s state.Seat, b placement.Binding) bool { return sameSeat(s, seatFor(b)) })
}

// confirm brings a plan that was made in an earlier state up to the present one, and reports whether it could.
func (s *Scheduler) confirm(c repairCase, plan *repairPlan) bool {
	then, now := c.intent, s.State.Intent(c.intent.Name)
	if now == nil || now.Place != then.Place || now.Gang != then.Gang || !now.AppliedAt.Equal(then.AppliedAt) ||
		now.Owner != then.Owner || !slices.Equal(now.BackOffs, then.BackOffs) ||
		!slices.EqualFunc(now.Seats, then.Seats, func(a, b state.Seat) bool { return a.Claim == b.Claim && a.Changed == b.Changed }) {
		return false
	}
	if !plan.needed || plan.found.Outcome != placement.Satisfied {
		return true
	}
	plan.found = s.planner.Confirm(then.Gang, plan.search, plan.found.Bindings)
	return plan.found.Outcome == placement.Satisfied
}

// newRepair returns a repair with only its occasion.
func (s *Scheduler) newRepair(in *state.Intent, item *agendaItem) *Repair {
	r := &Repair{}
	for _, seat := range in.Seats {
		if seat.Lost != 0 && (r.Occasion != OccasionLost || seat.LostAt.Before(r.At)) {
			r.Occasion, r.Cause, r.Resource, r.At = OccasionLost, seat.Lost, seat.Resource, seat.LostAt
		}
	}
	switch {
	case r.Occasion != 0:
	case !in.AppliedAt.IsZero():
		r.Occasion, r.At = OccasionApplied, in.AppliedAt
	case item.urgency <= toCheck && in.State == state.Satisfied, len(item.changed) > 0:
		r.Occasion, r.At = OccasionChanged, s.now
	default:
		r.Occasion, r.At = OccasionFreed, s.now
	}
	return r
}

// blame names the one of the changed resources that the repair is about: one that a member could not
// stay on, else one that was left, else one that a trigger fired for, else one that was taken.
func (r *Repair) blame(changed []string, unsound map[string]bool, was state.IntentState) {
	var lost, left, fired, taken []string
	for _, m := range r.Moves {
		if unsound[m.Member] {
			lost = append(lost, m.From)
		}
		left, taken = append(left, m.From), append(taken, m.To)
	}
	for _, reaction := range r.Reactions {
		fired = append(fired, reaction.Resource)
	}
	for _, resource := range slices.Concat(lost, left, fired, taken) {
		if slices.Contains(changed, resource) {
			r.Resource = resource
			return
		}
	}
	if was != state.Satisfied && len(r.Moves) > 0 {
		r.Occasion = OccasionFreed // it has healed on resources that it did not have
		return
	}
	r.Resource = changed[len(changed)-1]
}

// carryOut ends and grants the claims that a resolution calls for, and gives the intent its new status.
func (s *Scheduler) carryOut(c repairCase, found placement.Resolution, repair *Repair, changed []string) {
	in := c.intent
	next := state.IntentStatus{State: in.State, Since: in.Since, BackOffs: c.backOffs}
	repair.Reactions = c.reactions
	if found.Outcome == placement.Satisfied {
		next.State, next.Partial = state.Satisfied, found.Skips > 0
		next.Seats, repair.Moves = s.reseat(in, found.Bindings)
	} else {
		next.Seats, repair.Moves = s.keepSound(in, found.Unsound)
		if in.State == state.Satisfied {
			next.State = state.Degraded
			repair.Reactions = append(repair.Reactions, s.react(in, s.vacancies(in.Seats, next.Seats))...)
		}
	}
	if repair.Occasion == OccasionChanged && len(changed) > 0 {
		repair.blame(changed, found.Unsound, in.State)
	}
	s.backOffFromLeft(&next, repair)
	if next.State != in.State {
		next.Since = s.now
	}
	repair.Resolution = found
	repair.Resolution.Bindings = s.planner.BindingsOf(&state.Intent{IntentSpec: in.IntentSpec, IntentStatus: next})
	if next.State == in.State && in.AppliedAt.IsZero() && len(repair.Moves)+len(repair.Reactions) == 0 && slices.EqualFunc(in.Seats, next.Seats, sameSeat) {
		repair = nil
	}
	s.Changes.RepairIntent(in.Name, next, repair)
}
