package cli

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

func printQueue(w io.Writer, output string, s matchmaker.QueueSummary, now time.Time) error {
	switch output {
	case outputJSON:
		return writeJSON(w, listQueue(s, now))
	case outputTSV:
		t := newTable(w, output)
		for _, c := range s.Causes {
			t.row(strconv.Itoa(c.Count), c.Kind.String(), c.Subject, strconv.Itoa(c.SubmitterCount),
				strconv.Itoa(int(waitSince(c.Oldest, now).Seconds())), c.Example, c.Summary, c.Advice)
		}
		return t.flush()
	}
	r := page{Writer: bufio.NewWriter(w)}
	switch s.Waiting {
	case 0:
		r.line("No request waits.")
	case 1:
		r.line("1 request waits.")
	default:
		r.line(fmt.Sprintf("%d requests wait.", s.Waiting))
	}
	r.queue(s, now)
	return r.Flush()
}

func waitSince(start, now time.Time) time.Duration {
	return max(now.Sub(start), 0).Truncate(time.Second)
}

// cause starts a cause of a summary with its count, and returns a function that adds a line to it, unless that is empty.
func (r page) cause(count, largest int, kind fmt.Stringer, summary string) (add func(label, text string)) {
	first := fmt.Sprintf("%*d  ", len(strconv.Itoa(largest)), count)
	indent := strings.Repeat(" ", len(first))
	r.line("")
	r.paragraph(first, indent, kind.String()+": "+summary)
	return func(label, text string) {
		if text != "" {
			r.paragraph(fmt.Sprintf("%s%-9s", indent, label), fmt.Sprintf("%s%9s", indent, ""), text)
		}
	}
}

func (r page) queue(s matchmaker.QueueSummary, now time.Time) {
	for _, c := range s.Causes {
		add := r.cause(c.Count, s.Causes[0].Count, c.Kind, c.Summary)
		add("From", submittersText(c))
		if c.Claims > c.Count {
			add("Wanting", counted(c.Claims, "claim"))
		}
		if wait := waitSince(c.Oldest, now); wait > 0 {
			add("Oldest", wait.String())
		}
		add("Example", c.Example+": "+c.Reason.Detail)
		add("Try", c.Advice)
	}
	if s.IntentCount > 0 {
		r.line("\nNot satisfied: " + counted(s.IntentCount, "intent"))
	}
	for _, in := range s.Intents {
		r.paragraph("  ", "    ", in.Name+": "+in.Detail)
	}
}

func submittersText(c matchmaker.WaitCause) string {
	const mostShown = 4
	var parts []string
	for _, s := range c.Submitters[:min(len(c.Submitters), mostShown)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", s.Name, s.Count))
	}
	if more := c.SubmitterCount - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}

// A listedQueue is a summary as -o json shows it.
type listedQueue struct {
	Waiting     int                   `json:"waiting"`
	Causes      []listedWaitCause     `json:"causes"`
	IntentCount int                   `json:"intent_count,omitempty"`
	Intents     []listedWaitingIntent `json:"intents,omitempty"`
}

type listedWaitCause struct {
	Count             int               `json:"count"`
	Reason            string            `json:"reason"`
	Subject           string            `json:"subject,omitempty"`
	Summary           string            `json:"summary"`
	Claims            int               `json:"claims"`
	Submitters        []listedSubmitter `json:"submitters"`
	SubmitterCount    int               `json:"submitter_count"`
	OldestWaitSeconds float64           `json:"oldest_wait_seconds"`
	Example           string            `json:"example"`
	Detail            string            `json:"detail"`
	Advice            string            `json:"advice,omitempty"`
	Suggestion        *listedSuggestion `json:"suggestion,omitempty"`
}

type listedSubmitter struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

type listedWaitingIntent struct {
	Name   string    `json:"name"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
}

func listQueue(s matchmaker.QueueSummary, now time.Time) listedQueue {
	l := listedQueue{Waiting: s.Waiting, Causes: []listedWaitCause{}, IntentCount: s.IntentCount}
	for _, c := range s.Causes {
		cause := listedWaitCause{
			Count: c.Count, Reason: c.Kind.String(), Subject: c.Subject, Summary: c.Summary, Claims: c.Claims, SubmitterCount: c.SubmitterCount,
			OldestWaitSeconds: waitSince(c.Oldest, now).Seconds(), Example: c.Example, Detail: c.Reason.Detail, Advice: c.Advice,
		}
		for _, submitter := range c.Submitters {
			cause.Submitters = append(cause.Submitters, listedSubmitter(submitter))
		}
		if c.Suggestion != nil {
			cause.Suggestion = new(listSuggestion(*c.Suggestion, classad.StyleNew))
		}
		l.Causes = append(l.Causes, cause)
	}
	for _, in := range s.Intents {
		l.Intents = append(l.Intents, listedWaitingIntent{in.Name, in.Detail, in.Since.UTC()})
	}
	return l
}
