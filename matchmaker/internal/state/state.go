// Package state holds what a pool is: its ads, claims, holds, accounts and intents.
//
// Each of those is an immutable value in a copy-on-write collection. A [Writer] is
// the one way to change them, with a method for each kind of change, and a snapshot
// of it costs almost nothing. The package decides nothing: it is told what happened.
package state

import (
	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A State is a pool at one moment. Nothing that it returns may be changed.
type State struct {
	Policy *Policy
	// Version rises with every change, so two states of one pool with the same version are the same.
	Version uint64
	// LastClaim and LastPlace are the last of each that were given out.
	LastClaim ClaimID
	LastPlace uint64
	// Draining counts the resources that are held without preemption.
	Draining int
	// foreignClaims counts the resources that have one.
	foreignClaims int

	// Reservations are by their start, and then in the order that they were made.
	Reservations []*Reservation

	// Table shows searchers the resources that are not set aside, each in its Row.
	Table *index.Table
	Books share.Books

	resources    collection[Resource]
	requests     collection[Request]
	claims       *btree.Map[ClaimID, *Claim]
	links        links
	expectedEnds *btree.BTreeG[expectedEnd]
	// gangAds is by the name of the ad, and gangsNaming holds those names by the names of the members.
	gangAds      *btree.Map[string, *GangAd]
	gangsNaming  *btree.Map[string, []string]
	intents      *btree.Map[string, *Intent]
	intentCounts [Degraded + 1]int
	overrides    *btree.Map[string, *Override]
}

// An Observer is told of each change once it is made. Before is nil for what has
// come, and after for what has gone. One change to the pool may be told in several
// calls, so an observer takes note and acts later.
type Observer interface {
	ResourceChanged(before, after *Resource)
	RequestChanged(before, after *Request)
	ClaimChanged(before, after *Claim)
	// AccountChanged gives the change in the weight that counts against the account, which is 0 if something else about it has changed.
	AccountChanged(name string, weight float64)
	IntentChanged(name string, event IntentEvent)
	// ReservationChanged has exactly one that is nil.
	ReservationChanged(before, after *Reservation)
	// WindowsChanged names a resource that need not be in the pool.
	WindowsChanged(resource string, before, after []Window)
}

// A Writer is the state that changes. It serves one goroutine at a time. Its methods
// trust their caller: whatever a change names must be in the pool.
type Writer struct {
	State
	observer Observer
	// intentsOn holds, by resource, the names of the intents that have a seat on it or back off from it.
	intentsOn map[string]map[string]bool
	// unshared holds the intents that no snapshot has, whose seats may be changed in place.
	unshared map[string]bool

	latestDetails latest[details]
	latestTerms   latest[Terms]
}

// NewWriter returns an empty pool.
func NewWriter(policy *Policy) *Writer {
	return &Writer{
		State: State{
			Policy: policy, Table: &index.Table{}, Books: share.NewBooks(policy.Shares), expectedEnds: newExpectedEnds(),
			resources: newCollection[Resource](), requests: newCollection[Request](), claims: &btree.Map[ClaimID, *Claim]{}, links: newLinks(),
			gangAds: &btree.Map[string, *GangAd]{}, gangsNaming: &btree.Map[string, []string]{}, intents: &btree.Map[string, *Intent]{},
			overrides: &btree.Map[string, *Override]{},
		},
		observer: unobserved{}, intentsOn: map[string]map[string]bool{}, unshared: map[string]bool{},
	}
}

// Snapshot returns the state as it is now. It never changes, and any goroutine may read it.
func (w *Writer) Snapshot() *State {
	s := w.State
	s.Table, s.Books = w.Table.Snapshot(), w.Books.Snapshot()
	s.resources, s.requests, s.claims = w.resources.snapshot(), w.requests.snapshot(), w.claims.Copy()
	s.links = links{w.links.Copy()}
	s.gangAds, s.gangsNaming, s.intents = w.gangAds.Copy(), w.gangsNaming.Copy(), w.intents.Copy()
	s.expectedEnds = w.expectedEnds.Copy()
	s.overrides = w.overrides.Copy()
	if len(w.unshared) > 0 {
		w.unshared = map[string]bool{}
	}
	return &s
}

// Observe tells an observer of all that is in the pool, as if it had just come, and then of each change.
func (w *Writer) Observe(o Observer) {
	w.observer = o
	for r := range w.AllResources() {
		o.ResourceChanged(nil, r)
	}
	for r := range w.AllRequests() {
		o.RequestChanged(nil, r)
	}
	for c := range w.Claims(0) {
		o.ClaimChanged(nil, c)
	}
	for override := range w.Overrides("") {
		o.WindowsChanged(override.Resource, nil, override.Windows)
	}
	for _, v := range w.Reservations {
		o.ReservationChanged(nil, v)
	}
	for in := range w.Intents("") {
		o.IntentChanged(in.Name, IntentEvent{Kind: IntentApplied})
		o.IntentChanged(in.Name, IntentEvent{Kind: IntentRepaired})
	}
}

// Number makes sure that claim ids and places go on from after these.
func (w *Writer) Number(claim ClaimID, place uint64) {
	w.LastClaim, w.LastPlace = max(w.LastClaim, claim), max(w.LastPlace, place)
	w.Version++
}

type unobserved struct{}

func (unobserved) ResourceChanged(_, _ *Resource)         {}
func (unobserved) RequestChanged(_, _ *Request)           {}
func (unobserved) ClaimChanged(_, _ *Claim)               {}
func (unobserved) AccountChanged(string, float64)         {}
func (unobserved) IntentChanged(string, IntentEvent)      {}
func (unobserved) ReservationChanged(_, _ *Reservation)   {}
func (unobserved) WindowsChanged(_ string, _, _ []Window) {}
