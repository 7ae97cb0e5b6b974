package state

import (
	"cmp"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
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
func (p *Policy) SubmitterOf(request *classad.Ad) string {
	return cmp.Or(p.accountIn(request, attrAccountingGroup, attrUser, attrOwner), "anonymous")
}

// accountIn returns the name in the first of some attributes that has one. If the policy keeps
// domains, it has the first domain among them: a job's AccountingGroup takes that of its User.
func (p *Policy) accountIn(ad *classad.Ad, attrs ...classad.Name) string {
	name := firstUser(ad, attrs...)
	if !p.KeepDomains || name == "" {
		return name
	}
	for _, attr := range attrs {
		full := ownString(ad, attr)
		if domain := full[len(share.WithoutDomain(full)):]; len(domain) > len("@") {
			return name + domain
		}
	}
	return name
}

func firstUser(ad *classad.Ad, attrs ...classad.Name) string {
	for _, attr := range attrs {
		if name := share.WithoutDomain(ownString(ad, attr)); name != "" {
			return name
		}
	}
	return ""
}
