package web

import (
	"slices"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
)

// mostSpans is how many reservations a time line shows, and how many windows.
const mostSpans = 25

func reservationSpan(r *pb.Reservation) chart.Span {
	s := chart.Span{Name: label(r.Request), Link: link("request", "name", r.Request), Class: "reserved", Note: "reserved"}
	if s.From = r.Start.AsTime(); r.Duration != nil {
		s.Until = s.From.Add(r.Duration.AsDuration())
	}
	if r.ClaimCount == 1 && len(r.Claims) == 1 {
		s.Note += " on " + visible(r.Claims[0].Resource, 30)
	} else {
		s.Note += ", " + counted(float64(r.ClaimCount), "claim")
	}
	return s
}

// poolTimeline draws some reservations, and the windows of the first page of overrides. Resources that
// have the same window share a row. It also returns how many rows it left out.
func (v *visit) poolTimeline(reservations *pb.ListReservationsResponse) (_ chart.Timeline, more int, _ error) {
	t := chart.Timeline{Label: "Reservations and maintenance windows", Now: v.now}
	for _, r := range reservations.Reservations {
		t.Spans = append(t.Spans, reservationSpan(r))
	}
	overrides, err := v.api.ListOverrides(v.ctx, &pb.ListOverridesRequest{Format: pb.AdFormat_AD_FORMAT_NONE})
	if err != nil {
		return t, 0, err
	}
	type window struct {
		from, until time.Time
		reason      string
	}
	var windows []window
	resources := map[window][]string{}
	for _, o := range overrides.Overrides {
		for _, w := range o.Windows {
			key := window{timeOf(w.From), timeOf(w.Until), w.Reason}
			if resources[key] == nil {
				windows = append(windows, key)
			}
			resources[key] = append(resources[key], o.Resource)
		}
	}
	slices.SortStableFunc(windows, func(a, b window) int { return a.from.Compare(b.from) })
	for _, w := range first(windows, mostSpans) {
		names := resources[w]
		s := chart.Span{Name: label(names[0]), Link: link("resource", "name", names[0]), Class: "warn", Note: "cordoned", Period: chart.Period{From: w.from, Until: w.until}}
		if len(names) > 1 {
			s.Note = "and " + number(float64(len(names)-1)) + " more " + s.Note
		}
		if w.reason != "" {
			s.Note += ": " + label(w.reason)
		}
		t.Spans = append(t.Spans, s)
	}
	return t, int(reservations.Total) + len(windows) - len(t.Spans), nil
}
