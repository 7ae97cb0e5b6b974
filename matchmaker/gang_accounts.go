package matchmaker

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// gangAccounts lets a search count its tentative claims against ceilings, quotas and limits.
type gangAccounts struct {
	*Pool
	now time.Time
	// standings are taken once, so that a member does not see its own gang's tentative claims.
	standings map[string][]classad.Attribute
}

func costOf(c Claim) gang.Cost {
	return gang.Cost{Submitter: c.Submitter, Weight: c.Weight, Charges: convert(c.Charges, func(c Charge) share.Charge { return share.Charge(c) })}
}

func (*gangAccounts) Submitter(request *classad.Ad) string { return SubmitterOf(request) }

func (a *gangAccounts) Dress(request *classad.Ad) *classad.Ad {
	name := SubmitterOf(request)
	if a.standings == nil {
		a.standings = map[string][]classad.Attribute{}
	}
	if a.standings[name] == nil {
		a.standings[name] = slices.Clip(a.standing(time.Unix(a.clock(a.now), 0), a.shares.Peek(name), submitterAttrs))
	}
	return request.With(a.standings[name]...)
}

func (a *gangAccounts) Cost(c *pairing.Context, row index.Row, s capacity.Share) gang.Cost {
	return costOf(a.draft(c, &request{submitter: SubmitterOf(c.Ad(pairing.Left))}, a.byRow[row], s))
}

func (a *gangAccounts) Forbids(c gang.Cost) string {
	charges := convert(c.Charges, func(c share.Charge) Charge { return Charge(c) })
	return a.forbids(&request{}, Claim{Submitter: c.Submitter, Weight: c.Weight, Charges: charges}).String()
}

func (a *gangAccounts) Book(c gang.Cost, sign float64) {
	a.shares.Promise(a.shares.Account(c.Submitter), sign*c.Weight)
	for _, charge := range c.Charges {
		a.limits.Use(charge.Limit, sign*charge.Amount)
	}
}
