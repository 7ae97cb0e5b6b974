package state

import (
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// Requests come in batches that differ only in their ads, and get claims that differ only in
// their resources. So each keeps the rest behind a pointer, and shares that with the one before it.

// latest holds the last value of each submitter. Submitters whose names collide only share less.
type latest[T any] [256]*T

var submitterSeed = maphash.MakeSeed()

func (l *latest[T]) of(submitter string) **T {
	return &l[maphash.String(submitterSeed, submitter)%uint64(len(l))]
}

// sharedDetails returns details that are equal to these, and must not be changed.
func (w *Writer) sharedDetails(d details) *details {
	last := w.latestDetails.of(d.Submitter)
	if *last == nil || (*last).comparableDetails != d.comparableDetails || len((*last).BackOffs)+len(d.BackOffs) > 0 {
		*last = new(d)
	}
	return *last
}

// sharedTerms returns terms that are equal to these, and must not be changed.
func (w *Writer) sharedTerms(t *Terms) *Terms {
	last := w.latestTerms.of(t.Submitter)
	if *last == nil || !(*last).same(t) {
		*last = t
	}
	return *last
}

// same compares times as they are written, since callers get them back.
func (t *Terms) same(u *Terms) bool {
	sameAmount := func(a, b capacity.Amount) bool {
		return a.Name == b.Name && a.Quantity == b.Quantity && slices.Equal(a.Devices, b.Devices)
	}
	return [...]time.Time{t.Granted, t.AcceptBy, t.EndsAt} == [...]time.Time{u.Granted, u.AcceptBy, u.EndsAt} &&
		t.Whole == u.Whole && slices.EqualFunc(t.Amounts, u.Amounts, sameAmount) &&
		t.Submitter == u.Submitter && t.Weight == u.Weight && t.Stage == u.Stage &&
		slices.Equal(t.Charges, u.Charges) && slices.Equal(t.Quantities, u.Quantities) &&
		math.Float64bits(t.Rank) == math.Float64bits(u.Rank) && t.PreemptedFor == u.PreemptedFor && t.Duration == u.Duration
}
