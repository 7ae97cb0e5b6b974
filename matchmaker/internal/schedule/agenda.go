package schedule

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An urgency says why an intent is on the agenda. The lesser goes first.
type urgency uint8

const (
	toRepair  urgency = iota + 1 // it has lost a claim
	toCheck                      // it, one of its resources, or the time has changed
	toHeal                       // it is degraded, and something may have come free
	toBind                       // likewise, but it is pending
	toImprove                    // likewise, but it lacks only an optional part
)

// An agenda holds the intents that negotiation has to look at. A new scheduler looks at every intent once.
type agenda struct {
	items map[string]*agendaItem // of every intent
	due   *btree.BTreeG[*agendaItem]
	// woken holds those that lack something and may now be able to have it. They become due together, in a round.
	woken map[*agendaItem]bool
	// inRound says that the requests have had no step since the latest round began.
	inRound bool
	// requestsFirst gives the requests a step before the next intent, as one has just taken many.
	requestsFirst bool
	// timed holds those whose latest search read the clock.
	timed map[*agendaItem]bool
}

// An agendaItem is what the scheduler keeps about one intent.
type agendaItem struct {
	waiter
	name  string
	place uint64
	// submitter is the one in whose turn it is bound, or "" if that has yet to be worked out.
	submitter string
	// urgency is 0 unless it is due.
	urgency urgency
	// notBefore is when a long search that came to nothing may be repeated.
	notBefore time.Time
	// changed names the resources whose changes made it due, and changes counts all such changes.
	changed       []string
	changes       int
	backOffTimers []timer
}

func newAgenda() agenda {
	before := func(a, b *agendaItem) bool {
		return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.place, b.place), strings.Compare(a.name, b.name)) < 0
	}
	return agenda{
		items: map[string]*agendaItem{}, due: btree.NewBTreeGOptions(before, btree.Options{NoLocks: true}),
		woken: map[*agendaItem]bool{}, timed: map[*agendaItem]bool{},
	}
}

func (a *agenda) add(item *agendaItem, u urgency) {
	if item.urgency == 0 || u < item.urgency {
		a.due.Delete(item)
		item.urgency = u
		a.due.Set(item)
	}
}

func (item *agendaItem) noteChange(resource string) {
	if !slices.Contains(item.changed, resource) {
		item.changed = append(item.changed, resource)
	}
}

func (a *agenda) remove(item *agendaItem) {
	a.due.Delete(item)
	delete(a.woken, item)
	item.urgency, item.changed = 0, nil
}

// wakeIntent has an intent that lacks something searched again, as soon as it may be.
func (s *Scheduler) wakeIntent(item *agendaItem) {
	s.long.noteWoken(&item.waiter)
	if s.now.Before(item.notBefore) {
		s.timers.add(timer{at: item.notBefore, kind: intentTimer, owner: item.name})
	} else if s.State.Intent(item.name).Incomplete() {
		s.agenda.woken[item] = true
	}
}

func (s *Scheduler) intentsDue() bool { return s.agenda.due.Len()+len(s.agenda.woken) > 0 }

var urgencyInRound = [...]urgency{state.Degraded: toHeal, state.Pending: toBind, state.Satisfied: toImprove}

// processIntents works through the agenda for about so many steps, and reports whether
// it is the requests' turn. A new round waits until the requests have had a step, so
// that intents which cannot be satisfied do not starve them.
func (s *Scheduler) processIntents(steps int) bool {
	a := &s.agenda
	if a.requestsFirst {
		a.requestsFirst = false
		return true
	}
	if len(a.woken) > 0 && !a.inRound {
		a.inRound = true
		for item := range a.woken {
			a.add(item, urgencyInRound[s.State.Intent(item.name).State])
		}
		clear(a.woken)
	}
	for spent := 0; a.due.Len() > 0; {
		item, _ := a.due.Min()
		if s.waitsItsTurn(item) {
			break
		}
		if spent >= steps {
			return false
		}
		spent += s.repair(item)
		s.setAsideBlamed()
		if s.long.paused != nil {
			return false
		}
	}
	a.inRound = false
	return true
}
