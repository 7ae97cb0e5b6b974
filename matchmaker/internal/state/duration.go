package state

import (
	"iter"
	"math"
	"time"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// maxDuration is where a duration starts to count as unknown. Sums of a few stay within what a time can hold.
const maxDuration = 10 * 365 * 24 * time.Hour

// DurationOf returns how long a request may run, or 0 if that is not known.
func (p *Policy) DurationOf(request *classad.Ad) time.Duration {
	if p.Duration == nil {
		return 0
	}
	v := capacity.Alone(request, p.Duration)
	seconds, _ := v.AsNumber()
	if v.Kind() == classad.KindBool || !(seconds > 0) || seconds >= maxDuration.Seconds() {
		return 0
	}
	return time.Duration(math.Ceil(seconds)) * time.Second
}

// ExpectedEnd returns when a claim's duration is over, or the zero time if it has none.
func (c *Claim) ExpectedEnd() time.Time {
	if c.Duration == 0 {
		return time.Time{}
	}
	return c.Granted.Add(c.Duration)
}

// EndsBy reports whether a claim is expected to have ended at a time.
func (c *Claim) EndsBy(t time.Time) bool { return c.Duration != 0 && !c.ExpectedEnd().After(t) }

type expectedEnd struct {
	at    int64 // in Unix nanoseconds
	claim ClaimID
}

func newExpectedEnds() *btree.BTreeG[expectedEnd] {
	return btree.NewBTreeGOptions(func(a, b expectedEnd) bool { return a.at < b.at || a.at == b.at && a.claim < b.claim }, btree.Options{NoLocks: true})
}

// ClaimsByEnd yields the claims that have a duration, the first to end first.
func (s *State) ClaimsByEnd() iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		s.expectedEnds.Scan(func(end expectedEnd) bool { return yield(s.Claim(end.claim)) })
	}
}

func (w *Writer) updateExpectedEnds(before, after *Claim) {
	if before != nil && before.Duration != 0 {
		w.expectedEnds.Delete(expectedEnd{before.ExpectedEnd().UnixNano(), before.ID})
	}
	if after != nil && after.Duration != 0 {
		w.expectedEnds.Set(expectedEnd{after.ExpectedEnd().UnixNano(), after.ID})
	}
}
