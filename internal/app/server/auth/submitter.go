package auth

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/matchmaker"
)

// AttrOwner is the attribute that [Identity.Stamp] sets.
var AttrOwner = classad.NewName("Owner")

var (
	attrUser            = classad.NewName("User")
	attrAccountingGroup = classad.NewName("AccountingGroup")
	attrAcctGroup       = classad.NewName("AcctGroup")
	attrAcctGroupUser   = classad.NewName("AcctGroupUser")

	// payerAttrs decide whom a request is charged to.
	payerAttrs = []classad.Name{AttrOwner, attrUser, attrAccountingGroup}
	// tenantAttrs say whom a resource is serving outside this pool, who is charged for it.
	tenantAttrs = []classad.Name{
		attrAccountingGroup, classad.NewName("RemoteUser"), classad.NewName("RemoteOwner"),
		classad.NewName("PreemptingAccountingGroup"), classad.NewName("PreemptingUser"),
	}
)

// accountOf returns the account that the pool makes of a name.
func accountOf(name string) string {
	return matchmaker.SubmitterOf(classad.New(classad.Attr("Owner", classad.String(name))))
}

// accounts returns the identity's own account, and then the one in each of its groups.
func (id *Identity) accounts() []string {
	accounts := []string{accountOf(id.Name)}
	for _, group := range id.Groups {
		accounts = append(accounts, group+"."+accounts[0])
	}
	return accounts
}

// Vet checks an ad, or the attributes that a patch sets, against the rules on who is
// charged. It returns them without the attributes that only a scheduler may set.
func (id *Identity) Vet(kind matchmaker.Kind, ad *classad.Ad) (*classad.Ad, error) {
	// An expression could give one name here and another in a pair, or later.
	for _, attr := range payerAttrs {
		if _, ok := literalString(ad.Lookup(attr)); !ok {
			return nil, fault.BadAd.Errorf("%v must be a string literal", attr)
		}
	}
	switch {
	case id.Role >= Scheduler:
		return ad, nil
	case kind == matchmaker.Resource:
		var drop []classad.Attribute
		for _, attr := range tenantAttrs {
			if ad.Lookup(attr) != nil {
				drop = append(drop, classad.Attribute{Name: attr})
			}
		}
		if drop != nil {
			ad = ad.With(drop...)
		}
		return ad, nil
	}
	accounts := id.accounts()
	for _, rule := range []struct {
		attr    classad.Name
		allowed []string
	}{
		{AttrOwner, accounts[:1]}, {attrUser, accounts[:1]}, {attrAccountingGroup, accounts},
		// The pool ignores these two, but a resource's policy may trust them.
		{attrAcctGroupUser, accounts[:1]}, {attrAcctGroup, id.Groups},
	} {
		def := ad.Lookup(rule.attr)
		if text, ok := literalString(def); !ok || text != "" && !slices.Contains(rule.allowed, accountOf(text)) {
			return nil, fault.Impersonation.Errorf("%v = %.100v is not among %q, and only a scheduler may submit in another's name", rule.attr, def, rule.allowed)
		}
	}
	return ad, nil
}

// literalString takes a missing or undefined attribute as "".
func literalString(def *classad.Expr) (string, bool) {
	if def == nil {
		return "", true
	}
	v, _ := def.Constant()
	text, isString := v.AsString()
	return text, def.Op() == classad.OpLiteral && (isString || v.IsUndefined())
}

// Stamp returns what must be set in a request so that it has an Owner.
func (id *Identity) Stamp(kind matchmaker.Kind, ad *classad.Ad) []classad.Attribute {
	if owner, _ := literalString(ad.Lookup(AttrOwner)); kind != matchmaker.Request || id.Name == "" || owner != "" {
		return nil
	}
	return []classad.Attribute{{Name: AttrOwner, Expr: classad.Literal(classad.String(id.Name))}}
}
