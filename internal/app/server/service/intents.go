package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/blueprint"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/reads"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func checkIntentName(name string) error {
	err := message.CheckName(name)
	if strings.Contains(name, "/") {
		err = errors.New(`an intent's name may not have a "/"`)
	}
	if err != nil {
		return fault.BadField.InField("name", "%v", err)
	}
	return nil
}

func errNoSuchIntent(name string) error {
	return fault.NoSuchIntent.Errorf("the pool has no intent %q", name)
}

func (s *service) ApplyIntent(ctx context.Context, req *pb.ApplyIntentRequest) (*pb.ApplyIntentResponse, error) {
	if err := checkIntentName(req.Name); err != nil {
		return nil, err
	}
	caller := auth.Caller(ctx)
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	owner, err := intentOwnerFor(view, caller, req.Name)
	if err != nil {
		return nil, err
	}
	b, err := blueprint.New(req.Name, owner, req.Gang, view.Library, caller)
	if err != nil {
		return nil, err
	}
	intent, err := b.Intent(req.Name, owner)
	if err != nil {
		return nil, err
	}
	warnings, err := b.Warnings(view.Pool, req.Gang.GetStrict())
	if err != nil {
		return nil, err
	}
	return write(ctx, s, req, &pb.ApplyIntentResponse{Warnings: warnings}, func(tx *state.Tx) error {
		if now, err := intentOwnerFor(tx, caller, req.Name); err != nil || now != owner {
			return cmp.Or(err, fault.NotOwner.Errorf("intent %q has changed hands meanwhile", req.Name))
		}
		if err := checkRoom(tx, caller, intent); err != nil {
			return err
		}
		return tx.ApplyIntent(intent, b, view.Library)
	})
}

func checkRoom(tx *state.Tx, caller *auth.Identity, intent matchmaker.Intent) error {
	if _, exists := tx.IntentOwner(intent.Name); !exists && tx.NoRoom != nil {
		return fault.StoreFull.Errorf("%v", tx.NoRoom)
	}
	if count := tx.AdCountWith(intent); caller.MaxAds > 0 && caller.Name == intent.Owner && count > caller.MaxAds {
		return fault.TooManyAds.Errorf("with the members of your intents you would have %d ads, and may have %d (limit max_ads)", count, caller.MaxAds)
	}
	return nil
}

func (s *service) DeleteIntent(ctx context.Context, req *pb.DeleteIntentRequest) (*pb.DeleteIntentResponse, error) {
	if err := checkIntentName(req.Name); err != nil {
		return nil, err
	}
	return write(ctx, s, req, &pb.DeleteIntentResponse{}, func(tx *state.Tx) error {
		if _, err := intentOwnerFor(tx, auth.Caller(ctx), req.Name); err != nil {
			return err
		}
		if err := tx.DeleteIntent(req.Name); err != nil {
			return errNoSuchIntent(req.Name)
		}
		return nil
	})
}

func (s *service) GetIntent(ctx context.Context, req *pb.GetIntentRequest) (*pb.GetIntentResponse, error) {
	if err := checkIntentName(req.Name); err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	source := view.IntentSource(req.Name)
	if source == nil {
		return nil, errNoSuchIntent(req.Name)
	}
	intent, err := s.describeIntent(ctx, view, req.Name)
	if err != nil {
		return nil, err
	}
	return &pb.GetIntentResponse{Revision: message.Revision(view.Revision), Intent: intent, Gang: source}, nil
}

// describeIntent returns an intent that is in the view, with its reasons as things stand.
func (s *service) describeIntent(ctx context.Context, view *state.View, name string) (*pb.Intent, error) {
	intent, complete := view.Intent(name)
	if complete {
		return intent, nil
	}
	return intent, s.workers.Do(ctx, func() error { return view.ReviewIntent(ctx, s.config.Now(), intent) })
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
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	selected, resp := state.NewFilter(req.Filter), &pb.ListIntentsResponse{Revision: message.Revision(view.Revision)}
	start, size := time.Now(), 0
	for in := range view.Pool.Intents(string(after)) {
		if !selected.Has(state.IntentID(in.Name), in.Owner) {
			continue
		}
		if n := len(resp.Intents); n == pageSize || size >= wire.PageBytes || n > 0 && time.Since(start) > reads.TimeSlice {
			resp.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(resp.Intents[n-1].Name))
			break
		}
		intent, err := s.describeIntent(ctx, view, in.Name)
		if err != nil {
			return nil, err
		}
		resp.Intents, size = append(resp.Intents, intent), size+proto.Size(intent)
	}
	return resp, nil
}
