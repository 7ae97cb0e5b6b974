package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/tosca"
)

func (s *service) Advertise(ctx context.Context, req *pb.AdvertiseRequest) (*pb.AdvertiseResponse, error) {
	caller := callerOf(ctx)
	terms, err := parseTerms(req)
	if err != nil {
		return nil, err
	}
	resp := &pb.AdvertiseResponse{Results: make([]*pb.Result, len(req.Ads))}
	adverts := make([]matchmaker.Advert, len(req.Ads))
	err = s.inParallel(ctx, len(req.Ads), func(i int) {
		adverts[i] = terms
		err := caller.prepare(&adverts[i], req.Ads[i])
		resp.Results[i] = &pb.Result{Failure: failure(err)}
	})
	if err != nil {
		return nil, err
	}
	answer, err := write(ctx, s, req, resp, func(t *turn) error {
		for i, result := range resp.Results {
			if result.Failure == nil {
				result.Failure = failure(t.advertise(caller, adverts[i]))
			}
		}
		return nil
	})
	// The answer is remembered without the names, which a retry brings again. Else a
	// pool that is advertised every minute would have each name kept sixty times.
	for i, result := range answer.GetResults() {
		result.Name = adverts[i].Name
	}
	return answer, err
}

func parseTerms(req *pb.AdvertiseRequest) (terms matchmaker.Advert, err error) {
	if terms.Kind, err = parseKind("kind", req.Kind); err != nil {
		return terms, err
	}
	if terms.TTL, err = parseDuration("ttl", req.Ttl); err != nil {
		return terms, err
	}
	if terms.AcceptWithin, err = parseDuration("accept_within", req.AcceptWithin); err != nil {
		return terms, err
	}
	if terms.AcceptWithin != 0 && terms.Kind != matchmaker.Resource {
		return terms, badField.inField("accept_within", "only resources accept claims")
	}
	return terms, checkBatch("ads", len(req.Ads))
}

// prepare fills in an advert's name and ad.
func (id *Identity) prepare(advert *matchmaker.Advert, in *pb.Ad) error {
	ad, err := wire.DecodeAd(in)
	if err != nil {
		return badAd.errorf("%v", err)
	}
	name := matchmaker.NameOf(ad)
	if name == "" {
		return badAd.errorf("the ad needs a Name, a GlobalJobId, or ClusterId and ProcId")
	}
	if err := checkName(name); err != nil {
		return badAd.errorf("%v", err)
	}
	advert.Name = name
	if err := checkTemplate(advert.Kind, ad); err != nil {
		return err
	}
	if advert.Ad, err = id.vet(advert.Kind, ad); err != nil {
		return err
	}
	if stamp := id.stamp(advert.Kind, advert.Ad); stamp != nil {
		advert.Ad = advert.Ad.With(stamp...)
	}
	return nil
}

// checkTemplate fails if an ad is meant as a substituting template, and is none.
func checkTemplate(kind matchmaker.Kind, ad *classad.Ad) error {
	if kind == matchmaker.Resource && tosca.IsTemplateAd(ad) {
		if _, err := tosca.LoadAd(ad); err != nil {
			return badTemplate.errorf("%v", err)
		}
	}
	return nil
}

func (t *turn) advertise(caller *Identity, advert matchmaker.Advert) error {
	owner, exists := t.owners[advert.ID]
	switch {
	case exists && !caller.mayChange(owner):
		return errNotOwner(advert.ID, owner)
	case exists:
		advert.Owner = owner
	case caller.MaxAds > 0 && t.owned[caller.Name] >= caller.MaxAds:
		return tooManyAds.errorf("you have %d ads in the pool, and may have no more (limit max_ads)", t.owned[caller.Name])
	case t.noRoom != nil:
		return storeFull.errorf("%v", t.noRoom)
	default:
		advert.Owner = caller.Name
	}
	t.leases.renew(advert.ID) // the pool makes no change of an ad that is as it was
	return t.do(t.pool.Advertise(t.now, advert))
}

func errNotOwner(id matchmaker.ID, owner string) error {
	return notOwner.errorf("%v belongs to %q", id, owner)
}

// checkOwner fails unless the ad is in the pool and the caller may change it.
func (s *state) checkOwner(caller *Identity, id matchmaker.ID) error {
	switch owner, exists := s.owners[id]; {
	case !exists:
		return errNoSuchAd(id)
	case !caller.mayChange(owner):
		return errNotOwner(id, owner)
	}
	return nil
}

