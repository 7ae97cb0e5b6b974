package state

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// An Intent is a gang that the pool keeps satisfied. Package matchmaker describes
// its fields, and those of the other types here.
type Intent struct {
	IntentSpec
	IntentStatus
	Place  uint64
	seatOf map[string]int // by member
}

// An IntentSpec is an intent as it was applied.
type IntentSpec struct {
	Name       string
	Gang       *gang.Tree
	Owner      string
	Source     []byte
	Supervised bool
}

// An IntentState says whether an intent has what it needs.
type IntentState uint8

// The states.
const (
	Pending IntentState = iota + 1
	Satisfied
	Degraded
)

// An IntentStatus is where an intent stands.
type IntentStatus struct {
	State            IntentState
	Since, AppliedAt time.Time
	Partial          bool
	Seats            []Seat
	BackOffs         []IntentBackOff
}

// A Seat is where a member is bound, or was until it lost its claim.
type Seat struct {
	Member, Resource string
	Own              bool
	Choice           classad.Value
	Claim            ClaimID
	Lost             Cause
	LostAt           time.Time
	Changed          bool
	LostAd           *classad.Ad
}

// Vacant reports whether the member needs a claim and has none.
func (s Seat) Vacant() bool { return s.Claim == 0 && !s.Own }

// An IntentBackOff keeps an intent from making new claims on a resource until a time.
type IntentBackOff struct {
	Resource string
	Until    time.Time
	Losses   int
	Refused  bool
}

// An IntentEvent is what has happened to an intent.
type IntentEvent struct {
	Kind IntentEventKind
	// Resource names the one that changed, if that is the event.
	Resource string
}

// An IntentEventKind is one of the things that can happen to an intent.
type IntentEventKind uint8

// The kinds of event.
const (
	IntentApplied   IntentEventKind = iota + 1
	IntentRepaired                  // it has a new status
	IntentDeleted                   // it is gone
	ClaimLost                       // a member's claim has ended
	ResourceChanged                 // a resource on which it has a claim has a new ad
	BackOffEnded                    // a resource that had refused it has a new ad
)

// RequestName returns the name under which a member is in the pool.
func (in *Intent) RequestName(member string) string { return in.Name + "/" + member }

// Seat returns a member's seat, if it has one.
func (in *Intent) Seat(member string) (Seat, bool) {
	if i, ok := in.seatOf[member]; ok {
		return in.Seats[i], true
	}
	return Seat{}, false
}

// Incomplete reports whether the intent lacks anything, mandatory or optional.
func (in *Intent) Incomplete() bool { return in.State != Satisfied || in.Partial }

// Intent returns the intent of a name, or nil. A Writer's may change with the next change.
func (s *State) Intent(name string) *Intent {
	in, _ := s.intents.Get(name)
	return in
}

// IntentOf returns the intent that a request's name belongs to, or nil.
func (s *State) IntentOf(request string) *Intent {
	if s.intents.Len() == 0 {
		return nil
	}
	if name, _, ok := strings.Cut(request, "/"); ok {
		return s.Intent(name)
	}
	return nil
}

// Intents yields the intents whose names come after one, in order.
func (s *State) Intents(after string) iter.Seq[*Intent] {
	return func(yield func(*Intent) bool) {
		s.intents.Ascend(after, func(name string, in *Intent) bool { return name == after || yield(in) })
	}
}

// IntentCount returns how many intents are in a state.
func (s *State) IntentCount(state IntentState) int {
	if state > Degraded {
		return 0
	}
	return s.intentCounts[state]
}

// IntentsOn yields, in no order, the names of the intents that have a seat on a resource or back off from it.
func (w *Writer) IntentsOn(resource string) iter.Seq[string] { return maps.Keys(w.intentsOn[resource]) }

// ApplyIntent adds an intent, or replaces what was applied. Its claims stay.
func (w *Writer) ApplyIntent(spec IntentSpec, place uint64, at time.Time) {
	in := Intent{Place: place, IntentStatus: IntentStatus{State: Pending, Since: at}}
	if old := w.Intent(spec.Name); old != nil {
		in = *old
	}
	w.LastPlace = max(w.LastPlace, place)
	in.IntentSpec, in.AppliedAt = spec, at
	in.BackOffs = slices.DeleteFunc(slices.Clone(in.BackOffs), func(s IntentBackOff) bool { return s.Refused })
	w.setIntent(&in, IntentApplied)
}

