package index

import "math/bits"

// topics is a set of things that may change about a row, or that a memo has read.
type topics uint64

const (
	wholeRow     topics = 1 << iota // it came, went, has another policy or is divided otherwise
	availability                    // whether it is free
	anyAttribute                    // for what has read a resource as a whole
	// Each attribute that is read takes one of the other bits. If two share one,
	// a change to either costs the readers of both an evaluation.
	fixedTopics = iota
)

type change struct {
	row    Row
	topics topics
}

// A changeLog holds the latest changes. Positions count from the first ever made.
type changeLog struct {
	changes []change
	start   int
	// latest is, for each topic, the position after its last change.
	latest [64]int
}

func (l *changeLog) end() int { return l.start + len(l.changes) }

func (l *changeLog) append(row Row, changed topics, rows int) {
	// Whoever has missed this many changes does as well to start afresh.
	if keep := 2*rows + 64; len(l.changes) >= 2*keep {
		l.start += len(l.changes) - keep
		l.changes = append(l.changes[:0], l.changes[len(l.changes)-keep:]...)
	}
	l.changes = append(l.changes, change{row, changed})
	for ; changed != 0; changed &= changed - 1 {
		l.latest[bits.TrailingZeros64(uint64(changed))] = l.end()
	}
}

// since returns a stretch of the log that has every change to the topics from a
// position on. It reports false if the log no longer reaches back so far.
func (l *changeLog) since(position int, of topics) ([]change, bool) {
	if position == l.end() {
		return nil, true
	}
	end := position
	for ; of != 0 && end < l.end(); of &= of - 1 {
		end = max(end, l.latest[bits.TrailingZeros64(uint64(of))])
	}
	switch {
	case end == position:
		return nil, true
	case position < l.start:
		return nil, false
	default:
		return l.changes[position-l.start : end-l.start], true
	}
}
