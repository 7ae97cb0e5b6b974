package matchmaker

import (
	"errors"
	"fmt"
	"time"

	"github.com/symmatch/symmatch/classad"
)

// AdvertiseRequests is [Pool.Advertise] for one request or many, each under its own name and with no lease.
// An ad that is refused does not stop the others: the changes are theirs, and the error joins all refusals.
func (p *Pool) AdvertiseRequests(now time.Time, ads ...*classad.Ad) ([]Change, error) {
	return p.advertiseMany(now, Request, ads)
}

// AdvertiseResources is [Pool.AdvertiseRequests] for resources.
func (p *Pool) AdvertiseResources(now time.Time, ads ...*classad.Ad) ([]Change, error) {
	return p.advertiseMany(now, Resource, ads)
}

func (p *Pool) advertiseMany(now time.Time, kind Kind, ads []*classad.Ad) ([]Change, error) {
	var all []Change
	var refusals []error
	for i, ad := range ads {
		changes, err := p.Advertise(now, Advert{ID: ID{Kind: kind}, Ad: ad})
		if err != nil {
			refusals = append(refusals, fmt.Errorf("ad %d of %d: %w", i+1, len(ads), err))
		}
		all = append(all, changes...)
	}
	return all, errors.Join(refusals...)
}