// SetIntentStatus gives an intent a new status, whose slices the caller must leave as they are.
func (w *Writer) SetIntentStatus(name string, status IntentStatus) {
	in := *w.Intent(name)
	in.IntentStatus, in.seatOf = status, make(map[string]int, len(status.Seats))
	for i, s := range in.Seats {
		in.seatOf[s.Member] = i
	}
	w.setIntent(&in, IntentRepaired)
}

// DeleteIntent takes out an intent that has no claims.
func (w *Writer) DeleteIntent(name string) {
	in, _ := w.intents.Delete(name)
	w.countIntent(in, -1)
	delete(w.unshared, name)
	w.intentChanged(name, IntentEvent{Kind: IntentDeleted})
}

func (w *Writer) setIntent(in *Intent, event IntentEventKind) {
	if old, replaced := w.intents.Set(in.Name, in); replaced {
		w.countIntent(old, -1)
	}
	w.countIntent(in, 1)
	delete(w.unshared, in.Name)
	w.intentChanged(in.Name, IntentEvent{Kind: event})
}

func (w *Writer) intentChanged(name string, event IntentEvent) {
	w.Version++
	w.observer.IntentChanged(name, event)
}

// countIntent enters an intent in the counts and in intentsOn, or with a sign of -1 takes it out.
func (w *Writer) countIntent(in *Intent, sign int) {
	w.intentCounts[min(in.State, Degraded)] += sign
	list := func(resource string) {
		names := w.intentsOn[resource]
		switch {
		case sign > 0 && names == nil:
			w.intentsOn[resource] = map[string]bool{in.Name: true}
		case sign > 0:
			names[in.Name] = true
		case len(names) == 1 && names[in.Name]:
			delete(w.intentsOn, resource)
		default:
			delete(names, in.Name)
		}
	}
	for _, s := range in.Seats {
		if !s.Own {
			list(s.Resource)
		}
	}
	for _, s := range in.BackOffs {
		list(s.Resource)
	}
}

// seatsToEdit returns an intent's seats, copied unless that was done since the last
// snapshot. So losing all of a large intent's claims copies them once.
func (w *Writer) seatsToEdit(name string) []Seat {
	if !w.unshared[name] {
		in := *w.Intent(name)
		in.Seats = slices.Clone(in.Seats)
		w.intents.Set(name, &in)
		w.unshared[name] = true
	}
	return w.Intent(name).Seats
}

// vacateSeat notes that a member of an intent has lost its claim.
func (w *Writer) vacateSeat(c *Claim, cause Cause, at time.Time) {
	in := w.IntentOf(c.Request)
	s := &w.seatsToEdit(in.Name)[in.seatOf[c.Request[len(in.Name)+1:]]]
	s.Claim, s.Lost, s.LostAt = 0, cause, at
	if in.Supervised {
		s.LostAd = w.Resource(c.Resource).Ad
	}
	w.intentChanged(in.Name, IntentEvent{Kind: ClaimLost})
}

// tellIntentsOn brings the intents up to a resource that has a new ad.
func (w *Writer) tellIntentsOn(resource string) {
	refused := func(s IntentBackOff) bool { return s.Refused && s.Resource == resource }
	for _, name := range slices.Collect(w.IntentsOn(resource)) {
		in := *w.Intent(name)
		if slices.ContainsFunc(in.BackOffs, refused) {
			in.BackOffs = slices.DeleteFunc(slices.Clone(in.BackOffs), refused)
			w.setIntent(&in, BackOffEnded)
		}
		for i, s := range in.Seats {
			if s.Claim == 0 || s.Resource != resource {
				continue
			}
			if s.Changed != in.Supervised {
				w.seatsToEdit(name)[i].Changed = in.Supervised
			}
			w.intentChanged(name, IntentEvent{ResourceChanged, resource})
		}
	}
}
