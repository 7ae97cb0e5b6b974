package schedule

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An observer keeps the scheduler's queue, timers and agenda in step with the state.
type observer struct{ *Scheduler }

func (o observer) ResourceChanged(before, after *state.Resource) {
	if after == nil {
		o.planner.Refresh(before.Row)
		o.noteOpening()
		return
	}
	o.planner.Refresh(after.Row)
	// A new claim or a new hold only takes away. But see ClaimChanged.
	takesAway := before != nil && (len(after.Claims) > len(before.Claims) || before.Hold.Request == "" && after.Hold.Request != "")
	if !takesAway {
		o.noteOpening()
	}
}

func (o observer) ClaimChanged(before, after *state.Claim) {
	if before != nil {
		o.timers.remove(timer{at: before.AcceptBy, kind: acceptTimer, claim: before.ID})
		o.timers.remove(timer{at: before.EndsAt, kind: graceTimer, claim: before.ID})
	}
	if after != nil {
		o.timers.add(timer{at: after.AcceptBy, kind: acceptTimer, claim: after.ID})
		o.timers.add(timer{at: after.EndsAt, kind: graceTimer, claim: after.ID})
	}
	// What is left may match a request that the whole did not, as with Memory =?= 4096.
	if before == nil && (!after.Whole || o.standingIsRead) {
		o.noteOpening()
	}
}

func (o observer) AccountChanged(name string, weight float64) {
	o.queue.turns.Update(name)
	if weight <= 0 {
		o.noteOpening()
	}
}

func (o observer) RequestChanged(before, after *state.Request) {
	if before != nil && after != nil && before.Entry == after.Entry && before.Claim == after.Claim {
		// Its hold or its back-offs have changed.
		if !slices.Equal(before.BackOffs, after.BackOffs) {
			o.setBackOffTimers(before, o.timers.remove)
			o.setBackOffTimers(after, o.timers.add)
			o.noteOpening()
		}
		return
	}
	entryChanged := before == nil || after == nil || before.Entry != after.Entry
	if before != nil {
		o.queue.remove(before)
		if entryChanged {
			o.trackEntry(before, o.timers.remove)
			delete(o.gangs, before.Name)
		}
	}
	if after != nil {
		if entryChanged {
			o.trackEntry(after, o.timers.add)
		}
		o.queue.put(after)
	}
}

// trackEntry sets or clears a request's timers, and gives the gangs that it bears on another turn.
func (o observer) trackEntry(r *state.Request, set func(timer)) {
	o.setBackOffTimers(r, set)
	if after := o.State.Policy.Drain.After; after > 0 {
		set(timer{at: r.Since.Add(after), kind: drainTimer, owner: r.Name})
	}
	if r.IsGangAd {
		for _, name := range gang.Named(r.Ad) {
			if member := o.State.Request(name); member != nil {
				o.queue.put(member)
			}
		}
	}
	if r.IsGangAd || len(o.State.GangsNaming(r.Name)) > 0 {
		o.noteOpening()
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
		a.items[name] = item
	}
	switch event.Kind {
	case state.ClaimLost:
		a.add(item, toRepair)
		return
	case state.ResourceChanged:
		item.changed = event.Resource
		item.changes++
		a.add(item, toCheck)
		return
	}
	for _, t := range item.shunTimers {
		o.timers.remove(t)
	}
	item.shunTimers = nil
	delete(a.incomplete, item)
	if event.Kind == state.IntentDeleted {
		a.remove(item)
		delete(a.timed, item)
		delete(a.items, name)
		return
	}
	for _, shun := range in.Shuns {
		t := timer{at: shun.Until, kind: retryTimer, owner: name, resource: shun.Resource}
		item.shunTimers = append(item.shunTimers, t)
		o.timers.add(t)
	}
	if in.Incomplete() {
		a.incomplete[item] = true
	}
	switch {
	case event.Kind == state.ShunEnded:
	case slices.ContainsFunc(in.Seats, func(s state.Seat) bool { return s.Lost != 0 }):
		a.add(item, toRepair)
	case in.State != state.Pending:
		// Even with a new status: one from a snapshot does not say whether its resources have changed since.
		a.add(item, toCheck)
	case event.Kind == state.IntentApplied:
		a.add(item, toBind)
	}
}
