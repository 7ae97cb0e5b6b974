package chart

import (
	"html/template"
	"time"
)

// A Timeline has a row for each of some periods. The page's style sheet colours them by their classes.
type Timeline struct {
	Label string
	Now   time.Time
	Spans []Span
}

// A Span is one row of a [Timeline].
type Span struct {
	Name, Note, Link, Class string
	// A zero From is now. A zero Until is no known end.
	Period
}

type timelineDrawing struct {
	Label, Now         string
	Height, PlotHeight int
	Ticks              []mark
	Rows               []timelineRow
}

type timelineRow struct {
	Span
	Short, X, Width string
	Y               int
	Endless         bool
}

// HTML returns the chart. It reaches to the last time that is known, and a quarter as far into the past.
func (t Timeline) HTML() (template.HTML, error) {
	const rowHeight, below, least = 38, 24, 0.005
	ahead := 10 * time.Minute
	for _, s := range t.Spans {
		ahead = max(ahead, s.From.Sub(t.Now), s.Until.Sub(t.Now))
	}
	x := timeAxis(Period{t.Now.Add(-ahead / 4), t.Now.Add(ahead).Add(ahead / 10)})
	part := func(at time.Time) float64 { return max(0, x.part(float64(at.Unix()))) }
	d := timelineDrawing{Label: t.Label, Now: percent(part(t.Now)), Ticks: x.across(), PlotHeight: rowHeight * len(t.Spans)}
	d.Height = d.PlotHeight + below
	for i, s := range t.Spans {
		from, until := part(t.Now), 1.0
		if !s.From.IsZero() {
			from = part(s.From)
		}
		if !s.Until.IsZero() {
			until = part(s.Until)
		}
		d.Rows = append(d.Rows, timelineRow{
			Span: s, Short: clip(s.Name, 40), X: percent(from), Width: percent(max(until-from, least)), Y: i * rowHeight, Endless: s.Until.IsZero(),
		})
	}
	return draw("timeline", d)
}
