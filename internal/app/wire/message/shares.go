package message

import (
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/matchmaker"
)

// DecodeShares returns one page of a pool's accounts and groups, with the totals of the whole pool.
func DecodeShares(page *pb.ListAccountsResponse) matchmaker.Shares {
	s := matchmaker.Shares{Weight: page.Weight, Tally: decodeTally(page.Tally)}
	for _, a := range page.Accounts {
		s.Accounts = append(s.Accounts, matchmaker.Account{
			Name: a.Name, Group: a.Group, Priority: a.Priority, RealPriority: a.RealPriority,
			Terms: matchmaker.Terms{Factor: a.Factor, Floor: a.Floor, Ceiling: a.Ceiling}, Tally: decodeTally(a.Tally),
		})
	}
	for _, g := range page.Groups {
		s.Groups = append(s.Groups, matchmaker.GroupAccount{Name: g.Name, Quota: g.Quota, AcceptSurplus: g.AcceptSurplus, Tally: decodeTally(g.Tally), AnyWeight: g.AnyWeight})
		for _, u := range g.Resources {
			s.Resources = append(s.Resources, matchmaker.ResourceUse{Group: g.Name, Resource: u.Name, Usage: u.Usage, Quota: u.Quota, Limited: u.Limited})
		}
	}
	return s
}

func decodeTally(in *pb.Tally) matchmaker.Tally {
	return matchmaker.Tally{Usage: in.GetUsage(), Claims: int(in.GetClaims()), Waiting: int(in.GetWaiting())}
}
