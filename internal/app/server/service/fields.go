package service

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

const maxDuration = 365 * 24 * time.Hour

func parseKind(field string, kind pb.Kind) (matchmaker.Kind, error) {
	if kind != pb.Kind_KIND_RESOURCE && kind != pb.Kind_KIND_REQUEST {
		return 0, fault.BadField.InField(field, "give KIND_RESOURCE or KIND_REQUEST")
	}
	return matchmaker.Kind(kind), nil
}

func parseID(field string, id *pb.AdID) (matchmaker.ID, error) {
	kind, err := parseKind(field+".kind", id.GetKind())
	if err != nil {
		return matchmaker.ID{}, err
	}
	if err := message.CheckName(id.Name); err != nil {
		return matchmaker.ID{}, fault.BadField.InField(field+".name", "%v", err)
	}
	return matchmaker.ID{Kind: kind, Name: id.Name}, nil
}

func parseIDs(in []*pb.AdID) ([]matchmaker.ID, error) {
	if err := checkBatch("ids", len(in)); err != nil {
		return nil, err
	}
	ids := make([]matchmaker.ID, len(in))
	for i, id := range in {
		var err error
		if ids[i], err = parseID(fmt.Sprintf("ids[%d]", i), id); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func checkBatch(field string, n int) error {
	if n > wire.MaxBatch {
		return fault.BadField.InField(field, "%d items, and one call takes %d", n, wire.MaxBatch)
	}
	return nil
}

// parseDuration returns 0 for one that is unset.
func parseDuration(field string, in *durationpb.Duration) (time.Duration, error) {
	d := in.AsDuration()
	if d < 0 || d > maxDuration {
		return 0, fault.BadField.InField(field, "%v is negative, or more than a year", d)
	}
	return d, nil
}

// parseNow returns the matching clock for a time that is unset.
func (s *service) parseNow(in *timestamppb.Timestamp) (time.Time, error) {
	if in == nil {
		return s.config.Clock(s.config.Now()), nil
	}
	if err := in.CheckValid(); err != nil {
		return time.Time{}, fault.BadField.InField("now", "%v", err)
	}
	return in.AsTime(), nil
}

func parsePageSize(size int32) (int, error) {
	switch {
	case size < 0:
		return 0, fault.BadField.InField("page_size", "it is negative")
	case size == 0:
		return wire.MaxBatch, nil
	}
	return min(int(size), wire.MaxBatch), nil
}

var errPageToken = fault.BadField.InField("page_token", "it is not the next_page_token of an answer")

func checkFormat(format pb.AdFormat) error {
	if _, known := pb.AdFormat_name[int32(format)]; !known {
		return fault.BadField.InField("format", "%d is not a format", format)
	}
	return nil
}
