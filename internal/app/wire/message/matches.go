package message

import (
	"cmp"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/matchmaker"
)

// DecodeMatches returns the resources that match a request. A request that the
// server refused counts as set aside, with the refusal as the reason.
func DecodeMatches(in *pb.Matches) matchmaker.Matches {
	m := matchmaker.Matches{Count: int(in.Count), SetAside: cmp.Or(in.SetAside, in.Failure.GetMessage())}
	for _, c := range in.Candidates {
		m.Best = append(m.Best, matchmaker.Candidate{
			Resource: c.Resource, Free: c.Free,
			PreRank: c.PreRank, RequestRank: c.RequestRank, ResourceRank: c.ResourceRank, PostRank: c.PostRank,
		})
	}
	return m
}

// DecodeAmounts returns what a claim holds of a resource.
func DecodeAmounts(in []*pb.Amount) []matchmaker.Amount {
	return each(in, func(a *pb.Amount) matchmaker.Amount {
		return matchmaker.Amount{Name: a.Name, Quantity: a.Quantity, Devices: a.Devices}
	})
}
