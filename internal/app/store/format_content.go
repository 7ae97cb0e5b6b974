package store

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

// firstFields is the highest field number that each message had in the first format.
// It never changes.
var firstFields = map[protoreflect.Name]protoreflect.FieldNumber{
	"Record": 8, "Ad": 2, "ID": 2, "Change": 19, "Advertised": 10, "Patched": 3, "Removed": 3, "Cordoned": 2,
	"SetAside": 2, "ClaimChange": 2, "Claim": 13, "Amount": 3, "BackedOff": 3, "Held": 3, "AccountSet": 6,
	"Numbered": 2, "Operation": 4, "Applied": 7, "Mended": 7, "Seat": 9, "Shun": 4, "Deleted": 1,
}

// laterFields gives, for each field added to one of those messages, the format of a record
// in which it is set. That is 1 only if a version that ignores the field does no harm.
// The fields of a new message need no entries.
var laterFields = map[string]uint64{
	"ClaimChange.result":       1,
	"Record.policy":            1,
	"Record.policy_is_binding": 2,
	"Change.overridden":        2,
	"Change.plain_override":    1,
	"Change.progressed":        2,
	"Change.reserved":          2,
	"Claim.duration":           2,
	"Claim.part":               2,
}

// firstValues is the highest number that the first format had for each kind, cause or state.
// A record with a higher one has format 2.
var firstValues = map[string]uint64{"ID.kind": 2, "Removed.cause": 6, "ClaimChange.cause": 6, "Mended.state": 3}

// A laterAttribute had no meaning in the first format, and now changes what an ad asks for or
// offers. An ad that has one needs format 2, unless it has the definition that changes nothing.
type laterAttribute struct {
	name    classad.Name
	neutral string
}

var laterAttributes = []laterAttribute{
	{name: classad.NewName("ArraySize")},
	{name: classad.NewName("MinHosts"), neutral: "1"},
	{name: classad.NewName("MaxHosts"), neutral: "1"},
	{name: classad.NewName("PlaceWithin")},
	{name: classad.NewName("PlaceAcross")},
	{name: classad.NewName("DivisibleResources")},
}

// formatOfAds returns the format that the ads or the hold in a change need.
func formatOfAds(what matchmaker.Change) uint64 {
	var ad *classad.Ad
	switch c := what.(type) {
	case matchmaker.Advertised:
		ad = c.Entry.Ad
	case matchmaker.Patched:
		ad = classad.New(c.Set...)
	case matchmaker.IntentApplied:
		return formatOfSource(c.Intent.Source)
	case matchmaker.Held:
		if c.Weight < 0 { // it gives up one of several holds on a resource
			return 2
		}
		return firstFormat
	default:
		return firstFormat
	}
	for _, later := range laterAttributes {
		if definition := ad.Lookup(later.name); definition != nil && definition.String() != later.neutral {
			return 2
		}
	}
	return formatOfTemplateAd(ad)
}

// formatOfFields returns the format that the fields of a record need.
func formatOfFields(r *storepb.Record) uint64 { return recordProbes.format(r.ProtoReflect()) }

// A probe is a field that can raise the format of a record, itself or by what it holds.
// Only these are looked at, so most of a record costs nothing.
type probe struct {
	field   protoreflect.FieldDescriptor
	ifSet   uint64 // for a later field
	highest uint64 // for one of firstValues
	inside  probes // for a message
}

type probes []probe

var recordProbes = probesOf(new(storepb.Record).ProtoReflect().Descriptor())

func shortName(field protoreflect.FieldDescriptor) string {
	return string(field.Parent().Name() + "." + field.Name())
}

func probesOf(message protoreflect.MessageDescriptor) (found probes) {
	for i := range message.Fields().Len() {
		p := probe{field: message.Fields().Get(i)}
		switch inner := p.field.Message(); {
		case p.field.Number() > firstFields[message.Name()]:
			var listed bool
			if p.ifSet, listed = laterFields[shortName(p.field)]; !listed {
				p.ifSet = Format
			}
		case inner == nil:
			p.highest = firstValues[shortName(p.field)]
		case inner.ParentFile() == message.ParentFile(): // the API's messages are only passed on to watches
			p.inside = probesOf(inner)
		}
		if p.ifSet > firstFormat || p.highest > 0 || p.inside != nil {
			found = append(found, p)
		}
	}
	return found
}

func (all probes) format(m protoreflect.Message) uint64 {
	format := uint64(firstFormat)
	for _, p := range all {
		switch {
		case !m.Has(p.field):
		case p.ifSet > 0:
			format = max(format, p.ifSet)
		case p.highest > 0:
			if m.Get(p.field).Uint() > p.highest {
				format = max(format, 2)
			}
		case p.field.IsList():
			for list, i := m.Get(p.field).List(), 0; i < list.Len(); i++ {
				format = max(format, p.inside.format(list.Get(i).Message()))
			}
		default:
			format = max(format, p.inside.format(m.Get(p.field).Message()))
		}
	}
	return format
}
