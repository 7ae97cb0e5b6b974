package cli

import (
	"cmp"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// match tries the requests in files against the server's pool.
func (r *remote) match(flags *poolFlags, top int) (results []matchResult, loaded time.Time, err error) {
	if err := flags.refuseOnServer("config"); err != nil {
		return nil, loaded, err
	}
	requests, err := flags.files.load(*flags.requests)
	if err != nil {
		return nil, loaded, err
	}
	loaded, results = time.Now(), []matchResult{}
	ads := make([]*classad.Ad, len(requests))
	for i, request := range requests {
		ads[i] = request.Ad
	}
	call := &pb.MatchRequest{Limit: int32(min(top, math.MaxInt32))}
	if flags.now.given {
		call.Now = timestamppb.New(flags.now.Time)
	}
	err = r.use(func(c *client.Client) error {
		for call.Ads = range wire.Batches(ads) {
			answer, err := c.Match(flags.cmd.Context(), call)
			if err != nil {
				return err
			}
			for _, m := range answer.Results {
				results = append(results, matchResultOf(requests[len(results)].Name, m))
			}
		}
		return nil
	})
	return results, loaded, err
}

func matchResultOf(request string, m *pb.Matches) matchResult {
	result := matchResult{Request: request, Matches: int(m.Count), SetAside: cmp.Or(m.SetAside, m.Failure.GetMessage()), Candidates: []candidate{}}
	for _, c := range m.Candidates {
		result.Candidates = append(result.Candidates, candidate{c.Resource, rank(c.PreRank), rank(c.RequestRank), rank(c.ResourceRank), rank(c.PostRank), c.Free})
	}
	return result
}
