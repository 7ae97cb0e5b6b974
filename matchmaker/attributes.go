package matchmaker

import (
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/identity"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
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

// SubmitterOf returns the account that a request is charged to: its
// AccountingGroup, or else its User, or else its Owner, without any "@domain". If the
// request has none of them, it is "anonymous".
func SubmitterOf(request *classad.Ad) string {
	if name := firstUser(request, attrAccountingGroup, attrUser, attrOwner); name != "" {
		return name
	}
	return "anonymous"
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
