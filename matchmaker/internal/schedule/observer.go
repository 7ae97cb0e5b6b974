package schedule

import (
	"cmp"
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An observer keeps the scheduler's queue, timers and agenda in step with the state, and collects the changes that may wake a waiter.
type observer struct{ *Scheduler }

func (o observer) ResourceChanged(before, after *state.Resource) {
	r := cmp.Or(after, before)
	o.planner.Refresh(r.Row)
	if before != nil && before.Foreign != nil {
		o.limitsFreed(before.Foreign)
	}
	if before != nil && after != nil && len(after.Claims) > len(before.Claims) {
		o.resourceClaimed(after)
		return
	}
	adChanged := before == nil || after == nil || before.Ad != after.Ad
	if adChanged && before != nil && after != nil && !o.isReserved(after) && o.unnoticed(before, after) {
		return
	}
	o.rounds.wanted = true
	o.noteRoomForReservations()
	if adChanged && after != nil {
		o.retryJobsOn(after)
	}
	if adChanged {
		// Quotas may be parts of the pool's weight.
		for blocker := range o.waits.onBlocker {
			if blocker.Group != nil {
				o.pending.blockers[blocker] = true
			}
		}
	}
	if after != nil && before != nil && len(after.Holders) <= len(before.Holders) {
		for _, h := range after.Holders {
			o.retry(o.State.Request(h.Request))
		}
	}
	if !o.waits.empty() {
		o.pending.resources.add(r.Row)
	}
}

// retryJobsOn is for a resource that may have moved to another domain, which changes where the jobs on it may grow.
func (o observer) retryJobsOn(r *state.Resource) {
	for c := range o.State.ClaimsOn(r) {
		if request := o.State.Request(c.Request); request.Job != nil && request.Job.HasTopology() {
			o.retry(request)
		}
	}
}

func (o observer) resourceClaimed(r *state.Resource) {
	switch {
	case len(o.openings) > 0 && o.openings[openingKey{row: r.Row}] != nil:
		o.pending.resources.add(r.Row)
	case r.Free() && !o.waits.empty():
		o.pending.carved.add(r.Row)
	}
	o.rounds.wanted = o.rounds.wanted || len(o.waits.onRoom) > 0 && r.Ledger.Kind() != capacity.Plain
}

// unnoticed reports whether a resource's new ad differs only in what nothing that waits depends on.
func (o observer) unnoticed(before, after *state.Resource) bool {
	if o.waits.empty() && len(o.waits.onRoom)+len(o.waits.onBlocker) == 0 {
		return true
	}
	if len(o.waits.onAnyAttribute) > 0 {
		return false
	}
	changed := index.Differences(before.Ledger.Ad(), after.Ledger.Ad())
	return o.planner.Unnoticed(before, after, changed) && !o.waits.watchlist.Notices(after.Ad, changed)
}

func (o observer) ClaimChanged(before, after *state.Claim) {
	if before != nil {
		o.timers.remove(timer{at: before.AcceptBy, kind: acceptTimer, claim: before.ID})
		o.timers.remove(o.overrunTimer(before))
		o.timers.remove(timer{at: before.EndsAt, kind: graceTimer, claim: before.ID})
	}
	if after == nil {
		o.limitsFreed(before)
		return
	}
	o.timers.add(timer{at: after.AcceptBy, kind: acceptTimer, claim: after.ID})
	o.timers.add(o.overrunTimer(after))
	o.timers.add(timer{at: after.EndsAt, kind: graceTimer, claim: after.ID})
}

func (o observer) limitsFreed(c *state.Claim) {
	for _, charge := range c.Charges {
		o.blockerFreed(share.BlockerKey{Limit: charge.Limit})
	}
}

func (o observer) blockerFreed(blocker share.BlockerKey) {
	if o.waits.onBlocker[blocker] != nil {
		o.pending.blockers[blocker] = true
	}
}

func (o observer) AccountChanged(name string, weight float64) {
	o.queue.turns.Update(name)
	o.pending.standing = len(o.waits.onStanding) > 0
	if weight > 0 {
		return
	}
	o.rounds.wanted = true
	o.noteRoomForReservations()
	o.blockerFreed(share.BlockerKey{Account: name})
	for g := o.State.Books.Account(name).Group; g != nil; g = g.Parent {
		o.blockerFreed(share.BlockerKey{Group: g})
	}
}

func (o observer) RequestChanged(before, after *state.Request) {
	o.noteJob(after)
	if before != nil && after != nil && before.Claim == after.Claim && before.Job == after.Job && before.Entry() == after.Entry() {
		o.holdOrBackOffsChanged(before, after)
		return
	}
	entryChanged := before == nil || after == nil || before.Entry() != after.Entry()
	if before != nil {
		o.queue.remove(before)
		if entryChanged {
			o.trackEntry(before, o.timers.remove)
		}
	}
	if after != nil {
		if entryChanged {
			o.trackEntry(after, o.timers.add)
		}
		o.queue.put(after)
		if !entryChanged && after.Claim == 0 {
			o.retry(after) // for the sake of its gang
		}
	}
}

func (o observer) holdOrBackOffsChanged(before, after *state.Request) {
	if !slices.Equal(before.BackOffs, after.BackOffs) {
		o.setBackOffTimers(before, o.timers.remove)
		o.setBackOffTimers(after, o.timers.add)
	}
	o.retry(after)
}

// retry has a request tried again, and its gang searched again.
func (s *Scheduler) retry(r *state.Request) {
	s.queue.retry(r)
	for _, name := range s.State.GangsNaming(r.Name) {
		if g := s.gangs[name]; g != nil && g.ad != s.State.GangAd(name) {
			s.forgetGang(name)
		} else if g != nil {
			s.wakeGang(g)
		}
	}
}

// trackEntry sets or clears a request's timers, and gives the gangs that it bears on another turn.
func (o observer) trackEntry(r *state.Request, set func(timer)) {
	o.setBackOffTimers(r, set)
	if after := o.State.Policy.Drain.After; after > 0 {
		set(timer{at: r.Since.Add(after), kind: drainTimer, owner: r.Name})
	}
	if after := o.State.Policy.Backfill.After; after > 0 {
		set(timer{at: r.Since.Add(after), kind: drainTimer, owner: r.Name})
	}
	if o.State.ReservationOf(r.Name) != nil || len(o.State.GangsNaming(r.Name)) > 0 {
		o.noteRoomForReservations()
	}
	o.forgetGangsNaming(r.Name)
	if r.IsGangAd {
		o.forgetGang(r.Name)
		for _, name := range gang.Named(r.Ad) {
			o.forgetGangsNaming(name)
			if member := o.State.Request(name); member != nil {
				o.queue.put(member)
			}
		}
	}
}

func (o observer) forgetGangsNaming(member string) {
	for _, name := range o.State.GangsNaming(member) {
		o.forgetGang(name)
	}
}

func (o observer) setBackOffTimers(r *state.Request, set func(timer)) {
	for _, b := range r.BackOffs {
		set(timer{at: b.Until, kind: backOffTimer, owner: r.Name, resource: b.Resource})
	}
}

func (o observer) IntentChanged(name string, event state.IntentEvent) {
	a, in := &o.agenda, o.State.Intent(name)
	item := a.items[name]
	if item == nil {
		item = &agendaItem{name: name, place: in.Place}
		item.intent, a.items[name] = item, item
	}
	switch event.Kind {
	case state.ClaimLost:
		a.add(item, toRepair)
		return
	case state.ResourceChanged:
		item.noteChange(event.Resource)
		item.changes++
		a.add(item, toCheck)
		return
	}
	for _, t := range item.backOffTimers {
		o.timers.remove(t)
	}
	item.backOffTimers = nil
	item.submitter = ""
	if event.Kind == state.IntentDeleted {
		a.remove(item)
		o.long.abandonFor(&item.waiter)
		o.waits.clear(&item.waiter)
		delete(a.timed, item)
		delete(a.items, name)
		return
	}
	for _, backOff := range in.BackOffs {
		t := timer{at: backOff.Until, kind: intentTimer, owner: name, resource: backOff.Resource}
		item.backOffTimers = append(item.backOffTimers, t)
		o.timers.add(t)
	}
	switch {
	case event.Kind == state.BackOffEnded:
		o.wakeIntent(item)
	case slices.ContainsFunc(in.Seats, func(s state.Seat) bool { return s.Lost != 0 }):
		a.add(item, toRepair)
	case in.State != state.Pending:
		// Even with a new status: one from a snapshot does not say whether its resources have changed since.
		a.add(item, toCheck)
	case event.Kind == state.IntentApplied:
		a.add(item, toBind)
	}
}
