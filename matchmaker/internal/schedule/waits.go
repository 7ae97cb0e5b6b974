package schedule

import (
	"slices"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A waiter is something whose search has failed, and that is not tried again until
// what it depended on changes. Exactly one of class, gang and intent is set.
type waiter struct {
	class  *blockedClass
	gang   *gangSearch
	intent *agendaItem

	placement.Dependence
	rows []index.Row // in the watchlist
	// searchedLong says that its latest search was a long one, which has a planner of its own.
	searchedLong bool
}

type waiterSet map[*waiter]bool

func (set waiterSet) set(w *waiter, member bool) {
	if member {
		set[w] = true
	} else if len(set) > 0 {
		delete(set, w)
	}
}

// waits indexes the waiters by what they depend on, so that a change finds those that it affects.
type waits struct {
	watchlist placement.Watchlist[*waiter]
	// onResources holds those that have rows in the watchlist, and onAnyResource those that cannot say which resource would help.
	onResources, onAnyResource waiterSet
	onClock, onStanding        waiterSet
	onReservation              waiterSet
	onBlocker                  map[share.BlockerKey]waiterSet
	// onRoom holds, by submitter, the classes that may preempt or drain.
	onRoom map[string]waiterSet
	// onAnyAttribute holds those that searched long, as the scheduler's planner cannot say which attributes they read.
	onAnyAttribute waiterSet
	// resumable holds the wake lists whose latest probe has been granted or blocked again.
	resumable []*wakeList
}

func newWaits() *waits {
	return &waits{
		onResources: waiterSet{}, onAnyResource: waiterSet{}, onClock: waiterSet{}, onStanding: waiterSet{}, onReservation: waiterSet{},
		onBlocker: map[share.BlockerKey]waiterSet{}, onRoom: map[string]waiterSet{}, onAnyAttribute: waiterSet{},
	}
}

// set replaces what a waiter depends on.
func (ws *waits) set(w *waiter, d placement.Dependence) {
	// The members of a class are alike, so one's ad serves for all. A gang's ads change with its tree.
	sameAds := len(w.Ads) == len(d.Ads) && slices.Equal(w.Unrecorded, d.Unrecorded) && w.Standing == d.Standing
	if sameAds {
		d.Ads = w.Ads
	} else {
		ws.watchlist.Remove(w.rows)
		w.rows = ws.watchlist.Add(w, d)
	}
	ws.list(w, false)
	w.Dependence = d
	ws.list(w, true)
}

// extend adds to what a class depends on, for a new member.
func (ws *waits) extend(w *waiter, d placement.Dependence) {
	grown := len(d.Ads) > len(w.Ads) || d.Clock && !w.Clock
	all := w.Dependence
	for _, blocker := range d.Blockers {
		if !slices.Contains(all.Blockers, blocker) {
			all.Blockers, grown = append(slices.Clip(all.Blockers), blocker), true
		}
	}
	if grown {
		if len(all.Ads) == 0 {
			all.Ads = d.Ads
		}
		all.Clock = all.Clock || d.Clock
		ws.set(w, all)
	}
}

func (ws *waits) clear(w *waiter) { ws.set(w, placement.Dependence{}) }

func (ws *waits) list(w *waiter, listed bool) {
	ws.onResources.set(w, listed && len(w.rows) > 0)
	ws.onAnyResource.set(w, listed && w.AnyResource)
	ws.onAnyAttribute.set(w, listed && w.searchedLong && len(w.rows) > 0)
	ws.onClock.set(w, listed && (w.Clock || w.Standing))
	ws.onStanding.set(w, listed && w.Standing)
	ws.onReservation.set(w, listed && w.Reservation)
	for _, blocker := range w.Blockers {
		listUnder(ws.onBlocker, blocker, w, listed)
	}
	if w.Room {
		listUnder(ws.onRoom, w.Submitter, w, listed)
	}
}

func listUnder[Key comparable](sets map[Key]waiterSet, key Key, w *waiter, listed bool) {
	if sets[key] == nil {
		sets[key] = waiterSet{}
	}
	sets[key].set(w, listed)
	if len(sets[key]) == 0 {
		delete(sets, key)
	}
}

// empty reports whether no change to a resource can help any waiter.
func (ws *waits) empty() bool { return len(ws.onResources)+len(ws.onAnyResource) == 0 }
