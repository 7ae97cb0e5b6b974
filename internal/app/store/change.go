package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

func encodeChange(change Change, ads *adtable.Writer) (*storepb.Change, error) {
	out := &storepb.Change{Owners: change.Owners, Claim: encodeClaim(change.Claim), Intent: change.Intent}
	switch c := change.What.(type) {
	case matchmaker.Advertised:
		e := c.Entry
		out.Kind = &storepb.Change_Advertised{Advertised: &storepb.Advertised{
			Id: encodeID(e.ID), Ad: pack(ads, e.Ad.All()), Owner: e.Owner,
			Ttl: int64(e.TTL), AcceptWithin: int64(e.AcceptWithin), Since: nanos(e.Since), Place: e.Place,
			Cordoned: e.Cordoned, SetAside: []byte(e.SetAside), At: nanos(c.At),
		}}
	case matchmaker.Patched:
		set := pack(ads, func(yield func(classad.Name, *classad.Expr) bool) {
			for _, a := range c.Set {
				if !yield(a.Name, a.Expr) {
					return
				}
			}
		})
		out.Kind = &storepb.Change_Patched{Patched: &storepb.Patched{Id: encodeID(c.ID), Set: set, At: nanos(c.At)}}
	case matchmaker.Removed:
		out.Kind = &storepb.Change_Removed{Removed: encodeRemoved(c)}
	case matchmaker.Cordoned:
		out.Kind = &storepb.Change_Cordoned{Cordoned: &storepb.Cordoned{Resource: []byte(c.Resource), On: c.On}}
	case matchmaker.Overridden:
		encodeOverridden(out, c, ads)
	case matchmaker.SetAside:
		out.Kind = &storepb.Change_SetAside{SetAside: &storepb.SetAside{Id: encodeID(c.ID), Reason: []byte(c.Reason)}}
	case matchmaker.Granted:
		out.Kind = &storepb.Change_Granted{Granted: &storepb.ClaimChange{}}
	case matchmaker.Accepted:
		out.Kind = &storepb.Change_Accepted{Accepted: &storepb.ClaimChange{}}
	case matchmaker.Preempted:
		out.Kind = &storepb.Change_Preempted{Preempted: &storepb.ClaimChange{}}
	case matchmaker.Ended:
		out.Kind = &storepb.Change_Ended{Ended: &storepb.ClaimChange{Cause: uint32(c.Cause), At: nanos(c.At), Result: change.Result}}
	case matchmaker.BackedOff:
		out.Kind = &storepb.Change_BackedOff{BackedOff: &storepb.BackedOff{
			Request: []byte(c.Request), Resource: []byte(c.Resource), Until: nanos(c.Until),
		}}
	case matchmaker.Held:
		out.Kind = &storepb.Change_Held{Held: &storepb.Held{Resource: []byte(c.Resource), Request: []byte(c.Request), Weight: c.Weight}}
	case matchmaker.AccountSet:
		out.Kind = &storepb.Change_AccountSet{AccountSet: &storepb.AccountSet{
			Name: []byte(c.Name), Factor: c.Terms.Factor, Floor: c.Terms.Floor, Ceiling: c.Terms.Ceiling,
			RealPriority: c.RealPriority, At: nanos(c.At),
		}}
	case matchmaker.Numbered:
		out.Kind = &storepb.Change_Numbered{Numbered: &storepb.Numbered{Claim: uint64(c.Claim), Place: c.Place}}
	case matchmaker.Reserved:
		out.Kind = &storepb.Change_Reserved{Reserved: encodeReserved(c)}
	case matchmaker.Progressed:
		out.Kind = &storepb.Change_Progressed{Progressed: encodeProgressed(c)}
	case matchmaker.IntentApplied:
		out.Kind = &storepb.Change_Applied{Applied: encodeApplied(c, ads)}
	case matchmaker.IntentRepaired:
		out.Kind = &storepb.Change_Mended{Mended: encodeMended(c, ads)}
	case matchmaker.IntentDeleted:
		out.Kind = &storepb.Change_Deleted{Deleted: &storepb.Deleted{Intent: []byte(c.Intent)}}
	default:
		return nil, fmt.Errorf("the store has no record for a change of type %T", c)
	}
	return out, nil
}

