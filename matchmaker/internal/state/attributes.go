package state

import (
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

var (
	attrAccountingGroup = classad.NewName("AccountingGroup")
	attrUser            = classad.NewName("User")
	attrOwner           = classad.NewName("Owner")
	// AttrConcurrencyLimits lists the limits that a request's claim counts against.
	AttrConcurrencyLimits = classad.NewName("ConcurrencyLimits")
)

// Own evaluates an attribute in its ad alone.
func Own(ad *classad.Ad, name classad.Name) classad.Value { return capacity.Alone(ad, ad.Lookup(name)) }

func ownString(ad *classad.Ad, name classad.Name) string {
	s, _ := Own(ad, name).AsString()
	return s
}

// SubmitterOf returns the account that a request is charged to.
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
