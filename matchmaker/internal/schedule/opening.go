package schedule

import (
	"container/heap"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// An opening is a resource that has come free, or room under a ceiling, a quota or a
// limit. Thousands of classes may be able to use it, and only the first few will get to.
// So in each line they are put on trial one after another, for as long as it stays open.
type opening struct {
	key    openingKey
	closed bool
	// lists counts its shortlists that are not yet empty.
	lists int
}

// An openingKey is a resource's row or else, with a row of -1, a bar. See also reservationKey.
type openingKey struct {
	row index.Row
	bar share.BarKey
}

const (
	// maxOpenings bounds the memory of their shortlists. The classes that any more could serve are all put on trial at once.
	maxOpenings = 8
	// So are those of an opening that could serve so few.
	fewClasses = 4
)

// A shortlist is the classes of one line that an opening has yet to put on trial, as a heap.
type shortlist struct {
	opening *opening
	entries []shortlisted
}

type shortlisted struct {
	class *blockedClass
	// first was the class's first member when it took its place in the heap.
	first *job
}

func (l *shortlist) Len() int           { return len(l.entries) }
func (l *shortlist) Less(i, j int) bool { return l.entries[i].first.before(l.entries[j].first) }
func (l *shortlist) Swap(i, j int)      { l.entries[i], l.entries[j] = l.entries[j], l.entries[i] }
func (l *shortlist) Push(entry any)     { l.entries = append(l.entries, entry.(shortlisted)) }

func (l *shortlist) Pop() any {
	l.entries = l.entries[:len(l.entries)-1]
	return nil
}

// open wakes the waiters that an opening could serve, in place of any that it was to wake before.
func (s *Scheduler) open(key openingKey, waiters []*waiter) {
	s.close(key)
	o := &opening{key: key}
	atOnce := len(waiters) <= fewClasses || len(s.openings) == maxOpenings
	byLine := map[string]*shortlist{}
	for _, w := range waiters {
		c := w.class
		if c == nil || atOnce {
			s.wake(w)
			continue
		}
		if c.onTrial != nil {
			continue
		}
		l := byLine[c.key.line]
		if l == nil {
			l = &shortlist{opening: o}
			byLine[c.key.line] = l
		}
		l.entries = append(l.entries, shortlisted{c, c.first})
	}
	for _, l := range byLine {
		heap.Init(l)
		s.openings[key], o.lists = o, o.lists+1
		s.resume(l)
	}
}

func (s *Scheduler) close(key openingKey) {
	if o := s.openings[key]; o != nil {
		o.closed = true
		delete(s.openings, key)
	}
}

// staysOpen is true of any resource, since the opening for one is replaced whenever it changes.
func (s *Scheduler) staysOpen(key openingKey) bool {
	if key == reservationKey {
		return s.reservationToBeHad()
	}
	return key.row >= 0 || s.State.Books.HasRoom(key.bar)
}

// resume puts the next class of a shortlist on trial.
func (s *Scheduler) resume(l *shortlist) {
	o := l.opening
	if !o.closed && !s.staysOpen(o.key) {
		s.close(o.key)
	}
	if o.closed {
		return
	}
	for len(l.entries) > 0 {
		switch next := &l.entries[0]; {
		case next.class.onTrial != nil || next.class.first == nil:
			heap.Pop(l)
		case next.first != next.class.first:
			next.first = next.class.first
			heap.Fix(l, 0)
		default:
			c := next.class
			heap.Pop(l)
			s.queue.startTrial(c)
			c.shortlists = append(c.shortlists, l)
			return
		}
	}
	o.lists--
	if o.lists == 0 {
		s.close(o.key)
	}
}
