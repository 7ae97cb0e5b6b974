package cli

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/simulate"
	"github.com/symmatch/symmatch/internal/app/simulate/report"
	"github.com/symmatch/symmatch/internal/app/simulate/trace"
)

// mostJobsNamed is how many skipped or unfinished jobs are named on standard error.
const mostJobsNamed = 10

func warnSkipped(cmd *cobra.Command, file string, skipped []trace.Skip) {
	for _, s := range skipped[:min(len(skipped), mostJobsNamed)] {
		what := "the line"
		if s.Job != "" {
			what = "job " + terminal.Printable(s.Job)
		}
		warn(cmd, "%s:%d: skipped %s: %s", file, s.Line, what, terminal.Printable(s.Reason))
	}
	if len(skipped) > mostJobsNamed {
		warn(cmd, "%s: skipped %d in all; -o json and --report list them", file, len(skipped))
	}
}

func warnUnfinished(cmd *cobra.Command, file string, r *simulate.Result) {
	for _, s := range r.SetAside {
		warnSetAside(cmd, s.ID, s.Reason)
	}
	for _, u := range r.Unfinished[:min(len(r.Unfinished), mostJobsNamed)] {
		warn(cmd, "%s:%d: under %s, job %s never finishes: %s", file, u.Line, r.Config, terminal.Printable(u.Job), terminal.Printable(u.Reason))
	}
	if len(r.Unfinished) > mostJobsNamed {
		warn(cmd, "%s: under %s, %d jobs in all never finish; -o json and --report list them", file, r.Config, len(r.Unfinished))
	}
}

// A listedSimulation is a result as -o json shows it.
type listedSimulation struct {
	*simulate.Result
	Skipped []trace.Skip `json:"skipped"`
}

var breakdowns = map[string]report.Breakdown{"submitter": report.BySubmitter, "size": report.BySize}

func printSimulations(w io.Writer, output, by string, t *trace.Trace, results []*simulate.Result) error {
	if output == outputJSON {
		listed := make([]listedSimulation, len(results))
		for i, r := range results {
			listed[i] = listedSimulation{r, append([]trace.Skip{}, t.Skipped...)}
		}
		return writeJSON(w, listed)
	}
	var figures report.Table
	switch breakdown, byClass := breakdowns[by]; {
	case output == outputTSV && byClass:
		for _, r := range results {
			for _, class := range breakdown.Classes(r) {
				figures.Rows = append(figures.Rows, append([]string{r.Config, class.Name}, waitCells(class.Waits)...))
			}
		}
	case output == outputTSV:
		for _, r := range results {
			row := append([]string{r.Config}, waitCells(r.Waits)...)
			rest := numberCells(r.Utilization, r.Makespan, float64(r.Evictions), r.LostWork, float64(len(r.Unfinished)), float64(len(t.Skipped)))
			figures.Rows = append(figures.Rows, append(row, rest...))
		}
	case byClass:
		figures = breakdown.Table(results)
	default:
		figures = report.Summary(results, t)
	}
	out := newTable(w, output, figures.Header...)
	for _, row := range figures.Rows {
		out.row(row...)
	}
	return out.flush()
}

func waitCells(w simulate.Waits) []string {
	return numberCells(float64(w.Jobs), w.Mean, w.Median, w.P90, w.P99, w.Max, w.Slowdown)
}

func numberCells(numbers ...float64) []string {
	cells := make([]string, len(numbers))
	for i, n := range numbers {
		cells[i] = strconv.FormatFloat(n, 'f', -1, 64)
	}
	return cells
}
