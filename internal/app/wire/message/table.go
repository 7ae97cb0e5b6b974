package message

import (
	"cmp"
	"fmt"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// maxNamedResources is how many an answer lists together. One resource may have no more, but a pool may.
const maxNamedResources = 256

// EncodeCapacity returns capacities as the API sends them.
func EncodeCapacity(all []matchmaker.Capacity) []*pb.Capacity {
	return each(all[:min(len(all), maxNamedResources)], func(c matchmaker.Capacity) *pb.Capacity {
		return &pb.Capacity{Name: ShortText(c.Name), Total: c.Total, InUse: c.InUse, Free: c.Free}
	})
}

// DecodeCapacity is the reverse of [EncodeCapacity].
func DecodeCapacity(in []*pb.Capacity) []matchmaker.Capacity {
	return each(in, func(c *pb.Capacity) matchmaker.Capacity {
		return matchmaker.Capacity{Name: c.Name, Total: c.Total, InUse: c.InUse, Free: c.Free}
	})
}

// EncodeRow returns a row as the API sends it, but for its entry.
func EncodeRow(r matchmaker.Row) *pb.Row {
	return &pb.Row{
		Values: each(r.Values, wire.EncodeValue), Claims: int32(r.Claims), Capacity: EncodeCapacity(r.Capacity),
		Cordon: ShortText(r.Cordon), Submitter: ShortText(r.Submitter), Reason: EncodeReason(r.Reason),
	}
}

// DecodeRow is the reverse of [EncodeRow]. Of the entry, it has the id and the ad, which is empty if none came.
func DecodeRow(in *pb.Row) (matchmaker.Row, error) {
	r := matchmaker.Row{Claims: int(in.Claims), Capacity: DecodeCapacity(in.Capacity), Cordon: in.Cordon, Submitter: in.Submitter, Reason: DecodeReason(in.Reason)}
	id := in.GetEntry().GetId()
	r.ID = matchmaker.ID{Kind: matchmaker.Kind(id.GetKind()), Name: id.GetName()}
	var badAd, badValue error
	r.Ad, badAd = wire.DecodeAd(in.GetEntry().GetAd())
	r.Values, badValue = decodeValues(in.Values)
	if err := cmp.Or(badAd, badValue); err != nil {
		return r, fmt.Errorf("the server's ad %q: %w", r.Name, err)
	}
	return r, nil
}

// EncodeRowGroup returns a group as the API sends it.
func EncodeRowGroup(g matchmaker.RowGroup) *pb.RowGroup {
	return &pb.RowGroup{Values: each(g.Values, wire.EncodeValue), Count: int32(g.Count), Sums: g.Sums}
}

// DecodeRowGroup is the reverse of [EncodeRowGroup].
func DecodeRowGroup(in *pb.RowGroup) (matchmaker.RowGroup, error) {
	values, err := decodeValues(in.Values)
	if err != nil {
		return matchmaker.RowGroup{}, fmt.Errorf("the server's group: %w", err)
	}
	return matchmaker.RowGroup{Values: values, Count: int(in.Count), Sums: in.Sums}, nil
}

func decodeValues(in []*pb.Value) (values []classad.Value, err error) {
	for _, encoded := range in {
		v, err := wire.DecodeValue(encoded)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}
