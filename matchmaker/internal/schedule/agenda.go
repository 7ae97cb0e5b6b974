package schedule

import (
	"cmp"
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
	// incomplete holds those that lack something. They become due together, in a round,
	// whenever the scheduler's count of openings is no longer roundAt.
	incomplete map[*agendaItem]bool
	roundAt    uint64
	// inRound says that the requests have had no step since the latest round began.
	inRound bool
	// requestsFirst gives the requests a step before the next intent, as one has just taken many.
	requestsFirst bool
	// timed holds those whose latest search read the clock.
	timed map[*agendaItem]bool
}

// An agendaItem is what the scheduler keeps about one intent.
type agendaItem struct {
	name  string
	place uint64
	// urgency is 0 unless it is due.
	urgency urgency
	// notBefore is when a long search that came to nothing may be repeated.
	notBefore time.Time
	// changed names the resource whose change made it due, and changes counts all such changes.
	changed    string
	changes    int
	shunTimers []timer
}

func newAgenda() agenda {
	before := func(a, b *agendaItem) bool {
		return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.place, b.place), strings.Compare(a.name, b.name)) < 0
	}
	return agenda{
		items: map[string]*agendaItem{}, due: btree.NewBTreeGOptions(before, btree.Options{NoLocks: true}),
		incomplete: map[*agendaItem]bool{}, timed: map[*agendaItem]bool{},
	}
}

func (a *agenda) add(item *agendaItem, u urgency) {
	if item.urgency == 0 || u < item.urgency {
		a.due.Delete(item)
		item.urgency = u
		a.due.Set(item)
	}
}

func (a *agenda) remove(item *agendaItem) {
	a.due.Delete(item)
	item.urgency, item.changed = 0, ""
}

// roundDue reports whether an intent that lacks something may now be able to have it.
func (s *Scheduler) roundDue() bool {
	return len(s.agenda.incomplete) > 0 && s.agenda.roundAt != s.openings
}

func (s *Scheduler) intentsDue() bool { return s.agenda.due.Len() > 0 || s.roundDue() }

var urgencyInRound = [...]urgency{state.Degraded: toHeal, state.Pending: toBind, state.Satisfied: toImprove}

// tendIntents works through the agenda for about so many steps, and reports whether
// it is the requests' turn. A new round waits until the requests have had a step, so
// that intents which cannot be satisfied do not starve them.
func (s *Scheduler) tendIntents(steps int) bool {
	a := &s.agenda
	if a.requestsFirst {
		a.requestsFirst = false
		return true
	}
	if s.roundDue() && !a.inRound {
		a.roundAt, a.inRound = s.openings, true
		for item := range a.incomplete {
			if !s.now.Before(item.notBefore) {
				a.add(item, urgencyInRound[s.State.Intent(item.name).State])
			}
		}
	}
	for spent := 0; a.due.Len() > 0; {
		if spent >= steps {
			return false
		}
		item, _ := a.due.Min()
		spent += s.repair(item)
		s.setAsideBlamed()
		if s.long.paused != nil {
			return false
		}
	}
	a.inRound = false
	return true
}
