package cli

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/matchmaker"
)

func printIdle(w io.Writer, output string, s matchmaker.IdleSummary) error {
	switch output {
	case outputJSON:
		return writeJSON(w, listIdle(s))
	case outputTSV:
		t := newTable(w, output)
		for _, c := range s.Causes {
			t.row(strconv.Itoa(c.Count), c.Kind.String(), c.Subject, amountsText(c.Amounts), c.Example, c.Summary)
		}
		return t.flush()
	}
	t := newTable(w, output, "Capacity", "Total", "In use", "Unused")
	for _, c := range s.Capacity {
		t.row(c.Name, sumText(c.Total), sumText(c.InUse), sumText(c.Total-c.InUse))
	}
	if err := t.flush(); err != nil {
		return err
	}
	r := page{Writer: bufio.NewWriter(w)}
	if len(s.Causes) == 0 {
		r.line("\nNothing is idle.")
	}
	for _, c := range s.Causes {
		add := r.cause(c.Count, s.Causes[0].Count, c.Kind, c.Summary)
		add("Unused", amountsText(c.Amounts))
		add("Example", strings.TrimSuffix(c.Example+": "+c.Detail, ": "))
	}
	return r.Flush()
}

// A listedIdle is a summary as -o json shows it.
type listedIdle struct {
	Capacity []listedCapacity  `json:"capacity"`
	Causes   []listedIdleCause `json:"causes"`
}

type listedCapacity struct {
	Name  string  `json:"name"`
	Total float64 `json:"total"`
	InUse float64 `json:"in_use"`
	Free  float64 `json:"free"`
}

type listedIdleCause struct {
	Count   int    `json:"count"`
	Cause   string `json:"cause"`
	Subject string `json:"subject,omitempty"`
	Summary string `json:"summary"`
	listedAmounts
	Example string `json:"example"`
	Detail  string `json:"detail,omitempty"`
}

func listCapacity(all []matchmaker.Capacity) []listedCapacity {
	listed := make([]listedCapacity, len(all))
	for i, c := range all {
		listed[i] = listedCapacity(c)
	}
	return listed
}

func listIdle(s matchmaker.IdleSummary) listedIdle {
	l := listedIdle{listCapacity(s.Capacity), []listedIdleCause{}}
	for _, c := range s.Causes {
		l.Causes = append(l.Causes, listedIdleCause{c.Count, c.Kind.String(), c.Subject, c.Summary, listAmounts(c.Amounts), c.Example, c.Detail})
	}
	return l
}
