// Package report sets the results of simulations side by side, as tables and as a web page.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/symmatch/symmatch/internal/app/simulate"
	"github.com/symmatch/symmatch/internal/app/simulate/trace"
)

// A Table is text for people, with a header.
type Table struct {
	Header []string
	Rows   [][]string
}

var waitFigures = []struct {
	title string
	text  func(simulate.Waits) string
}{
	{"Jobs", func(w simulate.Waits) string { return strconv.Itoa(w.Jobs) }},
	{"Mean wait", func(w simulate.Waits) string { return duration(w.Mean) }},
	{"Median wait", func(w simulate.Waits) string { return duration(w.Median) }},
	{"90% wait", func(w simulate.Waits) string { return duration(w.P90) }},
	{"99% wait", func(w simulate.Waits) string { return duration(w.P99) }},
	{"Longest wait", func(w simulate.Waits) string { return duration(w.Max) }},
	{"Slowdown", func(w simulate.Waits) string { return fmt.Sprintf("%.1f", w.Slowdown) }},
}

// Summary has a row for each figure, and a column for each result.
func Summary(results []*simulate.Result, log *trace.Trace) Table {
	var t Table
	add := func(title string, text func(*simulate.Result) string) {
		row := []string{title}
		for _, r := range results {
			row = append(row, text(r))
		}
		t.Rows = append(t.Rows, row)
	}
	add("Config", func(r *simulate.Result) string { return r.Config })
	for _, figure := range waitFigures {
		add(figure.title, func(r *simulate.Result) string { return figure.text(r.Waits) })
	}
	add("Utilization", func(r *simulate.Result) string { return fmt.Sprintf("%.1f%%", 100*r.Utilization) })
	add("Makespan", func(r *simulate.Result) string { return duration(r.Makespan) })
	add("Evictions", func(r *simulate.Result) string { return strconv.Itoa(r.Evictions) })
	add("Lost work", func(r *simulate.Result) string { return fmt.Sprintf("%.1f h", r.LostWork/hour) })
	add("Unfinished", func(r *simulate.Result) string { return strconv.Itoa(len(r.Unfinished)) })
	add("Skipped", func(*simulate.Result) string { return strconv.Itoa(len(log.Skipped)) })
	return Table{t.Rows[0], t.Rows[1:]}
}

// A Breakdown is a way to divide jobs into classes.
type Breakdown struct {
	Title   string
	Classes func(*simulate.Result) []simulate.Class
	compare func(a, b string) int
}

// The breakdowns.
var (
	BySubmitter = Breakdown{"Submitter", func(r *simulate.Result) []simulate.Class { return r.BySubmitter }, cmp.Compare[string]}
	// Of two ranges of sizes, the one with the longer name is the larger.
	BySize = Breakdown{"Size", func(r *simulate.Result) []simulate.Class { return r.BySize }, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}}
)

// Table has a row for each class and result, with those of one class together.
func (b Breakdown) Table(results []*simulate.Result) Table {
	t := Table{Header: []string{b.Title, "Config"}}
	for _, figure := range waitFigures {
		t.Header = append(t.Header, figure.title)
	}
	for _, r := range results {
		for _, class := range b.Classes(r) {
			row := []string{class.Name, r.Config}
			for _, figure := range waitFigures {
				row = append(row, figure.text(class.Waits))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	slices.SortStableFunc(t.Rows, func(x, y []string) int { return b.compare(x[0], y[0]) })
	return t
}

// In seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

func duration(seconds float64) string {
	switch {
	case seconds < minute:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < hour:
		return fmt.Sprintf("%.1f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.1f h", seconds/hour)
	}
	return fmt.Sprintf("%.1f days", seconds/day)
}
