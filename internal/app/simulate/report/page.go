package report

import (
	_ "embed"
	"html/template"
	"io"
	"time"

	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/simulate"
	"github.com/symmatch/symmatch/internal/app/simulate/trace"
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

type page struct {
	File, Start, Step            string
	Trace                        *trace.Trace
	Results                      []*simulate.Result
	Summary, BySize, BySubmitter Table
	Use, Queue                   chart.Lines
}

// WritePage writes one HTML page that loads nothing else. File is the name of the trace.
func WritePage(w io.Writer, file string, t *trace.Trace, results []*simulate.Result) error {
	const points = 160
	span := float64(minute)
	for _, r := range results {
		span = max(span, r.Makespan)
	}
	unit, axis := float64(day), "Days since the first job arrived"
	if span < 4*day {
		unit, axis = hour, "Hours since the first job arrived"
	}
	series := func(name string, timeline simulate.Timeline, scale float64) chart.Series {
		s := chart.Series{Name: name}
		for i, mean := range timeline.Means(span, points) {
			s.Points = append(s.Points, chart.Point{X: (float64(i) + 0.5) * span / points / unit, Y: scale * mean})
		}
		return s
	}
	p := page{
		File: file, Start: t.Start().UTC().Format(time.DateTime), Step: duration(span / points), Trace: t, Results: results,
		Summary: Summary(results, t), BySize: BySize.Table(results), BySubmitter: BySubmitter.Table(results),
		Use: chart.Lines{XLabel: axis, YLabel: "Pool in use, %"}, Queue: chart.Lines{XLabel: axis, YLabel: "Jobs waiting"},
	}
	for _, r := range results {
		p.Use.Series = append(p.Use.Series, series(r.Config, r.Use, 100))
		p.Queue.Series = append(p.Queue.Series, series(r.Config, r.Queue, 1))
	}
	return pageTemplate.Execute(w, p)
}
