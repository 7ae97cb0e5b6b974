package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// kindIntent lets filters and the feed name an intent as they name an ad.
const kindIntent matchmaker.Kind = 255

func intentID(name string) matchmaker.ID { return matchmaker.ID{Kind: kindIntent, Name: name} }

func checkIntentName(name string) error {
	err := checkName(name)
	if strings.Contains(name, "/") {
		err = errors.New(`an intent's name may not have a "/"`)
	}
	if err != nil {
		return badField.inField("name", "%v", err)
	}
	return nil
}

func errNoSuchIntent(name string) error {
	return noSuchIntent.errorf("the pool has no intent %q", name)
}

// ownerFor returns who owns an intent, or would if the caller applied it. It fails
// if the caller may not change it.
func (s *state) ownerFor(caller *Identity, name string) (string, error) {
	known := s.intents[name]
	switch {
	case known == nil:
		return caller.Name, nil
	case !caller.mayChange(known.told.Owner):
		return "", notOwner.errorf("intent %q belongs to %q", name, known.told.Owner)
	}
	return known.told.Owner, nil
}

func (s *service) ApplyIntent(ctx context.Context, req *pb.ApplyIntentRequest) (*pb.ApplyIntentResponse, error) {
	if err := checkIntentName(req.Name); err != nil {
		return nil, err
	}
	caller := callerOf(ctx)
	var owner string
	var library *library
	err := s.keeper.read(ctx, func(t *turn) (err error) {
		library = t.library
		owner, err = t.ownerFor(caller, req.Name)
		return err
	})
	if err != nil {
		return nil, err
	}
	b, err := newBlueprint(req.Name, owner, req.Gang, library, caller.vet)
	if err != nil {
		return nil, err
	}
	intent, err := b.intent(req.Name, owner)
	if err != nil {
		return nil, err
	}
	return write(ctx, s, req, &pb.ApplyIntentResponse{Warnings: b.warnings()}, func(t *turn) error {
		if now, err := t.ownerFor(caller, req.Name); err != nil || now != owner {
			return cmp.Or(err, notOwner.errorf("intent %q has changed hands meanwhile", req.Name))
		}
		if err := t.checkRoom(caller, intent); err != nil {
			return err
		}
		before := len(t.record.Changes)
		if err := t.applyIntent(intent, b, ""); err != nil {
			return err
		}
		if len(t.record.Changes) > before {
			t.announce(req.Name)
		}
		if library != t.library {
			t.stale[req.Name] = ""
		}
		return nil
	})
}

func (t *turn) checkRoom(caller *Identity, intent matchmaker.Intent) error {
	if t.noRoom != nil && t.intents[intent.Name] == nil {
		return storeFull.errorf("%v", t.noRoom)
	}
	count := t.owned[caller.Name] + quotaOf(intent)
	if known := t.intents[intent.Name]; known != nil {
		count -= known.quota
	}
	if caller.MaxAds > 0 && caller.Name == intent.Owner && count > caller.MaxAds {
		return tooManyAds.errorf("with the members of your intents you would have %d ads, and may have %d (limit max_ads)", count, caller.MaxAds)
	}
	return nil
}

// quotaOf is what an intent counts against max_ads: every member, as any may become an ad.
func quotaOf(intent matchmaker.Intent) int { return max(len(intent.Gang.Members()), 1) }

// counted reports whether an ad counts against max_ads by itself, and not through an intent.
func (s *state) counted(id matchmaker.ID) bool {
	intent, _, ok := strings.Cut(id.Name, "/")
	return !ok || id.Kind != matchmaker.Request || s.intents[intent] == nil
}

func (s *service) DeleteIntent(ctx context.Context, req *pb.DeleteIntentRequest) (*pb.DeleteIntentResponse, error) {
	if err := checkIntentName(req.Name); err != nil {
		return nil, err
	}
	return write(ctx, s, req, &pb.DeleteIntentResponse{}, func(t *turn) error {
		owner, err := t.ownerFor(callerOf(ctx), req.Name)
		if err != nil {
			return err
		}
		changes, err := t.pool.DeleteIntent(t.now, req.Name)
		if err != nil {
			return errNoSuchIntent(req.Name)
		}
		t.add(changes)
		t.tell(pb.IntentEvent_KIND_DELETED, &pb.Intent{Name: req.Name, Owner: owner})
		return nil
	})
}

func (s *service) GetIntent(ctx context.Context, req *pb.GetIntentRequest) (*pb.GetIntentResponse, error) {
	if err := checkIntentName(req.Name); err != nil {
		return nil, err
	}
	resp := &pb.GetIntentResponse{}
	var intent matchmaker.Intent
	err := s.keeper.read(ctx, func(t *turn) error {
		known := t.intents[req.Name]
		if known == nil {
			return errNoSuchIntent(req.Name)
		}
		intent, _, _ = t.pool.Intent(req.Name)
		resp.Revision, resp.Intent, resp.Gang = revisionMessage(t.revision), t.review(req.Name), proto.CloneOf(known.source)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if resp.Gang.Template == nil {
		for _, ad := range intent.Gang.Ads() {
			resp.Gang.Ads = append(resp.Gang.Ads, wire.EncodeAd(ad, pb.AdFormat_AD_FORMAT_TEXT))
		}
	}
	return resp, nil
}

func (s *service) ListIntents(ctx context.Context, req *pb.ListIntentsRequest) (*pb.ListIntentsResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	after, err := base64.RawURLEncoding.DecodeString(req.PageToken)
	if err != nil {
		return nil, errPageToken
	}
	selected, resp := newFilter(req.Filter), &pb.ListIntentsResponse{}
	err = s.keeper.read(ctx, func(t *turn) error {
		resp.Revision = revisionMessage(t.revision)
		size := 0
		for in := range t.pool.Intents(string(after)) {
			if !selected.has(intentID(in.Name), in.Owner) {
				continue
			}
			if n := len(resp.Intents); n == pageSize || size >= wire.PageBytes || n > 0 && t.sliceOver() {
				resp.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(resp.Intents[n-1].Name))
				break
			}
			intent := t.review(in.Name)
			resp.Intents, size = append(resp.Intents, intent), size+proto.Size(intent)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func (s *service) Resolve(ctx context.Context, req *pb.ResolveRequest) (*pb.ResolveResponse, error) {
	now, err := s.parseNow(req.Now)
	if err != nil {
		return nil, err
	}
	var library *library
	if err := s.keeper.read(ctx, func(t *turn) error { library = t.library; return nil }); err != nil {
		return nil, err
	}
	b, err := newBlueprint("", callerOf(ctx).Name, req.Gang, library, nil)
	if err != nil {
		return nil, err
	}
	// Everything else waits while the pool is searched.
	if most := matchmaker.DefaultBudget + matchmaker.BudgetPerMember*len(b.gang.Members()); req.Budget < 0 || req.Budget > int64(most) {
		return nil, badField.inField("budget", "a server searches this gang for at most %d steps", most)
	}
	resp := &pb.ResolveResponse{Warnings: b.warnings()}
	var found matchmaker.Resolution
	err = s.keeper.read(ctx, func(t *turn) error {
		resp.Revision, found = revisionMessage(t.revision), t.pool.Resolve(now, b.gang, matchmaker.Search{Budget: int(req.Budget)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	resp.Report = reportMessage(b.report(found))
	return resp, nil
}
