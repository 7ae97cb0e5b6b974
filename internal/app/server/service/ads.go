package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/tosca"
)

func (s *service) Advertise(ctx context.Context, req *pb.AdvertiseRequest) (*pb.AdvertiseResponse, error) {
	caller := auth.Caller(ctx)
	terms, err := parseTerms(req)
	if err != nil {
		return nil, err
	}
	count, adAt, err := parseAds(caller, req)
	if err != nil {
		return nil, err
	}
	resp := &pb.AdvertiseResponse{Results: make([]*pb.Result, count)}
	adverts := make([]matchmaker.Advert, count)
	err = s.inParallel(ctx, count, func(i int) {
		adverts[i] = terms
		ad, err := adAt(i)
		if err != nil {
			err = fault.BadAd.Errorf("%v", err)
		} else {
			err = prepareAdvert(caller, &adverts[i], ad)
		}
		resp.Results[i] = &pb.Result{Failure: fault.AsFailure(err)}
	})
	if err != nil {
		return nil, err
	}
	for i, result := range resp.Results {
		if result.Failure == nil && terms.TTL > 0 {
			s.renewBeforeWrite(caller, adverts[i].ID)
		}
	}
	answer, err := write(ctx, s, req, resp, func(tx *state.Tx) error {
		for i, result := range resp.Results {
			if result.Failure == nil {
				result.Failure = fault.AsFailure(advertise(tx, caller, adverts[i]))
			}
		}
		return nil
	})
	// The answer is remembered without the names, which a retry brings again. Otherwise a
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
		return terms, fault.BadField.InField("accept_within", "only resources accept claims")
	}
	return terms, nil
}

// parseAds returns how many ads a request has, in either form, and a function that decodes one.
func parseAds(caller *auth.Identity, req *pb.AdvertiseRequest) (count int, adAt func(int) (*classad.Ad, error), err error) {
	if req.Table == nil {
		return len(req.Ads), func(i int) (*classad.Ad, error) { return wire.DecodeAd(req.Ads[i]) }, checkBatch("ads", len(req.Ads))
	}
	if len(req.Ads) > 0 {
		return 0, nil, fault.BadField.InField("table", "give ads or a table, not both")
	}
	if err := checkBatch("table.ads", len(req.Table.Ads)); err != nil {
		return 0, nil, err
	}
	if adAt, err = wire.DecodeTable(req.Table, wire.MaxExpansion*caller.MaxRequestBytes); err != nil {
		return 0, nil, fault.BadField.InField("table", "%v", err)
	}
	return len(req.Table.Ads), adAt, nil
}

// prepareAdvert fills in an advert's name and ad.
func prepareAdvert(caller *auth.Identity, advert *matchmaker.Advert, ad *classad.Ad) (err error) {
	name := matchmaker.NameOf(ad)
	if name == "" {
		return fault.BadAd.Errorf("the ad needs a Name, a GlobalJobId, or ClusterId and ProcId")
	}
	if err := message.CheckName(name); err != nil {
		return fault.BadAd.Errorf("%v", err)
	}
	advert.Name = name
	if err := message.CheckClaimNames(advert.Kind, ad); err != nil {
		return fault.BadAd.Errorf("%v", err)
	}
	if err := checkTemplate(advert.Kind, ad); err != nil {
		return err
	}
	if advert.Ad, err = caller.Vet(advert.Kind, ad); err != nil {
		return err
	}
	if stamp := caller.Stamp(advert.Kind, advert.Ad); stamp != nil {
		advert.Ad = advert.Ad.With(stamp...)
	}
	return nil
}

// checkTemplate fails if an ad is meant as a substituting template, and is none.
func checkTemplate(kind matchmaker.Kind, ad *classad.Ad) error {
	if kind == matchmaker.Resource && tosca.IsTemplateAd(ad) {
		if _, err := tosca.LoadAd(ad); err != nil {
			return fault.BadTemplate.Errorf("%v", err)
		}
	}
	return nil
}

