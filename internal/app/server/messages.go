package server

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

// Kinds, causes, reasons, states and occasions have the same numbers in the API as in package matchmaker.

func revisionMessage(r store.Revision) *pb.Revision {
	return &pb.Revision{Epoch: r.Epoch, Counter: r.Counter}
}

func idMessage(id matchmaker.ID) *pb.AdID { return &pb.AdID{Kind: pb.Kind(id.Kind), Name: id.Name} }

func timeMessage(t time.Time) *timestamppb.Timestamp {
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

func entryMessage(e matchmaker.Entry, format pb.AdFormat) *pb.Entry {
	return &pb.Entry{
		Id: idMessage(e.ID), Ad: wire.EncodeAd(e.Ad, format), Owner: e.Owner,
		Ttl: durationMessage(e.TTL), AcceptWithin: durationMessage(e.AcceptWithin), Since: timeMessage(e.Since),
		Cordoned: e.Cordoned, SetAside: brief(e.SetAside),
	}
}

func claimMessage(c *matchmaker.Claim) *pb.Claim {
	out := &pb.Claim{
		Id: uint64(c.ID), Request: c.Request, Resource: c.Resource, Submitter: validText(c.Submitter), Weight: c.Weight,
		Granted: timeMessage(c.Granted), AcceptBy: timeMessage(c.AcceptBy), EndsAt: timeMessage(c.EndsAt), PreemptedFor: c.PreemptedFor,
	}
	for _, a := range c.Amounts {
		amount := &pb.Amount{Name: validText(a.Name), Quantity: a.Quantity}
		for _, device := range a.Devices {
			amount.Devices = append(amount.Devices, validText(device))
		}
		out.Amounts = append(out.Amounts, amount)
	}
	return out
}

func reasonMessage(r matchmaker.Reason) *pb.Reason {
	if r.Kind == 0 {
		return nil
	}
	return &pb.Reason{Kind: pb.Reason_Kind(r.Kind), Subject: brief(r.Subject), Detail: brief(r.Detail)}
}

// eventMessage takes a change that has [subjects].
func eventMessage(change store.Change, format pb.AdFormat) *pb.Event {
	event := &pb.Event{}
	if change.Intent != nil {
		event.Kind = &pb.Event_Intent{Intent: change.Intent}
	}
	switch c := change.What.(type) {
	case matchmaker.Advertised:
		event.Kind = &pb.Event_Advertised{Advertised: entryMessage(c.Entry, format)}
	case matchmaker.Patched:
		patched := &pb.Patched{Id: idMessage(c.ID), Set: wire.EncodeAd(classad.New(c.Set...), format)}
		for _, a := range c.Set {
			if a.Expr == nil {
				patched.Unset = append(patched.Unset, a.Name.String())
			}
		}
		event.Kind = &pb.Event_Patched{Patched: patched}
	case matchmaker.Removed:
		event.Kind = &pb.Event_Removed{Removed: &pb.Removed{Id: idMessage(c.ID), Cause: pb.Cause(c.Cause)}}
	case matchmaker.Cordoned:
		event.Kind = &pb.Event_Cordoned{Cordoned: &pb.Cordoned{Resource: c.Resource, Cordoned: c.On}}
	case matchmaker.SetAside:
		event.Kind = &pb.Event_SetAside{SetAside: &pb.SetAside{Id: idMessage(c.ID), Reason: brief(c.Reason)}}
	case matchmaker.Granted:
		event.Kind = &pb.Event_Granted{Granted: claimMessage(change.Claim)}
	case matchmaker.Accepted:
		event.Kind = &pb.Event_Accepted{Accepted: claimMessage(change.Claim)}
	case matchmaker.Preempted:
		event.Kind = &pb.Event_Preempting{Preempting: claimMessage(change.Claim)}
	case matchmaker.Ended:
		event.Kind = &pb.Event_Ended{Ended: &pb.Ended{Claim: claimMessage(change.Claim), Cause: pb.Cause(c.Cause)}}
	}
	return event
}
