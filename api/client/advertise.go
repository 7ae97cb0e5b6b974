package client

import (
	"context"
	"errors"
	"fmt"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

// AdvertiseRequests advertises one request or many, with no lease. An ad that is refused does not
// stop the others. The error joins all refusals, and its [Reason] is that of the first.
func (c *Client) AdvertiseRequests(ctx context.Context, ads ...*classad.Ad) error {
	return c.advertiseMany(ctx, pb.Kind_KIND_REQUEST, ads)
}

// AdvertiseResources is [Client.AdvertiseRequests] for resources.
func (c *Client) AdvertiseResources(ctx context.Context, ads ...*classad.Ad) error {
	return c.advertiseMany(ctx, pb.Kind_KIND_RESOURCE, ads)
}

func (c *Client) advertiseMany(ctx context.Context, kind pb.Kind, ads []*classad.Ad) error {
	var failures []error
	number := 0
	for result, err := range c.AdvertiseAll(ctx, Terms{Kind: kind}, ads) {
		number++
		switch {
		case err != nil:
			failures = append(failures, fmt.Errorf("from ad %d of %d on: %w", number, len(ads), err))
		case result.Failure != nil:
			failures = append(failures, fmt.Errorf("ad %d of %d: %w", number, len(ads), Err(result.Failure)))
		}
	}
	return errors.Join(failures...)
}