func advertise(tx *state.Tx, caller *auth.Identity, advert matchmaker.Advert) error {
	owner, exists := tx.Owner(advert.ID)
	switch {
	case exists && !caller.MayChange(owner):
		return errNotOwner(advert.ID, owner)
	case exists:
		advert.Owner = owner
	case caller.MaxAds > 0 && tx.AdCount(caller.Name) >= caller.MaxAds:
		return fault.TooManyAds.Errorf("you have %d ads in the pool, and may have no more (limit max_ads)", tx.AdCount(caller.Name))
	case tx.NoRoom != nil:
		return fault.StoreFull.Errorf("%v", tx.NoRoom)
	default:
		advert.Owner = caller.Name
	}
	return tx.Do(tx.Pool.Advertise(tx.Now, advert))
}

func (s *service) Patch(ctx context.Context, req *pb.PatchRequest) (*pb.PatchResponse, error) {
	caller := auth.Caller(ctx)
	id, err := parseID("id", req.Id)
	if err != nil {
		return nil, err
	}
	set, err := wire.DecodeAd(req.Set)
	if err != nil {
		return nil, fault.BadAd.InField("set", "%v", err)
	}
	attrs, err := removals(req.Unset, set)
	if err != nil {
		return nil, fault.BadField.InField("unset", "%v", err)
	}
	if set, err = caller.Vet(id.Kind, set); err != nil {
		return nil, err
	}
	for name, def := range set.All() {
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	s.renewBeforeWrite(caller, id)
	return write(ctx, s, req, &pb.PatchResponse{}, func(tx *state.Tx) error {
		if err := checkOwner(tx, caller, id); err != nil {
			return err
		}
		entry, _ := tx.Pool.Entry(id)
		patched := entry.Ad.With(attrs...)
		if err := message.CheckClaimNames(id.Kind, patched); err != nil {
			return fault.BadAd.Errorf("%v", err)
		}
		if err := checkTemplate(id.Kind, patched); err != nil {
			return err
		}
		if stamp := caller.Stamp(id.Kind, patched); stamp != nil && caller.Name == entry.Owner {
			attrs = append(slices.DeleteFunc(attrs, func(a classad.Attribute) bool { return a.Name.Is(auth.AttrOwner) }), stamp...)
		}
		return tx.Do(tx.Pool.Patch(tx.Now, id, attrs...))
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
	return write(ctx, s, req, resp, func(tx *state.Tx) error {
		for _, id := range ids {
			err := checkOwner(tx, auth.Caller(ctx), id)
			if err == nil {
				err = withdraw(tx, auth.Caller(ctx), id)
			}
			resp.Results = append(resp.Results, &pb.Result{Name: id.Name, Failure: fault.AsFailure(err)})
		}
		return nil
	})
}

// withdraw clears a resource's override only for an admin. Otherwise a machine could open itself by leaving and coming back.
func withdraw(tx *state.Tx, caller *auth.Identity, id matchmaker.ID) error {
	override, overridden := tx.Pool.Override(id.Name)
	err := tx.Do(tx.Pool.Withdraw(tx.Now, id))
	if err == nil && overridden && id.Kind == matchmaker.Resource && caller.Role != auth.Admin {
		return setOverride(tx, override)
	}
	return err
}

// inParallel calls f for each of n items, on as many cores as that is worth.
func (s *service) inParallel(ctx context.Context, n int, f func(i int)) error {
	const leastItems = 16
	errs := make([]error, min(runtime.GOMAXPROCS(0), 1+n/leastItems))
	share := func(part int) {
		errs[part] = fault.Recover(s.log, func() {
			for i := n * part / len(errs); i < n*(part+1)/len(errs) && ctx.Err() == nil; i++ {
				f(i)
			}
		})
	}
	var others sync.WaitGroup
	for part := 1; part < len(errs); part++ {
		others.Go(func() { share(part) })
	}
	share(0)
	others.Wait()
	return cmp.Or(append(errs, ctx.Err())...)
}
