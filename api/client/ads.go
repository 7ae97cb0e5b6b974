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
		for batch := range wire.Batches(ads) {
			results, err := c.advertise(ctx, terms, batch)
			for _, result := range results {
				if !yield(result, nil) {
					return
				}
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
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
