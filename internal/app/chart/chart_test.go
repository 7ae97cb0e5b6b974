package chart_test

import (
	"html/template"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/app/chart"
)

func TestCharts(t *testing.T) {
	noon := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	line := func(points ...chart.Point) []chart.Series { return []chart.Series{{Name: "a<b", Points: points}} }
	for name, c := range map[string]struct {
		chart interface {
			HTML() (template.HTML, error)
		}
		want []string
	}{
		"a rounding error adds no step": {
			chart.Lines{Series: line(chart.Point{}, chart.Point{X: 10, Y: 100.00000000001})},
			[]string{`points="0,1000 1000,0"`, ">100</text>", ">20</text>", "a&lt;b"},
		},
		"fractions": {chart.Lines{Series: line(chart.Point{X: 0.25})}, []string{`points="1000,1000"`, ">0.05</text>"}},
		"no points": {chart.Lines{Series: line()}, []string{">1.0</text>"}},
		"over time": {
			chart.Lines{Series: line(chart.Point{X: float64(noon.Unix()), Y: 25}), YMax: 100, Over: chart.Period{From: noon.Add(-12 * time.Hour), Until: noon.Add(12 * time.Hour)}},
			[]string{`points="500,750"`, ">1 Mar</text>", ">18:00</text>"},
		},
		"a bar stays within its whole": {
			chart.Bar{Whole: 10, Mark: 4, Parts: []chart.Part{{Class: "a", Value: 8}, {Class: "b", Value: 8}}},
			[]string{`class="a" x="0%" width="80.0%"`, `class="b" x="80.0%" width="20.0%"`, `x1="40.0%"`},
		},
		"a bar of nothing": {chart.Bar{Parts: []chart.Part{{Class: "a"}}}, []string{`aria-hidden="true"></svg>`}},
		"a span without an end reaches the edge": {
			chart.Timeline{Now: noon, Spans: []chart.Span{{Name: "a<b", Link: "javascript:x"}}},
			[]string{`x="18.5%" y="19" width="81.5%"`, "a&lt;b", `href="#ZgotmplZ"`},
		},
		"arrows that pass each other take lanes of their own": {
			chart.Graph{
				Boxes:  []chart.Box{{Name: "a<b"}, {Name: "b"}, {Name: "c"}, {Name: "host", Outside: true}},
				Arrows: []chart.Arrow{{From: 0, To: 1}, {From: 0, To: 2}, {From: 2, To: 3}},
			},
			[]string{"H17V69", "H1V131", "translate(517 125)", "a&lt;b"},
		},
	} {
		got, err := c.chart.HTML()
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range c.want {
			if !strings.Contains(string(got), want) {
				t.Errorf("%s: no %s in %s", name, want, got)
			}
		}
		if strings.Contains(string(got), "style") {
			t.Errorf("%s: a content security policy would refuse the style in %s", name, got)
		}
	}
}
