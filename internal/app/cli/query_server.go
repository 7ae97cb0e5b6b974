package cli

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad/adfile"
)

// onServer returns the ads that satisfy the constraint, with as much of each as
// is needed to sort and print it.
func (q *query) onServer(ctx context.Context, c *client.Client) ([]loadedAd, error) {
	req := &pb.QueryRequest{Kind: pb.Kind_KIND_RESOURCE, Format: pb.AdFormat_AD_FORMAT_TEXT, Now: timestamppb.New(q.now.Time)}
	if *q.kind == "requests" {
		req.Kind = pb.Kind_KIND_REQUEST
	}
	if q.constraint != nil {
		req.Constraint = q.constraint.String()
	}
	if q.sort == nil { // which may read any attribute
		req.PageSize = int32(min(q.limit, 1000))
		req.Projection = q.attrs
		req.Evaluate = *q.output == outputTable || *q.output == outputTSV
		if req.Evaluate && len(q.attrs) == 0 {
			req.Projection = usualColumns
		}
	}
	var ads []loadedAd
	for entry, err := range c.QueryAll(ctx, req) {
		if err != nil {
			return nil, err
		}
		ad, err := client.DecodeAd(entry.Ad)
		if err != nil {
			return nil, fmt.Errorf("the server's ad %q: %w", entry.Id.Name, err)
		}
		if ads = append(ads, loadedAd{Entry: adfile.Entry{Ad: ad}, Name: entry.Id.Name}); q.sort == nil && len(ads) == q.limit {
			break
		}
	}
	return ads, nil
}
