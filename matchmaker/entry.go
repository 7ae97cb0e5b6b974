package matchmaker

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/identity"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Kind is one of the two kinds of ad.
type Kind uint8

// In a pair the request is on the left and the resource on the right.
const (
	Resource Kind = iota + 1
	Request
)

func (k Kind) String() string { return nameIn(k, "resource", "request") }

// nameIn names a constant of a series that starts at 1.
func nameIn[T ~uint8](value T, names ...string) string {
	if value < 1 || int(value) > len(names) {
		return strconv.Itoa(int(value))
	}
	return names[value-1]
}

// An ID identifies an ad in a pool. Names differ if their case does.
type ID struct {
	Kind Kind
	Name string
}

func (id ID) String() string { return id.Kind.String() + " " + strconv.Quote(id.Name) }

// An Advert is an ad as it is given to a pool.
type Advert struct {
	// If the name is empty, it is [NameOf] the ad.
	ID
	Ad *classad.Ad
	// Owner and TTL are kept for the caller, who decides what they mean.
	Owner string
	TTL   time.Duration
	// AcceptWithin, on a resource, is how long it has to accept each claim before
	// that counts as refused. If zero, claims need no accepting.
	AcceptWithin time.Duration
}

// An Entry is an ad in a pool.
type Entry struct {
	Advert
	// Since is when it was first advertised, and Place how many were before it.
	Since time.Time
	Place uint64
	// A resource that is Cordoned grants no more claims.
	Cordoned bool
	// SetAside says why the ad is too costly to evaluate. It matches nothing until it changes.
	SetAside string
}

func entryOf(kind Kind, e state.Entry) Entry {
	return Entry{Advert{ID{kind, e.Name}, e.Ad, e.Owner, e.TTL, e.AcceptWithin}, e.Since, e.Place, e.Cordoned, e.SetAside}
}

func (e *Entry) internal() state.Entry {
	return state.Entry{
		Name: e.Name, Ad: e.Ad, Owner: e.Owner, TTL: e.TTL, AcceptWithin: e.AcceptWithin,
		Since: e.Since, Place: e.Place, Cordoned: e.Cordoned, SetAside: e.SetAside,
	}
}

// findEntry returns false if the pool has no such ad.
func findEntry(s *state.State, id ID) (state.Entry, bool) {
	switch id.Kind {
	case Resource:
		if r := s.Resource(id.Name); r != nil {
			return r.Entry, true
		}
	case Request:
		if r := s.Request(id.Name); r != nil {
			return r.Entry(), true
		}
	}
	return state.Entry{}, false
}

func hasEntry(s *state.State, id ID) bool {
	return id.Kind == Resource && s.Resource(id.Name) != nil || id.Kind == Request && s.Request(id.Name) != nil
}

// NameOf returns an ad's Name, or else its GlobalJobId, or else ClusterId.ProcId.
// It is empty if the ad has none of them.
func NameOf(ad *classad.Ad) string {
	name, _ := identity.Of(ad)
	return name
}

// SubmitterOf returns the account that a request is charged to: its
// AccountingGroup, or else its User, or else its Owner, without any "@domain". If the
// request has none of them, it is "anonymous".
func SubmitterOf(request *classad.Ad) string { return new(state.Policy).SubmitterOf(request) }

// The errors of commands, to be tested with [errors.Is].
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
)

func notFound(what fmt.Stringer) error { return fmt.Errorf("%v: %w", what, ErrNotFound) }
