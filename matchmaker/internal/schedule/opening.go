package schedule

import (
	"container/heap"

	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// An opening is a resource that has come free, or room under a ceiling, a quota or a
// limit. Thousands of classes may be able to use it, and only the first few will get to.
// So in each subqueue they are woken one after another, for as long as it stays open.
type opening struct {
	key    openingKey
	closed bool
	// lists counts its wake lists that are not yet empty.
	lists int
}

// An openingKey is a resource's row or else, with a row of -1, a blocker. See also reservationKey.
type openingKey struct {
	row     index.Row
	blocker share.BlockerKey
}

const (
	// maxOpenings bounds the memory of their wake lists. Any further opening wakes all of its classes at once.
	maxOpenings = 8
	// An opening that could serve no more than fewClasses also wakes them at once.
	fewClasses = 4
)

// A wakeList is the classes of one subqueue that an opening has yet to wake, as a heap.
type wakeList struct {
	opening *opening
	entries []wakeListEntry
}

type wakeListEntry struct {
	class *blockedClass
	// first was the class's first member when it took its place in the heap.
	first *queueEntry
}

func (l *wakeList) Len() int           { return len(l.entries) }
func (l *wakeList) Less(i, j int) bool { return l.entries[i].first.before(l.entries[j].first) }
func (l *wakeList) Swap(i, j int)      { l.entries[i], l.entries[j] = l.entries[j], l.entries[i] }
func (l *wakeList) Push(entry any)     { l.entries = append(l.entries, entry.(wakeListEntry)) }

func (l *wakeList) Pop() any {
	l.entries = l.entries[:len(l.entries)-1]
	return nil
}

// open wakes the waiters that an opening could serve, in place of any that it was to wake before.
func (s *Scheduler) open(key openingKey, waiters []*waiter) {
	s.close(key)
	o := &opening{key: key}
	atOnce := len(waiters) <= fewClasses || len(s.openings) == maxOpenings
	bySubqueue := map[string]*wakeList{}
	for _, w := range waiters {
		c := w.class
		if c == nil || atOnce {
			s.wake(w)
			continue
		}
		if c.probe != nil {
			continue
		}
		l := bySubqueue[c.key.subqueue]
		if l == nil {
			l = &wakeList{opening: o}
			bySubqueue[c.key.subqueue] = l
		}
		l.entries = append(l.entries, wakeListEntry{c, c.first})
	}
	for _, l := range bySubqueue {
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
		return s.reservationAvailable()
	}
	return key.row >= 0 || s.State.Books.HasRoom(key.blocker)
}

// resume wakes the next class of a wake list.
func (s *Scheduler) resume(l *wakeList) {
	o := l.opening
	if !o.closed && !s.staysOpen(o.key) {
		s.close(o.key)
	}
	if o.closed {
		return
	}
	for len(l.entries) > 0 {
		switch next := &l.entries[0]; {
		case next.class.probe != nil || next.class.first == nil:
			heap.Pop(l)
		case next.first != next.class.first:
			next.first = next.class.first
			heap.Fix(l, 0)
		default:
			c := next.class
			heap.Pop(l)
			s.queue.startProbe(c)
			c.wakeLists = append(c.wakeLists, l)
			return
		}
	}
	o.lists--
	if o.lists == 0 {
		s.close(o.key)
	}
}
