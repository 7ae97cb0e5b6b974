package web

import (
	"context"
	"slices"
	"sync"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
)

const (
	// sampleEvery is the time between samples, unless that is less than sampleRest times what one takes.
	sampleEvery = 2 * time.Second
	sampleRest  = 200
	// Samples are all kept for keepAll, and then one a minute for keepSome.
	keepAll, keepSome = 15 * time.Minute, 24 * time.Hour
	// mostTrends is how many named resources are sampled, and mostPoints how many points a line has.
	mostTrends, mostPoints = 8, 200
)

// A trend is the use of each named resource over the last day, or since the program started.
type trend struct {
	mu      sync.Mutex
	samples []sample // the oldest first
}

type sample struct {
	at       time.Time
	capacity []*pb.Capacity
}

// sample records until the context ends. It asks again only if the pool has changed.
func (t *trend) sample(ctx context.Context, api API) {
	var last *pb.GetCapacityResponse
	for {
		start := time.Now()
		status, err := api.Status(ctx, &pb.StatusRequest{})
		if err == nil && (last == nil || status.Revision.GetEpoch() != last.Revision.GetEpoch() || status.Revision.GetCounter() != last.Revision.GetCounter()) {
			last, err = api.GetCapacity(ctx, &pb.GetCapacityRequest{})
		}
		if err == nil {
			t.add(sample{start, slices.Clone(first(last.Capacity, mostTrends))})
		}
		select {
		case <-time.After(min(max(sampleEvery, sampleRest*time.Since(start)), time.Minute)):
		case <-ctx.Done():
			return
		}
	}
}

func (t *trend) add(s sample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lastMinute time.Time
	t.samples = append(slices.DeleteFunc(t.samples, func(old sample) bool {
		age, minute := s.at.Sub(old.at), old.at.Truncate(time.Minute)
		repeated := minute.Equal(lastMinute)
		lastMinute = minute
		return age > keepSome || age > keepAll && repeated
	}), s)
}

// lines draws the part in use of each of some named resources, over at most a span that ends with the latest sample.
func (t *trend) lines(capacity []*pb.Capacity, span time.Duration) chart.Lines {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := chart.Lines{YLabel: "In use, %", YMax: 100, Height: 160}
	if len(t.samples) == 0 {
		return lines
	}
	until := t.samples[len(t.samples)-1].at
	span = min(span, max(time.Minute, until.Sub(t.samples[0].at)))
	lines.Over = chart.Period{From: until.Add(-span), Until: until}
	for _, named := range first(capacity, mostTrends) {
		series, lastStep := chart.Series{Name: label(named.Name)}, time.Time{}
		for _, s := range t.samples {
			i := slices.IndexFunc(s.capacity, func(c *pb.Capacity) bool { return c.Name == named.Name && c.Total > 0 })
			if step := s.at.Truncate(span / mostPoints); i >= 0 && !s.at.Before(lines.Over.From) && step.After(lastStep) {
				series.Points = append(series.Points, chart.Point{X: float64(s.at.Unix()), Y: 100 * min(1, s.capacity[i].InUse/s.capacity[i].Total)})
				lastStep = step
			}
		}
		lines.Series = append(lines.Series, series)
	}
	return lines
}
