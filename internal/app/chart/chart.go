// Package chart draws charts as inline SVG, for web pages. A chart needs no script or style sheet, and takes the page's text colour.
package chart

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
)

// Lines is a line chart whose axes start at 0.
type Lines struct {
	XLabel, YLabel string
	Series         []Series
}

// A Series is one line.
type Series struct {
	Name   string
	Points []Point
}

// A Point has coordinates that are finite and not negative.
type Point struct{ X, Y float64 }

// The edges of the plot, within the 900 by 270 of lines.html.
const left, right, top, bottom = 70, 880, 10, 225

var (
	// colours are from Okabe and Ito's palette, which colour-blind readers can tell apart.
	colours = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"}
	// dashes tell lines apart once the colours are used up.
	dashes = []string{"none", "6 3", "2 2"}

	//go:embed lines.html
	linesText     string
	linesTemplate = template.Must(template.New("lines").Parse(linesText))
)

type drawing struct {
	XLabel, YLabel string
	XTicks, YTicks []tick
	Lines          []line
}

type tick struct{ At, Label string }

type line struct{ Name, Colour, Dashes, Points string }

// HTML returns a figure with the chart and its legend.
func (l Lines) HTML() (template.HTML, error) {
	var most Point
	for _, s := range l.Series {
		for _, p := range s.Points {
			most = Point{max(most.X, p.X), max(most.Y, p.Y)}
		}
	}
	x, y := newAxis(most.X, 10, left, right), newAxis(most.Y, 5, bottom, top)
	d := drawing{XLabel: l.XLabel, YLabel: l.YLabel, XTicks: x.ticks(), YTicks: y.ticks()}
	for i, s := range l.Series {
		points := make([]string, len(s.Points))
		for j, p := range s.Points {
			points[j] = x.place(p.X) + "," + y.place(p.Y)
		}
		d.Lines = append(d.Lines, line{s.Name, colours[i%len(colours)], dashes[i/len(colours)%len(dashes)], strings.Join(points, " ")})
	}
	var out strings.Builder
	err := linesTemplate.Execute(&out, d)
	return template.HTML(out.String()), err
}

// An axis maps the values from 0 to steps x step onto the coordinates between from and to.
type axis struct {
	step     float64
	steps    int
	from, to float64
}

// newAxis returns an axis that reaches a value in at most so many steps, each 1, 2 or 5 times a power of ten.
func newAxis(most float64, mostSteps int, from, to float64) axis {
	if most <= 0 {
		most = 1
	}
	most *= 1 - 1e-9 // so that a rounding error above 100 adds no step
	power := math.Pow(10, math.Floor(math.Log10(most/float64(mostSteps))))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power*float64(mostSteps) >= most {
			step = multiple * power
		}
	}
	return axis{step, int(math.Ceil(most / step)), from, to}
}

func (a axis) place(value float64) string {
	return fmt.Sprintf("%.1f", a.from+(a.to-a.from)*value/(a.step*float64(a.steps)))
}

func (a axis) ticks() []tick {
	decimals := max(0, -int(math.Floor(math.Log10(a.step)+1e-9)))
	ticks := make([]tick, a.steps+1)
	for i := range ticks {
		value := float64(i) * a.step
		ticks[i] = tick{a.place(value), strconv.FormatFloat(value, 'f', decimals, 64)}
	}
	return ticks
}
