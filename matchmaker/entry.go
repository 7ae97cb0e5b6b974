package matchmaker

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/identity"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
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

// The errors of commands, to be tested with [errors.Is].
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
)

var (
	attrClusterID       = classad.NewName("ClusterId")
	attrProcID          = classad.NewName("ProcId")
	attrState           = classad.NewName("State")
	attrJobStatus       = classad.NewName("JobStatus")
	attrAccountingGroup = classad.NewName("AccountingGroup")
	attrUser            = classad.NewName("User")
	attrOwner           = classad.NewName("Owner")
	attrRemoteUser      = classad.NewName("RemoteUser")
)

// own evaluates an attribute in its ad alone.
func own(ad *classad.Ad, name classad.Name) classad.Value { return capacity.Alone(ad, ad.Lookup(name)) }

func ownString(ad *classad.Ad, name classad.Name) string {
	s, _ := own(ad, name).AsString()
	return s
}

// NameOf returns an ad's Name, or else its GlobalJobId, or else ClusterId.ProcId.
// It is empty if the ad has none of them.
func NameOf(ad *classad.Ad) string {
	name, _ := identity.Of(ad)
	return name
}

// Anonymous is the submitter of a request that names none.
const Anonymous = "anonymous"

// SubmitterOf returns the account that a request is charged to: its
// AccountingGroup, or else its User, or else its Owner, without any "@domain".
func SubmitterOf(request *classad.Ad) string {
	if name := firstUser(request, attrAccountingGroup, attrUser, attrOwner); name != "" {
		return name
	}
	return Anonymous
}

func firstUser(ad *classad.Ad, attrs ...classad.Name) string {
	for _, attr := range attrs {
		name := ownString(ad, attr)
		if at := strings.LastIndexByte(name, '@'); at >= 0 {
			name = name[:at]
		}
		if name != "" {
			return name
		}
	}
	return ""
}

func passedOver(kind Kind, ad *classad.Ad) bool {
	if kind == Request {
		status := own(ad, attrJobStatus)
		number, _ := status.AsNumber()
		return !status.IsUndefined() && number != 1
	}
	return inState(ad, "Claimed", "Matched", "Preempting", "Drained")
}

func inState(resource *classad.Ad, states ...string) bool {
	state := ownString(resource, attrState)
	for _, s := range states {
		if len(s) == len(state) && strings.EqualFold(s, state) {
			return true
		}
	}
	return false
}
