// Package message converts the pool's values to the API's messages.
//
// Kinds, causes, states and occasions have the same numbers in the API as in package matchmaker.
package message

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// Revision converts a revision.
func Revision(r store.Revision) *pb.Revision {
	return &pb.Revision{Epoch: r.Epoch, Counter: r.Counter}
}

// ID converts an ad's id.
func ID(id matchmaker.ID) *pb.AdID { return &pb.AdID{Kind: pb.Kind(id.Kind), Name: id.Name} }

// Time converts a time, and returns nil for the zero time.
func Time(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

func durationMessage(d time.Duration) *durationpb.Duration {
	if d == 0 {
		return nil
	}
	return durationpb.New(d)
}

// Entry converts an entry, with its ad in the given format.
func Entry(e matchmaker.Entry, format pb.AdFormat) *pb.Entry {
	return &pb.Entry{
		Id: ID(e.ID), Ad: wire.EncodeAd(e.Ad, format), Owner: e.Owner,
		Ttl: durationMessage(e.TTL), AcceptWithin: durationMessage(e.AcceptWithin), Since: Time(e.Since),
		Cordoned: e.Cordoned, SetAside: Brief(e.SetAside),
	}
}

// Claim converts a claim.
func Claim(c *matchmaker.Claim) *pb.Claim {
	out := &pb.Claim{
		Id: uint64(c.ID), Request: c.Request, Resource: c.Resource, Submitter: Text(c.Submitter), Weight: c.Weight,
		Granted: Time(c.Granted), AcceptBy: Time(c.AcceptBy), EndsAt: Time(c.EndsAt), PreemptedFor: c.PreemptedFor,
	}
	if c.Duration != 0 {
		out.ExpectedEnd = Time(c.Granted.Add(c.Duration))
	}
	if c.Part != nil {
		out.Index, out.Within = new(int32(c.Part.Index)), Text(c.Part.Within)
	}
	for _, a := range c.Amounts {
		amount := &pb.Amount{Name: Text(a.Name), Quantity: a.Quantity}
		for _, device := range a.Devices {
			amount.Devices = append(amount.Devices, Text(device))
		}
		out.Amounts = append(out.Amounts, amount)
	}
	return out
}

// ClaimWithAd is [Claim] with the request's ad in a format, if the view still has the claim.
func ClaimWithAd(c *matchmaker.Claim, view *matchmaker.View, format pb.AdFormat) *pb.Claim {
	out := Claim(c)
	if format == pb.AdFormat_AD_FORMAT_UNSPECIFIED {
		return out
	}
	if _, live := view.Claim(c.ID); live {
		request, _ := view.Entry(matchmaker.ID{Kind: matchmaker.Request, Name: c.Request})
		out.RequestAd = wire.EncodeAd(request.Ad, format)
	}
	return out
}

// Event converts a change that watches show.
func Event(change store.Change, format pb.AdFormat) *pb.Event {
	event := &pb.Event{}
	if change.Intent != nil {
		event.Kind = &pb.Event_Intent{Intent: change.Intent}
	}
	switch c := change.What.(type) {
	case matchmaker.Advertised:
		event.Kind = &pb.Event_Advertised{Advertised: Entry(c.Entry, format)}
	case matchmaker.Patched:
		patched := &pb.Patched{Id: ID(c.ID), Set: wire.EncodeAd(classad.New(c.Set...), format)}
		for _, a := range c.Set {
			if a.Expr == nil {
				patched.Unset = append(patched.Unset, a.Name.String())
			}
		}
		event.Kind = &pb.Event_Patched{Patched: patched}
	case matchmaker.Removed:
		event.Kind = &pb.Event_Removed{Removed: &pb.Removed{Id: ID(c.ID), Cause: pb.Cause(c.Cause)}}
	case matchmaker.Cordoned:
		event.Kind = &pb.Event_Cordoned{Cordoned: &pb.Cordoned{Resource: c.Resource, Cordoned: c.On}}
	case matchmaker.SetAside:
		event.Kind = &pb.Event_SetAside{SetAside: &pb.SetAside{Id: ID(c.ID), Reason: Brief(c.Reason)}}
	case matchmaker.Granted:
		event.Kind = &pb.Event_Granted{Granted: Claim(change.Claim)}
	case matchmaker.Accepted:
		event.Kind = &pb.Event_Accepted{Accepted: Claim(change.Claim)}
	case matchmaker.Preempted:
		event.Kind = &pb.Event_Preempting{Preempting: Claim(change.Claim)}
	case matchmaker.Ended:
		event.Kind = &pb.Event_Ended{Ended: &pb.Ended{Claim: Claim(change.Claim), Cause: pb.Cause(c.Cause), Result: change.Result}}
	}
	return event
}

// Tally converts an account's totals.
func Tally(t matchmaker.Tally) *pb.Tally {
	return &pb.Tally{Usage: t.Usage, Claims: int32(t.Claims), Waiting: int32(t.Waiting)}
}
