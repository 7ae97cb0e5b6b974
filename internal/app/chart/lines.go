package chart

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
)

// Lines is a line chart whose axes start at 0.
type Lines struct {
	XLabel, YLabel string
	Series         []Series
	// Over, unless it is zero, is the period that the chart covers. X is then a time in Unix seconds.
	Over Period
	// YMax is the least that the vertical axis reaches.
	YMax float64
	// Height is that of the plot in pixels, by default 200.
	Height int
}

// A Series is one line.
type Series struct {
	Name   string
	Points []Point
}

// A Point has coordinates that are finite and not negative.
type Point struct{ X, Y float64 }

var (
	// colours are from Okabe and Ito's palette, which colour-blind readers can tell apart.
	colours = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"}
	// dashes tell lines apart once the colours are used up.
	dashes = []string{"none", "6 3", "2 2"}
)

type linesDrawing struct {
	XLabel, YLabel     string
	Height, PlotHeight int
	XTicks, YTicks     []mark
	Lines              []line
}

// A line has its points in a square of 1000, which is stretched over the plot.
type line struct{ Name, Colour, Dashes, Points string }

// HTML returns a figure with the chart and its legend.
func (l Lines) HTML() (template.HTML, error) {
	most := Point{Y: l.YMax}
	for _, s := range l.Series {
		for _, p := range s.Points {
			most = Point{max(most.X, p.X), max(most.Y, p.Y)}
		}
	}
	const above, below, labelHeight = 18, 24, 20
	d := linesDrawing{XLabel: l.XLabel, YLabel: l.YLabel, PlotHeight: cmp.Or(l.Height, 200)}
	if d.Height = above + d.PlotHeight + below; l.XLabel != "" {
		d.Height += labelHeight
	}
	x, y := numberAxis(most.X, 10), numberAxis(most.Y, min(5, max(2, d.PlotHeight/30)))
	if l.Over != (Period{}) {
		x = timeAxis(l.Over)
	}
	d.XTicks = x.across()
	for _, t := range y.ticks {
		d.YTicks = append(d.YTicks, mark{At: fmt.Sprintf("%.0f", float64(d.PlotHeight)*(1-y.part(t.value))), Label: t.label})
	}
	for i, s := range l.Series {
		points := make([]string, len(s.Points))
		for j, p := range s.Points {
			points[j] = fmt.Sprintf("%.0f,%.0f", 1000*x.part(p.X), max(0, 1000*(1-y.part(p.Y))))
		}
		d.Lines = append(d.Lines, line{s.Name, colours[i%len(colours)], dashes[i/len(colours)%len(dashes)], strings.Join(points, " ")})
	}
	return draw("lines", d)
}
