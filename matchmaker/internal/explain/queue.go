package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A QueueSummary puts the requests that wait under a few causes. Package matchmaker describes its fields, and those of its parts.
type QueueSummary struct {
	Waiting     int
	Causes      []*WaitCause
	Intents     []WaitingIntent
	IntentCount int
}

// A WaitCause is the requests that wait for one reason.
type WaitCause struct {
	Kind             placement.ReasonKind
	Subject, Summary string
	Count, Claims    int
	Submitters       []WaitingSubmitter
	SubmitterCount   int
	Oldest           time.Time
	Example          string
	Reason           placement.Reason
	Advice           string
	Suggestion       *Suggestion
}

// A WaitingSubmitter is one submitter's part of a cause.
type WaitingSubmitter struct {
	Name  string
	Count int
}

// A WaitingIntent is an intent that lacks claims.
type WaitingIntent struct {
	Name, Detail string
	Since        time.Time
}

const (
	// maxSubjects is how many causes of one kind are told apart. The rest are put together.
	maxSubjects   = 8
	maxSubmitters = 10
	maxIntents    = 20
)

// A waiter is a request with its reason.
type waiter struct {
	*state.Request
	wait placement.Wait
}

// waitersOf returns the requests that wait, by name. The planner searches once for each class of them.
func waitersOf(p *placement.Planner) (waiters []*waiter) {
	for r := range p.State.Requests("") {
		if !r.Queued() {
			continue
		}
		if p.Cancelled() {
			return nil
		}
		waiters = append(waiters, &waiter{r, p.WaitOf(r)})
	}
	return waiters
}

// Queue says why the requests of a pool wait.
func Queue(p *placement.Planner) QueueSummary {
	waiters := waitersOf(p)
	s := QueueSummary{Waiting: len(waiters)}
	if p.Cancelled() {
		return s
	}
	byKind := map[placement.ReasonKind][]*waiter{}
	for _, w := range waiters {
		byKind[w.wait.Kind] = append(byKind[w.wait.Kind], w)
	}
	e := newExaminer(p)
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if kind == placement.NoMatch {
			s.Causes = append(s.Causes, e.unmatchedCauses(byKind[kind])...)
			continue
		}
		for _, part := range largestParts(byKind[kind], subjectOf) {
			example := commonest(part.items, func(w *waiter) string { return w.wait.Detail })
			c := newWaitCause(part.items, example)
			c.Subject = part.subject
			c.Summary, c.Advice = describeWait(part.subject, example)
			if kind == placement.TooLarge && example.wait.Lacks != "" && e.mayExamine() {
				c.suggest(e.examine(example))
			}
			s.Causes = append(s.Causes, c)
		}
	}
	slices.SortStableFunc(s.Causes, func(a, b *WaitCause) int { return b.Count - a.Count })
	s.addIntents(p)
	return s
}

// A part is the items that have one subject.
type part[T any] struct {
	subject string
	items   []T
}

// largestParts splits items by their subjects, the largest part first. Those past [maxSubjects] join the part with no subject.
func largestParts[T any](items []T, subject func(T) string) (parts []part[T]) {
	counts := map[string]int{}
	for _, item := range items {
		counts[subject(item)]++
	}
	subjects := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	if len(subjects) > maxSubjects {
		if subjects = subjects[:maxSubjects]; !slices.Contains(subjects, "") {
			subjects = append(subjects, "")
		}
	}
	for _, s := range subjects {
		parts = append(parts, part[T]{subject: s})
	}
	for _, item := range items {
		i := slices.Index(subjects, subject(item))
		if i < 0 {
			i = slices.Index(subjects, "")
		}
		parts[i].items = append(parts[i].items, item)
	}
	return parts
}

// commonest returns the first waiter among those that have the commonest key.
func commonest[Key comparable](waiters []*waiter, key func(*waiter) Key) *waiter {
	type tally struct{ first, count int }
	var best tally
	tallies := map[Key]tally{}
	for i, w := range waiters {
		k := key(w)
		t, seen := tallies[k]
		if !seen {
			t.first = i
		}
		t.count++
		tallies[k] = t
		if t.count > best.count || t.count == best.count && t.first < best.first {
			best = t
		}
	}
	return waiters[best.first]
}

var attrQDate = classad.NewName("QDate")

func newWaitCause(waiters []*waiter, example *waiter) *WaitCause {
	c := &WaitCause{Kind: example.wait.Kind, Count: len(waiters), Example: example.Name, Reason: example.wait.Reason}
	bySubmitter := map[string]int{}
	for i, w := range waiters {
		bySubmitter[w.Submitter]++
		claims, since := 1, w.Since
		if w.Job != nil {
			_, claims = w.Job.Wants()
		}
		// A date that is not in the past is a mistake, and would make a wait negative.
		if seconds, _ := state.Own(w.Ad, attrQDate).AsInt(); seconds > 0 && seconds < since.Unix() {
			since = time.Unix(seconds, 0)
		}
		c.Claims += claims
		if i == 0 || since.Before(c.Oldest) {
			c.Oldest = since
		}
	}
	for name, count := range bySubmitter {
		c.Submitters = append(c.Submitters, WaitingSubmitter{name, count})
	}
	slices.SortFunc(c.Submitters, func(a, b WaitingSubmitter) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	c.SubmitterCount, c.Submitters = len(c.Submitters), slices.Clone(c.Submitters[:min(len(c.Submitters), maxSubmitters)])
	return c
}

func (s *QueueSummary) addIntents(p *placement.Planner) {
	for in := range p.State.Intents("") {
		if in.State == state.Satisfied {
			continue
		}
		s.IntentCount++
		if len(s.Intents) == maxIntents || p.Cancelled() {
			continue
		}
		detail := "it can be satisfied, at the next negotiation"
		if found := p.Review(in); found.Outcome == placement.OutOfBudget {
			detail = "no way to bind it was found in " + Counted(found.Steps, "step")
		} else if found.Failure != nil {
			detail = Sentence(found.Failure.InFull())
		}
		s.Intents = append(s.Intents, WaitingIntent{in.Name, detail, in.Since})
	}
}