func errNoSuchAd(id matchmaker.ID) error { return noSuchAd.errorf("the pool has no %v", id) }

func (s *service) Patch(ctx context.Context, req *pb.PatchRequest) (*pb.PatchResponse, error) {
	caller := callerOf(ctx)
	id, err := parseID("id", req.Id)
	if err != nil {
		return nil, err
	}
	set, err := wire.DecodeAd(req.Set)
	if err != nil {
		return nil, badAd.inField("set", "%v", err)
	}
	attrs, err := removals(req.Unset, set)
	if err != nil {
		return nil, badField.inField("unset", "%v", err)
	}
	if set, err = caller.vet(id.Kind, set); err != nil {
		return nil, err
	}
	for name, def := range set.All() {
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return write(ctx, s, req, &pb.PatchResponse{}, func(t *turn) error {
		if err := t.checkOwner(caller, id); err != nil {
			return err
		}
		entry, _ := t.pool.Entry(id)
		patched := entry.Ad.With(attrs...)
		if err := checkTemplate(id.Kind, patched); err != nil {
			return err
		}
		if stamp := caller.stamp(id.Kind, patched); stamp != nil && caller.Name == entry.Owner {
			attrs = append(slices.DeleteFunc(attrs, func(a classad.Attribute) bool { return a.Name.Is(attrOwner) }), stamp...)
		}
		t.leases.renew(id)
		return t.do(t.pool.Patch(t.now, id, attrs...))
	})
}

func removals(names []string, set *classad.Ad) ([]classad.Attribute, error) {
	if len(names) > classad.MaxAttributes {
		return nil, classad.ErrAttributes
	}
	var attrs []classad.Attribute
	size := 0
	for _, name := range names {
		switch size += len(name); {
		case name == "":
			return nil, errors.New("an empty name")
		case size > classad.MaxAdBytes/4:
			return nil, fmt.Errorf("more than %d bytes of names", classad.MaxAdBytes/4)
		case set.Get(name) != nil:
			return nil, fmt.Errorf("%.40q is also set", name)
		}
		attrs = append(attrs, classad.Def(name, nil))
	}
	return attrs, nil
}

func (s *service) Withdraw(ctx context.Context, req *pb.WithdrawRequest) (*pb.WithdrawResponse, error) {
	ids, err := parseIDs(req.Ids)
	if err != nil {
		return nil, err
	}
	resp := &pb.WithdrawResponse{}
	return write(ctx, s, req, resp, func(t *turn) error {
		for _, id := range ids {
			err := t.checkOwner(callerOf(ctx), id)
			if err == nil {
				err = t.do(t.pool.Withdraw(t.now, id))
			}
			resp.Results = append(resp.Results, &pb.Result{Name: id.Name, Failure: failure(err)})
		}
		return nil
	})
}

func (s *service) Cordon(ctx context.Context, req *pb.CordonRequest) (*pb.CordonResponse, error) {
	if err := checkName(req.Resource); err != nil {
		return nil, badField.inField("resource", "%v", err)
	}
	return write(ctx, s, req, &pb.CordonResponse{}, func(t *turn) error {
		if err := t.checkOwner(callerOf(ctx), resourceID(req.Resource)); err != nil {
			return err
		}
		return t.do(t.pool.Cordon(req.Resource, !req.Undo))
	})
}

// Renew is a read, as deadlines are not stored. So it works while the store does not.
func (s *service) Renew(ctx context.Context, req *pb.RenewRequest) (*pb.RenewResponse, error) {
	ids, err := parseIDs(req.Ids)
	if err != nil {
		return nil, err
	}
	resp := &pb.RenewResponse{}
	err = s.keeper.read(ctx, func(t *turn) error {
		resp.Revision = revisionMessage(t.revision)
		for size := 0; len(resp.Leases) < len(ids) && size < wire.PageBytes; {
			lease := t.renew(callerOf(ctx), ids[len(resp.Leases)])
			resp.Leases, size = append(resp.Leases, lease), size+proto.Size(lease)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func (s *state) renew(caller *Identity, id matchmaker.ID) *pb.Lease {
	lease := &pb.Lease{Id: idMessage(id), Failure: failure(s.checkOwner(caller, id))}
	if _, exists := s.owners[id]; !exists {
		gone, _ := s.departures.get(id)
		lease.Cause = pb.Cause(gone.Cause)
	}
	if lease.Failure == nil {
		s.leases.renew(id)
		for _, c := range s.pool.ClaimsOf(id) {
			lease.Claims = append(lease.Claims, claimMessage(&c))
		}
	}
	return lease
}