func decodeChange(in *storepb.Change, ads *adtable.Table) (out Change, err error) {
	out = Change{Owners: in.Owners, Intent: in.Intent}
	var claim matchmaker.Claim
	if in.Claim != nil {
		claim = decodeClaim(in.Claim)
		out.Claim = new(claim)
	}
	if in.PlainOverride != nil {
		out.What, err = decodeOverridden(in.PlainOverride, ads)
		return out, err
	}
	switch kind := in.Kind.(type) {
	case *storepb.Change_Advertised:
		c := kind.Advertised
		ad, err := ads.Ad(rowOf(c.Ad))
		out.What = matchmaker.Advertised{At: instant(c.At), Entry: matchmaker.Entry{
			Advert: matchmaker.Advert{
				ID: decodeID(c.Id), Ad: ad, Owner: c.Owner,
				TTL: time.Duration(c.Ttl), AcceptWithin: time.Duration(c.AcceptWithin),
			},
			Since: instant(c.Since), Place: c.Place, Cordoned: c.Cordoned, SetAside: string(c.SetAside),
		}}
		return out, err
	case *storepb.Change_Patched:
		attrs, err := ads.AppendAttributes(nil, rowOf(kind.Patched.Set))
		out.What = matchmaker.Patched{ID: decodeID(kind.Patched.Id), Set: attrs, At: instant(kind.Patched.At)}
		return out, err
	case *storepb.Change_Removed:
		out.What = decodeRemoved(kind.Removed)
	case *storepb.Change_Cordoned:
		out.What = matchmaker.Cordoned{Resource: string(kind.Cordoned.Resource), On: kind.Cordoned.On}
	case *storepb.Change_Overridden:
		out.What, err = decodeOverridden(kind.Overridden, ads)
	case *storepb.Change_SetAside:
		out.What = matchmaker.SetAside{ID: decodeID(kind.SetAside.Id), Reason: string(kind.SetAside.Reason)}
	case *storepb.Change_Granted:
		out.What = matchmaker.Granted{Claim: claim}
	case *storepb.Change_Accepted:
		out.What = matchmaker.Accepted{Claim: claim.ID}
	case *storepb.Change_Preempted:
		out.What = matchmaker.Preempted{Claim: claim.ID, For: claim.PreemptedFor, EndsAt: claim.EndsAt}
	case *storepb.Change_Ended:
		out.Result = kind.Ended.Result
		out.What = matchmaker.Ended{Claim: claim.ID, Cause: matchmaker.Cause(kind.Ended.Cause), At: instant(kind.Ended.At)}
	case *storepb.Change_BackedOff:
		c := kind.BackedOff
		out.What = matchmaker.BackedOff{Request: string(c.Request), Resource: string(c.Resource), Until: instant(c.Until)}
	case *storepb.Change_Held:
		out.What = matchmaker.Held{Resource: string(kind.Held.Resource), Request: string(kind.Held.Request), Weight: kind.Held.Weight}
	case *storepb.Change_AccountSet:
		c := kind.AccountSet
		out.What = matchmaker.AccountSet{
			Name: string(c.Name), Terms: matchmaker.Terms{Factor: c.Factor, Floor: c.Floor, Ceiling: c.Ceiling},
			RealPriority: c.RealPriority, At: instant(c.At),
		}
	case *storepb.Change_Numbered:
		out.What = matchmaker.Numbered{Claim: matchmaker.ClaimID(kind.Numbered.Claim), Place: kind.Numbered.Place}
	case *storepb.Change_Reserved:
		out.What = decodeReserved(kind.Reserved)
	case *storepb.Change_Progressed:
		out.What = decodeProgressed(kind.Progressed)
	case *storepb.Change_Applied:
		out.What, err = decodeApplied(kind.Applied, ads)
	case *storepb.Change_Mended:
		out.What, err = decodeMended(kind.Mended, ads)
	case *storepb.Change_Deleted:
		out.What = matchmaker.IntentDeleted{Intent: string(kind.Deleted.Intent)}
	default:
		return out, errors.New("a change of an unknown kind")
	}
	return out, err
}

func encodeID(id matchmaker.ID) *storepb.ID {
	return &storepb.ID{Kind: uint32(id.Kind), Name: []byte(id.Name)}
}

func decodeID(id *storepb.ID) matchmaker.ID {
	return matchmaker.ID{Kind: matchmaker.Kind(id.GetKind()), Name: string(id.GetName())}
}

func encodeRemoved(c matchmaker.Removed) *storepb.Removed {
	return &storepb.Removed{Id: encodeID(c.ID), Cause: uint32(c.Cause), At: nanos(c.At)}
}

func decodeRemoved(c *storepb.Removed) matchmaker.Removed {
	return matchmaker.Removed{ID: decodeID(c.Id), Cause: matchmaker.Cause(c.Cause), At: instant(c.At)}
}

func encodeClaim(c *matchmaker.Claim) *storepb.Claim {
	if c == nil {
		return nil
	}
	return &storepb.Claim{
		Id: uint64(c.ID), Request: []byte(c.Request), Resource: []byte(c.Resource), Whole: c.Whole,
		Amounts: convert(c.Amounts, func(a matchmaker.Amount) *storepb.Amount {
			return &storepb.Amount{Name: []byte(a.Name), Quantity: a.Quantity, Devices: convert(a.Devices, func(d string) []byte { return []byte(d) })}
		}),
		Submitter: []byte(c.Submitter), Weight: c.Weight, Rank: c.Rank,
		Charges: convert(c.Charges, func(c matchmaker.Charge) *storepb.Amount {
			return &storepb.Amount{Name: []byte(c.Limit), Quantity: c.Amount}
		}),
		Granted: nanos(c.Granted), AcceptBy: nanos(c.AcceptBy), EndsAt: nanos(c.EndsAt), PreemptedFor: []byte(c.PreemptedFor),
		Part: encodeJobPart(c.Part), Duration: int64(c.Duration),
	}
}

func decodeClaim(c *storepb.Claim) matchmaker.Claim {
	return matchmaker.Claim{
		ID: matchmaker.ClaimID(c.Id), Request: string(c.Request), Resource: string(c.Resource), Whole: c.Whole,
		Amounts: convert(c.Amounts, func(a *storepb.Amount) matchmaker.Amount {
			return matchmaker.Amount{Name: string(a.Name), Quantity: a.Quantity, Devices: convert(a.Devices, func(d []byte) string { return string(d) })}
		}),
		Submitter: string(c.Submitter), Weight: c.Weight, Rank: c.Rank,
		Charges: convert(c.Charges, func(a *storepb.Amount) matchmaker.Charge {
			return matchmaker.Charge{Limit: string(a.Name), Amount: a.Quantity}
		}),
		Granted: instant(c.Granted), AcceptBy: instant(c.AcceptBy), EndsAt: instant(c.EndsAt), PreemptedFor: string(c.PreemptedFor),
		Part: decodeJobPart(c.Part), Duration: time.Duration(c.Duration),
	}
}
