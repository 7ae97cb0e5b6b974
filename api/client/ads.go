package client

import (
	"context"
	"iter"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// EncodeAd returns an ad as a message.
func EncodeAd(ad *classad.Ad) *pb.Ad { return wire.EncodeAd(ad, pb.AdFormat_AD_FORMAT_TEXT) }

// DecodeAd returns the ad in a message, in whichever format it is.
func DecodeAd(ad *pb.Ad) (*classad.Ad, error) { return wire.DecodeAd(ad) }

// Terms say how ads are advertised.
type Terms struct {
	Kind pb.Kind
	// TTL is the length of each ad's lease. With zero, an ad stays until it is withdrawn.
	TTL time.Duration
	// AcceptWithin is how long a resource has to accept each claim. With zero, it need not.
	AcceptWithin time.Duration
	// RequestAdFormat, if set, has a [Session] give each claim to its hook with the request's ad, in RequestAd.
	RequestAdFormat pb.AdFormat
}

func (t Terms) request(ads []*pb.Ad) *pb.AdvertiseRequest {
	req := &pb.AdvertiseRequest{Kind: t.Kind, Ads: ads}
	if t.TTL != 0 {
		req.Ttl = durationpb.New(t.TTL)
	}
	if t.AcceptWithin != 0 {
		req.AcceptWithin = durationpb.New(t.AcceptWithin)
	}
	return req
}

// AdvertiseAll advertises any number of ads in order, in as many batches as it
// takes. It yields the result of each ad, and stops at a call that fails.
func (c *Client) AdvertiseAll(ctx context.Context, terms Terms, ads []*classad.Ad) iter.Seq2[*pb.Result, error] {
	return func(yield func(*pb.Result, error) bool) {
		// answered passes on the outcome of one call, and reports whether to go on.
		rest := ads
		answered := func(results []*pb.Result, err error) bool {
			rest = rest[len(results):]
			for _, result := range results {
				if !yield(result, nil) {
					return false
				}
			}
			if err != nil {
				yield(nil, err)
			}
			return err == nil
		}
		if len(ads) >= leastForTables {
			for table := range wire.Tables(ads) {
				results, err := c.advertiseTable(ctx, terms, table)
				if results == nil && err == nil {
					break
				}
				if !answered(results, err) {
					return
				}
			}
		}
		for batch := range wire.Batches(rest) {
			if !answered(c.advertise(ctx, terms, batch)) {
				return
			}
		}
	}
}

// leastForTables is the fewest ads that are worth sending in a table. Text is easier to read in a log.
const leastForTables = 16

// advertiseTable returns neither results nor an error if the ads should be sent as text: the server
// is too old for tables, the table is too large, or one of its ads cannot be read and needs a result of its own.
func (c *Client) advertiseTable(ctx context.Context, terms Terms, table *pb.AdTable) ([]*pb.Result, error) {
	req := terms.request(nil)
	req.Table = table
	resp, err := c.Advertise(ctx, req)
	switch reason := Reason(err); {
	case reason == ReasonBadField || reason == ReasonRequestTooLarge || err == nil && len(resp.Results) == 0:
		return nil, nil
	case err == nil && len(resp.Results) != len(table.Ads):
		return nil, errShortAnswer
	}
	return resp.GetResults(), err
}

// advertise halves a batch that is more than this identity may send at once.
func (c *Client) advertise(ctx context.Context, terms Terms, ads []*pb.Ad) ([]*pb.Result, error) {
	resp, err := c.Advertise(ctx, terms.request(ads))
	switch {
	case wire.Reason(err) == wire.ReasonRequestTooLarge && len(ads) > 1:
		first, err := c.advertise(ctx, terms, ads[:len(ads)/2])
		if err != nil {
			return first, err
		}
		second, err := c.advertise(ctx, terms, ads[len(ads)/2:])
		return append(first, second...), err
	case err == nil && len(resp.Results) != len(ads):
		return nil, errShortAnswer
	}
	return resp.GetResults(), err
}
