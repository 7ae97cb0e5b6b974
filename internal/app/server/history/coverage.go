package history

import (
	"context"
	"slices"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A period is the time from one instant up to, but not including, another.
type period struct{ From, Until time.Time }

func periodOf(p *pb.Period) period {
	out := period{Until: endless}
	if p.GetFrom() != nil {
		out.From = p.From.AsTime()
	}
	if p.GetUntil() != nil {
		out.Until = p.Until.AsTime()
	}
	return out
}

func (p period) message() *pb.Period {
	return &pb.Period{From: message.Time(p.From), Until: message.Time(p.Until)}
}

func (p period) overlap(other period) (period, bool) {
	both := period{later(p.From, other.From), earlier(p.Until, other.Until)}
	return both, both.From.Before(both.Until)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// A coverage says which commits a log has the entries of.
type coverage struct {
	Format int
	// Revision and Time are those of the latest commit.
	Revision store.Revision
	Time     time.Time
	// Gaps are when the commits were made that it missed, in order.
	Gaps []period
	// Dropped is the time before which entries have been dropped to keep within the bounds.
	Dropped time.Time `json:"-"`
}

func (c coverage) includes(r store.Revision) bool {
	return r.Epoch == c.Revision.Epoch && r.Counter <= c.Revision.Counter
}

func (c coverage) clone() coverage {
	c.Gaps = slices.Clone(c.Gaps)
	return c
}

// addGap notes that commits were missed between the latest and a time. The caller holds l.mu.
func (l *Log) addGap(until time.Time) {
	c := &l.coverage
	gap := period{c.Time, later(until, c.Time).Add(time.Nanosecond)}
	c.Gaps = slices.DeleteFunc(c.Gaps, func(old period) bool { return old.Until.Before(c.Dropped) })
	if n := len(c.Gaps); n > 0 && !c.Gaps[n-1].Until.Before(gap.From) {
		c.Gaps[n-1].Until = later(c.Gaps[n-1].Until, gap.Until)
	} else {
		c.Gaps = append(c.Gaps, gap)
	}
	select {
	case l.newGaps <- struct{}{}:
	default:
	}
}

// missing returns the parts of a period whose entries the log lacks.
func (l *Log) missing(within period) (parts []*pb.Period) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if part, ok := within.overlap(period{Until: l.coverage.Dropped}); ok {
		parts, within.From = append(parts, part.message()), part.Until
	}
	for _, gap := range l.coverage.Gaps {
		if part, ok := within.overlap(gap); ok {
			parts = append(parts, part.message())
		}
	}
	return parts
}

// A Peer lists the history of another replica, which must have caught up with this one.
type Peer func(context.Context, *pb.ListHistoryRequest) (*pb.ListHistoryResponse, error)

// FillGaps copies what the log has missed from other replicas, until the context ends.
// withPeers calls a function for each that there is at the moment.
func (l *Log) FillGaps(ctx context.Context, withPeers func(context.Context, func(Peer))) {
	const firstPause, longestPause = 500 * time.Millisecond, time.Minute
	for pause := firstPause; l != nil; pause = min(2*pause, longestPause) {
		if len(l.gaps()) > 0 {
			withPeers(ctx, func(peer Peer) {
				for _, gap := range l.gaps() {
					if err := l.fill(ctx, gap, peer); err != nil {
						l.log.Debug("cannot copy history from a replica", "error", err)
						return
					}
				}
			})
		}
		select {
		case <-l.newGaps:
			pause = firstPause
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (l *Log) gaps() []period {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.coverage.Gaps), func(gap period) bool { return gap.Until.Before(l.coverage.Dropped) })
}

// clockSkew is how far the clocks of two leaders may differ without an entry being overlooked.
const clockSkew = time.Minute

// fill copies a gap's entries from a peer. What the peer lacks too remains a gap.
func (l *Log) fill(ctx context.Context, gap period, peer Peer) error {
	wider := period{gap.From, gap.Until.Add(clockSkew)}
	if !gap.From.IsZero() {
		wider.From = gap.From.Add(-clockSkew)
	}
	req := &pb.ListHistoryRequest{Period: wider.message(), RequestAdFormat: pb.AdFormat_AD_FORMAT_TEXT}
	var remaining []period
	for first := true; first || req.PageToken != ""; first = false {
		page, err := peer(ctx, req)
		if err != nil {
			return err
		}
		// Only the first page's answer holds for all: the peer may be filling gaps of its own.
		for _, lacked := range page.Missing {
			part, ok := gap.overlap(periodOf(lacked))
			if ok && part.From.Equal(gap.From) && part.Until.Equal(gap.Until) {
				return nil
			}
			if ok && first {
				remaining = append(remaining, part)
			}
		}
		if err := l.putCopies(page.Entries); err != nil {
			return err
		}
		req.PageToken = page.NextPageToken
	}
	l.mu.Lock()
	if i := slices.Index(l.coverage.Gaps, gap); i >= 0 { // otherwise it has grown meanwhile
		l.coverage.Gaps, l.unsaved = slices.Replace(l.coverage.Gaps, i, i+1, remaining...), true
	}
	l.mu.Unlock()
	return l.write(true)
}

func (l *Log) putCopies(copies []*pb.HistoryEntry) error {
	entries := make([]entry, len(copies))
	for i, e := range copies {
		ad, err := wire.DecodeAd(e.RequestAd)
		if err != nil {
			return err
		}
		e.RequestAd = nil
		entries[i] = entry{e, ad}
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	return guarded(func() error { return l.put(entries, nil) })
}
