package service

import (
	"context"
	"encoding/base64"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Cordon(ctx context.Context, req *pb.CordonRequest) (*pb.CordonResponse, error) {
	if err := message.CheckName(req.Resource); err != nil {
		return nil, fault.BadField.InField("resource", "%v", err)
	}
	window, err := parseWindow(req.Window)
	if err != nil {
		return nil, err
	}
	caller := auth.Caller(ctx)
	if caller.Role != auth.Admin && window != (matchmaker.Window{}) {
		return nil, fault.WrongRole.Errorf("only an admin may give a cordon times or a reason")
	}
	return write(ctx, s, req, &pb.CordonResponse{}, func(tx *state.Tx) error {
		switch {
		case caller.Role != auth.Admin:
			return cordonAsOwner(tx, caller, req.Resource, !req.Undo)
		case req.Undo:
			return liftWindows(tx, req.Resource, window)
		default:
			return addWindow(tx, req.Resource, window)
		}
	})
}

func parseWindow(in *pb.Window) (w matchmaker.Window, err error) {
	w.Reason = in.GetReason()
	if w.From, err = parseOptionalTime("window.from", in.GetFrom()); err != nil {
		return w, err
	}
	w.Until, err = parseOptionalTime("window.until", in.GetUntil())
	return w, err
}

func parseOptionalTime(field string, in *timestamppb.Timestamp) (time.Time, error) {
	if in == nil {
		return time.Time{}, nil
	}
	if err := in.CheckValid(); err != nil {
		return time.Time{}, fault.BadField.InField(field, "%v", err)
	}
	return in.AsTime(), nil
}

// sameTimesAs returns a test for the windows that start and end as one does.
func sameTimesAs(w matchmaker.Window) func(matchmaker.Window) bool {
	return func(other matchmaker.Window) bool { return other.From.Equal(w.From) && other.Until.Equal(w.Until) }
}

// cordonAsOwner sets or lifts the cordon that ends with the ad.
func cordonAsOwner(tx *state.Tx, caller *auth.Identity, resource string, on bool) error {
	id := state.ResourceID(resource)
	if err := checkOwner(tx, caller, id); err != nil {
		return err
	}
	entry, _ := tx.Pool.Entry(id)
	override, _ := tx.Pool.Override(resource)
	hasOwnCordon := entry.Cordoned && !slices.ContainsFunc(override.Windows, sameTimesAs(matchmaker.Window{}))
	if !on && !hasOwnCordon && len(override.Windows) > 0 {
		return fault.NotOwner.Errorf("an admin has cordoned %v, so only an admin can undo that", id)
	}
	return tx.Do(tx.Pool.Cordon(resource, on))
}

func addWindow(tx *state.Tx, resource string, w matchmaker.Window) error {
	override, err := overrideToEdit(tx, resource)
	if err != nil {
		return err
	}
	if !w.Until.IsZero() && !w.Until.After(tx.Now) {
		return fault.BadField.InField("window.until", "%s has passed", w.Until.Format(time.RFC3339))
	}
	override.Windows = append(slices.DeleteFunc(override.Windows, sameTimesAs(w)), w)
	return setOverride(tx, override)
}

// liftWindows lifts the window that has the times of one. If that has none, it lifts every cordon, the owner's too.
func liftWindows(tx *state.Tx, resource string, w matchmaker.Window) error {
	override, err := overrideToEdit(tx, resource)
	if err != nil {
		return err
	}
	if !w.From.IsZero() || !w.Until.IsZero() {
		if !slices.ContainsFunc(override.Windows, sameTimesAs(w)) {
			return fault.BadField.InField("window", "%v has no window with those times", state.ResourceID(resource))
		}
		override.Windows = slices.DeleteFunc(override.Windows, sameTimesAs(w))
		return setOverride(tx, override)
	}
	override.Windows = nil
	if err := setOverride(tx, override); err != nil {
		return err
	}
	if _, present := tx.Owner(state.ResourceID(resource)); present {
		return tx.Do(tx.Pool.Cordon(resource, false))
	}
	return nil
}

func (s *service) Annotate(ctx context.Context, req *pb.AnnotateRequest) (*pb.AnnotateResponse, error) {
	if err := message.CheckName(req.Resource); err != nil {
		return nil, fault.BadField.InField("resource", "%v", err)
	}
	set, err := wire.DecodeAd(req.Set)
	if err != nil {
		return nil, fault.BadAd.InField("set", "%v", err)
	}
	attrs, err := removals(req.Unset, set)
	if err != nil {
		return nil, fault.BadField.InField("unset", "%v", err)
	}
	if set, err = auth.Caller(ctx).Vet(matchmaker.Resource, set); err != nil {
		return nil, err
	}
	for name, def := range set.All() {
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return write(ctx, s, req, &pb.AnnotateResponse{}, func(tx *state.Tx) error {
		override, err := overrideToEdit(tx, req.Resource)
		if err != nil {
			return err
		}
		if entry, present := tx.Pool.Entry(state.ResourceID(req.Resource)); present && set.Len() > 0 {
			if err := checkTemplate(matchmaker.Resource, entry.Ad.With(attrs[len(req.Unset):]...)); err != nil {
				return err
			}
		}
		override.Attributes = override.Attributes.With(attrs...)
		return setOverride(tx, override)
	})
}

// overrideToEdit fails for a name that is not in the pool and has no override, as that is most often misspelt.
func overrideToEdit(tx *state.Tx, resource string) (matchmaker.Override, error) {
	override, overridden := tx.Pool.Override(resource)
	if _, present := tx.Owner(state.ResourceID(resource)); !present && !overridden {
		return override, errNoSuchAd(state.ResourceID(resource))
	}
	return override, nil
}

func setOverride(tx *state.Tx, override matchmaker.Override) error {
	changes, err := tx.Pool.SetOverride(tx.Now, override)
	tx.Add(changes)
	if err != nil {
		return fault.BadField.Errorf("%v", err)
	}
	return nil
}

func (s *service) ListOverrides(_ context.Context, req *pb.ListOverridesRequest) (*pb.ListOverridesResponse, error) {
	pageSize, err := parsePageSize(req.PageSize)
	if err != nil {
		return nil, err
	}
	after, err := base64.RawURLEncoding.DecodeString(req.PageToken)
	if err != nil {
		return nil, errPageToken
	}
	if err := checkFormat(req.Format); err != nil {
		return nil, err
	}
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	resp, size, last := &pb.ListOverridesResponse{Revision: message.Revision(view.Revision)}, 0, ""
	for o := range view.Pool.Overrides(string(after)) {
		if len(resp.Overrides) == pageSize || size >= wire.PageBytes {
			resp.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(last))
			break
		}
		_, present := view.Pool.Entry(state.ResourceID(o.Resource))
		listed := &pb.Override{Resource: o.Resource, Absent: !present}
		if o.Attributes.Len() > 0 {
			listed.Attributes = wire.EncodeAd(o.Attributes, req.Format)
		}
		for _, w := range o.Windows {
			listed.Windows = append(listed.Windows, &pb.Window{From: message.Time(w.From), Until: message.Time(w.Until), Reason: w.Reason})
		}
		resp.Overrides, size, last = append(resp.Overrides, listed), size+proto.Size(listed), o.Resource
	}
	return resp, nil
}
